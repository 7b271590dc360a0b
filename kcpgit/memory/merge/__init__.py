"""The three-way merge of one file: git's own by lines and, only where that has a conflict, by item.

The result does not depend on which side is which, so every clone makes the same one.
"""

from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import UnreadableError
from kcpgit.memory import conflicts, items
from kcpgit.memory.lines import ended, line_end, lines_of, with_lf
from kcpgit.memory.merge.body import merge_bodies
from kcpgit.memory.merge.header import merge_headers
from kcpgit.memory.merge.line_merge import merge_file
from kcpgit.memory.merge.sequences import changed_side
from kcpgit.problems import Problem


class Merged(NamedTuple):
    data: bytes
    conflicts: list[Problem]
    """Where this merge kept both sides, under a note."""
    undeleted: list[str]
    """The text of items that one side deleted, and that stay because the other side edited them."""


def merge(path: str, base: bytes, ours: bytes, theirs: bytes) -> Merged | None:
    """None if git has a conflict and the file is neither markdown nor a YAML mapping. `base` may be empty."""
    ours, theirs = sorted([ours, theirs])
    clean = merge_file(base, ours, theirs)
    if clean is not None:
        return Merged(clean, [], [])
    try:
        data, undeleted = _merge_items(path, base, ours, theirs)
    except UnreadableError:
        return None
    return Merged(data, _new_conflicts(path, data, [ours, theirs]), undeleted)


def _merge_items(path: str, base: bytes, ours: bytes, theirs: bytes) -> tuple[bytes, list[str]]:
    """Encodings and line ends are merged apart from the text, so that converting a file is no edit of its lines."""
    sources = [files.decode(data) for data in (base, ours, theirs)]
    parts = [items.parts_of(path, data) for data in (base, ours, theirs)]
    header = merge_headers(*(ended(with_lf(part.header)) for part in parts))
    body, undeleted = merge_bodies(*(ended(with_lf(part.body)) for part in parts))
    opening, closing = changed_side(*((with_lf(part.opening), ended(with_lf(part.closing))) for part in parts))
    is_markdown = any(part.opening or part.body for part in parts)
    if is_markdown and not opening and (header or body.lstrip().startswith("---")):
        opening = closing = "---\n"
    newline = changed_side(*(line_end(source.text) for source in sources))
    encoding = changed_side(*(source._replace(text="") for source in sources))
    return encoding.encode((opening + header + closing + body).replace("\n", newline)), undeleted


def _new_conflicts(path: str, merged: bytes, sides: list[bytes]) -> list[Problem]:
    found = conflicts.unsettled(path, merged)
    if not found:
        return []
    earlier = {line.strip() for side in sides for line in lines_of(files.decode(side).text)}
    lines = lines_of(files.decode(merged).text)
    return [problem for problem in found if lines[problem.line - 1].strip() not in earlier]
