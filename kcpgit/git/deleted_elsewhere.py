"""What a read must leave out though a checkout or a fetched ref still holds it, because it has been deleted.

An older branch holds what the default branch has deleted since, and git's merges revive things until the next sync.
"""

import contextlib
from collections.abc import Mapping

from kcpgit.errors import KcpgitError
from kcpgit.git import history_rule, records, uncommitted_writes, worktree
from kcpgit.git.history_cache import BranchHistory
from kcpgit.git.item_state import WHOLE_FILE, ItemState, latest
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.trees import FILE, Difference, Entry, Files, Trees
from kcpgit.memory import items, layout


class Deletions:
    """Answers are the paths of files and the ids of bullets."""

    def __init__(self, trees: Trees, head: str | None, news: Mapping[str, Mapping[str, Difference]]) -> None:
        """`news` has, for each tip of the default branch, what it changed since it parted from `head`."""
        self.trees = trees
        self.repo = trees.repo
        self.head = head
        self.defaults = list(news)
        self._on_disk: dict[str, list[records.Record]] = {}
        self._writes = uncommitted_writes.load(self.repo.checkout)
        self._lasting: set[records.Record] = set()
        for path, record in records.on_disk(self.repo.checkout).items():
            self._on_disk.setdefault(record.id, []).append(record)
            if record.state.alive or (path in self._writes and self._writes[path].is_beyond_head):
                self._lasting.add(record)
        self.suspects = self._find_suspects([change for changes in news.values() for change in changes.items()])
        """The checkout's files that history has to be asked about. Mostly there are none."""

    def in_checkout(self, history: BranchHistory) -> set[str]:
        """An uncommitted deletion of something that HEAD had does not count here: if that is back, it was undone."""
        saved = dict(self.trees.some_files(self.head, self.suspects))
        for path, entry in self._written().items():
            if path in self.suspects and worktree.holds(self.repo, path, entry.oid):
                saved[path] = entry
        deleted = set()
        for path in saved.keys() & self.suspects:
            found = self._deleted_in(history, path, saved[path].oid, uncommitted_deletions=False)
            if path not in found or worktree.holds(self.repo, path, saved[path].oid):
                deleted |= found
        return deleted

    def in_version(self, history: BranchHistory, path: str, blob: str) -> set[str]:
        return self._deleted_in(history, path, blob, uncommitted_deletions=True)

    def _deleted_in(self, history: BranchHistory, path: str, blob: str, *, uncommitted_deletions: bool) -> set[str]:
        file = MemoryHistory(history, path)
        on_disk = self._on_disk.get(file.known.ids[path], [])
        on_disk = [record for record in on_disk if uncommitted_deletions or record in self._lasting]

        def state(item: str) -> ItemState:
            recorded = [record.state for record in on_disk if item in record.items]
            return latest([history_rule.state_of(file, item), *recorded])

        if state(WHOLE_FILE).is_deleted and not self._was_edited(file, blob, on_disk):
            return {path}
        if layout.kind_of(path) != "page":
            return set()
        identities = file.items_in(blob)
        with contextlib.suppress(KcpgitError):
            bullets = items.bullet_items(path, self.repo.read(blob))
            return {id for id, item in bullets.items() if state(identities.get(item, item)).is_deleted}
        return set()

    def _was_edited(self, file: MemoryHistory, blob: str, on_disk: list[records.Record]) -> bool:
        if any(blob[: records.VERSION_LENGTH] in record.versions for record in on_disk):
            return False
        # Only the tree shows that a merge kept the file: its last change can be the deletion that an edit beat.
        without = [tip for tip in self.defaults if not file.cache.files_at(tip, frozenset([file.path]))]
        moved_on = [default for default in map(file.cache.for_tips, without) if default.changes(file.path)]
        return history_rule.has_unseen_text(file, blob, moved_on)

    def _find_suspects(self, news: list[tuple[str, Difference]]) -> list[str]:
        suspects = set()
        known = [record for same_id in self._on_disk.values() for record in same_id]
        for path, (old, new) in news:
            if records.is_record(path) and new and (record := records.parse(self.repo.read(new.oid))):
                known.append(record)
            elif layout.kind_of(path) == "page" or (layout.kind_of(path) and old and not new):
                suspects.add(path)
        known = [record for record in known if record.state.is_deleted]
        recorded_items = {item for record in known for item in record.items}
        for path in records.paths_named(known, {**self.trees.files(self.head), **self._written()} if known else {}):
            if layout.kind_of(path) != "page" or self._may_hold(path, recorded_items, known):
                suspects.add(path)
        return sorted(suspects)

    def _written(self) -> Files:
        return {path: Entry(FILE, write.blob) for path, write in self._writes.items() if write.blob}

    def _may_hold(self, page: str, recorded_items: set[str], known: list[records.Record]) -> bool:
        """Every page that has lost a bullet has records, so a look at its text comes before the costly question."""
        wordings = items.wordings(page, worktree.read(self.repo, page) or b"")
        is_recorded_whole = any(record.versions and record.id == layout.derived_id(page) for record in known)
        return is_recorded_whole or not recorded_items.isdisjoint([*wordings, *wordings.values()])
