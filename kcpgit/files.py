"""Reading text as people save it, and replacing files so that a crash leaves the old one or the new."""

import codecs
import contextlib
import marshal
import os
import stat
from collections.abc import Iterator
from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.places import private_folder

TEMPORARY_SUFFIX = ".kcpgit-tmp"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)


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
    """Read UTF-8, UTF-16, UTF-32 or Windows-1252. Line ends are left as they are."""
    mark, encoding = next(((m, e) for m, e in _MARKS if data.startswith(m)), (b"", _unmarked_utf16(data)))
    for candidate in [encoding] if encoding else ["utf-8", "cp1252", "latin-1"]:
        with contextlib.suppress(UnicodeDecodeError):
            text = _utf8(data[len(mark) :]) if candidate == "utf-8" else data[len(mark) :].decode(candidate)
            if "\0" not in text:
                return Text(text, candidate, mark)
    raise KcpgitError("it is not text; save it as UTF-8")


def _utf8(data: bytes) -> str:
    """A few stray bytes, as a paste from Windows leaves, do not turn the rest of a file into Windows-1252."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        text = data.decode(errors="surrogateescape")
        strays = sum("\udc80" <= letter <= "\udcff" for letter in text)
        if 2 * strays > len(text) - len(text.encode("ascii", "ignore")):
            raise
    return text.translate({0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)})


def _unmarked_utf16(data: bytes) -> str:
    even, odd = data[0:512:2].count(0), data[1:512:2].count(0)
    if max(even, odd) * 4 <= len(data[:512]):
        return ""
    return "utf-16-le" if odd > even else "utf-16-be"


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
    if staging and os.stat(private_folder(staging)).st_dev == os.stat(folder).st_dev:
        folder = staging
    temporary = os.path.join(folder, f".{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with open(temporary, "xb", opener=lambda name, flags: os.open(name, flags, 0o600 if private else 0o666)) as out:
            out.write(data)
            if durable:
                out.flush()
                os.fsync(out.fileno())
        with contextlib.suppress(FileNotFoundError):
            os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise


def load_cache(path: str, key: object) -> Any:
    """What `save_cache` kept under this `key`; None if it is missing, outdated or damaged."""
    try:
        with open(path, "rb") as file:
            saved_key, value = marshal.loads(file.read())
    except (OSError, ValueError, EOFError, TypeError):
        return None
    return value if saved_key == key else None


def save_cache(path: str, key: object, value: object) -> None:
    """Keep plain data for `load_cache`. A cache is never worth a failure."""
    with contextlib.suppress(OSError):
        replace(path, marshal.dumps((key, value)), private=True, durable=False)  # type: ignore[arg-type]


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
