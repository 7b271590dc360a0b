"""OpenCode's agents."""

import json

from kcpgit.hosts.agents import Agents
from kcpgit.hosts.opencode import HOST


class OpenCodeAgents(Agents):
    patterns = ("agents/**/*.md", "agent/**/*.md")

    def render(self, name: str, description: str, prompt: str) -> tuple[str, str]:
        # Any key that OpenCode does not know would be sent on to the model's provider.
        return f"{name}.md", f"---\ndescription: {json.dumps(description)}\nmode: all\n---\n{prompt}"


AGENTS = OpenCodeAgents(HOST)
