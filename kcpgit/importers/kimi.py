"""kimi-memory's SQLite database, and how to know its JSON export and its git folder."""

import contextlib
import shutil
import sqlite3
import tempfile
from pathlib import Path
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.importers import records
from kcpgit.importers.source import ImportRecord, ImportSource
from kcpgit.memory import export_format

SQLITE_MAGIC = b"SQLite format 3\0"

# Field -> its table and column. Databases of early versions lack these tables.
_LISTS = {"tags": ("memory_tags", "tag"), "related_ids": ("memory_relations", "related_memory_id")}
_FILES_SAMPLED = 20


def is_its_record(record: ImportRecord) -> bool:
    return record.has_uuid and "created" in record.fields


def memories_in_folder(root: Path, found: list[Path]) -> list[Path]:
    """Of the markdown files under `root`, kimi-memory's. None if this is not its git folder."""
    memories = [file for file in found if file.parent == root / "memories"]
    if any(b"related_uuids" in export_format.read_capped(file) for file in memories[:_FILES_SAMPLED]):
        return memories
    return []


def read_database(path: Path) -> ImportSource:
    source = ImportSource("kimi-memory database")
    for row in _rows_of_a_copy(path):
        position = f"row with id {row.get('id')}"
        with source.reading(position):
            blobs = {key: files.decode(cell).text for key, cell in row.items() if isinstance(cell, bytes)}
            source.records.append(records.record(position, row | blobs))
    return source


def _rows_of_a_copy(path: Path) -> list[dict[str, Any]]:
    """The newest rows can be in the write-ahead log, and opening that in place would write beside the user's file."""
    log = Path(f"{path}-wal")
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copyfile(path, Path(folder, "memory.db"))
        if log.is_file() and not log.is_symlink():
            shutil.copyfile(log, f"{copy}-wal")
        try:
            with contextlib.closing(sqlite3.connect(copy)) as database:
                return _rows(database)
        except sqlite3.Error as error:
            raise KcpgitError(f"SQLite cannot read it ({error}); export it from kimi-memory as JSON") from None


def _rows(database: sqlite3.Connection) -> list[dict[str, Any]]:
    database.text_factory = lambda data: data.decode("utf-8", "replace")
    database.row_factory = sqlite3.Row
    tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")}
    if "memories" not in tables:
        raise KcpgitError("this database has no `memories` table; name kimi-memory's memory.db")
    rows = [dict(row) for row in database.execute("SELECT * FROM memories")]
    by_id = {row.get("id"): row for row in rows}
    for key, (table, column) in _LISTS.items():
        if table in tables:
            for memory_id, value in database.execute(f"SELECT memory_id, {column} FROM {table} ORDER BY 2"):
                by_id.get(memory_id, {}).setdefault(key, []).append(value)
    return rows
