"""Settling what `tidy` lists. Each action is one commit, and can be undone."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError
from kcpgit.git import worktree
from kcpgit.git.item_state import WHOLE_FILE
from kcpgit.git.merge_text import merge_text
from kcpgit.git.messages import Message, about
from kcpgit.git.outcomes import Committed
from kcpgit.memory import dates, layout, parse
from kcpgit.memory.fields import Cleaner
from kcpgit.memory.hidden_text import keep_hidden
from kcpgit.memory.model import DEFAULT_CATEGORY, LINK_KEYS, LIST_KEYS, Memory, Saved
from kcpgit.memory.settlements import Settlement
from kcpgit.memory.write import edited, render
from kcpgit.operations import commit, tidy, write
from kcpgit.operations import digests as digest_operations
from kcpgit.operations.commit import Contents
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE
from kcpgit.tidy import conflicts, digests, full_pages, likeness, pairs
from kcpgit.tidy.concerns import Action, Verb

_TARGET_COUNTS = {Verb.KEEP: (1, 2), Verb.SUPERSEDE: (2,), Verb.MERGE: (2,), Verb.RESOLVE: (3,)}


class Rewritten(NamedTuple):
    """None where there is no file."""

    before: bytes | None
    after: bytes | None


@dataclass
class Settled:
    """What an action did. `undo` takes it back."""

    summary: str = ""
    commit: str = ""
    """Empty when nothing changed, or when it could not be committed yet."""
    notices: list[str] = field(default_factory=list)
    files: dict[str, Rewritten] = field(default_factory=dict, repr=False)
    deleted_digests: list[str] = field(default_factory=list, repr=False)
    """The ids of those that had no file."""
    link: str = ""
    """The linked store that has those files, if they are not in the one that is tidied."""


def settle(workspace: Workspace, action: Action, content: str | None) -> Settled:
    """`content` is the text for a merged memory."""
    targets = action.targets
    if not targets or (action.verb != Verb.MOVE and len(targets) not in _TARGET_COUNTS.get(action.verb, (1,))):
        raise KcpgitError(f"That is the wrong number of targets to {action.verb}; `kcpgit tidy` shows the command.")
    if action.verb in (Verb.CONFIRM, Verb.DELETE):  # A project's `tidy` lists stale linked memory too.
        owner = write.owner_of(workspace, targets[0])
        if owner.project is workspace:
            return replace(settle(owner, action, content), link=owner.link)
    match action.verb:
        case Verb.CONFIRM:
            return _confirm(workspace, targets[0], {}, "Confirmed")
        case Verb.UNPIN:
            return _confirm(workspace, targets[0], {"pinned": False}, "Unpinned")
        case Verb.CLOSE:
            return _update(workspace, targets[0], {"status": "done"}, "Closed")
        case Verb.SUPERSEDE:
            return _supersede(workspace, *targets)
        case Verb.DELETE:
            return _delete(workspace, targets[0])
        case Verb.KEEP:
            return _keep(workspace, targets)
        case Verb.MERGE:
            return _merge(workspace, targets[0], targets[1], content)
        case Verb.MOVE:
            return _move(workspace, targets)
        case Verb.RESOLVE:
            return _resolve(workspace, *targets)
        case Verb.PRUNE:
            return _prune(workspace, targets[0])
    raise KcpgitError(f"There is no action {action.verb!r}; use one of {', '.join(Verb)}.")


def undo(workspace: Workspace, settled: Settled) -> Settled:
    """Edits that were made since stay. If one is in the way, nothing is undone."""
    if settled.link and not workspace.link:
        workspace = workspace.linked(settled.link)
    with commit.writing(workspace):
        contents = {path: _undone(workspace, path, file) for path, file in settled.files.items()}
        revives = any(file.after is None for file in settled.files.values())
        message = Message(about("undo", settled.summary))
        with _recording(workspace, list(contents), f"Undid: {settled.summary}") as undone:
            undone.link = settled.link
            _report(undone, commit.save(workspace, contents, message, restored=[WHOLE_FILE] if revives else []))
        for id in settled.deleted_digests:
            digest_operations.restore(workspace, id)
    return undone


def confirm(workspace: Workspace, id: str, content: str | None, fields: write.Fields, version: str | None) -> Saved:
    """`update`, which also records that the memory holds despite all that `tidy` has against it alone."""
    workspace = write.owner_of(workspace, id)
    return _save_confirmed(workspace, id, content, fields, version, _confirmation(workspace, id))


def _save_confirmed(
    workspace: Workspace, id: str, content: str | None, fields: write.Fields, version: str | None, new: dict[str, bytes]
) -> Saved:
    if content is not None or fields:
        return write.update(workspace, id, content, fields, version, new)
    with commit.writing(workspace):
        memory = write.editable(workspace, id, version)
        committed = commit.save(workspace, new, Message(about("confirm", memory.title)), fresh=new)
    if not new:
        committed.remarks.append(f"Nothing is held against {memory.id}, so there was nothing to record.")
    return write.saved_as(memory, "updated", committed)


def _confirmation(workspace: Workspace, id: str) -> dict[str, bytes]:
    memory = write.editable(workspace, id, None)

    def facts(inspection: tidy.Inspection) -> dict[str, str]:
        inspection.catch_up()
        found = inspection.verdict(memory).facts
        for concern in inspection.about(memory):
            found |= concern.settlement.facts if concern.settlement else {}
        return found

    found = tidy.inspect(workspace, facts)
    return Settlement((memory.id,), found).as_new_file() if found else {}


def _confirm(workspace: Workspace, id: str, fields: write.Fields, done: str) -> Settled:
    new = _confirmation(workspace, id)
    with commit.writing(workspace):
        memory = write.editable(workspace, id, None)
        with _recording(workspace, [memory.path, *new], f"{done} {memory.id}") as settled:
            _report(settled, _save_confirmed(workspace, memory.id, None, fields, None, new))
    return settled


def _update(workspace: Workspace, id: str, fields: write.Fields, done: str) -> Settled:
    with commit.writing(workspace):
        memory = write.editable(workspace, id, None)
        with _recording(workspace, [memory.path], f"{done} {memory.id}") as settled:
            _report(settled, write.update(workspace, memory.id, None, fields, None))
    return settled


def _supersede(workspace: Workspace, old_id: str, new_id: str) -> Settled:
    with commit.writing(workspace):
        old, new = _two_memories(workspace, old_id, new_id)
        return _update(workspace, new.id, {"supersedes": [*new.supersedes, old.id]}, f"Superseded {old.id} by")


def _delete(workspace: Workspace, id: str) -> Settled:
    with commit.writing(workspace):
        memory = write.editable(workspace, id, None)
        paths = [memory.path, *(other.path for other in write.files_linking_to(workspace, memory))]
        with _recording(workspace, paths, f"Deleted {memory.id}") as settled:
            _report(settled, write.delete(workspace, memory.id, None))
    return settled


def _keep(workspace: Workspace, targets: Sequence[str]) -> Settled:
    if len(targets) == 2:
        first, second = (write.editable(workspace, id, None) for id in targets)
        settlement = pairs.settlement(first, second)
    elif targets[0].rstrip("/") == digests.FOLDER:
        concern = tidy.inspect(workspace, tidy.Inspection.old_digests)
        if not (concern and concern.settlement):
            raise NotFoundError("There are no old digests; `kcpgit tidy` lists what needs upkeep.")
        settlement = concern.settlement
    elif page := _page_named(workspace, targets[0]):
        settlement = full_pages.settlement(page, worktree.read(workspace.repo, page) or b"")
    else:
        raise KcpgitError(
            f"{targets[0]!r} is no page; give two ids, or for one memory run `kcpgit update ID --confirm`."
        )
    names = " and ".join(settlement.ids)
    with commit.writing(workspace):
        return _save(workspace, {**settlement.as_new_file()}, f"keep {names}", f"Kept {names}")


def _merge(workspace: Workspace, other_id: str, kept_id: str, content: str | None) -> Settled:
    """The kept memory takes on the other's tags, paths, rules, pin and links, and any of its text that it lacks."""
    cleaner = Cleaner()
    with commit.writing(workspace):
        other, kept = _two_memories(workspace, other_id, kept_id)
        text = likeness.joined(kept.content, other.content) if content is None else cleaner.content(content)
        fields: write.Fields = {"pinned": kept.pinned or other.pinned, "updated": dates.now()}
        for key in LIST_KEYS:
            entries = dict.fromkeys(getattr(kept, key) + getattr(other, key))
            fields[key] = [entry for entry in entries if key not in LINK_KEYS or entry not in (kept.id, other.id)]
        if kept.category == DEFAULT_CATEGORY:
            fields |= {"category": other.category, "status": kept.status or other.status}
        contents: Contents = {other.path: None}
        for referrer in write.files_linking_to(workspace, other):
            contents[referrer.path] = _relinked(workspace, referrer, other.id, kept.id)
        before = write.file_of(workspace, kept)
        contents[kept.path] = keep_hidden(before, edited(before, fields, text))
        settled = _save(
            workspace, contents, about("merge duplicates of", kept.title), f"Merged {other.id} into {kept.id}"
        )
    settled.notices += cleaner.notices
    return settled


