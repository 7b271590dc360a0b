"""Merging several commits' versions of one file: from the newest that they share, less what was deleted."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from kcpgit.git import history_rule
from kcpgit.git.history_db import Change
from kcpgit.git.item_state import DELETED, ItemState, latest, mark_key
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.merge_text import distance, merge_text
from kcpgit.git.trees import Entry, Trees
from kcpgit.memory import items, layout
from kcpgit.memory.conflicts import rival_copy, unsettled
from kcpgit.memory.markers import has_conflict_markers, without_markers
from kcpgit.problems import Problem

_CANDIDATE_BASES = 10


class Version(NamedTuple):
    tip: str
    """The commit that has it."""
    path: str
    entry: Entry


@dataclass
class MergedVersions:
    files: dict[str, Entry] = field(default_factory=dict)
    """The file, and beside it any version that could not be merged into it."""
    marks: dict[str, ItemState] = field(default_factory=dict)
    merged_blobs: list[str] = field(default_factory=list)
    conflicts: list[Problem] = field(default_factory=list)
    was_revived: bool = False
    has_undeleted: bool = False


class MergePolicy:
    """What history says of each item in the versions, where a merge by text alone would get it wrong.

    Memory travels by two routes, so a base can be older than what the sides share. A deleted item then looks new.
    """

    def __init__(self, file: MemoryHistory, versions: Sequence[Version]) -> None:
        self.file = file
        holdings: dict[str, set[str]] = {}
        for version in versions:
            holdings.setdefault(version.tip, set()).update(file.items_in(version.entry.oid).values())
        self.states = {item: history_rule.state_of(file, item) for held in holdings.values() for item in held}
        for tip, held in holdings.items():
            # A merge commit can drop an item without listing a change.
            if lacking := self.states.keys() - held:
                for item in lacking & file.up_to(tip).held:
                    self.states[item] = latest([self.states[item], DELETED])
        for wording in file.known.repeated:
            self._keep_one_copy(wording, versions)
        self.deleted = {item for item, state in self.states.items() if state.is_deleted}
        self.restored = {item for item, state in self.states.items() if state.is_restored}

    def _keep_one_copy(self, wording: str, versions: Sequence[Version]) -> None:
        """Merges can move a bullet to and fro, and double it. Each copy then looks deleted, though nobody meant it."""
        held = [self.file.cache.wordings(self.file.path, version.entry.oid) for version in versions]
        copies = {item for wordings in held for item in wordings if wordings[item] == wording}
        if not all(wording in wordings.values() for wordings in held):
            return
        if any(self.states[item].alive for item in copies):
            return
        if unmarked := [item for item in copies if all(mark.state.alive for mark in self.file.marks(item))]:
            kept = min(unmarked)
            self.states[kept] = self.states[kept].restored()

    def forget_the_deleters_edits(self) -> None:
        """What the deleter wrote went with the deletion. So what that had replaced must stay, as it does in git."""
        commits = {change.commit for change in history_rule.deletions_of(self.file)}
        commits |= {mark.commit for mark in self.file.recorded() if mark.state.is_deleted}
        for deleter in map(self.file.up_to, commits):
            self.deleted = {item for item in self.deleted if not history_rule.state_of(deleter, item).is_deleted}

    def prepare(self, base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, bytes, bytes]:
        """The three texts, changed so that a three-way merge drops what is deleted and keeps what was restored."""
        in_base, in_ours, in_theirs = (set(self._identities(data).values()) for data in (base, ours, theirs))
        on_one_side = in_ours ^ in_theirs
        # What the base has and one side lacks is left to the merge, which can then see an edit or a conflict there.
        to_drop = self.deleted - (in_base & on_one_side)
        values = {item for item in to_drop if item.startswith(items.HEADER)}
        if values & in_ours and values & in_theirs:  # That could leave a key without any value.
            to_drop -= values
        return (
            self.without(base, self.restored & on_one_side),
            self.without(ours, to_drop),
            self.without(theirs, to_drop),
        )

    def cleaned(self, data: bytes) -> bytes:
        """Without the deleted text that every side holds."""
        return self.without(data, {item for item in self.deleted if not item.startswith(items.HEADER)})

    def without(self, data: bytes, identities: set[str]) -> bytes:
        unwanted = {item for item, identity in self._identities(data).items() if identity in identities}
        return items.without(self.file.path, data, unwanted) if unwanted else data

    def _identities(self, data: bytes) -> dict[str, str]:
        return self.file.known.identities(self.file.cache.wordings_of_text(self.file.path, data))


def merge_versions(
    trees: Trees, file: MemoryHistory, versions: Sequence[Version], *, outlives_deletion: bool
) -> MergedVersions:
    """The result has the name `file.path`."""
    repo = trees.repo
    first_with: dict[Entry, Version] = {}
    for version in versions:
        first_with.setdefault(version.entry, version)
    distinct = list(first_with.values())
    first = distinct[0].entry
    if len(distinct) == 1 and _has_no_past(file) and not has_conflict_markers(repo.read(first.oid)):
        return MergedVersions({file.path: first})
    policy = MergePolicy(file, versions)
    if outlives_deletion and layout.kind_of(file.path) != "page":
        policy.forget_the_deleters_edits()
    result = MergedVersions(marks=_marks(policy, distinct))
    data = without_markers(repo.read(first.oid))
    done = [version for version in versions if version.entry == first]
    for other in distinct[1:]:
        data = _merge_in(trees, policy, data, done, other, result)
        done += [version for version in versions if version.entry == other.entry]
    if len(distinct) == 1:
        data = policy.cleaned(data)
    data = _without_new_twins(file, data)
    result.was_revived = any(_holds_revived_text(policy, version, data) for version in distinct)
    result.files[file.path] = _entry_for(trees, file, data, distinct)
    if len(distinct) > 1 and result.files[file.path] not in [version.entry for version in distinct]:
        result.merged_blobs = [version.entry.oid for version in distinct]
    return result


def _merge_in(
    trees: Trees, policy: MergePolicy, ours: bytes, done: list[Version], other: Version, result: MergedVersions
) -> bytes:
    """`ours` is the merge of the versions that are `done`."""
    file = policy.file
    theirs = without_markers(trees.repo.read(other.entry.oid))
    bases = [trees.repo.read(blob) for blob in _possible_bases(trees, file, done, other)]
    base = without_markers(min(bases, key=lambda base: distance(base, ours) + distance(base, theirs), default=b""))
    prepared = policy.prepare(base, ours, theirs)
    merged = merge_text(file.path, *prepared)
    if merged:
        result.conflicts += merged.conflicts
        # Where the policy took something out, the merge takes that for a deletion by that side.
        result.has_undeleted |= bool(merged.undeleted) and prepared == (base, ours, theirs)
        return merged.data
    copy = rival_copy(file.path, other.entry.oid)
    if not file.history.changes(copy):  # Otherwise someone has dealt with it.
        result.files[copy] = other.entry
        result.conflicts += unsettled(copy, theirs)
    return ours


def _possible_bases(trees: Trees, file: MemoryHistory, done: list[Version], other: Version) -> list[str]:
    """The newest versions that both sides held: any that reached both after they parted, then git's own base."""
    tips = [version.tip for version in done]
    if other.tip in tips:  # One commit has the file under two names, and its history cannot tell where they parted.
        return []
    our_side = file.within(file.cache.for_tips(*tips))
    their_side = file.up_to(other.tip)
    copied = _held_by_both(our_side, their_side)[:_CANDIDATE_BASES]
    # A version under a name that only one of the two has had is behind only that one.
    our_names = {name for version in done for name in file.cache.names_of(version.path)}
    names = sorted(our_names & file.cache.names_of(other.path))
    changes = our_side.history.changes_across_renames(names)
    shared = [change.new for change in changes if change.new and change.commit in their_side.history]
    if len(set(shared)) < 2:
        return copied + shared[:1]
    at_fork = trees.some_files(trees.repo.merge_base(other.tip, *tips), sorted(file.known.names))
    blobs = {at_fork[name].oid for name in names if name in at_fork}
    was_renamed = any(name in at_fork for name in file.known.names.difference(names))
    if len(blobs) > 1 or was_renamed:  # The two parted before git's base. Only the first version is surely behind both.
        return copied + shared[:1]
    return copied + (list(blobs) or shared[-1:])


