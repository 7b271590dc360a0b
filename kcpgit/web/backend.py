"""What the viewer keeps between requests. Each request runs on a thread of its own."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from kcpgit.memory.dates import now
from kcpgit.store import Store


@dataclass
class Undoable:
    summary: str
    date: str
    undo: Callable[[], list[str]]
    """It returns notices for the user."""


@dataclass
class SyncAttempt:
    """Kept here, so that the page can show how it ended even if it was closed or reloaded meanwhile."""

    is_running: bool = False
    report: dict[str, Any] | None = None
    error: str = ""
    last_success: str = ""
    """When the last sync that succeeded was, as this one ended. A later one outdates this attempt."""


class Backend:
    def __init__(self, store: Store) -> None:
        assert store.checkout is not None
        self.checkout = store.checkout
        self.store = store
        self.slow_store = Store(store.checkout, personal=store.is_personal)
        """For what can take seconds, such as `tidy`. A store's index serves one thread at a time."""
        self.undoable: dict[str, Undoable] = {}
        """By token, oldest first."""
        self.last_sync: SyncAttempt | None = None

    def offer_undo(self, summary: str, undo: Callable[[], list[str]]) -> str:
        """Returns the token with which a client asks for it."""
        token = secrets.token_hex(8)
        self.undoable[token] = Undoable(summary, now(), undo)
        return token
