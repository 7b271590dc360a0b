"""When too much is left after the noise is gone: choosing the lines that matter most."""

from collections import Counter
from typing import NamedTuple

from kcpgit import verdicts
from kcpgit.filter.lines import Level, Line, folded, shape_of, size

_FIRST_LINES = 5
_LAST_LINES = 15
_BEFORE_A_FAULT = 4
_AFTER_A_FAULT = 10
_LEADING_FAULTS = 30
_FAULTS_SURELY_IN_CONTEXT = 3
_FAULTS_IN_CONTEXT = 1000
_COMMON_SHAPE = 20
_MARKER = "[… {remaining} lines, from line {line}]"
_MARKER_SIZE = 32


class Budget(NamedTuple):
    """For each kind of line, the size in characters up to which the result still takes one."""

    ordinary: int
    related: int
    """Lines around a fault, warnings, and faults that are like an earlier one."""
    essential: int
    """Each different fault, what a manifest asks for, and the end of the output."""


DEFAULT_BUDGET = Budget(20_000, 50_000, 200_000)


def fit(lines: list[Line], budget: Budget) -> list[Line]:
    if size(lines) <= budget.ordinary:
        return lines
    unwanted = set(range(len(lines)))
    used = 0
    for limit, positions in _by_priority(lines, budget):
        for position in positions:
            if used >= limit:
                break
            if position not in unwanted:
                continue
            unwanted.remove(position)
            used += len(lines[position].text) + 1
            gaps_beside = unwanted.intersection((position - 1, position + 1))
            if len(gaps_beside) == 2:  # It splits a gap in two.
                used += _MARKER_SIZE
            elif not gaps_beside:  # It fills one.
                used -= _MARKER_SIZE
    return folded(lines, unwanted, _MARKER)


def _by_priority(lines: list[Line], budget: Budget) -> list[tuple[int, list[int]]]:
    """Groups of positions, most important first, each with its limit. A position may be in several."""
    new_faults, alike_faults = _by_novelty(lines, Level.FAULT)
    new_notices, alike_notices = _by_novelty(lines, Level.NOTICE)
    positions = list(range(len(lines)))
    verdict_lines = [position for position in new_faults if verdicts.is_verdict(lines[position].text)]
    return [
        (budget.essential, positions[::-1][:_LAST_LINES]),
        (budget.essential, new_faults[:_LEADING_FAULTS]),
        (budget.essential, _context_of(new_faults[:_FAULTS_SURELY_IN_CONTEXT])),
        (budget.essential, positions[:_FIRST_LINES]),
        (budget.essential, verdict_lines + new_faults),
        (budget.essential, [position for position in positions if lines[position].is_protected]),
        (budget.related, new_notices),
        (budget.related, _context_of(new_faults[:_FAULTS_IN_CONTEXT])),
        (budget.related, alike_faults + alike_notices),
        (budget.ordinary, _rarest_first(lines)),
    ]


def _context_of(faults: list[int]) -> list[int]:
    around: list[int] = []
    for position in faults:
        around += range(position - _BEFORE_A_FAULT, position + _AFTER_A_FAULT + 1)
    return around


def _by_novelty(lines: list[Line], level: Level) -> tuple[list[int], list[int]]:
    """The positions of a level's lines: the first of each shape, and the others.

    Among the former, a line ranks lower for each earlier one that began with the same words.
    """
    shapes: set[str] = set()
    openings: Counter[str] = Counter()
    ranks: dict[int, int] = {}
    alike = []
    for position, line in enumerate(lines):
        if line.level is not level:
            continue
        shape = shape_of(line.text)
        if shape in shapes:
            alike.append(position)
            continue
        shapes.add(shape)
        opening = " ".join(shape.split())[:16]
        openings[opening] += 1
        ranks[position] = openings[opening]
    return sorted(ranks, key=lambda position: ranks[position]), alike


def _rarest_first(lines: list[Line]) -> list[int]:
    """Lines of a shape that few others have, then the rest. Each kind goes from both ends inwards, mostly the start."""
    shapes = [shape_of(line.text) for line in lines]
    counts = Counter(shapes)

    def rank(position: int) -> tuple[bool, int]:
        from_end = len(lines) - 1 - position
        return counts[shapes[position]] > _COMMON_SHAPE, min(position, 2 * from_end)

    return sorted(range(len(lines)), key=rank)
