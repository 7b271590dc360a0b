"""Commands, errors and lists as short pieces of markdown, and text in a form for matching phrases."""

import re

from kcpgit.memory.unicode import normalized
from kcpgit.text import backticks_around

_MOST_LISTED = 3


def code(text: str, limit: int = 160) -> str:
    """`text` as one code span on one line, whatever it holds."""
    text = one_line(text, limit)
    if "`" not in text:
        return f"`{text}`"
    fence = backticks_around(text)
    return f"{fence} {text} {fence}"


def one_line(text: str, limit: int) -> str:
    """A text that is too long is cut after a word, unless that is a very long one."""
    text = " ".join(text.split())
    if len(text) <= limit:
        return text
    space = text.rfind(" ", limit // 2, limit)
    return text[: space if space > 0 else limit] + "…"


def listed(names: list[str]) -> str:
    """The last few of `names` as code, and how many more there are."""
    shown = ", ".join(code(name) for name in names[-_MOST_LISTED:])
    if len(names) > _MOST_LISTED:
        return f"{shown} and {len(names) - _MOST_LISTED} more"
    return shown


def folded(text: str) -> str:
    """In lower case, with straight apostrophes and without accents."""
    return re.sub("[\u0300-\u036f]", "", normalized("NFKD", text.lower().replace("’", "'")))


def word_set(words: str) -> frozenset[str]:
    return frozenset(words.split())


def without_fenced_code(text: str) -> str:
    return re.sub(r"(?ms)^ *(```|~~~).*?(?:^ *\1|\Z)", "", text)


def rough_stem(word: str) -> str:
    """The start of a word, which most of its other forms hold too. It is for finding them in a text."""
    return word[: max(4, len(word) - 3)].lower()
