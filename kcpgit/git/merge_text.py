"""Merging two versions of a file's text when the base may be older than what they share."""

from collections import Counter

from kcpgit.memory import items
from kcpgit.memory.merge import Merged, merge


def merge_text(path: str, base: bytes, ours: bytes, theirs: bytes) -> Merged | None:
    """A bullet or a paragraph can reach two branches by different routes, and look added by both. It is kept once."""
    merged = merge(path, base, ours, theirs)
    if merged is None:
        return None
    doubled = _repeats(path, merged.data)
    if doubled:
        doubled -= _repeats(path, ours) | _repeats(path, theirs)
        return merged._replace(data=items.without(path, merged.data, doubled))
    return merged


def distance(first: bytes, second: bytes) -> int:
    """The number of lines that only one of them has."""
    one, other = Counter(first.splitlines()), Counter(second.splitlines())
    return (one - other).total() + (other - one).total()


def _repeats(path: str, data: bytes) -> set[str]:
    return items.twins(path, data) | items.repeated_paragraphs(path, data)
