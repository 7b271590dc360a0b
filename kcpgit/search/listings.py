"""The reads that need no query: by time, by link, by cited file and by trigger."""

import contextlib
import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.memory.citations import covers, specificity
from kcpgit.memory.model import Memory
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters
from kcpgit.text import both_ends, normal_trigger

_SCANNED_AT_EACH_END = 100_000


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
    return [memory for _, memory in numbered_page_items(catalog, agent)]


def numbered_page_items(catalog: Catalog, agent: str) -> Iterator[tuple[int, Memory]]:
    return catalog.numbered(_of_agent(catalog, catalog.where("kind", "bullet"), agent), Filters())


def incoming_page_items(catalog: Catalog, agent: str, ids: Collection[str]) -> list[Memory]:
    """Of the bullets with these `ids`, which other branches add, those for this agent's page."""
    if not ids:
        return []
    id_of = catalog.column("id")
    numbers = [number for number in catalog.everything if id_of[number] in ids]
    return list(catalog.select(_of_agent(catalog, numbers, agent)))


def ordinary(catalog: Catalog, leaving_out: Collection[str], all_admitted: bool) -> list[int]:
    """The memories that are no pins, todos, digests or lines of a page, less those with the ids in `leaving_out`."""
    status = catalog.column("status")
    special = {number for number in catalog.having("status") if status[number] in ("open", "done")}
    special.update(catalog.having("pinned"))
    ids, kinds = catalog.column("id"), catalog.column("kind")
    numbers = [number for number in catalog.everything if kinds[number] == "memory" and number not in special]
    numbers = [number for number in numbers if ids[number] not in leaving_out]
    return _visible(catalog, numbers, Filters(), all_admitted)


def covering(catalog: Catalog, file: str) -> list[Memory]:
    """Of two memories that cite the file alike, the one that cites less else is more specific. Digests go by age."""
    fitting = {citation for citation in entries(catalog, "paths") if covers(citation, file)}
    closeness = {citation: specificity(citation, file) for citation in fitting}
    ranks = {}
    for number in catalog.having("paths"):
        citations = catalog.column("paths")[number]
        if matches := fitting.intersection(citations):
            breadth = math.inf if number in catalog.digests else len(citations)
            ranks[number] = (max(closeness[citation] for citation in matches), -breadth)
    return _highest_first(catalog, ranks)


def triggered_by(catalog: Catalog, output: str) -> list[Memory]:
    text = normal_trigger(both_ends(output, _SCANNED_AT_EACH_END))
    fired = {trigger for trigger in entries(catalog, "triggers") if trigger.strip() and normal_trigger(trigger) in text}
    longest = {}
    for number in catalog.having("triggers"):
        if matches := fired.intersection(catalog.column("triggers")[number]):
            longest[number] = max(map(len, matches))
    return _highest_first(catalog, longest)


def referrers(catalog: Catalog, id: str) -> list[Memory]:
    return list(catalog.select(catalog.newest_first(catalog.linking_to(id))))


def related(catalog: Catalog, memory: Memory) -> list[Memory]:
    """Those that it names under `related`, then those that name it or are waiting to replace it."""
    numbers = []
    for id in memory.related:
        with contextlib.suppress(KcpgitError):  # `check` names a link that leads nowhere.
            numbers.append(catalog.find(id)[0])
    numbers += catalog.newest_first(catalog.linking_to(memory.id))
    found = {}
    for other in catalog.select(numbers):
        if other.id != memory.id and other.id not in memory.superseded_by:
            found[other.id] = other
    return list(found.values())


def _highest_first(catalog: Catalog, ranks: dict[int, Any]) -> list[Memory]:
    """Of equals, the newest goes first."""
    numbers = sorted(catalog.newest_first(list(ranks)), key=ranks.__getitem__, reverse=True)
    return list(catalog.select(numbers))


def _of_agent(catalog: Catalog, numbers: list[int], agent: str) -> list[int]:
    agents = catalog.column("agent")
    return [number for number in numbers if agents[number].casefold() == agent.casefold()]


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
