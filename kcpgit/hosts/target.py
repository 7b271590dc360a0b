"""Whom an installation is for, and the commands by which a host then reaches kcpgit."""

import shlex
import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

import kcpgit
from kcpgit.places import Checkout

LAUNCHER = Path(kcpgit.__file__).resolve().parent / "hooks" / "launch.py"


@dataclass(frozen=True)
class Target:
    scope: str
    """`project` (this clone), `team` (files to commit, which name no path of this machine) or `user`."""
    checkout: Checkout | None = None
    """None for `user`."""

    @property
    def root(self) -> Path:
        return Path(self.checkout.root) if self.checkout else Path.home()

    def folder(self, in_project: str, for_user: str) -> Path:
        return self.root / in_project if self.checkout else Path(for_user)

    def hook_argv(self, host: str) -> list[str]:
        # -S skips site-packages until they are needed; -E and -P keep the project's own Python setup out.
        start = ["kcpgit", "hook"] if self.scope == "team" else [sys.executable, "-ESP", str(LAUNCHER)]
        return [*start, host, "--scope", self.scope]

    def hook_command(self, host: str, *options: str) -> str:
        """A shell line that always exits 0: Python exits 2 when its script is gone, which hosts take as a block."""
        return f"{shlex.join([*self.hook_argv(host), *options])} --pid $PPID || true"

    def mcp_argv(self) -> list[str]:
        if self.scope == "team":
            return ["kcpgit", "mcp"]
        script = Path(sysconfig.get_path("scripts"), "kcpgit")
        return [str(script), "mcp"] if script.is_file() else [sys.executable, "-P", "-m", "kcpgit", "mcp"]
