"""Committing the store's files as they are on disk, except those that must not enter git."""

from collections.abc import Collection, Sequence

from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.git.commit import Committed, commit_files, describe_edits
from kcpgit.git.messages import Message
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Trees
from kcpgit.memory.commit_checks import hazards
from kcpgit.memory.model import MAX_BYTES


def commit_edits(trees: Trees, message: Message | None, *, enabled: bool, agent: str = "") -> Committed:
    """Commit everything in the store that differs from HEAD."""
    states = worktree.changed(trees.repo)
    settled = worktree.settle_conflicts(trees.repo, states)
    if settled:
        states = worktree.changed(trees.repo)
    committed = commit_paths(trees, list(states), message, enabled=enabled, agent=agent)
    committed.settled = settled
    return committed


def commit_paths(
    trees: Trees,
    paths: Sequence[str],
    message: Message | None,
    *,
    enabled: bool,
    fresh: Collection[str] = (),
    agent: str = "",
) -> Committed:
    """Without a `message`, one is made from the edits."""
    repo = trees.repo
    held = held_back(repo, paths)
    tree = trees.of(repo.head())
    new = [path for path in paths if path not in held and not trees.find(tree, path)]
    if new:
        held |= dict.fromkeys(repo.ignored(new), "git is told to ignore it; change that rule")
    ready = [path for path in paths if path not in held]
    if not ready:
        return Committed(held=held)
    message = message or describe_edits(trees, tree, ready)._replace(agent=agent)
    committed = commit_files(trees, ready, message, fresh=fresh, enabled=enabled)
    committed.held = held
    return committed


def held_back(repo: Repo, paths: Collection[str]) -> dict[str, str]:
    """Those of `paths` that must not be committed, each with its reason."""
    return {path: reason for path in paths if (reason := _reason_to_hold(repo, path))}


def _reason_to_hold(repo: Repo, path: str) -> str:
    if path.endswith("/"):
        return "it is a repository of its own; move it out of the store"
    try:
        data = worktree.read(repo, path, MAX_BYTES + 1)
    except KcpgitError:
        return "it is a symlink, or has a name that is not safe everywhere; replace it with an ordinary file"
    except OSError as error:
        return f"it cannot be read ({error.strerror})"
    return next((hazard.reason for hazard in hazards(data or b"")), "")
