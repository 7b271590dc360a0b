"""Taking in memory from a branch's upstream and from its memory ref, without touching code or rewriting a commit."""

import os
from collections.abc import Mapping

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git import locks, worktree
from kcpgit.git.messages import Message
from kcpgit.git.trees import Entry
from kcpgit.sync import report
from kcpgit.sync.merge_commits import Combined, combine
from kcpgit.sync.state import Round


class EditedError(KcpgitError):
    """A file that is about to be replaced has uncommitted changes."""


def take_in(sync: Round, *, postpone: bool) -> str | None:
    """Returns the branch's new tip. The caller holds the write lock.

    With `postpone`, an uncommitted file keeps its old version for now. Without, it raises EditedError.
    """
    repo, trees = sync.repo, sync.trees
    head = repo.head()
    upstream = sync.upstream if not sync.review or sync.followed == sync.names.default_ref else None
    memory = None if sync.review else sync.memory
    sync.past.learn(head, sync.upstream, sync.memory, sync.default)
    ahead = bool(upstream and not (head and repo.is_ancestor(upstream, head)))
    joinable = bool(upstream and ahead and not sync.is_rewritten(head) and sync.memory_only(upstream, head) is not None)
    if ahead and not joinable and sync.background:
        return head
    combined = combine(sync.past, trees, [head, *filter(None, [upstream, memory])], _suspects(sync, head))
    seen = worktree.stamps(repo, combined.changes)
    if blocked := _uncommitted(sync, head, combined.changes):
        if not postpone:
            raise EditedError
        joinable = False
        for path in blocked:
            del combined.changes[path]
            sync.say(f"{path} has changes that cannot be committed, so what the remote has for it waits.")
    tree = trees.edit(trees.of(head), combined.changes) if combined.changes else trees.of(head)
    received = report.describe(repo, trees.diff(trees.of(head), tree))
    new = _commit(sync, head, upstream if joinable else None, tree, received, combined)
    if new and not sync.report.dry_run:
        if new != head:
            worktree.check_out(repo, combined.changes, seen)
            locks.move_ref(repo, f"refs/heads/{sync.names.branch}", new, head, "sync memory")
        if not blocked:
            files.save_cache(_audit_path(sync), sync.names.branch, new)
    sync.report.received += received
    sync.report.conflicts += combined.conflicts
    sync.report.revived += [path for path in combined.revived if _is_mended(sync, path, tree, upstream, combined)]
    if ahead and not joinable and combined.changes and not blocked:
        sync.say(f"Only the memory was taken from {sync.names.remote}. To bring its code too, run: {sync.pull_command}")
    return new


def _commit(
    sync: Round,
    head: str | None,
    upstream: str | None,
    tree: str | None,
    received: list[report.Moved],
    combined: Combined,
) -> str | None:
    """Fast-forward to `upstream` or merge it, if it is given; then commit whatever else the result holds."""
    parents = [head, upstream]
    if upstream and (head is None or sync.repo.is_ancestor(head, upstream)):
        head, parents = upstream, [upstream]
    if tree is None or (len(list(filter(None, parents))) < 2 and tree == sync.trees.of(head)):
        return head
    details = [f"{item.action} {report.named(item)}" for item in received]
    summary = f"{'merge' if len(parents) == 2 and upstream else 'take in'} {report.counted(received)}"
    summary = f"{summary} from {sync.names.remote}" if received else f"catch up with {sync.names.remote}"
    return sync.commit(tree, parents, Message(summary, details), combined.marks)


def _is_mended(sync: Round, path: str, tree: str | None, upstream: str | None, combined: Combined) -> bool:
    trees = sync.trees
    return path in combined.changes or bool(upstream and trees.find(trees.of(upstream), path) != trees.find(tree, path))


def _uncommitted(sync: Round, head: str | None, changes: Mapping[str, Entry | None]) -> list[str]:
    """Those of `changes` whose place on disk does not hold what was committed."""
    dirty = worktree.changed(sync.repo, list(changes)) if changes else {}
    tree = sync.trees.of(head)

    def is_taken(path: str) -> bool:
        try:
            return os.path.lexists(worktree.on_disk(sync.repo, path)) and not sync.trees.find(tree, path)
        except KcpgitError:
            return True

    # On a file system that ignores case, a file renamed only in case stands in its own way.
    leaving = {path.lower() for path, entry in changes.items() if entry is None}
    return [path for path in changes if path in dirty or (is_taken(path) and path.lower() not in leaving)]


def _suspects(sync: Round, head: str | None) -> set[str]:
    """The files in which git's own merges may have revived something since the last sync."""
    candidates = sync.past.ledger.much_changed()
    audited = files.load_cache(_audit_path(sync), sync.names.branch)
    if not audited or not sync.repo.has(audited):
        return candidates
    since = sync.past.of(audited).outside - sync.past.of(head).outside
    touched = {change.path for commit in since for change in sync.past.ledger.changes_in(commit)}
    return {path for path in touched if path in candidates or len(sync.past.lineage(path)) > 1}


def _audit_path(sync: Round) -> str:
    return os.path.join(sync.repo.checkout.worktree_state, "audited.cache")
