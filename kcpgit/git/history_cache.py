"""A local cache of every change that any known commit made to the store, so that history is read from git once."""

import contextlib
import os
import re
import sqlite3
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kcpgit.cache import stamp_of
from kcpgit.git import messages
from kcpgit.git.repo import GitError, Repo
from kcpgit.git.trees import is_memory_file
from kcpgit.memory.items import items_of
from kcpgit.places import STORE, private_folder

_SCHEMA = """
create table if not exists commits(seq integer primary key, id text unique, kind text, time integer);
create table if not exists changes(seq integer, path blob, old text, new text);
create table if not exists marks(seq integer, key text, age integer);
create table if not exists items(oid text, suffix text, items text, primary key(oid, suffix));
create table if not exists state(name text primary key, value text);
create index if not exists changes_by_path on changes(path);
create index if not exists changes_by_commit on changes(seq);
create index if not exists marks_by_key on marks(key);
"""
_CHANGES = "select seq, id, kind, time, path, old, new from changes join commits using (seq)"
_ROW = re.compile(r"\0\n?(:+)([0-9a-f ]+) [A-Z]+\0([^\0]*)")
_MAX_TIPS = 40


class LedgerError(GitError):
    def __init__(self, error: Exception) -> None:
        super().__init__(f"its history could not be cached: {error}".encode())


class Change(NamedTuple):
    seq: int
    """Greater than that of any ancestor."""
    commit: str
    kind: str
    """`ours`, `merge` (anyone's), `revert` or `other`."""
    time: int
    path: str
    old: tuple[str, ...]
    """The file in each parent that had it."""
    new: str
    """Empty for a deletion."""


class Logged(NamedTuple):
    commit: str
    parents: list[str]
    time: int
    message: str
    rows: list[tuple[str, list[str], list[str]]]
    """Each path, with its modes and its ids: the parents', then this commit's. A merge lists what no parent had."""


def read_log(repo: Repo, revisions: Sequence[str], *paths: str) -> Iterator[Logged]:
    """The commits that `revisions` select, oldest first, with what each changed."""
    token = os.urandom(8).hex()
    options = "--stdin --full-history --topo-order --reverse --root --raw -c --no-renames --no-abbrev --no-color -z"
    output = repo.run(
        "log",
        *options.split(),
        *("--no-relative", "--ignore-submodules=none", f"--format={token}%H %at %P%n%B{token}", "--", *paths),
        stdin="".join(f"{revision}\n" for revision in revisions).encode(),
    )
    pieces = output.split(token)
    for head, raw in zip(pieces[1::2], pieces[2::2], strict=True):
        facts, _, message = head.partition("\n")
        commit, time, *parents = facts.split()
        rows = []
        for colons, fields, path in _ROW.findall(raw):
            count, words = len(colons) + 1, fields.split()
            rows.append((path, words[:count], [oid if oid.strip("0") else "" for oid in words[count:]]))
        yield Logged(commit, parents, int(time), message, rows)


