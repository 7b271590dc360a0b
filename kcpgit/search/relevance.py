"""Whether a memory clearly bears on a prompt, which is a higher bar than matching it best."""

from kcpgit.search import queries, ranking
from kcpgit.search.pool import Pool

_CANDIDATES = 30


def bearing_on(pool: Pool, prompt: str) -> dict[int, float]:
    """The scores of the documents that clear the bar."""
    words = queries.parse(pool, prompt)
    scores = ranking.bm25(words)
    total = sum(word.weight for word in words)
    kept = {}
    for number in ranking.best_first(scores)[:_CANDIDATES]:
        matched = [word.weight for word in words if number in word.strengths]
        if len(matched) >= 2 and sum(matched) >= 0.25 * total:
            kept[number] = scores[number]
    return kept
