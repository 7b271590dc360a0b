"""The tables of `history.db`, and how rows get into them.

The database is state, not a cache: hosts delete old transcripts, and then it holds the only copy. So it is never
deleted to change its schema. Add a step to `_MIGRATIONS`.
"""

import contextlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.history import event_log
from kcpgit.places import Checkout

Record = dict[str, Any]

_FILE_SUFFIXES = ("", "-wal", "-shm")
_DAMAGED = ".damaged"

# Each step runs once, in this order, and its name goes into the table `migrations`. Release 0.1 may still open this
# file, and deletes it if `user_version` is not 1. So that number stays, and no step removes a table or a column.
_MIGRATIONS = {
    "transcripts and events": (
        "CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp TEXT, elsewhere TEXT, cursor TEXT)",
        """CREATE TABLE IF NOT EXISTS sessions (
            id TEXT PRIMARY KEY, host TEXT, parent TEXT, agent TEXT, project TEXT, here INT, branch TEXT,
            title TEXT, started TEXT, ended TEXT, turns INT, tool_calls INT, transcribed INT
        )""",
        """CREATE TABLE IF NOT EXISTS entries (
            number INTEGER PRIMARY KEY, id TEXT UNIQUE, source TEXT, ts TEXT, category TEXT, host TEXT, session TEXT,
            parent TEXT, root TEXT, agent TEXT, project TEXT, here INT, branch TEXT, tool TEXT, path TEXT, exit INT,
            error TEXT, signature TEXT, event TEXT, cmd TEXT, text TEXT
        )""",
        "CREATE INDEX IF NOT EXISTS by_session ON entries (session, ts)",
        "CREATE INDEX IF NOT EXISTS by_parent ON sessions (parent)",
        "CREATE INDEX IF NOT EXISTS by_root ON entries (root)",
        "CREATE INDEX IF NOT EXISTS by_signature ON entries (signature) WHERE signature != ''",
        "CREATE INDEX IF NOT EXISTS events_by_time ON entries (ts) WHERE event != ''",
        """CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
            text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
        )""",
        "PRAGMA user_version = 1",
    ),
    "rename bugfix to turn_failed": ("UPDATE entries SET category = 'turn_failed' WHERE category = 'bugfix'",),
}

_COLUMNS = (
    *("id", "source", "ts", "category", "host", "session", "parent", "root", "agent", "project", "here", "branch"),
    *("tool", "path", "exit", "error", "signature", "event", "cmd", "text"),
)
_SAVE_ENTRY = f"REPLACE INTO entries (number, {', '.join(_COLUMNS)}) VALUES (:number, :{', :'.join(_COLUMNS)})"

# A row whose `event` is empty came from a transcript. A session that has both kinds of row is counted from its
# transcript, which is complete. Its title is its first prompt.
_SUMMARISE_SESSION = """
    INSERT INTO sessions (
        id, host, parent, agent, project, here, branch, title, started, ended, turns, tool_calls, transcribed
    )
    SELECT
        session,
        max(host),
        max(parent),
        max(iif(parent != '' OR category NOT LIKE 'subagent%', agent, '')),
        max(project),
        max(here),
        max(branch),
        coalesce((
            SELECT substr(text, 1, 200) FROM entries WHERE session = :id AND text != ''
            ORDER BY category NOT IN ('prompt', 'subagent_start'), event != '', ts, number LIMIT 1
        ), ''),
        min(ts),
        max(ts),
        iif(:transcribed, sum(event = '' AND category = 'prompt'), sum(category IN ('turn_end', 'turn_failed'))),
        sum(tool != '' AND (event = '') = :transcribed AND event NOT LIKE '%"via"%'),
        :transcribed
    FROM entries WHERE session = :id GROUP BY session
"""
_CJK_CHARACTER = "[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]"  # Compiling it takes milliseconds.


class DamagedDatabaseError(KcpgitError):
    """SQLite cannot read the file at all."""


@dataclass
class HistoryEntry:
    """One thing that was said or done. Its text is redacted."""

    id: str
    ts: str
    category: str
    text: str = ""
    host: str = ""
    session: str = ""
    parent: str = ""
    """For a subagent, the session that started it."""
    root: str = ""
    """For a subagent, the main session at the top."""
    agent: str = ""
    cwd: str = ""
    branch: str = ""
    tool: str = ""
    cmd: str = ""
    path: str = ""
    exit: int | None = None
    error: str = ""
    event: str = ""
    """For an entry from an event log, the event's other keys as JSON."""


class ScannedSource(NamedTuple):
    """What the last scan knew of a file."""

    stamp: str = ""
    elsewhere: str = ""
    """If the file was left unread because it is another project's, the folder that its session ran in."""


