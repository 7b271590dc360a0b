"""Merging by lines: by git for a whole text, and a little further than git goes inside one paragraph or code block."""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory import diff
from kcpgit.memory.lines import lines_of
from kcpgit.memory.merge.sequences import both_changed, changed_side

_MOST_CONFLICTS = 127
"""`git merge-file` exits with the number of conflicts, up to this."""


class Hunk(NamedTuple):
    """The lines [start, end) of the base, and what one side has in their place."""

    start: int
    end: int
    lines: list[str]

    def overlaps(self, other: "Hunk") -> bool:
        """Unlike in git, changes to neighbouring lines do not."""
        return (self.start, self.end) == (other.start, other.end) or (self.start < other.end and other.start < self.end)


def merge_file(base: bytes, ours: bytes, theirs: bytes) -> bytes | None:
    """The result of `git merge-file`; None if it has a conflict, or if git takes the file for binary."""
    if not both_changed(base, ours, theirs):
        return changed_side(base, ours, theirs)
    versions = {"ours": ours, "base": base, "theirs": theirs}
    if any(b"\0" in data for data in versions.values()):
        return None
    with tempfile.TemporaryDirectory() as folder:
        for name, data in versions.items():
            Path(folder, name).write_bytes(data)
        command = ["git", "merge-file", "--stdout", "--quiet", *versions]
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if not 0 <= done.returncode <= _MOST_CONFLICTS:
        raise KcpgitError(
            f"`git merge-file` failed with status {done.returncode}; check that git works, and try again."
        )
    return done.stdout if done.returncode == 0 else None


def merge_lines(base: str, ours: str, theirs: str) -> str | None:
    """None if both sides changed one line. Lines that both added in one place are all kept."""
    lines = lines_of(base)
    hunks = _hunks(lines, ours)
    for theirs_hunk in _hunks(lines, theirs):
        rivals = [hunk for hunk in hunks if hunk.overlaps(theirs_hunk)]
        joined = _joined(rivals[0], theirs_hunk) if rivals else theirs_hunk
        if joined is None:
            return None
        hunks = [hunk for hunk in hunks if hunk not in rivals] + [joined]
    return _applied(lines, hunks)


def share_hunks(base: str, ours: str, theirs: str, is_wanted: Callable[[Hunk], bool]) -> tuple[str, str, str]:
    """The three texts, with each wanted hunk that the other side does not overlap applied to all of them."""
    lines = lines_of(base)
    our_hunks = _hunks(lines, ours)
    their_hunks = _hunks(lines, theirs)

    def shared(hunks: list[Hunk], others: list[Hunk]) -> list[Hunk]:
        return [hunk for hunk in hunks if is_wanted(hunk) and not any(map(hunk.overlaps, others))]

    from_us = shared(our_hunks, their_hunks)
    from_them = shared(their_hunks, our_hunks)
    return (
        _applied(lines, from_us + from_them),
        _applied(lines, our_hunks + from_them),
        _applied(lines, their_hunks + from_us),
    )


def _hunks(base: list[str], side: str) -> list[Hunk]:
    lines = lines_of(side)
    return [Hunk(old.start, old.stop, lines[new]) for old, new in diff.changes(base, lines)]


def _joined(ours: Hunk, theirs: Hunk) -> Hunk | None:
    """One hunk for two that overlap, if they agree or only add lines."""
    if ours == theirs:
        return ours
    if not ours.start == ours.end == theirs.start == theirs.end:
        return None
    shorter, longer = sorted([ours, theirs], key=lambda hunk: len(hunk.lines))
    if "\n" + "".join(shorter.lines) in "\n" + "".join(longer.lines):
        return longer
    if any(line.strip() and line in theirs.lines for line in ours.lines):  # Two takes on one addition.
        return None
    return ours._replace(lines=ours.lines + theirs.lines)


def _applied(base: list[str], hunks: list[Hunk]) -> str:
    lines = []
    done = 0
    for hunk in sorted(hunks):
        lines += base[done : hunk.start] + hunk.lines
        done = hunk.end
    return "".join(lines + base[done:])
