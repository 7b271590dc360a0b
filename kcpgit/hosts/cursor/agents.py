"""Cursor's agents."""

from kcpgit.hosts.agents import Agents, Definition
from kcpgit.hosts.cursor import HOST
from kcpgit.memory.frontmatter import as_bool


class CursorAgents(Agents):
    built_in = ("generalPurpose", "explore", "shell", "bash", "browser")
    also_reads = (".claude", ".codex")

    def can_write(self, definition: Definition) -> bool:
        return not as_bool(definition.fields.get("readonly"))


AGENTS = CursorAgents(HOST)
