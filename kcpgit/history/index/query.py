"""A person's question as an FTS5 query, and the part of a text that answers it."""

import re
from itertools import islice, pairwise

from kcpgit.history.index.database import spaced, storable
from kcpgit.history.wording import rough_stem
from kcpgit.search.lexicon import STOP_WORDS

_PHRASE_OR_WORD = re.compile(r'"([^"]+)"|([^\s"]+)')
_WORD = re.compile(r"[^\W_]+")
_CJK_RUN = re.compile("[\u3040-\u9fff]{3,64}")
_MOST_TERMS = 32
_MOST_REQUIRED_TERMS = 3
_SNIPPET_CHARS = 280
_SNIPPET_LEAD_CHARS = 70
_MOST_MATCHES_OF_A_WORD = 50


def expressions(question: str) -> list[str]:
    """FTS5 queries to try in turn. Every term is quoted, so nothing that a person types is syntax.

    A few keywords should all be there, if any text has them all. A longer question is ranked on any of its words.
    """
    count = len(_terms(question))
    if not count:
        return []
    if count <= _MOST_REQUIRED_TERMS and all_of(question) != any_of(question):
        return [all_of(question), any_of(question)]
    return [any_of(question)]


def all_of(question: str) -> str:
    return " AND ".join(map(quoted, _terms(question)))


def any_of(question: str) -> str:
    """The FTS5 query for any of the question's terms; "" if it has none."""
    return " OR ".join([*map(quoted, _terms(question)), *_cjk_pairs(question)])


def snippet(text: str, question: str) -> str:
    """The stretch of `text` that holds the most of the question's words, on one line."""
    text = " ".join(text.split())
    if len(text) <= _SNIPPET_CHARS:
        return text
    start = max(0, _densest_match(text, question) - _SNIPPET_LEAD_CHARS)
    if start > 0 and (space := text.find(" ", start, start + 30)) >= 0:
        start = space + 1
    shown = text[start : start + _SNIPPET_CHARS]
    if start > 0:
        shown = f"…{shown}"
    if start + _SNIPPET_CHARS < len(text):
        shown = f"{shown}…"
    return shown


def _densest_match(text: str, question: str) -> int:
    """The position of the match that is followed by the most different words of the question."""
    matches = []
    for word in _WORD.findall(" ".join(_terms(question))):
        stem = rough_stem(word)
        found = re.finditer(re.escape(stem), text, re.IGNORECASE)
        matches += [(match.start(), stem) for match in islice(found, _MOST_MATCHES_OF_A_WORD)]

    def words_after(start: int) -> int:
        end = start + _SNIPPET_CHARS * 2 // 3
        return len({stem for position, stem in matches if start <= position < end})

    return max(sorted(position for position, _ in matches), key=words_after, default=0)


def _terms(question: str) -> list[str]:
    """Quoted phrases and single words. Stop words count only if there is nothing else."""
    terms = [phrase or word for phrase, word in _PHRASE_OR_WORD.findall(storable(question))]
    terms = [term for term in terms if _WORD.search(term)]
    keywords = [term for term in terms if term.lower().strip("?¿!¡.,;:") not in STOP_WORDS]
    return list(dict.fromkeys(keywords or terms))[:_MOST_TERMS]


def quoted(term: str) -> str:
    words = " ".join(_WORD.findall(spaced(term)))
    return f'"{words}"'


def _cjk_pairs(question: str) -> list[str]:
    """Chinese and Japanese have no spaces, so any two neighbouring characters may be a word."""
    pairs = []
    for run in _CJK_RUN.findall(question):
        pairs += [f'"{first} {second}"' for first, second in pairwise(run)]
    return pairs[:_MOST_TERMS]
