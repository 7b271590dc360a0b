"""Files that differ from HEAD because git left them old or missing, and not because anyone edited them.

`git reset` moves HEAD without the files, and `git checkout OLD -- .` moves the files without HEAD. To commit that
difference would undo the team's newer memory.
"""

import contextlib
import itertools
import re
from collections.abc import Mapping
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git import restored_files, uncommitted_writes, worktree
from kcpgit.git.history_cache import BranchHistory, HistoryCache
from kcpgit.git.merge_text import distance
from kcpgit.git.trees import Trees
from kcpgit.git.worktree import Uncommitted
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES
from kcpgit.problems import Problem

_REFLOG_ENTRIES = 200
_UPDATES_FILES = re.compile(r"commit|checkout|merge|pull|rebase|cherry-pick|revert|am\b|clone|kcpgit|initial")
_COMPARED_VERSIONS = 50


class Reason(Enum):
    RESET = "a `git reset` left it behind; `kcpgit sync` brings it up to date"
    OLD_CHECKOUT = (
        "git left it missing or at an older version; `git restore --staged --worktree FILE` brings it up to date, "
        "and `kcpgit restore` or `kcpgit delete` makes such a change on purpose"
    )
    EMPTY = (
        "it is empty, as after a failed save; `git restore FILE` brings its text back, "
        "and `kcpgit agent clear` or `kcpgit delete` takes it out on purpose"
    )
    CASE_TWIN = "git has another file whose name differs only in case; `kcpgit sync` joins them"


class Outdated(NamedTuple):
    reason: Reason
    base: bytes | None
    """The version that the file on disk is, or that it was edited from."""
    is_edited: bool = False
    """By hand, or by the commits that a reset dropped."""

    def problem(self, path: str) -> Problem:
        return Problem(path, 0, "outdated", self.reason.value)


class _BeforeReset(NamedTuple):
    commit: str
    blob: str | None


def find(
    trees: Trees, cache: HistoryCache, head: str | None, changed: Mapping[str, Uncommitted]
) -> dict[str, Outdated]:
    """Those of the `changed` files that git left as they are, or that were edited from such a state."""
    if head is None or not changed:
        return {}
    cache.load(head)
    finder = _Finder(trees, cache, head, changed)
    found = {}
    for path, state in changed.items():
        with contextlib.suppress(KcpgitError, OSError):  # A file that cannot be read is held back for that.
            if not state.is_unmerged and (outdated := finder.examine(path, state)):
                found[path] = outdated
    return found


