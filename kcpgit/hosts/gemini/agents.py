"""Gemini CLI's agents."""

import re

from kcpgit.hosts.agents import Agents, with_frontmatter
from kcpgit.hosts.gemini import HOST


class GeminiAgents(Agents):
    built_in = ("codebase_investigator", "cli_help", "generalist", "browser_agent")
    writing_tools = ("write_file", "replace", "run_shell_command", "mcp_*", "mcp_kcpgit_*", "mcp_kcpgit_agent_memory")

    def render(self, name: str, description: str, prompt: str) -> str:
        allowed_name = re.sub(r"[^a-z0-9_]", "-", name.lower())
        return with_frontmatter(prompt, name=allowed_name, description=description)


AGENTS = GeminiAgents(HOST)
