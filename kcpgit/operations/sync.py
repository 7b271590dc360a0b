"""`sync`: exchanging memory with the remote, now or in the background."""

import contextlib

from kcpgit import background as background_jobs
from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.git.commit import Committed
from kcpgit.memory.dates import now
from kcpgit.operations import commit, init, read
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace
from kcpgit.sync.report import SyncReport
from kcpgit.sync.run import Sync
from kcpgit.sync.status import last_sync_path

_MOST_LISTED = 20


def sync(workspace: Workspace, *, dry_run: bool, background: bool, republish: bool) -> SyncReport:
    init.start_if_personal(workspace)
    run = Sync(
        workspace.trees,
        workspace.settings,
        lambda: write_lock(workspace),
        lambda: _commit_pending(workspace, dry_run),
        dry_run=dry_run,
        background=background,
        republish=republish,
    )
    try:
        report = run.run()
    except KcpgitError as error:
        if background:  # Nobody is watching, so `status` shows it.
            files.save_json(last_sync_path(workspace.checkout), {"error": str(error)})
        raise
    if not dry_run and not report.waiting:
        workspace.require_store()
        read.invalidate(workspace, [item.path for item in report.received])
        files.save_json(last_sync_path(workspace.checkout), {"at": now()})
    return report


def start_in_background(workspace: Workspace) -> None:
    with contextlib.suppress(KcpgitError, OSError):
        if _syncs_by_itself(workspace):
            where = ["--global"] if workspace.is_personal else ["--store", workspace.checkout.root]
            background_jobs.start("kcpgit", "sync", "--background", *where, cwd=workspace.checkout.root)
        if not workspace.is_personal:
            start_in_background(workspace.personal())


def _syncs_by_itself(workspace: Workspace) -> bool:
    """`sync.auto` is off by default in a project, and on in the personal store."""
    if not workspace.exists:
        return False
    in_force = workspace.settings
    wanted = in_force["sync.auto"] if "sync.auto" in in_force.origins else workspace.is_personal
    return bool(wanted and workspace.repo.remotes())


def _commit_pending(workspace: Workspace, dry_run: bool) -> Committed:
    if not workspace.exists:
        return Committed()
    committed = Committed() if dry_run else commit.hand_edits(workspace, automatic=True)
    commits = workspace.settings["commit"]
    if dry_run or not commits:
        pending = [path for path in worktree.changed(workspace.repo) if path not in committed.held]
        why = "Would first commit and send" if commits else "Not sent until you commit it"
        committed.remarks += [f"{why}: {path}" for path in pending[:_MOST_LISTED]]
    return committed
