"""Taking in memory from a branch's upstream and from its memory ref, without touching code or rewriting a commit."""

import contextlib
import os
from collections.abc import Mapping
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git import checkout, local_copies, records, refs, worktree
from kcpgit.git.commit import obstacle_at
from kcpgit.git.commit_edits import find_outdated
from kcpgit.git.commit_mode import is_inside_git_commit
from kcpgit.git.messages import Message
from kcpgit.git.outcomes import ObstacleError, RaceError
from kcpgit.git.outdated import Reason
from kcpgit.git.ref_names import HEADS
from kcpgit.git.trees import Changes, Entry, Files, changes_between, with_changes
from kcpgit.memory.commit_checks import screen
from kcpgit.memory.hidden_text import keep_hidden
from kcpgit.sync import last_sync, report, staged
from kcpgit.sync.case_twins import changes_for_checkout
from kcpgit.sync.merge_commits import MergedMemory
from kcpgit.sync.report import Note
from kcpgit.sync.state import SyncState


class EditedError(KcpgitError):
    """A file that is about to be replaced has uncommitted changes."""


class Pulled(NamedTuple):
    head: str | None
    """After a dry run, still the old one."""
    files: Files
    has_upstream: bool
    """Whether the branch holds all of its upstream's commits."""
    is_complete: bool
    """Whether it holds all the memory that it should take in."""


def take_in(state: SyncState, *, skip_edited: bool) -> Pulled:
    """Unless it is a dry run, the caller holds the write lock.

    With `skip_edited`, an uncommitted file keeps its old version for now. Without, it raises EditedError.
    """
    start = state.repo.position()
    head = start.head
    if not state.options.dry_run:
        if obstacle := obstacle_at(start):
            raise ObstacleError(*obstacle)
        if start.branch != state.names.branch:
            raise RaceError
    if state.options.staged and head:
        if not (state.options.dry_run or state.options.spares_branch or is_inside_git_commit(state.repo.checkout)):
            recorded = staged.with_staged_records(state, head)
            staged.delete_again(state, head, state.merge([recorded], _suspects(state, [recorded])))
        commit = staged.as_if_committed(state, head)
        return Pulled(commit, state.trees.files(commit), has_upstream=False, is_complete=False)
    upstream, memory = _trusted_tips(state)
    is_behind = bool(upstream) and not _contains(state, head, upstream)
    joins = is_behind and _can_join(state, head, upstream)
    committed = state.trees.files(head)
    if state.options.spares_branch or (is_behind and not joins and state.options.background):
        return Pulled(head, committed, has_upstream=False, is_complete=False)

    tips = [head, upstream, memory]
    merged = state.merge(tips, _suspects(state, tips))
    changes = changes_for_checkout(state, committed, merged)
    seen = worktree.stamps(state.repo, changes)
    texts, edited = _local_changes(state, head, changes)
    if edited and not skip_edited:
        raise EditedError
    for path in edited:
        del changes[path]
        state.note(Note.NOT_TAKEN_IN, path=path)
        joins = False
    files = with_changes(committed, changes)
    received = report.describe(state.repo, committed, files)
    new = head
    if not state.options.dry_run:
        if edited:  # The commit must not claim to have merged what it leaves out.
            merged.merged_blobs.clear()
        new = _commit(state, head, upstream if joins else None, files, received, merged)
        if new and new != head:
            local_copies.keep_what_is_replaced(state.repo, texts)
            checkout.advance_with_files(state.trees, start, new, changes, seen, texts)

    _report(state, merged, files, [committed, state.trees.files(upstream)], edited)
    state.report.received += received
    pending = state.report.committed
    pending.held_back = [problem for problem in pending.held_back if problem.path not in changes]
    if is_behind and not joins and changes and not edited:
        state.note(Note.ONLY_MEMORY)
    has_upstream = joins or _contains(state, head, state.upstream)
    if has_upstream and not state.options.dry_run:
        _move_tracking_ref(state)
    return Pulled(new, files, has_upstream, is_complete=not edited)


def _move_tracking_ref(state: SyncState) -> None:
    """The branch contains its namesake's tip, so a lease on that tip can cost nobody a commit."""
    if state.upstream and state.followed == HEADS + state.names.branch:
        tracking = refs.tracking_ref(state.names.remote, state.followed)
        state.repo.ask("update-ref", "-m", "kcpgit sync", tracking, state.upstream)


def _trusted_tips(state: SyncState) -> tuple[str | None, str | None]:
    """The upstream and the memory ref. Under review, only the default branch is taken in."""
    if not state.options.review:
        return state.upstream, state.memory
    if state.followed == state.names.default_ref:
        return state.upstream, None
    return None, None


def _contains(state: SyncState, head: str | None, tip: str | None) -> bool:
    return tip is None or (head is not None and state.repo.is_ancestor(tip, head))


