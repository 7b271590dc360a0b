"""Whom an installation is for, and the commands by which a host then reaches kcpgit."""

import os
import re
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import kcpgit
from kcpgit.places import Checkout, text_of

PROJECT = "project"
"""This clone, with all of its worktrees, unseen by git."""
TEAM = "team"
"""Files to commit, which name no path of this machine."""
USER = "user"
"""All of the user's projects."""
PLUGIN = "plugin"
"""The plugin in kcpgit's repository, which the host installs by itself."""

LAUNCHER = Path(kcpgit.__file__).resolve().parent / "hooks" / "launch.py"


@dataclass(frozen=True)
class Target:
    scope: str
    checkout: Checkout | None = None
    """None for USER."""
    only_in: Path | None = None
    """For USER: the list of the repositories to serve."""

    @property
    def root(self) -> Path:
        return Path(self.checkout.root) if self.checkout else Path.home()

    def folder(self, in_project: str, for_user: str) -> Path:
        return self.root / in_project if self.checkout else Path(for_user)

    def hook_argv(self, host: str) -> list[str]:
        arguments = [host, "--scope", self.scope, *self._list_option()]
        if self.scope in (TEAM, PLUGIN):
            return ["kcpgit", "hook", *arguments]
        # -S skips site-packages until they are needed; -E and -P keep the project's own Python setup out.
        return [text_of(sys.executable), "-ESP", text_of(str(LAUNCHER)), *arguments]

    def hook_command(self, host: str) -> str:
        """A line that means the same to sh and to PowerShell, where $PPID is nothing.

        It always exits 0: Python exits 2 when its script is gone, which hosts take as a block.
        """
        return f"{' '.join(map(_quoted, self.hook_argv(host)))} --pid $PPID; exit 0"

    def hook_command_for_cmd(self, host: str) -> str:
        """The same for Windows' cmd.exe, where only double quotes quote."""
        words = [f'"{word}"' if os.path.isabs(word) else word for word in self.hook_argv(host)]
        return f"{' '.join(words)} & exit 0"

    def mcp_argv(self) -> list[str]:
        if self.scope in (TEAM, PLUGIN):
            start = ["kcpgit"]
        elif script := shutil.which(os.path.join(sysconfig.get_path("scripts"), "kcpgit")):
            start = [script]
        else:
            start = [sys.executable, "-P", "-m", "kcpgit"]
        return [*map(text_of, start), "mcp", *self._list_option()]

    def _list_option(self) -> list[str]:
        return ["--only-in", text_of(str(self.only_in))] if self.only_in else []


def _quoted(word: str) -> str:
    """A path's plain start stays outside the quotes: to PowerShell, a command that opens with a quote is a string."""
    word = word.replace(os.sep, "/")
    special = re.search(r"[^\w./:-]", word, re.ASCII)
    if not special:
        return word
    start = word.rfind("/", 0, special.start()) + 1
    rest = word[start:].replace("'", "'\"'\"'")
    return f"{word[:start]}'{rest}'"
