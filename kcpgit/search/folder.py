"""The memory files of a checkout, and finding out which have changed without looking at each of them every time."""

import contextlib
import operator
import os
import posixpath
import time
from collections.abc import Iterable, Iterator

from kcpgit import cache
from kcpgit.memory import layout
from kcpgit.places import STORE, Checkout
from kcpgit.search.watcher import Watcher

_STAMP = operator.attrgetter("st_mtime_ns", "st_ctime_ns", "st_size")
"""As `cache.stamp_of`, without the inode, which a listing on Windows lacks."""
_ALWAYS_SCANNED = 500
"""With fewer files than this, a scan costs no more than the alternatives."""
_SCANS_BEFORE_WATCHING = 4
"""A single command never wins back the cost of starting a watcher."""
_WATCHED_SCAN_SECONDS = 30
"""Network and container mounts can change without an event, so a watched store is still scanned now and then."""
_UNWATCHED_PAUSE = 10
"""Without a watcher, the pause between two scans, as a multiple of the time that one takes."""


class Folder:
    def __init__(self, checkout: Checkout, max_age: float) -> None:
        """`max_age` is for how many seconds a change that was not `notice`d may go unseen."""
        self.checkout = checkout
        self.root = checkout.root
        self.may_lag = False
        """Whether the last look could have missed an edit in place. That takes a large store and no watcher."""
        self._is_partial = False
        """Whether the last scan stopped early, having found enough."""
        self._max_age = max_age
        self._files: dict[str, int] = {}
        self._folders: dict[str, cache.Stamp] = {}
        self._noticed: set[str] = set()
        self._watcher: Watcher | None = None
        self._scans = 0
        self._scan_seconds = 0.0
        self._scanned = self._looked = -1.0

    def files(self, enough: int | None = None) -> dict[str, int]:
        """Each memory file's stamp. It is a new object only if something has changed.

        With `enough`, a scan stops at about that many files. It then has the pages and the latest months.
        """
        if self._looked < 0 or (self._is_partial and enough is None):
            self.scan(enough)
        elif time.monotonic() - self._looked >= self._max_age:
            self._look(enough)
        self._update(self._noticed)
        self._noticed = set()
        return self._files

    def notice(self, paths: Iterable[str]) -> None:
        """kcpgit has just written or deleted these files."""
        self._noticed.update(paths)

    def has_changed(self, path: str) -> bool:
        return self._stamp_at(path) != self._files.get(path)

    def scan(self, enough: int | None = None) -> None:
        self._restart_watcher()
        started = time.monotonic()
        self._is_partial = self.may_lag = False
        self._noticed = set()
        files: dict[str, int] = {}
        folders = {}
        waiting = [STORE] if self.checkout.has_store else []
        while waiting and not self._is_partial:
            folder = waiting.pop()
            folders[folder] = cache.stamp_of(os.path.join(self.root, folder))
            found, below = _list(self.root, folder, enough)
            files |= found
            waiting += sorted(below, key=_urgency)
            self._is_partial = enough is not None and len(files) >= enough
        if self._watcher and self._watcher.is_working and (not folders or folders.keys() != self._folders.keys()):
            self._watcher = None  # It lacks the new folders, so the next look is a scan too.
        self._folders = folders
        if files != self._files:
            self._files = files
        self._scanned = self._looked = time.monotonic()
        self._scan_seconds = self._scanned - started

    def _restart_watcher(self) -> None:
        """A watch ends with its folder, even if git makes one of that name again. One that failed is not retried."""
        self._scans += 1
        is_worth_it = self._scans >= _SCANS_BEFORE_WATCHING and len(self._files) >= _ALWAYS_SCANNED
        if self._watcher is None or self._watcher.is_working:
            self._watcher = Watcher(self.checkout, self._folders) if is_worth_it else None

    def _look(self, enough: int | None) -> None:
        if self._watcher is None:
            self.scan(enough)
            return
        heard = self._watcher.changes()
        self.may_lag = heard is None
        self._noticed.update(heard or ())
        pause = _UNWATCHED_PAUSE * self._scan_seconds if self.may_lag else _WATCHED_SCAN_SECONDS
        self._looked = time.monotonic()
        if self._looked - self._scanned > pause or not self._are_folders_explained_by(self._noticed):
            self.scan(enough)

    def _are_folders_explained_by(self, changed: set[str]) -> bool:
        """Whether these paths are all files, and no other folders than theirs have gained or lost a file."""
        if any(path in self._folders or os.path.isdir(os.path.join(self.root, path)) for path in changed):
            return False
        parents = {parent for parent in map(posixpath.dirname, changed) if "/." not in parent}
        stamps = {folder: cache.stamp_of(os.path.join(self.root, folder)) for folder in self._folders}
        moved = {folder for folder, stamp in stamps.items() if stamp != self._folders[folder]}
        self._folders = stamps
        return moved <= parents <= stamps.keys()

    def _update(self, paths: set[str]) -> None:
        changed = [path for path in paths if layout.kind_of(path) and self.has_changed(path)]
        if changed:
            self._files = dict(self._files)
        for path in changed:
            stamp = self._stamp_at(path)
            if stamp is None:
                self._files.pop(path, None)
            else:
                self._files[path] = stamp

    def _stamp_at(self, path: str) -> int | None:
        try:
            return hash(_STAMP(os.lstat(os.path.join(self.root, path))))
        except OSError:
            return None


def _urgency(folder: str) -> tuple[bool, bool, str]:
    """Agents' folders are scanned first, then memories from the latest month back, and digests last."""
    return folder != f"{STORE}/sessions", folder != f"{STORE}/memories", folder


def _list(root: str, folder: str, most: int | None) -> tuple[dict[str, int], list[str]]:
    """A folder's memory files and its folders. Links are not followed, and hidden names are passed over."""
    files: dict[str, int] = {}
    folders = []
    # Asking `kind_of` about each of many thousand files would take as long as the rest of the scan.
    all_markdown_counts = folder != STORE and layout.kind_of(f"{folder}/any.md")
    with contextlib.suppress(OSError), _scandir(os.path.join(root, folder)) as entries:
        for entry in entries:
            if len(files) == most:
                break
            path = f"{folder}/{entry.name}"
            if "/." in path:
                continue
            if entry.is_dir(follow_symlinks=False):
                folders.append(path)
            elif (all_markdown_counts and path.endswith(".md")) or layout.kind_of(path):
                try:
                    files[path] = hash(_STAMP(entry.stat(follow_symlinks=False)))
                except FileNotFoundError:
                    continue
    return files, folders


@contextlib.contextmanager
def _scandir(folder: str) -> Iterator[Iterator[os.DirEntry[str]]]:
    """Through a descriptor where the system allows, which saves walking the whole path again for each file."""
    with contextlib.ExitStack() as stack:
        opened: int | str = folder
        if os.scandir in os.supports_fd:
            opened = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, opened)
        yield stack.enter_context(os.scandir(opened))
