"""Text that was saved or typed in this clone and that no branch and no checkout holds any more.

It comes from the backup ref (after a reset, or from a removed worktree or branch) and from the local copies.
"""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from kcpgit.git import backup_ref, history_rule, local_copies, postponed
from kcpgit.git.history_cache import BranchHistory, HistoryCache
from kcpgit.git.item_state import WHOLE_FILE
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.ref_names import FETCHED_SPACES
from kcpgit.git.trees import Trees
from kcpgit.memory import items, layout


class LostVersion(NamedTuple):
    path: str
    data: bytes
    time: int
    items: frozenset[str]
    """The hashes of what only this version holds."""
    was_replaced_on_purpose: bool
    """By a later write, or by a deletion."""

    @property
    def name(self) -> str:
        return layout.version_of(self.path.encode("utf-8", "replace") + self.data)[:8]


class _Candidate(NamedTuple):
    time: int
    path: str
    data: bytes
    has_successor: bool


def find(trees: Trees, cache: HistoryCache, since: float = 0, path: str = "") -> list[LostVersion]:
    """Newest first; with a `path`, only that file's."""
    repo = trees.repo
    head = repo.head()
    cache.load(head)
    candidates = sorted(_candidates(trees, cache.for_tips(head), head, since, path), key=lambda found: -found.time)
    if not candidates:
        return []
    tips = repo.refs("refs/heads", *FETCHED_SPACES).values()
    cache.load(*tips)
    branches = cache.for_tips(head, *tips)
    worktrees = repo.worktrees()
    waiting = postponed.load(repo.checkout)
    lost = []
    accounted_for: dict[str, set[str]] = {}
    for candidate in candidates:
        file = MemoryHistory(branches, candidate.path)
        if candidate.path not in accounted_for:
            texts = list(_on_disk(worktrees, candidate.path))
            if candidate.path in waiting:
                texts.append(waiting[candidate.path].data or b"")
            accounted_for[candidate.path] = file.held.union(*(_identities(file, text).values() for text in texts))
        known = accounted_for[candidate.path]
        only_here = {item: words for item, words in _identities(file, candidate.data).items() if words not in known}
        if only_here:
            known.update(only_here.values())
            on_purpose = candidate.has_successor or _was_deleted(file, only_here)
            lost.append(LostVersion(candidate.path, candidate.data, candidate.time, frozenset(only_here), on_purpose))
    return lost


def _candidates(trees: Trees, here: BranchHistory, head: str | None, since: float, only: str) -> Iterator[_Candidate]:
    repo = trees.repo
    saved = [version for version in backup_ref.versions(repo, since) if only in ("", version.path)]
    committed = {entry.oid for entry in trees.files(head).values()} if saved else set()
    later_paths = set()
    for path, blob, time in saved:
        if blob not in committed and blob not in here.versions(path):
            # A page's later version may have been written on another branch, so it says nothing of this one's bullets.
            yield _Candidate(time, path, repo.read(blob), path in later_paths and layout.kind_of(path) != "page")
        later_paths.add(path)
    saved_blobs = {version.blob for version in saved}
    for copy in local_copies.all_copies(repo.checkout):
        if copy.time >= since and only in ("", copy.path):
            data = copy.file.read_bytes()
            yield _Candidate(copy.time, copy.path, data, has_successor=layout.version_of(data) in saved_blobs)


def _on_disk(worktrees: list[str], path: str) -> Iterator[bytes]:
    for root in worktrees:
        with contextlib.suppress(OSError):
            yield Path(os.path.join(root, path)).read_bytes()


def _identities(file: MemoryHistory, data: bytes) -> dict[str, str]:
    """A memory's frontmatter is left out, since its dates differ in every version."""
    wordings = items.wordings(file.path, data)
    if layout.kind_of(file.path):
        wordings = {item: words for item, words in wordings.items() if not item.startswith(items.HEADER)}
    return file.known.identities(wordings)


def _was_deleted(file: MemoryHistory, only_here: dict[str, str]) -> bool:
    """Whether a record says so, though the commits went with a squashed branch."""
    if not file.changes and history_rule.state_of(file, WHOLE_FILE).is_deleted:
        return True
    return all(history_rule.state_of(file, identity).is_deleted for identity in only_here.values())