def _relinked(workspace: Workspace, memory: Memory, old_id: str, new_id: str) -> bytes:
    links = {}
    for key in LINK_KEYS:
        links[key] = list(dict.fromkeys(new_id if old_id.startswith(id) else id for id in getattr(memory, key)))
    return edited(write.file_of(workspace, memory), links)


def _move(workspace: Workspace, targets: Sequence[str]) -> Settled:
    """A page, whose longest notes are moved; or some of one page's bullets."""
    with commit.writing(workspace):
        path = _page_named(workspace, targets[0]) if len(targets) == 1 else None
        bullets = [] if path else [write.editable(workspace, id, None) for id in targets]
        path = path or bullets[0].path
        if any(bullet.kind != "bullet" or bullet.path != path for bullet in bullets):
            raise KcpgitError("Only the bullets of one page can be moved; `kcpgit recent --agent NAME` lists them.")
        page = worktree.read(workspace.repo, path) or b""
        if bullets:
            passages = full_pages.passages_with(path, page, [bullet.id for bullet in bullets])
        else:
            passages = full_pages.passages_to_move(path, page)
        if not passages:
            raise KcpgitError(f"Nothing in {path} needs to move, or can; name the bullets to move by their ids.")
        contents: Contents = {path: full_pages.page_without(path, page, passages)}
        for passage in passages:
            contents |= _new_memory(passage, layout.agent_of(path))
        what = f"{len(passages)} of the notes in {path.removeprefix(f'{STORE}/')} into memories"
        return _save(workspace, contents, f"move {what}", f"Moved {what}")


