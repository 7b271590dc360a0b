"""Which files of a store have changed, from the system's notifications: for a process that reads many times."""

import contextlib
import os
import time
from collections.abc import Iterable, Iterator
from typing import Any

from kcpgit.places import Checkout, private_folder

_QUIET_MILLISECONDS = 25
_PATIENCE_SECONDS = 2.0


class Watcher:
    """Notifications arrive a moment late. So each question first touches a marker file, and waits to hear of that."""

    def __init__(self, checkout: Checkout, folders: Iterable[str]) -> None:
        """Each folder is named, since a recursive watch would follow symbolic links."""
        import watchfiles  # Slow to load, and only a long-running process gets here.

        self._checkout = checkout
        self._markers = os.path.join(checkout.cache, "watch")
        self.is_working = False
        paths = [os.path.join(checkout.root, *folder.split("/")) for folder in folders]
        with contextlib.suppress(OSError, RuntimeError):
            self._batches: Iterator[set[tuple[Any, str]]] = watchfiles.watch(
                *filter(os.path.isdir, paths),
                private_folder(self._markers),
                watch_filter=None,
                recursive=False,
                force_polling=False,
                debounce=0,
                step=0,
                rust_timeout=_QUIET_MILLISECONDS,
                yield_on_timeout=True,
            )
            next(self._batches)  # Only this starts it.
            self.is_working = True

    def changes(self) -> set[str] | None:
        """The files and folders that changed since the last call. None where notifications do not work."""
        if not self.is_working:
            return None
        try:
            heard = self._hear_marker()
        except (OSError, RuntimeError):
            self.is_working = False
            return None
        paths = (path for path in heard if not path.startswith(self._markers))
        return {os.path.relpath(path, self._checkout.root).replace(os.sep, "/") for path in paths}

    def _hear_marker(self) -> set[str]:
        """Every path that is reported up to a new marker."""
        marker = os.path.join(self._markers, os.urandom(8).hex())
        os.close(os.open(marker, os.O_CREAT | os.O_WRONLY, 0o600))
        os.unlink(marker)
        heard: set[str] = set()
        deadline = time.monotonic() + _PATIENCE_SECONDS
        for batch in self._batches:
            heard.update(path for _, path in batch)
            if not batch:  # As it times out, watchfiles drops whatever arrives in that instant.
                heard.add(self._checkout.store)
            if marker in heard:
                return heard
            if time.monotonic() > deadline:
                break
        raise TimeoutError(marker)
