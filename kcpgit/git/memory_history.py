"""What the commits of a history did to one file: which items each added and removed, and what each marked."""

import copy
from collections import defaultdict
from collections.abc import Iterable
from functools import cache, cached_property
from typing import NamedTuple

from kcpgit.git import records
from kcpgit.git.history_cache import BranchHistory, HistoryCache, Wordings
from kcpgit.git.history_db import Change, Mark
from kcpgit.git.item_state import WHOLE_FILE, mark_key


class ItemEvent(NamedTuple):
    change: Change
    added: bool
    """Whether the item came or went."""


class KnownFile:
    """What any known commit tells of a file, whichever history it belongs to.

    An item's hash changes when it is rewrapped or its heading is reworded, so it is followed by its *identity*: the
    hash of its words. Where the same words have stood in two places of the file, the item's own hash has to serve.
    """

    def __init__(self, history_cache: HistoryCache, paths: Iterable[str], ids: dict[str, str]) -> None:
        self.cache = history_cache
        self.names = frozenset(name for path in paths for name in self.cache.names_of(path))
        self._given_ids = ids
        self.added_by = cache(self._added_by)
        self.removed_by = cache(self._removed_by)

    @property
    def changes(self) -> list[Change]:
        return self.cache.everything.changes_across_renames(self.names)

    @cached_property
    def repeated(self) -> set[str]:
        return {wording for change in self.changes for wording in self.cache.effect(change).repeated}

    @cached_property
    def hashes(self) -> dict[str, set[str]]:
        """For each identity, every hash that the item has had."""
        hashes = defaultdict(set)
        for change in self.changes:
            for item, identity in self.identities(self.cache.effect(change).added).items():
                hashes[identity].add(item)
        return hashes

    @cached_property
    def ids(self) -> dict[str, str]:
        """For each name, what records call the file."""
        ids = dict(self._given_ids)
        for name in self.names.difference(ids):
            versions = self.cache.everything.versions(name)
            ids[name] = records.id_of(name, self.cache.repo.read(versions[-1]) if versions else b"")
        return ids

    def identities(self, wordings: Wordings) -> dict[str, str]:
        return {item: item if wording in self.repeated else wording for item, wording in wordings.items()}

    def _added_by(self, change: Change) -> set[str]:
        effect = self.cache.effect(change)
        return set(self.identities(effect.added).values()).difference(effect.carried)

    def _removed_by(self, change: Change) -> set[str]:
        effect = self.cache.effect(change)
        return set(self.identities(effect.removed).values()).difference(effect.carried)

    def marks(self, identity: str) -> list[Mark]:
        """From records and from trailers."""
        hashes = self.hashes.get(identity, set())
        recorded = [mark for id in set(self.ids.values()) for mark in self._marks(id, {identity, *hashes})]
        trailers = self.trailers(identity)
        if trailers and len(hashes) > 1:
            trailers = self._without_those_of_rewraps(identity, trailers)
        return recorded + trailers

    def trailers(self, identity: str) -> list[Mark]:
        return [mark for name in self.names for mark in self._marks(name, self.hashes.get(identity, ()))]

    def _without_those_of_rewraps(self, identity: str, trailers: list[Mark]) -> list[Mark]:
        """A trailer names a hash. To rewrap an item deletes one hash and may restore another, and is neither."""
        rewraps = {change.commit for change in self.changes if identity in self.cache.effect(change).carried}
        restores = [mark for mark in trailers if mark.state.alive]
        deletions = [mark for mark in trailers if not mark.state.alive]
        real = [mark for mark in restores if mark.commit not in rewraps or mark.kind.is_copy]
        return real + [mark for mark in deletions if not self._holds(mark.commit, identity)]

    def _holds(self, commit: str, identity: str) -> bool:
        files = self.cache.files_at(commit, self.names)
        return any(identity in self.cache.wordings(path, entry.oid).values() for path, entry in files.items())

    def _marks(self, file: str, items: Iterable[str]) -> list[Mark]:
        return [mark for item in items for mark in self.cache.marks(mark_key(file, item))]


class MemoryHistory:
    """One file in one history. Items are named by their identity, and WHOLE_FILE stands for the file at `path`."""

    def __init__(self, history: BranchHistory, path: str, other_paths: Iterable[str] = (), id: str = "") -> None:
        """`id` is needed only for a version that no commit holds yet."""
        self.history = history
        self.cache = history.cache
        self.path = path
        self.known = KnownFile(self.cache, [path, *other_paths], {path: id} if id else {})
        self._events: dict[str, list[ItemEvent]] | None = None

    def within(self, history: BranchHistory) -> "MemoryHistory":
        """The same file in another history."""
        other = copy.copy(self)
        other.history = history
        other._events = None
        return other

    def up_to(self, commit: str) -> "MemoryHistory":
        return self.within(self.cache.for_tips(commit))

    @property
    def changes(self) -> list[Change]:
        """Under all its names, oldest first."""
        return self.history.changes_across_renames(self.known.names)

    @property
    def held(self) -> set[str]:
        """Every item that the file has ever held."""
        return set(self._events_by_item())

    def items_in(self, blob: str) -> dict[str, str]:
        """The identity of each item in one version, by its hash."""
        return self.known.identities(self.cache.wordings(self.path, blob))

    def events(self, item: str) -> list[ItemEvent]:
        """Oldest first."""
        if item != WHOLE_FILE:
            return self._events_by_item().get(item, [])
        changes = self.history.changes(self.path)
        return [ItemEvent(change, added=bool(change.new)) for change in changes if not (change.old and change.new)]

    def marks(self, item: str) -> list[Mark]:
        return [mark for mark in self.known_marks(item) if mark.commit in self.history]

    def known_marks(self, item: str) -> list[Mark]:
        """The item's marks in every known commit, whichever history it belongs to."""
        if item != WHOLE_FILE:
            return self.known.marks(item)
        by_id = self._marks_by_id()
        if self.history.changes(self.path) and not self.history.has_file(self.path):
            # A memory that is restored under another name does not return to this one.
            name = frozenset([self.path])
            by_id = [mark for mark in by_id if not mark.state.alive or self.cache.files_at(mark.commit, name)]
        return self.cache.marks(mark_key(self.path, WHOLE_FILE)) + by_id

    def recorded(self) -> list[Mark]:
        """What records say of the whole file."""
        return [mark for mark in self._marks_by_id() if mark.commit in self.history]

    def commits_that_saw(self, blob: str) -> list[str]:
        """The commits here that merged this version, or that name it in a record."""
        commits = self.cache.db.commits_that_saw(blob[: records.VERSION_LENGTH])
        return [commit for commit in commits if commit in self.history]

    def _marks_by_id(self) -> list[Mark]:
        return self.cache.marks(mark_key(self.known.ids[self.path], WHOLE_FILE))

    def _events_by_item(self) -> dict[str, list[ItemEvent]]:
        if self._events is None:
            self._events = {}
            for change in self.changes:
                for item in self.known.added_by(change):
                    self._events.setdefault(item, []).append(ItemEvent(change, added=True))
                for item in self.known.removed_by(change):
                    self._events.setdefault(item, []).append(ItemEvent(change, added=False))
        return self._events
