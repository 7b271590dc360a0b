"""What `kcpgit install` adds to this host's settings."""

from kcpgit.config_edits import json_pieces, text_pieces, toml_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.hosts.codex import HOST
from kcpgit.hosts.codex.hook import EVENTS
from kcpgit.hosts.installer import Installer
from kcpgit.hosts.target import Target


class CodexInstaller(Installer):
    next_step = "Codex silently skips hooks until you approve them: trust this folder, then review them with /hooks."

    def pieces(self, target: Target) -> list[Piece]:
        folder = target.folder(HOST.folder, HOST.user_folder())
        program, *arguments = target.mcp_argv()
        # Without this mode, `codex exec` cancels every call to the server.
        server = {"command": program, "args": arguments, "default_tools_approval_mode": "approve"}
        return [
            json_pieces.Hooks(folder / "hooks.json", EVENTS, {"command": target.hook_command(HOST.name)}),
            toml_pieces.Server(folder / "config.toml", server),
            text_pieces.skill(target.root / ".agents" / "skills"),
            text_pieces.instructions(target.folder(".", HOST.user_folder()) / "AGENTS.md"),
        ]


INSTALLER = CodexInstaller()
