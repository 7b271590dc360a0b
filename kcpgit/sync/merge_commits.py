"""Merging the memory of several commits by the history rule. Nothing here touches a ref, the index or a file."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from kcpgit.git.history import WHOLE_FILE, History, Past, mark_key
from kcpgit.git.history_cache import Change
from kcpgit.git.trees import FILE, Entry, Trees
from kcpgit.memory.conflicts import rival_copy, unsettled
from kcpgit.memory.items import HEADER, without
from kcpgit.memory.markers import has_conflict_markers, without_markers
from kcpgit.memory.merge import merge


@dataclass
class Combined:
    changes: dict[str, Entry | None] = field(default_factory=dict)
    """What turns the first commit's memory into the result."""
    marks: dict[str, int] = field(default_factory=dict)
    """Ages that a commit of the result must record, since it may not descend from the commits that set them."""
    revived: list[str] = field(default_factory=list)
    """Files from which something is deleted again, after git brought it back."""
    conflicts: list[str] = field(default_factory=list)


class _Version(NamedTuple):
    path: str
    entry: Entry
    history: History


def combine(past: Past, trees: Trees, tips: Iterable[str | None], suspects: Collection[str] = ()) -> Combined:
    """Files on which all `tips` agree are left alone, unless they are `suspects` of holding something revived."""
    return _Combiner(past, trees, list(dict.fromkeys(tips))).run(suspects)


