"""What `kcpgit install` adds to Claude Code's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from kcpgit import jsonc
from kcpgit.config_edits import piece
from kcpgit.config_edits.json_pieces import JsonHooks, JsonListItem, JsonServer, hook_groups
from kcpgit.config_edits.piece import HOOKS, MCP, Launcher, Piece
from kcpgit.hosts.claude_code import HOST, settings, transcripts
from kcpgit.hosts.claude_code.hook import EVENTS
from kcpgit.hosts.installer import HostObstacle, Installer, command_entry, instructions_file, setting, setting_in_force
from kcpgit.hosts.target import PROJECT, TEAM, Target
from kcpgit.places import Checkout, text_of

_TIMEOUT_SECONDS = 30  # Without a timeout of its own, SessionEnd is cut off after 1.5 seconds.
_MODES_WITHOUT_HOOKS = ("CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED")


class ClaudeCodeInstaller(Installer):
    hidden_obstacles = "one invalid value makes Claude Code skip a settings file, and `claude doctor` names it"

    def hooks(self, target: Target) -> JsonHooks:
        if target.scope == PROJECT:
            return _hooks_in(_main_worktree(target) / HOST.folder / "settings.local.json", target)
        return _hooks_in(self.folder(target) / "settings.json", target)

    def server(self, target: Target) -> Launcher:
        if target.scope == TEAM:
            return JsonServer(target.root / ".mcp.json", ["mcpServers"], command_entry(target))
        if target.scope == PROJECT:
            table = ["projects", text_of(_main_worktree(target).as_posix()), "mcpServers"]
            return JsonServer(settings.state_file(), table, command_entry(target))
        return JsonServer(settings.state_file(), ["mcpServers"], command_entry(target))

    def has_local_settings(self, checkout: Checkout) -> bool:
        return settings.main_worktree(checkout) is not None

    def skills_folder(self, target: Target) -> Path:
        return self.folder(target) / "skills"

    def own_rules(self, target: Target) -> Piece:
        # A new CLAUDE.md would stop Claude Code from reading AGENTS.md. A file under rules/ hides nothing.
        return instructions_file(self.folder(target) / "rules" / "kcpgit.md", "description: Project memory")

    def rules_files(self, target: Target) -> list[Path]:
        if target.checkout:
            return [target.root / "CLAUDE.md", target.root / "AGENTS.md"]
        return [self.folder(target) / "CLAUDE.md"]

    def retired_pieces(self, target: Target) -> list[Piece]:
        local = self.folder(target) / "settings.local.json"
        found: list[Piece] = [JsonListItem("MCP approval", local, "enabledMcpjsonServers", "kcpgit")]
        if target.checkout and settings.main_worktree(target.checkout) != target.root:
            found.append(_hooks_in(local, target))
        return found

    def has_plugin(self, checkout: Checkout | None) -> bool:
        enabled: dict[str, object] = {}
        for path in reversed(settings.strongest_first(checkout)):
            plugins = setting(path, "enabledPlugins")
            if isinstance(plugins, dict):
                enabled |= plugins
        return any(is_on for name, is_on in enabled.items() if name.startswith("kcpgit@"))

    def obstacles(self, checkout: Checkout | None, launchers: list[Launcher]) -> Iterator[HostObstacle]:
        files = settings.strongest_first(checkout)
        is_off, path = setting_in_force(files, "disableAllHooks")
        if is_off:
            yield HostObstacle(HOOKS, f"disableAllHooks is set in {path}; remove it")
        is_off, path = setting_in_force(settings.managed_files(), "allowManagedHooksOnly")
        if is_off:
            yield HostObstacle(
                HOOKS, f"allowManagedHooksOnly is set in {path}; ask its administrator to add kcpgit's hooks there"
            )
        value, path = setting_in_force(files, "env", "CLAUDE_CODE_SIMPLE")
        if _is_on(value):
            yield HostObstacle(HOOKS, f"CLAUDE_CODE_SIMPLE is set in {path}, so no hook runs; remove it")
        for variable in _MODES_WITHOUT_HOOKS:
            if _is_on(os.environ.get(variable)):
                yield HostObstacle(HOOKS, f"{variable} is set in the environment, so no hook runs; unset it")
        for launcher in launchers:
            if launcher.label == HOOKS and jsonc.has_comments(piece.read(launcher.path).text):
                yield HostObstacle(HOOKS, f"{launcher.path} has a comment, so Claude Code skips the file; remove it")
        for file in files:
            if "kcpgit" in (setting(file, "disabledMcpjsonServers") or ()) and _has_only_teams_server(launchers):
                yield HostObstacle(MCP, f"disabledMcpjsonServers names kcpgit in {file}; remove it")
        if checkout and (root := settings.main_worktree(checkout)):
            disabled = setting(settings.state_file(), "projects", text_of(root.as_posix()), "disabledMcpServers")
            if "kcpgit" in (disabled or ()):
                yield HostObstacle(MCP, "the MCP server is disabled for this project; enable it with /mcp")

    def last_session(self, checkout: Checkout) -> float | None:
        began = transcripts.last_session_start(checkout.root)
        edits = [path.stat().st_mtime for path in settings.strongest_first(checkout) if path.exists()]
        return began if began and began > max(edits, default=0) else None


def _is_on(value: object) -> bool:
    return str(value).strip().lower() in ("1", "true", "yes", "on")


def _hooks_in(path: Path, target: Target) -> JsonHooks:
    handler = {"command": target.hook_command(HOST.name), "timeout": _TIMEOUT_SECONDS}
    return JsonHooks(path, hook_groups(EVENTS, handler))


def _has_only_teams_server(launchers: list[Launcher]) -> bool:
    return {launcher.path.name for launcher in launchers if launcher.label == MCP} == {".mcp.json"}


def _main_worktree(target: Target) -> Path:
    return (target.checkout and settings.main_worktree(target.checkout)) or target.root


INSTALLER = ClaudeCodeInstaller(HOST)
