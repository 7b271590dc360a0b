"""Claude Code's agents, and the memory that it keeps for those with `memory: project`."""

import os
from collections.abc import Iterator
from pathlib import Path

from kcpgit.hosts.agents import Agents, Definition
from kcpgit.hosts.claude_code import HOST, settings
from kcpgit.hosts.installer import setting_in_force
from kcpgit.places import Checkout

_NATIVE_LINES_SHOWN = 200


class ClaudeCodeAgents(Agents):
    built_in = ("claude", "claude-code-guide", "Explore", "general-purpose", "Plan", "statusline-setup")
    writing_tools = (
        "write",
        "edit",
        "bash",
        "powershell",
        "mcp__kcpgit",
        "mcp__kcpgit__*",
        "mcp__kcpgit__agent_memory",
    )

    def names_defined_elsewhere(self, checkout: Checkout) -> set[str]:
        names = super().names_defined_elsewhere(checkout)
        for plugin in _plugin_folders():
            # An installed plugin's folder is NAME/VERSION. Its agent is PLUGIN:AGENT, with a page PLUGIN-AGENT.
            for found in self._read(self._files(plugin), None):
                names.add(found.name)
                names.update(f"{folder.name}-{found.name}" for folder in (plugin, plugin.parent))
        return names

    def can_write(self, definition: Definition) -> bool:
        return definition.fields.get("permissionMode") != "plan" and super().can_write(definition)

    def with_native_memory(self, checkout: Checkout) -> list[str]:
        return [found.name for found in self.in_project(checkout) if found.fields.get("memory") == "project"]

    def native_lines_shown(self, checkout: Checkout, agent: str) -> int:
        if _is_auto_memory_on(checkout) and agent in self.with_native_memory(checkout):
            return _NATIVE_LINES_SHOWN
        return 0


def _is_auto_memory_on(checkout: Checkout) -> bool:
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0", "false"):
        return False
    is_on, _ = setting_in_force(settings.strongest_first(checkout), "autoMemoryEnabled")
    return is_on is not False


def _plugin_folders() -> Iterator[Path]:
    """Of the plugins that have agents. Those under marketplaces/ are only on offer."""
    top = Path(HOST.user_folder(), "plugins")
    for pattern in ("*/agents", "cache/*/agents", "cache/*/*/agents", "cache/*/*/*/agents"):
        for agents in top.glob(pattern):
            yield agents.parent


AGENTS = ClaudeCodeAgents(HOST)
