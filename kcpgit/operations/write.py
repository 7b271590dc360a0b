"""Adding, changing and deleting one memory. Each is one commit."""

import contextlib
import dataclasses
import os
from collections.abc import Callable, Mapping
from typing import Any

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError
from kcpgit.git import records, worktree
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.intent import Intent, intent_to_delete_elsewhere
from kcpgit.git.item_state import WHOLE_FILE
from kcpgit.git.messages import Message, about
from kcpgit.git.outcomes import Committed
from kcpgit.memory import dates, items, layout, losses, pages, parse
from kcpgit.memory.fields import Cleaner
from kcpgit.memory.hidden_text import keep_hidden, masked_as_in
from kcpgit.memory.model import DEFAULT_CATEGORY, LINK_KEYS, LIST_KEYS, Memory, Saved
from kcpgit.memory.settlements import Settlement
from kcpgit.memory.similarity import fingerprint
from kcpgit.memory.write import edited, render
from kcpgit.operations import commit, digests, init, paths_and_triggers, projects, read
from kcpgit.operations.workspace import Workspace
from kcpgit.staleness import allowance, leaving

Fields = dict[str, Any]
"""Keys of the file format: title, category, tags, project, paths, supersedes and so on."""

_MOST_LINKED_LOOK_ALIKES = 3


def add(workspace: Workspace, content: str, fields: Fields) -> Saved:
    cleaner = Cleaner()
    content = cleaner.content(content)
    fields = _without_empty(cleaner.fields(fields))
    init.start_on_older_branch(workspace)
    with commit.writing(workspace):
        fields = _resolve(workspace, fields)
        advice = paths_and_triggers.review(workspace, fields, content)
        repeated = [memory for memory in read.same_as(workspace, content) if _is_repeat(memory, fields)]
        saved = _confirm(workspace, repeated[0], fields) if repeated else _create(workspace, content, fields)
        advice += _cost_of_superseding(workspace, saved, fields.get("supersedes", []))
    saved.notices[:0] = cleaner.notices + advice
    return saved


def update(
    workspace: Workspace,
    id: str,
    content: str | None,
    fields: Fields,
    expect_version: str | None,
    settled: Mapping[str, bytes] | None = None,
) -> Saved:
    """`settled` are settlements to commit with the change."""
    cleaner = Cleaner()
    if content is not None:
        content = cleaner.content(content)
    fields = cleaner.fields(fields)
    if digest := digests.find(workspace, id):
        _require_version(digest, expect_version)
        saved = digests.update(workspace, digest, content, _resolve(workspace, fields, digest))
        saved.notices += cleaner.notices
        return saved
    workspace = owner_of(workspace, id)
    with commit.writing(workspace):
        memory = editable(workspace, id, expect_version)
        fields = _resolve(workspace, fields, memory)
        advice = paths_and_triggers.review(workspace, fields)
        saved = _change(workspace, memory, fields, content, settled)
        replaced = [other for other in fields.get("supersedes", []) if other not in memory.supersedes]
        advice += _cost_of_superseding(workspace, saved, replaced)
    saved.notices[:0] = cleaner.notices + advice
    return saved


def delete(workspace: Workspace, id: str, expect_version: str | None) -> Saved:
    if digest := digests.find(workspace, id):
        _require_version(digest, expect_version)
        return digests.delete(workspace, digest)
    workspace = owner_of(workspace, id)
    start_store_for(workspace, id)
    with commit.writing(workspace):
        contents: dict[str, bytes | None] = {}
        memory = _shown_from_a_ref(workspace, id)
        if memory:
            _require_version(memory, expect_version)
            contents |= _delete_on_its_ref(workspace, memory).records
        if memory is None or _is_local(workspace, memory.id):
            local = editable(workspace, id, None if memory else expect_version)
            memory = memory or local
            contents[local.path] = None
            if local.kind == "bullet":
                contents[local.path] = pages.with_block_replaced(local.path, file_of(workspace, local), local.id, None)
        contents |= _without_links_to(workspace, memory)
        # The message goes to the remote, which may never have had the text.
        summary = f"delete {memory.id}" if memory.unmerged else about("delete", memory.title)
        committed = commit.save(workspace, contents, Message(summary))
    if lost := losses.notice(memory):
        committed.remarks.append(lost)
    return saved_as(memory, "deleted", committed)


