"""What each host's `installer.py` fills in."""

from abc import ABC, abstractmethod
from pathlib import Path

from kcpgit.config_edits import json_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.hosts.target import Target


class Installer(ABC):
    next_step = ""
    """What is left for the user to do after `install`, if anything."""

    @abstractmethod
    def pieces(self, target: Target) -> list[Piece]:
        """What `install` adds, apart from agent definitions."""


def mcp_server(path: Path, target: Target) -> Piece:
    program, *arguments = target.mcp_argv()
    return json_pieces.Server(path, "mcpServers", {"command": program, "args": arguments})
