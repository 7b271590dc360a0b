"""The graph of relations, cut down to a neighbourhood when there is too much to draw."""

import bisect
from collections import defaultdict, deque
from typing import Any, NamedTuple

from kcpgit.memory.model import Memory
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall

_DEFAULT_NODES = 300
_MAX_NODES = 2000


class Edge(NamedTuple):
    source: str
    target: str
    kind: str


def graph(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """All that leads on from `around`; or the matches for `q` with their neighbours; or the newest, linked first."""
    store = backend.store
    limit = call.number("limit", _DEFAULT_NODES, most=_MAX_NODES)
    query = call.text("q")
    around = call.text("around")
    filters = call.filters()
    with store.snapshot():
        centres = [store.get(around)] if around else []
        matches = store.search(query, None, **filters) if query else []
        if (around or query) and call.flag("superseded") is None:
            filters["superseded"] = True  # What a memory replaced is part of its neighbourhood.
        memories = {memory.id: memory for memory in [*store.recent(None, **filters), *matches, *centres]}

    edges = _edges(memories)
    neighbours = _neighbours(edges)
    if centres:
        ids = _reachable([centres[0].id], neighbours)
    elif query:
        ids = _with_neighbours([match.id for match in matches], neighbours)
    else:
        ids = _reachable(sorted(memories, key=lambda id: id not in neighbours), neighbours)
    shown = set(ids[:limit])
    matched = {match.id for match in matches}
    return {
        "nodes": [_node(memories[id]) | {"match": id in matched} for id in ids[:limit]],
        "edges": [edge._asdict() for edge in edges if edge.source in shown and edge.target in shown],
        "total": len(matches) if query else len(memories),
        "omitted": len(ids) - len(shown),
        "around": centres[0].id if centres else "",
    }


def _node(memory: Memory) -> dict[str, Any]:
    return {key: getattr(memory, key) for key in ("id", "title", "gist", "category", "project", "tags")}


def _edges(memories: dict[str, Memory]) -> list[Edge]:
    """One edge for each linked pair; `supersedes` says more than `related`, and wins."""
    sorted_ids = sorted(memories)
    pairs: dict[frozenset[str], Edge] = {}
    for kind in ("supersedes", "related"):
        for memory in memories.values():
            for link in getattr(memory, kind):
                target = _whole_id(link, sorted_ids)
                if target and target != memory.id:
                    pairs.setdefault(frozenset([memory.id, target]), Edge(memory.id, target, kind))
    return list(pairs.values())


def _whole_id(link: str, sorted_ids: list[str]) -> str | None:
    """A link that was written by hand may be a unique prefix of an id."""
    first = bisect.bisect_left(sorted_ids, link)
    fitting = [id for id in sorted_ids[first : first + 2] if id.startswith(link)]
    if link in fitting or len(fitting) == 1:
        return fitting[0]
    return None


def _neighbours(edges: list[Edge]) -> dict[str, list[str]]:
    neighbours = defaultdict(list)
    for edge in edges:
        neighbours[edge.source].append(edge.target)
        neighbours[edge.target].append(edge.source)
    return dict(neighbours)


def _with_neighbours(ids: list[str], neighbours: dict[str, list[str]]) -> list[str]:
    found = []
    for id in ids:
        found += [id, *neighbours.get(id, [])]
    return list(dict.fromkeys(found))


def _reachable(starts: list[str], neighbours: dict[str, list[str]]) -> list[str]:
    """Each of `starts` in turn, followed by all that it leads to, nearest first."""
    found: dict[str, None] = {}
    for start in starts:
        queue = deque([start])
        while queue:
            id = queue.popleft()
            if id not in found:
                found[id] = None
                queue += neighbours.get(id, [])
    return list(found)
