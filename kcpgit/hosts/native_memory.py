"""The memory that a host keeps for an agent by itself, such as Claude Code's `.claude/agent-memory/NAME/MEMORY.md`.

kcpgit must not repeat what the host shows of it. In any other host it shows the whole of it.
"""

from pathlib import Path
from typing import NamedTuple

from kcpgit import hosts
from kcpgit.errors import KcpgitError
from kcpgit.hosts.agents import text_within
from kcpgit.memory import layout, page_entries
from kcpgit.memory.blocks import BULLET
from kcpgit.memory.model import Memory
from kcpgit.memory.page_entries import AgentPage, PageEntry
from kcpgit.memory.similarity import fingerprint
from kcpgit.places import Checkout


class Native(NamedTuple):
    known_ids: tuple[str, ...] = ()
    """The items of the store's page that the host shows by itself."""
    page: AgentPage | None = None
    """What only the native page says, and the host does not show."""


def compare(checkout: Checkout, host: str, agent: str, page: list[Memory]) -> Native:
    """`page` is the items of the agent's page in the store."""
    for keeper in hosts.load_all():
        if not keeper.native_page:
            continue
        hyphenated = agent.replace(":", "-").replace(".", "-")  # How Claude Code spells the folder that it loads.
        for folder in (hyphenated, agent):
            name = keeper.native_page.format(agent=folder)
            if text := text_within(checkout, Path(checkout.root, name)):
                is_loaded = keeper.name == host and folder == hyphenated
                lines_shown = keeper.agents().native_lines_shown(checkout, agent) if is_loaded else 0
                return _compared(name, text, lines_shown, agent, page)
    return Native()


def _compared(name: str, text: str, lines_shown: int, agent: str, page: list[Memory]) -> Native:
    shown_text = "\n".join(text.splitlines()[:lines_shown])
    shown = {_fingerprint(entry) for entry in _entries(agent, shown_text) if entry.is_note}
    told = shown | {fingerprint(item.content) for item in page}
    native = AgentPage(name, _entries(agent, text), is_in_store=False)
    native.drop_notes(lambda note: _fingerprint(note) in told)
    return Native(tuple(item.id for item in page if fingerprint(item.content) in shown), native)


def _entries(agent: str, text: str) -> list[PageEntry]:
    from kcpgit.memory import page_reading  # It loads the secret patterns, and few agents have a native page.

    try:
        return page_entries.linked(page_reading.entries(layout.page_path(agent), text.encode()))
    except KcpgitError:
        return []


def _fingerprint(note: PageEntry) -> str:
    mark = BULLET.match(note.text)
    return fingerprint(note.text[mark.end() :] if mark else note.text)
