"""Bringing the history index up to date, reading only what was appended since the last scan."""

import os
import sqlite3
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from kcpgit import files, hosts, places
from kcpgit.errors import KcpgitError
from kcpgit.history import event_log, index
from kcpgit.history.failures import signature
from kcpgit.history.index import Index, Source
from kcpgit.history.scope import Scope
from kcpgit.history.transcripts import entries as transcript_entries
from kcpgit.history.transcripts.entries import Entry
from kcpgit.history.transcripts.lines import Lines
from kcpgit.history.transcripts.logs import EventLog
from kcpgit.hosts.transcripts import STRANGE_ROW, DatabaseReader, Reader, Row, parse_row
from kcpgit.places import Checkout

Progress = Callable[[Iterable[None], int, str], Iterable[None]]

_TICK_BYTES = 16 * 1024
_COMMIT_SECONDS = 3


@dataclass
class Report:
    files: int = 0
    """How many had something new."""
    bytes: int = 0
    entries: int = 0
    """How many were added."""
    skipped_rows: int = 0
    sessions: int = 0
    """How many the index now holds, subagents aside."""
    subagents: int = 0
    problems: list[str] = field(default_factory=list)


class _File(NamedTuple):
    reader: type[Reader]
    path: str
    name: str
    """Its key among the sources. A file that many projects share has a second one for a scan of them all."""
    stamp: str
    size: int


def scan(
    checkout: Checkout | None, *, everywhere: bool = False, rebuild: bool = False, progress: Progress | None = None
) -> Report:
    """Index what is new in this project's transcripts and logs, or with `everywhere` in those of every project."""
    if rebuild:
        with _locked(checkout):
            index.remove(checkout)
    try:
        with index.opened(checkout) as history:
            return _Scan(history, Scope(checkout, everywhere), progress).run()
    except sqlite3.Error as error:
        if rebuild or not index.is_damage(error):
            raise KcpgitError(f"The history index cannot be written ({error}); try `kcpgit scan --rebuild`.") from None
    return scan(checkout, everywhere=everywhere, rebuild=True, progress=progress)


