"""The memory that a host keeps for an agent by itself, such as Claude Code's `.claude/agent-memory/NAME/MEMORY.md`.

kcpgit must not repeat what the host shows of it. In any other host it shows the whole of it.
"""

from pathlib import Path
from typing import NamedTuple

from kcpgit import hosts
from kcpgit.errors import KcpgitError
from kcpgit.hosts.agents import text_within
from kcpgit.memory import layout, parse
from kcpgit.memory.model import Memory
from kcpgit.memory.similarity import fingerprint
from kcpgit.places import Checkout


class Native(NamedTuple):
    known_ids: list[str]
    """The items of the store's page that the host shows by itself."""
    sections: list[tuple[str, list[str]]]
    """For `context.build`: what only the native page says, and the host does not show."""


def compare(checkout: Checkout | None, host: str, agent: str, page: list[Memory]) -> Native | None:
    """None if the agent has no native page. `page` is the items of its page in the store."""
    if checkout is None:
        return None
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
    return None


def _compared(name: str, text: str, lines_shown: int, agent: str, page: list[Memory]) -> Native:
    shown_text = "\n".join(text.splitlines()[:lines_shown])
    shown = {fingerprint(item) for item in _items(agent, shown_text)}
    told = shown | {fingerprint(item.content) for item in page}
    only_native = [item for item in _items(agent, text) if fingerprint(item) not in told]
    known_ids = [item.id for item in page if fingerprint(item.content) in shown]
    return Native(known_ids, [(name, only_native)])


def _items(agent: str, text: str) -> list[str]:
    try:
        return [item.content for item in parse.bullets(layout.page_path(agent), text.encode())]
    except KcpgitError:
        return []
