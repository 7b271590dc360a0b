"""Commands, errors and lists as short pieces of markdown, and text in a form for matching phrases."""

import re

from kcpgit.memory.unicode import normalized

_MOST_LISTED = 3


def code(text: str, limit: int = 160) -> str:
    """`text` as one code span on one line, whatever it holds."""
    text = one_line(text, limit)
    if "`" not in text:
        return f"`{text}`"
    fence = backticks_around(text)
    return f"{fence} {text} {fence}"


def backticks_around(text: str, at_least: int = 1) -> str:
    """A run of backticks that is longer than any in `text`."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(at_least, longest + 1)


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
