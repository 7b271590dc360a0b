"""Asking an FTS5 table of `words` about a prompt, in a time that a hook can afford."""

import sqlite3
import time

from kcpgit.history.index import query

CANDIDATES = 20

_MOST_POSTINGS_TO_RANK = 10_000
_SECONDS_FOR_A_DATABASE = 1.0
_SQLITE_STEPS_PER_CHECK = 10_000


def postings(connection: sqlite3.Connection, words: list[str]) -> dict[str, int]:
    """How many rows have each word. This also starts the clock for all queries on the connection."""
    deadline = time.monotonic() + _SECONDS_FOR_A_DATABASE
    connection.set_progress_handler(lambda: time.monotonic() > deadline, _SQLITE_STEPS_PER_CHECK)
    count = "SELECT count(*) FROM words WHERE words MATCH ?"
    return {word: connection.execute(count, (query.quoted(word),)).fetchone()[0] for word in words}


def any_of_the_rarest(counts: dict[str, int]) -> str:
    """An FTS5 query. Ranking takes time for each row that matches."""
    rarest = []
    total = 0
    for word, count in sorted(counts.items(), key=lambda item: item[1]):
        if total and total + count > _MOST_POSTINGS_TO_RANK:
            break
        rarest.append(query.quoted(word))
        total += count
    return " OR ".join(rarest)
