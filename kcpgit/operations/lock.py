"""Being the only writer of a store, among threads and among processes."""

import contextlib
import threading
from collections.abc import Iterator

from kcpgit.errors import KcpgitError
from kcpgit.git import checkout, locks
from kcpgit.git.outcomes import Committed
from kcpgit.operations.workspace import Workspace


@contextlib.contextmanager
def write_lock(workspace: Workspace) -> Iterator[Committed]:
    """Finish or undo what an interrupted run left, and give any commit that this makes. It can be taken twice."""
    if workspace.options.at:
        raise KcpgitError("The memory of a past commit cannot be changed; `kcpgit restore ID --at REV` copies from it.")
    workspace.require_known_format()
    with workspace.thread_lock:
        if workspace.holds_write_lock:
            yield Committed()
            return
        is_writable = workspace.repo.is_writable()
        with locks.writing(workspace.repo) if is_writable else locks.writing_outside_git(workspace.repo):
            workspace.writing_thread = threading.get_ident()
            try:
                yield checkout.recover(workspace.trees) if is_writable else Committed()
            finally:
                workspace.writing_thread = None
