"""When two texts say the same thing, and when they only look alike."""

import hashlib
import re
import unicodedata
from typing import Literal

ALIKE = 0.6

# Signs that change a fact are words too: 1.5 and 15, -1 and 1, C++ and C, < and >, != and ==, -f and f.
_WORD = re.compile(
    r"\d+(?:[.,:/-]\d+)+|(?<![\w-])-{1,2}(?=\w)|[^\W_]+|!(?=[=\w])|(?<=\w)#|[^\w\s.,;:!?'\"`()\[\]{}#*_/\\-]"
)
_DECORATION = re.compile("['’¿¡“”‘«»…–—。、·•]")
_MANY_MARKS = re.compile(r"((?:[^\w\x00-\x7f]|[\uff9e\uff9f]){32})")


def normalized(form: Literal["NFC", "NFKC", "NFKD"], text: str) -> str:
    """`unicodedata.normalize`, which by itself takes quadratic time over a long run of combining marks."""
    if text.isascii():
        return text
    return "".join(unicodedata.normalize(form, piece) for piece in _MANY_MARKS.split(text))


def words(text: str) -> list[str]:
    text = normalized("NFKC", text).casefold()
    return _WORD.findall(_DECORATION.sub(lambda found: "" if found.group() in "'’" else " ", text))


def fingerprint(text: str) -> str:
    """Equal for texts that differ only in case, spacing and punctuation."""
    spelled = " ".join(words(text)) or text.strip()
    # Chinese and Japanese are the same text with or without spaces.
    spelled = re.sub("(?<=[\u2e80-\uffff]) | (?=[\u2e80-\uffff])", "", spelled)
    return hashlib.blake2b(spelled.encode("utf-8", "replace"), digest_size=10).hexdigest()


def similarity(first: str, second: str) -> float:
    """The share of their words that two texts have in common, from 0 to 1."""
    ours, theirs = _features(first), _features(second)
    return 2 * len(ours & theirs) / (len(ours) + len(theirs)) if ours and theirs else 0.0


def looks_alike(first: str, second: str) -> bool:
    """Whether a reader could take one for the other: most words shared, or all but one."""
    ours, theirs = _features(first), _features(second)
    shared = len(ours & theirs)
    return shared >= 2 and (max(len(ours), len(theirs)) - shared <= 1 or shared >= ALIKE * len(ours | theirs))


def _features(text: str) -> set[str]:
    """Words, and single characters for scripts that put no spaces between words."""
    return {part for word in words(text[:20_000]) for part in (word if word[0] >= "\u2e80" else [word])}
