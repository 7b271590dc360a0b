"""Raw outputs, kept on this machine so that a filter loses nothing. The oldest go when the size cap is reached."""

import contextlib
import os
import re
import stat
from collections import deque
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from kcpgit import places
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.filter.lines import cleaned
from kcpgit.manifests import patterns
from kcpgit.places import Checkout

MAX_FILES = 500

_LONGEST_END = 8 * 1024**2


class RawOutput:
    """One output being kept, less its secrets. It gets half of the cap; of a larger one, both ends are kept."""

    def __init__(self, checkout: Checkout | None, cap_mb: int) -> None:
        self.ref = os.urandom(4).hex()
        self.is_complete = True
        self._checkout = checkout
        self._cap = max(1, cap_mb) * 1024**2
        self._file: BinaryIO | None = None
        self._room_for_end = min(_LONGEST_END, self._cap // 4)
        self._room_for_start = self._cap // 2 - self._room_for_end
        self._end: deque[bytes] = deque()
        self._lines_lost = 0

    def keep(self, data: bytes, *, is_last: bool = False) -> bool:
        """Add output, and say whether that worked. Give whole lines where possible: half a secret is not recognised."""
        try:
            if self._room_for_start > 0:
                self._room_for_start -= len(data)
                self._write(data)
            else:
                self._add_to_end(data)
            if is_last:
                self._close()
        except OSError:
            return False
        return True

    def _add_to_end(self, data: bytes) -> None:
        self._end.append(data)
        self._room_for_end -= len(data)
        while self._room_for_end < 0 and len(self._end) > 1:
            lost = self._end.popleft()
            self._room_for_end += len(lost)
            self._lines_lost += lost.count(b"\n")
            self.is_complete = False

    def _close(self) -> None:
        if not self.is_complete:
            self._write(b"[kcpgit: %d lines here were over the size cap, and are not kept]\n" % self._lines_lost)
        while self._end:
            self._write(self._end.popleft())
        if self._file:
            self._file.close()
            _prune(os.path.dirname(self._file.name), self._cap)

    def _write(self, data: bytes) -> None:
        self._file = self._file or _create(f"{self.ref}.txt", self._checkout)
        self._file.write(_without_secrets(data))
        self._file.flush()


def folders(checkout: Checkout | None) -> list[str]:
    """Where raw outputs may be, in order of preference. A sandbox may leave only the temporary folder writable."""
    found = [os.path.join(places.user_state(), "outputs")]
    if checkout:
        found.insert(0, os.path.join(checkout.state, "outputs"))
    if os.name == "posix":
        found.append(os.path.join(os.environ.get("TMPDIR") or "/tmp", f"kcpgit-outputs-{os.getuid()}"))
    return found


def path_of(ref: str, checkout: Checkout | None) -> str:
    """The file of the output with this reference, or with a unique prefix of it."""
    found = []
    for folder in filter(_is_ours, folders(checkout)):
        found += [os.path.join(folder, name) for name in os.listdir(folder) if ref and name.startswith(ref.lower())]
    if len(found) > 1:
        raise NotFoundError(f"Several outputs start with {ref!r}; give the whole reference.")
    if not found:
        raise NotFoundError(
            f"No output {ref!r} is kept here; read it in the repository where the command ran, or run that again."
        )
    return found[0]


def searched(lines: Iterable[tuple[int, bytes]], search: str, context: int) -> Iterator[tuple[int, bytes]]:
    """The numbered lines that hold `search`, as text or as a regular expression in any case, with `context` lines."""
    try:
        pattern = patterns.compiled(f"{re.escape(search)}|{patterns.checked(search)}", ignore_case=True)
    except KcpgitError:
        pattern = patterns.compiled(re.escape(search), ignore_case=True)
    before: deque[tuple[int, bytes]] = deque(maxlen=context)
    show_until = 0
    for number, data in lines:
        if pattern.search(cleaned(data)):
            yield from before
            before.clear()
            show_until = number + context
        if number <= show_until:
            yield number, data
        else:
            before.append((number, data))


def _create(name: str, checkout: Checkout | None) -> BinaryIO:
    """A new file that only its owner can read, in the first folder that takes one."""
    for folder in folders(checkout):
        with contextlib.suppress(OSError):
            if _is_ours(places.private_folder(folder)):
                return open(os.path.join(folder, name), "xb", opener=lambda path, flags: os.open(path, flags, 0o600))
    raise OSError("no folder for raw outputs is writable")


def _is_ours(folder: str) -> bool:
    """Another user could have put a folder or a symlink of our name in the temporary folder."""
    try:
        status = os.lstat(folder)
    except OSError:
        return False
    return stat.S_ISDIR(status.st_mode) and (os.name != "posix" or status.st_uid == os.getuid())


def _without_secrets(data: bytes) -> bytes:
    from kcpgit.memory.redact import redact  # Slow to import, and needed only once something is cut.

    return redact(data.decode("utf-8", "surrogateescape")).text.encode("utf-8", "surrogateescape")


def _prune(folder: str, cap: int) -> None:
    """Delete the oldest outputs beyond the cap. The newest always stays."""
    outputs = []
    for name in os.listdir(folder):
        with contextlib.suppress(OSError):  # Another process may be pruning too.
            status = os.stat(os.path.join(folder, name))
            outputs.append((status.st_mtime_ns, name, status.st_size))
    total = 0
    for count, (_, name, size) in enumerate(sorted(outputs, reverse=True), 1):
        total += size
        if count > 1 and (total > cap or count > MAX_FILES):
            with contextlib.suppress(OSError):
                os.unlink(os.path.join(folder, name))
