"""`history list`, `show` and `tree`: reading whole sessions."""

import json
from collections import Counter
from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history.index import database
from kcpgit.history.index.database import Database, Record, storable
from kcpgit.history.index.filters import IS_FAILURE, KIND_OF_ENTRY, for_sessions
from kcpgit.places import Checkout

ENTRY_COLUMNS = f"""
    id, ts, {KIND_OF_ENTRY} AS kind, category, host, session, parent, agent, project, tool, cmd, path, exit, text,
    {IS_FAILURE} AS failed
"""
MOST_ROWS = 1_000_000
"""Any larger limit is cut to this, since SQLite refuses a number of more than 64 bits."""

_SESSION_COLUMNS = "id, host, agent, parent, project, branch, title, started, ended, turns, tool_calls"
_ENTRIES_BEFORE_A_MATCH = 2
_IS_SHOWN = """text != '' AND (
    event = '' OR category = 'blocked' OR NOT (SELECT transcribed FROM sessions WHERE sessions.id = session)
)"""
"""A transcript's entries, with the events that it cannot show; or all the events, if there is no transcript."""


class _Named(NamedTuple):
    """What an id stands for: a session, or one entry with its session."""

    session: Record
    entry: Record | None


def newest(
    checkout: Checkout | None, limit: int = 20, offset: int = 0, *, everywhere: bool = False, **filters: Any
) -> list[Record]:
    """Sessions, newest first, each with the number of its `subagents`. Those are listed only for the filter `agent`."""
    where = for_sessions(everywhere, filters)
    is_listed = "TRUE" if filters.get("agent") else "(parent = '' OR parent NOT IN (SELECT id FROM sessions))"
    statement = f"""
        SELECT {_SESSION_COLUMNS},
            (SELECT count(*) FROM sessions AS child WHERE child.parent = sessions.id) AS subagents
        FROM sessions WHERE {is_listed} AND {where.sql} ORDER BY ended DESC, started DESC LIMIT ? OFFSET ?
    """
    with database.opened(checkout) as history:
        return history.select(statement, *where.values, min(limit, MOST_ROWS), min(offset, MOST_ROWS))


def failure_counts(checkout: Checkout | None) -> Counter[str]:
    """By session, how many of the commands and turns that `show` gives have failed."""
    statement = f"SELECT session, count(*) AS count FROM entries WHERE {IS_FAILURE} AND {_IS_SHOWN} GROUP BY session"
    with database.opened(checkout) as history:
        return Counter({row["session"]: row["count"] for row in history.select(statement)})


def show(
    checkout: Checkout | None,
    name: str,
    limit: int | None = None,
    offset: int = 0,
    *,
    everywhere: bool = False,
    only_failures: bool = False,
) -> Record:
    """A session with its `subagents`, the memories it was `given`, and `limit` of its `total` `entries` from `offset`.

    `name` is a unique prefix of a session's id. For an entry's id, the result is that entry's session, the entries
    start just before it, and `match` is the id.
    """
    limit = limit or MOST_ROWS
    with database.opened(checkout) as history:
        session, wanted = _look_up(history, name, everywhere)
        match = wanted["id"] if wanted else ""
        entries = [wanted] if wanted and not session["id"] else _entries(history, session["id"], match)
        subagents = _subagents(history, session["id"])
        given = _given(history, session["id"])
    failures = [entry for entry in entries if entry["failed"]]
    if only_failures:
        entries = failures
    elif match:
        position = [entry["id"] for entry in entries].index(match)
        offset += max(0, position - min(_ENTRIES_BEFORE_A_MATCH, limit - 1))
    return session | {
        "subagents": subagents,
        "given": given,
        "match": match,
        "failures": len(failures),
        "total": len(entries),
        "offset": offset,
        "entries": entries[offset : offset + limit],
    }


