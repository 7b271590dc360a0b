"""Importing: a reader turns its source into records, and `plan` works out what they change in a store.

    Sources                                                   From a source to a plan
    kcpgit_export   our own export, or another store          source      what every reader gives
    json_records    a JSON list, or JSON Lines                records     a mapping, in any tool's spelling
    kimi            kimi-memory's database and folder         drafts      the file that a record would be
    folders         which files of a folder are meant         matching    which stored memory a record is
    notes           markdown: Obsidian, Serena, memory-bank   pages       joining a MEMORY.md to the agent's page
    claude_code     its index pages and topic files           plan        the files to write and delete
    rules           Cursor's, Claude Code's and Copilot's
    adr             architecture decision records

`existing` finds the sources that a project has. Nothing here writes a file.
"""

import os
from pathlib import Path
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.importers import folders, json_records, kcpgit_export, kimi, notes
from kcpgit.importers.source import ImportSource
from kcpgit.places import Checkout

MAX_JSON_BYTES = 256 * 1024**2

Importable = str | os.PathLike[str] | bytes | list[Any] | dict[str, Any]
"""A file or folder, JSON that is still bytes, or JSON that has been parsed."""


def read(what: Importable, target: Checkout | None = None) -> ImportSource:
    """Recognise a source by what it holds. One that cannot be read at all raises. `target` is who imports it."""
    try:
        if isinstance(what, list | dict):
            return _read_value(what)
        if isinstance(what, bytes):
            return _read_json(what)
        return _read_path(Path(os.path.expanduser(what)), target)
    except KcpgitError as error:
        name = "the data" if isinstance(what, bytes | list | dict) else os.fspath(what)
        raise KcpgitError(f"Nothing was imported from {name}: {str(error).rstrip('.')}.") from None


def _read_path(path: Path, target: Checkout | None) -> ImportSource:
    if not os.path.exists(path):
        raise KcpgitError("there is no such file or folder; check the path")
    if path.is_dir() or notes.is_note(path):
        return folders.read(path.resolve(), target)
    with path.open("rb") as file:
        start = file.read(len(kimi.SQLITE_MAGIC))
        if start == kimi.SQLITE_MAGIC:
            return kimi.read_database(path.resolve())
        _check_size(os.fstat(file.fileno()).st_size)
        return _read_json(start + file.read(MAX_JSON_BYTES))


def _read_json(data: bytes) -> ImportSource:
    _check_size(len(data))
    text = files.decode(data).text
    try:
        value = json_records.load(text)
    except KcpgitError:
        source = json_records.read_lines(text)
        if not source.records and len(source.problems) < 2:  # It is not JSON Lines either.
            raise
        return source
    return _read_value(value)


def _read_value(value: object) -> ImportSource:
    if kcpgit_export.is_export(value):
        return kcpgit_export.read(value)
    source = json_records.read_list(value)
    if any(kimi.is_its_record(record) for record in source.records):
        source.kind = "kimi-memory export"
    return source


def _check_size(size: int) -> None:
    if size > MAX_JSON_BYTES:
        raise KcpgitError(f"it is over the limit of {MAX_JSON_BYTES // 1024**2} MiB; split it into several files")
