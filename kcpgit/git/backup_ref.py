"""Every version saved in this clone, under a private ref, so that a reset or a removed worktree loses nothing.

Each commit there holds only the files of one write. Sync never pushes the ref.
"""

import time
from typing import NamedTuple

from kcpgit.git import records
from kcpgit.git.log_reader import read_log
from kcpgit.git.ref_names import BACKUP_REF
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Changes, import_commit


class SavedVersion(NamedTuple):
    path: str
    blob: str
    time: int


def import_commands(tip: str | None, changes: Changes, message: str) -> bytes:
    """What makes `git fast-import` add these versions to the ref."""
    saved = {path: entry for path, entry in changes.items() if entry and not records.is_record(path)}
    if not saved:
        return b""
    return import_commit(BACKUP_REF, tip, saved, message=message, time=int(time.time()), inherit=False) + b"\n"


def versions(repo: Repo, since: float = 0) -> list[SavedVersion]:
    """Newest first."""
    if not repo.resolve(BACKUP_REF):
        return []
    found = []
    for logged in read_log(repo, [BACKUP_REF], options=[f"--max-age={int(since)}"]):
        found += [SavedVersion(file.path, file.new, logged.time) for file in logged.files if file.new]
    return found[::-1]
