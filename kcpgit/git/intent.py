"""What a deliberate change must write down, so that its deletions and restores hold in every later merge.

There are two forms of one statement. A trailer is read by every release of kcpgit; a record also survives a squash.
"""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from kcpgit.git import history_rule, records, refs
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.item_state import NEVER_SEEN, WHOLE_FILE, ItemState, mark_key
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.moves import find_moves
from kcpgit.git.records import Record
from kcpgit.git.trees import Files
from kcpgit.memory import items, layout
from kcpgit.places import STORE

Identities = Mapping[str, str]
"""The items of one version: each hash with its identity."""


class Edit(NamedTuple):
    old: str | None
    """The blob that is replaced."""
    new: bytes | None


@dataclass
class Intent:
    marks_by_path: dict[str, dict[str, ItemState]] = field(default_factory=dict)
    records: dict[str, bytes | None] = field(default_factory=dict)
    """Files to write, and with None to delete."""

    @property
    def marks(self) -> dict[str, ItemState]:
        return {key: state for marks in self.marks_by_path.values() for key, state in marks.items()}


def edits_to(files: Files, contents: Mapping[str, bytes | None]) -> dict[str, Edit]:
    return {path: Edit(files[path].oid if path in files else None, data) for path, data in contents.items()}


def intent_of(
    cache: HistoryCache,
    head: str | None,
    edits: Mapping[str, Edit],
    restored: Collection[str],
    carried: Collection[str],
) -> Intent:
    """`restored` are items, or WHOLE_FILE, that count as restored though the old version holds them too.

    `carried` are paths in which nothing is restored anew, since a reset has only made committed text look new.
    """
    return _Writer(cache, head, restored, carried).write(edits)


def intent_to_delete_elsewhere(cache: HistoryCache, path: str, blob: str, item: str) -> Intent:
    """For an item, or WHOLE_FILE, of a version that only another branch has."""
    cache.load_everything()
    writer = _Writer(cache, None, (), ())
    file = MemoryHistory(cache.everything, path)
    if item == WHOLE_FILE:
        writer.delete_file(file, blob)
    else:
        writer.record_item(file, item, file.items_in(blob)[item], alive=False)
    return writer.intent


