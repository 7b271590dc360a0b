"""Starting a sync or a fetch in the background. Hooks call this, so it loads none of the code that syncs."""

import contextlib

from kcpgit import background
from kcpgit.errors import KcpgitError
from kcpgit.operations.workspace import Workspace
from kcpgit.sync import fetch_schedule


def start(workspace: Workspace) -> None:
    """Each store has a job of its own, so that none waits for another's remote."""
    stores = [workspace]
    with contextlib.suppress(KcpgitError):
        if not workspace.label:
            stores += [workspace.personal(), *workspace.links()]
    for store in stores:
        with contextlib.suppress(KcpgitError, OSError):
            if _syncs_by_itself(store):
                start_job(store)


def start_job(workspace: Workspace) -> None:
    root = (workspace.project or workspace).checkout.root
    where = ["--global"] if workspace.is_personal else ["--store", root]
    if workspace.project:
        where += ["--link", workspace.link]
    background.start("kcpgit", *where, "sync", "--background", cwd=root)


def start_fetch(workspace: Workspace) -> None:
    """For the project and its links. A store that syncs by itself needs none."""
    with contextlib.suppress(KcpgitError, OSError):
        if not workspace.settings["sync.fetch"]:
            return
        for store in [workspace, *workspace.links()]:
            is_due = store.exists and fetch_schedule.is_due(store.checkout)
            if is_due and store.repo.remotes() and not _syncs_by_itself(store):
                fetch_schedule.save_start(store.checkout)
                background.start("kcpgit.hooks.fetch_job", cwd=store.checkout.root)


def _syncs_by_itself(workspace: Workspace) -> bool:
    """Unless it is set, `sync.auto` is off in a project and on in the other stores. A link follows its project's."""
    if not (workspace.project or (workspace.exists and workspace.repo.remotes())):
        return False
    for store in filter(None, [workspace.project, workspace]):
        if "sync.auto" in store.settings.origins:
            return bool(store.settings["sync.auto"])
    return bool(workspace.label)
