"""Starting a sync in the background. Hooks call this, so it loads none of the code that syncs."""

import contextlib

from kcpgit import background
from kcpgit.errors import KcpgitError
from kcpgit.operations.workspace import Workspace


def start(workspace: Workspace) -> None:
    with contextlib.suppress(KcpgitError, OSError):
        if _syncs_by_itself(workspace):
            where = ["--global"] if workspace.is_personal else ["--store", workspace.checkout.root]
            background.start("kcpgit", "sync", "--background", *where, cwd=workspace.checkout.root)
        if not workspace.is_personal:
            start(workspace.personal())


def _syncs_by_itself(workspace: Workspace) -> bool:
    """`sync.auto` is off by default in a project, and on in the personal store."""
    if not workspace.exists:
        return False
    in_force = workspace.settings
    wanted = in_force["sync.auto"] if "sync.auto" in in_force.origins else workspace.is_personal
    return bool(wanted and workspace.repo.remotes())
