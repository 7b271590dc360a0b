"""What known commits did to the store, in SQLite, so that git's history is read once. It can always be rebuilt."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git.item_state import ItemState
from kcpgit.git.log_reader import LoggedCommit
from kcpgit.git.messages import CommitKind
from kcpgit.memory import layout
from kcpgit.places import Checkout, private_file

_SCHEMA = """
create table if not exists commits(seq integer primary key, id text unique, kind text, time integer);
create table if not exists changes(seq integer, path blob, name blob, old text, new text);
create table if not exists marks(seq integer, key text, generation integer, alive integer);
create table if not exists seen(seq integer, version text);
create table if not exists notes(name text primary key, value text);
create index if not exists changes_by_path on changes(path);
create index if not exists changes_by_name on changes(name);
create index if not exists changes_by_commit on changes(seq);
create index if not exists marks_by_key on marks(key);
create index if not exists seen_by_version on seen(version);
"""


class HistoryCacheError(KcpgitError):
    def __init__(self, path: str, error: Exception) -> None:
        super().__init__(f"The cache {path} cannot be used ({error}); check that disk for space and access.")


class Change(NamedTuple):
    """What one commit did to one file."""

    seq: int
    """Greater than that of any ancestor."""
    commit: str
    kind: CommitKind
    time: int
    path: str
    old: tuple[str, ...]
    """The file's blob in each parent that had it."""
    new: str
    """Empty for a deletion."""


class Mark(NamedTuple):
    """An item's state, as a commit's trailer or record gives it."""

    commit: str
    kind: CommitKind
    state: ItemState


class HistoryDatabase:
    def __init__(self, checkout: Checkout) -> None:
        self._path = os.path.join(checkout.shared_cache, "store-history-2.sqlite")
        self.last_seq = 0
        """Queries see no later commit, so that what another process loads meanwhile changes no answer."""
        try:
            self._db = self._connect()
        except (sqlite3.OperationalError, OSError):  # As in a sandbox where .git is read-only.
            self._db = sqlite3.connect(":memory:", isolation_level=None)
            self._db.executescript(_SCHEMA)
        except sqlite3.DatabaseError:
            os.unlink(self._path)
            self._db = self._connect()

    def close(self, error: BaseException | None = None) -> None:
        """`error` is what ended its use. A damaged file is dropped, to be built again."""
        self._db.close()
        if type(error) is sqlite3.DatabaseError:
            os.unlink(self._path)
        if isinstance(error, sqlite3.DatabaseError):
            raise HistoryCacheError(self._path, error) from None

    @contextlib.contextmanager
    def transaction(self) -> Iterator[None]:
        with self._db:
            self._db.execute("begin immediate")
            yield
            self.last_seq = self._db.execute("select max(seq) from commits").fetchone()[0] or 0

    def clear(self) -> None:
        for table in ("commits", "changes", "marks", "seen"):
            self._db.execute(f"delete from {table}")

    def insert(
        self, logged: LoggedCommit, kind: CommitKind, marks: Iterable[tuple[str, ItemState]], seen: Iterable[str]
    ) -> None:
        """`seen` are versions that the commit's author had, apart from those in its history."""
        facts = (logged.commit, kind.value, logged.time)
        cursor = self._db.execute("insert or ignore into commits(id, kind, time) values (?, ?, ?)", facts)
        if not cursor.rowcount:
            return
        seq = cursor.lastrowid
        memory = [file for file in logged.files if file.is_memory]
        changes = [(seq, os.fsencode(file.path), _name_of(file.path), " ".join(file.old), file.new) for file in memory]
        self._db.executemany("insert into changes values (?, ?, ?, ?, ?)", changes)
        self._db.executemany("insert into marks values (?, ?, ?, ?)", [(seq, key, *state) for key, state in marks])
        self._db.executemany("insert into seen values (?, ?)", [(seq, version) for version in seen])

    def has_commit(self, commit: str) -> bool:
        return self._db.execute("select 1 from commits where id = ?", [commit]).fetchone() is not None

    def note(self, name: str) -> Any:
        """Plain data that was saved under `name`, or None."""
        row = self._db.execute("select value from notes where name = ?", [name]).fetchone()
        return json.loads(row[0]) if row else None

    def save_note(self, name: str, value: object) -> None:
        self._db.execute("replace into notes values (?, ?)", [name, json.dumps(value)])

    def changes_to(self, path: str) -> list[Change]:
        return self._changes("path = ? order by seq", os.fsencode(path))

    def changes_to_namesakes(self, path: str) -> list[Change]:
        """The changes to files of the same name in other folders."""
        return self._changes("name = ? and path != ?", _name_of(path), os.fsencode(path))

    def changes_in(self, commit: str) -> list[Change]:
        return self._changes("id = ?", commit)

    def all_changes(self) -> list[Change]:
        """Newest first."""
        return self._changes("true order by time desc, seq desc")

    def commits(self) -> Iterator[str]:
        """Those that changed the store, newest first."""
        rows = self._select("distinct id", "changes", "true order by time desc, seq desc")
        return (commit for (commit,) in rows)

    def paths_changed_often(self) -> set[str]:
        """Paths with at least the three changes that it takes to add, delete and revive something."""
        rows = self._db.execute("select path from changes group by path having count(*) > 2")
        return {os.fsdecode(path) for (path,) in rows}

    def has_changes_under(self, prefix: str) -> bool:
        start = os.fsencode(prefix)
        query = "select 1 from changes where path >= ? and path < ? limit 1"
        return self._db.execute(query, [start, start + b"\xff"]).fetchone() is not None

    def marks(self, key: str) -> list[Mark]:
        rows = self._select("id, kind, generation, alive", "marks", "key = ?", key)
        return [Mark(id, CommitKind(kind), ItemState(generation, bool(alive))) for id, kind, generation, alive in rows]

    def commits_that_saw(self, version: str) -> list[str]:
        return [commit for (commit,) in self._select("id", "seen", "version = ?", version)]

    def is_before_kcpgit(self, change: Change) -> bool:
        """Whether the change came before the store was started, which is when it got its settings file."""
        return all(change.seq < start.seq for start in self.changes_to(layout.CONFIG))

    def _connect(self) -> sqlite3.Connection:
        private_file(self._path)
        db = sqlite3.connect(self._path, timeout=120, isolation_level=None)
        db.execute("pragma synchronous = off")
        db.execute("pragma journal_mode = truncate")
        db.executescript(_SCHEMA)
        return db

    def _changes(self, condition: str, *values: object) -> list[Change]:
        rows = self._select("seq, id, kind, time, path, old, new", "changes", condition, *values)
        return [
            Change(seq, commit, CommitKind(kind), time, os.fsdecode(path), tuple(old.split()), new)
            for seq, commit, kind, time, path, old, new in rows
        ]

    def _select(self, columns: str, table: str, condition: str, *values: object) -> list[Any]:
        # The plus keeps SQLite from choosing that range over the index for the condition.
        query = f"select {columns} from {table} join commits using (seq) where +commits.seq <= ? and {condition}"
        return self._db.execute(query, [self.last_seq, *values]).fetchall()


def _name_of(path: str) -> bytes:
    return os.fsencode(path.rpartition("/")[2])
