"""Reading, for `edits`, what the fixes and the commits with reasons did to a file."""

import contextlib
import time
from collections.abc import Iterator

from kcpgit.git import code_history
from kcpgit.git.code_history import Patch
from kcpgit.git.repo import GitError, Repo
from kcpgit.history import passages
from kcpgit.history.commits import edits, messages
from kcpgit.history.commits.database import Commit, CommitIndex
from kcpgit.history.commits.edits import FileChange, StoredPatch

_BATCH = 60
_SECONDS = 0.3
"""No further batch is started after this. The next edit of the file goes on from there."""
_SECONDS_FOR_A_BATCH = 1.0
_LINES_OF_A_SMALL_CHANGE = 30
_FILES_OF_A_SMALL_CHANGE = 10
_LINES_OF_A_TINY_CHANGE = 6
_FILES_OF_A_TINY_CHANGE = 3


def read(index: CommitIndex, repo: Repo, changes: list[FileChange]) -> None:
    """Store the patches of as many of one file's changes as there is time for, newest first."""
    deadline = time.monotonic() + _SECONDS
    paths = list({change.path for change in changes})
    unread = {change.number: change.path for change in changes if change.patch is None}
    commits = iter(index.numbered(unread))
    while time.monotonic() < deadline and (batch := _next_batch(commits)):
        stored = _stored_patches(repo, [commit for commit, may_tell in batch.items() if may_tell], paths)
        rows = [(stored.get(commit.number, b""), unread[commit.number], commit.number) for commit in batch]
        with index.connection:
            index.connection.executemany("UPDATE changes SET lines = ? WHERE path = ? AND number = ?", rows)


def _next_batch(commits: Iterator[Commit]) -> dict[Commit, bool]:
    """Each with whether it may have something to tell. Only those cost git any time."""
    batch = {}
    for commit in commits:
        batch[commit] = _may_tell(commit)
        if sum(batch.values()) == _BATCH:
            break
    return batch


def _may_tell(commit: Commit) -> bool:
    is_fix = messages.is_fix(commit.subject) or messages.is_revert(commit.subject, commit.body)
    return is_fix or _explains(commit, line_count=1)


def _stored_patches(repo: Repo, commits: list[Commit], paths: list[str]) -> dict[int, bytes]:
    """By each commit's number. Those that a partial clone lacks, or that take too long, are given up for good."""
    found: dict[str, Patch] = {}
    if commits:
        with contextlib.suppress(GitError):
            found = code_history.patches(repo, [commit.id for commit in commits], paths, _SECONDS_FOR_A_BATCH)
    return {commit.number: _stored(commit, found[commit.id]).to_bytes() for commit in commits if commit.id in found}


def _stored(commit: Commit, patch: Patch) -> StoredPatch:
    added = edits.lines_of(patch.added)
    removed = edits.lines_of(patch.removed)
    return StoredPatch(added - removed, removed - added, _explains(commit, len(added - removed)))


def _explains(commit: Commit, line_count: int) -> bool:
    """Whether its reason is about each line that it added to a file. For a tiny change, a hint of one will do."""
    is_tiny = line_count <= _LINES_OF_A_TINY_CHANGE and commit.file_count <= _FILES_OF_A_TINY_CHANGE
    if is_tiny and passages.tells_of_trouble(messages.explanation(commit.subject, commit.body)):
        return True
    is_small = line_count <= _LINES_OF_A_SMALL_CHANGE and commit.file_count <= _FILES_OF_A_SMALL_CHANGE
    return is_small and messages.has_reason(commit.subject, commit.body)