class _Scan:
    def __init__(self, history: Index, scope: Scope, progress: Progress | None) -> None:
        self.index = history
        self.scope = scope
        self.progress = progress or (lambda ticks, total, label: ticks)
        self.report = Report()
        self._commit_due = time.monotonic() + _COMMIT_SECONDS

    def run(self) -> Report:
        self._update([(EventLog, path) for path in event_log.segments(self.scope.checkout)])
        self.scope.claim(self._projects(here=True))
        readers: list[type[Reader]] = [*hosts.readers().values(), EventLog]
        self._update([(reader, path) for reader in readers for path in reader.files()])
        if self.scope.everywhere:
            others = [None, *map(places.enclosing, filter(os.path.isabs, self._projects(here=False)))]
            self._update(
                [(EventLog, path) for path in {path for checkout in others for path in event_log.segments(checkout)}]
            )
        counts = self.index.select("SELECT total(parent = '') AS main, total(parent != '') AS sub FROM sessions")[0]
        self.report.sessions, self.report.subagents = int(counts["main"]), int(counts["sub"])
        return self.report

    def _projects(self, here: bool) -> list[str]:
        rows = self.index.select("SELECT DISTINCT project FROM sessions WHERE here = ?", here)
        return [row["project"] for row in rows]

    def _is_own_log(self, path: str) -> bool:
        return os.path.dirname(path) == event_log.folder(self.scope.checkout)

    def _update(self, found: list[tuple[type[Reader], str]]) -> None:
        if not self._changed(found):
            return
        with _locked(self.scope.checkout):
            changed = self._changed(found)  # Another scan may have read them while this one waited.
            total = sum(file.size for file in changed) // _TICK_BYTES
            for _ in self.progress(self._ticks(changed), total, "Scanning"):
                pass
            self.index.commit()

    def _changed(self, found: list[tuple[type[Reader], str]]) -> list[_File]:
        """Oldest first, so that the rows that a fork copied are credited to the session that they came from."""
        known, changed = self.index.sources(), []
        for reader, path in found:
            wide = reader.shared and self.scope.everywhere and not self._is_own_log(path)
            name = index.storable(f"{path} (all)" if wide else path)
            source, stamp = known.get(name, Source()), reader.stamp(path)
            if stamp and source.stamp != str(stamp) and (not source.elsewhere or self.scope.covers(source.elsewhere)):
                changed.append((stamp, _File(reader, path, name, str(stamp), stamp[2])))
        return [file for _, file in sorted(changed, key=lambda pair: pair[0])]

    def _ticks(self, changed: list[_File]) -> Iterator[None]:
        """Read the files, and yield once for each step of the progress bar."""
        done = ticks = 0
        for file in changed:
            try:
                for offset in self._read(file):
                    while ticks < (done + min(offset, file.size)) // _TICK_BYTES:
                        ticks += 1
                        yield None
            except OSError as error:
                self.report.problems.append(f"{file.path} was skipped: {error.strerror or error}.")
            done += file.size
        yield from [None] * (done // _TICK_BYTES - ticks)

    def _read(self, file: _File) -> Iterator[int]:
        """Index one file, and yield how many of its bytes have been read."""
        if issubclass(file.reader, DatabaseReader):
            return self._read_database(file, file.reader)
        return self._read_lines(file)

    def _read_lines(self, file: _File) -> Iterator[int]:
        cursor = self.index.cursor(file.name)
        with open(file.path, "rb") as handle:
            lines = Lines(handle, cursor.get("bookmark"))
            if cursor and not lines.resumed and not file.reader.shared:
                self.index.forget(index.storable(file.path))
            reader, start = file.reader(file.path, cursor["state"] if lines.resumed else {}), lines.offset
            for position, line in lines:
                if not line or reader.wants(line):
                    if not self._take(reader, parse_row(line), position):
                        self.index.remember(file.name, Source("", reader.origin["cwd"]), {})
                        return
                    if time.monotonic() > self._commit_due:
                        self._checkpoint(file, "", reader, lines.bookmark())
                    yield lines.offset
            self._finish(file, reader, lines.offset - start, lines.bookmark())

    def _read_database(self, file: _File, kind: type[DatabaseReader]) -> Iterator[int]:
        reader, size = kind(file.path, self.index.cursor(file.name).get("state", {})), 0
        for row in reader.rows(self.scope.covers):
            self._take(reader, row, 0)
            size += len(row["data"])
            yield size
        self._finish(file, reader, size, None)

    def _take(self, reader: Reader, row: Row | None, position: int) -> bool:
        """Index one row. False if it shows that its whole file is another project's."""
        entries: list[Entry] = []
        try:
            if row is None:
                raise ValueError("not a JSON object")
            if isinstance(reader, EventLog):
                entries += reader.entries(row, position)
            else:
                entries += transcript_entries.in_row(reader, row, position)
        except STRANGE_ROW:
            self.report.skipped_rows += 1
        if not reader.shared and "cwd" in reader.origin and not self.scope.covers(reader.origin["cwd"]):
            return False
        self._add(reader, entries)
        return True

    def _add(self, reader: Reader, entries: list[Entry]) -> None:
        for entry in entries:
            project, here = self.scope.project_of(entry.cwd)
            if self._is_own_log(reader.path):
                project, here = entry.cwd, True
            if here or self.scope.everywhere:
                source, error = index.storable(reader.path), entry.error and signature(entry.error)
                self.report.entries += self.index.add(entry, source, project, here, error)

    def _finish(self, file: _File, reader: Reader, size: int, bookmark: list[int] | None) -> None:
        self.report.files += size > 0
        self.report.bytes += size
        self._add(reader, transcript_entries.unanswered(reader))
        self._checkpoint(file, file.stamp, reader, bookmark)

    def _checkpoint(self, file: _File, stamp: str, reader: Reader, bookmark: list[int] | None) -> None:
        """Entries and cursor are committed together, so a scan that is killed goes on from where it was."""
        self.index.remember(file.name, Source(stamp), {"state": reader.state, "bookmark": bookmark})
        if (started := time.monotonic()) > self._commit_due:
            self.index.commit()
            # A commit sums up each session that grew, so in a vast one it comes less often, and the scan stays linear.
            self._commit_due = time.monotonic() + max(_COMMIT_SECONDS, 20 * (time.monotonic() - started))


def _locked(checkout: Checkout | None) -> AbstractContextManager[None]:
    return files.locked(os.path.join(event_log.folder(checkout), "history.lock"), timeout=600)
