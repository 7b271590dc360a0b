"""Nobody runs git in a linked store's clone, so a sync does there what it leaves to the user in a project.

The caller holds the write lock.
"""

from kcpgit.sync.state import SyncState


def follow_default_branch(state: SyncState) -> bool:
    """Rename a branch that the remote lacks to the remote's default. Returns whether it did.

    The default may have been renamed, or someone whose git names branches otherwise was first to push.
    """
    names = state.names
    if not (state.default and names.upstream) or state.upstream or state.on_default:
        return False
    if state.repo.ask("branch", "--move", "--", names.branch, names.default) is None:
        return False
    state.repo.run("config", "--", f"branch.{names.default}.merge", names.default_ref)
    return True


def merge_other_files(state: SyncState) -> bool:
    """Take in what is not memory, such as a README. Returns whether that moved the branch."""
    repo = state.repo
    head = repo.head()
    upstream = state.upstream
    if not (head and upstream) or state.trees.code(upstream) == state.trees.code(head) or state.is_rewritten(head):
        return False
    if repo.ask("merge", "-q", "--ff", "--no-edit", "--allow-unrelated-histories", upstream) is None:
        repo.ask("merge", "--abort")
    return repo.head() != head
