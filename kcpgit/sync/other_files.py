"""A sync moves only memory. In a linked store's clone nobody runs `git pull`, so its README must come along too."""

from kcpgit.sync.state import SyncState


def merge_other_files(state: SyncState) -> bool:
    """Whether that moved the branch. The caller holds the write lock."""
    repo = state.repo
    head = repo.head()
    upstream = state.upstream
    if not (head and upstream) or state.trees.code(upstream) == state.trees.code(head) or state.is_rewritten(head):
        return False
    if repo.ask("merge", "-q", "--ff", "--no-edit", "--allow-unrelated-histories", upstream) is None:
        repo.ask("merge", "--abort")
    return repo.head() != head
