"""Claude Code's agents, and the memory that it keeps for those with `memory: project`."""

import os

from kcpgit import files
from kcpgit.hosts.agents import Agents
from kcpgit.hosts.claude_code import HOST
from kcpgit.places import Checkout

_NATIVE_LINES_SHOWN = 200


class ClaudeCodeAgents(Agents):
    def with_native_memory(self, checkout: Checkout) -> list[str]:
        return [found.name for found in self.in_project(checkout) if found.fields.get("memory") == "project"]

    def native_lines_shown(self, checkout: Checkout, agent: str) -> int:
        if _is_auto_memory_on(checkout) and agent in self.with_native_memory(checkout):
            return _NATIVE_LINES_SHOWN
        return 0


def _is_auto_memory_on(checkout: Checkout) -> bool:
    if os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0", "false"):
        return False
    strongest_first = [
        os.path.join(checkout.root, HOST.folder, "settings.local.json"),
        os.path.join(checkout.root, HOST.folder, "settings.json"),
        os.path.join(HOST.user_folder(), "settings.json"),
    ]
    for path in strongest_first:
        switch = files.load_json(path).get("autoMemoryEnabled")
        if switch is not None:
            return bool(switch)
    return True


AGENTS = ClaudeCodeAgents(HOST)
