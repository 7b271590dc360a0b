"""Reading and writing a host's agent definitions. Most hosts keep them as markdown with frontmatter."""

import contextlib
import json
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

    patterns: tuple[str, ...] = ("agents/**/*.md",)
    """Where they are, in the host's folder."""

    def __init__(self, host: Host) -> None:
        self.host = host

    def in_project(self, checkout: Checkout) -> list[Definition]:
        found = []
        for path in self._files(Path(checkout.root, self.host.folder)):
            if text := text_within(checkout, path):
                found.append(self.parse(path, text))
        return found

    def named(self, checkout: Checkout, name: str) -> Definition | None:
        return next((found for found in self.in_project(checkout) if found.name == name), None)

    def parse(self, path: Path, text: str) -> Definition:
        try:
            parts = frontmatter.split(text)
            fields = frontmatter.load(parts.header) if parts.header.strip() else {}
        except KcpgitError:
            return Definition(path.stem, path, text, {}, "")
        return Definition(str(fields.get("name") or path.stem), path, text, fields, parts.body)

    def render(self, name: str, description: str, prompt: str) -> tuple[str, str]:
        """The file name and the text of a new definition."""
        return f"{name}.md", with_frontmatter(prompt, name=name, description=description)

    def with_native_memory(self, checkout: Checkout) -> list[str]:
        """The project's agents for which the host keeps a memory of its own."""
        return []

    def native_lines_shown(self, checkout: Checkout, agent: str) -> int:
        """How many lines of that memory the host gives the agent by itself."""
        return 0

    def _files(self, folder: Path) -> Iterable[Path]:
        return sorted(path for pattern in self.patterns for path in folder.glob(pattern))


def with_frontmatter(body: str, **fields: str) -> str:
    """Values are quoted and stay on one line, since not every host reads all of YAML."""
    lines = [f"{key}: {json.dumps(value)}\n" for key, value in fields.items()]
    return f"---\n{''.join(lines)}---\n{body}"


def text_within(checkout: Checkout, path: Path) -> str:
    """A file's text; nothing if it is missing or not text, or if a symlink leads out of the checkout."""
    with contextlib.suppress(OSError, KcpgitError, RuntimeError):
        real = path.resolve()
        if real.is_relative_to(checkout.root) and not real.is_relative_to(checkout.git_dir) and real.is_file():
            return files.decode(real.read_bytes()).text
    return ""
