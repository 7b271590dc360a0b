"""Agent definitions: a marked section in one that exists, or a new one that takes no other agent's place."""

from collections.abc import Collection, Iterable
from pathlib import Path

from kcpgit import hosts
from kcpgit.config_edits.piece import Piece
from kcpgit.config_edits.text_pieces import MarkedSection, OwnFile, is_untouched, marked, unmarked, unsigned
from kcpgit.errors import KcpgitError
from kcpgit.hosts import Host
from kcpgit.hosts.agents import Definition
from kcpgit.hosts.installer import template
from kcpgit.install.detection import detected
from kcpgit.memory.layout import page_path
from kcpgit.places import STORE, Checkout

BEFORE_INSTALL = "agent new"
"""Signs a definition that was made before any installation, and so is not for `uninstall` to remove."""

_PORTABLE_FIELDS = {"name", "description", "model", "color", "memory", "mode", "temperature", "effort"}
"""Any other field may limit the agent, and each host has its own words for that."""


class InDefinition(MarkedSection):
    """Whatever is ours in a definition that exists: the section, or the whole file if nobody has edited it."""

    def __init__(self, host: Host, definition: Definition) -> None:
        body = _section(definition.name, can_write=host.agents().can_write(definition))
        super().__init__(f"agent {definition.name}", definition.path, body)

    def added(self, text: str) -> str:
        has_no_place = self.path.suffix != ".md"
        return text if has_no_place or is_untouched(text) else super().added(text)

    def removed(self, text: str, keep: Collection[str] = ()) -> str:
        if _is_generated(text):
            return ""
        return text if _was_made_before_install(text) else super().removed(unsigned(text))


class Roster:
    """The agents of a project, and those that the `chosen` hosts and any other in use know from elsewhere."""

    def __init__(self, checkout: Checkout, chosen: Iterable[Host]) -> None:
        self.checkout = checkout
        self._in_project = {host.name: host.agents().in_project(checkout) for host in hosts.load_all()}
        self._elsewhere: set[str] = set()
        for host in {*chosen, *map(hosts.load, detected(checkout))}:
            self._elsewhere.update(name.casefold() for name in host.agents().names_defined_elsewhere(checkout))

    def with_memory(self) -> list[str]:
        """The agents that have a page in the store, or a memory that their host keeps."""
        names = {name for host in hosts.load_all() for name in host.agents().with_native_memory(self.checkout)}
        if self.checkout.has_store:
            names.update(page.parent.name for page in Path(self.checkout.store).glob("*/MEMORY.md"))
        return sorted(filter(_is_usable, names))

    def definitions(self, name: str, host: Host | None = None) -> list[Definition]:
        """The project's definitions of this agent, in one host or in all."""
        lists = [self._in_project[host.name]] if host else self._in_project.values()
        return [found for listed in lists for found in listed if found.name.casefold() == name.casefold()]

    def objection(self, name: str) -> str:
        """Why no host may be given a new definition of this agent; "" if any may."""
        if name.casefold() in self._elsewhere:
            return "a host, a plugin or your own settings define it already"
        for found in self._written_by_people(name):
            if not found.prompt or found.fields.keys() - _PORTABLE_FIELDS:
                return f"a copy of {found.path.relative_to(self.checkout.root).as_posix()} would lose its limits"
        return ""

    def is_defined_in(self, host: Host, name: str) -> bool:
        """Whether the host has a definition other than one that `install` keeps up to date."""
        if any(not _is_generated(found.text) for found in self.definitions(name, host)):
            return True
        return any(
            found.name == name and not is_untouched(found.text) for found in host.agents().borrowed(self.checkout)
        )

    def new_definition(self, host: Host, name: str, command: str = "install") -> Piece:
        """It takes its description and prompt from another host's definition, so that the agent is the same."""
        description = f"The {name} agent, which keeps its own memory of this project."
        prompt = f"You are this project's {name} agent."
        if originals := self._written_by_people(name):
            description = str(originals[0].fields.get("description") or description)
            prompt = unmarked(originals[0].prompt).strip()
        text = host.agents().render(name, description, f"{prompt}\n\n{marked(_section(name, can_write=True))}")
        path = Path(self.checkout.root, host.folder, "agents", name + host.agents().suffix)
        return OwnFile(f"agent {name}", path, text, command)

    def in_the_way(self, host: Host) -> list[Piece]:
        """Definitions that `install` wrote, and that now hide another or give its agent more tools."""
        found: list[Piece] = []
        for definition in self._in_project[host.name]:
            has_rival = len(self.definitions(definition.name, host)) > 1
            if _is_generated(definition.text) and (has_rival or self.objection(definition.name)):
                found.append(InDefinition(host, definition))
        return found

    def _written_by_people(self, name: str) -> list[Definition]:
        return [found for found in self.definitions(name) if not is_untouched(found.text)]


def reminder(checkout: Checkout, host: Host, agent: str, linked: Path | None = None) -> str:
    """At an agent's start, asks it to keep its page up, unless its definition does so or it has no tool to write.

    `linked` is the root of the linked store that has the pages, if one does.
    """
    if not _is_usable(agent) or not Path(linked or checkout.root, page_path(agent)).is_file():
        return ""
    definition = host.agents().named(checkout, agent)
    if definition is None or unmarked(definition.text) != definition.text or not host.agents().can_write(definition):
        return ""
    text = template("agent-reminder.md").replace("{name}", agent).strip()
    if linked:
        return text.replace(f"`{STORE}/", f"`{linked.as_posix()}/{STORE}/")
    return text


def _is_generated(text: str) -> bool:
    """Whether a definition is wholly an installation's."""
    return is_untouched(text) and not _was_made_before_install(text)


def _was_made_before_install(text: str) -> bool:
    return f"`kcpgit {BEFORE_INSTALL}`" in text


def _section(name: str, *, can_write: bool) -> str:
    text = template("agent-section.md")
    if can_write:
        text += f"\n{template('agent-reminder.md')}"
    return text.replace("{name}", name)


def _is_usable(name: str) -> bool:
    try:
        return bool(page_path(name))
    except KcpgitError:
        return False
