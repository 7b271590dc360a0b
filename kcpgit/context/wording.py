"""How a memory is put in one line."""

import re

from kcpgit.history.digests import reading
from kcpgit.memory.model import DEFAULT_CATEGORY, Memory

LONGEST_TEXT = 800

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def describe(memory: Memory, text: str, length: int) -> str:
    """The id, the title with `text` in `length` characters, and how far to trust it."""
    kind = [memory.category] if memory.category != DEFAULT_CATEGORY and memory.kind == "memory" else []
    doubts = one_line(", ".join([*kind, *marks(memory)]), 250)
    # A digest's title is taken from its text.
    text = reading.shortened(text, length) if memory.kind == "session" else titled(memory, text[: 4 * length])
    return f"[{one_line(memory.id, 200)}] {one_line(text or memory.title, length)} ({doubts})"


def titled(memory: Memory, text: str) -> str:
    """`text` after the memory's title, unless it holds the title already."""
    if " ".join(memory.title.split()).rstrip(".…") in " ".join(text[:400].split()):
        return re.sub(r"\A#{1,6} +(.*?)[.:]?\n", r"\1: ", text)
    return f"{memory.title}: {text}".removesuffix(": ")


def marks(memory: Memory) -> list[str]:
    """Where a memory comes from, and every reason to doubt it."""
    stale = "stale" if memory.stale == "stale" else "changed since"
    found = {
        "observed in a session": memory.kind == "session",
        memory.trust: True,
        "personal": memory.source == "personal",
        f"unmerged, on {memory.unmerged}": memory.unmerged,
        f"{stale}: {memory.stale_reason}".removesuffix(": "): memory.stale,
        f"superseded by {', '.join(memory.superseded_by)}": memory.superseded_by,
        "done": memory.status == "done",
    }
    return [mark for mark, holds in found.items() if holds]


def one_line(text: str, length: int) -> str:
    """Text that cannot pose as a heading, without the secrets and private sections that a hand edit may hold."""
    from kcpgit.memory.redact import redact  # The secret patterns are slow to load, and a search has no use for them.

    return flattened(redact(text).text, length)


def flattened(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters."""
    text = " ".join(_UNPRINTABLE.sub(" ", text).split())
    return text if len(text) <= length else text[: length - 1].rstrip() + "…"