class _Combiner:
    def __init__(self, past: Past, trees: Trees, tips: list[str | None]) -> None:
        self.past, self.trees, self.repo = past, trees, trees.repo
        self.first = trees.of(tips[0])
        self.sides = [(trees.of(tip), past.of(tip)) for tip in tips if tip]
        self.result = Combined()

    def run(self, suspects: Collection[str]) -> Combined:
        disputed = {path for tree, _ in self.sides for path in self.trees.diff(self.first, tree)}
        outcome: dict[str, Entry | None] = {}
        for paths in self._same_files(sorted(disputed | set(suspects))):
            outcome |= dict.fromkeys(paths) | self._settle(paths)
        self.result.changes = {path: new for path, new in outcome.items() if new != self.trees.find(self.first, path)}
        return self.result

    def _versions(self, paths: Iterable[str]) -> list[_Version]:
        found = ((path, self.trees.find(tree, path), history) for tree, history in self.sides for path in paths)
        return [_Version(path, entry, history) for path, entry, history in found if entry]

    def _same_files(self, paths: list[str]) -> list[list[str]]:
        """`paths` in groups, each the names that one file has on the different sides."""
        groups: dict[frozenset[str], list[str]] = {}
        owner: dict[str, frozenset[str]] = {}
        for path in paths:
            lineage = self.past.lineage(path)
            relatives = {owner[name] for name in lineage if name in owner}
            members = [member for relative in relatives for member in groups.pop(relative)]
            lineage = lineage.union(*relatives)
            groups[lineage] = [*members, path]
            owner |= dict.fromkeys(lineage, lineage)
        # A side that holds two of the names has made two files of it.
        return [
            part
            for group in groups.values()
            for part in ([[path] for path in group] if self._held_twice(group) else [group])
        ]

    def _held_twice(self, paths: list[str]) -> bool:
        living = [path for path in paths if self._file_age(path) % 2] if len(paths) > 1 else []
        return any(sum(bool(self.trees.find(tree, path)) for path in living) > 1 for tree, _ in self.sides)

    def _file_age(self, path: str) -> int:
        ages = []
        for tree, history in self.sides:
            age = history.file_age(path)
            present = self.trees.find(tree, path)
            ages.append(max(age, 1) if present else max(age, 2) if history.changes(path) else age)
        return max(ages, default=0)

    def _settle(self, paths: list[str]) -> dict[str, Entry]:
        versions = self._versions(paths)
        ages = {path: self._file_age(path) for path in paths}
        home = next((path for path in sorted(paths) if ages[path] % 2), None)
        deletions = self._deletions_elsewhere(home) if home and ages[home] == 1 else []
        if home is None or deletions:
            edited = [version for version in versions if self._is_edited(version, deletions)]
            home = (home or min(version.path for version in edited)) if edited else None
            if home:  # An edit beats a deletion.
                ages[home] += 1 + ages[home] % 2
        self.result.marks |= {mark_key(path, WHOLE_FILE): age for path, age in ages.items() if age > 2}
        self.result.revived += {v.path for v in versions if v.path != home and v.history.file_age(v.path) % 2 == 0}
        return self._merge(home, versions) if home and versions else {}

    def _deletions_elsewhere(self, path: str) -> list[Change]:
        """Deletions of this file under an earlier name, by people who never saw it under this one."""
        return [
            change
            for name in self.past.lineage(path) - {path}
            if self._file_age(name) % 2 == 0
            for change in self._deletions(name)
            if name not in self.past.moves(change.commit).values() and not self._saw_it_move(change, path)
        ]

    def _saw_it_move(self, deletion: Change, path: str) -> bool:
        later_names = {name for name in self.past.lineage(path) if deletion.path in self.past.lineage(name)}
        return any(self.past.of(deletion.commit).changes(name) for name in later_names - {deletion.path})

    def _deletions(self, path: str) -> set[Change]:
        return {change for _, history in self.sides for change in history.changes(path) if not change.new}

    def _is_edited(self, version: _Version, elsewhere: list[Change]) -> bool:
        """Whether a version of a deleted file holds something that those who deleted it never saw."""
        path, oid = version.path, version.entry.oid
        deletions = self._deletions(path).union(elsewhere)
        if any(oid in change.old for change in deletions):
            return False
        deleters = [self.past.of(change.commit) for change in deletions]
        deleters += [history for tree, history in self.sides if not self.trees.find(tree, path)]
        return bool(self.past.ledger.items(path, oid) - set().union(*(history.held(path) for history in deleters)))

    def _merge(self, home: str, versions: list[_Version]) -> dict[str, Entry]:
        entries = list(dict.fromkeys(version.entry for version in sorted(versions, key=lambda v: _rank(v, versions))))
        data = self.repo.read(entries[0].oid)
        untouched = all(len(version.history.story(version.path)) < 2 for version in versions)
        if len(entries) == 1 and untouched and not has_conflict_markers(data):
            return {home: entries[0]}
        ages = self._item_ages(home, versions)
        dead = {item for item, age in ages.items() if age and age % 2 == 0}
        returned = {item for item, age in ages.items() if age > 2} - dead
        contents = {self.repo.read(entry.oid): entry for entry in reversed(entries)}
        merged = without_markers(data)
        for entry in entries[1:]:
            base = without(home, without_markers(self._base(versions, entries[0], entry)), returned)
            result = merge(home, base, merged, without_markers(self.repo.read(entry.oid)))
            if result is None:
                return self._keep_whole(home, entries, versions)
            merged = result.data
        merged = without(home, merged, dead)
        if merged in contents:
            return {home: contents[merged]}
        if unsettled(home, merged):
            self.result.conflicts.append(home)
        return {home: Entry(FILE, self.repo.write("blob", [merged])[0])}

    def _base(self, versions: list[_Version], *entries: Entry) -> bytes:
        """The newest version of the file that the sides with these entries have both held."""
        first, second = (
            [change for v in versions if v.entry == entry for change in v.history.story(v.path)] for entry in entries
        )
        held = {change.new for change in second}
        shared = [change for change in first if change.new and change.new in held]
        return self.repo.read(max(shared).new) if shared else b""

    def _item_ages(self, home: str, versions: list[_Version]) -> dict[str, int]:
        names = {version.path for version in versions}
        holdings = [(version, self.past.ledger.items(version.path, version.entry.oid)) for version in versions]
        ages: dict[str, int] = {}
        for item in frozenset().union(*(items for _, items in holdings)):
            ages[item] = max(history.age(name, item) for _, history in self.sides for name in names)
            lacking = [version.history for version, items in holdings if item not in items]
            if any(history.has_held(name, item) for history in lacking for name in names):
                ages[item] = max(ages[item], 2)
            if ages[item] > 2:
                self.result.marks[mark_key(home, item)] = ages[item]
        dead = {item for item, age in ages.items() if age and age % 2 == 0}
        for version, items in holdings:
            own_ages = (version.history.age(version.path, item) for item in items & dead if item[0] != HEADER)
            if any(age and age % 2 == 0 for age in own_ages) and home not in self.result.revived:
                self.result.revived.append(home)
        return ages

    def _keep_whole(self, home: str, entries: list[Entry], versions: list[_Version]) -> dict[str, Entry]:
        """For a file that cannot be merged by item: the newest version, with any rival as a copy beside it."""
        kept = {home: entries[0]}
        for version in versions:
            copy = rival_copy(home, version.entry.oid)
            known = any(history.changes(copy) for _, history in self.sides)
            if version.entry.oid != entries[0].oid and not _is_outdated(version, versions) and not known:
                kept[copy] = version.entry
                self.result.conflicts.append(copy)
        return kept


def _is_outdated(version: _Version, versions: list[_Version]) -> bool:
    """Whether another side has had this version, and has moved on."""
    others = [other for other in versions if other.entry != version.entry]
    return any(version.entry.oid in other.history.versions(version.path) for other in others)


def _rank(version: _Version, versions: list[_Version]) -> tuple[bool, int, int, str]:
    """Newest first. Between versions with the same items, this decides whose order and spacing stay."""
    changes = version.history.changes(version.path)
    made = max((change.time for change in changes if change.new == version.entry.oid), default=0)
    return _is_outdated(version, versions), -made, -len(changes), version.entry.oid
