"""The refs that kcpgit knows by name. A read that runs no git needs these too, so they stand apart from `refs`."""

HEADS = "refs/heads/"
BACKUP_REF = "refs/kcpgit/saved"
BRANCH_REFS = "refs/kcpgit/branches/"
"""On the remote: the memory refs of feature branches."""
FETCHED_REFS = "refs/kcpgit/remotes/"
"""Here: those refs as last fetched, under each remote's name."""
USUAL_DEFAULTS = ("main", "master", "trunk", "develop")