def edit(workspace: Workspace, id: str, editor: Callable[[str], object]) -> Saved:
    workspace = owner_of(workspace, id)
    memory = editable(workspace, id, None)
    editor(worktree.on_disk(workspace.repo, memory.path))
    with commit.writing(workspace):
        committed = commit.hand_edits(workspace, [memory.path], mode=workspace.commit_mode)
        if problem := read.unreadable(workspace).get(memory.path):
            committed.remarks.append(f"{memory.path} cannot be read now: {problem}.")
    return saved_as(memory, "updated", committed)


def owner_of(workspace: Workspace, id: str) -> Workspace:
    """The store in which this memory can be changed: this one, unless only a linked or the personal one has it."""
    if workspace.label:
        return workspace
    with contextlib.suppress(NotFoundError):
        read.get_local(workspace, id)
        return workspace
    with contextlib.suppress(NotFoundError):
        return workspace.holder_of(read.get(workspace, id))
    return workspace.for_upkeep()


def start_store_for(workspace: Workspace, id: str) -> None:
    """A branch that is older than the store needs one to delete or restore what a search shows there."""
    if not workspace.exists and _shown_from_a_ref(workspace, id):
        init.start_on_older_branch(workspace)


def saved_as(memory: Memory, action: str, committed: Committed) -> Saved:
    saved = Saved.of(memory, action, committed.commit)
    saved.notices = committed.notices
    return saved


def saved_file(workspace: Workspace, path: str, data: bytes, action: str, committed: Committed) -> Saved:
    [memory] = parse.read_redacted(path, data)
    memory.source = workspace.source.source
    memory.link = workspace.link
    return saved_as(memory, action, committed)


def _create(workspace: Workspace, content: str, fields: Fields) -> Saved:
    replaced = fields.get("supersedes", [])
    alike = [memory for memory in read.look_alikes(workspace, content) if memory.id not in replaced]
    alike = alike[:_MOST_LINKED_LOOK_ALIKES]
    fields["related"] = _joined(fields.get("related", []), [memory.id for memory in alike])
    saved = _write_new(workspace, layout.new_id(), content, fields)
    for memory in alike:
        saved.notices.append(
            f'It looks like {memory.id} "{memory.title}" but differs, so both are kept, linked as related. '
            f"If it replaces that one: kcpgit update {saved.id} --supersedes {memory.id}"
        )
    return saved


def _write_new(workspace: Workspace, id: str, content: str, fields: Fields) -> Saved:
    fields = {"id": id, "category": DEFAULT_CATEGORY, "created": dates.now(), **_without_empty(fields)}
    if fields["category"] == "todo":
        fields.setdefault("status", "open")
    # A title or gist taken from the text is not written down, where it would outlive an edit of that text.
    title = fields.get("title") or parse.derive_title(content)
    path = layout.new_path(id, title, fields["created"])
    data = render(fields, content)
    agent = fields.get("agent", "")
    message = Message(about("add", title), agent=agent, cites=_cited_versions(workspace, fields.get("paths", [])))
    settled = _leaving(workspace, Memory(id, path, title, content=content, project=fields.get("project", "")))
    contents = {path: data, **settled, **_records_of_links(workspace, fields)}
    committed = commit.save(workspace, contents, message, fresh=[path, *settled])
    return saved_file(workspace, path, data, "added", committed)


def _confirm(workspace: Workspace, earlier: Memory, fields: Fields) -> Saved:
    """The same text was saved again: the earlier memory gains the new fields, and today's date."""
    fields = {key: value for key, value in fields.items() if key not in ("created", "session", "branch")}
    for key in fields.keys() & LIST_KEYS:
        fields[key] = _joined(getattr(earlier, key), fields[key])
    if fields.get("category") == "todo":
        fields.setdefault("status", "open")
    if parse.parts_of(file_of(workspace, earlier)).opening:
        fields.setdefault("updated", dates.now())
    return _change(workspace, earlier, fields, None, _confirmation(workspace, earlier))


