"""Under `commit: staged`: sharing what is staged by the memory ref, with no commit on the branch."""

from kcpgit.git import backup_ref, checkout, records, refs, staged, uncommitted_writes, worktree
from kcpgit.git.commit_edits import find_outdated
from kcpgit.git.merge_text import merge_text
from kcpgit.git.trees import Entry, Files, differences, with_changes
from kcpgit.git.worktree import Uncommitted
from kcpgit.memory import layout
from kcpgit.sync.merge_commits import MergedMemory
from kcpgit.sync.state import SyncState


def as_if_committed(state: SyncState, head: str) -> str:
    """A commit on no ref, which a sync publishes in place of `head`."""
    known = state.config.get(_ref_setting(state), "")
    if known in state.tips and refs.is_feature_memory(known):
        state.memory_ref = known
    outdated = find_outdated(state.trees, head, worktree.changed(state.repo))
    changes = {path: entry for path, entry in staged.changes(state.trees, head).items() if path not in outdated}
    files = with_changes(state.trees.files(head), changes)
    commit = staged.as_commit(state.trees, head, changes, _replaced_here(state, files))
    state.cache.load(commit)
    if commit != head and not changes:
        state.cache.load_trailers(commit)
    return commit


def with_staged_records(state: SyncState, head: str) -> str:
    """A commit on no ref, with nothing else of what is staged."""
    changes = staged.changes(state.trees, head)
    return staged.as_commit(state.trees, head, {path: changes[path] for path in filter(records.is_record, changes)})


def delete_again(state: SyncState, head: str, merged: MergedMemory) -> None:
    """Stage the removal of what `head` holds though it is deleted, or holds twice. No uncommitted text goes with it."""
    repo = state.repo
    changes: dict[str, Entry | None] = {}
    is_whole = True
    for path, (old, new) in differences(state.trees.files(head), merged.files).items():
        if old is None or records.is_record(path):
            continue
        if worktree.holds(repo, path, old.oid):
            changes[path] = new
        elif new and (blob := _with_the_same_removal(state, path, old, new)):
            changes[path] = Entry(old.mode, blob)
        else:
            is_whole = False
    if not is_whole:  # A file that goes may have given its text to one that is left alone.
        changes = {path: entry for path, entry in changes.items() if path in merged.revived}
    if not changes:
        return
    uncommitted_writes.note(state.trees, head, changes, {})
    checkout.replace_with(repo, changes)
    state.report.revived += [path for path in changes if path in merged.revived]


def _with_the_same_removal(state: SyncState, path: str, old: Entry, new: Entry) -> str | None:
    """The staged version, less what `old` has and `new` lacks. None if that changes nothing, or is not safe."""
    repo = state.repo
    ours = worktree.changed(repo, [path]).get(path, Uncommitted()).staged
    if ours is None or not worktree.holds(repo, path, ours):
        return None
    merged = merge_text(path, repo.read(old.oid), repo.read(ours), repo.read(new.oid))
    if merged is None or merged.conflicts or merged.data == repo.read(ours):
        return None
    return repo.write_blob(merged.data)


def remember_memory_ref(state: SyncState) -> None:
    """No commit of the branch shows that the ref is its own. Git drops this setting along with the branch."""
    if state.names.is_feature and state.memory and not state.options.dry_run:
        state.repo.ask("config", _ref_setting(state), state.memory_ref)


def _ref_setting(state: SyncState) -> str:
    return f"branch.{state.names.branch}.kcpgitref"


def _replaced_here(state: SyncState, files: Files) -> list[str]:
    """The memory ref's versions that this clone saved and has changed since, though no commit says so.

    A page is left out, since its earlier version may only be in a stash. Records say which of its bullets went.
    """
    theirs = [
        old.oid
        for path, (old, _) in differences(state.trees.files(state.memory), files).items()
        if old and layout.kind_of(path) != "page"
    ]
    saved = {version.blob for version in backup_ref.versions(state.repo)} if theirs else set()
    return [blob for blob in theirs if blob in saved]
