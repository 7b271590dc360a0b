"""What `kcpgit install` adds to this host's settings."""

import os
from pathlib import Path

from kcpgit.config_edits import json_pieces, text_pieces
from kcpgit.config_edits.text_pieces import Piece
from kcpgit.hosts.claude_code import HOST
from kcpgit.hosts.claude_code.hook import EVENTS
from kcpgit.hosts.installer import Installer, mcp_server
from kcpgit.hosts.target import Target


class ClaudeCodeInstaller(Installer):
    def pieces(self, target: Target) -> list[Piece]:
        folder = target.folder(HOST.folder, HOST.user_folder())
        settings = folder / ("settings.local.json" if target.scope == "project" else "settings.json")
        # Without a timeout of its own, SessionEnd is cut off after 1.5 seconds.
        hooks = json_pieces.Hooks(settings, EVENTS, {"command": target.hook_command(HOST.name), "timeout": 30})
        found = [hooks, text_pieces.skill(folder / "skills")]
        if target.checkout is None:
            servers = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
            return [*found, mcp_server(servers, target), text_pieces.instructions(folder / "CLAUDE.md")]
        own = target.root / "CLAUDE.md"
        imports_agents_md = own.is_file() and b"@AGENTS.md" in own.read_bytes()
        found.append(text_pieces.instructions(target.root / "AGENTS.md" if imports_agents_md else own))
        found.append(mcp_server(target.root / ".mcp.json", target))
        if target.scope == "project":
            found.append(json_pieces.Item("MCP approval", settings, "enabledMcpjsonServers", "kcpgit"))
            found.append(text_pieces.ignore_rule(target.checkout, settings))
        return found


INSTALLER = ClaudeCodeInstaller()
