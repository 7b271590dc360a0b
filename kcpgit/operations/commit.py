"""Getting files into the store and into git: the path that every write takes."""

import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence

from kcpgit.errors import KcpgitError
from kcpgit.git import local_copies, postponed, records, worktree, worktree_refs
from kcpgit.git.commit import CommitRequest, back_up, commit_paths, obstacle_at
from kcpgit.git.commit_edits import commit_edits, find_outdated
from kcpgit.git.commit_mode import CommitMode
from kcpgit.git.merge_text import merge_text
from kcpgit.git.messages import Message
from kcpgit.git.outcomes import Cause, Committed, Obstacle
from kcpgit.git.postponed import Postponed
from kcpgit.git.provenance import tracked_program_in_use
from kcpgit.git.repo import Position
from kcpgit.git.screening import screen_files
from kcpgit.git.trees import FILE, Entry, fast_import
from kcpgit.memory import layout
from kcpgit.memory.commit_checks import screen
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE
from kcpgit.operations import init
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE
from kcpgit.problems import Problem

_MOST_FILES_TO_FSYNC = 100

Contents = dict[str, bytes | None]
"""Each file's new bytes, or None to delete it."""


@contextlib.contextmanager
def writing(workspace: Workspace) -> Iterator[Committed]:
    """Make sure that there is a store, and be its only writer. Gives what was committed on the way in."""
    init.start_if_personal(workspace)
    workspace.require_store()
    init.require_not_foreign(workspace)
    with write_lock(workspace) as finished:
        yield _apply_postponed(workspace).after(finished)


def save(
    workspace: Workspace,
    contents: Mapping[str, bytes | None],
    message: Message,
    fresh: Collection[str] = (),
    *,
    restored: Collection[str] = (),
    is_edit: bool = True,
) -> Committed:
    """Write these files (None deletes one), and commit them. The caller is `writing`, and has taken the secrets out.

    `fresh` and `restored` are as in `CommitRequest`. `is_edit` says that the contents were made from the files on disk.
    """
    repo = workspace.repo
    for path, data in contents.items():
        worktree.on_disk(repo, path)
        if data and len(data) > MAX_BYTES:
            raise KcpgitError(f"That cannot be saved: {TOO_LARGE}.")
    to_write = dict(contents)
    if not repo.is_writable():
        _write(workspace, to_write)
        return Committed(obstacle=Obstacle(Cause.READ_ONLY))
    conflicts: list[Problem] = []
    waiting: list[str] = []
    obstacle = None
    if earlier := [path for path in contents if path not in fresh]:
        position = repo.position()
        if position.operation:
            waiting = _postpone(workspace, position, to_write, earlier, message)
            obstacle = obstacle_at(position)
        conflicts = _prepare_to_replace(workspace, position, to_write, earlier, is_edit=is_edit)
    was_on = workspace.commit_mode is CommitMode.ON  # The write that turns commits off is itself committed.
    _write(workspace, to_write)
    mode = CommitMode.ON if was_on else workspace.commit_mode
    request = CommitRequest(list(to_write), message, mode=mode, fresh=fresh, restored=restored)
    committed = commit_paths(workspace.trees, request) if to_write else Committed()
    committed.conflicts = conflicts
    if waiting:
        committed.postponed = waiting
        committed.obstacle = obstacle
    return committed


def commit(workspace: Workspace, *, agent: str = "", automatic: bool = False, catch_up: bool = False) -> Committed:
    """Commit what was edited by hand, as one commit.

    An `automatic` commit follows `commit`, keeps out of a folder that is not ours, and runs no tracked program.
    """
    workspace.repo.is_unattended = automatic
    if automatic:
        if not (workspace.exists and init.is_ours(workspace)):
            return Committed()
        if program := tracked_program_in_use(workspace.repo):
            return Committed(obstacle=Obstacle(Cause.TRACKED_PROGRAM, program))
    mode = workspace.commit_mode if automatic else CommitMode.ON
    return hand_edits(workspace, agent=agent, mode=mode, catch_up=catch_up)


def show_to_siblings(workspace: Workspace) -> None:
    """Let the other worktrees find what was edited by hand here, also once this one is gone."""
    repo = workspace.repo
    if not (workspace.exists and init.is_ours(workspace)) or tracked_program_in_use(repo):
        return
    with write_lock(workspace):
        position = repo.position()
        paths = [path for path in worktree.changed(repo) if layout.kind_of(path)]
        ready = screen_files(repo, paths, workspace.trees.some_files(position.head, paths)).ready
        versions = {path: Entry(FILE, repo.write_blob(data, path)) for path, data in ready.items() if data}
        text = Message("keep what was edited").text()
        if commands := worktree_refs.import_commands(repo, position, versions, text, is_committed=False):
            fast_import(repo, commands)


