"""What `kcpgit install` adds to OpenCode's settings."""

import json
import os
import re
import shutil
import subprocess
from collections.abc import Collection, Iterator
from pathlib import Path

from kcpgit.config_edits import piece
from kcpgit.config_edits.json_pieces import JsonServer
from kcpgit.config_edits.piece import HOOKS, MCP, Command, Launcher
from kcpgit.hosts.installer import HostObstacle, Installer, setting, setting_in_force, template
from kcpgit.hosts.opencode import HOST
from kcpgit.hosts.target import Target
from kcpgit.places import Checkout

_COMMAND = re.compile(r"^const COMMAND = (\[.*\])", re.MULTILINE)
_CONFIG_NAMES = ("opencode.jsonc", "opencode.json")


class Plugin(Launcher):
    """A whole file of our code. It has to fit this kcpgit, so it is always replaced."""

    def __init__(self, path: Path, argv: list[str]) -> None:
        super().__init__(HOOKS, path)
        self.content = template("opencode-plugin.js").replace('["kcpgit", "hook"]', json.dumps(argv))

    def added(self, text: str) -> str:
        return self.content

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        return ""

    def commands(self, text: str) -> list[Command]:
        return [json.loads(argv) for argv in _COMMAND.findall(text)]


class OpenCodeInstaller(Installer):
    def hooks(self, target: Target) -> Launcher:
        return Plugin(self.folder(target) / "plugins" / "kcpgit.js", target.hook_argv(HOST.name))

    def server(self, target: Target) -> Launcher:
        """In the config that has our entry, or else in one that exists."""
        configs = config_files(target.checkout)
        with_entry = [path for path in configs if setting(path, "mcp", "kcpgit") is not None]
        existing = [path for path in configs if path.exists()]
        new = target.folder(".", HOST.user_folder()) / "opencode.json"
        config = [*with_entry, *existing, new][0]
        return JsonServer(config, ["mcp"], {"type": "local", "command": target.mcp_argv()}, trailing_commas=True)

    def rules_files(self, target: Target) -> list[Path]:
        if target.checkout:
            return [target.root / "AGENTS.md", target.root / "CLAUDE.md"]
        return [self.folder(target) / "AGENTS.md"]

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        plugins = [launcher.path for launcher in launchers if launcher.label == HOOKS]
        if _is_set("OPENCODE_PURE"):
            yield HostObstacle(HOOKS, "OPENCODE_PURE is set, so no plugin is loaded; unset it")
        if _is_set("OPENCODE_DISABLE_PROJECT_CONFIG") and not any(map(_is_users, plugins)):
            yield HostObstacle(
                HOOKS, "OPENCODE_DISABLE_PROJECT_CONFIG is set, so the project's plugin is not loaded; unset it"
            )
        fit_version_2 = [path for path in plugins if "export default" in piece.read(path).text]
        if plugins and not fit_version_2 and _has_version_2():
            yield HostObstacle(
                HOOKS, f"OpenCode 2 cannot load {plugins[0]}, which is for OpenCode 1; run `kcpgit install opencode`"
            )
        is_on, path = setting_in_force([*config_files(checkout), *config_files(None)], "mcp", "kcpgit", "enabled")
        if is_on is False:
            yield HostObstacle(MCP, f'the MCP server has `"enabled": false` in {path}; remove that')


def config_files(checkout: Checkout | None) -> list[Path]:
    """Where a project's settings may be, or without one the user's."""
    folders = [Path(checkout.root), Path(checkout.root, HOST.folder)] if checkout else [Path(HOST.user_folder())]
    return [folder / name for folder in folders for name in _CONFIG_NAMES]


def _is_users(path: Path) -> bool:
    return path.is_relative_to(HOST.user_folder())


def _is_set(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true")


def _has_version_2() -> bool:
    if shutil.which("opencode2"):
        return True
    program = shutil.which(HOST.program)
    if not program:
        return False
    try:
        printed = subprocess.run([program, "--version"], capture_output=True, timeout=20, check=False).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    major = re.search(rb"\d+", printed)
    return major is not None and int(major[0]) >= 2


INSTALLER = OpenCodeInstaller(HOST)
