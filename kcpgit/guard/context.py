"""Where a line runs, and under which rules."""

import os
import posixpath
from collections import deque
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from kcpgit.guard.memory_rules import MemoryRule
from kcpgit.places import Checkout
from kcpgit.settings import Settings
from kcpgit.shell import paths
from kcpgit.shell.commands import Command

if TYPE_CHECKING:
    from kcpgit.git.branches import Branches

_REMEMBERED_COMMANDS = 30


class GuardContext:
    """It serves one line or one write. Its paths are in the form of `shell.paths`, with links followed."""

    def __init__(
        self,
        cwd: str,
        checkout: Checkout | None,
        settings: Settings,
        rules: Sequence[MemoryRule] = (),
        *,
        agent: str = "",
        made_folders: Iterable[str] = (),
        warned: Iterable[str] = (),
    ) -> None:
        self.cwd = paths.portable(cwd)
        self.checkout = checkout
        self.settings = settings
        self.rules = rules
        self.agent = agent
        self.made_folders = set(made_folders)
        """The folders that this session made."""
        self.warned = set(warned)
        """The ids of the memories whose `warn` has stopped a command of this conversation already."""
        self.earlier: deque[Command] = deque(maxlen=_REMEMBERED_COMMANDS)
        """The line's last commands before the one being judged."""
        self.home = paths.real(paths.home())
        self.temporary_folders = _temporary_folders()
        self.project = self._project()
        """The checkout, or outside one the starting folder. Empty where that is the whole home or wider."""

    def is_made(self, path: str) -> bool:
        """Whether `path` is, or lies in, a folder that this session made."""
        return any(paths.is_within(path, folder) for folder in self.made_folders)

    def _project(self) -> str:
        too_wide = (posixpath.dirname(self.home), self.home, *self.temporary_folders)
        candidates = [self.checkout.root, self.cwd] if self.checkout else [self.cwd]
        for folder in map(paths.real, candidates):
            if not paths.is_root(folder) and not any(paths.is_same(folder, wide) for wide in too_wide):
                return folder
        return ""


def ask_git(checkout: Checkout) -> "Branches":
    """Most lines are judged without git, and loading what runs it would add half to their time."""
    from kcpgit.git.branches import Branches

    return Branches(checkout)


def _temporary_folders() -> list[str]:
    folders = ["/tmp", "/var/tmp", "/dev/shm", os.environ.get("TMPDIR"), os.environ.get("TEMP")]
    return [paths.real(folder) for folder in folders if folder]
