"""Any text is a query: its words are looked up one by one, scored with BM25, and the best memories picked."""

import bisect
import itertools
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kcpgit.memory import dates
from kcpgit.memory.model import Memory
from kcpgit.search import analysis
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters

Scores = dict[int, float]
"""By document number."""

_LONGEST_QUERY = 20_000
_MOST_WORDS = 300
_CHARACTER_WEIGHT = 0.3
"""A lone CJK character says less than a pair does."""

_GUESS_WEIGHT = 0.7
_LONGEST_GUESSED_QUERY = 8
"""In keywords. A longer query has enough other words to go by, and each guess takes milliseconds."""
_MOST_GUESSES = 8
_SHORTEST_GUESSED = 4
_LONGEST_GUESSED = 30

_DIGEST_WEIGHT = 0.5
"""A digest mentions many things in passing, and nobody chose to remember them."""
_OLD_DIGEST_WEIGHT = 0.5
_OLD_DIGEST_AGE = "6mo"
_STALE_WEIGHT = 0.5


class Word(NamedTuple):
    text: str
    weight: float
    """Its inverse document frequency, scaled by how often the query says it."""
    terms: list[str]
    strengths: Scores


def keywords(text: str) -> dict[str, int]:
    """The words of `text` with their counts, without its stop words unless it has no others."""
    words = analysis.words(text[:_LONGEST_QUERY])
    stop_words = analysis.stop_list(analysis.is_spanish(words))
    telling = [word for word in words if word not in stop_words]
    return dict(Counter(telling or words).most_common(_MOST_WORDS))


def parse(catalog: Catalog, text: str, *, guess: bool = True) -> list[Word]:
    """The keywords of `text`, held by any document or not. With `guess`, unknown ones are corrected or completed."""
    words = []
    counts = keywords(text)
    guess = guess and len(counts) <= _LONGEST_GUESSED_QUERY
    for word, count in counts.items():
        weight: float = count
        if len(word) == 1 and analysis.is_unspaced(word):
            weight *= _CHARACTER_WEIGHT
        terms = catalog.terms_for(word)
        strengths = _holding(catalog, terms)
        if guess and not strengths and _may_be_mistyped(word):
            weight *= _GUESS_WEIGHT
            terms = _guesses(catalog, word)
            strengths = _holding(catalog, terms)
        words.append(Word(word, weight * rarity(len(strengths), catalog.size), terms, strengths))
    return words


def rarity(holders: int, size: int) -> float:
    """Lucene's inverse document frequency."""
    return math.log(1 + (size - holders + 0.5) / (holders + 0.5))


def bm25(words: Iterable[Word]) -> Scores:
    scores: Scores = {}
    for word in words:
        weight, earlier = word.weight, scores.get
        for number, strength in word.strengths.items():
            scores[number] = earlier(number, 0.0) + weight * strength
    return scores


def best_first(catalog: Catalog, scores: Scores) -> Iterator[int]:
    """Equal scores go newest first and then by id, which is the same in every clone."""

    def tie_break(number: int) -> tuple[str, str]:
        created = catalog.column("created")[number] if catalog.column("dated")[number] else ""
        return created, catalog.column("id")[number]

    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    for _, group in itertools.groupby(ranked, key=scores.__getitem__):
        equal = list(group)
        yield from sorted(equal, key=tie_break, reverse=True) if len(equal) > 1 else equal


def top(catalog: Catalog, scores: Scores, limit: int | None, filters: Filters) -> list[Memory]:
    """The best `limit` memories. Digests get a third of the places at most, unless nothing else wants them."""
    limit = len(scores) if limit is None else max(0, limit)
    digests = {number: _DIGEST_WEIGHT * scores[number] for number in scores.keys() & catalog.digests}
    if not digests:
        return _best(catalog, scores, limit, filters)
    others = {number: score for number, score in scores.items() if number not in digests}
    best_digests = _best(catalog, digests, limit, filters)
    share = max(1, limit // 3)
    found = _best(catalog, others, limit, filters) + best_digests[:share]
    found.sort(key=lambda memory: -memory.score)
    return (found + best_digests[share:])[:limit]


def old_digests_end() -> str:
    """A digest from before this date is old."""
    return dates.parse_bound(_OLD_DIGEST_AGE)


def matched_spans(catalog: Catalog, query: str, text: str) -> list[tuple[int, int]]:
    """Where `text` holds a word of `query`, in order and without overlaps."""
    wanted: set[str] = set()
    for word in parse(catalog, query):
        wanted.update(word.terms, catalog.terms_for(word.text))
    spans: list[tuple[int, int]] = []
    for start, end, found in sorted(analysis.spans(text)):
        if wanted.isdisjoint(catalog.terms_for(found)):
            continue
        if spans and start <= spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]))
        else:
            spans.append((start, end))
    return spans


def _best(catalog: Catalog, scores: Scores, limit: int, filters: Filters) -> list[Memory]:
    """Only a labelled memory shows its weight, so memories are loaded until no later one could get in."""
    passing = filters.narrow(catalog.column, list(scores))
    if len(passing) < len(scores):
        scores = {number: scores[number] for number in passing}
    found: list[Memory] = []
    for number, memory in catalog.numbered(best_first(catalog, scores), filters):
        unweighted = round(scores[number], 4)
        memory.score = round(scores[number] * _weight(memory), 4)
        bisect.insort(found, memory, key=lambda memory: -memory.score)
        del found[limit:]
        if len(found) == limit and all(kept.score >= unweighted for kept in found[-1:]):
            break
    return found


def _weight(memory: Memory) -> float:
    """How much of its score a labelled memory keeps: 1 at most."""
    if memory.stale == "stale":
        return _STALE_WEIGHT
    if memory.kind == "session" and (memory.updated or memory.created) < old_digests_end():
        return _OLD_DIGEST_WEIGHT
    return 1.0


def _holding(catalog: Catalog, terms: list[str]) -> Scores:
    """The documents that hold any of these terms."""
    found = [strengths for strengths in map(catalog.strengths, terms) if strengths]
    if len(found) == 1:
        return found[0]
    return {number: strength for strengths in found for number, strength in strengths.items()}


def _may_be_mistyped(word: str) -> bool:
    """Numbers are never corrected."""
    return word.isalpha() and not analysis.is_unspaced(word) and _SHORTEST_GUESSED <= len(word) <= _LONGEST_GUESSED


def _guesses(catalog: Catalog, word: str) -> list[str]:
    """The terms that an unknown word may have meant: it has one slip in it, or else it is unfinished."""
    near = [other for part in catalog.parts for other in part.words_near(word)]
    for at in range(len(word) - 1):  # Whoosh would count two swapped letters as two slips.
        near.append(word[:at] + word[at + 1] + word[at] + word[at + 2 :])
    if corrected := _known_terms(catalog, near):
        return corrected
    return _known_terms(catalog, [other for part in catalog.parts for other in part.words_starting(word)])


def _known_terms(catalog: Catalog, words: list[str]) -> list[str]:
    """Those of the shortest words first."""
    words = sorted(filter(analysis.is_guessable, set(words)), key=lambda word: (len(word), word))
    terms = dict.fromkeys(term for word in words for term in catalog.terms_for(word))
    return list(itertools.islice(filter(catalog.strengths, terms), _MOST_GUESSES))
