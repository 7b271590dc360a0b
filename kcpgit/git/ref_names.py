"""The refs that kcpgit knows by name. A read that runs no git needs these too, so they stand apart from `refs`."""

HEADS = "refs/heads/"
BACKUP_REF = "refs/kcpgit/saved"
WORKTREE_REFS = "refs/kcpgit/worktrees/"
USUAL_DEFAULTS = ("main", "master", "trunk", "develop")

BRANCH_REFS = "refs/kcpgit/branches/"
"""On the remote: the memory refs of feature branches."""
OWN_BRANCHES = "refs/heads/kcpgit/"
STAND_IN_BRANCHES = OWN_BRANCHES + "branches/"
"""On a remote that refuses BRANCH_REFS: the same, as ordinary branches."""

TRACKING_REFS = "refs/remotes/"
"""Here, under each remote's name: its branches as the user last fetched them."""
FETCHED_BRANCHES = "refs/kcpgit/fetched/"
"""Likewise, as kcpgit last fetched them."""
FETCHED_REFS = "refs/kcpgit/remotes/"
"""Likewise, its BRANCH_REFS."""
FETCHED_SPACES = (TRACKING_REFS, FETCHED_BRANCHES, FETCHED_REFS)
TRACKING_AT_FETCH = "tracking-at-fetch.json"
"""The file of local state that says where TRACKING_REFS stood when kcpgit last fetched."""
