"""A pool of indexes as a reader may see it: without what is replaced, superseded or not admitted, and labelled."""

import functools
from collections.abc import Iterable, Iterator, Sequence

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.memory.model import Memory
from kcpgit.search.filters import Filters
from kcpgit.search.pool import Pool
from kcpgit.search.source import Source

_SHORTEST_LINK = 4
"""A link written by hand may be a prefix of an id, as long as this or longer."""


class Catalog:
    def __init__(self, shelves: Sequence[Source], pool: Pool) -> None:
        self.shelves = shelves
        self.pool = pool
        self._hide_replaced()

    def _hide_replaced(self) -> None:
        paths = self.pool.column("path")
        for at, source in enumerate(self.shelves if len(self.shelves) > 1 else []):
            if source.hidden:
                self.pool.hidden.update(n for n in self.pool.live(at) if paths[n] in source.hidden)

    def select(self, numbers: list[int], filters: Filters | None = None) -> Iterator[Memory]:
        return (memory for _, memory in self.numbered(numbers, filters))

    def numbered(self, numbers: list[int], filters: Filters | None = None) -> Iterator[tuple[int, Memory]]:
        """Those of `numbers` that a reader may see, loaded and labelled one by one as they are asked for."""
        filters = filters or Filters()
        seen = set()
        for number in self.candidates(numbers, filters):
            memory = self.admitted(number)
            if memory and filters.accepts(memory) and (memory.id, memory.version) not in seen:
                seen.add((memory.id, memory.version))
                yield number, memory

    def candidates(self, numbers: list[int], filters: Filters) -> Iterable[int]:
        """What can be told without loading a memory."""
        numbers = filters.narrow(self.pool, numbers)
        if filters.superseded or not self._claims:
            return numbers
        return (number for number in numbers if not self.superseders(number))

    def admitted(self, number: int, everything: bool = False) -> Memory | None:
        memory = self.labelled(number)
        memory.superseded_by = self.superseders(number)
        return memory if everything or self._admits(number, memory) else None

    def labelled(self, number: int) -> Memory:
        memory = self.pool.memory(number)
        self.shelves[self.pool.owner(number)].label(memory)
        return memory

    def find(self, id: str, *, everything: bool = False) -> tuple[int, Memory]:
        """The memory with this id, this unique prefix of an id, or this path; with `everything`, admitted or not."""
        id = id.strip()
        found: dict[str, tuple[int, Memory]] = {}
        for number in self._named(id):
            if memory := self.admitted(number, everything):
                found.setdefault(memory.id, (number, memory))
            if len(found) > 1:
                raise KcpgitError(f"{id!r} fits more than one memory, such as {' and '.join(found)}; give a whole id.")
        if not found:
            raise NotFoundError(f"No memory has the id {id!r}; find it with `kcpgit search` or `kcpgit recent`.")
        return found.popitem()[1]

    def _named(self, id: str) -> list[int]:
        if exact := self.pool.where("id", id) or self.pool.where("path", id):
            return exact
        ids, start = self.pool.column("id"), id.lower()
        return [number for number in self.pool.live() if ids[number].lower().startswith(start)] if id else []

    def newest_first(self, numbers: list[int]) -> list[int]:
        numbers = sorted(numbers, key=self.pool.column("written").__getitem__)
        return sorted(numbers, key=self.pool.column("created").__getitem__)[::-1]

    def linking_to(self, id: str) -> list[int]:
        links = {name: self.pool.column(name) for name in ("related", "supersedes")}
        names = set(_names_for(id))
        return list({n for name, column in links.items() for n in self.pool.having(name) if names & set(column[n])})

    def superseders(self, number: int) -> list[str]:
        """The ids of the memories that replace this one. Of two that claim to replace each other, the newer does."""
        if not self._claims:
            return []
        ids, created = self.pool.column("id"), self.pool.column("created")
        return [
            ids[other]
            for other in self._claimants(number)
            if (number not in self._claimants(other) or (created[other], other) > (created[number], number))
            and self._may_supersede(other)
        ]

    def _claimants(self, number: int) -> list[int]:
        return [other for name in _names_for(self.pool.column("id")[number]) for other in self._claims.get(name, ())]

    def _may_supersede(self, number: int) -> bool:
        memory = self.labelled(number)
        return not memory.unmerged and self._admits(number, memory)

    def _admits(self, number: int, memory: Memory) -> bool:
        return self.shelves[self.pool.owner(number)].admits(memory)

    @functools.cached_property
    def _claims(self) -> dict[str, list[int]]:
        claims: dict[str, list[int]] = {}
        for number in self.pool.having("supersedes"):
            for target in self.pool.column("supersedes")[number]:
                claims.setdefault(target, []).append(number)
        return claims


def _names_for(id: str) -> list[str]:
    return [id, *(id[:length] for length in range(_SHORTEST_LINK, len(id)))]