class Ledger:
    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._path = os.path.join(private_folder(repo.checkout.state), "ledger-1.sqlite")
        try:
            self._db = self._connect()
        except sqlite3.OperationalError as error:
            raise LedgerError(error) from None
        except sqlite3.DatabaseError:
            os.unlink(self._path)
            self._db = self._connect()

    def close(self, error: BaseException | None = None) -> None:
        """`error` is what ended its use. A damaged cache is dropped, to be built again."""
        self._db.close()
        if type(error) is sqlite3.DatabaseError:
            os.unlink(self._path)
        if isinstance(error, sqlite3.DatabaseError):
            raise LedgerError(error) from None

    def learn(self, tips: Sequence[str]) -> None:
        """Take in the commits behind `tips` that are new here."""
        shallow = repr(stamp_of(os.path.join(self.repo.checkout.common_dir, "shallow")))
        with self._db:
            self._db.execute("begin immediate")
            known = self._state("tips").split()
            if self._state("shallow") != shallow or not all(map(self.repo.has, known)):
                known = []
                for table in ("commits", "changes", "marks"):
                    self._db.execute(f"delete from {table}")
            new = [tip for tip in dict.fromkeys(tips) if tip not in known]
            if new:
                for logged in read_log(self.repo, [*new, *(f"^{tip}" for tip in known)], STORE):
                    self._insert(logged)
                known += new
                if len(known) > _MAX_TIPS:
                    known = self.repo.run("merge-base", "--independent", *known).split()
            self._db.executemany("replace into state values (?, ?)", [("tips", " ".join(known)), ("shallow", shallow)])

    def outside(self, tips: Sequence[str]) -> set[str]:
        """The known commits that are not in the history of `tips`."""
        revisions = [*self._state("tips").split(), *(f"^{tip}" for tip in tips)]
        return set(self.repo.run("rev-list", "--stdin", stdin="\n".join([*revisions, ""]).encode()).split())

    def changes_to(self, path: str) -> list[Change]:
        return self._changes("where path = ? order by seq", os.fsencode(path))

    def changes_in(self, commit: str) -> list[Change]:
        return self._changes("where id = ?", commit)

    def deletions(self) -> list[Change]:
        return self._changes("where new = '' order by seq desc")

    def all_versions(self) -> list[tuple[str, str]]:
        """Each path and blob, the newest first."""
        rows = self._db.execute("select path, new from changes where new != '' order by seq desc")
        return [(os.fsdecode(path), oid) for path, oid in rows]

    def newest(self, limit: int, excluded: set[str]) -> list[str]:
        """The latest commits that changed the store."""
        rows = self._db.execute(
            "select id from commits where seq in (select seq from changes) order by time desc, seq desc"
        )
        return [commit for (commit,) in rows if commit not in excluded][:limit]

    def much_changed(self) -> set[str]:
        """Paths with at least the three changes that it takes to add, delete and revive something."""
        rows = self._db.execute("select path from changes group by path having count(*) > 2")
        return {os.fsdecode(path) for (path,) in rows}

    def marks(self, key: str) -> list[tuple[int, str, int]]:
        """Each commit that marks this item, as (seq, commit, age)."""
        return self._db.execute(
            "select seq, id, age from marks join commits using (seq) where key = ?", [key]
        ).fetchall()

    def first_of_ours(self) -> float:
        return self._db.execute("select min(seq) from commits where kind = 'ours'").fetchone()[0] or float("inf")

    def items(self, path: str, oid: str) -> frozenset[str]:
        """The items of one version of a file."""
        key = [oid, os.path.splitext(path)[1].encode("utf-8", "replace").decode()]
        row = self._db.execute("select items from items where oid = ? and suffix = ?", key).fetchone()
        if row:
            return frozenset(row[0].split())
        items = items_of(path, self.repo.read(oid))
        with contextlib.suppress(sqlite3.OperationalError), self._db:
            self._db.execute("replace into items values (?, ?, ?)", [*key, " ".join(items)])
        return items

    def _connect(self) -> sqlite3.Connection:
        os.close(os.open(self._path, os.O_CREAT | os.O_RDWR, 0o600))
        db = sqlite3.connect(self._path, timeout=120, isolation_level=None)
        db.execute("pragma synchronous = off")
        db.executescript(_SCHEMA)
        return db

    def _state(self, name: str) -> str:
        row = self._db.execute("select value from state where name = ?", [name]).fetchone()
        return str(row[0]) if row else ""

    def _insert(self, logged: Logged) -> None:
        message = logged.message
        kind = "ours" if messages.is_ours(message) else "revert" if messages.is_revert(message) else "other"
        facts = (logged.commit, "merge" if len(logged.parents) > 1 else kind, logged.time)
        cursor = self._db.execute("insert or ignore into commits(id, kind, time) values (?, ?, ?)", facts)
        if not cursor.rowcount:
            return
        seq = cursor.lastrowid
        changes = [
            (seq, os.fsencode(path), " ".join(filter(None, oids[:-1])), oids[-1])
            for path, modes, oids in logged.rows
            if all(is_memory_file(path, mode) for mode in modes if mode.strip("0"))
        ]
        self._db.executemany("insert into changes values (?, ?, ?, ?)", changes)
        self._db.executemany(
            "insert into marks values (?, ?, ?)", [(seq, *m) for m in messages.marks_in(message).items()]
        )

    def _changes(self, condition: str, *values: object) -> list[Change]:
        return [
            Change(seq, commit, kind, time, os.fsdecode(path), tuple(old.split()), new)
            for seq, commit, kind, time, path, old, new in self._db.execute(f"{_CHANGES} {condition}", values)
        ]
