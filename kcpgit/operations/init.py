"""`init`: starting a store, or adopting one that was made by hand."""

import os
from pathlib import Path

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.git import driver, worktree
from kcpgit.git.commit import Committed
from kcpgit.git.commit_edits import commit_edits
from kcpgit.git.messages import Message
from kcpgit.git.repo import create_repository
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE

_TEMPLATES = {"README.md": "README.md", "config.yaml": "config.yaml", ".gitattributes": "gitattributes"}


def init(workspace: Workspace, lang: str | None = None) -> Committed:
    checkout, repo, trees = workspace.checkout, workspace.repo, workspace.trees
    if workspace.is_personal and not os.path.exists(os.path.join(checkout.git_dir, "HEAD")):
        create_repository(checkout.root)
    if os.path.lexists(checkout.store) and not checkout.has_store:
        raise KcpgitError(f"{STORE} is a file or a symlink; move it away, then run `kcpgit init` again.")
    repo.require_usable()
    os.makedirs(checkout.store, exist_ok=True)
    with write_lock(workspace):
        for name in _TEMPLATES:
            if not os.path.lexists(os.path.join(checkout.store, name)):
                worktree.put(repo, f"{STORE}/{name}", _starting_file(name, lang))
        driver.set_up(repo, repo.config())
        is_in_git = trees.memory(trees.of(repo.head()))
        message = None if is_in_git else Message("start the store")
        return commit_edits(trees, message, enabled=workspace.settings["commit"])


def start_if_personal(workspace: Workspace) -> None:
    """The personal store needs no `init`: its first write starts it."""
    if workspace.is_personal and not workspace.exists:
        init(workspace)


def _starting_file(name: str, lang: str | None) -> bytes:
    data = Path(places.bundled("templates"), "store", _TEMPLATES[name]).read_bytes()
    if lang and name == "config.yaml":
        data += f"lang: {lang}\n".encode()
    return data
