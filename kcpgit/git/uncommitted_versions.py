"""The versions of one file that this clone has, and that no commit of the current branch holds."""

import os
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kcpgit.git import backup_ref, local_copies, worktree
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.history_db import Change
from kcpgit.git.repo import Repo
from kcpgit.memory import layout


class UncommittedVersion(NamedTuple):
    data: bytes
    time: int
    is_on_disk: bool = False

    @property
    def name(self) -> str:
        return layout.version_of(self.data)

    def follows(self, change: Change) -> bool:
        """A copy is made just before the commit that replaces it, often in the same second."""
        return self.is_on_disk or change.time < self.time or not change.old


def find(cache: HistoryCache, paths: Sequence[str]) -> list[UncommittedVersion]:
    """`paths` are the file's name and its former names. The one on disk comes first, and then the newest."""
    repo = cache.repo
    changes = cache.for_tips(repo.head()).changes_across_renames(paths)
    committed = {change.new for change in changes}
    found: dict[str, UncommittedVersion] = {}
    on_disk = worktree.read(repo, paths[0])
    if on_disk is not None and worktree.changed(repo, paths[:1]):
        modified = int(os.path.getmtime(worktree.on_disk(repo, paths[0])))
        found[layout.version_of(on_disk)] = UncommittedVersion(on_disk, modified, is_on_disk=True)
    for version in sorted(_kept(repo, paths, committed), key=lambda kept: -kept.time):
        if committed.isdisjoint([version.name, layout.blob_id(version.data)]):
            found.setdefault(version.name, version)
    return list(found.values())


def _kept(repo: Repo, paths: Sequence[str], committed: set[str]) -> Iterator[UncommittedVersion]:
    for copy in local_copies.all_copies(repo.checkout):
        if copy.path in paths:
            yield UncommittedVersion(copy.file.read_bytes(), copy.time)
    for saved in backup_ref.versions(repo):
        if saved.path in paths and saved.blob not in committed:
            yield UncommittedVersion(repo.read(saved.blob), saved.time)
