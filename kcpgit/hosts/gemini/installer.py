"""What `kcpgit install` adds to this host's settings."""

from kcpgit.config_edits import json_pieces, text_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.hosts.gemini import HOST
from kcpgit.hosts.gemini.hook import EVENTS
from kcpgit.hosts.installer import Installer, mcp_server
from kcpgit.hosts.target import Target


class GeminiInstaller(Installer):
    next_step = "Gemini loads a project's hooks and MCP servers only in a folder that you have trusted."

    def pieces(self, target: Target) -> list[Piece]:
        settings = target.folder(HOST.folder, HOST.user_folder()) / "settings.json"
        return [
            json_pieces.Hooks(settings, EVENTS, {"name": "kcpgit", "command": target.hook_command(HOST.name)}),
            mcp_server(settings, target),
            text_pieces.skill(target.root / ".agents" / "skills"),
            text_pieces.instructions(target.folder(".", HOST.user_folder()) / "GEMINI.md"),
        ]


INSTALLER = GeminiInstaller()
