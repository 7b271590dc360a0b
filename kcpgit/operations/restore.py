"""The past of the store: its log, earlier versions, and bringing one back.

Where an id is asked for, an agent's name stands for its page.
"""

import contextlib
import os
from collections.abc import Sequence
from typing import Any, NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import log as git_log
from kcpgit.git import lost, records, uncommitted_versions, worktree
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.history_db import Change
from kcpgit.git.item_state import WHOLE_FILE
from kcpgit.git.lost import LostVersion
from kcpgit.git.merge_text import merge_text
from kcpgit.git.messages import Message, about
from kcpgit.memory import dates, items, layout, parse
from kcpgit.memory.model import LINK_KEYS, Memory, Saved
from kcpgit.memory.redact import redact
from kcpgit.memory.write import edited
from kcpgit.operations import commit, digests, read, write
from kcpgit.operations.workspace import Workspace
from kcpgit.sync.withdrawn import forget_everywhere

_SHOWN_CHARACTERS = 100


class _Wanted(NamedTuple):
    path: str
    data: bytes
    only: frozenset[str] = frozenset()
    """For a page, the items to take from this version. Without any, the version replaces the file."""
    was_deleted: bool = False


def log(workspace: Workspace, id: str | None, limit: int, diffs: bool) -> list[git_log.LogEntry]:
    if id:
        workspace = _owner_even_if_deleted(workspace, id)
    workspace = workspace.for_upkeep()
    workspace.require_store()
    with HistoryCache(workspace.repo) as cache:
        paths = _paths_of(workspace, cache, id) if id else []
        return git_log.entries(cache, paths, limit, diffs=diffs)


def list_lost(workspace: Workspace, since: float = 0, *, only_by_accident: bool = False) -> list[dict[str, Any]]:
    workspace.require_store()
    with HistoryCache(workspace.repo) as cache:
        versions = lost.find(workspace.trees, cache, since)
    if only_by_accident:
        versions = [version for version in versions if not version.was_replaced_on_purpose]
    return [
        {"version": version.name, "path": version.path, "date": dates.from_unix(version.time), "text": _text(version)}
        for version in versions
    ]


def list_uncommitted(workspace: Workspace, id: str) -> list[dict[str, Any]]:
    """Each has its `diff` from the last commit before it."""
    workspace = _owner_even_if_deleted(workspace, id)
    workspace.require_store()
    repo = workspace.repo
    with HistoryCache(repo) as cache:
        paths = _paths_of(workspace, cache, id)
        commits = cache.for_tips(repo.head()).changes_across_renames(paths)
        versions = uncommitted_versions.find(cache, paths)
    listed = []
    for version in versions:
        earlier = [change.new for change in commits if change.new and version.follows(change)]
        diff = git_log.diff_of(paths[0], repo.read(earlier[-1]) if earlier else b"", version.data)
        date = dates.from_unix(version.time)
        listed.append({"version": version.name, "date": date, "is_on_disk": version.is_on_disk, "diff": diff})
    return listed


def authors(workspace: Workspace, paths: Sequence[str]) -> dict[str, str]:
    return git_log.first_authors(workspace.repo, paths) if paths else {}


def restore(workspace: Workspace, id: str, at: str | None) -> Saved:
    for store in (workspace, *workspace.links()):
        if store.exists and not at and (digest := digests.restore(store, id)):
            return digest
    workspace = _owner_even_if_deleted(workspace, id)
    write.start_store_for(workspace, id)
    with commit.writing(workspace):
        with HistoryCache(workspace.repo) as cache:
            wanted = _version_at(workspace, cache, id, at) if at else _version_to_restore(workspace, cache, id)
            path, data = _contents(workspace, wanted)
            links = _links_back(workspace, cache, path, data) if wanted.was_deleted and not wanted.only else {}
        title = parse.title_of(path, data)
        restored = wanted.only or ({WHOLE_FILE} if wanted.was_deleted else set())
        message = Message(about("restore", title))
        committed = commit.save(workspace, {path: data, **links}, message, restored=restored, is_edit=bool(wanted.only))
        forget_everywhere(workspace.repo, path)
    if layout.kind_of(path) in ("memory", "session"):
        return write.saved_file(workspace, path, data, "restored", committed)
    bullets = parse.read_redacted(path, data) if layout.kind_of(path) else []
    named = next((bullet for bullet in bullets if wanted.only and bullet.id.startswith(id)), None)
    return write.saved_as(named or Memory(id, path, title=title), "restored", committed)


def _owner_even_if_deleted(workspace: Workspace, id: str) -> Workspace:
    owner = write.owner_of(workspace, id)
    if not workspace.links():
        return owner
    for store in (owner, *workspace.links()):
        with contextlib.suppress(KcpgitError):
            store.require_store()
            with HistoryCache(store.repo) as cache:
                _paths_of(store, cache, id)
            return store
    return owner


def _contents(workspace: Workspace, wanted: _Wanted) -> tuple[str, bytes]:
    """The file to write."""
    path, data = wanted.path, wanted.data
    present = worktree.read(workspace.repo, path)
    if present is None:
        return path, data
    if wanted.only:
        if wanted.only <= items.items_of(path, present):
            return path, present
        merged = merge_text(path, items.without(path, data, wanted.only), present, data)
        return path, merged.data if merged else data
    if wanted.was_deleted and records.id_of(path, present) != records.id_of(path, data):
        return f"{path.removesuffix('.md')}-restored.md", data  # Another memory has taken its name.
    return path, data


