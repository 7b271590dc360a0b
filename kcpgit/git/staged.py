"""The staged memory as a commit on no ref, so that what works on commits serves `commit: staged` too."""

from collections.abc import Sequence

from kcpgit.git import uncommitted_writes
from kcpgit.git.messages import Message
from kcpgit.git.trees import Changes, Trees, parse_raw_diff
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
