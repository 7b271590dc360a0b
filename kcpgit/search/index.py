"""The index of one folder of memory, kept current whoever changes the files."""

import contextlib
import os
import time
from collections.abc import Hashable, Iterable

from kcpgit import files
from kcpgit.cache import stamp_of
from kcpgit.progress import Progress
from kcpgit.search import background, changes
from kcpgit.search import source as sources
from kcpgit.search.documents import Source, read_source
from kcpgit.search.parts import DamagedError, Part, Pending, Segment, load_pending, save_pending

PENDING_LIMIT = 64
"""This many changed files are folded into a segment."""
_PENDING_BYTES = 256 * 1024
"""So are fewer, if they are large."""
_SEGMENT_LIMIT = 12_000
"""Files in a segment, which bounds the memory and the time that building one takes."""
_MERGE_RATIO = 3
_HURRY_EVERY_SECONDS = 1.0
_WORTH_WATCHING = 300
_SCANS_BEFORE_WATCHING = 3


class Index:
    """Segments hold most files. The rest are pending: parsed and searchable, but not yet in Whoosh."""

    def __init__(self, source: sources.Source, cache: str) -> None:
        self.source = source
        self._stamps: dict[str, Hashable] = {}
        self.root: str = source.checkout.root if hasattr(source, "checkout") else ""
        self.cache = cache
        self.version = 0
        """Goes up whenever `parts` would answer differently."""
        self._folder = os.path.join(cache, "segments")
        self._pending_file = os.path.join(cache, "pending")
        self._segments: dict[Segment, set[str]] = {}
        """Each segment, with those of its files that have changed since."""
        self._pending: dict[str, Source] = {}
        self._unread: set[str] = set()
        self._watch: changes.Watch | None = None
        self._scans = 0
        self._scan_due = self._checked = self._hurried = float("-inf")
        self._folder_stamp: object = None

    def parts(self) -> list[tuple[Part, set[str]]]:
        """Each part, with the paths in it that no longer count."""
        return [*self._segments.items(), (Pending(self._pending), set())]

    def refresh(self, *, wait: bool = True, max_age: float = 0.0, progress: Progress | None = None) -> None:
        """Catch up with the files. Without `wait`, read what can be read at once and leave the rest to a builder."""
        if time.monotonic() - self._checked >= max_age:
            self._find_changes()
            self._checked = time.monotonic()
        if len(self._unread) + len(self._pending) < PENDING_LIMIT:
            self._read(list(self._unread))
            if sum(len(d.record) for source in self._pending.values() for d in source.documents) < _PENDING_BYTES:
                return
        if wait or not self.root:
            self._build(progress)
        elif time.monotonic() - self._hurried >= _HURRY_EVERY_SECONDS:
            self._read(background.most_needed(self.root, self._unread))
            background.start_builder(self.root, self.cache)
            self._hurried = time.monotonic()

    def notice(self, paths: Iterable[str]) -> None:
        """These files have changed. A few are read now, and many by the next `refresh`."""
        paths = list(paths)
        for path in paths:
            self._pending.pop(path, None)
            self._unread.add(path)
            self._stamps[path] = changes.stamp_at(self.root, path)
            for segment, outdated in self._segments.items():
                if path in segment.stamps:
                    outdated.add(path)
            self.version += 1
        if len(paths) < PENDING_LIMIT:
            self._read(paths)

    def discard(self, folder: str | None = None) -> None:
        """Throw away one damaged segment, or else the whole index."""
        _remove(folder or self._folder)
        if folder is None:
            _remove(self._pending_file)
            self._pending = {}
        self._segments = {}
        self._scan_due = self._checked = self._hurried = float("-inf")
        self.version += 1

    def _find_changes(self) -> None:
        changed = self._watch.changed() if self._watch else None
        # Network and container mounts can change without an event, so a watched store is still scanned now and then.
        if changed is None or time.monotonic() > self._scan_due or self._folder_stamp != stamp_of(self._folder):
            self._scan()
        if changed:
            self.notice(path for path in changed if not self._is_current(path))

    def _is_current(self, path: str) -> bool:
        held = [segment.stamps.get(path) for segment, outdated in self._segments.items() if path not in outdated]
        held += [self._pending[path].stamp] if path in self._pending else []
        stamp = changes.stamp_at(self.root, path)
        return stamp is not None and stamp in held

    def _scan(self) -> None:
        """Compare every file with what the parts hold."""
        started = time.monotonic()
        self._scans += 1
        # Closing a watch takes milliseconds, which a single command would never win back.
        if self.root and not self._watch and self._scans >= _SCANS_BEFORE_WATCHING and self._size() >= _WORTH_WATCHING:
            self._watch = changes.Watch.if_supported()
        self._folder_stamp = stamp_of(self._folder)
        self._stamps = dict(changes.scan(self.root, self._watch) if self._watch else self.source.files())
        unseen = dict(self._stamps)
        segments = {segment: _claim(segment.stamps, unseen) for segment in self._open_segments()}
        known = self._pending
        if any(path not in known or known[path].stamp != stamp for path, stamp in unseen.items()):
            known = known | load_pending(self._pending_file)
        pending = {path: source for path, source in known.items() if unseen.get(path) == source.stamp}
        if (segments, pending) != (self._segments, self._pending):
            self._segments, self._pending = segments, pending
            self.version += 1
        self._unread = unseen.keys() - pending.keys()
        self._scan_due = time.monotonic() + max(0.9, 25 * (time.monotonic() - started))

    def _size(self) -> int:
        return sum(len(segment.stamps) for segment in self._segments)

    def _open_segments(self) -> list[Segment]:
        """Largest first, so that a file which two segments hold counts in the one that will last."""
        opened = {segment.folder: segment for segment in self._segments}
        segments = []
        for folder in self._listed():
            if not folder.endswith(files.TEMPORARY_SUFFIX):
                with contextlib.suppress(DamagedError):
                    segments.append(opened.get(folder) or Segment(folder))
        return sorted(segments, key=lambda segment: (-len(segment.stamps), segment.folder))

    def _listed(self) -> list[str]:
        try:
            return [os.path.join(self._folder, name) for name in os.listdir(self._folder)]
        except OSError:
            return []

    def _read(self, paths: Iterable[str]) -> None:
        """Make these files pending."""
        before = self.version
        for path in paths:
            self._unread.discard(path)
            if source := read_source(self.source, path, self._stamps.get(path)):
                self._pending[path] = source
                self.version += 1
        if self.version != before:
            save_pending(self._pending_file, self._pending)

    def _build(self, progress: Progress | None) -> None:
        try:
            with files.locked(os.path.join(self.cache, "lock"), timeout=3600):
                if self._folder_stamp != stamp_of(self._folder):
                    self._scan()
                self._fold(progress)
        except OSError:  # A read-only checkout or a full disk: search from memory.
            self._scan()
            self._read(list(self._unread))

    def _fold(self, progress: Progress | None) -> None:
        """Move every pending and unread file into segments."""
        if os.path.isfile(self._folder):
            _remove(self._folder)
        paths = sorted(self._unread)
        sources = dict(self._pending)
        for path in progress(paths, len(paths), "Indexing") if progress else paths:
            if source := read_source(self.source, path, self._stamps.get(path)):
                sources[path] = source
            if len(sources) >= _SEGMENT_LIMIT:
                self._segments[Segment.write(self._folder, Pending(sources))] = set()
                sources = {}
        merged = self._absorb_small_segments(sources)
        if sources:
            self._segments[Segment.write(self._folder, Pending(sources))] = set()
        self._segments = {segment: outdated for segment, outdated in self._segments.items() if segment not in merged}
        self._pending, self._unread = {}, set()
        self.version += 1
        for unused in {self._pending_file, *self._listed()} - {segment.folder for segment in self._segments}:
            _remove(unused)
        self._folder_stamp = stamp_of(self._folder)

    def _absorb_small_segments(self, sources: dict[str, Source]) -> list[Segment]:
        """Add segments of a like size, or mostly outdated, to `sources`: their number stays logarithmic."""
        live = {segment: len(segment.stamps) - len(outdated) for segment, outdated in self._segments.items()}
        merged = []
        for segment in sorted(live, key=live.__getitem__):
            due = live[segment] <= _MERGE_RATIO * len(sources) or live[segment] * 2 < len(segment.stamps)
            if due and live[segment] + len(sources) <= _SEGMENT_LIMIT:
                sources |= segment.sources(without=self._segments[segment])
                merged.append(segment)
        return merged


def _claim(stamps: dict[str, Hashable], unseen: dict[str, Hashable]) -> set[str]:
    """Take the files that `stamps` has right out of `unseen`, and return the paths that it has wrong."""
    outdated = set()
    for path, stamp in stamps.items():
        if unseen.get(path) == stamp:
            del unseen[path]
        else:
            outdated.add(path)
    return outdated


def _remove(path: str) -> None:
    import shutil

    shutil.rmtree(path, ignore_errors=True)
    with contextlib.suppress(OSError):
        os.unlink(path)
