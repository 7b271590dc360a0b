"""A cache of the words and paths at HEAD, and of what each recent commit took out. It knows nothing of memories.

What is recorded of a commit never changes, so switching branches only changes which commits count.
"""

import contextlib
import glob
import json
import os
import posixpath
import sqlite3
import weakref
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from kcpgit import cache, places
from kcpgit.memory import citations
from kcpgit.places import Checkout

UNREAD = "unread"
READ = "read"
PARTLY_READ = "partly read"
"""A partial clone lacks some of the commit's files."""

_FILE_NAME = "code-2.sqlite"

_SCHEMA = """
pragma journal_mode = wal;
create table if not exists facts(key text primary key, value text) without rowid;

-- HEAD. `files` is how many files hold the word, or lie at or under the path.
create table if not exists words(word blob primary key, files integer) without rowid;
create table if not exists paths(path text primary key, name text, files integer) without rowid;
create index if not exists paths_by_name on paths(name);
create table if not exists lacking(path text primary key) without rowid;

-- History. A later commit has a higher `number`.
create table if not exists commits(
    number integer primary key, id text unique, time integer, subject text, in_head integer, progress text,
    changes_code integer
);
create index if not exists commits_by_progress on commits(progress);
create index if not exists code_commits on commits(time) where changes_code;
create table if not exists removed_words(
    word blob, number integer, path text, was_defined integer, primary key(word, number, path)
) without rowid;
create table if not exists removed_paths(
    name text, path text, number integer, new_path text, primary key(name, path, number)
) without rowid;
create table if not exists written_lines(
    key integer, number integer, time integer, primary key(key, number)
) without rowid;
"""
_COMMIT = "commits.id, commits.time, commits.subject"
_MOST_VARIABLES = 900
_MOST_RENAMES = 50


class Removal(NamedTuple):
    commit: str
    time: int
    subject: str
    path: str
    new_path: str = ""
    """Where the file went, if it was renamed."""


class Writing(NamedTuple):
    """When a line of a note was first written. A later one sorts higher."""

    number: int
    commit: str
    time: int


