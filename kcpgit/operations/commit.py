"""Getting files into the store and into git: the path that every write takes."""

import contextlib
from collections.abc import Collection, Iterator, Mapping

from kcpgit.errors import KcpgitError
from kcpgit.git import worktree
from kcpgit.git.commit import Committed
from kcpgit.git.commit_edits import commit_edits, commit_paths
from kcpgit.git.messages import Message
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE
from kcpgit.operations import init, read
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace

_MOST_FILES_TO_FSYNC = 100


@contextlib.contextmanager
def writing(workspace: Workspace) -> Iterator[None]:
    """Make sure that there is a store, and be its only writer."""
    init.start_if_personal(workspace)
    workspace.require_store()
    with write_lock(workspace):
        yield


def save(
    workspace: Workspace, contents: Mapping[str, bytes | None], message: Message, fresh: Collection[str] = ()
) -> Committed:
    """Write these files (None deletes one), and commit them. `fresh` are names that no commit can have held.

    The caller is `writing`, and has taken the secrets out.
    """
    for path, data in contents.items():
        worktree.on_disk(workspace.repo, path)
        if data and len(data) > MAX_BYTES:
            raise KcpgitError(f"That cannot be saved: {TOO_LARGE}.")
    worktree.keep_uncommitted(workspace.trees, [path for path in contents if path not in fresh])
    was_enabled = workspace.settings["commit"]  # The write that turns commits off is itself committed.
    for path in workspace.options.progress(contents, len(contents), "Writing"):
        worktree.put(workspace.repo, path, contents[path], durable=len(contents) < _MOST_FILES_TO_FSYNC)
    read.invalidate(workspace, contents)
    enabled = was_enabled or workspace.settings["commit"]
    return commit_paths(workspace.trees, list(contents), message, enabled=enabled, fresh=fresh)


def hand_edits(workspace: Workspace, *, agent: str = "", automatic: bool = False) -> Committed:
    """Commit what was edited by hand, as one commit. An `automatic` commit respects `commit: off`."""
    with writing(workspace):
        enabled = workspace.settings["commit"] or not automatic
        return commit_edits(workspace.trees, None, enabled=enabled, agent=agent)
