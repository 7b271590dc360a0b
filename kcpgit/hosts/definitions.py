"""Reading the agent definitions that a project already has."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import header
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.hosts import Host


class Definition(NamedTuple):
    name: str
    path: Path
    text: str
    description: str
    prompt: str
    memory: str
    """Claude Code's `memory` key: `project`, `local`, `user` or nothing."""


def of(checkout: Checkout, host: "Host") -> Iterator[Definition]:
    """The host's definitions in this checkout. OpenCode also reads a folder named `agent`."""
    for path in sorted(Path(checkout.root, host.FOLDER).glob("agent*/**/*")):
        folder = path.relative_to(checkout.root).parts[1]
        if folder in ("agents", "agent") and path.suffix in (".md", ".toml") and (text := text_within(checkout, path)):
            keys, prompt = _parts(text) if path.suffix == ".md" else ({}, "")
            name, description, memory = (str(keys.get(key) or "") for key in ("name", "description", "memory"))
            yield Definition(name or path.stem, path, text, description, prompt, memory)


def named(checkout: Checkout, host: "Host", name: str) -> Definition | None:
    return next((found for found in of(checkout, host) if found.name == name), None)


def text_within(checkout: Checkout, path: Path) -> str:
    """A file's text; nothing if it is missing or not text, or if a symlink leads out of the checkout."""
    with contextlib.suppress(OSError, KcpgitError, RuntimeError):
        real = path.resolve()
        if real.is_relative_to(checkout.root) and not real.is_relative_to(checkout.git_dir) and real.is_file():
            return files.decode(real.read_bytes()).text
    return ""


def _parts(text: str) -> tuple[dict[str, Any], str]:
    try:
        parts = header.split(text)
        return header.load(parts.header) if parts.header.strip() else {}, parts.body
    except KcpgitError:
        return {}, ""