def hand_edits(
    workspace: Workspace, paths: Sequence[str] = (), *, agent: str = "", mode: CommitMode, catch_up: bool = False
) -> Committed:
    """Of `paths`, or of the whole store. See `commit_edits`."""
    with writing(workspace) as earlier:
        if not workspace.repo.is_writable():
            return Committed(obstacle=Obstacle(Cause.READ_ONLY))
        committed = commit_edits(workspace.trees, CommitRequest(paths, agent=agent, mode=mode), catch_up=catch_up)
    workspace.notice(committed.paths)
    return committed.after(earlier)


def _write(workspace: Workspace, contents: Contents) -> None:
    for path in workspace.options.progress(contents, len(contents), "Writing"):
        worktree.put(workspace.repo, path, contents[path], durable=len(contents) < _MOST_FILES_TO_FSYNC)
    workspace.notice(contents)


def _prepare_to_replace(
    workspace: Workspace, position: Position, contents: Contents, paths: list[str], *, is_edit: bool
) -> list[Problem]:
    """Keep a copy of uncommitted text that would go, and move any edit of an outdated file onto HEAD's version."""
    repo = workspace.repo
    paths = [path for path in paths if path in contents]
    if not paths:
        return []
    changed = worktree.changed(repo, paths)
    committed = workspace.trees.some_files(position.head, paths)
    _require_checked_out(workspace, [path for path in paths if path in committed and path not in changed])
    outdated = find_outdated(workspace.trees, position.head, changed) if is_edit else {}
    conflicts = []
    for path, file in outdated.items():
        data = contents[path]
        if data is None or path not in committed:
            continue
        if merged := merge_text(path, file.base or b"", data, repo.read(committed[path].oid)):
            contents[path] = merged.data
            conflicts += merged.conflicts
    # Git does not list a file that it is told to ignore.
    uncommitted = [path for path in paths if path in changed or path not in committed]
    local_copies.keep_what_is_replaced(repo, {path: contents[path] for path in uncommitted})
    return conflicts


def _require_checked_out(workspace: Workspace, unchanged: list[str]) -> None:
    for path in unchanged:
        if not (workspace.root / path).exists():
            raise KcpgitError(f"{path} is outside your sparse checkout; run `git sparse-checkout add {STORE}` first.")


def _postpone(
    workspace: Workspace, position: Position, contents: Contents, paths: list[str], message: Message
) -> list[str]:
    """Take those of `paths` out of `contents` that git tracks or may be about to bring, and return them."""
    repo = workspace.repo
    tracked = set(repo.tracked_files(STORE))
    paths = [path for path in paths if not records.is_record(path)]
    paths = [path for path in paths if path in tracked or not (workspace.root / path).exists()]
    waiting = postponed.load(repo.checkout)
    versions: dict[str, Entry] = {}
    for path in paths:
        base = worktree.read(repo, path) or b""
        data = contents.pop(path)
        earlier = waiting.get(path)
        if data is not None and earlier and earlier.data is not None:
            merged = merge_text(path, earlier.base, earlier.data, data)
            if merged and not merged.conflicts:  # Otherwise the later word counts.
                data = merged.data
        fit_for_git = None if data is None else screen(path, data, [base]).data
        blob = "" if fit_for_git is None else repo.write_blob(fit_for_git)
        waiting[path] = Postponed(base, data, message.summary, blob)
        if blob:
            versions[path] = Entry(FILE, blob)
    postponed.save(repo.checkout, waiting)
    back_up(repo, position, versions, message)
    return paths


def _apply_postponed(workspace: Workspace) -> Committed:
    repo = workspace.repo
    waiting = postponed.load(repo.checkout)
    if not waiting or repo.position().operation or not repo.is_writable():
        return Committed()
    contents: Contents = {}
    conflicts = []
    for path, change in waiting.items():
        present = worktree.read(repo, path)
        if present in (None, change.base):
            contents[path] = change.data
        elif change.data is not None:  # A deletion gives way to an edit.
            contents[path] = change.data
            if merged := merge_text(path, change.base, present or b"", change.data):
                contents[path] = merged.data
                conflicts += merged.conflicts
    summaries = list(dict.fromkeys(change.summary for change in waiting.values()))
    committed = save(workspace, contents, Message(summaries[0], summaries[1:]))
    committed.conflicts += conflicts
    postponed.save(repo.checkout, {})
    return committed
