"""`status`: what the store holds, where it stands with the remote as last fetched, and what needs attention."""

import contextlib
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.git.commit import obstacle
from kcpgit.git.commit_edits import held_back
from kcpgit.memory.conflicts import unsettled
from kcpgit.memory.model import MAX_BYTES
from kcpgit.operations import agents, read
from kcpgit.operations.workspace import Workspace
from kcpgit.sync.status import describe


def status(workspace: Workspace) -> dict[str, Any]:
    workspace.require_store()
    in_force = workspace.settings
    changed = worktree.changed(workspace.repo)
    held = held_back(workspace.repo, changed)
    kinds = read.count_by_kind(workspace)
    return {
        "store": workspace.checkout.store,
        "format": in_force.format,
        "memories": kinds["memory"],
        "sessions": kinds["session"],
        "agents": [agent["name"] for agent in agents.list_agents(workspace)],
        "beyond": read.remote_counts(workspace),
        "branch": workspace.repo.branch(),
        "uncommitted": [path for path in changed if path not in held],
        "waiting": obstacle(workspace.trees) if changed else "",
        "held": held,
        "unreadable": read.unreadable(workspace),
        "conflicts": _unsettled_conflicts(workspace),
        "unaccepted_settings": in_force.unaccepted,
        "settings_problems": [problem.sentence for problem in in_force.problems],
        **describe(workspace.trees, in_force),
    }


def _unsettled_conflicts(workspace: Workspace) -> list[str]:
    """The files that hold both sides of a merge."""
    found = []
    for path in worktree.all_files(workspace.repo):
        with contextlib.suppress(KcpgitError, OSError):
            if unsettled(path, worktree.read(workspace.repo, path, MAX_BYTES) or b""):
                found.append(path)
    return found
