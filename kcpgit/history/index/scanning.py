"""`scan`: bringing the history index up to date, reading only what was appended since the last scan."""

import os
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import NamedTuple

from kcpgit import files, hosts, places
from kcpgit.history import event_log
from kcpgit.history.failures import signature
from kcpgit.history.index import database, transcript_entries
from kcpgit.history.index.database import DamagedDatabaseError, Database, HistoryEntry, ScannedSource, storable
from kcpgit.history.index.json_lines import JsonLines
from kcpgit.history.index.log_entries import EventLogReader
from kcpgit.history.index.scope import ScanScope, SessionProject
from kcpgit.hosts.transcripts import STRANGE_ROW, DatabaseReader, Row, TranscriptReader, parse_row
from kcpgit.places import Checkout
from kcpgit.progress import Progress, silent

_BYTES_PER_STEP = 16 * 1024
_COMMIT_SECONDS = 3
_READING_PER_COMMITTING = 20


@dataclass
class ScanReport:
    files: int = 0
    """How many had something new."""
    bytes: int = 0
    entries: int = 0
    """How many were added."""
    skipped_rows: int = 0
    sessions: int = 0
    """How many the index holds, subagents aside."""
    subagents: int = 0
    problems: list[str] = field(default_factory=list)


class _ChangedFile(NamedTuple):
    reader: type[TranscriptReader]
    path: str
    source: str
    """Its name in the table `sources`."""
    stamp: tuple[int, ...]

    @property
    def size(self) -> int:
        return self.stamp[2]


def scan(
    checkout: Checkout | None, *, everywhere: bool = False, rebuild: bool = False, progress: Progress = silent
) -> ScanReport:
    """Index what is new in this project's transcripts and logs, or with `everywhere` in those of every project."""

    def run() -> ScanReport:
        with database.opened(checkout) as history:
            return _HistoryScan(history, ScanScope(checkout, everywhere), progress).run()

    if rebuild:
        with _locked(checkout):
            database.remove(checkout)
    try:
        return run()
    except DamagedDatabaseError:
        with _locked(checkout):
            damaged = database.set_aside(checkout)
    report = run()
    report.problems.append(f"The history index was damaged, so it was built again. The old one is at {damaged}.")
    return report


