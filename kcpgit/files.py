"""Reading text as people save it, and replacing files so that a crash leaves the old one or the new."""

import codecs
import contextlib
import errno
import os
import stat
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from kcpgit.errors import KcpgitError, UnreadableError
from kcpgit.places import private_folder

if TYPE_CHECKING:
    from charset_normalizer import CharsetMatch

TEMPORARY_SUFFIX = ".kcpgit-tmp"

ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252", "gb18030", "cp932", "latin-1")
"""What `decode` can find."""
_CANDIDATES = ["ascii", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "cp932", "latin-1"]

# Windows refuses to replace a file that another program has open. Readers and virus scanners soon let go.
_REPLACE_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0) if os.name == "nt" else ()


class Text(NamedTuple):
    """A file's text, and what it takes to write it back as it was."""

    text: str
    encoding: str = "utf-8"
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        """`text` in this file's encoding, or in UTF-8 where that encoding cannot hold it."""
        try:
            return self.mark + text.encode(self.encoding)
        except UnicodeEncodeError:
            return text.encode("utf-8", "replace")


def decode(data: bytes) -> Text:
    """The text in `data`, with its line ends as they are."""
    import charset_normalizer

    # No reading is dropped for looking untidy: notes full of code and arrows do, and are then taken for another
    # encoding. For the same reason a UTF-8 reading goes before the library's favourite.
    readings = charset_normalizer.from_bytes(
        data, cp_isolation=_CANDIDATES, threshold=float("inf"), preemptive_behaviour=False
    )
    texts = [reading for reading in readings if _is_text(reading)]
    if not texts:
        raise UnreadableError("it is not text; save it as UTF-8")
    best = min(texts, key=lambda reading: reading.encoding not in ("ascii", "utf_8"))
    encoding = best.encoding.replace("_", "-").replace("ascii", "utf-8")
    if encoding in ("utf-16", "utf-32"):  # Writing it back takes the byte order.
        encoding += "-le" if data.startswith(codecs.BOM_LE) else "-be"
    return Text(str(best), encoding, "\ufeff".encode(encoding) if best.bom else b"")


def _is_text(reading: "CharsetMatch") -> bool:
    """Almost any bytes can be read as UTF-16, a binary file's too. Real UTF-16 has a mark or many zero bytes."""
    start = reading.raw[:512]
    if reading.encoding in ("utf_16_le", "utf_16_be") and start.count(0) * 4 <= len(start):
        return False
    return "\0" not in str(reading)


def replace(
    path: str | os.PathLike[str], data: bytes, *, private: bool = False, durable: bool = True, staging: str = ""
) -> None:
    """Write `path` atomically, keeping its permissions. `private` is for local state, readable by its owner only.

    The new file is prepared beside it, or in the folder `staging`, so that a crash leaves no debris in sight.
    """
    folder = os.path.dirname(os.path.abspath(path))
    if private:
        private_folder(folder)
    else:
        os.makedirs(folder, exist_ok=True)
    try:
        _replace_from(private_folder(staging) if staging else folder, path, data, private=private, durable=durable)
    except OSError as error:
        if error.errno != errno.EXDEV:  # No file can be moved between two mounts, even of one disk as in a sandbox.
            raise
        _replace_from(folder, path, data, private=private, durable=durable)


def _replace_from(folder: str, path: str | os.PathLike[str], data: bytes, *, private: bool, durable: bool) -> None:
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as out:
            out.write(data)
            if durable:
                out.flush()
                os.fsync(out.fileno())
        with contextlib.suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        move_over(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise


def move_over(source: str, target: str | os.PathLike[str]) -> None:
    """`os.replace`, tried again for about two seconds where another program has `target` open."""
    for pause in _REPLACE_PAUSES:
        try:
            os.replace(source, target)
        except PermissionError:
            time.sleep(pause)
        else:
            return
    os.replace(source, target)


def read_folder(folder: str, most_bytes: int, prefix: str = "") -> dict[str, bytes]:
    """The start of each readable file directly in `folder` whose name starts with `prefix`. No symlink is followed."""
    if os.path.islink(folder) or not os.path.isdir(folder):
        return {}
    found = {}
    for entry in os.scandir(folder):
        if entry.name.startswith(prefix) and entry.is_file(follow_symlinks=False):
            with contextlib.suppress(OSError), open(entry.path, "rb") as file:
                found[entry.name] = file.read(most_bytes)
    return found


def load_json(path: str) -> dict[str, Any]:
    """Local state that `save_json` kept; empty if it is missing or damaged."""
    import json

    try:
        with open(path, "rb") as file:
            value = json.load(file)
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}


def save_json(path: str, value: dict[str, Any]) -> None:
    """Keep local state that, unlike a cache, cannot be worked out again."""
    import json

    replace(path, json.dumps(value).encode(), private=True)


@contextlib.contextmanager
def locked(path: str, timeout: float = 120) -> Iterator[None]:
    """Hold an OS lock, which the system releases if this process dies."""
    import filelock

    private_folder(os.path.dirname(path))
    lock = filelock.FileLock(path, mode=0o600)
    try:
        lock.acquire(timeout, poll_interval=0.01)
    except filelock.Timeout:
        raise KcpgitError("Another kcpgit process is still at work here; try again when it has finished.") from None
    try:
        yield
    finally:
        lock.release()
