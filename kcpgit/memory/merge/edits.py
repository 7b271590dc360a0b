"""Merging an edit with what someone else saved meanwhile.

It is the merge that sync makes. But the editor is there to ask, so a conflict gives two results and leaves no note.
"""

from collections import Counter
from typing import Any, NamedTuple

from kcpgit.errors import ChangedError
from kcpgit.memory import items, parse
from kcpgit.memory.blocks import Block, split_blocks
from kcpgit.memory.merge import merge
from kcpgit.memory.merge.sequences import both_changed, changed_side
from kcpgit.memory.model import LIST_KEYS
from kcpgit.memory.write import render

_ANY_MEMORY = "memory.md"


class EditConflictError(ChangedError):
    """An edit was not saved, because someone else has changed the same text.

    `current` is what is stored now. `ours` and `theirs` are the edited values as in `Alternatives`. To save either, or
    a mix of the two, give `current` as the base.
    """

    def __init__(self, path: str, current: Any, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        super().__init__(f"Someone changed the same text in {path}; read it again, and redo your edit of it.")
        self.current = current
        self.ours = ours
        self.theirs = theirs


class Alternatives(NamedTuple):
    """Both hold every change that merged. They differ only where there is a conflict."""

    ours: Any
    theirs: Any
    has_undeleted: bool = False
    """Whether something stays that one side deleted, because the other side edited it."""

    @property
    def is_conflict(self) -> bool:
        return bool(self.ours != self.theirs)


def merge_field(key: str, base: Any, ours: Any, theirs: Any) -> Alternatives:
    """`key` is `content`, or a key of the frontmatter."""
    if not both_changed(base, ours, theirs):
        value = changed_side(base, ours, theirs)
        return Alternatives(value, value)
    if key == "content":
        files = [render({}, content) for content in (base, ours, theirs)]
    elif key in LIST_KEYS:
        files = [render({key: entries}, "") for entries in (base, ours, theirs)]
    else:
        return Alternatives(ours, theirs)
    merged = merge_files(_ANY_MEMORY, *files)
    return merged._replace(ours=_value_in(merged.ours, key), theirs=_value_in(merged.theirs, key))


def merge_files(path: str, base: bytes, ours: bytes, theirs: bytes) -> Alternatives:
    """Where the files cannot be merged, or conflict in their frontmatter, the alternatives are the files as given."""
    merged = merge(path, base, ours, theirs)
    if merged is None:
        return Alternatives(ours, theirs)
    if not merged.conflicts:
        return Alternatives(merged.data, merged.data, bool(merged.undeleted))

    opening, header, closing, body = parse.parts_of(merged.data)
    before_body = opening + header + closing
    blocks = split_blocks(body)
    note_lines = {conflict.line - before_body.count("\n") for conflict in merged.conflicts}
    notes = [block for block in blocks if block.line in note_lines]
    if len(notes) < len(merged.conflicts):
        return Alternatives(ours, theirs)

    our_blocks = split_blocks(parse.parts_of(ours).body)
    our_versions = []
    their_versions = []
    for note in notes:
        rivals = [block for block in blocks if items.short_item(block) in items.noted_items(note)]
        rivals.sort(key=lambda rival: _distance_to_nearest(rival, our_blocks))
        our_versions += rivals[:1]
        their_versions += rivals[1:]
    for_us = before_body + items.body_without(body, notes + their_versions)
    for_them = before_body + items.body_without(body, notes + our_versions)
    return Alternatives(for_us.encode(), for_them.encode(), bool(merged.undeleted))


def _value_in(data: bytes, key: str) -> Any:
    return getattr(parse.parse(_ANY_MEMORY, data), key)


def _distance_to_nearest(block: Block, others: list[Block]) -> int:
    """In words. A version of a block may hold lines from both sides, so it need not equal any of `others`."""
    words = Counter(block.words.split())
    distances = []
    for other in others:
        other_words = Counter(other.words.split())
        distances.append((words - other_words).total() + (other_words - words).total())
    return min(distances, default=0)
