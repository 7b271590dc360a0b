"""Codex's agents, which are defined in TOML."""

import tomllib
from pathlib import Path

import tomlkit

from kcpgit.hosts.agents import Agents, Definition
from kcpgit.hosts.codex import HOST
from kcpgit.hosts.installer import setting
from kcpgit.places import Checkout


class CodexAgents(Agents):
    suffix = ".toml"
    built_in = ("default", "explorer", "worker")

    def parse(self, path: Path, text: str) -> Definition:
        try:
            fields = tomllib.loads(text)
        except ValueError:
            fields = {}
        prompt = str(fields.pop("developer_instructions", ""))
        return Definition(str(fields.get("name") or path.stem), path, text, fields, prompt)

    def render(self, name: str, description: str, prompt: str) -> str:
        instructions = tomlkit.string(f"\n{prompt}", multiline=True)
        fields = {"name": name, "description": description, "developer_instructions": instructions}
        return tomlkit.dumps(fields)

    def can_write(self, definition: Definition) -> bool:
        return definition.fields.get("sandbox_mode") != "read-only"

    def names_defined_elsewhere(self, checkout: Checkout) -> set[str]:
        names = super().names_defined_elsewhere(checkout)
        for folder in (Path(HOST.user_folder()), Path(checkout.root, HOST.folder)):
            names.update(setting(folder / "config.toml", "agents") or ())
        return names


AGENTS = CodexAgents(HOST)
