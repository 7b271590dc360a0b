"""Claude Code's own per-agent memory, `.claude/agent-memory/NAME/MEMORY.md`.

Claude Code shows that page to an agent with `memory: project`, so kcpgit must not repeat it. Other hosts never do.
"""

import os
from pathlib import Path
from typing import NamedTuple

from kcpgit import files, hosts
from kcpgit.errors import KcpgitError
from kcpgit.hosts import claude_code, definitions
from kcpgit.memory import layout, parse
from kcpgit.memory.model import Memory
from kcpgit.memory.similarity import fingerprint
from kcpgit.places import Checkout

_LINES_SHOWN = 200


class Native(NamedTuple):
    known_ids: list[str]
    """The items of the store's page that the host shows by itself."""
    sections: list[tuple[str, list[str]]]
    """For `context.build`: what only the native page says, and the host does not show."""


def compare(checkout: Checkout | None, host: str, agent: str, page: list[Memory]) -> Native | None:
    """None if the agent has no native page. `page` is the items of its page in the store."""
    name = f"{claude_code.FOLDER}/agent-memory/{agent}/MEMORY.md"
    text = definitions.text_within(checkout, Path(checkout.root, name)) if checkout else ""
    if not (checkout and text):
        return None
    by_host = "\n".join(text.splitlines()[:_LINES_SHOWN]) if _host_shows_it(checkout, host, agent) else ""
    shown = {fingerprint(item) for item in _items(agent, by_host)}
    told = shown | {fingerprint(item.content) for item in page}
    rest = [item for item in _items(agent, text) if fingerprint(item) not in told]
    return Native([item.id for item in page if fingerprint(item.content) in shown], [(name, rest)])


def _items(agent: str, text: str) -> list[str]:
    try:
        return [item.content for item in parse.bullets(layout.page_path(agent), text.encode())]
    except KcpgitError:
        return []


def _host_shows_it(checkout: Checkout, host: str, agent: str) -> bool:
    if host != claude_code.NAME or os.environ.get("CLAUDE_CODE_DISABLE_AUTO_MEMORY", "0") not in ("", "0", "false"):
        return False
    folder = os.path.join(checkout.root, claude_code.FOLDER)
    strongest_first = [
        (folder, "settings.local.json"),
        (folder, "settings.json"),
        (claude_code.user_folder(), "settings.json"),
    ]
    switches = (files.load_json(os.path.join(*path)).get("autoMemoryEnabled") for path in strongest_first)
    definition = definitions.named(checkout, hosts.load(host), agent)
    return bool(definition and definition.memory == "project" and next((on for on in switches if on is not None), True))