class Database:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection
        self._changed_sessions: set[str] = set()

    def select(self, query: str, *values: object) -> list[Record]:
        return [dict(row) for row in self.connection.execute(query, values)]

    def select_one(self, query: str, *values: object) -> Record | None:
        row = self.connection.execute(query, values).fetchone()
        return dict(row) if row else None

    def sources(self) -> dict[str, ScannedSource]:
        rows = self.select("SELECT name, stamp, elsewhere FROM sources")
        return {row["name"]: ScannedSource(row["stamp"], row["elsewhere"]) for row in rows}

    def cursor(self, source: str) -> Record:
        """Where the last scan of a source stopped; empty if there has been none."""
        row = self.select_one("SELECT cursor FROM sources WHERE name = ?", source)
        return dict(json.loads(row["cursor"])) if row else {}

    def save_cursor(self, source: str, scanned: ScannedSource, cursor: Record) -> None:
        values = (source, scanned.stamp, storable(scanned.elsewhere), json.dumps(cursor))
        self.connection.execute("REPLACE INTO sources (name, stamp, elsewhere, cursor) VALUES (?, ?, ?, ?)", values)

    def add(self, entry: HistoryEntry, *, source: str, project: str, here: bool, signature: str) -> bool:
        """Store an entry, and say whether it is new. Its own source may revise it; a copy in another is ignored."""
        row: Record = vars(entry) | {"source": source, "project": project, "here": here, "signature": signature}
        row["root"] = entry.root or entry.session
        for column, value in row.items():
            if isinstance(value, str):
                row[column] = storable(value)

        old = self.select_one("SELECT number, source, text, exit FROM entries WHERE id = ?", row["id"])
        row["number"] = None
        if old:
            is_unchanged = old["text"] == row["text"] and old["exit"] == row["exit"]
            if is_unchanged or old["source"] != source:
                return False
            self._remove_words(old)
            row["number"] = old["number"]

        number = self.connection.execute(_SAVE_ENTRY, row).lastrowid
        self.connection.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (number, spaced(row["text"])))
        self._changed_sessions.add(row["session"])
        return old is None

    def forget(self, source: str) -> None:
        """Drop the entries of a file that has since been rewritten."""
        for row in self.connection.execute("SELECT number, session, text FROM entries WHERE source = ?", (source,)):
            self._remove_words(row)
            self._changed_sessions.add(row["session"])
        self.connection.execute("DELETE FROM entries WHERE source = ?", (source,))

    def commit(self) -> None:
        """Bring the table `sessions` up to date with the entries, and commit both."""
        for session in self._changed_sessions - {""}:
            from_transcript = self.select_one("SELECT 1 FROM entries WHERE session = ? AND event = ''", session)
            self.connection.execute("DELETE FROM sessions WHERE id = ?", (session,))
            self.connection.execute(_SUMMARISE_SESSION, {"id": session, "transcribed": bool(from_transcript)})
        self._changed_sessions.clear()
        self.connection.commit()

    def _remove_words(self, entry: Record) -> None:
        """A contentless FTS5 table has to be told the text that it indexed."""
        statement = "INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)"
        self.connection.execute(statement, (entry["number"], spaced(entry["text"])))


def path_of(checkout: Checkout | None) -> str:
    return os.path.join(event_log.folder(checkout), event_log.INDEX)


@contextlib.contextmanager
def opened(checkout: Checkout | None, timeout: float = 60) -> Iterator[Database]:
    """The database, created and migrated if need be. An error from SQLite becomes a `KcpgitError`."""
    path = path_of(checkout)
    places.private_file(path)
    try:
        with contextlib.closing(sqlite3.connect(path, timeout)) as connection:
            connection.row_factory = sqlite3.Row
            _migrate(connection)
            connection.execute("PRAGMA synchronous = NORMAL")
            connection.execute("PRAGMA cache_size = -32000")
            connection.execute("PRAGMA journal_size_limit = 0")
            yield Database(connection)
    except sqlite3.Error as error:
        if type(error) is sqlite3.DatabaseError:  # A busy database or a full disk raises a subclass.
            raise DamagedDatabaseError(f"{path} is damaged ({error}); `kcpgit scan` starts a new one.") from None
        raise KcpgitError(f"{path} cannot be used ({error}); check that it can be written, and try again.") from None


def set_aside(checkout: Checkout | None) -> str:
    """Rename a damaged database, from which `sqlite3 FILE .recover` may yet save something. Returns its new path."""
    path = path_of(checkout)
    for suffix in _FILE_SUFFIXES:
        with contextlib.suppress(FileNotFoundError):
            os.replace(path + suffix, path + _DAMAGED + suffix)
    return path + _DAMAGED


def remove(checkout: Checkout | None) -> None:
    """Delete the database, and any that was set aside."""
    for path in (path_of(checkout), path_of(checkout) + _DAMAGED):
        for suffix in _FILE_SUFFIXES:
            with contextlib.suppress(FileNotFoundError):
                os.unlink(path + suffix)


def spaced(text: str) -> str:
    """Make each Chinese, Japanese or Korean character a word, so that any phrase of them can be found."""
    if text.isascii():
        return text
    return re.sub(_CJK_CHARACTER, r" \g<0> ", text)


def storable(text: str) -> str:
    """JSON and file names can hold lone surrogates and NULs, which SQLite's text cannot."""
    if not text.isascii():
        text = text.encode("utf-8", "replace").decode()
    return text.replace("\0", " ")


def _migrate(connection: sqlite3.Connection) -> None:
    if not _missing_migrations(connection):
        return
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("BEGIN IMMEDIATE")
    connection.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
    for name in _missing_migrations(connection):  # Asked again: another process may have been first.
        for statement in _MIGRATIONS[name]:
            connection.execute(statement)
        connection.execute("INSERT INTO migrations VALUES (?)", (name,))
    connection.commit()


def _missing_migrations(connection: sqlite3.Connection) -> list[str]:
    done = set()
    if connection.execute("SELECT 1 FROM sqlite_master WHERE name = 'migrations'").fetchall():
        done = {row["name"] for row in connection.execute("SELECT name FROM migrations")}
    return [name for name in _MIGRATIONS if name not in done]
