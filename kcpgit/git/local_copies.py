"""Copies of text that kcpgit replaced or deleted and that git never had, such as a hand edit or a private section.

They are plain files that only their owner can read, since some of them must not enter git at all.
"""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from kcpgit import files
from kcpgit.git import records, worktree
from kcpgit.git.repo import Repo
from kcpgit.memory import items, layout
from kcpgit.places import Checkout


class LocalCopy(NamedTuple):
    path: str
    file: Path
    time: int


def keep_what_is_replaced(repo: Repo, contents: Mapping[str, bytes | None]) -> None:
    """`contents` are about to replace files that have uncommitted changes."""
    for path, new in contents.items():
        old = worktree.read(repo, path)
        if not old or records.is_record(path):
            continue
        if new is None or not items.items_of(path, old) <= items.items_of(path, new):
            files.replace(os.path.join(_folder(repo.checkout), layout.version_of(old), path), old, private=True)


def all_copies(checkout: Checkout) -> list[LocalCopy]:
    """Newest first, also among those that were made within one second."""
    return sorted(_copies(checkout), key=lambda copy: -copy.file.stat().st_mtime_ns)


def _copies(checkout: Checkout) -> Iterator[LocalCopy]:
    for version in Path(_folder(checkout)).glob("*"):
        for file in version.rglob("*"):
            path = file.relative_to(version).as_posix()
            if file.is_file() and layout.is_inside(path) and not path.endswith(files.TEMPORARY_SUFFIX):
                yield LocalCopy(path, file, int(file.stat().st_mtime))


def _folder(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "replaced")
