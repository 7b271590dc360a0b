"""The history index: a SQLite database beside the event log. It is local, redacted, and can always be built again."""

import contextlib
import json
import os
import re
import sqlite3
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from kcpgit import places
from kcpgit.history import event_log
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.history.transcripts.entries import Entry

_VERSION = 1
_SCHEMA = f"""
    PRAGMA journal_mode = WAL;
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS sources (name TEXT PRIMARY KEY, stamp TEXT, elsewhere TEXT, cursor TEXT);
    CREATE TABLE IF NOT EXISTS sessions (
        id TEXT PRIMARY KEY, host TEXT, parent TEXT, agent TEXT, project TEXT, here INT, branch TEXT,
        title TEXT, started TEXT, ended TEXT, turns INT, tool_calls INT, transcribed INT
    );
    CREATE TABLE IF NOT EXISTS entries (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, source TEXT, ts TEXT, category TEXT, host TEXT, session TEXT,
        parent TEXT, root TEXT, agent TEXT, project TEXT, here INT, branch TEXT, tool TEXT, path TEXT, exit INT,
        error TEXT, signature TEXT, event TEXT, cmd TEXT, text TEXT
    );
    CREATE INDEX IF NOT EXISTS by_session ON entries (session, ts);
    CREATE INDEX IF NOT EXISTS by_parent ON sessions (parent);
    CREATE INDEX IF NOT EXISTS by_root ON entries (root);
    CREATE INDEX IF NOT EXISTS by_signature ON entries (signature) WHERE signature != '';
    CREATE INDEX IF NOT EXISTS events_by_time ON entries (ts) WHERE event != '';
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
        text, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    );
    PRAGMA user_version = {_VERSION};
    COMMIT;
"""
_FIELDS = ("id", "ts", "category", "host", "session", "parent", "agent", "branch", "tool", "path", "error", "event")
_COLUMNS = (*_FIELDS, "cmd", "text", "root", "source", "project", "signature", "here", "exit")
_INSERT = f"INSERT INTO entries ({', '.join(_COLUMNS)}) VALUES ({', '.join('?' * len(_COLUMNS))})"
_UPDATE = f"UPDATE entries SET {', '.join(f'{column} = ?' for column in _COLUMNS)} WHERE number = ?"

# A session that has both a transcript and logged events is counted from its transcript, which is complete.
_SUMMARISE = """
    INSERT OR REPLACE INTO sessions
    SELECT session, max(host), max(parent), max(iif(parent != '' OR category NOT LIKE 'subagent%', agent, '')),
        max(project), max(here), max(branch),
        coalesce((
            SELECT substr(text, 1, 200) FROM entries WHERE session = :id AND text != ''
            ORDER BY category NOT IN ('prompt', 'subagent_start'), event != '', ts, number LIMIT 1
        ), ''),
        min(ts), max(ts),
        iif(max(event = ''), sum(event = '' AND category = 'prompt'), sum(category IN ('turn_end', 'bugfix'))),
        sum(tool != '' AND (event = '') = :transcribed AND event NOT LIKE '%"via"%'), :transcribed
    FROM entries WHERE session = :id GROUP BY session
"""
_UNSPACED = re.compile("[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]")


class Source(NamedTuple):
    """What the last scan knew of a file."""

    stamp: str = ""
    elsewhere: str = ""
    """For a file that was left unread as another project's, its session's folder."""


