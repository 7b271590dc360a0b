"""Whether an edit changes lines that a commit wrote for a reason, or undoes what a commit did.

It compares lines, and runs no `git blame`, which can take seconds on an old file. `patches` stores the lines once.
This runs after every edit, so it loads nothing heavy.
"""

import marshal
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kcpgit.history.commits.database import BULK, Commit, CommitIndex

_MOST_CHANGES = 300
"""Of one file. Lines that are older have seldom survived as they were."""
_IGNORED_BY_FORMATTERS = str.maketrans("", "", " \t\r'\",;")
_SAYS_SOMETHING = re.compile(r"\w\W*\w\W*\w\W*\w")


class StoredPatch(NamedTuple):
    """What a commit did to one file, leaving out the lines that it only moved."""

    added: Mapping[int, int]
    removed: Mapping[int, int]
    explains_lines: bool
    """Whether its message gives a reason, and it is small enough for that to be about any one of its lines."""

    def meets(self, taken_out: set[int], brought_in: set[int]) -> bool:
        return not (taken_out.isdisjoint(self.added) and brought_in.isdisjoint(self.removed))

    def to_bytes(self) -> bytes:
        return marshal.dumps((dict(self.added), dict(self.removed), self.explains_lines))

    @classmethod
    def from_bytes(cls, data: bytes) -> "StoredPatch":
        return cls(*marshal.loads(data))


class FileChange(NamedTuple):
    path: str
    number: int
    patch: bytes | None
    """None until it has been read, and empty for a commit that has nothing to tell."""


class Touched(NamedTuple):
    commit: Commit
    is_undone: bool


def lines_of(texts: Iterable[str]) -> Counter[int]:
    """How often each line occurs, by a checksum of it, so that the index holds none of the code.

    Spacing, quotes and a comment after a `#` do not count, and neither does a line as bare as `}`.
    """
    code = (text.strip().partition(" # ")[0] for text in texts)
    plain = (text.translate(_IGNORED_BY_FORMATTERS) for text in code)
    return Counter(zlib.crc32(line.encode("utf-8", "replace")) for line in plain if _SAYS_SOMETHING.search(line))


def changes_to(index: CommitIndex, path: str) -> list[FileChange]:
    """Those that may have something to tell, newest first."""
    names = index.names_of(path)
    statement = f"""
        SELECT path, number, lines FROM changes JOIN commits USING (number)
        WHERE path IN ({", ".join("?" * len(names))}) AND lines IS NOT x''
            AND in_history AND noise = '' AND file_count <= {BULK}
        ORDER BY time DESC, number DESC LIMIT {_MOST_CHANGES}
    """
    return [FileChange(*row) for row in index.rows(statement, *names)]


def touched(index: CommitIndex, changes: list[FileChange], before: str, after: str) -> list[Touched]:
    """The commits that an edit from `before` to `after` meets: those that it undoes, then the others."""
    old = Counter(before.split("\n"))
    new = Counter(after.split("\n"))
    removed = lines_of((old - new).elements())
    added = lines_of((new - old).elements())
    taken_out = set(removed - added)
    brought_in = set(added - removed)
    patches = {change.number: StoredPatch.from_bytes(change.patch) for change in changes if change.patch}
    met = {number: patch for number, patch in patches.items() if patch.meets(taken_out, brought_in)}
    if not met:
        return []

    lines_before = lines_of(old.elements())
    brought_in -= lines_before.keys()
    found = []
    for number, patch in met.items():
        # If the file has more such lines than the commit added, this one may be another's.
        lost = {line for line in taken_out & patch.added.keys() if lines_before[line] <= patch.added[line]}
        is_undone = _undoes(patch, lost, brought_in & patch.removed.keys(), is_deletion=not brought_in)
        if is_undone or (lost and patch.explains_lines):
            found += [Touched(commit, is_undone) for commit in index.numbered([number])]
        taken_out -= lost  # An older commit that once wrote the same line is not behind this one.
    return sorted(found, key=lambda touch: not touch.is_undone)


def _undoes(patch: StoredPatch, lost: set[int], restored: set[int], *, is_deletion: bool) -> bool:
    """It puts back most of what the commit removed, or simply deletes most of what the commit only added."""
    if patch.removed:
        return 2 * len(restored) > len(patch.removed) and bool(lost or not patch.added)
    return is_deletion and 2 * len(lost) > len(patch.added)
