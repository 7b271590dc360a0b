"""The indexes of one read as one table: its documents are numbered from 0, and share their term statistics.

It shows what a reader may see: nothing that is outdated, hidden, superseded or not admitted.
"""

import bisect
import itertools
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.memory.layout import link_names
from kcpgit.memory.model import LINK_KEYS, UNREVIEWED_BRANCH, Memory
from kcpgit.search import analysis
from kcpgit.search.document import NO_MEMORY
from kcpgit.search.filters import Filters
from kcpgit.search.index import Contents
from kcpgit.search.parts import Part
from kcpgit.search.source import Source

_SATURATION = 1.2
_LENGTH_SHARE = 0.75
"""These two are BM25's k1 and b."""
_CACHED_POSTINGS = 300_000


class Catalog:
    """It answers for the files as they were when it was made."""

    def __init__(self, indexes: Sequence[tuple[Source, Contents, frozenset[str]]]) -> None:
        """Each source comes with its index's contents, and the paths and ids to hide from it."""
        self.indexes = indexes
        self.is_complete = all(contents.is_complete for _, contents, _ in indexes)
        self.parts: list[Part] = []
        self.problems: dict[str, str] = {}
        """Each file that cannot be read, and why."""
        self._starts: list[int] = []
        self._sources: list[Source] = []
        self._total = 0
        self._left_out: set[int] = set()
        self._columns: dict[str, list[Any]] = {}
        self._strengths: dict[str, dict[int, float]] = {}
        self._cached_postings = 0
        for source, contents, hidden in indexes:
            for part, outdated in contents.parts:
                self._add(source, part, outdated, hidden)
        self.size = self._total - len(self._left_out)
        """How many memories count."""

    def _add(self, source: Source, part: Part, outdated: frozenset[int], hidden: frozenset[str]) -> None:
        left_out = set(outdated)
        for number in set(_positions(part.column("kind"), NO_MEMORY)) - outdated:
            left_out.add(number)
            if problem := part.column("problem")[number]:
                self.problems[part.column("path")[number]] = problem
        if hidden:
            for name in ("path", "id"):
                left_out.update(number for number, value in enumerate(part.column(name)) if value in hidden)
        if part.size:
            self._left_out.update(self._total + number for number in left_out)
            self.parts.append(part)
            self._sources.append(source)
            self._starts.append(self._total)
            self._total += part.size

    # Columns

    def column(self, name: str) -> list[Any]:
        """One of `document.COLUMNS`, by document number."""
        if name not in self._columns:
            values: list[Any] = []
            for part in self.parts:
                values += part.column(name)
            self._columns[name] = values
        return self._columns[name]

    @cached_property
    def everything(self) -> list[int]:
        return self._counting(range(self._total))

    def having(self, name: str) -> list[int]:
        """The documents in which this column is not empty."""
        return self._counting(itertools.compress(itertools.count(), self.column(name)))

    def where(self, name: str, value: object) -> list[int]:
        return self._counting(_positions(self.column(name), value))

    def newest_first(self, numbers: list[int]) -> list[int]:
        for name in ("path", "written", "created"):
            numbers = sorted(numbers, key=self.column(name).__getitem__)
        return numbers[::-1]

    @cached_property
    def digests(self) -> set[int]:
        return set(self.where("kind", "session"))

    def _counting(self, numbers: Iterable[int]) -> list[int]:
        return list(itertools.filterfalse(self._left_out.__contains__, numbers))

    # Terms

    def terms_for(self, word: str) -> list[str]:
        return analysis.query_terms(word, self._has_spanish)

    @cached_property
    def _has_spanish(self) -> bool:
        return bool(self.having("spanish"))

    def counts(self, term: str) -> dict[int, float]:
        """How often each document holds `term`."""
        found: dict[int, float] = {}
        for start, part in zip(self._starts, self.parts, strict=True):
            found |= part.postings(term, start)
        for number in found.keys() & self._left_out:
            del found[number]
        return found

    def strengths(self, term: str) -> dict[int, float]:
        """The `strength` of `term` in each document that holds it."""
        if term not in self._strengths:
            if self._cached_postings > _CACHED_POSTINGS:
                self._strengths, self._cached_postings = {}, 0
            lengths, average = self.column("length"), self._average_length
            counts = self.counts(term).items()
            self._strengths[term] = {number: strength(count, lengths[number] / average) for number, count in counts}
            self._cached_postings += 1 + len(counts)
        return self._strengths[term]

    @cached_property
    def _average_length(self) -> float:
        lengths: list[int] = self.column("length")
        total = sum(lengths) - sum(lengths[number] for number in self._left_out)
        return max(1, total) / max(1, self.size)

    # Memories

    def memory(self, number: int) -> Memory:
        """As it was indexed, without labels."""
        at = self._part_of(number)
        return Memory(**self.parts[at].stored(number - self._starts[at]))

    def labelled(self, number: int) -> Memory:
        memory = self.memory(number)
        self.source_of(number).label(memory)
        return memory

    def source_of(self, number: int) -> Source:
        return self._sources[self._part_of(number)]

    def numbers_from(self, source: Source) -> set[int]:
        numbers: set[int] = set()
        for start, part, owner in zip(self._starts, self.parts, self._sources, strict=True):
            if owner is source:
                numbers.update(range(start, start + part.size))
        return numbers

    def select(self, numbers: Iterable[int], filters: Filters | None = None) -> Iterator[Memory]:
        return (memory for _, memory in self.numbered(numbers, filters or Filters()))

    def numbered(self, numbers: Iterable[int], filters: Filters) -> Iterator[tuple[int, Memory]]:
        """Those of `numbers` that a reader may see, loaded and labelled one by one as they are asked for.

        The caller has narrowed `numbers` by the filters' columns.
        """
        seen = set()
        for number in self.current(numbers, filters):
            memory = self._load(number)
            identity = memory.id, memory.version
            if identity not in seen and self._admits(number, memory) and filters.accepts(memory):
                seen.add(identity)
                yield number, memory

    def current(self, numbers: Iterable[int], filters: Filters) -> Iterable[int]:
        """Without the superseded ones, unless the filters ask for those."""
        if filters.superseded or not self._claims:
            return numbers
        return (number for number in numbers if not self._superseders(number))

    def find(self, id: str, *, everything: bool = False) -> tuple[int, Memory]:
        """The memory with this id, this unique prefix of an id, or this path; with `everything`, admitted or not."""
        id = id.strip()
        found: dict[str, tuple[int, Memory]] = {}
        for number in self._named(id):
            memory = self._load(number)
            if everything or self._admits(number, memory):
                found.setdefault(memory.id, (number, memory))
            if len(found) > 1:
                raise KcpgitError(f"{id!r} fits more than one memory, such as {' and '.join(found)}; give a whole id.")
        if not found:
            raise NotFoundError(f"No memory has the id {id!r}; find it with `kcpgit search` or `kcpgit recent`.")
        return found.popitem()[1]

    def _named(self, id: str) -> list[int]:
        if not id:
            return []
        if exact := self.where("id", id) or self.where("path", id):
            return exact
        ids, start = self.column("id"), id.lower()
        return [number for number in self.everything if ids[number].lower().startswith(start)]

    def _load(self, number: int) -> Memory:
        memory = self.labelled(number)
        memory.superseded_by = self._superseders(number)
        memory.correction_on = memory.correction_on or self._branch_replacing(number, memory)
        return memory

    def _admits(self, number: int, memory: Memory) -> bool:
        return self.source_of(number).admits(memory)

    def _part_of(self, number: int) -> int:
        return bisect.bisect_right(self._starts, number) - 1

    # Links

    def linking_to(self, id: str) -> list[int]:
        names = set(link_names(id))
        found: set[int] = set()
        for key in LINK_KEYS:
            found.update(number for number in self.having(key) if names.intersection(self.column(key)[number]))
        return list(found)

    def _superseders(self, number: int) -> list[str]:
        """The ids of the memories that replace this one."""
        if not self._claims:
            return []
        return [self.column("id")[other] for other in self._claimants(number) if self._replaces(other, number)]

    def _branch_replacing(self, number: int, memory: Memory) -> str:
        """An unmerged branch with a memory that would supersede this one, if any."""
        if not self._claims or memory.superseded_by:
            return ""
        for other in self._claimants(number):
            claimant = self.labelled(other)
            if not self._admits(other, claimant):
                return UNREVIEWED_BRANCH
            if claimant.unmerged:
                return claimant.unmerged
        return ""

    def _replaces(self, claimant: int, number: int) -> bool:
        """Of two that claim to replace each other, the newer does. One on an unmerged branch replaces nothing."""
        ids, created = self.column("id"), self.column("created")
        is_mutual = number in self._claimants(claimant)
        if is_mutual and (created[claimant], ids[claimant]) <= (created[number], ids[number]):
            return False
        memory = self.labelled(claimant)
        return not memory.unmerged and self._admits(claimant, memory)

    def _claimants(self, number: int) -> list[int]:
        """The documents that name this one under `supersedes`."""
        names = link_names(self.column("id")[number])
        return [other for name in names for other in self._claims.get(name, ())]

    @cached_property
    def _claims(self) -> dict[str, list[int]]:
        claims: dict[str, list[int]] = {}
        for number in self.having("supersedes"):
            for target in self.column("supersedes")[number]:
                claims.setdefault(target, []).append(number)
        return claims


def strength(count: float, relative_length: float) -> float:
    """BM25's measure of how much a text is about a word that it holds `count` times: more than 0, less than 1."""
    return count / (count + _SATURATION * (1 - _LENGTH_SHARE + _LENGTH_SHARE * relative_length))


def _positions(values: list[Any], wanted: object) -> Iterator[int]:
    """Through `list.index`, which is several times quicker than a loop."""
    at = -1
    for _ in range(values.count(wanted)):
        at = values.index(wanted, at + 1)
        yield at
