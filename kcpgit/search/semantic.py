"""Opening the optional semantic search, or saying once why it cannot be had."""

import contextlib
import os
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from kcpgit import files
from kcpgit.errors import KcpgitError

if TYPE_CHECKING:
    from kcpgit.search.vectors import VectorCache

_RETRY_SECONDS = 24 * 3600


def open_vectors(model: str, folder: str, notify: Callable[[str], None], *, retry: bool) -> "VectorCache | None":
    """After a failure nothing is downloaded or said again for a day, unless `retry` is set."""
    marker = os.path.join(folder, "unavailable")
    known = not retry and time.time() - (files.load_cache(marker, model) or 0) < _RETRY_SECONDS
    try:
        vectors = _open(model, folder, download=not known)
    except KcpgitError as error:
        if not known:
            files.save_cache(marker, model, time.time())
            notify(f"Searching by keywords alone, as {error}; put that right and run `kcpgit reindex`.")
        return None
    with contextlib.suppress(OSError):
        os.unlink(marker)
    return vectors


def _open(model: str, folder: str, download: bool) -> "VectorCache":
    try:
        from kcpgit.search.embedding import Model
        from kcpgit.search.vectors import VectorCache

        return VectorCache(Model(model, download=download), folder)
    except ImportError:
        raise KcpgitError("the extra kcpgit[semantic] is not installed") from None
