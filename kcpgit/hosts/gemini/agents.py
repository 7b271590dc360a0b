"""Gemini CLI's agents."""

import re

from kcpgit.hosts.agents import Agents, with_frontmatter
from kcpgit.hosts.gemini import HOST


class GeminiAgents(Agents):
    def render(self, name: str, description: str, prompt: str) -> tuple[str, str]:
        allowed_name = re.sub(r"[^a-z0-9_]", "-", name.lower())
        return f"{name}.md", with_frontmatter(prompt, name=allowed_name, description=description)


AGENTS = GeminiAgents(HOST)