def _change(
    workspace: Workspace,
    memory: Memory,
    fields: Fields,
    content: str | None,
    settled: Mapping[str, bytes] | None = None,
) -> Saved:
    if memory.kind == "bullet":
        return _change_bullet(workspace, memory, fields, content)
    settled = dict(settled or {})
    if content is not None and memory.kind == "memory":
        settled |= _leaving(workspace, dataclasses.replace(memory, content=content))
    before = file_of(workspace, memory)
    fields = {key: value for key, value in fields.items() if value != getattr(memory, key)}
    if fields.get("pinned") and memory.superseded_by:
        raise KcpgitError(f"{memory.id} is superseded, so no agent would be given it; pin {memory.superseded_by[0]}.")
    if memory.category == "todo" and "category" in fields:
        fields.setdefault("status", "")  # Or it would stay among the open todos.
    data = keep_hidden(before, edited(before, fields, content))
    has_frontmatter = parse.parts_of(data).opening
    if has_frontmatter and data != before:
        data = edited(data, {"updated": fields.get("updated") or dates.now()})
    cited = fields.get("paths", memory.paths) if memory.kind == "memory" else []
    summary = about("update", masked_as_in(data, parse.title_of(memory.path, data)))
    message = Message(summary, agent=fields.get("agent", ""), cites=_cited_versions(workspace, cited))
    contents = {memory.path: data, **settled, **_records_of_links(workspace, fields)}
    committed = commit.save(workspace, contents, message, fresh=settled)
    return saved_file(workspace, memory.path, data, "updated", committed)


def _change_bullet(workspace: Workspace, bullet: Memory, fields: Fields, content: str | None) -> Saved:
    before = file_of(workspace, bullet)
    if content is None or any(value and value != getattr(bullet, key) for key, value in fields.items()):
        raise KcpgitError(f"{bullet.id} is a line of {bullet.path}, so only its text can be changed.")
    data = keep_hidden(before, pages.with_block_replaced(bullet.path, before, bullet.id, content))
    message = Message(about("update", masked_as_in(data, content)), agent=bullet.agent)
    new = pages.new_bullet(bullet.path, before, data)
    settled = leaving.settlement_for(workspace.repo, new) if new else {}
    committed = commit.save(workspace, {bullet.path: data, **settled}, message, fresh=settled)
    return saved_as(new or bullet, "updated", committed)


def _is_repeat(earlier: Memory, fields: Fields) -> bool:
    """The same words are another fact in another project, under another title, or once they were superseded."""
    if earlier.kind != "memory" or earlier.superseded_by or earlier.id in fields.get("supersedes", []):
        return False
    has_own_title = earlier.title != parse.derive_title(earlier.content)
    if has_own_title and "title" in fields and fingerprint(fields["title"]) != fingerprint(earlier.title):
        return False
    for key in ("project", "agent"):
        new, old = fields.get(key, ""), getattr(earlier, key)
        if new and old and new.lower() != old.lower():
            return False
    return True


def files_linking_to(workspace: Workspace, memory: Memory) -> list[Memory]:
    """The memories of this checkout that name `memory`."""
    here = [other for other in read.referrers(workspace, memory.id) if other.source == workspace.source.source]
    return [other for other in here if not digests.is_on_a_ref(workspace, other.path)]


def _without_links_to(workspace: Workspace, memory: Memory) -> dict[str, bytes]:
    """The files that link to `memory`, without those links, which would otherwise dangle."""
    unlinked = {}
    for other in files_linking_to(workspace, memory):
        if other.path != memory.path:
            links = {key: [id for id in getattr(other, key) if id != memory.id] for key in LINK_KEYS}
            unlinked[other.path] = edited(file_of(workspace, other), links)
    return unlinked


def _records_of_links(workspace: Workspace, fields: Fields) -> dict[str, bytes]:
    """`check` would find a link dangling if an unmerged branch never lands, or where a store is not linked."""
    contents = {}
    for id in _joined(*(fields.get(key) or [] for key in LINK_KEYS)):
        if not _is_local(workspace, id) and _may_be_out_of_reach(workspace, id):
            record = records.link_to(id)
            contents[record.path] = record.data
    return contents


def _may_be_out_of_reach(workspace: Workspace, id: str) -> bool:
    with contextlib.suppress(NotFoundError):
        shown = read.get(workspace, id)
        return bool(shown.unmerged or shown.link)
    return False


