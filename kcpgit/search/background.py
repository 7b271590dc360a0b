"""For callers that never wait: what to read first, and a detached process that builds the rest."""

import contextlib
import os
import re
import stat
import sys
import time
from collections.abc import Iterator

from kcpgit import files

_RESTART_SECONDS = 60
_PEEKING_SECONDS = 0.04
_READING_SECONDS = 0.02
_HEADER_BYTES = 2048
_STANDING = rb"\n(?:pinned:|deny:|status: open|category: todo)"


def most_needed(root: str, paths: set[str]) -> Iterator[str]:
    """Agents' pages, then pins, todos and rules, then the newest files, for as long as the time lasts."""
    newest = sorted(paths, key=lambda path: ("/sessions/" not in path, path), reverse=True)
    pages = [path for path in newest if path.lower().endswith("/memory.md")]
    standing = [path for path in _until(newest, _PEEKING_SECONDS) if _stands_out(os.path.join(root, path))]
    return _until(list(dict.fromkeys([*pages, *standing, *newest])), _READING_SECONDS)


def _until(paths: list[str], seconds: float) -> Iterator[str]:
    """The clock starts after the first path, whose reader has modules to import."""
    yield from paths[:1]
    deadline = time.monotonic() + seconds
    for path in paths[1:]:
        if time.monotonic() > deadline:
            return
        yield path


def _stands_out(path: str) -> bool:
    with contextlib.suppress(OSError):
        if stat.S_ISREG(os.lstat(path).st_mode):
            with open(path, "rb", buffering=0) as file:
                return bool(re.search(_STANDING, file.read(_HEADER_BYTES)))
    return False


def start_builder(root: str, cache: str) -> None:
    """Build this index in a process that outlives the caller, unless one was started a moment ago."""
    import subprocess

    marker = os.path.join(cache, "building")
    with contextlib.suppress(OSError):
        if 0 <= time.time() - os.stat(marker).st_mtime < _RESTART_SECONDS:
            return
    # A lean hook runs without site-packages and adds them by hand, so the builder is given this process's own path.
    search_path = os.pathsep.join(folder for folder in sys.path if os.path.isabs(folder))
    with contextlib.suppress(OSError):
        files.replace(marker, b"", private=True, durable=False)
        job = subprocess.Popen(
            [sys.executable, "-P", "-m", "kcpgit.operations.build_index", root, marker],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=cache,
            env=os.environ | {"PYTHONPATH": search_path},
            start_new_session=True,
            creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
        )
        job.returncode = 0  # Nobody waits for it; this keeps Popen from warning about that.
