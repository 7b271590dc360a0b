"""Saving an edit of a memory that someone else may have changed since it was read."""

import contextlib

from kcpgit.errors import KcpgitError, NotFoundError, UnreadableError
from kcpgit.git import worktree
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.outcomes import announce_undeleted
from kcpgit.memory import layout, pages, parse
from kcpgit.memory.fields import Cleaner
from kcpgit.memory.merge.edits import EditConflictError, merge_field
from kcpgit.memory.model import Memory, SavedEdit
from kcpgit.operations import commit, read, settle, write
from kcpgit.operations.workspace import Workspace

MERGED = "It had changed since you read it, and both changes are kept."
_MOST_PAGE_VERSIONS = 20


def update(
    workspace: Workspace, id: str, content: str | None, fields: write.Fields, base: Memory, *, confirm: bool
) -> SavedEdit:
    """Merge what the caller changed in `base` into the memory as it is now, and save the result."""
    if not base.id.startswith(id):
        raise KcpgitError(f"The base is {base.id}, not {id}; give the memory that the edit was made from.")
    save = settle.confirm if confirm else write.update
    cleaner = Cleaner()
    edits = cleaner.fields(fields)
    if content is not None:
        edits["content"] = parse.tidy(content)
    workspace = workspace.holder_of(base)
    with commit.writing(workspace):
        current = _as_it_is_now(workspace, base)
        merged = {}
        for key, value in edits.items():
            merged[key] = merge_field(key, getattr(base, key), value, getattr(current, key))
        ours = {key: result.ours for key, result in merged.items()}
        theirs = {key: result.theirs for key, result in merged.items()}
        if ours != theirs:
            raise EditConflictError(current.path, current, ours, theirs)
        was_merged = ours != edits
        saved = save(workspace, current.id, ours.pop("content", None), ours, current.version)
    saved.notices += cleaner.notices
    if was_merged:
        saved.notices.append(MERGED)
    if any(result.has_undeleted for result in merged.values()):
        saved.notices.append(announce_undeleted(saved.path))
    return SavedEdit(**vars(saved), replaced=_replaced(current, saved, [*edits, "status"]))


def _replaced(before: Memory, after: Memory, keys: list[str]) -> write.Fields:
    return {key: getattr(before, key) for key in keys if getattr(before, key) != getattr(after, key)}


def _as_it_is_now(workspace: Workspace, base: Memory) -> Memory:
    with contextlib.suppress(NotFoundError):
        return read.get_local(workspace, base.id)
    if base.source == "remote":
        return write.editable(workspace, base.id, None)  # It says how to get a copy that can be edited.
    if reason := read.unreadable(workspace).get(base.path):
        raise UnreadableError(f"{base.path} cannot be read now: {reason}")
    data = worktree.read(workspace.repo, base.path) if layout.kind_of(base.path) else None
    if data is None:
        raise NotFoundError(f"{base.id} was deleted after it was read; `kcpgit restore {base.id}` brings it back.")
    if layout.kind_of(base.path) != "page":  # A slip in the frontmatter can cost a file its id.
        return read.get_local(workspace, layout.derived_id(base.path))
    if id := _successor_of(workspace, base, data):
        return read.get_local(workspace, id)
    raise NotFoundError(f"That line has left {base.path} since it was read; add it again if it still holds.")


def _successor_of(workspace: Workspace, bullet: Memory, page: bytes) -> str | None:
    """A bullet's id changes with its text and its heading, so it is traced from a page that held it."""
    path = bullet.path
    committed = _committed_versions(workspace, path)
    for earlier in committed:
        with contextlib.suppress(KcpgitError):
            if bullet.id in parse.block_ids(path, earlier):
                return pages.successor_of(path, bullet.id, earlier, page)

    last = committed[0] if committed else b""
    earlier = pages.with_bullet(last, bullet.content, bullet.category)  # It was never committed.
    added = pages.new_bullet(path, last, earlier)
    return pages.successor_of(path, added.id, earlier, page) if added else None


def _committed_versions(workspace: Workspace, path: str) -> list[bytes]:
    """Newest first."""
    repo = workspace.repo
    with HistoryCache(repo) as cache:
        cache.load(repo.head())
        blobs = cache.for_tips(repo.head()).versions(path)
    return [repo.read(blob) for blob in reversed(blobs[-_MOST_PAGE_VERSIONS:])]
