"""`init`: starting a store or adopting a hand-made one, and telling a store from a folder of the same name."""

import contextlib
import os
import re
from pathlib import Path

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.git import checkout, conventions, driver, refs, worktree
from kcpgit.git.commit import CommitRequest, obstacle_at
from kcpgit.git.commit_edits import commit_edits
from kcpgit.git.messages import Message
from kcpgit.git.outcomes import Committed
from kcpgit.git.ref_names import BACKUP_REF
from kcpgit.git.repo import create_repository, split_nul
from kcpgit.git.trees import changes_between
from kcpgit.memory import frontmatter
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE

_TEMPLATES = {"README.md": "README.md", "config.yaml": "config.yaml", ".gitattributes": "gitattributes"}
_MARKS = {"config.yaml": re.compile(rb"(?m)^format *: *\d"), ".gitattributes": re.compile(rb"merge=kcpgit")}
_SOURCE_FILE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kt|scala|rb|php|cs|swift|[ch]|cc|[ch]pp|exs?|lua|toml)$|/package\.json$"
)


def init(workspace: Workspace, lang: str | None = None) -> Committed:
    place, repo = workspace.checkout, workspace.repo
    if workspace.is_personal and not os.path.exists(os.path.join(place.git_dir, "HEAD")):
        create_repository(place.root)
    if os.path.lexists(place.store) and not place.has_store:
        raise KcpgitError(f"{STORE} is a file or a symlink; move it away, then run `kcpgit init` again.")
    repo.require_usable()
    _require_not_sparse(workspace)
    require_not_foreign(workspace)
    with write_lock(workspace):
        head = repo.head()
        is_in_git = bool(head and workspace.trees.stores([head])[0])
        _bring_back_from_git(workspace, head)
        os.makedirs(place.store, exist_ok=True)
        for name in _TEMPLATES:
            if not os.path.lexists(os.path.join(place.store, name)):
                worktree.put(repo, f"{STORE}/{name}", _starting_file(workspace, name, lang))
        driver.set_up(repo, repo.config())
        message = None if is_in_git else Message("start the store")
        return commit_edits(workspace.trees, CommitRequest([], message, mode=workspace.commit_mode))


def start_if_personal(workspace: Workspace) -> None:
    """The personal store needs no `init`: its first write starts it."""
    if workspace.is_personal and not workspace.exists:
        init(workspace)


def start_on_older_branch(workspace: Workspace) -> None:
    """The team has run `init`, so a branch from before that needs none to take a memory."""
    if workspace.exists or workspace.optional_checkout is None or workspace.is_personal or workspace.link:
        return
    if workspace.repo.lookup([f"HEAD:{STORE}"]) != [None] or not refs.default_has_store(workspace.repo):
        return
    if obstacle_at(workspace.repo.position()):  # Left uncommitted, the starting files would block the next checkout.
        os.makedirs(workspace.checkout.store, exist_ok=True)
    else:
        init(workspace)


def is_ours(workspace: Workspace) -> bool:
    """Whether kcpgit may commit in the folder unasked: `init` has run, or someone has saved into it by hand."""
    if _was_initialised(workspace):
        return True
    return workspace.repo.resolve(BACKUP_REF) is not None and _source_file(workspace) is None


def require_not_foreign(workspace: Workspace) -> None:
    if not _was_initialised(workspace) and (source := _source_file(workspace)):
        raise KcpgitError(
            f"{STORE}/ holds source code, such as {source}, so it is not taken for a store; use --global, "
            f"or if it is one, put `format: 1` in {STORE}/config.yaml."
        )


def _was_initialised(workspace: Workspace) -> bool:
    for name, mark in _MARKS.items():
        with contextlib.suppress(OSError, KcpgitError):
            if mark.search(worktree.read(workspace.repo, f"{STORE}/{name}", 65536) or b""):
                return True
    return False


def _source_file(workspace: Workspace) -> str | None:
    return next(filter(_SOURCE_FILE.search, worktree.all_files(workspace.repo)), None)


def _require_not_sparse(workspace: Workspace) -> None:
    rows = split_nul(workspace.repo.run("ls-files", "-tz", "--", STORE))
    if any(row.startswith("S ") and not (workspace.root / row[2:]).exists() for row in rows):
        raise KcpgitError(f"Git has {STORE}/, outside your sparse checkout; run `git sparse-checkout add {STORE}`.")


def _bring_back_from_git(workspace: Workspace, head: str | None) -> None:
    """What HEAD has and the disk lacks: the whole store if its folder is gone, and otherwise the starting files."""
    committed = workspace.trees.files(head)
    wanted = [f"{STORE}/{name}" for name in _TEMPLATES] if workspace.exists else list(committed)
    missing = {
        path: committed[path] for path in wanted if path in committed and not os.path.lexists(workspace.root / path)
    }
    checkout.replace_with(workspace.repo, changes_between({}, missing))
    require_not_foreign(workspace)


def _starting_file(workspace: Workspace, name: str, lang: str | None) -> bytes:
    """On a branch that is older than the store, the default branch's file, so that no merge can undo the team's."""
    path = f"{STORE}/{name}"
    with contextlib.suppress(KcpgitError):
        default = refs.default_tip(workspace.repo, workspace.settings)
        if entry := workspace.trees.some_files(default, [path]).get(path):
            return workspace.repo.read(entry.oid)
    data = Path(places.bundled("templates"), "store", _TEMPLATES[name]).read_bytes()
    if name != "config.yaml":
        return data
    text = data.decode()
    chosen = conventions.habits(workspace.repo) | ({"lang": lang} if lang else {})
    for key, value in chosen.items():
        text = frontmatter.set_key(text, key.split("."), value, "\n")
    return text.encode()
