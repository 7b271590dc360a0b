"""One Whoosh index on disk: opening it, reading its segments, and writing to it."""

import contextlib
import os
import shutil
from collections.abc import Iterable, Iterator
from typing import Any

from whoosh import index as whoosh_index
from whoosh.codec.whoosh3 import W3Codec
from whoosh.filedb.filestore import FileStorage
from whoosh.reading import SegmentReader, TermNotFound
from whoosh.util.filelock import FileLock, try_for

from kcpgit.places import private_folder
from kcpgit.search import analysis
from kcpgit.search.document import COLUMNS, Document
from kcpgit.search.parts import DamagedError, Part
from kcpgit.search.schema import SCHEMA

_LONGEST_WAIT_SECONDS = 3600
_WRITER_MEGABYTES = 24
_POSTINGS_IN_A_BLOCK = 4096
"""Small blocks serve searches that skip postings. Ours read them all."""
_MERGE_RATIO = 3


class Segment(Part):
    """One segment of a saved index, as it was when it was opened. Later commits do not disturb it."""

    def __init__(self, folder: str, reader: SegmentReader) -> None:
        super().__init__(reader.doc_count_all(), frozenset(reader.segment().deleted_docs()))
        self._folder = folder
        self._reader = reader

    def read_column(self, name: str) -> list[Any]:
        with _detecting_damage(self._folder):
            values: list[Any] = self._reader.column_reader(name, translate=False).load()
            return values

    def stored(self, number: int) -> dict[str, Any]:
        with _detecting_damage(self._folder):
            return dict(self._reader.stored_fields(number)["memory"])

    def frequency(self, term: str) -> int:
        with _detecting_damage(self._folder):
            return int(self._reader.doc_frequency("content", term))

    def postings(self, term: str, start: int) -> dict[int, float]:
        found = {}
        with _detecting_damage(self._folder), contextlib.suppress(TermNotFound):
            matcher = self._reader.postings("content", term)
            is_active, number, weight, advance = matcher.is_active, matcher.id, matcher.weight, matcher.next
            while is_active():
                found[start + number()] = weight()
                advance()
        return found

    def words_near(self, word: str) -> list[str]:
        with _detecting_damage(self._folder):
            return list(self._reader.terms_within("spelling", word, maxdist=1))

    def words_starting(self, prefix: str) -> list[str]:
        with _detecting_damage(self._folder):
            return [word.decode() for word in self._reader.expand_prefix("spelling", prefix)]


def open_segments(folder: str) -> list[Part]:
    """In Whoosh's order, so their documents are numbered as its writer numbers them."""
    with _detecting_damage(folder):
        index = _open(folder)
        leaves = [leaf for leaf, _ in index.reader().leaf_readers() if leaf.doc_count_all()]
        for leaf in leaves:
            # Whoosh never changes a segment's file, and would take a blanked table of terms for an empty one.
            if index.storage.file_modified(leaf.segment().make_filename(".seg")) > index.last_modified():
                raise DamagedError(folder)
        return [Segment(folder, leaf) for leaf in leaves]


@contextlib.contextmanager
def write_lock(folder: str, wait: bool) -> Iterator[None]:
    """Raises OSError if another writer has it. The system releases it if this process dies."""
    private_folder(os.path.dirname(folder))
    lock = FileLock(f"{folder}.lock")
    if not try_for(lock.acquire, timeout=_LONGEST_WAIT_SECONDS if wait else 0, delay=0.02):
        raise BlockingIOError(folder)
    try:
        yield
    finally:
        lock.release()


def create(folder: str) -> None:
    """Start an empty index in place of whatever is there."""
    shutil.rmtree(folder, ignore_errors=True)
    whoosh_index.create_in(private_folder(folder), SCHEMA)


def commit(folder: str, deleted: Iterable[int], added: Iterable[Document], most_merged: int) -> None:
    """Delete and add documents as one step, and merge small segments into the new one, up to that many documents."""
    with (
        _detecting_damage(folder, except_for=OSError),
        _open(folder).writer(limitmb=_WRITER_MEGABYTES, codec=W3Codec(blocklimit=_POSTINGS_IN_A_BLOCK)) as writer,
    ):
        writer.mergetype = lambda writer, segments: _merge(writer, segments, most_merged)
        for number in deleted:
            writer.delete_document(number)
        for document in added:
            writer.add_document(
                content=document.terms,
                spelling=list(filter(analysis.is_guessable, set(document.words))),
                memory=document.stored(),
                **{name: document.column(name) for name in COLUMNS},
            )


def _open(folder: str) -> Any:
    """Open without memory mapping, with which Whoosh would copy each segment whole before reading a word of it."""
    return FileStorage(folder, supports_mmap=False).open_index(schema=SCHEMA)


def _merge(writer: Any, segments: list[Any], most_merged: int) -> list[Any]:
    """Take in segments of a like size, and half-deleted ones; return the rest. Their number stays logarithmic.

    Whoosh's own policy now and then rewrites the whole index, for which one search would wait.
    """
    kept = []
    for segment in sorted(segments, key=lambda segment: segment.doc_count()):
        size = segment.doc_count()
        if size == 0:
            continue
        is_due = size <= _MERGE_RATIO * writer.doc_count() or size < segment.deleted_count()
        if is_due and writer.doc_count() + size <= most_merged:
            with SegmentReader(writer.storage, writer.schema, segment) as reader:
                writer.add_reader(reader)
        else:
            kept.append(segment)
    return kept


@contextlib.contextmanager
def _detecting_damage(folder: str, except_for: type[Exception] = DamagedError) -> Iterator[None]:
    try:
        yield
    except except_for:
        raise
    except Exception as error:  # Whoosh can raise anything at all on a damaged file.
        raise DamagedError(folder) from error
