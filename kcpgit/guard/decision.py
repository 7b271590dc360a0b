"""What a guard is given, and what it answers."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from kcpgit.memory.model import Memory
    from kcpgit.places import Checkout
    from kcpgit.settings import Settings
    from kcpgit.shell.commands import Command

_SHOWN = 120


class Decision:
    """`allow`, `ask` or `deny`; why, and what to do instead; and the guard, setting or memory that decided."""

    def __init__(self, decision: str, reason: str, rule: str = "") -> None:
        self.decision = decision
        self.reason = reason
        self.rule = rule

    def __repr__(self) -> str:
        return f"Decision({self.decision!r}, {self.reason!r}, {self.rule!r})"


class Scene:
    """Where a line runs, and under which rules."""

    def __init__(
        self,
        cwd: str,
        checkout: Checkout | None,
        settings: Settings,
        agent: str,
        rules: Sequence[Memory],
        memory_commit_on_top: Callable[[], bool],
    ) -> None:
        self.checkout = checkout
        self.settings = settings
        self.agent = agent
        self.rules = rules
        self.memory_commit_on_top = memory_commit_on_top
        self.earlier: list[Command] = []
        """The line's last few commands before the one being judged."""
        self.home = os.path.realpath(os.path.expanduser("~"))
        named = [os.environ.get(name) for name in ("TMPDIR", "TEMP")]
        self.temporary = [os.path.realpath(folder) for folder in ("/tmp", "/var/tmp", "/dev/shm", *named) if folder]
        too_wide = (os.sep, os.path.dirname(self.home), self.home, *self.temporary)
        folders = [os.path.realpath(folder) for folder in (checkout and checkout.root, cwd) if folder]
        self.project = next((folder for folder in folders if folder not in too_wide), "")
        """The checkout, or outside one the starting folder. Empty where that is the whole home or wider."""


def quoted(text: str) -> str:
    """A command or path as a reason shows it."""
    line = " ".join(text.split())
    return f"`{line if len(line) <= _SHOWN else line[:_SHOWN] + '…'}`"
