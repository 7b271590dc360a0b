"""The staged memory as a commit on no ref, so that what works on commits serves `commit: staged` too."""

from collections.abc import Sequence

from kcpgit.git.messages import Message
from kcpgit.git.trees import Changes, Trees, parse_raw_diff
from kcpgit.places import STORE

# It never leaves the clone. With a fixed author and date, the same memory gives the same commit.
_AUTHOR = {"NAME": "kcpgit", "EMAIL": "kcpgit"}


def changes(trees: Trees, head: str) -> Changes:
    output = trees.repo.run("diff-index", "--cached", "-z", "--no-renames", "--diff-filter=u", head, "--", STORE)
    return {path: new for path, (_, new) in parse_raw_diff(output).items()}


def as_commit(trees: Trees, head: str, staged: Changes, merged: Sequence[str] = ()) -> str:
    """`head` itself if there is nothing to add to it. `merged` is as in `Message`."""
    if not staged and not merged:
        return head
    repo = trees.repo
    facts = _AUTHOR | {"DATE": repo.run("log", "-1", "--format=%cI", head, "--")}
    env = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in facts.items()}
    text = Message("what is staged", merged=merged).text().encode()
    return repo.run("commit-tree", trees.write(head, staged), "-p", head, stdin=text, env=env)
