"""Comparing two sequences, as git's patience diff does. difflib alone takes minutes over a long, much-changed list."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from difflib import SequenceMatcher


def common(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[int, int]]:
    """The places in `old` and `new` of the members that both have in the same order."""
    old_start = new_start = 0
    for old_end, new_end in [*_unique_in_order(old, new), (len(old), len(new))]:
        if old_start < old_end and new_start < new_end:
            between = SequenceMatcher(None, old[old_start:old_end], new[new_start:new_end])
            for old_offset, new_offset, length in between.get_matching_blocks():
                for step in range(length):
                    yield old_start + old_offset + step, new_start + new_offset + step
        if old_end < len(old):
            yield old_end, new_end
        old_start, new_start = old_end + 1, new_end + 1


def changes(old: Sequence[Hashable], new: Sequence[Hashable]) -> Iterator[tuple[slice, slice]]:
    """Each stretch of `old` that `new` lacks, with what `new` has there. One of the two may be empty."""
    old_start = new_start = 0
    for old_end, new_end in [*common(old, new), (len(old), len(new))]:
        if old_start < old_end or new_start < new_end:
            yield slice(old_start, old_end), slice(new_start, new_end)
        old_start, new_start = old_end + 1, new_end + 1


def _unique_in_order(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    """Of the members that stand once in each, the longest run that is in the same order in both."""
    old_counts = Counter(old)
    new_counts = Counter(new)
    new_places = {member: place for place, member in enumerate(new)}
    run_ends: list[tuple[int, int]] = []  # For each length, the best last pair of a run that long.
    predecessors = {}
    for old_place, member in enumerate(old):
        if old_counts[member] == new_counts[member] == 1:
            pair = old_place, new_places[member]
            length = bisect_left(run_ends, pair[1], key=lambda end: end[1])
            if length:
                predecessors[pair] = run_ends[length - 1]
            run_ends[length : length + 1] = [pair]
    run = run_ends[-1:]
    while run and run[-1] in predecessors:
        run.append(predecessors[run[-1]])
    return run[::-1]
