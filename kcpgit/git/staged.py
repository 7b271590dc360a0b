"""The staged memory as a commit on no ref, so that what works on commits serves `commit: staged` too."""

import os
from collections.abc import Mapping, Sequence

from kcpgit.git import records, uncommitted_writes
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.messages import Message
from kcpgit.git.moves import find_moves
from kcpgit.git.trees import FILE, Changes, Entry, Trees, parse_raw_diff
from kcpgit.places import STORE

# It never leaves the clone. With a fixed author and date, the same memory gives the same commit.
_AUTHOR = {"NAME": "kcpgit", "EMAIL": "kcpgit"}


def changes(trees: Trees, head: str) -> Changes:
    output = trees.repo.run("diff-index", "--cached", "-z", "--no-renames", "--diff-filter=u", head, "--", STORE)
    return {path: new for path, (_, new) in parse_raw_diff(output).items()}


def own_changes(trees: Trees, head: str) -> Changes:
    """Those that kcpgit staged itself, and whose deletions and restores it has therefore written down."""
    written = uncommitted_writes.load(trees.repo.checkout)
    return {
        path: entry
        for path, entry in changes(trees, head).items()
        if path in written and written[path].blob == (entry.oid if entry else None)
    }


def remember_moves(trees: Trees, head: str, added: Mapping[str, bytes]) -> None:
    """No commit of the user's will show the rename of a file that was only staged, so one on no ref has to."""
    repo = trees.repo
    written = uncommitted_writes.load(repo.checkout)
    gone = {
        path: Entry(FILE, write.blob)
        for path, write in written.items()
        if write.blob and not write.base and not os.path.lexists(os.path.join(repo.checkout.root, path))
    }
    deleted = {path: repo.read(entry.oid) for path, entry in gone.items() if not records.is_record(path)}
    moves = find_moves(deleted, {path: data for path, data in added.items() if path not in written})
    if not moves:
        return
    before = {source: gone[source] for source in moves.values()}
    after = dict.fromkeys(before) | {path: gone[source] for path, source in moves.items()}
    with HistoryCache(repo) as cache:
        cache.load(as_commit(trees, as_commit(trees, head, before), after))


def as_commit(trees: Trees, head: str, staged: Changes, merged: Sequence[str] = ()) -> str:
    """`head` itself if there is nothing to add to it. `merged` is as in `Message`."""
    if not staged and not merged:
        return head
    repo = trees.repo
    facts = _AUTHOR | {"DATE": repo.run("log", "-1", "--format=%cI", head, "--")}
    env = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in facts.items()}
    written = uncommitted_writes.load(repo.checkout)
    marks = {key: state for path in staged if path in written for key, state in written[path].marks.items()}
    text = Message("what is staged", marks=marks, merged=merged).text().encode()
    return repo.run("commit-tree", trees.write(head, staged), "-p", head, stdin=text, env=env)
