"""The one rule for "still valid": a saved answer holds while its key, and the files it was made from, are the same.

Caches live in `Checkout.cache`, which can be deleted at any time. What cannot be rebuilt belongs in `Checkout.state`.
The per-call hook imports this module, so it loads only built-in modules until it has something to save.
"""

import marshal
import os

from kcpgit import __version__, places

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from typing import Any, TypeVar

    T = TypeVar("T")

Stamp = tuple[int, int, int, int] | None


def stamp_of(path: "str | os.PathLike[str]") -> Stamp:
    """A value that changes whenever the file does; None if there is no such file."""
    try:
        found = os.stat(path)
    except (OSError, UnicodeError):  # The path may have been saved under another locale.
        return None
    return found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino


def stamp_of_files(folder: str) -> int:
    """A number that changes whenever a file directly in `folder` does, also by an edit in place."""
    total = 0
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                found = entry.stat(follow_symlinks=False)
                total += found.st_mtime_ns + found.st_ctime_ns + found.st_size
    except OSError:
        return -total
    return total


class Sources:
    """The files that an answer is made from. Watch each one before reading it, so that no change slips between."""

    def __init__(self, stamps: dict[str, Stamp] | None = None) -> None:
        self.stamps = stamps or {}

    def watch(self, paths: "Iterable[str]") -> None:
        for path in paths:
            self.stamps.setdefault(path, stamp_of(path))

    def are_unchanged(self) -> bool:
        return all(stamp_of(path) == seen for path, seen in self.stamps.items())


def folder(checkout: places.Checkout | None) -> str:
    """Where a checkout's caches are: in .git, or among the user's own if that is read-only or there is no checkout."""
    if checkout and os.access(checkout.git_dir, os.W_OK):
        return checkout.cache
    own = os.path.join(places.user_state(), "cache")
    if checkout is None:
        return own
    return os.path.join(own, "read-only", checkout.git_dir.replace(":", "").lstrip("/\\"))


def get(
    checkout: places.Checkout | None,
    name: str,
    build: "Callable[[Sources], T]",
    key: object = None,
    *,
    again: bool = False,
) -> "T":
    """The saved answer if it is still valid; otherwise, or with `again`, `build` makes a new one, which is saved.

    Keys and answers are plain data, as `marshal` takes it. `build` watches the files that it reads.
    """
    path = os.path.join(folder(checkout), name)
    key = (__version__, key)
    answer: T
    saved_key, stamps, answer = _load(path)
    if not again and saved_key == key and Sources(stamps).are_unchanged():
        return answer
    sources = Sources()
    answer = build(sources)
    _save(path, marshal.dumps((key, sources.stamps, answer)))  # type: ignore[arg-type]
    return answer


def last(checkout: places.Checkout | None, name: str, key: object = None) -> "Any":
    """The saved answer even if its files have changed, for a `build` that can start from it. None if there is none."""
    saved_key, _, answer = _load(os.path.join(folder(checkout), name))
    return answer if saved_key == (__version__, key) else None


def discard(checkout: places.Checkout | None, name: str) -> None:
    """Make the next `get` build its answer again."""
    try:
        os.unlink(os.path.join(folder(checkout), name))
    except OSError:
        return


def _load(path: str) -> "tuple[object, dict[str, Stamp], Any]":
    try:
        with open(path, "rb", buffering=0) as file:
            key, stamps, answer = marshal.loads(file.read())
    except (OSError, ValueError, EOFError, TypeError):  # Missing or damaged.
        return None, {}, None
    return key, stamps, answer


def _save(path: str, data: bytes) -> None:
    from kcpgit import files

    try:
        files.replace(path, data, private=True, durable=False)
    except OSError:
        return  # A cache is never worth a failure.
