"""Conflicts in which a merge kept both sides, and that nobody has settled yet."""

import re
from collections.abc import Iterator

from kcpgit.errors import KcpgitError
from kcpgit.memory import items
from kcpgit.memory.blocks import BOTH_KEPT, split_blocks
from kcpgit.memory.lines import lines_of
from kcpgit.problems import Problem

_RIVAL_COPY = re.compile(r"\.other-version-[0-9a-f]{8}$")


def rival_copy(path: str, oid: str) -> str:
    """Where the other version goes when a file cannot be merged."""
    return f"{path}.other-version-{oid[:8]}"


def is_rival_copy(path: str) -> bool:
    return bool(_RIVAL_COPY.search(path))


def unsettled(path: str, data: bytes) -> list[Problem]:
    if is_rival_copy(path):
        message = "is another version of the file beside it; take what you need from it, and delete it"
        return [Problem(path, 1, "conflict", message)]
    if BOTH_KEPT.encode() not in data.replace(b"\0", b""):  # The NULs are those of UTF-16.
        return []
    try:
        parts = items.parts_of(path, data)
    except KcpgitError:
        return []
    header_lines = lines_of(parts.opening + parts.header + parts.closing)
    lines = [number for number, line in enumerate(header_lines, 1) if line.lstrip().startswith(f"# {BOTH_KEPT};")]
    lines += [len(header_lines) + line for line in _open_notes(parts.body)]
    message = "two versions were kept by a merge; keep the right one, and delete the note on this line"
    return [Problem(path, line, "conflict", message) for line in lines]


def _open_notes(body: str) -> Iterator[int]:
    """Deleting one version settles a note. If neither is found, their heading was reworded, and both may be there."""
    blocks = split_blocks(body)
    present = {items.short_item(block) for block in blocks}
    for block in blocks:
        found = [item in present for item in items.noted_items(block)]
        if found and (all(found) or not any(found)):
            yield block.line
