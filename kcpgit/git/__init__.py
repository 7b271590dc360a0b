"""Everything that kcpgit asks of git, and its commits.

    Running git      repo, trees, worktree, refs, locks, checkout
    Committing       commit, commit_edits, screening, messages, outdated, restored_files, postponed
    Deletions        history_rule decides whether an item is alive, from history_cache, memory_history and records
    Getting it back  log, lost, backup_ref, local_copies
    Other branches   trust, remote_memory, corrections, deleted_elsewhere, review
    The project      project_files, code_history, code_changes, file_history

The `history_*` modules here are about the store's own commits. The package `history` is about agents' sessions.
"""