class CodeIndex:
    def __init__(self, checkout: Checkout) -> None:
        self.path = os.path.join(places.private_folder(cache.folder(checkout)), _FILE_NAME)
        self.db = sqlite3.connect(self.path, isolation_level=None, check_same_thread=False)
        weakref.finalize(self, self.db.close)
        self.db.execute("pragma synchronous = normal")
        if not self.db.execute("select 1 from sqlite_master where name = 'written_lines'").fetchone():
            self.db.executescript(_SCHEMA)

    def is_on_disk(self) -> bool:
        """Caches may be deleted at any time."""
        return os.path.exists(self.path)

    def fact(self, key: str) -> Any:
        """Something that was worked out before, or None."""
        row = self.db.execute("select value from facts where key = ?", (key,)).fetchone()
        return json.loads(row[0]) if row else None

    def set_fact(self, key: str, value: object) -> None:
        self.db.execute("insert or replace into facts values (?, ?)", (key, json.dumps(value)))

    # HEAD

    def lacks_contents(self) -> bool:
        """Whether some of HEAD's files are not in this clone. Any word may be in those."""
        return bool(self.db.execute("select 1 from lacking").fetchone())

    def has_word(self, word: str) -> bool:
        return bool(self.db.execute("select 1 from words where word = ? and files > 0", (_bytes(word),)).fetchone())

    def has_path_ending(self, ending: str) -> bool:
        rows = self.db.execute("select path from paths where name = ? and files > 0", (posixpath.basename(ending),))
        return any(_ends_with(path, ending) for (path,) in rows)

    def paths_cited_by(self, citation: str, *, literally: bool = False) -> Iterator[str]:
        if literally or not citations.is_glob(citation):
            rows = self.db.execute("select path from paths where path = ? and files > 0", (citation,))
            return (path for (path,) in rows)
        start = _literal_start(citation)
        rows = self.db.execute("select path from paths where path between ? and ? and files > 0", _span(start))
        return (path for (path,) in rows if citations.covers(citation, path))

    # History

    def gone_words(self, words: Iterable[str]) -> set[str]:
        """Those of `words` that some commit took out, and that HEAD lacks."""
        question = """
            select distinct word from removed_words where word in ({})
            and not exists (select 1 from words where words.word = removed_words.word and files > 0)
        """
        return {word.decode() for word in self._among(question, [_bytes(word) for word in words])}

    def removed_names(self, names: Iterable[str]) -> set[str]:
        """Those of `names` that are the last part of a path that some commit took out."""
        return set(self._among("select distinct name from removed_paths where name in ({})", list(names)))

    def word_removal(self, word: str, path: str = "") -> Removal | None:
        """The last commit that took `word` out of this file, or out of any; with the file that best stands for it."""
        row = self.db.execute(
            f"""select {_COMMIT}, path from removed_words join commits using (number)
            where word = ? and ? in ('', path) and in_head
            order by number desc, path like '%test%', was_defined desc, length(path)""",
            (_bytes(word), path),
        ).fetchone()
        return Removal(*row) if row else None

    def was_defined(self, word: str) -> bool:
        """Whether the project had a definition of `word` to lose, and did not just use it."""
        question = "select 1 from removed_words join commits using (number) where word = ? and was_defined and in_head"
        return bool(self.db.execute(question, (_bytes(word),)).fetchone())

    def path_removals(self, citation: str, *, ending: bool = False) -> Iterator[Removal]:
        """The deletions and renames of a path or a glob, the last one first. `ending` takes any path that ends so."""
        select = f"select {_COMMIT}, path, new_path from removed_paths join commits using (number) where in_head"
        if citations.is_glob(citation) and not ending:
            span = _span(_literal_start(citation))
            rows = self.db.execute(f"{select} and path between ? and ? order by number desc", span)
            return (Removal(*row) for row in rows if citations.covers(citation, row[3]))
        rows = self.db.execute(f"{select} and name = ? order by number desc", (posixpath.basename(citation),))
        return (Removal(*row) for row in rows if row[3] == citation or (ending and _ends_with(row[3], citation)))

    def last_step(self, removal: Removal) -> Removal:
        """Follow a file from rename to rename, up to its present name or its deletion."""
        for _ in range(_MOST_RENAMES):
            if not removal.new_path or any(self.paths_cited_by(removal.new_path, literally=True)):
                break
            removal = next(self.path_removals(removal.new_path), removal)
        return removal

    def writing_of(self, line_key: int) -> Writing | None:
        row = self.db.execute(
            """select number, id, written_lines.time from written_lines join commits using (number)
            where key = ? and in_head order by number""",
            (line_key,),
        ).fetchone()
        return Writing(*row) if row else None

    def contains(self, commit: str) -> bool:
        return bool(self.db.execute("select 1 from commits where id = ? and in_head", (commit,)).fetchone())

    def code_commits_since(self, time: int, pattern: str) -> Iterator[tuple[str, str]]:
        """The id and subject of each commit that changed code and has this glob in its subject, oldest first."""
        return self.db.execute(
            """select id, subject from commits where changes_code and in_head and time >= ? and lower(subject) glob ?
            order by number""",
            (time, f"*{pattern}*"),
        )

    def count_commits(self, progress: str) -> int:
        count: int = self.db.execute(
            "select count(*) from commits where progress = ? and in_head", (progress,)
        ).fetchone()[0]
        return count

    def _among(self, question: str, values: list[Any]) -> Iterator[Any]:
        for start in range(0, len(values), _MOST_VARIABLES):
            some = values[start : start + _MOST_VARIABLES]
            for (value,) in self.db.execute(question.format(",".join("?" * len(some))), some):
                yield value


def discard(checkout: Checkout) -> None:
    for path in glob.glob(os.path.join(glob.escape(cache.folder(checkout)), f"{_FILE_NAME}*")):
        with contextlib.suppress(OSError):
            os.unlink(path)


def _bytes(word: str) -> bytes:
    return word.encode("utf-8", "replace")


def _ends_with(path: str, ending: str) -> bool:
    return path == ending or path.endswith(f"/{ending}")


def _literal_start(pattern: str) -> str:
    """The folders before the first wildcard."""
    folders = pattern.split("/")[:-1]
    wild = next((at for at, folder in enumerate(folders) if citations.is_glob(folder)), len(folders))
    return "/".join(folders[:wild])


def _span(start: str) -> tuple[str, str]:
    """The lowest and the highest text that starts so."""
    return start, start + "\U0010ffff"
