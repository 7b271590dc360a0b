"""Memory in pull requests: the review, and the workflow that runs it."""

import contextlib
import os
from pathlib import Path

from kcpgit import files, places
from kcpgit.errors import KcpgitError
from kcpgit.git import refs
from kcpgit.git.review import Review, changed_code, compare
from kcpgit.memory.citations import covers
from kcpgit.memory.model import Memory
from kcpgit.operations import read
from kcpgit.operations.workspace import Workspace

WORKFLOW = ".github/workflows/kcpgit.yml"
_MOST_COMPARED = 300


def review(workspace: Workspace, base: str | None) -> Review:
    workspace.require_store()
    repo = workspace.repo
    tip = repo.commit_named(base) if base else refs.default_tip(repo, workspace.settings)
    head = repo.commit_named("HEAD")
    fork = repo.merge_base(head, tip)
    if fork is None:
        raise KcpgitError("HEAD shares no history with the base here; in a shallow clone, run `git fetch --unshallow`.")
    found = compare(workspace.trees, fork, head)
    with read.snapshot(workspace):
        for number, stub in enumerate(found.superseded):
            with contextlib.suppress(KcpgitError):
                found.superseded[number] = read.get(workspace, stub.id)
        found.near_duplicates = _near_duplicates(workspace, found.added + found.changed)
        found.stale = _made_stale(workspace, fork)
    return found


def write_workflow(workspace: Workspace) -> str:
    target = workspace.root / WORKFLOW
    if os.path.lexists(target) or not target.resolve().is_relative_to(workspace.root):
        return f"{WORKFLOW} is there already, or leads outside the repository, so it was left as it is."
    files.replace(target, Path(places.bundled("templates"), "github-workflow.yml").read_bytes())
    return f"Wrote {WORKFLOW}. Commit it, and set the repository variable KCPGIT_SOURCE to where you install from."


def _near_duplicates(workspace: Workspace, written: list[Memory]) -> list[tuple[Memory, Memory]]:
    """Each memory that the branch wrote, with each other one that says much the same. A pair is listed once."""
    pairs = []
    compared = set()
    memories = [memory for memory in written if memory.kind == "memory"]
    for new in memories[:_MOST_COMPARED]:
        compared.add(new.id)
        alike = read.same_as(workspace, new.content) + read.look_alikes(workspace, new.content)
        pairs += [(new, old) for old in alike if old.id not in compared and not old.superseded_by]
    return pairs


def _made_stale(workspace: Workspace, fork: str) -> list[Memory]:
    """The stale memories that cite code which the branch changed."""
    code = changed_code(workspace.trees, fork)
    if not code:
        return []

    def cites_changed_code(memory: Memory) -> bool:
        return any(covers(citation, file) for citation in memory.paths for file in code)

    return [memory for memory in read.citing_code(workspace) if memory.stale and cites_changed_code(memory)]
