"""Questions from a repository's own history: its authors cite, by hash, the commit that a change builds on or mends."""

import bisect
import re
import subprocess
from pathlib import Path
from typing import NamedTuple

MOST_FILES = 10


class LogEntry(NamedTuple):
    id: str
    subject: str
    body: str
    files: list[str]


class Question(NamedTuple):
    change: LogEntry
    cited: set[str]


def log(repository: Path, *arguments: str) -> list[LogEntry]:
    """Newest first."""
    command = ["git", "log", "--no-merges", "--no-renames", "--name-only", "--format=%x00%H%x00%s%x00%b%x00"]
    output = subprocess.run([*command, *arguments], cwd=repository, capture_output=True, check=True).stdout
    fields = output.decode("utf-8", "replace").split("\0")[1:]
    entries = []
    for start in range(0, len(fields), 4):
        id, subject, body, files = fields[start : start + 4]
        entries.append(LogEntry(id, subject, body, files.strip().splitlines()))
    return entries


def questions(later: list[LogEntry], earlier: list[LogEntry]) -> list[Question]:
    """Each later commit that cites an earlier one, reverts and large changes aside."""
    ids = sorted(entry.id for entry in earlier)
    found = []
    for change in later:
        is_revert = change.subject.lower().startswith("revert") or "This reverts" in change.body
        if is_revert or len(change.files) > MOST_FILES:
            continue
        cited = set()
        for prefix in re.findall(r"\b[0-9a-f]{7,40}\b", change.body):
            position = bisect.bisect_left(ids, prefix)
            cited.update(id for id in ids[position : position + 1] if id.startswith(prefix))
        if cited:
            found.append(Question(change, cited))
    return found
