"""Several indexes as one table, whose documents are numbered from 0 and share their term statistics."""

import bisect
import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

from kcpgit.memory.model import Memory
from kcpgit.search import threads
from kcpgit.search.documents import memory_from
from kcpgit.search.index import Index
from kcpgit.search.parts import Part

_SATURATION = 1.2
_LENGTH_SHARE = 0.75
_CACHED_POSTINGS = 300_000


class Pool:
    """A snapshot: it answers for the files as they were when it was made."""

    def __init__(self, indexes: Sequence[Index]) -> None:
        self.size = 0
        self.hidden: set[int] = set()
        """Documents whose file has changed or gone, or that the caller has ruled out with `hide`."""
        self.problems: dict[str, str] = {}
        self._parts: list[Part] = []
        self._starts: list[int] = []
        self._owners: list[int] = []
        self._columns: dict[str, list[Any]] = {}
        self._strengths: dict[str, dict[int, float]] = {}
        self._cached = 0
        for owner, index in enumerate(indexes):
            for part, outdated in index.parts():
                self._add(owner, part, outdated)
        self.has_spanish = any(part.has_spanish for part in self._parts)

    def _add(self, owner: int, part: Part, outdated: set[str]) -> None:
        self.problems |= {path: reason for path, reason in part.problems.items() if path not in outdated}
        if outdated:
            self.hidden.update(n for n, path in enumerate(part.column("name"), self.size) if path in outdated)
        if part.size:
            self._parts.append(part)
            self._starts.append(self.size)
            self._owners.append(owner)
            self.size += part.size

    @property
    def live_size(self) -> int:
        return self.size - len(self.hidden)

    @functools.cached_property
    def digests(self) -> set[int]:
        return set(self.where("kind", "session"))

    @functools.cached_property
    def is_threaded(self) -> bool:
        """Judged by the largest part, whose evidence is the best."""
        return bool(self._parts) and threads.is_threaded(*max(self._parts, key=lambda part: part.size).cohesion)

    def column(self, name: str) -> list[Any]:
        """One field of `Document` for every document, hidden ones too."""
        if name not in self._columns:
            self._columns[name] = values = []
            for part in self._parts:
                values += part.column(name)
        return self._columns[name]

    def live(self, owner: int | None = None) -> list[int]:
        """Every document, or those of the index at that position."""
        spans = zip(self._starts, self._parts, self._owners, strict=True)
        ranges = [range(start, start + part.size) for start, part, its in spans if owner in (None, its)]
        return list(itertools.filterfalse(self.hidden.__contains__, itertools.chain(*ranges)))

    def having(self, name: str) -> list[int]:
        """The documents in which this column is not empty."""
        return [n for n in itertools.compress(itertools.count(), self.column(name)) if n not in self.hidden]

    def entries(self, name: str) -> set[str]:
        """All that the lists in this column hold."""
        return set().union(*self.column(name))

    def where(self, name: str, value: object) -> list[int]:
        column, found = self.column(name), [-1]
        for _ in range(column.count(value)):
            found.append(column.index(value, found[-1] + 1))
        return [number for number in found[1:] if number not in self.hidden]

    def owner(self, number: int) -> int:
        """The position of the index that holds this document."""
        return self._owners[bisect.bisect_right(self._starts, number) - 1]

    def memory(self, number: int) -> Memory:
        at = bisect.bisect_right(self._starts, number) - 1
        return memory_from(self._parts[at].record(number - self._starts[at]))

    def vocabularies(self) -> Iterator[str]:
        return (part.vocabulary() for part in self._parts)

    def frequency(self, term: str) -> int:
        """How many documents hold `term`, hidden ones too, without reading its postings."""
        return sum(part.frequency(term) for part in self._parts)

    def strengths(self, term: str) -> dict[int, float]:
        """For each document that holds `term`, BM25's measure of how much it does: more than 0, less than 1."""
        if term not in self._strengths:
            if self._cached > _CACHED_POSTINGS:
                self._strengths, self._cached = {}, 0
            self._strengths[term] = self._read_strengths(term)
            self._cached += 10 + len(self._strengths[term])
        return self._strengths[term]

    def _read_strengths(self, term: str) -> dict[int, float]:
        found: dict[int, float] = {}
        norms = self._norms
        for start, part in zip(self._starts, self._parts, strict=True):
            numbers, weights = part.postings(term)
            if start:
                numbers = [start + number for number in numbers]
            found |= {n: weight / (weight + norms[n]) for n, weight in zip(numbers, weights, strict=True)}
        for number in found.keys() & self.hidden:
            del found[number]
        return found

    @functools.cached_property
    def _norms(self) -> list[float]:
        lengths = self.column("length")
        total = sum(lengths) - sum(lengths[number] for number in self.hidden)
        base, slope = _SATURATION * (1 - _LENGTH_SHARE), _SATURATION * _LENGTH_SHARE * self.live_size / (total or 1)
        return [base + slope * length for length in lengths]
