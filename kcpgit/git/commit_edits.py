"""Committing what was edited by hand: all that differs from HEAD, less what only git left that way."""

from collections.abc import Mapping

from kcpgit.git import checkout, local_copies, outdated, records, uncommitted_writes, worktree
from kcpgit.git.commit import CommitRequest, commit_paths
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.merge_text import merge_text
from kcpgit.git.outcomes import Committed
from kcpgit.git.outdated import Outdated, Reason
from kcpgit.git.repo import Repo, split_nul
from kcpgit.git.trees import Files, Trees
from kcpgit.git.worktree import Uncommitted
from kcpgit.memory import items, layout
from kcpgit.memory.markers import has_conflict_markers
from kcpgit.problems import Problem

_BASE, _OURS, _THEIRS = "1", "2", "3"


def commit_edits(trees: Trees, request: CommitRequest, *, catch_up: bool = False) -> Committed:
    """Without `request.paths`, the whole store. With `catch_up`, files that a reset left behind are checked out."""
    repo = trees.repo
    changed = worktree.changed(repo, request.paths)
    settled, conflicts = _settle_conflicts(repo, changed)
    if settled:
        changed = worktree.changed(repo, request.paths)
    if not changed:
        return Committed(settled=settled, conflicts=conflicts)
    position = repo.position()
    left_alone: dict[str, Outdated] = {}
    if not position.operation:  # In the middle of one, the index is git's own work.
        left_alone = find_outdated(trees, position.head, changed)
        _drop_records_of_undone_deletions(trees, position.head, changed)
        request.carried = {path for path, file in left_alone.items() if file.reason is Reason.RESET}
        conflicts += _move_edits_onto_head(repo, left_alone, changed)
        if catch_up:
            _catch_up(trees, position.head, left_alone, changed)
    request.paths = [path for path in changed if path not in left_alone and not changed[path].is_unmerged]
    committed = commit_paths(trees, request) if request.paths else Committed()
    committed.held_back += [file.problem(path) for path, file in left_alone.items()]
    committed.held_back += [_unmerged(path) for path, state in changed.items() if state.is_unmerged]
    committed.settled = settled
    committed.conflicts = conflicts
    return committed


def find_outdated(trees: Trees, head: str | None, changed: Mapping[str, Uncommitted]) -> dict[str, Outdated]:
    if not changed:
        return {}
    with HistoryCache(trees.repo) as cache:
        return outdated.find(trees, cache, head, changed)


def _unmerged(path: str) -> Problem:
    return Problem(path, 0, "conflict", "git could not merge it; settle that, and `git add` it")


def _settle_conflicts(repo: Repo, changed: Mapping[str, Uncommitted]) -> tuple[list[str], list[Problem]]:
    """Finish what git's merge left open in the store. An edit beats a deletion; a user's own resolution stands."""
    settled = []
    conflicts = []
    for path in [path for path, state in changed.items() if state.is_unmerged and layout.is_inside(path)]:
        rows = [row.partition("\t")[0].split() for row in split_nul(repo.run("ls-files", "-uz", "--", path))]
        if not all(mode.startswith("100") for mode, _, _ in rows):
            continue
        stages = {stage: repo.read(blob) for _, blob, stage in rows}
        if has_conflict_markers(worktree.read(repo, path) or b"", in_code_too=True):
            if _OURS not in stages or _THEIRS not in stages:
                continue
            merged = merge_text(path, stages.get(_BASE, b""), stages[_OURS], stages[_THEIRS])
            if merged is None:
                continue
            local_copies.keep_what_is_replaced(repo, {path: merged.data})
            worktree.put(repo, path, merged.data)
            conflicts += merged.conflicts
        settled.append(path)
    if settled:
        with checkout.changing_index(repo) as index:
            index.add(settled)
    return settled, conflicts


def _move_edits_onto_head(
    repo: Repo, old_files: dict[str, Outdated], changed: Mapping[str, Uncommitted]
) -> list[Problem]:
    """An edit of an outdated file is made again in HEAD's version, which takes the file off `old_files`."""
    conflicts = []
    for path, file in list(old_files.items()):
        committed = changed[path].committed
        if not file.is_edited:
            continue
        if committed is None:  # An edit beats a deletion.
            del old_files[path]
            continue
        merged = merge_text(path, file.base or b"", worktree.read(repo, path) or b"", repo.read(committed))
        if merged:
            worktree.put(repo, path, merged.data)
            conflicts += merged.conflicts
            del old_files[path]
    return conflicts


def _catch_up(trees: Trees, head: str | None, old_files: dict[str, Outdated], changed: dict[str, Uncommitted]) -> None:
    behind = [path for path, file in old_files.items() if file.reason is Reason.RESET and not file.is_edited]
    committed = trees.some_files(head, behind)
    checkout.replace_with(trees.repo, {path: committed.get(path) for path in behind})
    for path in behind:
        del old_files[path], changed[path]


def _drop_records_of_undone_deletions(trees: Trees, head: str | None, changed: dict[str, Uncommitted]) -> None:
    """`git restore` or `git stash` brings a deleted file back, and leaves the record that was never committed."""
    repo = trees.repo
    new = {path for path, state in changed.items() if records.is_record(path) and state.committed is None}
    new -= uncommitted_writes.records_beyond_head(repo.checkout)
    if not new:
        return
    files = trees.files(head)
    for path in new:
        record = records.parse(worktree.read(repo, path) or b"")
        if record and record.state.is_deleted and _is_on_disk(repo, record, files):
            worktree.put(repo, path, None)


def _is_on_disk(repo: Repo, record: records.Record, files: Files) -> bool:
    if record.versions:
        return any(worktree.holds(repo, path, files[path].oid) for path in records.deleted_paths([record], files))
    named = records.paths_named([record], files)
    return any(record.items[0] in items.items_of(path, worktree.read(repo, path) or b"") for path in named)
