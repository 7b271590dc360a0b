"""`sync`: commit, fetch, take in and publish, and go round again after a lost race."""

import contextlib
import dataclasses
import os
import random
import time

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import driver, records, worktree
from kcpgit.git.commit import obstacle_at
from kcpgit.git.commit_mode import CommitMode, is_inside_git_commit
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.outcomes import Cause, Committed, ObstacleError, RaceError
from kcpgit.git.provenance import tracked_program_in_use, tracked_transport_program
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES
from kcpgit.operations import commit, init
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE
from kcpgit.settings import FORMAT, config_file
from kcpgit.sync import digests, fetch_schedule, last_sync, pull, push, staged
from kcpgit.sync.fetch import look_at_remote
from kcpgit.sync.linked_clone import follow_default_branch, merge_other_files
from kcpgit.sync.remote import LostRaceError
from kcpgit.sync.report import Note, SyncReport
from kcpgit.sync.state import SyncOptions, SyncState
from kcpgit.sync.transport import SYNCING

_ROUNDS = 12
_SECONDS_FOR_ANOTHER_SYNC = 300
_SECONDS_FOR_A_BUSY_LINK = 6
"""Its background sync may be waiting for a silent remote, which must not hold up the project's."""
_MOST_LISTED = 20


def sync(workspace: Workspace, *, dry_run: bool, background: bool, republish: bool) -> SyncReport:
    init.start_if_personal(workspace)
    if os.environ.get(SYNCING) == workspace.checkout.common_dir:  # A pre-push hook that syncs, run by a sync.
        return SyncReport(remote="the remote", branch=workspace.repo.branch())
    options = SyncOptions(dry_run, background, republish, spares_branch=background and _has_code_branch(workspace))
    patience = _SECONDS_FOR_A_BUSY_LINK if workspace.link and not background else _SECONDS_FOR_ANOTHER_SYNC
    workspace.repo.is_unattended = background
    try:
        _require_fit_to_sync(workspace, options)
        with _sync_lock(workspace, patience):
            known = set(workspace.digests.alive)
            report = _run(workspace, options)
            report.digests_received = len(workspace.digests.alive.keys() - known)
    except KcpgitError as error:
        if background:  # Nobody is watching, so `status` shows it.
            last_sync.save_failure(workspace.checkout, error)
        raise
    if not dry_run and not report.obstacle:
        workspace.require_store()
    return report


def fetch(workspace: Workspace) -> None:
    """The background fetch. It changes no branch and no file, and `status` shows its failure."""
    try:
        _require_no_tracked(tracked_transport_program(workspace.repo))
        with _sync_lock(workspace, _SECONDS_FOR_ANOTHER_SYNC), HistoryCache(workspace.repo) as cache:
            look_at_remote(workspace.trees, cache, workspace.settings, SyncOptions(background=True, fetch_only=True))
    except KcpgitError as error:
        fetch_schedule.save_failure(workspace.checkout, error)


def is_running(workspace: Workspace) -> bool:
    with contextlib.suppress(KcpgitError), _sync_lock(workspace, 0):
        return False
    return True


def preview(workspace: Workspace) -> SyncReport:
    """A dry run against the remote as it was last fetched."""
    with HistoryCache(workspace.repo) as cache:
        options = _with_settings(workspace, SyncOptions(dry_run=True))
        state = look_at_remote(workspace.trees, cache, workspace.settings, options, fetch=False)
        push.publish(state, pull.take_in(state, skip_edited=True))
        digests.send(state, only_deletions=not workspace.settings["sync.sessions"])
    return state.report


def _with_settings(workspace: Workspace, options: SyncOptions) -> SyncOptions:
    is_staged = workspace.commit_mode is CommitMode.STAGED or is_inside_git_commit(workspace.checkout)
    return dataclasses.replace(options, review=workspace.settings["sync.review"], staged=is_staged)


def _sync_lock(workspace: Workspace, patience: float) -> contextlib.AbstractContextManager[None]:
    return files.locked(os.path.join(workspace.checkout.state, "sync.lock"), timeout=patience)


def _has_code_branch(workspace: Workspace) -> bool:
    """Nothing in the background moves one, here or on the remote."""
    return not workspace.label and bool(workspace.trees.code(workspace.repo.head()))


