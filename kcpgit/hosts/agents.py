"""Reading and writing a host's agent definitions. Most hosts keep them as markdown with frontmatter."""

import contextlib
import json
import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any, NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.hosts import Host
from kcpgit.memory import frontmatter
from kcpgit.places import Checkout


class Definition(NamedTuple):
    name: str
    path: Path
    text: str
    """The whole file."""
    fields: dict[str, Any]
    prompt: str


class Agents:
    """One host's agent definitions."""

    folders: tuple[str, ...] = ("agents",)
    """Where they are, in the host's folder."""
    suffix = ".md"
    built_in: tuple[str, ...] = ()
    """The agents that the host brings. A definition under one of these names would replace it."""
    also_reads: tuple[str, ...] = ()
    """Other folders, in a project or the user's home, whose `agents/` it loads as well."""
    writing_tools: tuple[str, ...] = ()
    """The tools with which an agent could add to its page, in lower case."""

    def __init__(self, host: Host) -> None:
        self.host = host

    def in_project(self, checkout: Checkout) -> list[Definition]:
        return self._read(self._files(Path(checkout.root, self.host.folder)), checkout)

    def borrowed(self, checkout: Checkout) -> list[Definition]:
        """The project's definitions that this host takes from another's folder."""
        return self._read(
            [path for name in self.also_reads for path in self._files(Path(checkout.root, name))], checkout
        )

    def names_defined_elsewhere(self, checkout: Checkout) -> set[str]:
        """The agents that the host has without a file in the project: its own, and the user's."""
        folders = [Path(self.host.user_folder()), *(Path.home() / name for name in self.also_reads)]
        own = self._read([path for folder in folders for path in self._files(folder)], None)
        return {*self.built_in, *(definition.name for definition in own)}

    def named(self, checkout: Checkout, name: str) -> Definition | None:
        return next((found for found in self.in_project(checkout) if found.name == name), None)

    def parse(self, path: Path, text: str) -> Definition:
        """A definition that cannot be understood has no prompt."""
        file_name = path.name.removesuffix(self.suffix).removesuffix(path.suffix)
        try:
            parts = frontmatter.split(text)
            fields = frontmatter.load(parts.header) if parts.header.strip() else {}
        except KcpgitError:
            return Definition(file_name, path, text, {}, "")
        return Definition(str(fields.get("name") or file_name), path, text, fields, parts.body)

    def render(self, name: str, description: str, prompt: str) -> str:
        """The text of a new definition."""
        return with_frontmatter(prompt, name=name, description=description)

    def can_write(self, definition: Definition) -> bool:
        """Whether the agent is meant to change files, and has a tool for it."""
        if not definition.prompt:
            return False
        if _tool_names(definition.fields.get("disallowedTools")) & {"write", "edit"}:
            return False
        if definition.fields.get("tools") is None:
            return True
        return not _tool_names(definition.fields["tools"]).isdisjoint({"*", *self.writing_tools})

    def with_native_memory(self, checkout: Checkout) -> list[str]:
        """The project's agents for which the host keeps a memory of its own."""
        return []

    def native_lines_shown(self, checkout: Checkout, agent: str) -> int:
        """How many lines of that memory the host gives the agent by itself."""
        return 0

    def _files(self, folder: Path) -> list[Path]:
        pattern = f"*.{self.suffix.rpartition('.')[2]}"
        return sorted(path for name in self.folders for path in (folder / name).rglob(pattern))

    def _read(self, paths: Iterable[Path], within: Checkout | None) -> list[Definition]:
        found = []
        for path in paths:
            text = text_within(within, path) if within else _text_of(path)
            if text:
                found.append(self.parse(path, text))
        return found


def _tool_names(listed: object) -> set[str]:
    """From a list, or a line with commas."""
    if isinstance(listed, str):
        listed = listed.split(",")
    return {str(name).strip().lower() for name in listed} if isinstance(listed, list) else set()


def with_frontmatter(body: str, **fields: str) -> str:
    """Values are quoted and stay on one line, since not every host reads all of YAML."""
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in fields.items()]
    return f"---\n{''.join(lines)}---\n{body}"


def text_within(checkout: Checkout, path: Path) -> str:
    """A file's text; nothing if it is missing or not text, or if a symlink leads out of the checkout."""
    real = Path(os.path.realpath(path))
    if real.is_relative_to(checkout.root) and not real.is_relative_to(checkout.git_dir):
        return _text_of(real)
    return ""


def _text_of(path: Path) -> str:
    with contextlib.suppress(OSError, KcpgitError):
        if path.is_file():
            return files.decode(path.read_bytes()).text
    return ""