class _Finder:
    def __init__(self, trees: Trees, cache: HistoryCache, head: str, changed: Mapping[str, Uncommitted]) -> None:
        self.trees = trees
        self.repo = trees.repo
        self.cache = cache
        self.head = head
        self.history = cache.for_tips(head)
        self.changed = changed

    def examine(self, path: str, state: Uncommitted) -> Outdated | None:
        if state.committed is None and not self.cache.changes_to(path):
            return None
        data = worktree.read(self.repo, path, MAX_BYTES + 1)
        if data is not None and len(data) > MAX_BYTES:
            return None  # It is held back for its size.
        if path in self._written and worktree.holds(self.repo, path, self._written[path]):
            return None
        if state.committed and data is not None and self._shows_its_twin(path, data):
            return Outdated(Reason.CASE_TWIN, data)
        if data == b"" and state.committed and layout.kind_of(path):
            return Outdated(Reason.EMPTY, data)
        if data is None:
            reason = self._why_missing(path, state)
            return Outdated(reason, None) if reason else None
        reason = self._why_old(path, state)
        if reason is None:
            return None
        base = self._closest_version(path, data, reason)
        if base and base != state.committed and worktree.holds(self.repo, path, base):
            return Outdated(reason, data)
        if reason is Reason.OLD_CHECKOUT:
            if base == state.committed:
                return None
            if worktree.holds(self.repo, path, state.staged):
                return Outdated(reason, data)  # Another branch's version.
        return Outdated(reason, self.repo.read(base) if base else None, is_edited=True)

    def _why_missing(self, path: str, state: Uncommitted) -> Reason | None:
        if state.committed is None:
            return None
        never_on_disk = path in self._never_checked_out
        if path in self._moved_by_a_reset and (never_on_disk or state.staged is None):
            was_deleted_here = self._went_back(path)
            return None if was_deleted_here else Reason.RESET
        # `git stash pop` leaves a staged write on disk, and HEAD's version in the index without its times.
        if (never_on_disk and not self._written.get(path)) or path in self._restored:
            return Reason.OLD_CHECKOUT
        if state.staged is None and any(map(self._is_staged_from_a_commit, self.changed)):
            return Reason.OLD_CHECKOUT
        return None

    def _why_old(self, path: str, state: Uncommitted) -> Reason | None:
        if reset := self._moved_by_a_reset.get(path):
            is_untracked = state.committed is None and state.staged is None
            if is_untracked or state.staged == reset.blob or path in self._never_checked_out:
                return Reason.RESET
        if self._is_staged_from_a_commit(path):
            return Reason.OLD_CHECKOUT
        if self._is_an_earlier_version(path) and (path in self._never_checked_out or path in self._restored):
            return Reason.OLD_CHECKOUT
        return None

    def _is_staged_from_a_commit(self, path: str) -> bool:
        state = self.changed[path]
        if state.staged in (None, state.committed) or not self.history.changes(path):
            return False
        if self._written.get(path) == state.staged:
            return False
        if state.staged not in self.history.versions(path):
            self.cache.load_everything()
        return state.staged in self.cache.everything.versions(path)

    def _is_an_earlier_version(self, path: str) -> bool:
        return self.repo.run("hash-object", "--", path) in self.history.versions(path)

    def _closest_version(self, path: str, data: bytes, reason: Reason) -> str | None:
        """The version in HEAD's history that the file started from. Of equally close ones, the newest."""
        versions = self.history.versions(path)[::-1]
        if reason is Reason.RESET:  # It cannot be one that the branch only got by the reset.
            if self._went_back(path) and worktree.holds(self.repo, path, self._moved_by_a_reset[path].blob):
                return self.changed[path].committed  # The file is as the dropped commits made it.
            held_before = self._history_before_the_reset(path).versions(path)
            versions = [blob for blob in versions if blob in held_before]
        staged = [blob for blob in versions if blob == self.changed[path].staged]
        candidates = [*staged, *versions[:_COMPARED_VERSIONS]]
        return min(candidates, key=lambda blob: distance(self.repo.read(blob), data), default=None)

    def _went_back(self, path: str) -> bool:
        """Whether the reset brought no change to the file. Its text cannot tell: a revert brings an old version."""
        before = self._history_before_the_reset(path)
        return all(change.commit in before for change in self.history.changes(path))

    def _history_before_the_reset(self, path: str) -> BranchHistory:
        commit = self._moved_by_a_reset[path].commit
        self.cache.load(commit)
        return self.cache.for_tips(commit)

    def _shows_its_twin(self, path: str, data: bytes) -> bool:
        """A file system that ignores case has one file for two of git's names. It belongs to the closer version."""
        if not worktree.ignores_case(self.repo):
            return False
        files = self.trees.files(self.head)
        names = sorted(name for name in files if name.casefold() == path.casefold())
        return path != min(names, key=lambda name: distance(self.repo.read(files[name].oid), data), default=path)

    @cached_property
    def _written(self) -> dict[str, str | None]:
        """The blobs that kcpgit itself wrote over HEAD's versions."""
        writes = uncommitted_writes.load(self.repo.checkout)
        return {
            path: write.blob
            for path, write in writes.items()
            if path in self.changed and self.changed[path].committed == write.base
        }

    @cached_property
    def _never_checked_out(self) -> set[str]:
        times = restored_files.index_times(self.repo, list(self.changed))
        return {path for path, time in times.items() if time == "0:0"}

    @cached_property
    def _moved_by_a_reset(self) -> dict[str, _BeforeReset]:
        """The paths that have their version in HEAD from a move of HEAD that may have left the files alone."""
        log = self.repo.ask("log", "--walk-reflogs", f"--max-count={_REFLOG_ENTRIES}", "--format=%H %gs", "HEAD", "--")
        # Another worktree can move this branch, and leaves no entry here.
        moves = [(self.head, "")]
        for line in (log or "").splitlines():
            commit, _, action = line.partition(" ")
            moves.append((commit, action))
        paths: dict[str, _BeforeReset] = {}
        for (new, action), (old, _) in itertools.pairwise(moves):
            if _UPDATES_FILES.match(action):
                continue
            for path, (was, entry) in self.trees.diff(old, new).items():
                if path in self.changed and self.changed[path].committed == (entry.oid if entry else None):
                    paths.setdefault(path, _BeforeReset(old, was.oid if was else None))
        return paths

    @cached_property
    def _restored(self) -> set[str]:
        return restored_files.find(self.repo, self.history)
