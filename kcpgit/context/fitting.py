"""Choosing the lines that fit a budget, and saying what was left out."""

from dataclasses import dataclass
from typing import NamedTuple

TIGHT_BUDGET = 1000
"""Below this, the opening and closing lines are kept as short as can be."""


class Context(NamedTuple):
    text: str
    """Empty when there is nothing to tell. With a line end after it, it is still within the budget."""
    ids: list[str]
    """The memories that `text` shows."""
    omitted: int
    """How many notes were left out."""


class Line(NamedTuple):
    text: str
    id: str = ""
    group: str = ""
    """A heading above this line and its like."""


@dataclass
class Section:
    heading: str
    noun: str
    """What the closing line calls the lines that were left out."""
    share: float
    """The part of the budget that this section gets before any section gets more."""
    lines: list[Line]
    unlisted: int = 0
    """How many more there are than `lines`."""
    shown: int = 0
    size: int = 0

    @property
    def omitted(self) -> int:
        return len(self.lines) - self.shown + self.unlisted

    def fill(self, room: int, most: int | None = None) -> int:
        """Show the next lines while they fit in `room`, up to `most` in all; return the characters that took."""
        before = self.size
        while self.shown < len(self.lines[:most]) and self.size - before + len(self.printed(self.shown)) <= room:
            self.size += len(self.printed(self.shown))
            self.shown += 1
        return self.size - before

    def printed(self, at: int) -> str:
        """A line, after the headings that it opens."""
        line = self.lines[at]
        heading = f"\n\n## {self.heading}" if self.heading and at == 0 else ""
        group = f"\n### {line.group}" if line.group and (at == 0 or self.lines[at - 1].group != line.group) else ""
        return f"{heading}{group}\n{line.text}"


def fit(frame: str, sections: list[Section], budget: int) -> Context:
    if not any(section.lines for section in sections):
        return Context("", [], 0)
    room = budget - len(frame) - 1
    longest_closing = _closing(sections, budget)
    _share_out(sections, room, budget)
    if any(section.omitted for section in sections):
        _share_out(sections, room - len(longest_closing), budget)
    shown = [(section, at) for section in sections for at in range(section.shown)]
    text = (frame if shown else "") + "".join(section.printed(at) for section, at in shown) + _closing(sections, budget)
    ids = [section.lines[at].id for section, at in shown if section.lines[at].id]
    return Context(text.strip()[: max(0, budget - 1)], ids, sum(section.omitted for section in sections))


def _share_out(sections: list[Section], room: int, budget: int) -> None:
    """Each section in turn gets its first line, then its share, then what is left."""
    for section in sections:
        section.shown = section.size = 0
        room -= section.fill(room, most=1)
    for section in sections:
        room -= section.fill(min(room, int(section.share * budget) - section.size))
    for section in sections:
        room -= section.fill(room)


def _closing(sections: list[Section], budget: int) -> str:
    omitted = sum(section.omitted for section in sections)
    counts = ", ".join(f"{section.omitted} {section.noun}" for section in sections if section.omitted)
    listed = f"{omitted} more" if budget < TIGHT_BUDGET else counts
    return f"\n\nLeft out: {listed}; use `kcpgit search`." if omitted else ""
