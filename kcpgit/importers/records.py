"""From a mapping in any tool's spelling to a record. A bad one raises KcpgitError, with the reason as a clause."""

import contextlib
import json
import re
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.importers.source import ImportRecord
from kcpgit.memory import dates, frontmatter, layout, parse
from kcpgit.memory.model import DATE_KEYS, LIST_KEYS, MAX_BYTES, TEXT_KEYS, TOO_LARGE
from kcpgit.memory.redact import find_secrets

CONTENT_KEYS = ("content", "text", "body")
FIELD_KEYS = (*TEXT_KEYS, *LIST_KEYS, *DATE_KEYS, "pinned")

_SYNONYMS = {
    "related_uuids": "related",
    "createdat": "created",
    "date_created": "created",
    "timestamp": "created",
    "updatedat": "updated",
    "date_modified": "updated",
    "last_modified": "updated",
}
# A row number means nothing outside its own table, and other spellings are awkward on a command line.
_USABLE_ID = re.compile(r"(?!\d{1,5}$)(?!.*\.\.)\w[\w./:@-]{0,99}", re.ASCII)
_EARLIEST_DATE_AS_DIGITS = 10_000_000


def record(position: str, item: dict[str, Any]) -> ImportRecord:
    given = usual_keys(item)
    content = pop_content(given) or as_text("title", given.get("title"))
    if not content:
        raise KcpgitError('it has no text under "content", "text" or "body"')
    name = as_text("id", given.pop("id", None))
    uuid = as_text("uuid", given.get("uuid"))
    fields = typed(given)
    if fields.get("gist") in (content, parse.derive_gist(content)):
        del fields["gist"]
    if uuid:
        id = layout.derived_id("uuid", ascii(uuid.lower()))
    elif _USABLE_ID.fullmatch(name) and not find_secrets(name):
        id = name
    else:
        id = layout.derived_id("record", ascii([name, content, fields.get("title"), fields.get("project")]))
        if not name.isdecimal():
            fields["source_id"] = name
    return ImportRecord(position, id, content, fields, names=list(filter(None, [name, uuid])), has_uuid=bool(uuid))


def usual_keys(item: dict[str, Any]) -> dict[str, Any]:
    """Keys that we know under our own names, and the rest as they are."""
    named: dict[str, Any] = {}
    for key, value in item.items():
        usual = frontmatter.normal_key(str(key))
        usual = _SYNONYMS.get(usual, usual)
        if usual in (*FIELD_KEYS, *CONTENT_KEYS, "id", "uuid"):
            if key == usual or usual not in named:  # `created` goes before its synonym `date`.
                named[usual] = value
        elif str(key).strip():
            named[str(key)] = value
    return named


def pop_content(given: dict[str, Any]) -> str:
    key = next((key for key in CONTENT_KEYS if given.get(key) not in (None, "")), "content")
    value = given.pop(key, None)
    if value is None:
        return ""
    if not isinstance(value, str):
        raise KcpgitError(f'its "{key}" is not text')
    if len(value) > MAX_BYTES:
        raise KcpgitError(TOO_LARGE)
    return parse.tidy(value)


def typed(given: dict[str, Any]) -> dict[str, Any]:
    """Each field that we know in its own type."""
    fields: dict[str, Any] = {}
    for key, value in given.items():
        if key in TEXT_KEYS:
            fields[key] = as_text(key, value)
        elif key in LIST_KEYS:
            fields[key] = parse.as_list(key, value)
        elif key in DATE_KEYS:
            fields[key] = as_date(key, value)
        elif key == "pinned":
            fields[key] = bool(frontmatter.as_bool(value))
        elif value == 0:  # Zero and false would be taken for empty, and not written.
            fields[key] = json.dumps(value)
        else:
            fields[key] = value
    return fields


def as_text(key: str, value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return ", ".join(value)
    if isinstance(value, list | dict):
        raise KcpgitError(f'its "{key}" is not text')
    return str(value).strip()


def as_date(key: str, value: object) -> str:
    if not value:
        return ""
    is_number = isinstance(value, int | float) and not isinstance(value, bool)
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if is_number and float(str(value)) < _EARLIEST_DATE_AS_DIGITS:  # Too small to be 20240301.
            return dates.from_unix(float(str(value)))
    try:
        return dates.parse_date(str(value))
    except KcpgitError as error:
        raise KcpgitError(f'under "{key}", {error}') from None
