"""From scores to the list that a reader gets."""

from kcpgit.memory.model import Memory
from kcpgit.search import ranking
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters

_TIES = 100


def top(catalog: Catalog, scores: dict[int, float], limit: int | None, filters: Filters) -> list[Memory]:
    """The best `limit` memories. Digests get a third of the places at most, unless nothing else wants them."""
    limit = len(scores) if limit is None else limit
    if limit <= 0:
        return []
    found = []
    for number, memory in catalog.numbered(_in_order(catalog, scores, limit, filters), filters):
        memory.score = round(scores[number], 4)
        found.append(memory)
        if len(found) == limit:
            break
    return found


def _in_order(catalog: Catalog, scores: dict[int, float], limit: int, filters: Filters) -> list[int]:
    order = filters.narrow(catalog.pool, ranking.best_first(scores))
    # Equal scores go newest first and then by id, which is the same in every clone.
    created, ids, head = catalog.pool.column("created"), catalog.pool.column("id"), limit + _TIES
    order[:head] = sorted(order[:head], key=lambda n: (round(scores[n], 9), created[n], ids[n]), reverse=True)
    digests = catalog.pool.digests
    if not digests:
        return order
    surplus = [number for number in order if number in digests][max(1, limit // 3) :]
    late = set(surplus)
    return [number for number in order if number not in late] + surplus
