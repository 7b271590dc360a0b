"""From a record to the file that it would be, with its secrets taken out."""

from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.importers.source import Record
from kcpgit.memory import dates, export_format, layout, parse, write
from kcpgit.memory.model import DEFAULT_CATEGORY, Memory
from kcpgit.memory.redact import find_secrets, redact

HASH_KEY = "import_hash"
"""What a note said when it was imported. It tells a later import which side has changed since."""


class Draft(NamedTuple):
    memory: Memory
    data: bytes
    redacted: list[str]


def draft(record: Record) -> Draft:
    """Raises KcpgitError, with the reason as a clause, if the record makes no readable file."""
    kinds: list[str] = []
    fields, content = _clean(record.fields, kinds), parse.tidy(_clean(record.content, kinds))
    path = "" if find_secrets(record.path) else record.path
    created = fields.get("created") or fields.get("updated") or record.file_date or dates.now()
    if record.original is None:
        if not content:
            raise KcpgitError("nothing is left of it without its private section")
        fields["category"] = fields.get("category") or DEFAULT_CATEGORY
        fields["created"] = created
        fields["updated"] = "" if fields.get("updated") == fields["created"] and not path else fields.get("updated")
        data = export_format.plain_file(fields | {"id": record.id}, content)
    else:
        data = record.original
    # Again as a whole, since a key and its value can make a secret together.
    data, more = export_format.redacted(data)
    path = path or layout.new_path(record.id, fields.get("title") or parse.derive_title(content), created)
    memory = parse.parse(path, data)
    if record.original is not None:
        wanted = fields | {"id": record.id}
        changed = {key: value for key, value in wanted.items() if value != getattr(memory, key, None)}
        if changed or content != memory.content:
            data = export_format.redacted(write.edited(data, changed, content))[0]
            memory = parse.parse(path, data)
    elif record.lasting:
        data = write.edited(data, {HASH_KEY: said(memory)})
    return Draft(memory, data, kinds + more)


def said(memory: Memory) -> str:
    """A short hash of what a memory says, its dates and links aside."""
    texts = (memory.title, memory.gist, memory.content, memory.category, memory.project)
    return layout.derived_id(*texts, *sorted(memory.tags))


def hash_in(data: bytes) -> object:
    return parse.raw_fields(parse.parts_of(data).header).get(HASH_KEY)


def _clean(value: Any, kinds: list[str]) -> Any:
    if isinstance(value, dict):
        return {key: _clean(item, kinds) for key, item in value.items()}
    if isinstance(value, list):
        return [_clean(item, kinds) for item in value]
    if not isinstance(value, str) or not value:
        return value
    text, found = redact(value.replace("\0", "").encode("utf-8", "replace").decode("utf-8"))
    kinds += found
    return text
