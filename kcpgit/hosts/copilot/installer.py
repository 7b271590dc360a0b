"""What `kcpgit install` adds to Copilot CLI's settings."""

from collections.abc import Iterator
from pathlib import Path

from kcpgit.config_edits.json_pieces import JsonHooks, JsonServer, hook_entry
from kcpgit.config_edits.piece import HOOKS, Launcher, Piece
from kcpgit.hosts.copilot import HOST
from kcpgit.hosts.copilot.hook import EVENT_VARIABLE, EVENTS
from kcpgit.hosts.installer import HostObstacle, Installer, command_entry, instructions_file, setting, setting_in_force
from kcpgit.hosts.target import Target
from kcpgit.places import Checkout


class CopilotInstaller(Installer):
    def hooks(self, target: Target) -> Launcher:
        entries = {}
        for event, tools in EVENTS.items():
            handler = {"type": "command", "command": target.hook_command(HOST.name), "env": {EVENT_VARIABLE: event}}
            entries[event] = hook_entry(tools, handler)
        return JsonHooks(self.folder(target) / "hooks" / "kcpgit.json", entries, version=1)

    def server(self, target: Target) -> Launcher:
        path = target.root / ".mcp.json" if target.checkout else self.folder(target) / "mcp-config.json"
        return JsonServer(path, ["mcpServers"], command_entry(target))

    def own_rules(self, target: Target) -> Piece:
        return instructions_file(self.folder(target) / "instructions" / "kcpgit.instructions.md", 'applyTo: "**"')

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        files = [Path(HOST.user_folder(), name) for name in ("settings.json", "config.json")]
        if checkout:
            # It obeys a project's settings for Claude Code too.
            folders = [Path(checkout.root, HOST.folder, "copilot"), Path(checkout.root, ".claude")]
            files = [folder / name for folder in folders for name in ("settings.local.json", "settings.json")] + files
        is_off, path = setting_in_force(files, "disableAllHooks")
        if is_off:
            yield HostObstacle(HOOKS, f"disableAllHooks is set in {path}; remove it")
        for launcher in launchers:
            if launcher.label == HOOKS and setting(launcher.path, "disableAllHooks"):
                yield HostObstacle(HOOKS, f"disableAllHooks is set in {launcher.path}; remove it")


INSTALLER = CopilotInstaller(HOST)
