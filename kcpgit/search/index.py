"""The index of one source, kept current whoever changes the files.

A saved document counts only while its file's version is the one that the source lists. Other files are read there and
then. So a reader is right whatever state the saved index is in, and saving is only a way to be quick next time.
"""

import contextlib
import glob
import itertools
import os
import shutil
from collections.abc import Hashable, Iterable, Iterator

from kcpgit import __version__, cache
from kcpgit.progress import Progress
from kcpgit.search.document import Document, read_documents
from kcpgit.search.parts import DamagedError, Part, UnsavedDocuments
from kcpgit.search.source import Source, Versions

FORMAT = f"{__version__}-6"
"""Raise the last number with any change to the schema, the analysis or the parsing of files."""

_MOST_UNSAVED = 50
"""As many files as can be read without a noticeable wait."""
_MOST_SAVED_IN_A_HURRY = 10
_FILES_IN_THE_FIRST_COMMIT = 200
_FILES_IN_A_COMMIT = 10_000
_MOST_MERGED = 2500
_MOST_MERGED_IN_A_HURRY = 200


class Contents:
    """An index at one moment."""

    def __init__(self, parts: list[tuple[Part, frozenset[int]]], is_complete: bool) -> None:
        self.parts = parts
        """Each part, with its documents that no longer count."""
        self.is_complete = is_complete


