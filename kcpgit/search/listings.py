"""The reads that need no query: by time, by link, by cited file and by trigger."""

import itertools
from collections import Counter

from kcpgit.memory.model import Memory
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters

_SCANNED_OUTPUT = 200_000


def newest(catalog: Catalog, limit: int | None, offset: int, filters: Filters) -> list[Memory]:
    start = max(0, offset)
    numbers = catalog.newest_first(filters.narrow(catalog.pool, _listed(catalog, filters)))
    memories = catalog.select(numbers, filters)
    return list(itertools.islice(memories, start, None if limit is None else start + max(0, limit)))


def count(catalog: Catalog, filters: Filters, all_admitted: bool) -> int:
    return len(_visible(catalog, _listed(catalog, filters), filters, all_admitted))


def facets(catalog: Catalog, all_admitted: bool) -> dict[str, dict[str, int]]:
    column = catalog.pool.column
    everything = _visible(catalog, catalog.pool.live(), Filters(), all_admitted)
    listed = _without_bullets(catalog, everything)
    values = {
        "category": map(column("category").__getitem__, listed),
        "tag": itertools.chain.from_iterable(map(column("tags").__getitem__, listed)),
        "project": map(column("project").__getitem__, listed),
        "agent": map(column("agent").__getitem__, everything),
    }
    return {name: dict(Counter(filter(None, found)).most_common()) for name, found in values.items()}


def around(catalog: Catalog, id: str, before: int, after: int) -> list[Memory]:
    anchor, memory = catalog.find(id)
    order = catalog.newest_first(sorted({anchor, *_without_bullets(catalog, catalog.pool.live())}))
    at = order.index(anchor)
    earlier = list(itertools.islice(catalog.select(order[at + 1 :]), max(0, before)))
    later = itertools.islice(catalog.select(order[:at][::-1]), max(0, after))
    return [*reversed(earlier), memory, *later]


def page_items(catalog: Catalog, agent: str) -> list[Memory]:
    agents, wanted = catalog.pool.column("agent"), agent.casefold()
    return list(catalog.select([n for n in catalog.pool.where("kind", "bullet") if agents[n].casefold() == wanted]))


def covering(catalog: Catalog, file: str) -> list[Memory]:
    from kcpgit.memory.citations import covers

    paths = catalog.pool.column("paths")
    citing = catalog.newest_first(catalog.pool.having("paths"))
    fitting = {citation for citation in {c for number in citing for c in paths[number]} if covers(citation, file)}
    closeness = {n: max(map(len, found)) for n in citing if (found := fitting.intersection(paths[n]))}
    return list(catalog.select(sorted(closeness, key=closeness.__getitem__, reverse=True)))


def triggered_by(catalog: Catalog, output: str) -> list[Memory]:
    half = _SCANNED_OUTPUT // 2
    text = _plain(output if len(output) <= _SCANNED_OUTPUT else f"{output[:half]}\n{output[-half:]}")
    triggers = catalog.pool.column("triggers")
    longest = {
        number: max(map(len, found))
        for number in catalog.newest_first(catalog.pool.having("triggers"))
        if (found := [trigger for trigger in map(_plain, triggers[number]) if trigger and trigger in text])
    }
    return list(catalog.select(sorted(longest, key=longest.__getitem__, reverse=True)))


def referrers(catalog: Catalog, id: str) -> list[Memory]:
    return list(catalog.select(catalog.newest_first(catalog.linking_to(id))))


def _listed(catalog: Catalog, filters: Filters) -> list[int]:
    """A MEMORY.md's lines all date from its last edit, and would push everything else down a list by time."""
    everything = catalog.pool.live()
    return everything if filters.names.keys() & {"agent", "kind"} else _without_bullets(catalog, everything)


def _without_bullets(catalog: Catalog, numbers: list[int]) -> list[int]:
    kinds = catalog.pool.column("kind")
    return [number for number in numbers if kinds[number] != "bullet"]


def _visible(catalog: Catalog, numbers: list[int], filters: Filters, all_admitted: bool) -> list[int]:
    if all_admitted and not filters.needs_labels:
        return list(catalog.candidates(numbers, filters))
    return [number for number, _ in catalog.numbered(numbers, filters)]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
