"""What `kcpgit install` adds to Kimi Code's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from kcpgit.config_edits.json_pieces import JsonServer
from kcpgit.config_edits.piece import HOOKS, Launcher
from kcpgit.config_edits.toml_pieces import TomlHooks
from kcpgit.hosts.installer import HostObstacle, Installer, command_entry, setting
from kcpgit.hosts.kimi import HOST
from kcpgit.hosts.kimi.hook import EVENTS
from kcpgit.hosts.target import Target
from kcpgit.places import Checkout

_HOOK_KEYS = {"event", "command", "matcher", "timeout"}


class KimiInstaller(Installer):
    reads_project_settings = False

    def hooks(self, target: Target) -> Launcher:
        command = target.hook_command_for_cmd(HOST.name) if os.name == "nt" else target.hook_command(HOST.name)
        return TomlHooks(self.folder(target) / "config.toml", EVENTS, command)

    def server(self, target: Target) -> Launcher:
        return JsonServer(self.folder(target) / "mcp.json", ["mcpServers"], command_entry(target))

    def rules_files(self, target: Target) -> list[Path]:
        return [target.folder(".", HOST.user_folder()) / "AGENTS.md"]

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        config = Path(HOST.user_folder(), "config.toml")
        entries = setting(config, "hooks")
        for entry in entries if isinstance(entries, list) else ():
            if isinstance(entry, dict) and (unknown := sorted(entry.keys() - _HOOK_KEYS)):
                yield HostObstacle(
                    HOOKS, f"a hook in {config} has the key `{unknown[0]}`, so Kimi runs no hook at all; remove the key"
                )


INSTALLER = KimiInstaller(HOST)
