"""JSON: our own export, kimi-memory's, a bare list of records, or JSON Lines."""

import json
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.importers import fields
from kcpgit.importers.source import Record, Source
from kcpgit.memory import export_format
from kcpgit.memory.lines import lines_of
from kcpgit.places import STORE

_LIST_NAMES = ("memories", "records", "notes", "items", "data")
_DECODER = json.JSONDecoder(strict=False)  # Text typed by hand has real tabs and line breaks inside its strings.


def read_text(text: str) -> Source:
    if not text.strip():
        raise KcpgitError("it is empty; export it again")
    try:
        return read_value(_DECODER.decode(text))
    except json.JSONDecodeError as error:
        if (source := _read_lines(text)).records:
            return source
        raise KcpgitError(
            f"it is not valid JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno});"
            " mend it, or name a SQLite database or a folder of notes"
        ) from None
    except (RecursionError, ValueError):
        raise KcpgitError("its JSON is nested too deeply or has an endless number; export it again") from None


def read_value(value: object) -> Source:
    document = {str(key).lower(): item for key, item in value.items()} if isinstance(value, dict) else {}
    items = next((document[name] for name in _LIST_NAMES if name in document), value)
    if any(key in document for key in fields.CONTENT_KEYS):
        items = [value]
    if not isinstance(items, list):
        raise KcpgitError('it holds no list of memories; give records such as [{"content": "…"}]')
    source = Source("JSON")
    if export_format.MARK in document:
        export_format.check_version(document[export_format.MARK])
        source.kind, source.whole = "kcpgit export", not document.get("project")
    elif any(isinstance(item, dict) and {"uuid", "created_at"} <= item.keys() for item in items):
        source.kind = "kimi-memory export"
    for number, item in enumerate(items, 1):
        with source.reading(f"record {number}"):
            source.records.append(_record(f"record {number}", item, ours=export_format.MARK in document))
    if export_format.MARK in document:
        _add_files(source, document.get("files") or [])
    return source


def _read_lines(text: str) -> Source:
    """JSON Lines. A list that was cut short can also have a record on each line, so the first line decides."""
    source = Source("JSON Lines")
    lines = [(number, line.strip()) for number, line in enumerate(lines_of(text), 1)]
    first = next(line for _, line in lines if line)
    if first.startswith("{") and first.endswith("}"):
        for number, line in lines:
            if line:
                with source.reading(f"line {number}"):
                    source.records.append(_record(f"line {number}", _line_value(line)))
    return source


def _line_value(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except ValueError:
        raise KcpgitError("it is not valid JSON") from None


def _record(position: str, item: object, ours: bool = False) -> Record:
    if not isinstance(item, dict):
        raise KcpgitError('it is not an object such as {"content": "…"}')
    path = item.get("path")
    if ours or (isinstance(path, str) and path.startswith(f"{STORE}/")):
        return fields.exported_record(position, item)
    return fields.record(position, item)


def _add_files(source: Source, entries: object) -> None:
    if not isinstance(entries, list):
        raise KcpgitError('its "files" is not a list; export it again')
    for number, entry in enumerate(entries, 1):
        with source.reading(f"file {number}"):
            data = export_format.file_bytes(entry)
            if not export_format.can_write(entry.get("path"), "file"):
                raise KcpgitError("its path is not that of a MEMORY.md or a manifest inside the store")
            source.files[entry["path"]] = data
