"""Groups of event categories, and the old name of one. `event_log` lists each category's keys."""

from typing import Any

FAILED_TURN = "turn_failed"
FILE_CHANGES = ("file_change", "documentation")
TOOL_CALLS = ("command", "tool", *FILE_CHANGES)
TURN_ENDS = ("turn_end", FAILED_TURN)
BOOKKEEPING = ("injection", "given", "relevance", "lesson", "digest", "turn_start", "shell_edits")
"""Events about kcpgit's own work, which are listed only when they are asked for."""

OLD_FAILED_TURN = "bugfix"
"""What release 0.1 called a failed turn, in its logs, its JSON and `--category`."""


def current_name(category: str) -> str:
    return FAILED_TURN if category == OLD_FAILED_TURN else category


def for_json(record: dict[str, Any], asked_for: str | None = None) -> dict[str, Any]:
    """An event or an entry for a program, which gets the old name of a category unless it asked by the new one."""
    if record["category"] == FAILED_TURN and asked_for != FAILED_TURN:
        return record | {"category": OLD_FAILED_TURN}
    return record
