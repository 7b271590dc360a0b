"""The filters of `history` and `stats`, as SQL.

They are `project` (a path or a folder's name), `agent`, `host`, `since` and `before` (dates or ages), and for entries
also `category`, `kind`, `session` and `failed`. An empty value filters nothing. Only this project's rows pass, unless
`everywhere` adds those that `scan --all` brought in.
"""

import os
from typing import Any, NamedTuple

from kcpgit.history import categories
from kcpgit.history.index.database import storable
from kcpgit.memory.dates import parse_bound

KINDS = ("session", "subagent", "command", "event")
KIND_OF_ENTRY = """CASE
    WHEN category = 'command' THEN 'command'
    WHEN event != '' THEN 'event'
    WHEN parent != '' THEN 'subagent'
    ELSE 'session'
END"""
IS_FAILURE = f"(coalesce(exit, 0) != 0 OR error != '' OR category = '{categories.FAILED_TURN}')"
"""A failure behind a pipe has the exit code 0, and an error."""


class Where(NamedTuple):
    sql: str
    values: list[str]


def for_entries(everywhere: bool, filters: dict[str, Any]) -> Where:
    return _where(everywhere, filters, started="ts", ended="ts")


def for_sessions(everywhere: bool, filters: dict[str, Any]) -> Where:
    """A session passes `since` and `before` if any part of it does."""
    return _where(everywhere, filters, started="started", ended="ended")


def _where(everywhere: bool, filters: dict[str, Any], *, started: str, ended: str) -> Where:
    conditions = ["TRUE" if everywhere else "here"]
    values = []
    for name, value in filters.items():
        if value:
            condition = _condition(name, storable(str(value)), started, ended)
            conditions.append(condition.sql)
            values += condition.values
    return Where(" AND ".join(conditions), values)


def _condition(name: str, value: str, started: str, ended: str) -> Where:
    match name:
        case "project":
            path = storable(os.path.realpath(os.path.expanduser(value)))
            ends_with_name = "instr(replace('/' || project || '//', '\\', '/'), '/' || ? || '//')"
            return Where(f"(project = ? OR {ends_with_name})", [path, value])
        case "agent" | "host":
            return Where(f"{name} = ? COLLATE NOCASE", [value])
        case "category":
            return Where("category = ?", [categories.current_name(value.lower())])
        case "kind":
            return Where(f"{KIND_OF_ENTRY} = ?", [value])
        case "session":
            return Where("(instr(session, ?) = 1 OR instr(root, ?) = 1)", [value, value])
        case "failed":
            return Where(IS_FAILURE, [])
        case "since":
            return Where(f"{ended} >= ?", [parse_bound(value)])
        case "before":
            return Where(f"{started} < ?", [parse_bound(value)])
    raise TypeError(f"There is no filter {name!r}.")
