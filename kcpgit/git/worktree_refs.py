"""What was saved in each worktree, for its siblings to read.

Each write adds a commit to a private ref that is named for the worktree's branch. So a sibling finds it though it is
not committed, and after the branch and the worktree are gone.
"""

import os
import time
from typing import NamedTuple
from urllib.parse import quote, unquote

from kcpgit.git.ref_names import HEADS, WORKTREE_REFS
from kcpgit.git.repo import Position, Repo, split_nul
from kcpgit.git.trees import Changes, import_commit
from kcpgit.places import Checkout

_OF_LINKED = WORKTREE_REFS + "linked/"
_OF_MAIN = WORKTREE_REFS + "main/"


class Sibling(NamedTuple):
    label: str
    """Its branch, or for a detached worktree, a name made from its folder's."""
    tip: str


def import_commands(repo: Repo, position: Position, changes: Changes, message: str, *, is_committed: bool) -> bytes:
    """What makes `git fast-import` record this write. What the main checkout commits is found on its branch."""
    checkout = repo.checkout
    if not (changes and position.head) or not has_linked_worktrees(checkout):
        return b""
    if is_committed and _is_main(checkout):
        return b""
    ref = _own_ref(checkout, position.branch)
    parent = repo.resolve(ref) or position.head
    return import_commit(ref, parent, changes, message=message, time=int(time.time())) + b"\n"


def siblings(repo: Repo, since: float) -> list[Sibling]:
    """What other worktrees have saved since then, and the branches that they have checked out."""
    checkout = repo.checkout
    own_ref = _own_ref(checkout, repo.branch())
    checked_out = _other_branches(repo) if has_linked_worktrees(checkout) else []
    # The main checkout goes from branch to branch, and what it left uncommitted went along or was discarded.
    patterns = [_OF_LINKED, *(_OF_MAIN + quote(sibling.label, safe="") for sibling in checked_out)]
    form = "--format=%(refname) %(objectname) %(committerdate:unix)"
    saved = []
    for line in repo.run("for-each-ref", "--sort=-committerdate", form, *patterns).splitlines():
        ref, tip, committed = line.split(" ")
        if ref != own_ref and int(committed or 0) > since:
            saved.append(Sibling(unquote(ref.rpartition("/")[2]), tip))
    return saved + checked_out


def has_linked_worktrees(checkout: Checkout) -> bool:
    return os.path.isdir(os.path.join(checkout.common_dir, "worktrees"))


def _other_branches(repo: Repo) -> list[Sibling]:
    found = []
    tip = ""
    for field in split_nul(repo.run("worktree", "list", "--porcelain", "-z")):
        key, _, value = field.partition(" ")
        if key == "HEAD":
            tip = value
        elif key == "branch" and value != HEADS + repo.branch() and tip.strip("0"):  # Zeros before the first commit.
            found.append(Sibling(value.removeprefix(HEADS), tip))
    return found


def _is_main(checkout: Checkout) -> bool:
    return checkout.git_dir == checkout.common_dir


def _own_ref(checkout: Checkout, branch: str) -> str:
    label = branch or f"worktree {os.path.basename(checkout.git_dir).strip('.')}"
    space = _OF_MAIN if _is_main(checkout) else _OF_LINKED
    return space + quote(label, safe="", errors="surrogateescape")
