"""Under `commit: staged`: sharing what is staged by the memory ref, with no commit on the branch."""

from collections.abc import Collection

from kcpgit.git import backup_ref, checkout, refs, staged, uncommitted_writes, worktree
from kcpgit.git.commit_mode import is_inside_git_commit
from kcpgit.git.trees import Files, changes_between, differences, with_changes
from kcpgit.memory import layout
from kcpgit.sync.state import SyncState


def as_if_committed(state: SyncState, head: str) -> str:
    """A commit on no ref, which a sync publishes in place of `head`."""
    known = state.config.get(_ref_setting(state), "")
    if known in state.tips and refs.is_feature_memory(known):
        state.memory_ref = known
    changes = staged.changes(state.trees, head)
    files = with_changes(state.trees.files(head), changes)
    commit = staged.as_commit(state.trees, head, changes, _replaced_here(state, files))
    state.cache.load(commit)
    return commit


def delete_again(state: SyncState, head: str, commit: str, suspects: Collection[str]) -> bool:
    """Stage the removal of what `commit` holds though it is deleted. Returns whether there was any."""
    repo = state.repo
    if state.options.dry_run or state.options.spares_branch or is_inside_git_commit(repo.checkout):
        return False
    files = state.trees.files(commit)
    merged = state.merge([commit], suspects)
    changes = {
        path: entry
        for path, entry in changes_between(files, merged.files).items()
        if path in merged.revived and worktree.holds(repo, path, files[path].oid)
    }
    uncommitted_writes.note(state.trees, head, changes)
    checkout.replace_with(repo, changes)
    state.report.revived += changes
    return bool(changes)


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