class Index:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self._segments: list[Part] | None = None
        """None while there is no saved index that can be opened."""
        self._stamps: dict[str, cache.Stamp] = {}
        """Those of the saved index's files, when it was opened."""
        self._saved: dict[str, Hashable] = {}
        self._unsaved: dict[tuple[str, Hashable], list[Document]] = {}
        self._files: Versions = {}
        self._changed: list[str] = []
        self._contents: Contents | None = None
        self._is_settled = False
        """Whether there is nothing to save, or saving it has been tried."""

    def contents(self, source: Source, *, wait: bool, save: bool, progress: Progress) -> Contents:
        """Catch up with the source. The same object comes back for as long as nothing changes.

        Without `wait`, only a few changed files are read, and fewer saved. Without `save`, a few are left unsaved.
        """
        self._reopen()
        files = source.files() if wait or self._segments is not None else source.preview()
        if self._contents is None or files is not self._files:
            self._compare(files)
        if self._should_save(wait) and (save or len(self._changed) > _MOST_UNSAVED):
            with contextlib.suppress(OSError):  # The disk is full or read-only, or another process is writing.
                self._save(source, wait, progress)
            self._is_settled = True
        if self._contents is None or (wait and not self._contents.is_complete):
            self._contents = self._gather(source, wait)
        return self._contents

    @property
    def is_behind(self) -> bool:
        """Whether more is unsaved than a reader that cannot wait would save."""
        return len(self._changed) > _MOST_SAVED_IN_A_HURRY

    def saved_files(self) -> Versions:
        self._reopen()
        return self._saved

    def saved_contents(self) -> Contents:
        """What is saved, without a look at the source."""
        self._reopen()
        return Contents([(segment, segment.deleted) for segment in self._segments or []], is_complete=True)

    def discard(self) -> None:
        """Give up the saved index, so that it is built again."""
        for table_of_contents in glob.glob(os.path.join(glob.escape(self.folder), "*.toc")):
            with contextlib.suppress(OSError):
                os.unlink(table_of_contents)
        self._stamps = _stamps_in(self.folder)
        self._use(None)

    def _reopen(self) -> None:
        """Notice what other processes have saved."""
        stamps = _stamps_in(self.folder)
        if stamps == self._stamps:
            return
        self._stamps = stamps
        from kcpgit.search import storage  # Whoosh is slow to load, and a fresh clone has no index.

        try:
            self._use(storage.open_segments(self.folder))
        except DamagedError:
            self._use(None)

    def _use(self, segments: list[Part] | None) -> None:
        self._saved = {}
        for segment in segments or []:
            versions = zip(segment.column("file"), segment.column("version"), strict=True)
            are_live = [True] * segment.size
            for number in segment.deleted:
                are_live[number] = False
            self._saved.update(itertools.compress(versions, are_live))
        self._segments = segments
        self._contents = None

    def _compare(self, files: Versions) -> None:
        self._files = files
        self._changed = [file for file, version in files.items() if self._saved.get(file) != version]
        self._contents = None
        self._is_settled = self._segments is not None and not self._changed and len(files) == len(self._saved)

    def _outdated(self) -> list[frozenset[int]]:
        """For each segment, the documents of files that have changed or gone."""
        files = self._saved.keys() - self._files.keys()
        files.update(file for file in self._changed if file in self._saved)
        if not files:
            return [frozenset() for _ in self._segments or []]
        return [
            frozenset(number for number, file in enumerate(segment.column("file")) if file in files)
            for segment in self._segments or []
        ]

    def _gather(self, source: Source, wait: bool) -> Contents:
        wanted = self._changed
        if not wait and len(wanted) > _MOST_UNSAVED:
            wanted = source.most_needed(wanted, quickly=True)[:_MOST_UNSAVED]
        self._unsaved = {(file, self._files[file]): self._read(source, file) for file in wanted}
        segments = zip(self._segments or [], self._outdated(), strict=True)
        parts = [(segment, segment.deleted | outdated) for segment, outdated in segments]
        unsaved = [document for documents in self._unsaved.values() for document in documents]
        parts.append((UnsavedDocuments(unsaved), frozenset()))
        return Contents(parts, is_complete=len(wanted) == len(self._changed))

    def _read(self, source: Source, file: str) -> list[Document]:
        version = self._files[file]
        return self._unsaved.get((file, version)) or read_documents(source, file, version)

    def _should_save(self, wait: bool) -> bool:
        return not self._is_settled and (wait or not self.is_behind)

    def _save(self, source: Source, wait: bool, progress: Progress) -> None:
        from kcpgit.search import storage

        with storage.write_lock(self.folder, wait):
            self._reopen()
            self._compare(self._files)
            if not self._should_save(wait):
                return
            if self._segments is None:
                _remove_other_formats(self.folder)
                storage.create(self.folder)
            deleted = list(self._numbers_to_delete())
            most_merged = _MOST_MERGED if wait else _MOST_MERGED_IN_A_HURRY
            for batch in self._batches(source, progress):
                documents = (document for file in batch for document in self._read(source, file))
                storage.commit(self.folder, deleted, documents, most_merged)
                deleted = []
            self._reopen()
            self._compare(self._files)

    def _numbers_to_delete(self) -> Iterator[int]:
        start = 0
        for segment, outdated in zip(self._segments or [], self._outdated(), strict=True):
            yield from (start + number for number in outdated - segment.deleted)
            start += segment.size

    def _batches(self, source: Source, progress: Progress) -> Iterator[Iterable[str]]:
        """Of many files, the most needed are committed first, for readers that do not wait for the rest."""
        if len(self._changed) <= 2 * _FILES_IN_THE_FIRST_COMMIT:
            yield progress(sorted(self._changed), len(self._changed), "Indexing")
            return
        first = source.most_needed(self._changed, quickly=False)[:_FILES_IN_THE_FIRST_COMMIT]
        yield first
        rest = sorted(set(self._changed) - set(first))
        shown = iter(progress(rest, len(rest), "Indexing"))
        for file in shown:
            yield itertools.chain([file], itertools.islice(shown, _FILES_IN_A_COMMIT - 1))


def folder_of(source: Source) -> str:
    return os.path.join(source.cache, f"search-{FORMAT}", source.name)


def _stamps_in(folder: str) -> dict[str, cache.Stamp]:
    try:
        names = os.listdir(folder)
    except OSError:
        return {}
    return {name: cache.stamp_of(os.path.join(folder, name)) for name in names if name.endswith((".toc", ".seg"))}


def _remove_other_formats(folder: str) -> None:
    ours = os.path.dirname(folder)
    for other in glob.glob(os.path.join(glob.escape(os.path.dirname(ours)), "search-*")):
        if other != ours:
            shutil.rmtree(other, ignore_errors=True)
