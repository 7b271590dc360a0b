"""A memory file or a page as plain text: for changing its headings, or for repairing one that cannot be read."""

from kcpgit import files
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import worktree
from kcpgit.git.messages import Message
from kcpgit.git.outcomes import announce_undeleted
from kcpgit.memory import conflicts, layout, parse
from kcpgit.memory.fields import Cleaner
from kcpgit.memory.hidden_text import keep_hidden
from kcpgit.memory.lines import ended, with_lf
from kcpgit.memory.merge.edits import EditConflictError, merge_files
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE
from kcpgit.memory.redact import redact
from kcpgit.memory.write import with_text
from kcpgit.operations import commit
from kcpgit.operations.concurrent_edits import MERGED
from kcpgit.operations.settle import Rewritten, Settled
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE


def text_of(workspace: Workspace, path: str) -> str:
    return _as_shown(path, _bytes_of(_holder(workspace, path), path))


def save(workspace: Workspace, path: str, text: str, base: str) -> Settled:
    workspace = _holder(workspace, path)
    cleaner = Cleaner()
    with commit.writing(workspace):
        before = _bytes_of(workspace, path)
        current = _as_shown(path, before)
        edited = ended(with_lf(text))
        merged = merge_files(path, base.encode(), edited.encode(), current.encode())
        if merged.is_conflict:
            raise EditConflictError(path, current, {"text": merged.ours.decode()}, {"text": merged.theirs.decode()})
        after = keep_hidden(before, with_text(before, cleaner.content(merged.ours.decode())))
        try:
            parse.read_all(path, after)
        except KcpgitError as error:
            raise KcpgitError(f"That was not saved, since it could not be read again: {error}.") from None
        saved = _replace(workspace, path, Rewritten(before, after), "update", "Saved")
    saved.notices += cleaner.notices
    if merged.ours != edited.encode():
        saved.notices.append(MERGED)
    if merged.has_undeleted:
        saved.notices.append(announce_undeleted(path))
    return saved


def delete(workspace: Workspace, path: str) -> Settled:
    workspace = workspace.for_upkeep()
    with commit.writing(workspace):
        return _replace(workspace, path, Rewritten(_bytes_of(workspace, path), None), "delete", "Deleted")


def _holder(workspace: Workspace, path: str) -> Workspace:
    """A linked store that takes the writes has the agents' pages."""
    linked = workspace.for_writing()
    return linked if (linked.root / path).exists() else workspace


def _replace(workspace: Workspace, path: str, file: Rewritten, verb: str, past_tense: str) -> Settled:
    name = path.removeprefix(f"{STORE}/")
    committed = commit.save(workspace, {path: file.after}, Message(f"{verb} {name}"))
    return Settled(f"{past_tense} {name}", committed.commit, committed.notices, {path: file}, link=workspace.link)


def _bytes_of(workspace: Workspace, path: str) -> bytes:
    """Settings and manifests are left to `kcpgit config` and an editor, since they can loosen a safeguard."""
    is_memory = layout.kind_of(path) or conflicts.is_rival_copy(path)
    data = worktree.read(workspace.repo, path) if is_memory else None
    if data is None:
        raise NotFoundError(f"There is no memory or page at {path}; give its path from the repository's root.")
    return data


def _as_shown(path: str, data: bytes) -> str:
    if len(data) > MAX_BYTES:
        raise KcpgitError(f"{path} cannot be shown: {TOO_LARGE}.")
    try:
        text = files.decode(data).text
    except KcpgitError as error:
        raise KcpgitError(f"{path} cannot be shown: {error}.") from None
    return with_lf(redact(text, keep_harmless=True).text)
