"""Which sessions belong to this project: those run in any of its worktrees."""

import os

from kcpgit import places
from kcpgit.places import Checkout


class Scope:
    """What a scan covers. Outside a repository, the project is the present folder."""

    def __init__(self, checkout: Checkout | None, everywhere: bool) -> None:
        self.checkout = checkout
        self.everywhere = everywhere
        self.root = checkout.root if checkout else os.path.realpath(os.getcwd())
        self._removed: list[str] = []
        self._known: dict[str, tuple[str, bool]] = {}

    def claim(self, checkouts: list[str]) -> None:
        """Count the checkouts that this repository's own log names: git forgets a worktree once it is removed."""
        self._removed = [folder for folder in checkouts if os.path.isabs(folder) and not os.path.isdir(folder)]
        self._known.clear()

    def covers(self, cwd: str) -> bool:
        return self.everywhere or self.project_of(cwd)[1]

    def project_of(self, cwd: str) -> tuple[str, bool]:
        """The checkout that holds `cwd`, and whether it is one of this project's."""
        if cwd not in self._known:
            self._known[cwd] = self._look_up(cwd)
        return self._known[cwd]

    def _look_up(self, cwd: str) -> tuple[str, bool]:
        if not os.path.isabs(cwd) or "\0" in cwd:  # kcp-commands may log only the project's name.
            return (self.root, True) if cwd == os.path.basename(self.root) else (cwd, False)
        for folder in self._removed:
            if _inside(cwd, folder):
                return folder, True
        found = places.enclosing(cwd)
        if self.checkout is None:
            return found.root if found else cwd, _inside(os.path.realpath(cwd), self.root)
        return (found.root, found.common_dir == self.checkout.common_dir) if found else (cwd, False)


def _inside(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(folder, ""))
