"""Memories that are rules, and the one test of whether an agent's change would lift one.

The shell guard and the MCP tools both ask `refusal`.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kcpgit.shell import paths


class MemoryRule(NamedTuple):
    """What the guards need of a memory with `deny` or `warn`. The hook's cache keeps it as a plain tuple."""

    id: str
    path: str
    """Relative to its repository."""
    file: str
    """Absolute. Empty for a memory that is only on a fetched ref."""
    source: str
    """`project`, `personal`, `link` or `remote`, as for a `Memory`."""
    text: str
    deny: Sequence[str] = ()
    warn: Sequence[str] = ()
    link: str = ""


def refusal(rules: Iterable[MemoryRule], *, ids: Iterable[str] = (), files: Iterable[str] = ()) -> str:
    """Why an agent may not take away the memories with these ids, or in these files and folders; "" if it may.

    An id may be cut short. A `warn` is only a note, so an agent may correct it like any other.
    """
    prefixes = tuple(id.strip().lower() for id in ids if id.strip())
    places = [paths.portable(file) for file in files]
    for rule in rules:
        is_named = rule.id.lower().startswith(prefixes)
        is_in_files = any(paths.is_within(paths.portable(rule.file), place) for place in places)
        if rule.deny and (is_named or is_in_files):
            return f"Memory {rule.id} holds a guard rule, which only the user may lift; say what you need, and why."
    return ""