def entry(checkout: Checkout | None, name: str) -> Record:
    """One entry, by a unique prefix of its id."""
    with database.opened(checkout) as history:
        found = _look_up(history, name, everywhere=True).entry
    if found is None:
        raise KcpgitError(f"{name} is a whole session; `kcpgit history show {name}` gives the id of each entry.")
    return found


def tree(checkout: Checkout | None, name: str = "", limit: int = 10, *, everywhere: bool = False) -> list[Record]:
    """The newest sessions, or the one that `name` is part of, each with its `subagents` and theirs."""
    with database.opened(checkout) as history:
        if name:
            tops = [_main_session(history, _look_up(history, name, everywhere).session)]
        else:
            tops = newest(checkout, limit, everywhere=everywhere)
        return [_with_descendants(history, top, set()) for top in tops]


def _look_up(history: Database, name: str, everywhere: bool) -> _Named:
    name = storable(name.strip())
    where = f"WHERE id >= ? AND id < ? AND {for_sessions(everywhere, {}).sql} ORDER BY id LIMIT 3"
    prefix_range = (name, name + "\U0010ffff")
    sessions = history.select(f"SELECT {_SESSION_COLUMNS} FROM sessions {where}", *prefix_range)
    entries = history.select(f"SELECT {ENTRY_COLUMNS} FROM entries {where}", *prefix_range)
    rows = sessions + entries
    if not rows or not name:
        raise NotFoundError(f"No session or entry has the id {name!r}; `kcpgit history list` shows the sessions.")

    exact = [row for row in rows if row["id"] == name]
    # Kimi Code's subagents have their parent's id, and more after a slash.
    without_subagents = [row for row in rows if not row["id"].startswith(rows[0]["id"] + "/")]
    found, *others = exact or without_subagents
    if others:
        raise KcpgitError(f"Several sessions or entries have an id that starts with {name!r}; give more of it.")
    if found in sessions:
        return _Named(found, None)
    return _Named(_session_of(history, found), found)


def _session_of(history: Database, entry: Record) -> Record:
    """An event that was logged outside any session stands for a session of its own, with no id."""
    if session := history.select_one(f"SELECT {_SESSION_COLUMNS} FROM sessions WHERE id = ?", entry["session"]):
        return session
    origin = {column: entry[column] for column in ("host", "agent", "parent", "project")}
    times = {"started": entry["ts"], "ended": entry["ts"]}
    return {"id": "", "branch": "", "title": "", "turns": 0, "tool_calls": 0, **origin, **times}


def _entries(history: Database, session: str, wanted_id: str) -> list[Record]:
    statement = f"SELECT {ENTRY_COLUMNS} FROM entries WHERE session = ? AND (id = ? OR {_IS_SHOWN}) ORDER BY ts, number"
    return history.select(statement, session, wanted_id)


def _given(history: Database, session: str) -> list[Record]:
    statement = "SELECT ts, agent, event FROM entries WHERE session = ? AND category = 'given' ORDER BY ts, number"
    rows = history.select(statement, session)
    return [{"ts": row["ts"], "agent": row["agent"], "about": "", **json.loads(row["event"])} for row in rows]


def _subagents(history: Database, session: str) -> list[Record]:
    statement = f"SELECT {_SESSION_COLUMNS} FROM sessions WHERE parent = ? AND parent != '' ORDER BY started"
    return history.select(statement, session)


def _main_session(history: Database, session: Record) -> Record:
    statement = f"SELECT {_SESSION_COLUMNS} FROM sessions WHERE id = (SELECT root FROM entries WHERE session = ?)"
    return history.select_one(statement, session["id"]) or session


def _with_descendants(history: Database, session: Record, ancestors: set[str]) -> Record:
    """`ancestors` ends a loop of parents, which a damaged transcript could make."""
    subagents = []
    for child in _subagents(history, session["id"]):
        if child["id"] not in ancestors:
            subagents.append(_with_descendants(history, child, ancestors | {session["id"]}))
    return session | {"subagents": subagents}
