"""Tracebacks go to a log, never to a user or an agent."""

import contextlib
import os
import time
import traceback

from kcpgit import __version__, files, places
from kcpgit.memory.redact import redact

_KEPT_BYTES = 256 * 1024


def record() -> str:
    """Add the exception being handled to the log, and return the log's path."""
    path = os.path.join(places.user_state(), "errors.log")
    entry = f"\n{time.strftime('%Y-%m-%d %H:%M:%S')} kcpgit {__version__}\n{redact(traceback.format_exc()).text}"
    earlier = b""
    with contextlib.suppress(OSError), open(path, "rb") as log:
        earlier = log.read()[-_KEPT_BYTES:]
    with contextlib.suppress(OSError):
        files.replace(path, earlier + entry.encode("utf-8", "replace"), private=True, durable=False)
    return path
