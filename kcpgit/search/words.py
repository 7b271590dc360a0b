"""From text to index terms: folded words, identifiers whole and in parts, stems, and pairs of CJK characters."""

import functools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator

from kcpgit.search import lexicon
from kcpgit.search.whoosh_import import importing_whoosh

SPANISH_MARK = "~"
"""Starts a Spanish stem, so that it never meets an English word that is spelt like it."""

_LONGEST_WORD = 80
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
_ASCII_TOKEN = re.compile(r"\w+(?:[-./]\w+)*(?:\+\+|#)?", re.ASCII)
_ASCII_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SPANISH_ONLY = lexicon.SPANISH - lexicon.ENGLISH
_ENGLISH_ONLY = lexicon.ENGLISH - lexicon.SPANISH
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def count_words(text: str) -> Counter[str]:
    """The folded words of `text`, and how often each occurs."""
    return Counter([word for token in _token_pattern(text).findall(text) for word in _words_of(token)])


def spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Each word of `text` with where it starts and ends; a part of an identifier has its own span."""
    for match in _token_pattern(text).finditer(text):
        lowered = match[0].lower()
        for word in _words_of(match[0]):
            at = lowered.find(word) if len(lowered) == len(match[0]) else -1
            yield (*match.span(), word) if at < 0 else (match.start() + at, match.start() + at + len(word), word)


def is_spanish(words: Counter[str]) -> bool:
    spanish = sum(words[word] for word in _SPANISH_ONLY.intersection(words))
    return spanish > 0 and spanish > sum(words[word] for word in _ENGLISH_ONLY.intersection(words))


def stop_list(spanish: bool) -> frozenset[str]:
    return lexicon.SPANISH if spanish else lexicon.ENGLISH


def is_unspaced(word: str) -> bool:
    """Whether `word` is in a script that puts no spaces between words."""
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


@functools.lru_cache(maxsize=50_000)
def term(word: str, spanish: bool) -> str:
    """What the index holds for a folded word, in a text of that language."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return word
    if spanish:
        # Snowball knows this ending only with its accent, which folding took off.
        return SPANISH_MARK + _fold(_stemmer(spanish)(re.sub("cion$", "ción", word)))
    return _stemmer(spanish)(lexicon.ENGLISH_BASES.get(word, word))


@functools.cache
def _stemmer(spanish: bool) -> Callable[[str], str]:
    stem: Callable[[str], str]
    with importing_whoosh():
        if spanish:
            from whoosh.lang.snowball.spanish import SpanishStemmer

            stem = SpanishStemmer().stem
        else:
            from whoosh.lang import porter2

            stem = porter2.stem
    return stem


def _token_pattern(text: str) -> re.Pattern[str]:
    return _ASCII_TOKEN if text.isascii() else _unicode_token()


@functools.cache
def _unicode_token() -> re.Pattern[str]:
    """Compiled on demand, as its wide ranges take milliseconds."""
    letter = rf"(?:[^\W{_UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0980-\u0dff])"
    return re.compile(rf"[{_UNSPACED}]+|{letter}+(?:[-./]{letter}+)*(?:\+\+|#)?")


@functools.lru_cache(maxsize=50_000)
def _words_of(token: str) -> tuple[str, ...]:
    if not token.isascii():
        if not is_unspaced(token):
            token = token[:1000]  # Normalizing a run of combining marks takes quadratic time.
        token = unicodedata.normalize("NFKC", token)
        if is_unspaced(token):
            return (*token, *(token[at : at + 2] for at in range(len(token) - 1)))
        token = _fold(token)
    pieces = re.split(r"[-./]", token)
    found = [token, *pieces] if len(pieces) > 1 else [token]
    for piece in pieces:
        found += _ASCII_PART.findall(piece) if piece.isascii() else piece.split("_")
    lowered = (word.casefold().translate(_PLAIN_LETTERS) for word in found if 0 < len(word) <= _LONGEST_WORD)
    return tuple(dict.fromkeys(lowered))


def _fold(text: str) -> str:
    """`text` without its accents."""
    if text.isascii():
        return text
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