def _new_memory(passage: full_pages.Passage, agent: str) -> Contents:
    content, fields = passage.as_memory()
    fields = {"id": layout.new_id(), "category": DEFAULT_CATEGORY, "agent": agent, "created": dates.now(), **fields}
    return {layout.new_path(fields["id"], fields["title"], fields["created"]): render(fields, content)}


def _resolve(workspace: Workspace, path: str, name: str, side: str) -> Settled:
    with commit.writing(workspace):
        data = worktree.read(workspace.repo, path) or b""
        conflict = next((found for found in conflicts.conflicts_in(path, data) if found.name == name), None)
        if conflict is None:
            raise NotFoundError(f"{path} has no conflict {name!r}; `kcpgit tidy` lists those that are unsettled.")
        if side not in conflict.outcomes:
            raise KcpgitError(f"Here you can keep {' or '.join(conflict.outcomes)}; for anything else, edit {path}.")
        contents: Contents = {path: conflict.outcomes[side]}
        if side == "both" and conflict.bullets:  # Or they would be listed next as a contradiction.
            both = [bullet for bullet in parse.read_redacted(path, data) if bullet.id in conflict.bullets]
            contents |= pairs.settlement(*both).as_new_file() if len(both) == 2 else {}
        what = f"a conflict in {path.removeprefix(f'{STORE}/')}"
        return _save(workspace, contents, f"settle {what}", f"Settled {what}")


def _prune(workspace: Workspace, before: str) -> Settled:
    date = dates.parse_bound(before)

    with commit.writing(workspace):
        old = tidy.inspect(workspace, lambda inspection: inspection.digests_before(date))
        on_refs = {digest.path for digest in old if digest_operations.is_on_a_ref(workspace, digest.path)}
        contents: Contents = {digest.path: None for digest in old if digest.path not in on_refs}
        what = f"{len(old):,} of the digests from before {date[:10]}"
        settled = _save(workspace, contents, f"delete {what}", f"Deleted {what}")
        settled.deleted_digests = digest_operations.prune(workspace, on_refs)
    return settled


def _two_memories(workspace: Workspace, loser_id: str, winner_id: str) -> tuple[Memory, Memory]:
    loser, winner = (write.editable(workspace, id, None) for id in (loser_id, winner_id))
    if loser.id == winner.id:
        raise KcpgitError(f"Both ids name {loser.id}; give two memories.")
    for memory in (loser, winner):
        if memory.kind == "bullet":
            raise KcpgitError(f"{memory.id} is a line of a page; delete the one that should go with `kcpgit delete`.")
    if winner.superseded_by:
        raise KcpgitError(f"{winner.id} is superseded itself; name {winner.superseded_by[0]}, which replaced it.")
    return loser, winner


def _page_named(workspace: Workspace, name: str) -> str | None:
    """By its path, or by its agent's name."""
    path = name if layout.kind_of(name) == "page" else layout.existing_page(workspace.root, name)
    return path if path and worktree.read(workspace.repo, path) is not None else None


def _undone(workspace: Workspace, path: str, file: Rewritten) -> bytes | None:
    present = worktree.read(workspace.repo, path)
    if present in file:
        return file.before
    if present is not None and file.before is not None and file.after is not None:
        merged = merge_text(path, file.after, present, file.before)
        if merged and not merged.conflicts:
            return merged.data
    raise ChangedError(f"{path} has changed since, so this cannot be undone; `kcpgit log` shows its versions.")


def _save(workspace: Workspace, contents: Contents, subject: str, summary: str) -> Settled:
    fresh = [path for path, data in contents.items() if data and worktree.read(workspace.repo, path) is None]
    with _recording(workspace, list(contents), summary) as settled:
        _report(settled, commit.save(workspace, contents, Message(subject), fresh))
    return settled


@contextlib.contextmanager
def _recording(workspace: Workspace, paths: list[str], summary: str) -> Iterator[Settled]:
    """Note what the `with` block does to these files."""
    before = {path: worktree.read(workspace.repo, path) for path in paths}
    settled = Settled(summary)
    yield settled
    for path, data in before.items():
        after = worktree.read(workspace.repo, path)
        if after != data:
            settled.files[path] = Rewritten(data, after)


def _report(settled: Settled, outcome: Committed | Saved) -> None:
    settled.commit = outcome.commit
    settled.notices += outcome.notices
