"""Changes to tracked files that wait until git has finished a rebase, a merge or the like.

An unstaged change stops `git rebase --continue`, a staged one would land in someone's commit, and `--abort` destroys
both. So the change is kept here. Reads see it meanwhile, and the next write afterwards applies it.
"""

import contextlib
import os
from typing import NamedTuple

from kcpgit import files
from kcpgit.places import Checkout


class Postponed(NamedTuple):
    base: bytes
    """The file as it was when the change was made."""
    data: bytes | None
    summary: str
    blob: str
    """What reads show: `data`, as far as git may have it. Empty for a deletion."""


def path_of(checkout: Checkout) -> str:
    return os.path.join(checkout.worktree_state, "postponed.json")


def load(checkout: Checkout) -> dict[str, Postponed]:
    if not os.path.exists(path_of(checkout)):  # Nearly always, and then a read need not load `json`.
        return {}
    changes = {}
    for path, (base, data, summary, blob) in files.load_json(path_of(checkout)).items():
        new = None if data is None else bytes.fromhex(data)
        changes[path] = Postponed(bytes.fromhex(base), new, summary, blob)
    return changes


def save(checkout: Checkout, changes: dict[str, Postponed]) -> None:
    if not changes:
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path_of(checkout))
        return
    rows = {}
    for path, change in changes.items():
        new = None if change.data is None else change.data.hex()
        rows[path] = [change.base.hex(), new, change.summary, change.blob]
    files.save_json(path_of(checkout), rows)
