"""When a deleted item comes back in a commit that carries no mark: did someone mean that, or did git carry it along?

Git carries an item when a branch that still held it is squashed or rebased. That has to show. Otherwise the item stays,
because a loss is worse than a revival.
"""

from kcpgit.git.history_db import Change
from kcpgit.git.item_state import WHOLE_FILE, ItemState
from kcpgit.git.log_reader import LoggedFile, read_commit
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.messages import CommitKind, reverted_in
from kcpgit.memory.items import HEADER


def is_deliberate(file: MemoryHistory, item: str, change: Change, deleted: ItemState) -> bool:
    """`file` is the history up to `change`, which brings back `item` from the state `deleted`."""
    if not change.kind.is_by_hand:
        return _is_picked_again(file, item, change)
    if _reverts_the_removal(file, item, change) or file.cache.db.is_before_kcpgit(change):
        return True
    if item.startswith(HEADER) or _undoes_an_edit(file, item, change):
        return True
    if _is_picked_again(file, item, change) or _lands_again(file, item, change):
        return True
    file.cache.load_everything()
    if _was_restored_on_a_branch(file, item, deleted):
        return True
    return not _comes_from_an_old_branch(file, item, change) and not _looks_like_a_squash(file, item, change)


def _reverts_the_removal(file: MemoryHistory, item: str, change: Change) -> bool:
    """A revert means all that it does. A squash with other work in it must name the commit that removed the item."""
    if change.kind is not CommitKind.SQUASH_WITH_REVERT:
        return change.kind is CommitKind.REVERT
    reverted = reverted_in(read_commit(file.cache.repo, change.commit).message)
    return any(event.change.commit.startswith(reverted) for event in file.events(item) if not event.added)


def _last_removal(file: MemoryHistory, item: str) -> Change | None:
    """None if only a record deleted it."""
    removals = [event.change for event in file.events(item) if not event.added]
    return removals[-1] if removals else None


def _undoes_an_edit(file: MemoryHistory, item: str, change: Change) -> bool:
    """Whether the change takes out what once took the item's place. For a file, whether it is a move back."""
    if item == WHOLE_FILE:
        return change.path in file.cache.moves(change.commit)
    successors = {item}
    for earlier in file.changes:
        if earlier != change and file.known.removed_by(earlier) & successors:
            successors |= {added for added in file.known.added_by(earlier) if not added.startswith(HEADER)}
    return bool(file.known.removed_by(change) & successors)


def _is_picked_again(file: MemoryHistory, item: str, change: Change) -> bool:
    """Whether this is a cherry-pick of the commit that was reverted. It keeps that commit's message and date."""
    removal = _last_removal(file, item)
    if removal is None or not removal.kind.holds_a_revert:
        return False
    originals = [event.change for event in file.events(item) if event.added and event.change != change]
    return any((original.kind, original.time) == (change.kind, change.time) for original in originals)


def _lands_again(file: MemoryHistory, item: str, change: Change) -> bool:
    """Whether the item went when some work was backed out, and comes back with that work."""
    removal = _last_removal(file, item)
    if removal is None or not removal.kind.is_by_hand:
        return False
    backed_out = _files_in(file, removal)
    landed = _files_in(file, change)
    if removal.kind.holds_a_revert and backed_out.keys() == landed.keys():
        return True
    code = [path for path in landed.keys() & backed_out.keys() if not landed[path].is_memory]
    if removal.kind.holds_a_revert:
        return bool(code)
    return any(landed[path].new in backed_out[path].old for path in code)


def _was_restored_on_a_branch(file: MemoryHistory, item: str, deleted: ItemState) -> bool:
    """A squash drops the trailer of a restore, but the branch that it came from still has it."""
    return any(mark.state == deleted.restored() and not mark.kind.is_copy for mark in file.known_marks(item))


def _comes_from_an_old_branch(file: MemoryHistory, item: str, change: Change) -> bool:
    """Whether commits elsewhere, made without regard to the deletion, added the item and all that is new beside it."""
    wanted = {item} | _new_items(file, item, change)
    restoring = {mark.commit for mark in file.known_marks(item) if mark.state.alive}
    for other in file.known.changes:
        if other.commit in file.history or other.commit in restoring or other.kind is CommitKind.ROOT:
            continue
        added = {WHOLE_FILE} if item == WHOLE_FILE and other.new else file.known.added_by(other)
        if added & wanted and not (other.kind.is_by_hand and _knew_of_the_deletion(file, item, other)):
            wanted -= added
    return not wanted


def _knew_of_the_deletion(file: MemoryHistory, item: str, change: Change) -> bool:
    then = file.up_to(change.commit)
    return _last_removal(then, item) is not None or any(mark.state.is_deleted for mark in then.marks(item))


def _looks_like_a_squash(file: MemoryHistory, item: str, change: Change) -> bool:
    """For a clone that never saw the branch: a pull request that brings the file nothing but what it had before."""
    if _new_items(file, item, change):
        return False
    if change.kind.is_squash:
        return True
    return item == WHOLE_FILE and not all(logged.is_memory for logged in _files_in(file, change).values())


def _new_items(file: MemoryHistory, item: str, change: Change) -> set[str]:
    """What the change adds to a file beside `item`, that the file never held."""
    if item == WHOLE_FILE:
        return set()
    added = file.known.added_by(change) - {item}
    return {other for other in added if len(file.events(other)) == 1 and not file.marks(other)}


def _files_in(file: MemoryHistory, change: Change) -> dict[str, LoggedFile]:
    """All that the commit changed, code too."""
    return {changed.path: changed for changed in read_commit(file.cache.repo, change.commit).files}
