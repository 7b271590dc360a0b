"""Which files of a store have changed, from the system's notifications: for a process that reads many times."""

import os
import time
from collections.abc import Iterator

from kcpgit.places import Checkout, private_folder

_PATIENCE_SECONDS = 1.0


class Watcher:
    """Notifications arrive a moment late. So each question first touches a marker file, and waits to hear of that."""

    def __init__(self, checkout: Checkout) -> None:
        import watchfiles  # Slow to load, and only a long-running process gets here.

        self._root = checkout.root
        self._markers = os.path.join(checkout.cache, "watch")
        self._batches: Iterator[set[tuple[object, str]]] | None = None
        try:
            self._batches = watchfiles.watch(  # type: ignore[assignment]
                checkout.store,
                private_folder(self._markers),
                watch_filter=None,
                force_polling=False,
                debounce=0,
                step=0,
                rust_timeout=1,
                yield_on_timeout=True,
            )
            next(self._batches)  # type: ignore[arg-type]
        except (OSError, RuntimeError):
            self._batches = None

    def changes(self) -> set[str] | None:
        """The paths that changed since the last call. None where notifications do not work, or have stopped."""
        if self._batches is None:
            return None
        try:
            heard = self._hear_marker(self._batches)
        except (OSError, RuntimeError):
            self._batches = None
            return None
        paths = (path for path in heard if not path.startswith(self._markers))
        return {os.path.relpath(path, self._root).replace(os.sep, "/") for path in paths}

    def _hear_marker(self, batches: Iterator[set[tuple[object, str]]]) -> set[str]:
        """Every path that is reported up to a new marker."""
        marker = os.path.join(self._markers, os.urandom(8).hex())
        os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))
        os.unlink(marker)
        heard: set[str] = set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for batch in batches:
            heard.update(path for _, path in batch)
            if marker in heard:
                return heard
            if time.monotonic() > deadline:
                break
        raise TimeoutError(marker)
