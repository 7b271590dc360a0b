"""The reads that need no query: by time, by link, by cited file and by trigger."""

import itertools
from collections import Counter

from kcpgit.memory.citations import covers
from kcpgit.memory.model import Memory
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters

_SCANNED_OUTPUT = 200_000


def newest(catalog: Catalog, limit: int | None, offset: int, filters: Filters) -> list[Memory]:
    start = max(0, offset)
    end = None if limit is None else start + max(0, limit)
    memories = catalog.select(catalog.newest_first(_listed(catalog, filters)), filters)
    return list(itertools.islice(memories, start, end))


def count(catalog: Catalog, filters: Filters, all_admitted: bool) -> int:
    return len(_visible(catalog, _listed(catalog, filters), filters, all_admitted))


def facets(catalog: Catalog, all_admitted: bool) -> dict[str, dict[str, int]]:
    everything = _visible(catalog, catalog.everything, Filters(), all_admitted)
    listed = _without_bullets(catalog, everything)
    values = {
        "category": [catalog.column("category")[number] for number in listed],
        "tag": [tag for number in listed for tag in catalog.column("tags")[number]],
        "project": [catalog.column("project")[number] for number in listed],
        "agent": [catalog.column("agent")[number] for number in everything],
    }
    return {name: dict(Counter(filter(None, found)).most_common()) for name, found in values.items()}


def entries(catalog: Catalog, name: str) -> set[str]:
    """All that the lists in this column hold."""
    return {entry for number in catalog.having(name) for entry in catalog.column(name)[number]}


def around(catalog: Catalog, id: str, before: int, after: int) -> list[Memory]:
    anchor, memory = catalog.find(id)
    order = catalog.newest_first(sorted({anchor, *_without_bullets(catalog, catalog.everything)}))
    at = order.index(anchor)
    earlier = list(itertools.islice(catalog.select(order[at + 1 :]), max(0, before)))
    later = itertools.islice(catalog.select(reversed(order[:at])), max(0, after))
    return [*reversed(earlier), memory, *later]


def page_items(catalog: Catalog, agent: str) -> list[Memory]:
    bullets = catalog.where("kind", "bullet")
    own = [number for number in bullets if catalog.column("agent")[number].casefold() == agent.casefold()]
    return list(catalog.select(own))


def covering(catalog: Catalog, file: str) -> list[Memory]:
    fitting = {citation for citation in entries(catalog, "paths") if covers(citation, file)}
    return _longest_match_first(catalog, "paths", fitting)


def triggered_by(catalog: Catalog, output: str) -> list[Memory]:
    if len(output) > _SCANNED_OUTPUT:
        half = _SCANNED_OUTPUT // 2
        output = f"{output[:half]}\n{output[-half:]}"
    text = _plain(output)
    fired = {trigger for trigger in entries(catalog, "triggers") if trigger.strip() and _plain(trigger) in text}
    return _longest_match_first(catalog, "triggers", fired)


def referrers(catalog: Catalog, id: str) -> list[Memory]:
    return list(catalog.select(catalog.newest_first(catalog.linking_to(id))))


def _longest_match_first(catalog: Catalog, name: str, wanted: set[str]) -> list[Memory]:
    """The memories that have one of `wanted` in this column. A longer entry is more specific."""
    longest = {}
    for number in catalog.having(name):
        if matches := wanted.intersection(catalog.column(name)[number]):
            longest[number] = max(map(len, matches))
    numbers = sorted(catalog.newest_first(list(longest)), key=longest.__getitem__, reverse=True)
    return list(catalog.select(numbers))


def _listed(catalog: Catalog, filters: Filters) -> list[int]:
    """A MEMORY.md's lines all date from its last edit, and would push everything else down a list by time."""
    numbers = filters.narrow(catalog.column, catalog.everything)
    if "agent" in filters.names or "kind" in filters.names:
        return numbers
    return _without_bullets(catalog, numbers)


def _without_bullets(catalog: Catalog, numbers: list[int]) -> list[int]:
    kinds = catalog.column("kind")
    return [number for number in numbers if kinds[number] != "bullet"]


def _visible(catalog: Catalog, numbers: list[int], filters: Filters, all_admitted: bool) -> list[int]:
    """Memories are loaded only if their labels decide."""
    if all_admitted and not filters.needs_labels:
        return list(catalog.current(numbers, filters))
    return [number for number, _ in catalog.numbered(numbers, filters)]


def _plain(text: str) -> str:
    return " ".join(text.casefold().split())
