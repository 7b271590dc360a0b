"""Fitting sections of text into a budget of characters."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, Protocol

UNLIMITED = 10**9

_BETWEEN_SECTIONS = "\n\n"
_SMALLEST_SECTION = 200
"""Room for a heading and one short line."""


class Context(NamedTuple):
    text: str = ""
    """Empty when there is nothing to tell."""
    ids: Sequence[str] = ()
    """The memories that `text` shows, whole or in part."""
    omitted: int = 0
    """How many memories it leaves out."""
    told: Sequence[str] = ()
    """The keys of the notes that it gives in full, which a conversation need not be given again."""
    budget: int = 0
    """The room that it had, for the context that an agent starts with."""

    def to_json(self) -> dict[str, Any]:
        return {"text": self.text, "ids": list(self.ids), "omitted": self.omitted}


class Section(Protocol):
    def within(self, room: int) -> Context:
        """As much of the section as fits in `room`, which may be nothing."""


def size(text: str) -> int:
    """The length in UTF-16 units, as the hosts count it. That is never less than the number of characters."""
    return len(text.encode("utf-16-le", "replace")) // 2


def fit(frame: str, sections: Sequence[Section], budget: int) -> Context:
    """The `frame` and then the sections, the most binding first.

    A section is given whole if that leaves a line for each later one. If it has to be cut anyway, it leaves them up
    to a third of the room.
    """
    room = budget - size(frame)
    wholes = [section.within(UNLIMITED) for section in sections]
    needs = [_room_for(whole) for whole in wholes]
    fitted = []
    for position, section in enumerate(sections):
        later_needs = needs[position + 1 :]
        least_for_later = sum(min(need, _SMALLEST_SECTION) for need in later_needs)
        if needs[position] <= room - min(least_for_later, room // 3):
            shown = wholes[position]
        else:
            shown = section.within(room - min(sum(later_needs), room // 3) - size(_BETWEEN_SECTIONS))
        fitted.append(shown)
        room -= _room_for(shown)
    return _joined(frame, fitted)


def _room_for(section: Context) -> int:
    if not section.text:
        return 0
    return size(_BETWEEN_SECTIONS + section.text)


def _joined(frame: str, sections: Iterable[Context]) -> Context:
    texts: list[str] = []
    ids: list[str] = []
    told: list[str] = []
    omitted = 0
    for section in sections:
        if section.text:
            texts.append(section.text)
        ids += section.ids
        told += section.told
        omitted += section.omitted
    if not texts:
        return Context(omitted=omitted)
    return Context(_BETWEEN_SECTIONS.join([frame, *texts]), ids, omitted, told)