def _require_fit_to_sync(workspace: Workspace, options: SyncOptions) -> None:
    """A clone without a store may sync, to get one from the remote. One that has left its store out may not."""
    if not workspace.exists and workspace.repo.lookup([f"HEAD:{STORE}"]) != [None]:
        workspace.require_store()
    init.require_not_foreign(workspace)
    if options.background and workspace.exists and not init.is_ours(workspace):
        raise KcpgitError(f"{STORE}/ is not a store that kcpgit started; run `kcpgit init` to have it synced.")
    if options.background:
        _require_no_tracked(tracked_program_in_use(workspace.repo) or tracked_transport_program(workspace.repo))


def _require_no_tracked(program: str | None) -> None:
    if program:
        raise KcpgitError(f"Git would run {program}, which came with the repository; run `kcpgit sync` yourself.")


def _run(workspace: Workspace, options: SyncOptions) -> SyncReport:
    committed = _commit_pending(workspace, options)
    committed.require_identity()
    options = _with_settings(workspace, options)
    earlier: SyncReport | None = None
    for attempt in range(_ROUNDS):
        with HistoryCache(workspace.repo) as cache:
            state = look_at_remote(workspace.trees, cache, workspace.settings, options)
            state.report = earlier or state.report  # What a lost round took in has been taken in.
            state.report.committed = committed
            driver.set_up(workspace.repo, state.config)
            with contextlib.suppress(LostRaceError, RaceError):
                _exchange(workspace, state)
                _note_uncommitted(workspace, state)
                return state.report
        earlier = state.report
        time.sleep(random.uniform(0, 0.1 * attempt))
    raise LostRaceError


def _exchange(workspace: Workspace, state: SyncState) -> None:
    """The write lock is never held while the remote is being waited for."""
    _require_known_format(state)
    tends_clone = workspace.link and not state.options.dry_run
    try:
        with write_lock(workspace):
            if tends_clone and (follow_default_branch(state) or merge_other_files(state)):
                raise RaceError  # The next round starts from the new head.
            pulled = _take_in(workspace, state)
    except ObstacleError as error:
        if error.obstacle.cause in (Cause.RACE, Cause.NO_IDENTITY):
            raise
        state.report.obstacle = error.obstacle
        return
    workspace.notice([*(item.path for item in state.report.received), *state.report.revived])
    push.publish(state, pulled)
    if state.options.staged:
        staged.remember_memory_ref(state)
    digests.send(state, only_deletions=not workspace.settings["sync.sessions"])
    if not state.options.dry_run:
        last_sync.save_success(workspace.checkout, pulled.head if pulled.is_complete else None)


def _require_known_format(state: SyncState) -> None:
    """A newer format may merge by other rules, so nothing of it is taken in, and nothing is pushed onto it."""
    tip = state.upstream or state.default or "HEAD"
    theirs, ours = state.repo.lookup([f"{tip}:{layout.CONFIG}", f"HEAD:{layout.CONFIG}"])
    if theirs is None or theirs == ours or state.repo.size(theirs) > MAX_BYTES:
        return
    found = config_file.format_in(state.repo.read(theirs))
    if found > FORMAT:
        raise KcpgitError(
            f"The store on {state.remote.name} has format {found}, which is newer than this kcpgit; upgrade kcpgit."
        )


def _take_in(workspace: Workspace, state: SyncState) -> pull.Pulled:
    if state.options.dry_run and (obstacle := obstacle_at(workspace.repo.position())):
        raise ObstacleError(*obstacle)
    try:
        return pull.take_in(state, skip_edited=False)
    except pull.EditedError:  # It may have been edited since the sync began.
        _commit_pending(workspace, state.options)
        return pull.take_in(state, skip_edited=True)


def _commit_pending(workspace: Workspace, options: SyncOptions) -> Committed:
    if options.dry_run or options.spares_branch or not workspace.exists:
        return Committed()
    return commit.hand_edits(workspace, mode=workspace.commit_mode, catch_up=True)


def _note_uncommitted(workspace: Workspace, state: SyncState) -> None:
    commits = workspace.settings["commit"]
    if state.options.staged or (commits and not state.options.dry_run):
        return
    held = state.report.committed.held
    pending = [path for path in worktree.changed(workspace.repo) if path not in held and not records.is_record(path)]
    for path in pending[:_MOST_LISTED]:
        state.note(Note.WOULD_COMMIT if commits else Note.NOT_COMMITTED, path=path)
