"""What `kcpgit install` adds to Codex's settings."""

import json
import shutil
import subprocess
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from kcpgit.config_edits.json_pieces import JsonHooks, hook_groups
from kcpgit.config_edits.piece import HOOKS, MCP, Launcher, is_our_hook
from kcpgit.config_edits.toml_pieces import TomlServer
from kcpgit.hosts.codex import HOST
from kcpgit.hosts.codex.hook import EVENTS
from kcpgit.hosts.installer import SERVER_VARIABLES, HostObstacle, Installer, command_entry, setting, setting_in_force
from kcpgit.hosts.target import Target
from kcpgit.places import Checkout

_SESSION_END_SECONDS = 3  # The most that Codex allows. It gives 1 unless asked.
_STARTUP_SECONDS = 30  # It gives up on a server after 10, which a busy machine can need.
_APPROVED_TOOLS = ("memory_add", "memory_update", "agent_memory")
"""Codex runs the tools that only read without asking. It asks about any other, such as those that delete or push."""
_ANSWER_SECONDS = 20


class CodexInstaller(Installer):
    next_step = "Codex silently skips hooks until you approve them: start it, and review them with /hooks."

    def hooks(self, target: Target) -> Launcher:
        groups = hook_groups(EVENTS, {"command": target.hook_command(HOST.name)})
        groups["SessionEnd"]["hooks"][0]["timeout"] = _SESSION_END_SECONDS
        return JsonHooks(self.folder(target) / "hooks.json", groups)

    def server(self, target: Target) -> Launcher:
        entry = command_entry(target)
        entry["startup_timeout_sec"] = _STARTUP_SECONDS
        entry["env_vars"] = list(SERVER_VARIABLES)
        entry["tools"] = {tool: {"approval_mode": "approve"} for tool in _APPROVED_TOOLS}
        return TomlServer(self.folder(target) / "config.toml", entry, {"default_tools_approval_mode": "approve"})

    def rules_files(self, target: Target) -> list[Path]:
        return [target.folder(".", HOST.user_folder()) / "AGENTS.md"]

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        user_config = Path(HOST.user_folder(), "config.toml")
        configs = [Path(checkout.root, HOST.folder, "config.toml"), user_config] if checkout else [user_config]
        is_on, path = setting_in_force(configs, "mcp_servers", "kcpgit", "enabled")
        if is_on is False:
            yield HostObstacle(MCP, f"the MCP server has `enabled = false` in {path}; remove that")
        if not any(launcher.label == HOOKS for launcher in launchers):
            return
        for feature in ("hooks", "codex_hooks"):
            is_on, path = setting_in_force(configs, "features", feature)
            if is_on is False:
                yield HostObstacle(HOOKS, f"features.{feature} is false in {path}; remove it")
                return
        if not _are_hooks_approved(checkout.root if checkout else str(Path.home()), user_config):
            yield HostObstacle(
                HOOKS, "Codex skips the hooks until they are approved as they stand; trust the folder, then run /hooks"
            )


def _are_hooks_approved(folder: str, user_config: Path) -> bool:
    """Only Codex can tell whether an approval fits a hook as it is now. Without it, any approval counts."""
    if not setting(user_config, "hooks", "state"):
        return False
    listed = _hooks_known_to_codex(folder)
    if listed is None:
        return True
    ours = list(filter(is_our_hook, listed))
    running = [hook for hook in ours if hook.get("enabled") and hook.get("trustStatus") in ("trusted", "managed")]
    return bool(ours) and {hook["eventName"] for hook in running} == {hook["eventName"] for hook in ours}


def _hooks_known_to_codex(folder: str) -> list[dict[str, Any]] | None:
    """Codex's own list, from its app server; None if it gives none."""
    program = shutil.which(HOST.program)
    if not program:
        return None
    requests = [
        {"id": 1, "method": "initialize", "params": {"clientInfo": {"name": "kcpgit", "version": "0"}}},
        {"method": "initialized"},
        {"id": 2, "method": "hooks/list", "params": {"cwds": [folder]}},
    ]
    pipe = subprocess.PIPE
    try:
        with subprocess.Popen(
            [program, "app-server"], stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, encoding="utf-8"
        ) as server:
            time_limit = threading.Timer(_ANSWER_SECONDS, server.terminate)
            time_limit.daemon = True
            time_limit.start()
            # It stops when its input is closed, even with a request unanswered.
            print(*map(json.dumps, requests), sep="\n", file=server.stdin, flush=True)
            for message in map(json.loads, server.stdout or ()):
                if message.get("id") == 2:
                    return list(message["result"]["data"][0]["hooks"])
    except (OSError, ValueError, LookupError):
        return None
    return None


INSTALLER = CodexInstaller(HOST)
