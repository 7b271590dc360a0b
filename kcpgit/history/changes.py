"""A change to a file, as the diff and the counts that its event records."""

import difflib
import fnmatch
import os
import re

from kcpgit.history.event_log import scrubbed
from kcpgit.history.todos import todo_in
from kcpgit.text import shared_ends

_MOST_DIFFED_LINES = 5000
_MOST_TODOS = 50
_SECRET_FILES = (".env", ".env.*", "*.env", "*.pem", "*.key", "id_rsa*", "id_ed25519*", ".netrc", ".npmrc", ".pgpass")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def diff(before: str, after: str) -> str:
    """The changed lines alone, under their hunk headers."""
    old = before.splitlines()
    new = after.splitlines()
    head, tail = shared_ends(old, new)
    old_middle = old[head : len(old) - tail]
    new_middle = new[head : len(new) - tail]
    if max(len(old_middle), len(new_middle)) > _MOST_DIFFED_LINES:  # difflib is quadratic at worst.
        return _unordered_diff(old, new)

    lines = []
    matcher = difflib.SequenceMatcher(None, old_middle, new_middle)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if kind != "equal":
            lines.append(f"@@ -{head + old_start + 1} +{head + new_start + 1} @@")
            lines += [f"-{line}" for line in old_middle[old_start:old_end]]
            lines += [f"+{line}" for line in new_middle[new_start:new_end]]
    return "\n".join(lines)


def split_patch(patch: str) -> dict[str, str]:
    """Each file of an `apply_patch` text, with its changed lines."""
    _, *paths_and_bodies = _PATCHED_FILE.split(patch)
    diffs = {}
    for path, body in zip(paths_and_bodies[::2], paths_and_bodies[1::2], strict=True):
        changed = [line for line in body.splitlines() if line.startswith(("+", "-", "@@"))]
        diffs[path.strip()] = "\n".join(changed)
    return diffs


def event_fields(path: str, diff: str) -> dict[str, object]:
    """A file that exists to hold secrets gets its counts and no text."""
    lines = diff.split("\n")
    added = [line[1:] for line in lines if line.startswith("+")]
    removed = [line for line in lines if line.startswith("-")]
    counts = {"added": len(added), "removed": len(removed)}
    if holds_secrets(path):
        return {**counts, "diff": "", "todos": []}
    return {**counts, "diff": diff, "todos": _todos_in("\n".join(added))}


def holds_secrets(path: str) -> bool:
    return any(fnmatch.fnmatch(os.path.basename(path), pattern) for pattern in _SECRET_FILES)


def _todos_in(text: str) -> list[str]:
    if "<private" in text.lower():  # Such a section cannot be recognised line by line.
        text = scrubbed(text, len(text))
    todos = [todo_in(line) for line in text.split("\n")]
    return [todo for todo in todos if todo][:_MOST_TODOS]


def _unordered_diff(old: list[str], new: list[str]) -> str:
    in_old = set(old)
    in_new = set(new)
    removed = [f"-{line}" for line in old if line not in in_new]
    added = [f"+{line}" for line in new if line not in in_old]
    return "\n".join(removed + added)
