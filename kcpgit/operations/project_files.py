"""`index-project`: describing each tracked file, so that a search can list it."""

from kcpgit.operations.workspace import Workspace
from kcpgit.search.project_files import ProjectFiles


def index(workspace: Workspace) -> dict[str, int]:
    workspace.require_store()
    tracked = workspace.repo.tracked_files()
    ignored = workspace.repo.ignored(tracked)
    wanted = [path for path in tracked if path not in ignored]
    return ProjectFiles(workspace.checkout).update(wanted, workspace.options.progress)
