"""`history search`: the entries that best answer a question."""

from collections.abc import Sequence
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.history.index import database, query
from kcpgit.history.index.database import Record
from kcpgit.history.index.filters import for_entries
from kcpgit.history.index.sessions import ENTRY_COLUMNS, MOST_ROWS
from kcpgit.places import Checkout

# What an agent concluded is worth more than a file or an output that holds the same words.
_WEIGHT = """CASE
    WHEN category IN ('message', 'turn_end', 'subagent_stop') THEN 1.5
    WHEN tool = '' THEN 1.2
    ELSE 1
END"""


def wants_commits(kind: str | None, paths: Sequence[str] | None) -> bool:
    """Whether a search is for commits, which have an index of their own."""
    if paths and kind not in (None, "commit"):
        raise KcpgitError(f"Only commits are searched by path; leave out the path, or the kind {kind}.")
    return kind == "commit" or bool(paths)


def search(
    checkout: Checkout | None, question: str, limit: int = 10, *, everywhere: bool = False, **filters: Any
) -> list[Record]:
    """The best matches. Each has an entry's columns, with a `snippet` in place of its text, and its session's `title`.

    `sessions.show` takes a match's `id` or its `session`.
    """
    where = for_entries(everywhere, filters)
    statement = f"""
        SELECT {ENTRY_COLUMNS}, root, event != '' AS logged,
            coalesce((SELECT title FROM sessions WHERE sessions.id = session), '') AS title
        FROM (
            SELECT number AS best, bm25(words) * {_WEIGHT} AS score FROM words JOIN entries ON number = words.rowid
            WHERE words MATCH ? AND {where.sql} ORDER BY score, ts DESC LIMIT ?
        ) JOIN entries ON number = best ORDER BY score, ts DESC
    """
    with_room_for_repeats = min(limit * 5 + 50, MOST_ROWS)
    with database.opened(checkout) as history:
        for expression in query.expressions(question):
            if rows := history.select(statement, expression, *where.values, with_room_for_repeats):
                return [_as_match(row, question) for row in _without_repeats(rows)[:limit]]
    return []


def _without_repeats(rows: list[Record]) -> list[Record]:
    """What a session did several times counts once. So does what both its transcript and the event log hold."""
    kept: dict[tuple[object, ...], Record] = {}
    for row in rows:
        content = (row["cmd"], row["exit"]) if row["cmd"] else row["text"][:300]
        key = (row["root"], row["project"], row["category"] == "blocked", content)
        if key not in kept or (kept[key]["logged"] and not row["logged"]):
            kept[key] = row
    return list(kept.values())


def _as_match(row: Record, question: str) -> Record:
    match = {column: value for column, value in row.items() if column not in ("text", "root", "logged")}
    return match | {"snippet": query.snippet(row["text"], question)}
