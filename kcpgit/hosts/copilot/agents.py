"""Copilot CLI's agents."""

from kcpgit.hosts.agents import Agents
from kcpgit.hosts.copilot import HOST


class CopilotAgents(Agents):
    suffix = ".agent.md"
    built_in = ("explore", "task", "general-purpose", "code-review", "research", "security-review", "rubber-duck")
    also_reads = (".claude",)
    writing_tools = ("edit", "write", "create", "execute", "shell", "bash", "kcpgit/*", "kcpgit/agent_memory")


AGENTS = CopilotAgents(HOST)
