"""Finding out which files of a store have changed: by a scan, and between scans by asking the kernel."""

import contextlib
import os
import struct
import sys
import weakref

from kcpgit.places import STORE
from kcpgit.search.documents import stamp_of

# From <sys/inotify.h>: modify, attrib, moved from and to, create, delete, delete self and move self.
_EVENTS = 0x2 | 0x4 | 0x40 | 0x80 | 0x100 | 0x200 | 0x400 | 0x800
_IS_FOLDER = 0x40000000
_EVENT = struct.Struct("iIII")


class Watch:
    """Linux's inotify, read without waiting: an edit that has happened is already in its queue."""

    def __init__(self) -> None:
        import ctypes

        self._libc = ctypes.CDLL(None)
        self._queue: int = self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)
        self._folders: dict[int, str] = {}
        self._owner = os.getpid()
        self._complete = self._queue >= 0
        if self._complete:
            weakref.finalize(self, os.close, self._queue)

    @classmethod
    def if_supported(cls) -> "Watch | None":
        with contextlib.suppress(ImportError, OSError, AttributeError):
            return cls() if sys.platform == "linux" else None
        return None

    def add(self, root: str, folder: str) -> None:
        number = self._libc.inotify_add_watch(self._queue, os.fsencode(os.path.join(root, folder)), _EVENTS)
        self._folders[number] = folder
        self._complete &= number >= 0

    def changed(self) -> set[str] | None:
        """The files that changed since the last call; None if only a scan can tell."""
        if not self._complete or self._owner != os.getpid():
            return None
        data, at, paths = self._drain(), 0, set()
        while at < len(data):
            number, mask, _, size = _EVENT.unpack_from(data, at)
            at += _EVENT.size + size
            name = os.fsdecode(data[at - size : at].rstrip(b"\0"))
            if not name or mask & _IS_FOLDER or number not in self._folders:
                return None
            if not name.startswith("."):
                paths.add(f"{self._folders[number]}/{name}")
        return paths

    def _drain(self) -> bytes:
        data = b""
        with contextlib.suppress(BlockingIOError):
            while True:
                data += os.read(self._queue, 65536)
        return data


def scan(root: str, watch: Watch | None = None) -> dict[str, int]:
    """The stamp of each file in the store below `root`. Links are not followed, and hidden names are passed over."""
    stamps: dict[str, int] = {}
    folders = [] if os.path.islink(os.path.join(root, STORE)) else [STORE]
    while folders:
        folder = folders.pop()
        if watch:
            watch.add(root, folder)
        with contextlib.suppress(OSError), contextlib.ExitStack() as stack:
            for entry in stack.enter_context(os.scandir(_opened(os.path.join(root, folder), stack))):
                if entry.name[0] == ".":
                    continue
                if entry.is_dir(follow_symlinks=False):
                    folders.append(f"{folder}/{entry.name}")
                    continue
                try:
                    stamps[f"{folder}/{entry.name}"] = stamp_of(entry.stat(follow_symlinks=False))
                except FileNotFoundError:
                    continue
    return stamps


def stamp_at(root: str, path: str) -> int | None:
    try:
        return stamp_of(os.lstat(os.path.join(root, path)))
    except OSError:
        return None


def _opened(folder: str, stack: contextlib.ExitStack) -> int | str:
    """A descriptor where the system can list one, which saves walking the whole path again for each file."""
    if os.scandir not in os.supports_fd:
        return folder
    descriptor = os.open(folder, os.O_RDONLY)
    stack.callback(os.close, descriptor)
    return descriptor
