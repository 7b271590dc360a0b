"""A list of memories under a heading. Where room is short, naming each goes before giving any in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from kcpgit.context import wording
from kcpgit.context.fitting import Context, size
from kcpgit.memory.model import Memory

LONGEST_TEXT = 2000
"""The most that is ever given of one memory unasked."""

_LONGEST_GIST = 200
_LONGEST_TITLE = 80
_MOST_RELATED = 3


class ListItem(NamedTuple):
    full: str
    brief: str = ""
    """A shorter form, if it has one."""
    id: str = ""
    key: str = ""
    """Set if `full` is all that there is to tell: see `Context.told`."""


@dataclass
class Listing:
    heading: str
    items: Sequence[ListItem]
    unlisted: int = 0
    """How many more memories belong in the list."""
    advice: str = ""
    """How to get those that are left out."""

    def within(self, room: int) -> Context:
        lines = self._brief_lines(room)
        items = self.items[: len(lines)]
        left_out = len(self.items) - len(items) + self.unlisted
        omitted = sum(1 for item in self.items[len(items) :] if item.id) + self.unlisted
        if not lines:
            return Context(omitted=omitted)

        closing = [self._closing(left_out)] if left_out else []
        spare = room - size("\n".join([self.heading, *lines, *closing]))
        told = []
        for position, item in enumerate(items):
            growth = size(item.full) - size(lines[position])
            if growth <= spare:
                lines[position] = item.full
                spare -= growth
                told.append(item.key)
        ids = [item.id for item in items if item.id]
        return Context("\n".join([self.heading, *lines, *closing]), ids, omitted, list(filter(None, told)))

    def _brief_lines(self, room: int) -> list[str]:
        """As many as fit, beside the heading and the count of the others."""
        lines = [min(item.full, item.brief or item.full, key=len) for item in self.items]
        if not self.unlisted and size("\n".join([self.heading, *lines])) <= room:
            return lines
        room -= size(f"{self.heading}\n{self._closing(len(lines) + self.unlisted)}")
        for position, line in enumerate(lines):
            room -= size(f"\n{line}")
            if room < 0:
                return lines[:position]
        return lines

    def _closing(self, left_out: int) -> str:
        return f"- and {left_out} more; {self.advice}".removesuffix("; ")


def in_full(memory: Memory, related: Sequence[Memory]) -> ListItem:
    text = wording.item_text(wording.titled(memory, memory.content))
    full = wording.bullet(memory, wording.without_middle(text, LONGEST_TEXT))
    return ListItem(full + _related_line(related), by_title(memory), memory.id, key=memory.id)


def by_gist(memory: Memory) -> ListItem:
    gist = wording.flattened(wording.titled(memory, memory.gist), _LONGEST_GIST + _LONGEST_TITLE)
    is_everything = gist == wording.item_text(wording.titled(memory, memory.content)) and not memory.related
    return ListItem(wording.bullet(memory, gist), by_title(memory), memory.id, key=memory.id if is_everything else "")


def plain(text: str) -> ListItem:
    """An item for a line of text that is not a memory."""
    return ListItem(f"- {text}")


def by_title(memory: Memory) -> str:
    """A bullet with only the memory's title, and an ellipsis to show that there is more."""
    title = wording.flattened(memory.title, _LONGEST_TITLE)
    return wording.bullet(memory, title.removesuffix("…") + "…")


def _related_line(related: Sequence[Memory]) -> str:
    if not related:
        return ""
    names = []
    for memory in related[:_MOST_RELATED]:
        names.append(f"{wording.reference(memory)} {wording.flattened(memory.title, _LONGEST_TITLE).rstrip('.')}")
    if len(related) > _MOST_RELATED:
        names.append(f"and {len(related) - _MOST_RELATED} more")
    return f"\n  Related: {'; '.join(names)}"
