"""Descriptions of a checkout's files, in a small local database apart from the index of memories."""

import contextlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from kcpgit import __version__, files, places
from kcpgit.cache import stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.memory import dates, layout
from kcpgit.memory.model import Memory
from kcpgit.memory.parse import GIST_LENGTH, shorten
from kcpgit.memory.redact import redact
from kcpgit.progress import Progress
from kcpgit.search import words
from kcpgit.search.queries import telling_words

if TYPE_CHECKING:
    import sqlite3

CATEGORY = "file"


_READ_BYTES = 256 * 1024
_WEAKEST = 0.3
"""A hit under this share of the best one's score is left out."""
_SECRET_FILE = re.compile(r"(^|/)(\.env(\.[^/]*)?|\.netrc|id_[a-z0-9]+|[^/]*\.(pem|key))$")
_SCHEMA = """
CREATE TABLE IF NOT EXISTS files (number INTEGER PRIMARY KEY, id TEXT, path TEXT UNIQUE, stamp TEXT, text TEXT);
CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5(name, body, tokenize="ascii tokenchars '-./_~+#'");
"""


class ProjectFiles:
    def __init__(self, checkout: places.Checkout) -> None:
        self._root = checkout.root
        self._path = os.path.join(checkout.worktree_state, "project-files.db")

    def update(self, paths: list[str], progress: Progress | None) -> dict[str, int]:
        """Describe those of `paths` that have changed, and forget all others. A damaged database starts again."""
        import sqlite3

        stamps = {path: stamp for path in paths if (stamp := self._stamp(path))}
        with files.locked(f"{self._path}.lock"):
            try:
                return self._update(stamps, progress)
            except sqlite3.DatabaseError:
                os.unlink(self._path)
                return self._update(stamps, progress)

    def search(self, query: str, limit: int) -> list[Memory]:
        if not os.path.exists(self._path):
            return []
        terms = {words.term(word, spanish) for word in telling_words(query) for spanish in (False, True)}
        rows = self._rows(
            "SELECT path, text, -bm25(terms, 2.0, 1.0) AS score FROM terms JOIN files ON number = terms.rowid"
            " WHERE terms MATCH ? ORDER BY score DESC, path LIMIT ?",
            " OR ".join(f'"{term}"' for term in sorted(terms)) or '""',
            limit,
        )
        return self._present((path, text) for path, text, score in rows if score >= _WEAKEST * rows[0][2])

    def get(self, id: str) -> Memory | None:
        rows = self._rows("SELECT path, text, 0 FROM files WHERE id = ?", id) if id.isalnum() else []
        return next(iter(self._present((path, text) for path, text, _ in rows)), None)

    def _rows(self, sql: str, *values: object) -> list[tuple[str, str, float]]:
        """A missing or damaged database has none: it never stops a search for memories."""
        if os.path.exists(self._path):
            import sqlite3

            with contextlib.suppress(sqlite3.Error), contextlib.closing(sqlite3.connect(self._path)) as database:
                return database.execute(sql, values).fetchall()
        return []

    def _present(self, described: Iterable[tuple[str, str]]) -> list[Memory]:
        found = []
        for path, text in described:
            if stamp := stamp_of(os.path.join(self._root, path)):
                gist, changed = shorten(text, GIST_LENGTH), dates.from_unix(stamp[0] / 1e9)
                id = layout.derived_id(CATEGORY, path)
                found.append(Memory(id, path, path, gist, text, CATEGORY, CATEGORY, created=changed))
        return found

    def _update(self, stamps: dict[str, str], progress: Progress | None) -> dict[str, int]:
        with self._writing() as database:
            before = dict(database.execute("SELECT path, stamp FROM files"))
            outdated = [(path,) for path, stamp in before.items() if stamps.get(path) != stamp]
            database.executemany("DELETE FROM terms WHERE rowid = (SELECT number FROM files WHERE path = ?)", outdated)
            database.executemany("DELETE FROM files WHERE path = ?", outdated)
            changed = [path for path, stamp in stamps.items() if before.get(path) != stamp]
            for path in progress(changed, len(changed), "Describing files") if progress else changed:
                self._describe(database, path, stamps[path])
            (count,) = database.execute("SELECT count(*) FROM terms").fetchone()
        removed = len(before.keys() - stamps.keys())
        return {"files": count, "read": len(changed), "unchanged": len(stamps) - len(changed), "removed": removed}

    @contextlib.contextmanager
    def _writing(self) -> Iterator["sqlite3.Connection"]:
        import sqlite3

        if not os.path.exists(self._path):
            files.replace(self._path, b"", private=True, durable=False)
        with contextlib.closing(sqlite3.connect(self._path)) as database, database:
            database.executescript(_SCHEMA)
            yield database

    def _describe(self, database: "sqlite3.Connection", path: str, stamp: str) -> None:
        """A file that is not text gets a row too, so that it is not read again."""
        text = self._description(path)
        row = (None if text is None else layout.derived_id(CATEGORY, path), path, stamp, text)
        number = database.execute("INSERT INTO files VALUES (NULL, ?, ?, ?, ?)", row).lastrowid
        if text is not None:
            terms = (number, _terms(path), _terms(text.replace("Defines: ", "")))
            database.execute("INSERT INTO terms (rowid, name, body) VALUES (?, ?, ?)", terms)

    def _description(self, path: str) -> str | None:
        from kcpgit.search.outline import outline

        try:
            with open(os.path.join(self._root, path), "rb") as file:
                data = file.read(_READ_BYTES)
            whole_lines = data if len(data) < _READ_BYTES else data[: data.rfind(b"\n") + 1]
            text = files.decode(whole_lines).text
        except (OSError, KcpgitError):
            return None
        summary, symbols = outline(path, text)
        return redact(f"{summary}\nDefines: {', '.join(symbols)}" if symbols else summary).text.strip()

    def _stamp(self, path: str) -> str:
        """Empty for what is never described: the store, files of secrets, and whatever a symlink leads to."""
        full = os.path.join(self._root, os.path.normpath(path))
        if path.startswith(f"{places.STORE}/") or _SECRET_FILE.search(path) or not path.isprintable():
            return ""
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.lstat(full).st_mode) and os.path.realpath(full) == full:
                return f"{__version__} {stamp_of(full)}"
        return ""


def _terms(text: str) -> str:
    counts = words.count_words(text)
    spanish = words.is_spanish(counts)
    return " ".join(words.term(word, spanish) for word in counts.elements())
