"""Merging the memory of several commits by the history rule. Nothing here touches a ref, the index or a file."""

import itertools
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kcpgit.git import history_rule, records
from kcpgit.git.history_cache import BranchHistory, HistoryCache
from kcpgit.git.item_state import ADDED, DELETED, WHOLE_FILE, ItemState, latest, mark_key
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.trees import Entry, Files, Trees, differences, with_changes
from kcpgit.problems import Problem
from kcpgit.sync.merge_versions import Version, merge_versions


@dataclass
class MergedMemory:
    files: Files
    marks: dict[str, ItemState] = field(default_factory=dict)
    """States that a commit of the result must mark, since it may not descend from the commits that set them."""
    merged_blobs: list[str] = field(default_factory=list)
    """Versions whose text was merged into a new one."""
    revived: list[str] = field(default_factory=list)
    """Files from which something is deleted again, after git brought it back."""
    conflicts: list[Problem] = field(default_factory=list)
    undeleted: list[str] = field(default_factory=list)
    """Files in which an edit beat a deletion."""


class _Side(NamedTuple):
    tip: str
    files: Files
    history: BranchHistory


def merge_commits(
    trees: Trees, cache: HistoryCache, tips: Sequence[str | None], suspects: Collection[str] = ()
) -> MergedMemory:
    """Files on which all `tips` agree are left alone, unless they are `suspects` of holding something deleted."""
    present = list(dict.fromkeys(filter(None, tips)))
    if not present:
        return MergedMemory({})
    cache.load(*present)
    sides = [_Side(tip, trees.files(tip), cache.for_tips(tip)) for tip in present]
    return _Merger(trees, cache, sides).run(suspects)


class _Merger:
    def __init__(self, trees: Trees, cache: HistoryCache, sides: list[_Side]) -> None:
        self.trees = trees
        self.cache = cache
        self.sides = sides
        self.history = cache.for_tips(*(side.tip for side in sides))
        self.result = MergedMemory(sides[0].files)

    def run(self, suspects: Collection[str]) -> MergedMemory:
        first = self.sides[0].files
        paths = set(suspects)
        for side in self.sides[1:]:
            paths.update(differences(first, side.files))
        for path in list(paths):
            paths.update(self.cache.names_of(path), self.cache.later_names(path))
        held = [path for path in sorted(paths) if any(path in side.files for side in self.sides)]
        changes: dict[str, Entry | None] = dict.fromkeys(held)
        for names in self._group_by_file(held):
            changes |= self._merge_file(names)
        self.result.files = with_changes(first, changes)
        return self.result

    def _group_by_file(self, paths: list[str]) -> list[list[str]]:
        """`paths` in groups, each the names that one file has on the different sides."""
        group_of: dict[str, set[str]] = {}
        for path in paths:
            names = self.cache.names_of(path)
            group = set(names).union(*(group_of.get(name, ()) for name in names))
            group_of |= dict.fromkeys(group, group)
        groups: dict[str, list[str]] = {}
        for path in paths:
            groups.setdefault(min(group_of[path]), []).append(path)
        found = []
        for names_held in groups.values():
            if self._has_become_two_files(names_held):
                found += [[path] for path in names_held]
            else:
                found.append(names_held)
        return found

    def _has_become_two_files(self, paths: list[str]) -> bool:
        """Whether a name that the file left has since been given to another, or two renames were both kept.

        Two names with one id are still one file: a squash or a merge has only undone half a move.
        """
        if len(paths) == 1:
            return False
        alive = [path for path in paths if self._existence(path).alive]
        for side in self.sides:
            held = [path for path in paths if path in side.files]
            ids = {path: records.id_of(path, self.trees.repo.read(side.files[path].oid)) for path in held}
            for one, other in itertools.permutations(held, 2):
                if one in alive and ids[one] != ids[other] and (other in alive or one in self.cache.names_of(other)):
                    return True
        return False

    def _merge_file(self, paths: list[str]) -> Files:
        """`paths` are the names of one file."""
        versions = []
        for side in self.sides:
            versions += [Version(side.tip, path, side.files[path]) for path in paths if path in side.files]
        states = {path: self._existence(path) for path in paths}
        name = min(paths, key=lambda path: (not states[path].alive, -len(self.cache.names_of(path))))
        file = MemoryHistory(self.history, name, paths)
        is_deleted = not states[name].alive or (states[name] == ADDED and self._was_deleted_under_another_name(file))
        # An edit beats a deletion. That is not marked as a restore: whoever has seen the edit may have deleted it too.
        stays = not is_deleted or self._was_edited_meanwhile(file, versions)
        home = name if stays else None
        for path, state in states.items():
            if state.generation > 0:
                self.result.marks[mark_key(path, WHOLE_FILE)] = state if path == home else state.deleted()
        dropped = [version for version in versions if version.path != home]
        self.result.revived += [version.path for version in dropped if self._is_revived(version)]
        if not stays:
            return {}

        outcome = merge_versions(self.trees, file, versions, outlives_deletion=is_deleted)
        self.result.marks |= outcome.marks
        self.result.merged_blobs += outcome.merged_blobs
        self.result.conflicts += outcome.conflicts
        if outcome.was_revived:
            self.result.revived.append(name)
        if outcome.has_undeleted or (is_deleted and self._sides_without(file)):
            self.result.undeleted.append(name)
        return outcome.files

    def _existence(self, path: str) -> ItemState:
        """A merge commit can add or drop a file without listing it, so each side's files count too."""
        states = [history_rule.state_of(MemoryHistory(self.history, path), WHOLE_FILE)]
        for side in self.sides:
            if path in side.files:
                states.append(ADDED)
            elif side.history.changes(path):
                states.append(DELETED)
        return latest(states)

    def _was_deleted_under_another_name(self, file: MemoryHistory) -> bool:
        """By someone who never saw it under this one."""
        for deletion in history_rule.deletions_of(file):
            if deletion.path == file.path or self._existence(deletion.path).alive:
                continue
            later_names = [name for name in file.known.names if deletion.path in self.cache.names_of(name) - {name}]
            if later_names and not self.cache.for_tips(deletion.commit).changes_across_renames(later_names):
                return True
        return False

    def _was_edited_meanwhile(self, file: MemoryHistory, versions: Iterable[Version]) -> bool:
        deleters = self._sides_without(file)
        return any(history_rule.has_unseen_text(file, version.entry.oid, deleters) for version in versions)

    def _sides_without(self, file: MemoryHistory) -> list[BranchHistory]:
        return [side.history for side in self.sides if side.files.keys().isdisjoint(file.known.names)]

    def _is_revived(self, version: Version) -> bool:
        """Whether the side holds a file that its own history has deleted."""
        own = MemoryHistory(self.cache.for_tips(version.tip), version.path)
        return history_rule.state_of(own, WHOLE_FILE).is_deleted
