"""What each host's `installer.py` fills in: where its settings are, and what kcpgit adds to them."""

import tomllib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from kcpgit import jsonc, places
from kcpgit.config_edits import piece
from kcpgit.config_edits.piece import INSTRUCTIONS, Launcher, Piece
from kcpgit.config_edits.text_pieces import OwnFile
from kcpgit.errors import KcpgitError
from kcpgit.hosts import Host
from kcpgit.hosts.event import field
from kcpgit.hosts.target import Target
from kcpgit.places import Checkout

SERVER_VARIABLES = (
    "SSH_AUTH_SOCK",
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_STATE_HOME",
    "XDG_CACHE_HOME",
    "XDG_RUNTIME_DIR",
)
"""Some hosts withhold these from an MCP server. It needs them to reach an ssh agent, and to find the user's files."""


class HostObstacle(NamedTuple):
    """Something in a host's own settings that keeps kcpgit from running."""

    subject: str
    """HOOKS or MCP."""
    detail: str
    """What it is, and its cure."""


class Installer(ABC):
    next_step = ""
    """What is left for the user to do after `install`, if anything."""
    hidden_obstacles = ""
    """What to look for when a session ran no hook, and `obstacles` finds no reason."""
    reads_project_settings = True
    """Whether hooks can be committed to a project."""

    def __init__(self, host: Host) -> None:
        self.host = host

    def folder(self, target: Target) -> Path:
        return target.folder(self.host.folder, self.host.user_folder())

    @abstractmethod
    def hooks(self, target: Target) -> Launcher:
        """For a TEAM or USER target; and for a PROJECT one if the host `has_local_settings`."""

    @abstractmethod
    def server(self, target: Target) -> Launcher:
        """The MCP server's entry, for the same targets."""

    def has_local_settings(self, checkout: Checkout) -> bool:
        """Whether the host has settings for one clone that are not committed, and hold in all of its worktrees."""
        return False

    def skills_folder(self, target: Target) -> Path:
        return target.root / ".agents" / "skills"

    def own_rules(self, target: Target) -> Piece | None:
        """kcpgit's instructions as a file of their own, for a host that reads a whole folder of rules."""
        return None

    def rules_files(self, target: Target) -> list[Path]:
        """The user's rules files, the one that the host prefers first."""
        return []

    def retired_pieces(self, target: Target) -> list[Piece]:
        """What an earlier release put in a project, where nothing goes today."""
        return []

    def has_plugin(self, checkout: Checkout | None) -> bool:
        """Whether the host has installed kcpgit as a plugin."""
        return False

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        """`launchers` are those that are installed."""
        yield from ()

    def last_session(self, checkout: Checkout) -> float | None:
        """When the latest session here began, if that is known and the host's settings have not changed since."""
        return None


def command_entry(target: Target) -> dict[str, Any]:
    """An MCP server in the form that most hosts share."""
    program, *arguments = target.mcp_argv()
    return {"command": program, "args": arguments}


def instructions_file(path: Path, frontmatter: str) -> Piece:
    return OwnFile(INSTRUCTIONS, path, f"---\n{frontmatter}\n---\n{template('instructions.md')}")


def template(name: str) -> str:
    return Path(places.bundled("templates"), "hosts", name).read_text(encoding="utf-8")


def setting(path: Path, *keys: str) -> Any:
    """A value in a host's JSON or TOML file; None if it is not there, or the file cannot be read."""
    try:
        text = piece.read(path).text
        value = tomllib.loads(text) if path.suffix == ".toml" else jsonc.parse(text).value
    except (KcpgitError, ValueError, RecursionError):
        return None
    return field(value, *keys)


def setting_in_force(strongest_first: list[Path], *keys: str) -> tuple[Any, Path | None]:
    """The value from the first of these files that has one, and that file."""
    for path in strongest_first:
        value = setting(path, *keys)
        if value is not None:
            return value, path
    return None, None
