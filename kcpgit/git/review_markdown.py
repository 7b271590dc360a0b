"""A review as markdown for a pull request. Nothing in a memory can add markup, a link, an image or a mention."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from kcpgit.memory.model import Memory
from kcpgit.memory.redact import redact
from kcpgit.text import backticks_around

if TYPE_CHECKING:
    from kcpgit.git.review import Review

_MOST_LISTED = 100
_MARKS = {"stale": "stale", "changed": "about code that has changed since"}


def render(review: "Review") -> str:
    by_action = {
        "added": review.added,
        "changed": review.changed,
        "superseded": review.superseded,
        "deleted": review.deleted,
        "confirmed": review.confirmed,
    }
    guards = [f"- {_text(line)}" for line in review.guards]
    settings = [_diff_block(path, diff) for path, diff in review.settings.items()]
    sections = {
        "Made stale by this change": _stale(review.stale),
        "Guards and settings": guards + settings,
        **{action.capitalize(): _by_agent(memories) for action, memories in by_action.items()},
        "Near-duplicates": [f"- {_name(new)} looks like {_name(old)}" for new, old in review.near_duplicates],
        "Cannot be read": [f"- {_text(path)}" for path in review.unreadable],
    }
    paragraphs = ["## Memory review", _summary(by_action | {"stale": review.stale})]
    for heading, lines in sections.items():
        if lines:
            paragraphs += [f"### {heading}", "\n".join(lines)]
    return "\n\n".join(paragraphs)


def _summary(by_action: dict[str, list[Memory]]) -> str:
    counts = [f"{len(memories)} {action}" for action, memories in by_action.items() if memories]
    if not counts:
        return "No memory is changed or made stale."
    return f"{', '.join(counts)}."


def _stale(memories: list[Memory]) -> list[str]:
    lines = [f"- {_name(memory)} is {_MARKS[memory.stale]}: {_text(memory.stale_reason)}" for memory in memories]
    if not lines:
        return []
    return [*_shortened(lines), "\nCorrect each one, or run `kcpgit update ID --confirm` if it still holds."]


def _by_agent(memories: list[Memory]) -> list[str]:
    """Those of no agent come first, and digests come last in each group."""
    lines: list[str] = []
    for agent in sorted({memory.agent for memory in memories}):
        if lines:
            lines.append("")
        if agent:
            lines += [f"**{_text(agent)}**", ""]
        group = [memory for memory in memories if memory.agent == agent]
        group.sort(key=lambda memory: memory.kind == "session")
        lines += _shortened([_entry(memory) for memory in group])
    return lines


def _shortened(lines: list[str]) -> Iterator[str]:
    yield from lines[:_MOST_LISTED]
    if len(lines) > _MOST_LISTED:
        yield f"- and {len(lines) - _MOST_LISTED} more"


def _entry(memory: Memory) -> str:
    entry = f"- {_name(memory)}"
    if memory.superseded_by:
        entry += f", by {_code(memory.superseded_by[0])}"
    if not memory.gist_opens_with_title:
        entry += f": {_text(memory.gist)}"
    return entry


def _name(memory: Memory) -> str:
    title = _text(memory.gist if memory.gist_opens_with_title else memory.title)
    if memory.kind == "bullet":
        return f"{_code(memory.id)} {title} (MEMORY.md)"
    return f"{_code(memory.id)} {title} ({_text(memory.category)})"


def _diff_block(path: str, diff: str) -> str:
    fence = backticks_around(diff, at_least=3)
    return f"\n{_text(path)}:\n\n{fence}diff\n{diff}\n{fence}"


def _code(text: str) -> str:
    one_line = " ".join(text.replace("`", "'").split())
    return f"`{one_line}`"


def _text(text: str) -> str:
    text = " ".join(redact(text).text.split()).replace("&", "&amp;").replace("<", "&lt;")
    text = re.sub(r"([\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_]))", r"\\\1", text)  # An underscore inside a word is safe.
    return re.sub(r"(?<!\w)@[\w/-]+", lambda mention: f"`{mention[0]}`", text)
