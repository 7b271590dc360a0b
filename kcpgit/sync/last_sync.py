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


def load(checkout: Checkout) -> LastSync:
    saved = files.load_json(_path(checkout))
    return LastSync(*(str(saved.get(name, "")) for name in LastSync._fields))


def save_success(checkout: Checkout, commit: str | None) -> None:
    files.save_json(_path(checkout), LastSync(now(), "", commit or load(checkout).commit)._asdict())


def save_failure(checkout: Checkout, error: Exception) -> None:
    files.save_json(_path(checkout), load(checkout)._replace(error=str(error))._asdict())


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "last-sync.json")