class _HistoryScan:
    def __init__(self, history: Database, scope: ScanScope, progress: Progress) -> None:
        self.history = history
        self.scope = scope
        self.progress = progress
        self.report = ScanReport()
        self._commit_due = time.monotonic() + _COMMIT_SECONDS

    def run(self) -> ScanReport:
        # Our own log comes first, because it names the worktrees that have been removed.
        self._read_files(dict.fromkeys(event_log.segments(self.scope.checkout), EventLogReader))
        self.scope.include_removed(self._projects(here=True))
        self._read_files(_transcripts())
        if self.scope.everywhere:
            self._read_files(dict.fromkeys(self._logs_of_other_projects(), EventLogReader))
        self.report.sessions = len(self.history.select("SELECT 1 FROM sessions WHERE parent = ''"))
        self.report.subagents = len(self.history.select("SELECT 1 FROM sessions WHERE parent != ''"))
        return self.report

    def _projects(self, *, here: bool) -> list[str]:
        rows = self.history.select("SELECT DISTINCT project FROM sessions WHERE here = ?", here)
        return [row["project"] for row in rows]

    def _logs_of_other_projects(self) -> list[str]:
        logs = event_log.segments(None)
        for project in self._projects(here=False):
            if os.path.isabs(project):
                logs += event_log.segments(places.enclosing(project))
        return logs

    def _is_own_log(self, path: str) -> bool:
        return os.path.dirname(path) == event_log.folder(self.scope.checkout)

    def _read_files(self, readers: dict[str, type[TranscriptReader]]) -> None:
        if not self._changed(readers):
            return
        with _locked(self.scope.checkout):
            changed = self._changed(readers)  # Another scan may have read them while this one waited.
            total = sum(file.size for file in changed) // _BYTES_PER_STEP
            for _ in self.progress(_as_steps(self._read_all(changed)), total, "Scanning"):
                pass
            self.history.commit()

    def _changed(self, readers: dict[str, type[TranscriptReader]]) -> list[_ChangedFile]:
        """Oldest first, so that the rows that a fork copied are credited to the session that they came from."""
        known = self.history.sources()
        changed = []
        for path, reader in readers.items():
            source = self._source_name(reader, path)
            scanned = known.get(source, ScannedSource())
            if scanned.elsewhere and not self.scope.covers(scanned.elsewhere):
                continue
            stamp = reader.stamp(path)
            if stamp and str(stamp) != scanned.stamp:
                changed.append(_ChangedFile(reader, path, source, stamp))
        return sorted(changed, key=lambda file: file.stamp)

    def _source_name(self, reader: type[TranscriptReader], path: str) -> str:
        """A file that many projects share has a second cursor, for scans of them all."""
        if reader.shared and self.scope.everywhere and not self._is_own_log(path):
            return storable(f"{path} (all)")
        return storable(path)

    def _read_all(self, changed: list[_ChangedFile]) -> Iterator[int]:
        """Index the files, and yield how many of all their bytes have been read."""
        done = 0
        for file in changed:
            try:
                for offset in self._read(file):
                    yield done + min(offset, file.size)
            except OSError as error:
                self.report.problems.append(f"{file.path} was skipped: {error.strerror or error}.")
            done += file.size
            yield done

    def _read(self, file: _ChangedFile) -> Iterator[int]:
        if issubclass(file.reader, DatabaseReader):
            state = self.history.cursor(file.source).get("state", {})
            return self._read_database(file, file.reader(file.path, state))
        return self._read_lines(file)

    def _read_database(self, file: _ChangedFile, reader: DatabaseReader) -> Iterator[int]:
        size = 0
        for row in reader.rows(self.scope.covers):
            self._add(reader, self._entries_in(reader, row, 0))
            size += len(row["data"])
            yield size
        self._finish(file, reader, size, None)

    def _read_lines(self, file: _ChangedFile) -> Iterator[int]:
        cursor = self.history.cursor(file.source)
        with open(file.path, "rb") as handle:
            lines = JsonLines(handle, cursor.get("bookmark"))
            if cursor and not lines.resumed and not file.reader.shared:
                self.history.forget(storable(file.path))
            reader = file.reader(file.path, cursor["state"] if lines.resumed else {})
            start = lines.offset
            for position, line in lines:
                if line and not reader.wants(line):
                    continue
                entries = self._entries_in(reader, parse_row(line), position)
                if self._is_of_another_project(reader):
                    self.history.save_cursor(file.source, ScannedSource(elsewhere=reader.origin["cwd"]), {})
                    return
                self._add(reader, entries)
                if time.monotonic() > self._commit_due:
                    self._checkpoint(file, ScannedSource(), reader, lines.bookmark())
                yield lines.offset
            self._finish(file, reader, lines.offset - start, lines.bookmark())

    def _entries_in(self, reader: TranscriptReader, row: Row | None, position: int) -> list[HistoryEntry]:
        entries: list[HistoryEntry] = []
        if row is None:
            self.report.skipped_rows += 1
            return entries
        try:
            if isinstance(reader, EventLogReader):
                entries += reader.entries(row, position)
            else:
                entries += transcript_entries.in_row(reader, row, position)
        except STRANGE_ROW:
            self.report.skipped_rows += 1
        return entries

    def _is_of_another_project(self, reader: TranscriptReader) -> bool:
        return not reader.shared and "cwd" in reader.origin and not self.scope.covers(reader.origin["cwd"])

    def _add(self, reader: TranscriptReader, entries: list[HistoryEntry]) -> None:
        source = storable(reader.path)
        for entry in entries:
            if self._is_own_log(reader.path):
                project = SessionProject(entry.cwd, is_ours=True)
            else:
                project = self.scope.project_of(entry.cwd)
            if not (project.is_ours or self.scope.everywhere):
                continue
            error = signature(entry.error)
            if self.history.add(entry, source=source, project=project.root, here=project.is_ours, signature=error):
                self.report.entries += 1

    def _finish(
        self, file: _ChangedFile, reader: TranscriptReader, bytes_read: int, bookmark: list[int] | None
    ) -> None:
        if bytes_read:
            self.report.files += 1
            self.report.bytes += bytes_read
        self._add(reader, transcript_entries.unanswered(reader))
        self._checkpoint(file, ScannedSource(str(file.stamp)), reader, bookmark)

    def _checkpoint(
        self, file: _ChangedFile, scanned: ScannedSource, reader: TranscriptReader, bookmark: list[int] | None
    ) -> None:
        """Entries and cursor are committed together, so a scan that is killed goes on from where it was."""
        self.history.save_cursor(file.source, scanned, {"state": reader.state, "bookmark": bookmark})
        started = time.monotonic()
        if started > self._commit_due:
            self.history.commit()
            # A commit sums up each session that grew. In a vast one it must come less often, or the scan is quadratic.
            seconds = time.monotonic() - started
            self._commit_due = time.monotonic() + max(_COMMIT_SECONDS, _READING_PER_COMMITTING * seconds)


def _transcripts() -> dict[str, type[TranscriptReader]]:
    """Every transcript on this machine, and kcp-commands' logs, each with its reader."""
    readers: list[type[TranscriptReader]] = [*hosts.readers().values(), EventLogReader]
    return {path: reader for reader in readers for path in reader.files()}


def _as_steps(bytes_read: Iterator[int]) -> Iterator[int]:
    """Turn a running total of bytes into one item for each step of a progress bar."""
    shown = 0
    for total in bytes_read:
        due = total // _BYTES_PER_STEP
        yield from range(shown, due)
        shown = max(shown, due)


def _locked(checkout: Checkout | None) -> AbstractContextManager[None]:
    return files.locked(os.path.join(event_log.folder(checkout), "history.lock"), timeout=600)