def _is_local(workspace: Workspace, id: str) -> bool:
    with contextlib.suppress(NotFoundError):
        return bool(read.get_local(workspace, id))
    return False


def _shown_from_a_ref(workspace: Workspace, id: str) -> Memory | None:
    """The memory that a read gives for `id`, if it takes it from a fetched ref and not from the checkout."""
    with contextlib.suppress(NotFoundError):
        shown = read.get(workspace, id)
        if shown.source == "remote":
            return shown
    return None


def _delete_on_its_ref(workspace: Workspace, memory: Memory) -> Intent:
    """Nothing there can be changed from here, so a record says that it is deleted."""
    blob = workspace.source.fetched.file_of(memory).blob
    item = WHOLE_FILE
    if memory.kind == "bullet":
        item = items.bullet_items(memory.path, workspace.repo.read(blob))[memory.id]
    with HistoryCache(workspace.repo) as cache:
        return intent_to_delete_elsewhere(cache, memory.path, blob, item)


def _resolve(workspace: Workspace, fields: Fields, memory: Memory | None = None) -> Fields:
    """`fields` with links as whole ids, and cited paths relative to the repository."""
    resolved = dict(fields)
    for key in LINK_KEYS:
        if key not in fields:
            continue
        present = getattr(memory, key) if memory else []
        resolved[key] = _joined([id if id in present else read.get(workspace, id).id for id in fields[key]])
        if memory and memory.id in resolved[key]:
            raise KcpgitError(f"A memory cannot name itself under {key}; give another memory's id.")
    if "paths" in fields:
        root = (workspace.project or workspace).root.as_posix() + "/"
        paths = [path.replace(os.sep, "/") for path in fields["paths"]]
        resolved["paths"] = [path.removeprefix(root).removeprefix("./") for path in paths]
    return resolved


def editable(workspace: Workspace, id: str, expect_version: str | None) -> Memory:
    try:
        memory = read.get_local(workspace, id)
    except NotFoundError:
        found = read.get(workspace, id)
        if digests.is_on_a_ref(workspace, found.path):
            raise KcpgitError(f"{found.id} is a digest, which has no file; `kcpgit update` changes it.") from None
        if found.source != "remote":
            raise KcpgitError(f"{found.id} is not in {found.path} until git has finished; try again then.") from None
        where = found.unmerged or "the default branch"
        raise KcpgitError(f"{found.id} is on {where}, not here; `kcpgit restore {found.id}` copies it here.") from None
    _require_version(memory, expect_version)
    return memory


def _require_version(memory: Memory, expected: str | None) -> None:
    if expected and expected != memory.version:
        raise ChangedError(f"{memory.path} has changed since it was read; read it again, and redo the edit.")


def file_of(workspace: Workspace, memory: Memory) -> bytes:
    data = worktree.read(workspace.repo, memory.path)
    if data is None or layout.version_of(data) != memory.version:
        raise ChangedError(f"{memory.path} has just changed; try again.")
    return data


def _cited_versions(workspace: Workspace, paths: list[str]) -> list[str]:
    return leaving.cited_versions(workspace.checkout, paths)


def _leaving(workspace: Workspace, memory: Memory) -> dict[str, bytes]:
    if workspace.project and projects.is_bound_to(workspace.project, memory.project):
        return leaving.settlement_for(workspace.project.repo, memory)
    return leaving.settlement_for(workspace.repo, memory)


def _confirmation(workspace: Workspace, memory: Memory) -> dict[str, bytes]:
    """The file that clears a memory's stale mark, if it has one."""
    with workspace.options.indexes.lock:  # Readers on other threads share the judge.
        workspace.code_judge.look_again(allowance.PATIENT)
        facts = workspace.source.verdict(memory).facts
    return Settlement((memory.id,), facts).as_new_file() if facts else {}


def _cost_of_superseding(workspace: Workspace, saved: Memory, ids: list[str]) -> list[str]:
    notices = (losses.notice(read.get(workspace, id), saved) for id in ids)
    return list(filter(None, notices))


def _without_empty(fields: Fields) -> Fields:
    return {key: value for key, value in fields.items() if value}


def _joined(*lists: list[str]) -> list[str]:
    """The entries in their order, each once."""
    return list(dict.fromkeys(entry for entries in lists for entry in entries))
