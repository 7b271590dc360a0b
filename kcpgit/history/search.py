"""Searching and reading past sessions. Results are plain dicts, ready for JSON.

These read the index as it stands: call `scan` first, which costs little when nothing is new.

The filters are `project` (a path or a folder's name), `agent`, `host`, `since` and `before` (dates or ages), and for
`search` also `category`, `kind` and `session`. Only this project's history is read unless `everywhere` is true, which
adds what `scan(everywhere=True)` brought in.
"""

import contextlib
import sqlite3
from collections.abc import Iterator
from typing import Any

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import index, queries
from kcpgit.history.index import Index, storable
from kcpgit.history.scanning import scan
from kcpgit.places import Checkout

__all__ = ["entry", "opened", "scan", "search", "sessions", "show", "tree"]

Found = dict[str, Any]

_ENTRY = f"""id, ts, {queries.KIND} AS kind, category, host, session, parent, agent, project, tool, cmd, path, exit,
    text"""
_SESSION = "id, host, agent, parent, project, branch, title, started, ended, turns, tool_calls"
# What an agent concluded is worth more than a file or an output that holds the same words.
_WEIGHT = "iif(category IN ('message', 'turn_end', 'subagent_stop'), 1.5, iif(tool = '', 1.2, 1))"
_MOST = 1_000_000


def search(
    checkout: Checkout | None, query: str, limit: int = 10, *, everywhere: bool = False, **filters: Any
) -> list[Found]:
    """The best matches: id, ts, kind, category, host, session, parent, agent, project, tool, cmd, path, exit, snippet,
    and the session's title. `show` takes the `id` or the `session`."""
    where, values = queries.conditions("ts", "ts", everywhere, filters)
    statement = f"""
        SELECT {_ENTRY}, root, event != '' AS logged, (SELECT title FROM sessions WHERE sessions.id = session) AS title
        FROM (
            SELECT number AS best, bm25(words) * {_WEIGHT} AS score FROM words JOIN entries ON number = words.rowid
            WHERE words MATCH ? AND {where} ORDER BY score, ts DESC LIMIT ?
        ) JOIN entries ON number = best ORDER BY score, ts DESC
    """
    with opened(checkout) as history:
        for expression in queries.expressions(query):
            if rows := history.select(statement, expression, *values, min(limit * 5 + 50, _MOST)):
                return [_hit(row, query) for row in _distinct(rows)[:limit]]
    return []


def sessions(
    checkout: Checkout | None, limit: int = 20, offset: int = 0, *, everywhere: bool = False, **filters: Any
) -> list[Found]:
    """Sessions, newest first: id, host, agent, parent, project, branch, title, started, ended, turns, tool_calls and
    the number of subagents. Subagents themselves are listed only when `agent` names them."""
    where, values = queries.conditions("ended", "started", everywhere, filters)
    main = "1" if filters.get("agent") else "(parent = '' OR parent NOT IN (SELECT id FROM sessions))"
    statement = f"""
        SELECT {_SESSION}, (SELECT count(*) FROM sessions AS child WHERE child.parent = sessions.id) AS subagents
        FROM sessions WHERE {main} AND {where} ORDER BY ended DESC, started DESC LIMIT ? OFFSET ?
    """
    with opened(checkout) as history:
        return history.select(statement, *values, min(limit, _MOST), min(offset, _MOST))


def show(
    checkout: Checkout | None, name: str, limit: int | None = None, offset: int = 0, *, everywhere: bool = False
) -> Found:
    """A session with its `subagents`, the `total` of its entries, and `limit` of those `entries` from `offset` on.

    `name` is a unique prefix of a session's id. For an entry's id, the result is that entry's session, the entries
    start just before it, and `match` is the id.
    """
    with opened(checkout) as history:
        kind, found = _named(history, name, everywhere)
        session = found if kind == "session" else _session_of(history, found)
        entries = _entries(history, session["id"], found["id"]) if session["id"] else [found]
        children = _children(history, session["id"])
    if kind == "entry":
        offset += max(0, [entry["id"] for entry in entries].index(found["id"]) - min(2, (limit or _MOST) - 1))
    page = entries[offset : offset + limit if limit else None]
    match = found["id"] if kind == "entry" else ""
    return session | {"subagents": children, "match": match, "total": len(entries), "offset": offset, "entries": page}


