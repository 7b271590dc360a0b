"""Kimi Code's agents."""

from pathlib import Path

from kcpgit.hosts.agents import Agents, Definition
from kcpgit.hosts.kimi import HOST

_BASE_PROMPT = "${base_prompt}"
"""Without this, a definition replaces Kimi's own system prompt."""


class KimiAgents(Agents):
    built_in = ("agent", "coder", "explore", "plan")
    also_reads = (".agents",)
    writing_tools = ("write", "edit", "bash", "mcp__kcpgit__*", "mcp__kcpgit__agent_memory")

    def parse(self, path: Path, text: str) -> Definition:
        found = super().parse(path, text)
        return found._replace(prompt=found.prompt.replace(_BASE_PROMPT, ""))

    def render(self, name: str, description: str, prompt: str) -> str:
        return super().render(name, description, f"{_BASE_PROMPT}\n\n{prompt}")


AGENTS = KimiAgents(HOST)
