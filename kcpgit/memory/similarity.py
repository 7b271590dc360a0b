"""When two texts say the same thing, and when they only look alike."""

import hashlib
import re
from collections.abc import Iterator
from functools import lru_cache

from kcpgit.memory.unicode import normalized

_ALIKE = 0.6

_CJK = "\u2e80-\u9fff\uf900-\ufaff"

_CODE = re.compile(r"(?s)(?<!`)```+[\w+-]*+\n(.*?)(?:```+|\Z)|(?<!`)`++([^`\n]++)`+")
_LINE_MARK = re.compile(r"(?m)^[ \t]*+(?:[-*+•>]|#{1,6})[ \t]+")
_EMPHASIS = re.compile(r"(?<!\S)(\*{1,3})(?=\w)([^*\n]*+)\1(?![\w/*])")
_DASH_BETWEEN_WORDS = re.compile(r"(?<=\w) - (?=\w)")
_TYPOGRAPHY = re.compile("[¿¡«»–—。、·•「」]")
_STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
_TOKEN = rf"[{_CJK}]|[^\s{_CJK}]+"  # Its wide ranges take milliseconds to compile, which a search should not pay.
_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?:(?:['-]|[,;])[^\W\d_]+)*")
_FLAG = re.compile(r"--?[A-Za-z][\w-]*")

# Signs that change a fact are words too: 1.5 and 15, -1 and 1, C++ and C, < and >, != and ==, -f and f.
_WORD = re.compile(
    r"\d+(?:[.,:/-]\d+)+|(?<![\w-])-{1,2}(?=\w)|[^\W_]+|!(?=[=\w])|(?<=\w)#|[^\w\s.,;:!?'\"`()\[\]{}#*_/\\-]"
)


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in spacing, and in the case and punctuation of their prose.

    Commands, flags, paths and identifiers count letter by letter: `./build` is not `/build`, and `-d` is not `-D`.
    """
    spelled = " ".join(_tokens(normalized("NFKC", text))) or text.strip()
    return hashlib.blake2b(spelled.encode("utf-8", "replace"), digest_size=10).hexdigest()


def similarity(first: str, second: str) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    ours = _word_set(first)
    theirs = _word_set(second)
    if not ours or not theirs:
        return 0.0
    return 2 * len(ours & theirs) / (len(ours) + len(theirs))


def looks_alike(first: str, second: str) -> bool:
    """Whether a reader could take one for the other: most words shared, or all but one."""
    ours = _word_set(first)
    theirs = _word_set(second)
    shared = len(ours & theirs)
    if shared < 2:
        return False
    return max(len(ours), len(theirs)) - shared <= 1 or shared >= _ALIKE * len(ours | theirs)


def _tokens(text: str) -> Iterator[str]:
    start = 0
    for code in _CODE.finditer(text):
        yield from _prose_tokens(text[start : code.start()])
        lines = (code[1] or code[2] or "").strip().split("\n")
        yield "\n".join(" ".join(line.split()) for line in lines)
        start = code.end()
    yield from _prose_tokens(text[start:])


def _prose_tokens(text: str) -> Iterator[str]:
    """Text outside backticks, where a command or a path may stand all the same."""
    text = re.sub(r"^[.,;:!?)\]]+(?!\S)|(?<!\S)[(\[]+$", "", text)  # What touched the backticks.
    text = _EMPHASIS.sub(r"\2", _LINE_MARK.sub("", text))
    text = _TYPOGRAPHY.sub(" ", _DASH_BETWEEN_WORDS.sub(" ", text)).translate(_STRAIGHT_QUOTES)
    follows_flag = False
    for token in re.findall(_TOKEN, text):
        if token.isalpha() and token.islower() and not follows_flag:  # Most words, and no work.
            yield token.casefold()
            continue
        word = token.lstrip("\"'([").rstrip("\"')].,;:!?")
        if _is_plain(word) and not follows_flag:
            yield from re.split("[,;]", word.casefold().replace("'", ""))
        elif token.strip(",;:!?()"):
            yield _without_sentence_marks(token)
        follows_flag = bool(_FLAG.fullmatch(token))


def _is_plain(word: str) -> bool:
    """Whether it is a word of prose, in lower case, capitalised or shouted. `getUser` and `user_id` are not."""
    if not _PLAIN_WORDS.fullmatch(word):
        return False
    return word.isupper() or all(part[1:] == part[1:].lower() for part in re.split("[-,;]", word))


def _without_sentence_marks(token: str) -> str:
    """The full stop goes from `./build.`, and stays in `..` and `./...`."""
    token = token.rstrip(",;:!?")
    if token.endswith(".") and token[-2:-1] not in ("", ".", "/"):
        token = token[:-1]
    if token.startswith("(") and (token.endswith(")") or ")" not in token):
        return token[1:].removesuffix(")")
    return token.removesuffix(")") if "(" not in token else token


def _word_set(text: str) -> frozenset[str]:
    return _cached_word_set(text[:20_000])


@lru_cache(maxsize=256)
def _cached_word_set(text: str) -> frozenset[str]:
    """Words, and single characters for scripts that put no spaces between words."""
    text = _TYPOGRAPHY.sub(" ", normalized("NFKC", text).casefold()).translate(_STRAIGHT_QUOTES).replace("'", "")
    found: set[str] = set()
    for word in _WORD.findall(text):
        found.update(word if word[0] >= "\u2e80" else [word])
    return frozenset(found)
