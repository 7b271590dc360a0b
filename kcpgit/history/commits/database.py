"""The tables of the commit index, and the plain lookups in them.

Unlike the transcripts' database, this one is a cache: git has it all. To change the schema, or what a scan stores,
change the number in `_FILE_NAME`. The hook after an edit imports this module, so it loads nothing heavy.
"""

import contextlib
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kcpgit import cache, places
from kcpgit.errors import KcpgitError
from kcpgit.places import Checkout

BULK = 30
"""A commit that changes more files than this is about none of them in particular."""
SHORT_ID = 10
NEWEST_FIRST = "ORDER BY time DESC, number DESC"
"""A scan numbers later commits higher, which orders those of one second."""

_FILE_NAME = "commits-1.db"
_SCHEMA = """
    BEGIN IMMEDIATE;
    CREATE TABLE IF NOT EXISTS state (tips TEXT, shallow TEXT, is_complete INT);
    -- A commit that a rebase or a branch switch leaves behind keeps its row, and loses `in_history`.
    CREATE TABLE IF NOT EXISTS commits (
        number INTEGER PRIMARY KEY, id TEXT UNIQUE, in_history INT, time INT, noise TEXT, file_count INT,
        author TEXT, subject TEXT, body TEXT
    );
    -- `edits` fills in `lines` when the file is first edited.
    CREATE TABLE IF NOT EXISTS changes (
        path TEXT, number INT, old_path TEXT, lines BLOB, PRIMARY KEY (path, number)
    ) WITHOUT ROWID;
    CREATE INDEX IF NOT EXISTS changes_by_commit ON changes (number);
    CREATE TABLE IF NOT EXISTS reverts (target TEXT, number INT, PRIMARY KEY (target, number)) WITHOUT ROWID;
    CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
        subject, body, content = '', tokenize = 'porter unicode61 remove_diacritics 2'
    );
    PRAGMA user_version = 1;
    COMMIT;
"""
_FORMER_NAMES = """
    WITH RECURSIVE names (name) AS (
        VALUES (?) UNION
        SELECT old_path FROM names JOIN changes ON path = name JOIN commits USING (number)
        WHERE old_path != '' AND in_history
    ) SELECT name FROM names
"""


class DamagedCommitIndexError(KcpgitError):
    """SQLite could not read the file, which has been deleted."""


class Commit(NamedTuple):
    """Its texts are redacted."""

    number: int
    id: str
    time: int
    noise: str
    """A value of `Noise`, or "" for a commit that is worth showing."""
    file_count: int
    author: str
    subject: str
    body: str

    @property
    def short_id(self) -> str:
        return self.id[:SHORT_ID]

    @property
    def ts(self) -> str:
        return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(self.time))

    @property
    def order(self) -> tuple[int, int]:
        return self.time, self.number


class CommitIndex:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.connection = connection

    def rows(self, statement: str, *values: object) -> list[Any]:
        return self.connection.execute(statement, values).fetchall()

    def column(self, statement: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(statement, *values)]

    def clear(self) -> None:
        for table in ("state", "commits", "changes", "reverts"):
            self.connection.execute(f"DELETE FROM {table}")
        self.connection.execute("INSERT INTO words (words) VALUES ('delete-all')")

    def commits(self, condition: str, *values: object) -> Iterator[Commit]:
        """Those of the current history that meet an SQL condition, newest first."""
        statement = f"SELECT {', '.join(Commit._fields)} FROM commits WHERE in_history AND {condition} {NEWEST_FIRST}"
        return map(Commit._make, self.connection.execute(statement, values))

    def numbered(self, numbers: Iterable[int], condition: str = "TRUE") -> list[Commit]:
        return list(self.commits(f"number IN ({', '.join(map(str, numbers))}) AND {condition}"))

    def with_prefix(self, prefix: str) -> list[Commit]:
        return list(self.commits("id >= ? AND id < ?", prefix, f"{prefix}g"))

    def count(self) -> int:
        """How many commits of the current history can be found."""
        return int(self.column("SELECT count(*) FROM commits WHERE in_history AND noise = ''")[0])

    def files_of(self, commit: Commit) -> list[str]:
        return self.column("SELECT path FROM changes WHERE number = ? ORDER BY path", commit.number)

    def names_of(self, path: str) -> list[str]:
        """A file's path, and those that it had before it was renamed."""
        return self.column(_FORMER_NAMES, path)

    def changing(self, path: str) -> set[int]:
        """The numbers of the commits that changed a file under any of its names, or a file in a folder."""
        of_file = self.column(f"SELECT number FROM changes WHERE path IN ({_FORMER_NAMES})", path)
        in_folder = self.column("SELECT number FROM changes WHERE path > ? AND path < ?", f"{path}/", f"{path}0")
        return {*of_file, *in_folder}


def path_of(checkout: Checkout) -> str:
    """All worktrees share the index."""
    if os.access(checkout.common_dir, os.W_OK):
        return os.path.join(checkout.shared_cache, _FILE_NAME)
    return os.path.join(cache.folder(checkout), _FILE_NAME)


@contextlib.contextmanager
def opened(checkout: Checkout, timeout: float = 60) -> Iterator[CommitIndex]:
    """The index as it stands, created if need be. An error from SQLite becomes a `KcpgitError`."""
    path = path_of(checkout)
    places.private_folder(os.path.dirname(path))
    os.close(os.open(path, os.O_CREAT | os.O_RDWR, 0o600))
    try:
        with contextlib.closing(sqlite3.connect(path, timeout)) as connection:
            connection.execute("PRAGMA synchronous = OFF")
            connection.execute("PRAGMA cache_size = -16000")
            if connection.execute("PRAGMA user_version").fetchone() == (0,):
                connection.executescript(_SCHEMA)
            yield CommitIndex(connection)
    except sqlite3.Error as error:
        if type(error) is sqlite3.DatabaseError:  # A busy database or a full disk raises a subclass.
            remove(checkout)
            raise DamagedCommitIndexError(f"{path} was damaged ({error}); run the command again.") from None
        raise KcpgitError(f"{path} cannot be used ({error}); check that it can be written, and try again.") from None


def remove(checkout: Checkout) -> None:
    for suffix in ("", "-journal"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(path_of(checkout) + suffix)
