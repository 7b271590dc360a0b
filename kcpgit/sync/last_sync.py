"""What this clone remembers of its last sync: when it was, whether it failed, and at which commit it ended."""

import os
from typing import NamedTuple

from kcpgit import files
from kcpgit.memory.dates import now
from kcpgit.places import Checkout


class LastSync(NamedTuple):
    at: str
    error: str
    """Of a background sync, which nobody was watching."""
    commit: str
    """Nothing deleted was left in this commit, so the next sync need only check what came after it."""
    was_silent: bool = False
    """Whether the error is that a link's remote did not answer in time."""


def load(checkout: Checkout) -> LastSync:
    saved = files.load_json(_path(checkout))
    at, error, commit = (str(saved.get(name, "")) for name in ("at", "error", "commit"))
    return LastSync(at, error, commit, bool(saved.get("was_silent")))


def save_success(checkout: Checkout, commit: str | None) -> None:
    files.save_json(_path(checkout), LastSync(now(), "", commit or load(checkout).commit)._asdict())


def save_failure(checkout: Checkout, error: Exception, *, was_silent: bool = False) -> None:
    files.save_json(_path(checkout), load(checkout)._replace(error=str(error), was_silent=was_silent)._asdict())


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "last-sync.json")
