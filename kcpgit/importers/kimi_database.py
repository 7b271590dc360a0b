"""kimi-memory's SQLite database."""

import contextlib
import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.importers import fields
from kcpgit.importers.source import Source

if TYPE_CHECKING:
    import sqlite3

MAGIC = b"SQLite format 3\0"

# Field -> its table and column. Databases of early versions lack these tables.
_LISTS = {"tags": ("memory_tags", "tag"), "related_ids": ("memory_relations", "related_memory_id")}


def read(path: Path) -> Source:
    import sqlite3

    # The newest rows can be in the write-ahead log, and opening that in place would write beside the user's file.
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(path, Path(folder, "memory.db")))
        if (log := Path(f"{path}-wal")).is_file() and not log.is_symlink():
            shutil.copyfile(log, f"{copy}-wal")
        try:
            with contextlib.closing(sqlite3.connect(copy)) as database:
                rows = _rows(database)
        except sqlite3.Error as error:
            raise KcpgitError(f"SQLite cannot read it ({error}); export it from kimi-memory as JSON") from None
    source = Source("kimi-memory database")
    for row in rows:
        position = f"row with id {row.get('id')}"
        with source.reading(position):
            decoded = {key: files.decode(cell).text if isinstance(cell, bytes) else cell for key, cell in row.items()}
            source.records.append(fields.record(position, decoded))
    return source


def _rows(database: "sqlite3.Connection") -> list[dict[str, Any]]:
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if "memories" not in tables:
        raise KcpgitError("this database has no `memories` table; name kimi-memory's memory.db")
    cursor = database.execute("SELECT * FROM memories")
    rows = [dict(zip((column[0] for column in cursor.description), cells, strict=True)) for cells in cursor]
    by_id = {row.get("id"): row for row in rows}
    for key, (table, column) in _LISTS.items():
        if table in tables:
            for memory_id, value in database.execute(f"SELECT memory_id, {column} FROM {table} ORDER BY 2"):
                by_id.get(memory_id, {}).setdefault(key, []).append(value)
    return rows
