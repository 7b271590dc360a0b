"""Notes saved one after another often continue one thought, and only one of them may use the words of a question.

Where a store is like that, a good match lends part of its score to its neighbours in time.
"""

import heapq
from collections import Counter
from collections.abc import Sequence
from datetime import datetime

from kcpgit.search.documents import Document

_SITTING_SECONDS = 1800
_SHARES = {step: 0.25 for step in range(-12, 13) if step} | {-2: 0.35, -1: 0.5, 1: 0.68, 2: 0.5}
"""How far a match pulls the score of the note this many steps later towards its own."""
_LENDERS = 10
_SAMPLED = 2000
_LEAST_EVIDENCE = 5.0
_LEAST_LIFT = 3.0


def cohesion(documents: Sequence[Document]) -> tuple[float, float]:
    """How many rare terms the notes of one sitting share with the next note, and with one picked from far away."""
    sample = documents[-_SAMPLED:]
    counts = Counter(term for document in sample for term in document.terms)
    common = {term for term, count in counts.items() if count > max(4, len(sample) / 50)}
    rare = [document.terms.keys() - common for document in sample]
    near = far = 0.0
    for at in range(1, len(sample)):
        if _one_sitting(sample[at - 1].created, sample[at].created):
            near += _overlap(rare[at], rare[at - 1])
            far += _overlap(rare[at], rare[at - len(sample) // 2])
    return near, far


def is_threaded(near: float, far: float) -> bool:
    return near >= _LEAST_EVIDENCE and near >= _LEAST_LIFT * far


def lend(scores: dict[int, float], created: Sequence[str]) -> None:
    """Raise the neighbours of the best matches. None passes its lender, and none that does not match is added."""
    raised: dict[int, float] = {}
    for lender in heapq.nlargest(_LENDERS, scores, key=scores.__getitem__):
        for step, share in _SHARES.items():
            own = scores.get(lender + step)
            if own and own < scores[lender] and _one_sitting(created[lender], created[lender + step]):
                raised[lender + step] = max(raised.get(lender + step, 0.0), own + share * (scores[lender] - own))
    scores |= raised


def _one_sitting(first: str, second: str) -> bool:
    apart = datetime.fromisoformat(first) - datetime.fromisoformat(second)
    return abs(apart.total_seconds()) <= _SITTING_SECONDS


def _overlap(first: set[str], second: set[str]) -> float:
    return len(first & second) / (1 + min(len(first), len(second)))
