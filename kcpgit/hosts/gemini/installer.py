"""What `kcpgit install` adds to Gemini CLI's settings."""

from collections.abc import Iterator
from pathlib import Path

from kcpgit.config_edits.json_pieces import JsonHooks, JsonServer, hook_groups
from kcpgit.config_edits.piece import HOOKS, Launcher
from kcpgit.hosts.gemini import HOST
from kcpgit.hosts.gemini.hook import EVENTS
from kcpgit.hosts.installer import SERVER_VARIABLES, HostObstacle, Installer, command_entry, setting, setting_in_force
from kcpgit.hosts.target import Target
from kcpgit.places import Checkout


class GeminiInstaller(Installer):
    next_step = "Gemini runs hooks and MCP servers only in a folder that you have trusted."

    def hooks(self, target: Target) -> Launcher:
        handler = {"name": "kcpgit", "command": target.hook_command(HOST.name)}
        return JsonHooks(self.folder(target) / "settings.json", hook_groups(EVENTS, handler))

    def server(self, target: Target) -> Launcher:
        entry = command_entry(target)
        entry["env"] = {name: f"${name}" for name in SERVER_VARIABLES}
        return JsonServer(self.folder(target) / "settings.json", ["mcpServers"], entry)

    def rules_files(self, target: Target) -> list[Path]:
        return [target.folder(".", HOST.user_folder()) / "GEMINI.md"]

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        files = [Path(HOST.user_folder(), "settings.json")]
        if checkout:
            files.insert(0, Path(checkout.root, HOST.folder, "settings.json"))
        is_on, path = setting_in_force(files, "hooksConfig", "enabled")
        if is_on is False:
            yield HostObstacle(HOOKS, f"hooksConfig.enabled is false in {path}; remove it")
        for file in files:
            if "kcpgit" in (setting(file, "hooksConfig", "disabled") or ()):
                yield HostObstacle(HOOKS, f"hooksConfig.disabled names kcpgit in {file}; run `/hooks enable kcpgit`")
        if checkout and _is_distrusted(Path(checkout.root)):
            yield HostObstacle(HOOKS, "Gemini is told not to trust this folder; change that with /permissions")


def _is_distrusted(root: Path) -> bool:
    """The nearest folder with a rule decides. With no rule, Gemini asks."""
    rules = setting(Path(HOST.user_folder(), "trustedFolders.json"))
    for folder in map(str, [root, *root.parents]):
        if isinstance(rules, dict) and folder in rules:
            return bool(rules[folder] == "DO_NOT_TRUST")
    return False


INSTALLER = GeminiInstaller(HOST)
