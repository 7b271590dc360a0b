"""A JSON list of records, or JSON Lines."""

import json
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.importers import kcpgit_export, records
from kcpgit.importers.source import ImportRecord, ImportSource
from kcpgit.memory.lines import lines_of

_LIST_NAMES = ("memories", "records", "notes", "items", "data")
_DECODER = json.JSONDecoder(strict=False)  # Text typed by hand has real tabs and line breaks inside its strings.


def load(text: str) -> object:
    if not text.strip():
        raise KcpgitError("it is empty; export it again")
    try:
        return _DECODER.decode(text)
    except json.JSONDecodeError as error:
        raise KcpgitError(
            f"it is not valid JSON ({error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno});"
            " mend it, or name a SQLite database or a folder of notes"
        ) from None
    except (RecursionError, ValueError):
        raise KcpgitError("its JSON is nested too deeply or has an endless number; export it again") from None


def read_list(value: object) -> ImportSource:
    source = ImportSource("JSON")
    for number, item in enumerate(_items(value), 1):
        with source.reading(f"record {number}"):
            source.records.append(_record(f"record {number}", item))
    return source


def read_lines(text: str) -> ImportSource:
    """A list that was cut short can also have a record on each line, so the first line decides."""
    source = ImportSource("JSON Lines")
    lines = [(number, line.strip()) for number, line in enumerate(lines_of(text), 1) if line.strip()]
    first = lines[0][1] if lines else ""
    if first.startswith("{") and first.endswith("}"):
        for number, line in lines:
            with source.reading(f"line {number}"):
                source.records.append(_record(f"line {number}", _line_value(line)))
    return source


def _items(value: object) -> list[Any]:
    """The records of a list, of an object that holds a list, or of an object that is one record."""
    if isinstance(value, dict):
        document = {str(key).lower(): item for key, item in value.items()}
        if any(key in document for key in records.CONTENT_KEYS):
            return [value]
        value = next((document[name] for name in _LIST_NAMES if name in document), None)
    if not isinstance(value, list):
        raise KcpgitError('it holds no list of memories; give records such as [{"content": "…"}]')
    return value


def _line_value(line: str) -> Any:
    try:
        return _DECODER.decode(line)
    except ValueError:
        raise KcpgitError("it is not valid JSON") from None


def _record(position: str, item: object) -> ImportRecord:
    if not isinstance(item, dict):
        raise KcpgitError('it is not an object such as {"content": "…"}')
    if kcpgit_export.is_its_record(item):
        return kcpgit_export.record(position, item)
    return records.record(position, item)