def entry(checkout: Checkout | None, name: str) -> Found:
    """One entry, by a unique prefix of its id."""
    with opened(checkout) as history:
        kind, found = _named(history, name, everywhere=True)
    if kind != "entry":
        raise KcpgitError(f"{name} is a whole session; `kcpgit history show {name}` gives the id of each entry.")
    return found


def tree(checkout: Checkout | None, name: str = "", limit: int = 10, *, everywhere: bool = False) -> list[Found]:
    """The newest sessions, or the one that `name` is part of, each with its `subagents` and theirs."""
    tops = [] if name else sessions(checkout, limit, everywhere=everywhere)
    with opened(checkout) as history:
        if name:
            kind, found = _named(history, name, everywhere)
            tops = [_top(history, found if kind == "session" else _session_of(history, found))]
        return [_branch(history, top, set()) for top in tops]


@contextlib.contextmanager
def opened(checkout: Checkout | None) -> Iterator[Index]:
    try:
        with index.opened(checkout) as history:
            yield history
    except sqlite3.Error as error:
        raise KcpgitError(f"The history index cannot be read ({error}); run `kcpgit scan --rebuild`.") from None


def _distinct(rows: list[Found]) -> list[Found]:
    """A session's repeats count once, and so does what both its transcript and the event log hold."""
    kept: dict[tuple[object, ...], Found] = {}
    for row in rows:
        what = (row["cmd"], row["exit"]) if row["cmd"] else row["text"][:300]
        key = (row["root"], row["project"], row["category"] == "blocked", what)
        if key not in kept or (kept[key]["logged"] and not row["logged"]):
            kept[key] = row
    return list(kept.values())


def _hit(row: Found, query: str) -> Found:
    kept = {key: value for key, value in row.items() if key not in ("text", "root", "logged")}
    return kept | {"title": row["title"] or "", "snippet": queries.snippet(row["text"], query)}


def _named(history: Index, name: str, everywhere: bool) -> tuple[str, Found]:
    name = storable(name.strip())
    where = f"WHERE id >= ? AND id < ? {'' if everywhere else 'AND here'} ORDER BY id LIMIT 3"
    found = [
        (kind, row)
        for kind, source in (("session", f"{_SESSION} FROM sessions"), ("entry", f"{_ENTRY} FROM entries"))
        for row in history.select(f"SELECT {source} {where}", name, name + "\U0010ffff")
    ]
    if not found or not name:
        raise NotFoundError(f"No session or entry has the id {name!r}; `kcpgit history list` shows the sessions.")
    # Kimi Code's subagents have their parent's id, and more after a slash.
    found = [pair for pair in found if pair[1]["id"] == name] or [
        pair for pair in found if not pair[1]["id"].startswith(found[0][1]["id"] + "/")
    ]
    if len(found) > 1:
        raise KcpgitError(f"Several sessions or entries have an id that starts with {name!r}; give more of it.")
    return found[0]


def _session_of(history: Index, found: Found) -> Found:
    """An event that was logged outside any session stands for a session of its own."""
    rows = history.select(f"SELECT {_SESSION} FROM sessions WHERE id = ?", found["session"])
    alone = {"id": "", "branch": "", "title": "", "started": found["ts"], "ended": found["ts"], "turns": 0}
    return (
        rows[0] if rows else alone | {"tool_calls": 0} | {k: found[k] for k in ("host", "agent", "parent", "project")}
    )


def _entries(history: Index, session: str, wanted: str) -> list[Found]:
    """The transcript's entries, with the events that it cannot show; or all the events, if there is no transcript."""
    statement = f"""
        SELECT {_ENTRY} FROM entries WHERE session = ? AND (id = ? OR text != '' AND (
            event = '' OR category = 'blocked' OR NOT (SELECT transcribed FROM sessions WHERE sessions.id = session)
        )) ORDER BY ts, number
    """
    return history.select(statement, session, wanted)


def _children(history: Index, session: str) -> list[Found]:
    return history.select(
        f"SELECT {_SESSION} FROM sessions WHERE parent = ? AND parent != '' ORDER BY started", session
    )


def _top(history: Index, session: Found) -> Found:
    root = "SELECT root FROM entries WHERE session = ? LIMIT 1"
    return next(iter(history.select(f"SELECT {_SESSION} FROM sessions WHERE id = ({root})", session["id"])), session)


def _branch(history: Index, session: Found, above: set[str]) -> Found:
    children = [child for child in _children(history, session["id"]) if child["id"] not in above]
    return session | {"subagents": [_branch(history, child, above | {session["id"]}) for child in children]}
