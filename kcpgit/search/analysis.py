"""From text to index terms: folded words, identifiers whole and in parts, stems, and pairs of CJK characters."""

import functools
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence

from whoosh.lang import porter2, stemmer_for_language

from kcpgit.search import lexicon

_SPANISH_MARK = "~"
"""Starts a Spanish stem, so that it never meets an English word that is spelt like it."""

_LONGEST_WORD = 80
_SHORTEST_GUESSABLE = 5
_LONGEST_NORMALIZED = 1000
"""Normalizing a run of combining marks takes quadratic time."""
_UNSPACED = "\u0e00-\u0eff\u1100-\u11ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\uf900-\ufaff\U00020000-\U0002fa1f"
_ASCII_TOKEN = re.compile(r"\w+(?:[-./]\w+)*(?:\+\+|#)?", re.ASCII)
_IDENTIFIER_PART = re.compile(r"[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_SPANISH_ONLY = lexicon.SPANISH - lexicon.ENGLISH
_ENGLISH_ONLY = lexicon.ENGLISH - lexicon.SPANISH
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})


def terms(found: list[str], spanish: bool, title: Sequence[str] = ()) -> list[str]:
    """What the index holds for a text's words. Those of its title count once more, stop words too."""
    stop_words = stop_list(spanish)
    kept = [word for word in found if word not in stop_words]
    return [term(word, spanish) for word in (*kept, *title)]


def words(text: str) -> list[str]:
    """The words of `text`, without case or accents."""
    return [word for token in _token_pattern(text).findall(text) for word in _words_of(token)]


def spans(text: str) -> Iterator[tuple[int, int, str]]:
    """Each word of `text` with where it starts and ends; a part of an identifier has its own span."""
    for match in _token_pattern(text).finditer(text):
        token = match[0].lower()
        for word in _words_of(match[0]):
            if len(token) == len(match[0]) and word in token:
                start = match.start() + token.index(word)
                yield start, start + len(word), word
            else:
                yield match.start(), match.end(), word


def is_spanish(found: list[str]) -> bool:
    """Whether a text with these words has more Spanish stop words than English ones."""
    spanish = sum(word in _SPANISH_ONLY for word in found)
    return spanish > 0 and spanish > sum(word in _ENGLISH_ONLY for word in found)


def stop_list(spanish: bool) -> frozenset[str]:
    return lexicon.SPANISH if spanish else lexicon.ENGLISH


def is_unspaced(word: str) -> bool:
    """Whether `word` is in a script that puts no spaces between words."""
    return not word.isascii() and re.match(f"[{_UNSPACED}]", word) is not None


def is_guessable(word: str) -> bool:
    """Whether a mistyped word may be taken for this one. Short words are too close to each other."""
    return len(word) >= _SHORTEST_GUESSABLE and word.isalpha() and word not in lexicon.ENGLISH


def query_terms(word: str, spanish_too: bool) -> list[str]:
    """The terms for a word of a query. A short query does not show its language, so it may be tried in both."""
    return list(dict.fromkeys([term(word, False), term(word, spanish_too)]))


@functools.lru_cache(maxsize=50_000)
def term(word: str, spanish: bool) -> str:
    """What the index holds for a word, in a text of that language."""
    if len(word) < 3 or not (word.isascii() and word.isalpha()):
        return word
    if spanish:
        accented = re.sub("cion$", "ción", word)  # Snowball knows this ending only with its accent.
        return _SPANISH_MARK + _without_accents(_spanish_stemmer()(accented))
    return str(porter2.stem(lexicon.ENGLISH_BASES.get(word, word)))


def spellings_of(stem: str) -> str:
    """A glob for the start of the words that have this stem, in lower case."""
    if stem.startswith(_SPANISH_MARK):
        return re.sub("[aeioun]", r"[\g<0>áéíóúüñ]", stem.removeprefix(_SPANISH_MARK))
    return stem.rstrip("i")  # A stem may end in i where its word has y.


@functools.cache
def _spanish_stemmer() -> Callable[[str], str]:
    """Made on demand, as it loads the stemmers of all languages."""
    stem: Callable[[str], str] = stemmer_for_language("es")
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
    """The token itself, then the pieces of a path and the parts of an identifier."""
    if not token.isascii():
        if not is_unspaced(token):
            token = token[:_LONGEST_NORMALIZED]
        token = unicodedata.normalize("NFKC", token)
        if is_unspaced(token):
            pairs = [token[at : at + 2] for at in range(len(token) - 1)]
            return (*token, *pairs)
        token = _without_accents(token)
    pieces = re.split(r"[-./]", token)
    found = [token, *pieces]
    for piece in pieces:
        found += _IDENTIFIER_PART.findall(piece) if piece.isascii() else piece.split("_")
    folded = (word.casefold().translate(_PLAIN_LETTERS) for word in found if 0 < len(word) <= _LONGEST_WORD)
    return tuple(dict.fromkeys(folded))


def _without_accents(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
