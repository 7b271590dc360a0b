"""The past of the store: its log, earlier versions, and bringing one back.

Where an id is asked for, an agent's name stands for its page.
"""

import contextlib
import os

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import log as git_log
from kcpgit.git import worktree
from kcpgit.git.history import Past
from kcpgit.git.history_cache import Change
from kcpgit.git.messages import Message, about
from kcpgit.memory import layout, parse
from kcpgit.memory.model import Memory, Saved
from kcpgit.memory.write import edited
from kcpgit.operations import agents, commit, read, write
from kcpgit.operations.sources import RemoteSource
from kcpgit.operations.workspace import Workspace
from kcpgit.sync.withdrawn import forget_everywhere


def log(workspace: Workspace, id: str | None, limit: int, diffs: bool) -> list[git_log.LogEntry]:
    if id:
        workspace = write.owner_of(workspace, id)
    workspace.require_store()
    with Past(workspace.repo) as past:
        paths = _paths_of(workspace, past, id) if id else []
        return git_log.entries(past, paths, limit, diffs=diffs)


def restore(workspace: Workspace, id: str, at: str | None) -> Saved:
    workspace = write.owner_of(workspace, id)
    with commit.writing(workspace), Past(workspace.repo) as past:
        found = _lookup(workspace, id)
        if found and found.source == "remote" and found.kind == "bullet" and not at:
            return write.saved_as(found, "restored", agents.note(workspace, found.agent, found.content, found.category))
        path, data = _version_to_restore(workspace, past, id, found, at)
        links = {}
        if found is None:
            if os.path.lexists(workspace.root / path):  # Another memory has taken its name.
                path = f"{path.removesuffix('.md')}-restored.md"
            links = _links_back(workspace, past, path, data)
        title = parse.title_of(path, data)
        committed = commit.save(workspace, {path: data, **links}, Message(about("restore", title)))
        forget_everywhere(workspace.repo, path)
    if layout.kind_of(path) == "page":
        return write.saved_as(Memory(id, path, title=title), "restored", committed)
    return write.saved_file(workspace, path, data, "restored", committed)


def _lookup(workspace: Workspace, id: str) -> Memory | None:
    """The page or the memory that `id` names, unless it is a deleted memory."""
    with contextlib.suppress(KcpgitError):
        page = layout.find_page(workspace.root, id)
        if os.path.exists(workspace.root / page) or workspace.repo.has_ever_held(page):
            return Memory(id, page, kind="page")
    with contextlib.suppress(NotFoundError):
        return read.get(workspace, id)
    return None


def _paths_of(workspace: Workspace, past: Past, id: str) -> list[str]:
    """A memory's path, then those that it had before it was renamed."""
    found = _lookup(workspace, id)
    path = found.path if found else git_log.last_version(past, id)[0]
    past.learn(workspace.repo.head())
    return [path, *sorted(past.lineage(path) - {path})]


def _version_to_restore(
    workspace: Workspace, past: Past, id: str, found: Memory | None, at: str | None
) -> tuple[str, bytes]:
    if at:
        return _version_at(workspace, past, id, at)
    if found is None:
        path, oid = git_log.last_version(past, id)
        return path, workspace.repo.read(oid)
    if found.source == "remote":
        file = RemoteSource(workspace.source, workspace.repo).file_of(found)
        return found.path, workspace.repo.read(file.blob)
    return found.path, _previous_version(workspace, past, id, found.path)


def _version_at(workspace: Workspace, past: Past, id: str, at: str) -> tuple[str, bytes]:
    tree = workspace.trees.of(workspace.repo.commit_named(at))
    paths = _paths_of(workspace, past, id)
    for path in paths:
        if entry := workspace.trees.find(tree, path):
            return paths[0], workspace.repo.read(entry.oid)
    raise NotFoundError(f"{id} was not in the store at {at}; `kcpgit log {id}` lists its versions.")


def _previous_version(workspace: Workspace, past: Past, id: str, path: str) -> bytes:
    repo = workspace.repo
    present = layout.version_of(worktree.read(repo, path) or b"")
    paths = _paths_of(workspace, past, id)
    history = past.of(repo.head())
    changes = [change for name in paths for change in history.changes(name) if change.new]
    for change in sorted(changes, key=lambda change: -change.seq):
        data = repo.read(change.new)
        if layout.version_of(data) != present:
            return data
    raise KcpgitError(f"{id} is here, and has no earlier version; there is nothing to restore.")


def _links_back(workspace: Workspace, past: Past, path: str, data: bytes) -> dict[str, bytes]:
    """The files whose links to this memory went when it was deleted, with those links again."""
    deletions = [change for change in past.ledger.changes_to(path) if not change.new]
    if not deletions:
        return {}
    relinked = {}
    for change in past.ledger.changes_in(deletions[-1].commit):
        with contextlib.suppress(KcpgitError):
            if linked := _with_link_back(workspace, change, parse.parse(path, data).id):
                relinked[change.path] = linked
    return relinked


def _with_link_back(workspace: Workspace, change: Change, id: str) -> bytes | None:
    """The file that `change` edited, with the links to `id` that it has lost since; None if it has lost none."""
    present = worktree.read(workspace.repo, change.path)
    if not (change.old and change.new and present):
        return None
    was = parse.parse(change.path, workspace.repo.read(change.old[0]))
    now = parse.parse(change.path, present)
    lost = [key for key in write.LINK_KEYS if id in getattr(was, key) and id not in getattr(now, key)]
    if not lost:
        return None
    return edited(present, {key: [*getattr(now, key), id] for key in lost})
