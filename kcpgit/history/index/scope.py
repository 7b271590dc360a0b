"""Which sessions belong to this project: those that ran in any of its worktrees."""

import os
from typing import NamedTuple

from kcpgit import places
from kcpgit.places import Checkout


class SessionProject(NamedTuple):
    root: str
    """The checkout that a session ran in, or its folder if that is in no checkout."""
    is_ours: bool


class ScanScope:
    """What a scan covers. Outside a repository, the project is the current folder."""

    def __init__(self, checkout: Checkout | None, everywhere: bool) -> None:
        self.checkout = checkout
        self.everywhere = everywhere
        self._root = checkout.root if checkout else os.path.realpath(os.getcwd())
        self._removed_worktrees: list[str] = []
        self._projects: dict[str, SessionProject] = {}

    def include_removed(self, worktrees: list[str]) -> None:
        """Count those of this repository's `worktrees` that are gone, which git has forgotten."""
        self._removed_worktrees = [root for root in worktrees if os.path.isabs(root) and not os.path.isdir(root)]
        self._projects.clear()

    def covers(self, cwd: str) -> bool:
        return self.everywhere or self.project_of(cwd).is_ours

    def project_of(self, cwd: str) -> SessionProject:
        if cwd not in self._projects:
            self._projects[cwd] = self._look_up(cwd)
        return self._projects[cwd]

    def _look_up(self, cwd: str) -> SessionProject:
        if cwd == os.path.basename(self._root):  # kcp-commands may log only the project's name.
            return SessionProject(self._root, is_ours=True)
        if not os.path.isabs(cwd) or "\0" in cwd:
            return SessionProject(cwd, is_ours=False)
        for root in self._removed_worktrees:
            if places.is_within(cwd, root):
                return SessionProject(root, is_ours=True)

        found = places.enclosing(cwd)
        if self.checkout is None:
            is_ours = places.is_within(os.path.realpath(cwd), self._root)
        else:
            is_ours = found is not None and found.common_dir == self.checkout.common_dir
        return SessionProject(found.root if found else cwd, is_ours)