def _lookup(workspace: Workspace, id: str) -> Memory | None:
    """The page or the memory that `id` names, unless it is a deleted memory."""
    with contextlib.suppress(KcpgitError):
        page = layout.find_page(workspace.root, id)
        if os.path.exists(workspace.root / page) or workspace.repo.has_ever_held(page):
            return Memory(id, page, kind="page")
    with contextlib.suppress(NotFoundError):
        return read.get(workspace, id)
    return None


def _paths_of(workspace: Workspace, cache: HistoryCache, id: str) -> list[str]:
    """A memory's path, then those that it had before it was renamed."""
    found = _lookup(workspace, id)
    path = found.path if found else git_log.last_version(cache, id).path
    cache.load(workspace.repo.head())
    return [path, *sorted(cache.names_of(path) - {path})]


def _version_at(workspace: Workspace, cache: HistoryCache, id: str, at: str) -> _Wanted:
    """`at` is a commit, or the name of an uncommitted version."""
    paths = _paths_of(workspace, cache, id)
    for version in uncommitted_versions.find(cache, paths):
        if version.name == at:
            return _Wanted(paths[0], version.data, was_deleted=not _lookup(workspace, id))
    then = workspace.trees.some_files(workspace.repo.commit_named(at), paths)
    for path in paths:
        if path in then:
            return _Wanted(paths[0], workspace.repo.read(then[path].oid), was_deleted=not _lookup(workspace, id))
    raise NotFoundError(f"{id} was not in the store at {at}; `kcpgit log {id}` lists its versions.")


def _version_to_restore(workspace: Workspace, cache: HistoryCache, id: str) -> _Wanted:
    found = _lookup(workspace, id)
    if found is None:
        return _named_lost_version(workspace, cache, id) or _last_version(cache, id)
    if found.source == "remote":
        data = workspace.repo.read(workspace.source.fetched.file_of(found).blob)
        only = [items.bullet_items(found.path, data)[found.id]] if found.kind == "bullet" else []
        return _Wanted(found.path, data, frozenset(only))
    return _previous_version(workspace, cache, id, found.path)


def _last_version(cache: HistoryCache, id: str) -> _Wanted:
    """A bullet comes back with the sub-bullets that went with it."""
    former = git_log.last_version(cache, id)
    only = items.with_sub_bullets(former.path, former.data, former.item) if former.item else frozenset()
    return _Wanted(former.path, former.data, only, was_deleted=True)


def _named_lost_version(workspace: Workspace, cache: HistoryCache, id: str) -> _Wanted | None:
    """`id` is its name in the list, or the name of an agent whose page never reached a branch."""
    pages = []
    with contextlib.suppress(KcpgitError):
        pages.append(layout.page_path(id))
    versions = lost.find(workspace.trees, cache)
    return next((_from_lost(version) for version in versions if version.name == id or version.path in pages), None)


def _from_lost(version: LostVersion) -> _Wanted:
    """A page gets its lost bullets back, and keeps those that it has gained since."""
    only = version.items if layout.kind_of(version.path) == "page" else frozenset()
    return _Wanted(version.path, version.data, only)


def _previous_version(workspace: Workspace, cache: HistoryCache, id: str, path: str) -> _Wanted:
    """What was lost since the last commit of the file, or else the last committed version that differs."""
    repo = workspace.repo
    paths = _paths_of(workspace, cache, id)
    changes = cache.for_tips(repo.head()).changes_across_renames(paths)
    last_changed = changes[-1].time if changes else 0
    for version in lost.find(workspace.trees, cache, last_changed - git_log.MOMENT, path):
        return _from_lost(version)
    for change in reversed(changes):
        if change.new and not worktree.holds(repo, path, change.new):
            return _Wanted(path, repo.read(change.new))
    raise KcpgitError(f"{id} is here, and has no earlier version; there is nothing to restore.")


def _text(version: LostVersion) -> str:
    """The start of what only this version holds, without its secrets."""
    others = items.items_of(version.path, version.data) - version.items
    with contextlib.suppress(KcpgitError):
        shown = items.without(version.path, version.data, others)
        text = parse.parts_of(shown).body if layout.kind_of(version.path) else files.decode(shown).text
        whole = redact(files.decode(version.data).text).text
        lines = [line for line in text.splitlines() if line.strip() and not line.startswith("#") and line in whole]
        return parse.shorten(" ".join(lines), _SHOWN_CHARACTERS) or "(hidden text)"
    return "(not text)"


def _links_back(workspace: Workspace, cache: HistoryCache, path: str, data: bytes) -> dict[str, bytes]:
    """The files whose links to this memory went when it was deleted, with those links again."""
    deletions = [change for change in cache.changes_to(path) if not change.new]
    if not deletions:
        return {}
    relinked = {}
    for change in cache.db.changes_in(deletions[-1].commit):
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
    missing = [key for key in LINK_KEYS if id in getattr(was, key) and id not in getattr(now, key)]
    if not missing:
        return None
    return edited(present, {key: [*getattr(now, key), id] for key in missing})
