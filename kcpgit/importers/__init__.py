"""Readers of exports, notes and other tools' memory. Each gives a `Source`, and writes nothing."""

import os
from pathlib import Path
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.importers import json_records, kimi_database, notes
from kcpgit.importers.source import Source

MAX_JSON_BYTES = 256 * 1024**2

Importable = str | os.PathLike[str] | bytes | list[Any] | dict[str, Any]
"""A file or folder, JSON that is still bytes, or JSON that has been parsed."""


def read(what: Importable) -> Source:
    """Recognise a source by what it holds. One that cannot be read at all raises."""
    name = "the data" if isinstance(what, bytes | list | dict) else os.fspath(what)
    try:
        if isinstance(what, list | dict):
            return json_records.read_value(what)
        return _read_json(what) if isinstance(what, bytes) else _read_path(Path(os.path.expanduser(what)))
    except KcpgitError as error:
        raise KcpgitError(f"Nothing was imported from {name}: {str(error).rstrip('.')}.") from None


def _read_path(path: Path) -> Source:
    if not os.path.exists(path):
        raise KcpgitError("there is no such file or folder; check the path")
    if path.is_dir() or path.suffix.lower() in notes.SUFFIXES:
        return notes.read(path.resolve())
    with path.open("rb") as file:
        start = file.read(len(kimi_database.MAGIC))
        if start == kimi_database.MAGIC:
            return kimi_database.read(path.resolve())
        if os.fstat(file.fileno()).st_size > MAX_JSON_BYTES:
            raise _too_large()
        return _read_json(start + file.read(MAX_JSON_BYTES))


def _read_json(data: bytes) -> Source:
    if len(data) > MAX_JSON_BYTES:
        raise _too_large()
    return json_records.read_text(files.decode(data).text)


def _too_large() -> KcpgitError:
    return KcpgitError(f"it is over the limit of {MAX_JSON_BYTES // 1024**2} MiB; split it into several files")
