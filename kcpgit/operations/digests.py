"""Saving, changing and deleting the digests on their own ref. None of it touches a branch or a file."""

from collections.abc import Collection
from typing import Any

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError
from kcpgit.git import digest_ref, kept_digests
from kcpgit.git.digest_ref import Revision
from kcpgit.git.messages import Message, about
from kcpgit.git.outcomes import reasons_by_path
from kcpgit.git.repo import GitError
from kcpgit.memory import dates, layout, parse
from kcpgit.memory.commit_checks import screen
from kcpgit.memory.fields import Cleaner
from kcpgit.memory.model import RULE_KEYS, Memory, Saved
from kcpgit.memory.write import edited, render
from kcpgit.operations import init, projects, read
from kcpgit.operations.lock import write_lock
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE


def save(workspace: Workspace, session: str, content: str, fields: dict[str, Any]) -> Saved:
    if workspace.is_personal:
        raise KcpgitError("The personal store takes no session digests; run `kcpgit init` in the project.")
    workspace.require_store()
    if not init.is_ours(workspace):
        raise KcpgitError(f"{STORE}/ is not a store that kcpgit started; run `kcpgit init` to keep digests.")
    if workspace.project:  # A linked store takes the digests of several repositories.
        fields = fields | {"project": projects.name_of(workspace.project)}
    id = layout.derived_id("session", session)
    cleaner = Cleaner()
    content = cleaner.content(content)
    fields = cleaner.fields({"category": "session_summary", **fields, "session": session})
    with write_lock(workspace):
        if workspace.link and not workspace.settings["sync.sessions"]:
            kept_digests.add(workspace.checkout, id)
        earlier = workspace.digests.latest.get(id)
        if earlier and earlier.is_deliberate:  # The session's events still hold what was taken out.
            return Saved.of(Memory(id, earlier.path, ""), "deleted" if earlier.is_deleted else "updated")
        if earlier:
            fields.pop("created", None)
            return _change(workspace, earlier, fields, content, by_its_session=True)
        fields = {"id": id, "created": dates.now(), **{key: value for key, value in fields.items() if value}}
        absent = Revision(id, 0, True, "", fields["created"][:7])
        return _write(workspace, absent, render(fields, content), "added", by_its_session=True)


def find(workspace: Workspace, id: str) -> Memory | None:
    """What a read gives for `id`, if it takes that from the digests' refs."""
    if workspace.optional_checkout is None or not workspace.digests.alive:
        return None
    try:
        memory = read.get(workspace, id)
    except NotFoundError:
        return None
    return memory if is_on_a_ref(workspace, memory.path) else None


def is_on_a_ref(workspace: Workspace, path: str) -> bool:
    return path in workspace.digests.alive and not (workspace.root / path).exists()


def update(workspace: Workspace, digest: Memory, content: str | None, fields: dict[str, Any]) -> Saved:
    if any(fields.get(key) for key in (*RULE_KEYS, "supersedes")):
        raise KcpgitError(f"A digest can be no rule, and replaces nothing; `kcpgit promote {digest.id}` first.")
    with write_lock(workspace):
        return _change(workspace, _revision_of(workspace, digest), fields, content)


def delete(workspace: Workspace, digest: Memory) -> Saved:
    with write_lock(workspace):
        return Saved.of(digest, "deleted", _delete(workspace, _revision_of(workspace, digest)))


def prune(workspace: Workspace, paths: Collection[str]) -> list[str]:
    """Delete these, and the ref's history with them, so that `git gc` can free their room. Returns their ids."""
    with write_lock(workspace):
        deletions = [_deletion_of(workspace, workspace.digests.alive[path]) for path in paths]
        if deletions:
            digest_ref.commit(workspace.repo, deletions, Message("delete old digests").text(), keep_history=False)
    return [deletion.id for deletion in deletions]


def put(workspace: Workspace, path: str, data: bytes | None) -> None:
    """Replace the file of a digest that is on a ref, or with None delete it."""
    with write_lock(workspace):
        earlier = workspace.digests.alive[path]
        if data is None:
            _delete(workspace, earlier)
        else:
            _write(workspace, earlier, data, "updated")


def restore(workspace: Workspace, id: str) -> Saved | None:
    """None unless `id` names a deleted digest."""
    repo = workspace.repo
    with write_lock(workspace):
        deletion = workspace.digests.latest.get(id)
        if deletion is None or not deletion.is_deleted:
            return None
        try:
            data = repo.read(repo.read(deletion.blob).hex())
        except GitError:
            raise NotFoundError(f"This clone lacks the text of {id}; restore it in the clone that wrote it.") from None
        return _write(workspace, deletion, data, "restored")


def files(workspace: Workspace) -> dict[str, bytes]:
    """Each digest's file, by its path."""
    return {path: workspace.repo.read(revision.blob) for path, revision in workspace.digests.alive.items()}


def _revision_of(workspace: Workspace, digest: Memory) -> Revision:
    revision = workspace.digests.alive.get(digest.path)
    if revision is None or layout.version_of(workspace.repo.read(revision.blob)) != digest.version:
        raise ChangedError(f"{digest.id} has just changed; try again.")
    return revision


def _delete(workspace: Workspace, revision: Revision) -> str:
    return digest_ref.commit(
        workspace.repo, [_deletion_of(workspace, revision)], Message(f"delete {revision.id}").text()
    )


def _deletion_of(workspace: Workspace, revision: Revision) -> Revision:
    pointer = workspace.repo.write_blob(bytes.fromhex(revision.blob))
    return revision._replace(number=revision.next_number(), is_deleted=True, blob=pointer)


def _change(
    workspace: Workspace,
    earlier: Revision,
    fields: dict[str, Any],
    content: str | None,
    *,
    by_its_session: bool = False,
) -> Saved:
    before = workspace.repo.read(earlier.blob)
    digest = parse.parse(earlier.path, before)
    data = edited(before, {key: value for key, value in fields.items() if value != getattr(digest, key)}, content)
    if data == before:
        return Saved.of(digest, "updated")
    data = edited(data, {"updated": fields.get("updated") or dates.now()})
    return _write(workspace, earlier, data, "updated", by_its_session=by_its_session)


def _write(workspace: Workspace, earlier: Revision, data: bytes, action: str, *, by_its_session: bool = False) -> Saved:
    """Commit `data` as the revision after `earlier`."""
    path = earlier.path
    if problems := screen(path, data).problems:
        raise KcpgitError(f"The digest cannot be saved: {reasons_by_path(problems)[path]}.")
    [digest] = parse.read_redacted(path, data)
    digest.source = workspace.source.source
    digest.link = workspace.link
    number = earlier.next_number(by_its_session=by_its_session)
    revision = earlier._replace(number=number, is_deleted=False, blob=workspace.repo.write_blob(data))
    message = Message(about("record session", digest.title), agent=digest.agent)
    return Saved.of(digest, action, digest_ref.commit(workspace.repo, [revision], message.text()))
