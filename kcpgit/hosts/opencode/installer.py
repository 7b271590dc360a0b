"""What `kcpgit install` adds to this host's settings."""

import json
import os

from kcpgit.config_edits import json_pieces, text_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.hosts.installer import Installer
from kcpgit.hosts.opencode import HOST
from kcpgit.hosts.target import Target


class OpenCodeInstaller(Installer):
    def pieces(self, target: Target) -> list[Piece]:
        folder = target.folder(HOST.folder, HOST.user_folder())
        top = target.folder(".", HOST.user_folder())
        configs = [parent / name for parent in (top, folder) for name in ("opencode.jsonc", "opencode.json")]
        config = next(filter(os.path.exists, configs), configs[1])
        plugin = text_pieces.template("opencode-plugin.js")
        plugin = plugin.replace('["kcpgit", "hook"]', json.dumps(target.hook_argv(HOST.name)))
        server = {"type": "local", "command": target.mcp_argv()}
        # OpenCode reads CLAUDE.md only where there is no AGENTS.md, so making one would hide the project's rules.
        rules = next(filter(os.path.exists, [top / "AGENTS.md", top / "CLAUDE.md"]), top / "AGENTS.md")
        return [
            text_pieces.Program(text_pieces.HOOKS, folder / "plugins" / "kcpgit.js", plugin),
            json_pieces.Server(config, "mcp", server, trailing_commas=True),
            text_pieces.skill(target.root / ".agents" / "skills"),
            text_pieces.instructions(rules),
        ]


INSTALLER = OpenCodeInstaller()
