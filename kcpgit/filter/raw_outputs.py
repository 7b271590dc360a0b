"""Raw outputs, kept on this machine so that a filter loses nothing. The oldest go when the size cap is reached."""

import contextlib
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from typing import BinaryIO

from kcpgit import places
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.filter.lines import cleaned
from kcpgit.manifests import patterns
from kcpgit.places import Checkout

MAX_FILES = 500

_SUFFIX = ".txt"
_MAX_END = 8 * 1024**2


class RawOutput:
    """One output being kept, less its secrets. It gets half of the cap; of a larger one, both ends are kept."""

    def __init__(self, checkout: Checkout | None, cap_mb: int) -> None:
        self.ref = os.urandom(4).hex()
        self.is_complete = True
        self._cap = max(1, cap_mb) * 1024**2
        self._folder = folder(checkout)
        self._file: BinaryIO | None = None
        self._end_room = min(_MAX_END, self._cap // 4)
        self._start_room = self._cap // 2 - self._end_room
        self._end: deque[bytes] = deque()
        self._lost_lines = 0

    def write(self, data: bytes) -> None:
        """Add output, in whole lines where that is possible: half a secret is not recognised."""
        if self._start_room > 0 or self._file is None:
            self._start_room -= len(data)
            self._save(data)
            return
        self._end.append(data)
        self._end_room -= len(data)
        while self._end_room < 0 and len(self._end) > 1:
            lost = self._end.popleft()
            self._end_room += len(lost)
            self._lost_lines += lost.count(b"\n")
            self.is_complete = False

    def close(self) -> None:
        if not self.is_complete:
            self._save(b"[kcpgit: %d lines here were over the size cap, and are not kept]\n" % self._lost_lines)
        while self._end:
            self._save(self._end.popleft())
        if self._file:
            self._file.close()
            _prune(self._folder, self._cap)

    def _save(self, data: bytes) -> None:
        if self._file is None:
            path = os.path.join(places.private_folder(self._folder), self.ref + _SUFFIX)
            self._file = open(path, "xb", opener=lambda name, flags: os.open(name, flags, 0o600))  # noqa: SIM115
        self._file.write(_without_secrets(data))
        self._file.flush()


def folder(checkout: Checkout | None) -> str:
    return os.path.join(checkout.state if checkout else places.user_state(), "outputs")


def path_of(ref: str, checkout: Checkout | None) -> str:
    """The file of the output with this reference, or with a unique prefix of it."""
    kept = [path for home in {folder(checkout), folder(None)} for path in _newest_first(home)]
    found = [path for path in kept if ref and os.path.basename(path).startswith(ref.lower())]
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
        pattern = re.compile(f"{re.escape(search)}|{patterns.checked(search)}", re.IGNORECASE)
    except (KcpgitError, re.error):
        pattern = re.compile(re.escape(search), re.IGNORECASE)
    before: deque[tuple[int, bytes]] = deque(maxlen=context)
    show_until = 0
    for number, data in lines:
        if pattern.search(cleaned(data.decode("utf-8", "replace"))):
            yield from before
            before.clear()
            show_until = number + context
        if number <= show_until:
            yield number, data
        else:
            before.append((number, data))


def _without_secrets(data: bytes) -> bytes:
    """A lone `<private>` would hide all that follows, and macOS prints it in its logs: it is left alone."""
    from kcpgit.memory.redact import redact

    text = data.decode("utf-8", "surrogateescape")
    pieces = [text] if "</private>" in text else text.split("<private>")
    return "<private>".join(redact(piece).text for piece in pieces).encode("utf-8", "surrogateescape")


def _newest_first(home: str) -> dict[str, int]:
    """Each file's size."""
    found = []
    with contextlib.suppress(OSError), os.scandir(home) as entries:
        for entry in entries:
            with contextlib.suppress(OSError):
                status = entry.stat()
                found.append((status.st_mtime_ns, entry.path, status.st_size))
    return {path: size for _, path, size in sorted(found, reverse=True)}


def _prune(home: str, cap: int) -> None:
    total = 0
    for number, (path, size) in enumerate(_newest_first(home).items()):
        total += size
        if number and (total > cap or number >= MAX_FILES):
            with contextlib.suppress(OSError):
                os.unlink(path)
