"""`status`: what the store holds, where it stands with the remote as last fetched, and what needs attention."""

import contextlib
import time
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.git import postponed, worktree
from kcpgit.git.commit import obstacle_at
from kcpgit.git.commit_edits import find_outdated
from kcpgit.git.outcomes import reasons_by_path
from kcpgit.git.refs import NoRemoteError
from kcpgit.git.repo import Position
from kcpgit.git.screening import screen_files
from kcpgit.git.worktree import Uncommitted
from kcpgit.memory.conflicts import unsettled
from kcpgit.memory.model import MAX_BYTES
from kcpgit.operations import agents, former_links, read, restore, sync, tidy
from kcpgit.operations.workspace import Workspace
from kcpgit.sync import fetch_schedule, last_sync
from kcpgit.sync.report import SyncReport

_LOST_FOR_SECONDS = 14 * 86400
"""For so long `status` mentions what is on no branch. `log --lost` lists it for good."""


def status(workspace: Workspace) -> dict[str, Any]:
    """A project without a store of its own is described by the link that it writes to, or else by its first."""
    in_force = workspace.settings
    described = workspace
    if not workspace.exists and workspace.links():
        described = workspace.for_writing() if in_force["write_to"] else workspace.links()[0]
    return _of_store(described) | {
        "links": links(workspace),
        "former_links": former_links.with_unsent_memory(workspace),
        "unaccepted_settings": in_force.unaccepted,
        "settings_problems": [problem.sentence for problem in in_force.problems],
    }


def links(workspace: Workspace) -> list[dict[str, Any]]:
    return [_of_link(workspace, linked) for linked in workspace.links()]


def _of_link(project: Workspace, linked: Workspace) -> dict[str, Any]:
    last = last_sync.load(linked.checkout)
    facts = {
        "name": linked.link,
        "url": project.settings.link_named(linked.link).url,
        "store": linked.checkout.store,
        "is_default": project.settings["write_to"] == linked.link,
        "memories": 0,
        "to_send": 0,
        "last_sync": last.at,
        "problem": last.error,
    }
    try:
        linked.require_store()
        facts["memories"] = read.count_by_kind(linked)["memory"]
        facts["to_send"] = len(_dry_run(linked).sent)
    except KcpgitError as error:
        facts["problem"] = str(error)
    return facts


def _of_store(workspace: Workspace) -> dict[str, Any]:
    workspace.require_store()
    in_force = workspace.settings
    position = workspace.repo.position()
    changed = worktree.changed(workspace.repo)
    held = _left_uncommitted(workspace, position, changed)
    obstacle = obstacle_at(position) if changed else None
    kinds = read.count_by_kind(workspace)
    plan = _dry_run(workspace)
    last = last_sync.load(workspace.checkout)
    return {
        "store": workspace.checkout.store,
        "format": in_force.format,
        "memories": kinds["memory"],
        "sessions": kinds["session"] + len(workspace.digests.alive),
        "agents": [agent["name"] for agent in agents.list_agents(workspace)],
        "beyond": read.remote_counts(workspace),
        "branch": position.branch,
        "uncommitted": [path for path in changed if path not in held],
        "waiting": str(obstacle or ""),
        "held": held,
        "postponed": list(postponed.load(workspace.checkout)),
        "lost": restore.list_lost(workspace, since=time.time() - _LOST_FOR_SECONDS, only_by_accident=True),
        "unreadable": read.unreadable(workspace),
        "conflicts": _unsettled_conflicts(workspace),
        "to_tidy": tidy.count(workspace),
        "remote": plan.remote,
        "to_send": len(plan.sent),
        "digests_to_send": plan.digests_sent,
        "to_take": len(plan.received),
        "withheld": plan.withheld,
        "last_sync": last.at,
        "sync_error": last.error or fetch_schedule.error(workspace.checkout),
    }


def _dry_run(workspace: Workspace) -> SyncReport:
    try:
        return sync.preview(workspace)
    except NoRemoteError:
        return SyncReport(remote="", branch="")


def _left_uncommitted(workspace: Workspace, position: Position, changed: dict[str, Uncommitted]) -> dict[str, str]:
    """The files that a commit would leave out, wholly or in part, each with its reason."""
    old_files = {} if position.operation else find_outdated(workspace.trees, position.head, changed)
    problems = [file.problem(path) for path, file in old_files.items() if not file.is_edited]
    screening = screen_files(workspace.repo, changed, workspace.trees.some_files(position.head, list(changed)))
    return reasons_by_path(problems + screening.held_back + screening.masked)


def _unsettled_conflicts(workspace: Workspace) -> list[str]:
    """The files that hold both sides of a merge."""
    found = []
    for path in worktree.all_files(workspace.repo):
        with contextlib.suppress(KcpgitError, OSError):
            if unsettled(path, worktree.read(workspace.repo, path, MAX_BYTES) or b""):
                found.append(path)
    return found
