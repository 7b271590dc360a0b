"""Three-way merges of single values and of orders."""

from collections.abc import Callable, Hashable, Sequence
from typing import Generic, NamedTuple, TypeVar

from kcpgit.memory import diff

T = TypeVar("T")
H = TypeVar("H", bound=Hashable)


def changed_side(base: T, ours: T, theirs: T) -> T:
    """The value of the side that changed it; ours if both did."""
    return theirs if ours == base else ours


def both_changed(base: object, ours: object, theirs: object) -> bool:
    """Whether the sides changed a value in different ways."""
    return base != ours and base != theirs and ours != theirs


def unmoved(base: Sequence[H], side: Sequence[H]) -> set[H]:
    """The members that `side` has in the order of `base`. Neither may hold a member twice."""
    return {base[place] for place, _ in diff.common(base, side)}


def merge_order(
    base: Sequence[H], ours: Sequence[H], theirs: Sequence[H], rank: Callable[[list[H]], int] = lambda run: 0
) -> list[H]:
    """Every member of the three, deleted ones too. What a side added or moved follows what it follows there.

    Where both sides put something in one place, the run with the lower `rank` goes first.
    """
    our_runs = _placed_runs(base, ours)
    their_runs = _placed_runs(base, theirs)
    placed: set[H] = set()
    for run in (*our_runs.values(), *their_runs.values()):
        placed.update(run.members)
    merged: list[H] = []
    for place in range(len(base) + 1):
        runs = [side[place] for side in (our_runs, their_runs) if place in side]
        runs.sort(key=lambda run: (rank(run.members), run.end))
        merged += _interleaved([run.members for run in runs])
        merged += [member for member in base[place : place + 1] if member not in placed]
    return list(dict.fromkeys(merged))


class _Run(NamedTuple, Generic[H]):
    members: list[H]
    end: int
    """The place in the base of the member that follows the run."""


def _placed_runs(base: Sequence[H], side: Sequence[H]) -> dict[int, _Run[H]]:
    """What `side` added or moved, by the place in `base` at which it goes."""
    return {old.start: _Run(list(side[new]), old.stop) for old, new in diff.changes(base, side) if side[new]}


def _interleaved(runs: list[list[H]]) -> list[H]:
    """Two runs keep their own orders, and meet at the members that they share."""
    if len(runs) < 2:
        return runs[0] if runs else []
    first, second = runs
    merged = []
    done = 0
    for in_first, in_second in diff.changes(first, second):
        merged += first[done : in_first.stop] + second[in_second]
        done = in_first.stop
    return merged + first[done:]