class _Writer:
    """States are taken from every known commit, since what is written must outrank them all."""

    def __init__(
        self, cache: HistoryCache, head: str | None, restored: Collection[str], carried: Collection[str]
    ) -> None:
        self.cache = cache
        self.restored = restored
        self.carried = carried
        self.repo = cache.repo
        self.defaults = refs.remote_defaults(self.repo)
        cache.load(head, *self.defaults)
        self.here = cache.for_tips(head)
        self.intent = Intent()

    def write(self, edits: Mapping[str, Edit]) -> Intent:
        edits = {path: edit for path, edit in edits.items() if not records.is_record(path)}
        deleted = {path: self.repo.read(old) for path, (old, new) in edits.items() if old and new is None}
        added = {path: new for path, (old, new) in edits.items() if new is not None and not old}
        moves = find_moves(deleted, added)
        moved_away = set(moves.values())
        for path, (old, new) in edits.items():
            if new is not None:
                source = moves.get(path, path)
                self._change_file(path, source, edits[source].old, new)
            elif old:
                file = MemoryHistory(self.cache.everything, path)
                self._mark_deleted(path, WHOLE_FILE, history_rule.state_of_version(file, old))
                if path not in moved_away and not self._has_a_twin(path, deleted[path]):
                    self.delete_file(file.within(self.here), old)
        return self.intent

    def delete_file(self, file: MemoryHistory, blob: str) -> None:
        """The record names the versions in the history of `file`."""
        state = history_rule.state_of_version(file.within(self.cache.everything), blob).deleted()
        versions = {change.new[: records.VERSION_LENGTH] for change in file.changes if change.new}
        self._record(Record(file.known.ids[file.path], (WHOLE_FILE,), state, tuple(sorted(versions))))

    def record_item(self, file: MemoryHistory, item: str, identity: str, *, alive: bool) -> None:
        state = _state_to_outrank(file, identity)
        names = tuple(dict.fromkeys([item, identity]))
        self._record(Record(file.known.ids[file.path], names, state.restored() if alive else state.deleted()))

    def _change_file(self, path: str, source: str, old: str | None, new: bytes) -> None:
        """`source` is where the file was before, and `old` what it held there."""
        id = records.id_of(path, new)
        file = MemoryHistory(self.cache.everything, path, [source], id)
        if not file.changes and not self.cache.db.has_changes_under(f"{layout.RECORDS}/{id}-"):
            return
        file.known.repeated.update(items.repeated_wordings(path, new))
        before = file.items_in(old) if old else {}
        after = file.known.identities(items.wordings(path, new))
        if path in self.carried:
            self._repeat_restores(file, before, after)
        else:
            if old is None or WHOLE_FILE in self.restored or _undoes_the_saving_edit(file, old, after):
                self._add_file(file)
            elif source != path:
                self._move_file(file)
            self._add_items(file, before, after)
        self._remove_items(file, before, after)

    def _add_file(self, file: MemoryHistory) -> None:
        state = history_rule.state_of(file, WHOLE_FILE)
        if state.is_deleted or file.within(self.here).events(WHOLE_FILE):
            self._mark(file.path, WHOLE_FILE, state.restored())
        if state.is_deleted or self._recorded(file, WHOLE_FILE):
            self._record(Record(file.known.ids[file.path], (WHOLE_FILE,), state.restored()))

    def _move_file(self, file: MemoryHistory) -> None:
        """A move to a name that the file had before brings that name back. It restores no deleted memory."""
        state = history_rule.state_of(file, WHOLE_FILE)
        if any(mark.state == state and state.is_deleted for mark in file.recorded()):
            return
        if state.is_deleted or file.within(self.here).events(WHOLE_FILE):
            self._mark(file.path, WHOLE_FILE, state.restored())

    def _add_items(self, file: MemoryHistory, before: Identities, after: Identities) -> None:
        held = set(before.values())
        for item, identity in after.items():
            if item in self.restored or identity not in held:
                self._add_item(file, item, identity, to_new_file=not before)
            elif item not in before and item in file.known.hashes[identity]:
                # Release 0.1 follows hashes, and to it an item that is wrapped as it once was is a return.
                self._mark(file.path, item, _state_to_outrank(file, identity).restored())

    def _repeat_restores(self, file: MemoryHistory, before: Identities, after: Identities) -> None:
        """The commits that a reset dropped may have restored an item whose deletion was shared."""
        for item in after.keys() - before.keys():
            state = history_rule.state_of(file, after[item])
            if state.is_restored:
                self._mark(file.path, item, state)

    def _remove_items(self, file: MemoryHistory, before: Identities, after: Identities) -> None:
        still_held = set(after.values())
        for item, identity in before.items():
            if item not in after:
                self._mark_deleted(file.path, item, _state_to_outrank(file, identity))
            if identity not in still_held and self._needs_record(file, identity):
                self.record_item(file, item, identity, alive=False)

    def _add_item(self, file: MemoryHistory, item: str, identity: str, *, to_new_file: bool) -> None:
        state = _state_to_outrank(file, identity)
        if state == NEVER_SEEN or (state.alive and (to_new_file or identity not in file.within(self.here).held)):
            return
        self._mark(file.path, item, state.restored())
        if (state.is_deleted and _is_page_text(file.path, item)) or self._recorded(file, identity):
            self.record_item(file, item, identity, alive=True)

    def _mark(self, path: str, item: str, state: ItemState) -> None:
        self.intent.marks_by_path.setdefault(path, {})[mark_key(path, item)] = state

    def _mark_deleted(self, path: str, item: str, state: ItemState) -> None:
        """A first deletion needs no trailer: the commit's change says as much."""
        if state.generation > 0:
            self._mark(path, item, state.deleted())

    def _needs_record(self, file: MemoryHistory, identity: str) -> bool:
        """A page's bullets are memories. Other text needs a record only if a squash would lose its deletion.

        That is so when the branch did not get the text from the default branch, and another branch has it too.
        """
        if _is_page_text(file.path, identity):
            return True
        if identity.startswith(items.HEADER) or not self.defaults:
            return False
        commits = [event.change.commit for event in file.events(identity) if event.added]
        landed = self.cache.for_tips(*self.defaults)
        if any(commit in self.here and commit in landed for commit in commits):
            return False
        return any(commit not in self.here or self._is_on_two_branches(commit) for commit in commits)

    def _is_on_two_branches(self, commit: str) -> bool:
        return len(self.repo.refs("--count=2", f"--contains={commit}", "refs/heads")) == 2

    def _record(self, record: Record) -> None:
        self.intent.records[record.path] = record.data
        if record.state.alive:
            for path, earlier in records.on_disk(self.repo.checkout, record.id).items():
                if earlier.state.is_deleted and set(earlier.items) & set(record.items):
                    self.intent.records[path] = None

    def _recorded(self, file: MemoryHistory, identity: str) -> bool:
        """Whether the checkout has a record of the item's deletion."""
        id = file.known.ids[file.path]
        return any(identity in record.items for record in self._deletion_records.get(id, []))

    @cached_property
    def _deletion_records(self) -> dict[str, list[Record]]:
        by_id: dict[str, list[Record]] = {}
        for record in records.on_disk(self.repo.checkout).values():
            if record.state.is_deleted:
                by_id.setdefault(record.id, []).append(record)
        return by_id

    def _has_a_twin(self, path: str, data: bytes) -> bool:
        """Whether another file has the same id. A record names the id, so it would delete that file too."""
        return bool(self._paths_by_id.get(records.written_id(path, data), set()) - {path})

    @cached_property
    def _paths_by_id(self) -> dict[str, set[str]]:
        found = self.repo.ask("grep", "--untracked", "-Iiz", "--no-line-number", "--no-color", "^id:", "--", STORE)
        paths: dict[str, set[str]] = {}
        for line in (found or "").split("\n"):
            path, _, text = line.partition("\0")
            if id := records.written_id(path, b"---\n" + os.fsencode(text)):
                paths.setdefault(id, set()).add(path)
        return paths


def _undoes_the_saving_edit(file: MemoryHistory, old: str, after: Identities) -> bool:
    """Whether the file is only here because an edit beat its deletion, and may now lose what that edit added."""
    if not history_rule.state_of(file, WHOLE_FILE).is_deleted:
        return False
    return file.held.issuperset(after.values()) and history_rule.has_unseen_text(file, old)


def _state_to_outrank(file: MemoryHistory, identity: str) -> ItemState:
    """The item's state, in the generation of its latest trailer: release 0.1 counts those of a rewrap too."""
    state = history_rule.state_of(file, identity)
    generations = [mark.state.generation for mark in file.known.trailers(identity)]
    return state._replace(generation=max([state.generation, *generations]))


def _is_page_text(path: str, item: str) -> bool:
    return layout.kind_of(path) == "page" and not item.startswith(items.HEADER)
