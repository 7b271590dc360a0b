"""Scoring the documents of a pool against the words of a query."""

from collections.abc import Sequence

from kcpgit.search import threads
from kcpgit.search.pool import Pool
from kcpgit.search.queries import Word

_DIGEST_WEIGHT = 0.5
"""A digest mentions many things in passing, and nobody chose to remember them."""


def bm25(words: Sequence[Word]) -> dict[int, float]:
    scores: dict[int, float] = {}
    for _, weight, strengths, _ in sorted(words, key=lambda word: -len(word.strengths)):
        if scores:
            earlier = scores.get
            for number, strength in strengths.items():
                scores[number] = earlier(number, 0.0) + weight * strength
        else:
            scores = {number: weight * strength for number, strength in strengths.items()}
    return scores


def adjust(pool: Pool, scores: dict[int, float]) -> dict[int, float]:
    """Weigh in what the words cannot tell: the kind of each document, and its neighbours in time."""
    weigh_digests(pool, scores)
    if pool.is_threaded:
        threads.lend(scores, pool.column("created"))
    return scores


def weigh_digests(pool: Pool, scores: dict[int, float]) -> dict[int, float]:
    for number in scores.keys() & pool.digests:
        scores[number] *= _DIGEST_WEIGHT
    return scores


def kind_weight(pool: Pool, number: int) -> float:
    return _DIGEST_WEIGHT if number in pool.digests else 1.0


def best_first(scores: dict[int, float]) -> list[int]:
    return sorted(scores, key=scores.__getitem__, reverse=True)