def _held_by_both(one: MemoryHistory, other: MemoryHistory) -> list[str]:
    """The versions that reached both sides after they parted, newest first."""
    ours = _own_changes(one, other)
    theirs = _own_changes(other, one)
    found = []
    for changes, opposite_changes, opposite in ((ours, theirs, other), (theirs, ours, one)):
        held = {change.new for change in opposite_changes} | _squashed_away(opposite, opposite_changes)
        found += [change for change in changes if change.new in held or opposite.commits_that_saw(change.new)]
    return list(dict.fromkeys(change.new for change in sorted(found, reverse=True)))


def _own_changes(side: MemoryHistory, opposite: MemoryHistory) -> list[Change]:
    return [change for change in side.changes if change.new and change.commit not in opposite.history]


def _squashed_away(side: MemoryHistory, changes: list[Change]) -> set[str]:
    """The versions that led to those which a squash brought, as far as this clone saw its branch."""
    if any(change.kind.is_squash for change in changes):
        side.cache.load_everything()
    versions = {change.new for change in changes if change.kind.is_by_hand}
    for change in reversed(side.known.changes):
        if change.new in versions and change.commit not in side.history:
            versions.update(change.old)
    return versions


def _has_no_past(file: MemoryHistory) -> bool:
    """Whether the file was only ever added, so that none of its items can be deleted."""
    if len(file.known.changes) > 1:
        return False
    return not file.cache.db.has_changes_under(f"{layout.RECORDS}/{file.known.ids[file.path]}-")


def _marks(policy: MergePolicy, versions: Sequence[Version]) -> dict[str, ItemState]:
    marks = {}
    for version in versions:
        for item, identity in policy.file.items_in(version.entry.oid).items():
            if policy.states[identity].generation > 0:
                marks[mark_key(policy.file.path, item)] = policy.states[identity]
    return marks


def _without_new_twins(file: MemoryHistory, data: bytes) -> bytes:
    """A forge runs no merge driver, and doubles a bullet that came by two routes. Twins in the first version stay."""
    doubled = items.twins(file.path, data)
    first = next((change.new for change in file.changes if change.new), None)
    if doubled and first:
        return items.without(file.path, data, doubled.difference(file.items_in(first)))
    return data


def _holds_revived_text(policy: MergePolicy, version: Version, merged: bytes) -> bool:
    """Whether the merge took something out of a version whose own history has deleted it."""
    if policy.deleted.isdisjoint(policy.file.items_in(version.entry.oid).values()):
        return False
    revived = history_rule.deleted_items(policy.file.up_to(version.tip), version.entry.oid)
    return bool(revived - items.items_of(policy.file.path, merged))


def _entry_for(trees: Trees, file: MemoryHistory, data: bytes, versions: Sequence[Version]) -> Entry:
    """Where versions differ only in their mode, the one that was changed last counts."""
    same = [version for version in versions if trees.repo.read(version.entry.oid) == data]
    if not same:
        return versions[0].entry._replace(oid=trees.repo.write_blob(data))
    return max(same, key=lambda version: len(file.up_to(version.tip).changes)).entry
