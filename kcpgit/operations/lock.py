"""Being the only writer of a store, among threads and among processes."""

import contextlib
from collections.abc import Iterator

from kcpgit.errors import KcpgitError
from kcpgit.git import locks, worktree
from kcpgit.operations.workspace import Workspace


@contextlib.contextmanager
def write_lock(workspace: Workspace) -> Iterator[None]:
    """A thread that holds the lock may take it again."""
    if workspace.options.at:
        raise KcpgitError("The memory of a past commit cannot be changed; `kcpgit restore ID --at REV` copies from it.")
    workspace.require_known_format()
    with workspace.thread_lock:
        if workspace.holds_write_lock:
            yield
            return
        with locks.writing(workspace.repo):
            workspace.holds_write_lock = True
            try:
                with contextlib.suppress(KcpgitError):
                    worktree.catch_up_after_reset(workspace.trees)
                yield
            finally:
                workspace.holds_write_lock = False
