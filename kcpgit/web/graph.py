"""The graph of relations, cut down to a neighbourhood when there is too much to draw."""

import bisect
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from typing import Any

from kcpgit.memory.model import Memory
from kcpgit.store import Store
from kcpgit.web.inputs import Call

DEFAULT_NODES = 300
MAX_NODES = 2000

Edge = tuple[str, str, str]
"""Source, target and kind."""


def graph(store: Store, call: Call) -> dict[str, Any]:
    limit = call.number("limit", DEFAULT_NODES, 1, MAX_NODES)
    query, filters = call.text("q"), call.filters()
    centre = store.get(call.text("around")) if call.text("around") else None
    if centre and call.flag("superseded") is None:
        filters["superseded"] = True  # What a memory replaced is part of its neighbourhood.
    found = store.search(query, None, **filters) if query else store.recent(None, **filters)
    memories = {memory.id: memory for memory in ([*found, centre] if centre else found)}
    edges = _edges(memories)
    if centre:
        seeds = [centre.id]
    else:
        linked = {id for edge in edges for id in edge[:2]}
        seeds = list(memories) if query else sorted(memories, key=lambda id: id not in linked)
    shown = _neighbourhood(seeds, edges, limit)
    return {
        "nodes": [_node(memories[id]) for id in shown],
        "edges": [{"source": a, "target": b, "kind": kind} for a, b, kind in edges if a in shown and b in shown],
        "total": len(memories),
        "around": centre.id if centre else "",
    }


def _node(memory: Memory) -> dict[str, Any]:
    return {key: getattr(memory, key) for key in ("id", "title", "gist", "category", "project", "tags")}


def _edges(memories: dict[str, Memory]) -> list[Edge]:
    """One edge for each linked pair; `supersedes` says more than `related`, and wins."""
    ids = sorted(memories)
    pairs: dict[frozenset[str], Edge] = {}
    for kind in ("supersedes", "related"):
        for memory in memories.values():
            for target in _targets(getattr(memory, kind), ids):
                if target != memory.id:
                    pairs.setdefault(frozenset((memory.id, target)), (memory.id, target, kind))
    return list(pairs.values())


def _targets(links: Iterable[str], ids: list[str]) -> Iterator[str]:
    """A link that was written by hand may be a unique prefix of an id."""
    for link in links:
        at = bisect.bisect_left(ids, link)
        fitting = [id for id in ids[at : at + 2] if id.startswith(link)]
        if link in fitting or len(fitting) == 1:
            yield fitting[0]


def _neighbourhood(seeds: list[str], edges: list[Edge], limit: int) -> dict[str, None]:
    """Each seed in turn with all that it leads to, nearest first, until there are `limit` ids."""
    neighbours = defaultdict(list)
    for source, target, _ in edges:
        neighbours[source].append(target)
        neighbours[target].append(source)
    shown: dict[str, None] = {}
    for seed in seeds:
        queue = deque([seed])
        while queue and len(shown) < limit:
            if (id := queue.popleft()) not in shown:
                shown[id] = None
                queue += neighbours[id]
    return shown
