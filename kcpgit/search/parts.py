"""The two kinds of part that an index is made of: segments on disk, and the few files that wait to join one.

A part never changes. Each of its files counts for as long as the file on disk has the stamp that the part recorded,
so parts may come and go in any order, in any process, and the index is still right.
"""

import contextlib
import functools
import itertools
import marshal
import os
import sys
import weakref
import zlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from kcpgit import __version__, files
from kcpgit.cache import stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.places import private_folder
from kcpgit.search import threads
from kcpgit.search.documents import COLUMNS, Document, Source, document_of, memory_from

if TYPE_CHECKING:
    from kcpgit.search.postings import Reader

FORMAT = (2, __version__, sys.version_info[:2])
"""Raise the number when parsing or analysis changes: an index of another format is built again."""


class DamagedError(KcpgitError):
    """A segment cannot be read, and has to be built again."""

    def __init__(self, folder: str) -> None:
        super().__init__(f"The search index in {folder} is damaged; run `kcpgit reindex`.")
        self.folder = folder


class Pending:
    """Files held in memory, with their documents in order of time."""

    def __init__(self, sources: dict[str, Source]) -> None:
        self.stamps = {path: source.stamp for path, source in sources.items()}
        self.problems = {path: source.problem for path, source in sources.items() if source.problem}
        self.documents = sorted(
            (document for source in sources.values() for document in source.documents),
            key=lambda document: (document.created, document.written, document.path),
        )
        self.size = len(self.documents)
        self.has_spanish = any(document.spanish for document in self.documents)

    @functools.cached_property
    def cohesion(self) -> tuple[float, float]:
        return threads.cohesion(self.documents)

    def column(self, name: str) -> list[Any]:
        return [getattr(document, name) for document in self.documents]

    def record(self, number: int) -> bytes:
        return self.documents[number].record

    def vocabulary(self) -> str:
        return "\n".join(document.vocabulary for document in self.documents)

    def frequency(self, term: str) -> int:
        return sum([term in document.terms for document in self.documents])

    def postings(self, term: str) -> tuple[Sequence[int], Sequence[float]]:
        numbers = [number for number, document in enumerate(self.documents) if term in document.terms]
        return numbers, [self.documents[number].terms[term] for number in numbers]


class Segment:
    """A folder with Whoosh's postings, a table of columns and records, and a seal that shows both are intact."""

    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._blocks: dict[str, Any] = {}
        self._reader: Reader | None = None
        with self._reading():
            seal = files.load_cache(_seal(folder), _seal_key(folder))
            self.size, self.has_spanish, self.cohesion, self._extents = seal
            self._table = open(os.path.join(folder, "table"), "rb", buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._table.close)
        self.stamps: dict[str, Any] = self._block("stamps")
        self.problems: dict[str, str] = self._block("problems")

    @classmethod
    def write(cls, parent: str, part: Pending) -> "Segment":
        from kcpgit.search import postings

        name = os.urandom(8).hex()
        draft = private_folder(os.path.join(parent, name + files.TEMPORARY_SUFFIX))
        postings.write(draft, part.column("terms"))
        extents = _write_table(os.path.join(draft, "table"), part)
        for file in os.listdir(draft):
            os.chmod(os.path.join(draft, file), 0o600)
        files.save_cache(_seal(draft), _seal_key(draft), (part.size, part.has_spanish, part.cohesion, extents))
        os.stat(_seal(draft))  # `save_cache` keeps quiet about a full disk.
        os.rename(draft, os.path.join(parent, name))
        return cls(os.path.join(parent, name))

    def column(self, name: str) -> list[Any]:
        values: list[Any] = self._block(name)
        return values

    def record(self, number: int) -> bytes:
        starts = self._block("starts")
        with self._reading():
            self._table.seek(starts[number])
            return zlib.decompress(self._table.read(starts[number + 1] - starts[number]))

    def vocabulary(self) -> str:
        return str(self._block("vocabulary"))

    def frequency(self, term: str) -> int:
        with self._reading():
            return self._whoosh().frequency(term)

    def postings(self, term: str) -> tuple[Sequence[int], Sequence[float]]:
        with self._reading():
            return self._whoosh().read(term)

    def sources(self, without: set[str]) -> dict[str, Source]:
        """This segment's files, ready to go into another."""
        kept = {path: stamp for path, stamp in self.stamps.items() if path not in without}
        sources = {path: Source(stamp, self.problems.get(path, ""), []) for path, stamp in kept.items()}
        for number, (path, written) in enumerate(zip(self.column("name"), self.column("written"), strict=True)):
            if path in sources:
                sources[path].documents.append(
                    document_of(memory_from(self.record(number)), written)._replace(name=path)
                )
        return sources

    def _whoosh(self) -> "Reader":
        if self._reader is None:
            from kcpgit.search.postings import Reader

            self._reader = Reader(self.folder)
            weakref.finalize(self, self._reader.close)
        return self._reader

    def _block(self, name: str) -> Any:
        if name not in self._blocks:
            with self._reading():
                start, size, checksum = self._extents[name]
                self._table.seek(start)
                data = self._table.read(size)
                if zlib.crc32(data) != checksum:
                    raise ValueError(name)
                self._blocks[name] = marshal.loads(data)
        return self._blocks[name]

    @contextlib.contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # Whoosh can raise anything at all on a damaged file.
            raise DamagedError(self.folder) from error


Part = Pending | Segment


def load_pending(path: str) -> dict[str, Source]:
    saved = files.load_cache(path, FORMAT)
    if saved is None or zlib.crc32(saved[0]) != saved[1]:
        return {}
    return {
        name: Source(stamp, problem, [Document(*row) for row in rows])
        for name, stamp, problem, rows in marshal.loads(saved[0])
    }


def save_pending(path: str, sources: dict[str, Source]) -> None:
    plain = [(name, s.stamp, s.problem, [tuple(document) for document in s.documents]) for name, s in sources.items()]
    data = marshal.dumps(plain)
    files.save_cache(path, FORMAT, (data, zlib.crc32(data)))


def _write_table(path: str, part: Pending) -> dict[str, tuple[int, int, int]]:
    """Write the records and then each block; return each block's start, size and checksum."""
    records = [zlib.compress(document.record, 1) for document in part.documents]
    blocks: dict[str, Any] = {name: _shared(part.column(name)) for name in COLUMNS}
    blocks["starts"] = [0, *itertools.accumulate(map(len, records))]
    blocks["vocabulary"] = "\n".join(sorted(set(part.vocabulary().split())))
    blocks |= {"stamps": part.stamps, "problems": part.problems}
    extents = {}
    with open(path, "wb") as table:
        table.writelines(records)
        for name, value in blocks.items():
            data = marshal.dumps(value)
            extents[name] = (table.tell(), len(data), zlib.crc32(data))
            table.write(data)
    return extents


def _shared(values: list[Any]) -> list[Any]:
    """Equal values as one object, which `marshal` then writes and reads once."""
    seen: dict[Any, Any] = {}
    return [seen.setdefault(value, value) for value in values]


def _seal(folder: str) -> str:
    return os.path.join(folder, "seal")


def _seal_key(folder: str) -> object:
    names = sorted(name for name in os.listdir(folder) if name != "seal")
    return FORMAT, [(name, stamp_of(os.path.join(folder, name))) for name in names]
