"""Whether a file came through git. A hook runs no program that did."""

import os

from kcpgit import places
from kcpgit.git.repo import run_git

# Where the file system ignores case, a committed `Node_Modules` is the folder `node_modules`.
_IGNORING_CASE = {"GIT_LITERAL_PATHSPECS": "0"}


def is_tracked(path: str) -> bool:
    """Whether any repository tracks this file, or a file in this folder. For a link, what it leads to counts too."""
    folder, name = os.path.split(os.path.abspath(path))
    itself = os.path.join(os.path.realpath(folder), name)
    return any(map(_is_in_index, {itself, os.path.realpath(path)}))


def _is_in_index(path: str) -> bool:
    checkout = places.enclosing(path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path))
    if checkout is None:
        return False
    pathspec = f":(literal,icase){os.path.relpath(path, checkout.root)}"
    listed = run_git(checkout.root, "ls-files", "--", pathspec, env=_IGNORING_CASE)
    return bool(listed.stdout) or listed.returncode != 0  # What git cannot tell is not trusted.