class Index:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self._touched: set[str] = set()

    def select(self, query: str, *values: object) -> list[dict[str, Any]]:
        return [dict(row) for row in self.db.execute(query, values)]

    def sources(self) -> dict[str, Source]:
        return {name: Source(*known) for name, *known in self.db.execute("SELECT name, stamp, elsewhere FROM sources")}

    def cursor(self, name: str) -> dict[str, Any]:
        """Where the reading of a source stopped."""
        row = self.db.execute("SELECT cursor FROM sources WHERE name = ?", (name,)).fetchone()
        return dict(json.loads(row[0])) if row else {}

    def remember(self, name: str, source: Source, cursor: dict[str, Any]) -> None:
        values = (name, source.stamp, storable(source.elsewhere), json.dumps(cursor))
        self.db.execute("INSERT OR REPLACE INTO sources VALUES (?, ?, ?, ?)", values)

    def add(self, entry: "Entry", source: str, project: str, here: bool, signature: str) -> bool:
        """Store an entry, and say whether it is new. Its own source may revise it; another's copy is ignored."""
        old = self.db.execute("SELECT number, source, text, exit FROM entries WHERE id = ?", (entry.id,)).fetchone()
        text = storable(entry.text)
        if old and (old["source"] != source or (old["text"], old["exit"]) == (text, entry.exit)):
            return False
        texts = [*(getattr(entry, name) for name in _FIELDS), entry.cmd, text, entry.root or entry.session]
        values = [*map(storable, [*texts, source, project, signature]), here, entry.exit]
        if old:
            self._unindex(old["number"], old["text"])
            self.db.execute(_UPDATE, [*values, old["number"]])
        number = old["number"] if old else self.db.execute(_INSERT, values).lastrowid
        self.db.execute("INSERT INTO words (rowid, text) VALUES (?, ?)", (number, spaced(text)))
        self._touched.add(storable(entry.session))
        return not old

    def forget(self, source: str) -> None:
        """Drop what came from a file that has since been rewritten."""
        for row in self.db.execute("SELECT number, session, text FROM entries WHERE source = ?", (source,)):
            self._unindex(row["number"], row["text"])
            self._touched.add(row["session"])
        self.db.execute("DELETE FROM entries WHERE source = ?", (source,))

    def commit(self) -> None:
        for session in self._touched - {""}:
            transcribed = self.select("SELECT 1 FROM entries WHERE session = ? AND event = '' LIMIT 1", session)
            self.db.execute("DELETE FROM sessions WHERE id = ?", (session,))
            self.db.execute(_SUMMARISE, {"id": session, "transcribed": bool(transcribed)})
        self._touched.clear()
        self.db.commit()

    def _unindex(self, number: int, text: str) -> None:
        self.db.execute("INSERT INTO words (words, rowid, text) VALUES ('delete', ?, ?)", (number, spaced(text)))


def path_of(checkout: Checkout | None) -> str:
    return os.path.join(event_log.folder(checkout), event_log.HISTORY)


@contextlib.contextmanager
def opened(checkout: Checkout | None, timeout: float = 60) -> Iterator[Index]:
    """The index, created if it is missing. Raises `sqlite3.DatabaseError` if it is damaged or of another version."""
    places.private_folder(event_log.folder(checkout))
    os.close(os.open(path_of(checkout), os.O_CREAT | os.O_RDWR, 0o600))
    with contextlib.closing(sqlite3.connect(path_of(checkout), timeout)) as db:
        version = db.execute("PRAGMA user_version").fetchone()[0]
        if version == 0:
            db.executescript(_SCHEMA)
        elif version != _VERSION:
            raise sqlite3.DatabaseError(f"the history index is of version {version}")
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000; PRAGMA journal_size_limit = 0")
        db.row_factory = sqlite3.Row
        yield Index(db)


def remove(checkout: Checkout | None) -> None:
    for suffix in ("", "-wal", "-shm"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path_of(checkout) + suffix)


def is_damage(error: sqlite3.Error) -> bool:
    """Damage raises the base class; a busy or a full disk raises a subclass, and is no reason to start again."""
    return type(error) is sqlite3.DatabaseError


def spaced(text: str) -> str:
    """Chinese, Japanese and Korean with each character as a word, so that any phrase of them can be found."""
    return text if text.isascii() else _UNSPACED.sub(r" \g<0> ", text)


def storable(text: str) -> str:
    """JSON and file names can hold lone surrogates and NULs, which SQLite's text cannot."""
    return (text if text.isascii() else text.encode("utf-8", "replace").decode()).replace("\0", " ")
