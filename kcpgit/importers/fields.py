"""From a mapping in any tool's spelling to a record."""

import contextlib
import dataclasses
import json
import re
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.importers.source import Record
from kcpgit.memory import dates, export_format, frontmatter, layout, parse
from kcpgit.memory.model import DATE_KEYS, LIST_KEYS, MAX_BYTES, TEXT_KEYS, Saved
from kcpgit.memory.redact import find_secrets

CONTENT_KEYS = ("content", "text", "body")

_KNOWN = (*TEXT_KEYS, *LIST_KEYS, *DATE_KEYS, "pinned")
_SYNONYMS = {
    "related_uuids": "related",
    "createdat": "created",
    "date_created": "created",
    "timestamp": "created",
    "updatedat": "updated",
    "date_modified": "updated",
    "last_modified": "updated",
}
# `get --json` gives these too, but a store works them out for itself.
_WORKED_OUT = {field.name for field in dataclasses.fields(Saved)} - {"id", "content", *_KNOWN}
# A row number means nothing outside its own table, and other spellings are awkward on a command line.
_USABLE_ID = re.compile(r"(?!\d{1,5}$)(?!.*\.\.)\w[\w./:@-]{0,99}", re.ASCII)


def record(position: str, item: dict[str, Any]) -> Record:
    """Raises KcpgitError, with the reason as a clause, for a bad record."""
    given = usual_keys(item)
    content = _content(given) or _text("title", given.get("title"))
    if not content:
        raise KcpgitError('it has no text under "content", "text" or "body"')
    name, uuid = _text("id", given.pop("id", None)), _text("uuid", given.get("uuid"))
    fields = _typed(given)
    if fields.get("gist") in (content, parse.derive_gist(content)):
        del fields["gist"]
    if uuid:
        id = layout.derived_id("uuid", ascii(uuid.lower()))
    elif _USABLE_ID.fullmatch(name) and not find_secrets(name):
        id = name
    else:
        id = layout.derived_id("record", ascii([name, content, fields.get("title"), fields.get("project")]))
        fields |= {} if name.isdecimal() else {"source_id": name}
    return Record(position, id, content, fields, names=[n for n in (name, uuid) if n], lasting=bool(uuid))


def exported_record(position: str, item: dict[str, Any]) -> Record:
    """A record of our own: its id is kept as it is spelled, and so are its path and file where it has them."""
    given = {key: value for key, value in item.items() if key not in (*_WORKED_OUT, "file", "encoding")}
    original = export_format.file_bytes(item) if "file" in item else None
    if original is None:
        found = record(position, given)
    else:
        given = usual_keys(given)
        content = _content(given) or parse.tidy(parse.parts_of(original).body)
        name = _text("id", given.pop("id", None))
        found = Record(position, name or layout.derived_id(layout.blob_id(original)), content, _typed(given), [name])
    if isinstance(id := item.get("id"), str) and id.strip() and not find_secrets(id):
        found.id = id.strip()
        found.fields.pop("source_id", None)
    path = item.get("path")
    found.path = path if export_format.can_write(path, "memory") else ""
    found.original = original
    return found


def usual_keys(item: dict[str, Any]) -> dict[str, Any]:
    """Keys that we know under our own names, and the rest as they are."""
    named: dict[str, Any] = {}
    for key, value in item.items():
        usual = frontmatter.normal_key(str(key))
        usual = _SYNONYMS.get(usual, usual)
        is_ours = usual in (*_KNOWN, *CONTENT_KEYS, "id", "uuid")
        if is_ours and (key == usual or usual not in named):
            named[usual] = value
        elif not is_ours and str(key).strip():
            named[str(key)] = value
    return named


def _content(given: dict[str, Any]) -> str:
    """Take the text out of `given`."""
    key = next((key for key in CONTENT_KEYS if given.get(key) not in (None, "")), "content")
    value = given.pop(key, None)
    if not isinstance(value, str | None):
        raise KcpgitError(f'its "{key}" is not text')
    if len(value or "") > MAX_BYTES:
        raise KcpgitError("it is over the limit of 1 MiB; shorten it, or split it")
    return parse.tidy(value or "")


def _typed(given: dict[str, Any]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in given.items():
        if key in TEXT_KEYS:
            fields[key] = _text(key, value)
        elif key in LIST_KEYS:
            fields[key] = parse.as_list(key, value)
        elif key in DATE_KEYS:
            fields[key] = date(key, value)
        elif key == "pinned":
            fields[key] = bool(frontmatter.as_bool(value))
        else:
            fields[key] = json.dumps(value) if isinstance(value, int | float) and not value else value
    return fields


def _text(key: str, value: object) -> str:
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, list | dict):
        raise KcpgitError(f'its "{key}" is not text')
    return "" if value is None else str(value).strip()


def date(key: str, value: object) -> str:
    if not value:
        return ""
    if type(value) in (int, float) and len(str(value).partition(".")[0]) < 8:
        with contextlib.suppress(ValueError, OverflowError, OSError):
            return dates.from_unix(float(str(value)))
    try:
        return dates.parse_date(str(value))
    except KcpgitError as error:
        raise KcpgitError(f'under "{key}", {error}') from None
