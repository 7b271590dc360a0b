"""Agent definitions: a new one in each host's dialect, or a marked section in the one that is there."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from kcpgit import hosts
from kcpgit.config_edits import text_pieces
from kcpgit.errors import KcpgitError
from kcpgit.memory.layout import page_path
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.hosts import Host

BEFORE_INSTALL = "agent new"
"""Signs a definition that was made before any installation, and so is not for `uninstall` to remove."""


class Definition(text_pieces.Section):
    """Where the file is missing, all of it; otherwise only the section."""

    def __init__(self, name: str, path: Path, whole: str = "", command: str = "install") -> None:
        super().__init__(f"agent {name}", path, _section(name))
        self.whole = text_pieces.signed(whole, command)

    def added(self, text: str) -> str:
        if not text.strip():
            return self.whole
        return text if self.path.suffix == ".toml" or text_pieces.is_untouched(text) else super().added(text)

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        if f"`kcpgit {BEFORE_INSTALL}`" in text:
            return text
        return "" if text_pieces.is_untouched(text) else super().removed(text_pieces.unsigned(text))

    def is_in(self, text: str) -> bool:
        """Someone's own TOML definition needs nothing: a section has no place in it."""
        return text_pieces.unmarked(text) != text or (self.path.suffix == ".toml" and bool(text.strip()))


def names(checkout: Checkout) -> list[str]:
    """The agents that have a memory: a page in the store, or one of Claude Code's own."""
    pages = [page.parent.name for page in Path(checkout.store).glob("*/MEMORY.md")] if checkout.has_store else []
    native = [name for host in hosts.load_all() for name in host.agents().with_native_memory(checkout)]
    return sorted(filter(_is_usable, {*pages, *native}))


def definition(checkout: Checkout, host: "Host", name: str, command: str = "install") -> text_pieces.Piece:
    """A new definition takes its description and prompt from another host's, so that the agent is the same."""
    if own := host.agents().named(checkout, name):
        return Definition(name, own.path)
    others = (hosts.load(other).agents().named(checkout, name) for other in hosts.NAMES)
    model = next(
        (found for found in others if found and found.prompt and not text_pieces.is_untouched(found.text)), None
    )
    description = (
        model and model.fields.get("description")
    ) or f"The {name} agent, which keeps its own memory of this project."
    prompt = text_pieces.unmarked(model.prompt).strip() if model else f"You are this project's {name} agent."
    file_name, text = host.agents().render(name, description, f"{prompt}\n\n{text_pieces.marked(_section(name))}")
    return Definition(name, Path(checkout.root, host.folder, "agents", file_name), text, command)


def written(checkout: Checkout, host: "Host") -> list[text_pieces.Piece]:
    """Every definition that may hold something of ours, also of agents whose memory is gone."""
    return [Definition(found.name, found.path) for found in host.agents().in_project(checkout)]


def _section(name: str) -> str:
    return text_pieces.template("agent-section.md").replace("{name}", name)


def _is_usable(name: str) -> bool:
    try:
        return bool(page_path(name))
    except KcpgitError:
        return False
