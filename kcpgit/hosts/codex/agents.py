"""Codex's agents, which are defined in TOML."""

import tomllib
from pathlib import Path

import tomlkit

from kcpgit.hosts.agents import Agents, Definition
from kcpgit.hosts.codex import HOST


class CodexAgents(Agents):
    patterns = ("agents/**/*.toml",)

    def parse(self, path: Path, text: str) -> Definition:
        try:
            fields = tomllib.loads(text)
        except ValueError:
            fields = {}
        prompt = str(fields.pop("developer_instructions", ""))
        return Definition(str(fields.get("name") or path.stem), path, text, fields, prompt)

    def render(self, name: str, description: str, prompt: str) -> tuple[str, str]:
        instructions = tomlkit.string(f"\n{prompt}", multiline=True)
        fields = {"name": name, "description": description, "developer_instructions": instructions}
        return f"{name}.toml", tomlkit.dumps(fields)


AGENTS = CodexAgents(HOST)