def _can_join(state: SyncState, head: str | None, upstream: str | None) -> bool:
    """Whether the upstream's new commits can become the branch's, by a fast-forward or a merge."""
    return upstream is not None and not state.is_rewritten(head) and state.memory_only(upstream, head) is not None


def _commit(
    state: SyncState,
    head: str | None,
    joined: str | None,
    files: Files,
    received: list[report.Moved],
    merged: MergedMemory,
) -> str | None:
    """Fast-forward to `joined` or merge it, if it is given; then commit whatever else `files` hold."""
    if joined and _contains(state, joined, head):
        head, joined = joined, None
    changes = changes_between(state.trees.files(head), files)
    if not changes and not joined:
        return head
    if received:
        message = report.message_for("merge" if joined else "take in", received, state.names.remote)
    else:
        message = Message(f"catch up with {state.names.remote}")
    message = message._replace(marks=merged.marks, merged=merged.merged_blobs)
    return state.commit(state.trees.write(head, changes), [head, joined], message)


def _report(state: SyncState, merged: MergedMemory, files: Files, before: list[Files], edited: list[str]) -> None:
    """Only of files that differ from those of a side, since a merge finds the same things until it is published."""

    def changed(paths: list[str]) -> list[str]:
        shown = [path for path in dict.fromkeys(paths) if path not in edited and not records.is_record(path)]
        return [path for path in shown if any(side and side.get(path) != files.get(path) for side in before)]

    state.report.revived += changed(merged.revived)
    state.report.conflicts += changed([conflict.path for conflict in merged.conflicts])
    state.report.undeleted += changed(merged.undeleted)


def _local_changes(state: SyncState, head: str | None, changes: Changes) -> tuple[dict[str, bytes], list[str]]:
    """What stands in the way of `changes` on disk.

    That is, the text for each page whose only change is hidden text, which it keeps; and the files with other changes.
    """
    if not changes:
        return {}, []
    committed = state.trees.files(head)
    dirty = worktree.changed(state.repo, list(changes))
    for path, file in find_outdated(state.trees, head, dirty).items():
        if file.reason is not Reason.OLD_CHECKOUT and not file.is_edited:
            del dirty[path]
    leaving = {path.casefold() for path, entry in changes.items() if entry is None}
    texts = {}
    edited = []
    for path, entry in changes.items():
        if path not in committed:
            # On a file system that ignores case, a file renamed only in case stands in its own way.
            if _is_taken(state, path, entry) and path.casefold() not in leaving:
                edited.append(path)
        elif path in dirty:
            text = _with_hidden_text(state, path, committed[path], entry)
            if text is None:
                edited.append(path)
            else:
                texts[path] = text
    return texts, edited


def _is_taken(state: SyncState, path: str, entry: Entry | None) -> bool:
    try:
        exists = os.path.lexists(worktree.on_disk(state.repo, path))
    except KcpgitError:
        return True
    return exists and not (entry and worktree.holds(state.repo, path, entry.oid))


def _with_hidden_text(state: SyncState, path: str, old: Entry, new: Entry | None) -> bytes | None:
    """The new version with the secrets and private sections that the file on disk has; None if it has other changes."""
    with contextlib.suppress(KcpgitError, OSError):
        on_disk = worktree.read(state.repo, path)
        committed = state.repo.read(old.oid)
        if new and on_disk:
            screened = screen(path, on_disk, [committed])
            if screened.problems and screened.data and screened.data.splitlines() == committed.splitlines():
                return keep_hidden(on_disk, state.repo.read(new.oid))
    return None


def _suspects(state: SyncState, tips: list[str | None]) -> set[str]:
    """The files in which git's own merges may have revived something since the last sync."""
    cache = state.cache
    checked = last_sync.load(state.repo.checkout).commit
    checked_commit = state.repo.resolve(checked) if checked else None
    cache.load(checked_commit, *tips)
    sides = [state.trees.files(tip) for tip in tips if tip]
    if checked_commit:
        commits = cache.for_tips(checked_commit).unreachable - cache.for_tips(*tips).unreachable
        paths = {change.path for commit in commits for change in cache.db.changes_in(commit)}
    else:
        paths = cache.db.paths_changed_often() | {path for side in sides for path in side if records.is_record(path)}
    new_records = _records_among(state, paths, sides)
    # A file that the first side lacks is in dispute anyway.
    return paths.union(*(records.paths_named(new_records, side) for side in sides[:1]))


def _records_among(state: SyncState, paths: set[str], sides: list[Mapping[str, Entry]]) -> list[records.Record]:
    blobs = {side[path].oid for path in filter(records.is_record, paths) for side in sides if path in side}
    return [record for blob in blobs if (record := records.parse(state.repo.read(blob)))]
