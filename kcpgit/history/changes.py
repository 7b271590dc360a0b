"""File changes, as diffs."""

import difflib
import fnmatch
import os
import re

from kcpgit.history.event_log import scrubbed
from kcpgit.history.todos import todo_in

_DIFFED_LINES = 5000
_MAX_TODOS = 50
_SECRET_FILES = (".env", ".env.*", "*.env", "*.pem", "*.key", "id_rsa*", "id_ed25519*", ".netrc", ".npmrc", ".pgpass")
_PATCHED_FILE = re.compile(r"^\*\*\* (?:Add|Update|Delete) File: (.+)$", re.MULTILINE)


def diff(before: str, after: str) -> str:
    """The changed lines alone, under their hunk headers."""
    old, new = before.splitlines(), after.splitlines()
    same = _common_start(old, new)
    tail = _common_start(old[same:][::-1], new[same:][::-1])
    if max(len(old), len(new)) - same - tail > _DIFFED_LINES:  # difflib is quadratic at worst.
        in_old, in_new = set(old), set(new)
        return "\n".join([f"-{x}" for x in old if x not in in_new] + [f"+{x}" for x in new if x not in in_old])
    old, new = old[same : len(old) - tail], new[same : len(new) - tail]
    lines = []
    for kind, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if kind != "equal":
            lines.append(f"@@ -{same + old_start + 1} +{same + new_start + 1} @@")
            lines += [f"-{x}" for x in old[old_start:old_end]] + [f"+{x}" for x in new[new_start:new_end]]
    return "\n".join(lines)


def split_patch(patch: str) -> dict[str, str]:
    """Each file of an `apply_patch` text, with its changed lines."""
    _, *parts = _PATCHED_FILE.split(patch)
    return {
        path.strip(): "\n".join(line for line in body.splitlines() if line.startswith(("+", "-", "@@")))
        for path, body in zip(parts[::2], parts[1::2], strict=True)
    }


def described(path: str, changed: str) -> dict[str, object]:
    """The fields of a file's event. A file that exists to hold secrets gets its counts and no text."""
    lines = changed.split("\n")
    added = [line[1:] for line in lines if line.startswith("+")]
    counts: dict[str, object] = {"added": len(added), "removed": sum(line.startswith("-") for line in lines)}
    if holds_secrets(path):
        return counts | {"diff": "", "todos": []}
    shown = "\n".join(added)
    if "<private" in shown.lower():
        added = scrubbed(shown, len(shown)).split("\n")
    return counts | {"diff": changed, "todos": [text for text in map(todo_in, added) if text][:_MAX_TODOS]}


def holds_secrets(path: str) -> bool:
    return any(fnmatch.fnmatch(os.path.basename(path), pattern) for pattern in _SECRET_FILES)


def _common_start(old: list[str], new: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(old, new, strict=False)) if a != b), min(len(old), len(new)))
