"""From a record to the file that it would be, with its secrets taken out."""

import json
from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.importers.source import ImportRecord
from kcpgit.memory import commit_checks, dates, export_format, layout, parse, write
from kcpgit.memory.model import DEFAULT_CATEGORY, Memory
from kcpgit.memory.redact import MASK, redact
from kcpgit.secrets.names import what_it_holds

HASH_KEY = "import_hash"
"""What a note said when it was imported. It tells a later import which side has changed since."""
ORIGIN_KEY = "imported_from"


class Draft(NamedTuple):
    memory: Memory
    data: bytes
    redacted: list[str]
    """The kinds of secret that were taken out."""


def draft(record: ImportRecord) -> Draft:
    """Raises KcpgitError, with the reason as a clause, if the record makes no readable file."""
    cleaner = _RecordCleaner(keep_harmless=record.origin is not None or record.original is not None)
    fields = cleaner.clean(record.fields) | {"id": record.id}
    content = parse.tidy(cleaner.clean(record.content))
    created = fields.get("created") or fields.get("updated") or record.file_date or dates.now()
    if record.original is None:
        data = _new_file(record, fields, content, created)
    else:
        data = _original_with_edits(record, cleaner.clean_file(record.original), fields, content)
    data = cleaner.clean_file(data)  # Two fields, or a field and the text, can make a secret together.
    path = record.path
    has_secret_name = commit_checks.has_secret_name(record.origin.name if record.origin else path)
    if has_secret_name or not path:
        path = layout.new_path(record.id, parse.parse("", data).title, created)
    memory = parse.parse(path, data)
    if record.is_followed and record.original is None:
        origin = record.origin.label if record.origin and not has_secret_name else ""
        data = write.edited(data, {ORIGIN_KEY: origin, HASH_KEY: hash_of(memory)})
    return Draft(memory, data, cleaner.kinds)


def hash_of(memory: Memory, *, with_paths: bool = True) -> str:
    """A short hash of what a memory says, its dates and links aside. Release 0.1 left out `paths` too."""
    texts = (memory.title, memory.gist, memory.content, memory.category, memory.project)
    return layout.derived_id(*texts, *sorted(memory.tags), *(memory.paths if with_paths else ()))


def _new_file(record: ImportRecord, fields: dict[str, Any], content: str, created: str) -> bytes:
    if not content:
        raise KcpgitError("nothing is left of it without its private section")
    fields = fields | {"category": fields.get("category") or DEFAULT_CATEGORY, "created": created}
    if fields.get("updated") == created and not record.is_exported:
        del fields["updated"]
    return export_format.plain_file(fields, content)


def _original_with_edits(record: ImportRecord, original: bytes, fields: dict[str, Any], content: str) -> bytes:
    """A field that was edited in the export wins over the file beside it."""
    memory = parse.parse(record.path, original)
    changed = {key: value for key, value in fields.items() if value != getattr(memory, key, None)}
    if not changed and content == memory.content:
        return original
    return write.edited(original, changed, content)


class _RecordCleaner:
    """Takes the secrets out of values of any type, and remembers their kinds."""

    def __init__(self, keep_harmless: bool) -> None:
        self._keep_harmless = keep_harmless
        self.kinds: list[str] = []

    def clean(self, value: Any, key: str = "") -> Any:
        if isinstance(value, dict):
            return {name: self.clean(item, str(name)) for name, item in value.items()}
        if isinstance(value, list):
            return [self.clean(item, key) for item in value]
        if isinstance(value, str):
            text = value.replace("\0", "").encode("utf-8", "replace").decode("utf-8")
            value, kinds = redact(text, keep_harmless=self._keep_harmless)
            self.kinds += kinds
        return self._masked_for_its_key(key, value)

    def clean_file(self, data: bytes) -> bytes:
        data, kinds = export_format.redacted(data, keep_harmless=self._keep_harmless)
        self.kinds += kinds
        return data

    def _masked_for_its_key(self, key: str, value: Any) -> Any:
        """In frontmatter, `password: two words` could be a remark. As a field of a record, it is a password."""
        if not value or not what_it_holds(key):
            return value
        kinds = redact(json.dumps({key: str(value)})).kinds
        self.kinds += kinds
        return MASK if kinds else value
