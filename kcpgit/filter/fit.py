"""When too much is left after the noise is gone: choosing the lines that matter most."""

from collections import Counter
from typing import NamedTuple

from kcpgit.filter.lines import FAULT, NOTICE, Line, shape_of, without

_FIRST_LINES, _LAST_LINES = 5, 15
_BEFORE_FAULT, _AFTER_FAULT = 4, 10
_NOTE = "[… {remaining} lines, from line {line}]"
_MARKER_SIZE = 32


class Room(NamedTuple):
    """How many characters the result may have grown to for a line of each kind still to be added."""

    ordinary: int
    related: int
    """Lines around a fault, warnings, and faults that are like an earlier one."""
    essential: int
    """Each different fault, what a manifest asks for, and the end of the output."""


DEFAULT_ROOM = Room(20_000, 50_000, 200_000)


def size(lines: list[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def fit(lines: list[Line], room: Room) -> list[Line]:
    if size(lines) <= room.ordinary:
        return lines
    different, alike = _by_novelty(lines, FAULT)
    new_notices, other_notices = _by_novelty(lines, NOTICE)
    everything = range(len(lines))
    # The faults may use up the room, so the rarest of them come first, with the lines around them.
    around = [n for at in different[:1000] for n in range(at - _BEFORE_FAULT, at + _AFTER_FAULT + 1) if n in everything]
    first_few = 3 * (_BEFORE_FAULT + _AFTER_FAULT + 1)
    ranked = [
        (room.essential, everything[: -_LAST_LINES - 1 : -1]),
        (room.essential, [*different[:30], *around[:first_few], *everything[:_FIRST_LINES], *different[30:]]),
        (room.essential, [at for at in everything if lines[at].wanted]),
        (room.related, [*new_notices, *around, *alike, *other_notices]),
        (room.ordinary, _rare_first(lines)),
    ]
    unwanted, used = set(everything), 0
    for limit, places in ranked:
        for at in places:
            if used >= limit:
                break
            if at in unwanted:
                unwanted.remove(at)
                gaps = (at - 1 in unwanted) + (at + 1 in unwanted) - 1
                used += len(lines[at].text) + 1 + gaps * _MARKER_SIZE
    return without(lines, unwanted, _NOTE)


def _by_novelty(lines: list[Line], level: int) -> tuple[list[int], list[int]]:
    """The places of a level's lines: the first of each shape, the most unusual leading, and then the others."""
    shapes: set[str] = set()
    openings: Counter[str] = Counter()
    ranks, alike = {}, []
    for at, line in enumerate(lines):
        if line.level != level:
            continue
        shape = shape_of(line.text)
        if shape in shapes:
            alike.append(at)
            continue
        shapes.add(shape)
        opening = " ".join(shape.split())[:16]
        openings[opening] += 1
        ranks[at] = openings[opening]
    return sorted(ranks, key=ranks.__getitem__), alike


def _rare_first(lines: list[Line]) -> list[int]:
    """Lines of a shape that few others have, before the rest; each kind from both ends inwards."""
    shapes = [shape_of(line.text) for line in lines]
    counts = Counter(shapes)
    last = len(lines) - 1
    return sorted(range(len(lines)), key=lambda at: (counts[shapes[at]] > 20, min(at, 2 * (last - at))))
