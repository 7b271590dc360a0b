"""The history rule: whether an item is alive, judged by what commits and records say of it.

Each commit that adds, removes or marks an item leaves it in some state, and the latest of those states counts. kcpgit
marks what it restores on purpose, so an item that one of its commits puts back without a mark (as a rebase does when it
replays the commit that first added it) is still deleted. For other people's commits, `returns` decides.
"""

from collections.abc import Iterable

from kcpgit.git import returns
from kcpgit.git.history_cache import BranchHistory
from kcpgit.git.history_db import Change
from kcpgit.git.item_state import ADDED, DELETED, WHOLE_FILE, ItemState, latest
from kcpgit.git.memory_history import ItemEvent, MemoryHistory
from kcpgit.git.messages import CommitKind
from kcpgit.memory.items import HEADER


def state_of(file: MemoryHistory, item: str) -> ItemState:
    states = [(mark.commit, mark.state) for mark in file.marks(item)]
    for event in file.events(item):
        states.append((event.change.commit, _state_after(file, item, event, states)))
    return latest(state for _, state in states)


def state_of_version(file: MemoryHistory, blob: str) -> ItemState:
    """Whether the file is alive for someone who has this version of it. An edit beats a deletion."""
    state = state_of(file, WHOLE_FILE)
    if state.is_deleted and has_unseen_text(file, blob):
        return state.restored()
    return state


def deleted_items(file: MemoryHistory, blob: str) -> set[str]:
    """The hashes of the bullets and paragraphs in this version that are deleted."""
    body = {item: identity for item, identity in file.items_in(blob).items() if not item.startswith(HEADER)}
    return {item for item, identity in body.items() if state_of(file, identity).is_deleted}


def deletions_of(file: MemoryHistory) -> list[Change]:
    """The changes that deleted the file, under any of its names."""
    return [change for change in file.changes if not change.new and not _lives_on(file, change)]


def has_unseen_text(file: MemoryHistory, blob: str, other_deleters: Iterable[BranchHistory] = ()) -> bool:
    """Whether a version of a deleted file holds something that those who deleted it never saw."""
    deletions = deletions_of(file)
    if any(blob in change.old for change in deletions) or _is_in_a_record(file, blob):
        return False
    unseen = set(file.items_in(blob).values())
    for history in [*(file.cache.for_tips(change.commit) for change in deletions), *other_deleters]:
        unseen -= file.within(history).held
    for change in file.known.changes:
        if change.new and _is_in_a_record(file, change.new):
            unseen -= set(file.items_in(change.new).values())
    return bool(unseen)


def _lives_on(file: MemoryHistory, removal: Change) -> bool:
    """Whether the commit moved the file, or dropped one of two names that a merge had left it with."""
    if removal.path in file.cache.moves(removal.commit).values():
        return True
    ids = file.known.ids
    twins = [name for name in file.known.names if name != removal.path and ids[name] == ids[removal.path]]
    return any(file.cache.for_tips(removal.commit).has_file(name) for name in twins)


def _is_in_a_record(file: MemoryHistory, blob: str) -> bool:
    deleting = {mark.commit for mark in file.marks(WHOLE_FILE) if mark.state.is_deleted}
    return not deleting.isdisjoint(file.commits_that_saw(blob))


def _state_after(file: MemoryHistory, item: str, event: ItemEvent, states: list[tuple[str, ItemState]]) -> ItemState:
    """What an event says by itself, apart from any mark in its commit. `states` are those found so far."""
    change = event.change
    first_time = ADDED if event.added else DELETED
    if latest([first_time, *(state for _, state in states)]) == first_time:
        return first_time
    if not change.kind.is_by_hand and not (event.added and _may_follow_a_revert(file, item, change)):
        return first_time
    earlier = file.up_to(change.commit)
    before = latest(state for commit, state in states if commit != change.commit and commit in earlier.history)
    if not event.added:
        return first_time if _replays_a_deletion(file, item, change) else before.deleted()
    if not before.is_deleted:
        return ADDED
    return _state_after_return(earlier, item, change, before)


def _replays_a_deletion(file: MemoryHistory, item: str, change: Change) -> bool:
    """A commit that brings a deletion's record says no more than the record, even when rebased past a restore.

    That is a squash, or the user's own commit under `commit: staged`. The revert of a restore does mean to delete.
    """
    if change.kind is CommitKind.REVERT:
        return False
    return any(mark.commit == change.commit and mark.state.is_deleted for mark in file.marks(item))


def _state_after_return(file: MemoryHistory, item: str, change: Change, deleted: ItemState) -> ItemState:
    """`file` is the history up to `change`, which brings the item back. ADDED is outranked, and so changes nothing."""
    if item == WHOLE_FILE and change.kind.is_by_hand:
        is_move = change.path in file.cache.moves(change.commit)
        if is_move and any(mark.state == deleted for mark in file.recorded()):
            return ADDED
        if has_unseen_text(file, change.new):
            return deleted.restored()
    if returns.is_deliberate(file, item, change, deleted):
        return deleted.restored()
    if not change.kind.is_by_hand:
        return ADDED
    # A clone that cannot tell will take this for a restored item. The state must outrank that.
    return deleted.restored().deleted()


def _may_follow_a_revert(file: MemoryHistory, item: str, change: Change) -> bool:
    """One of kcpgit's own commits can be landed again after it was reverted."""
    reverted = any(event.change.kind.holds_a_revert and not event.added for event in file.events(item))
    return reverted and change.kind in (CommitKind.WRITE, CommitKind.SYNC)
