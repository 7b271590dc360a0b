"""kcpgit's own export, what `get --json` prints, or another repository's store."""

import dataclasses
from pathlib import Path
from typing import Any, TypeGuard

from kcpgit.errors import KcpgitError
from kcpgit.importers import records
from kcpgit.importers.source import ImportRecord, ImportSource
from kcpgit.memory import export_format, layout, parse
from kcpgit.memory.model import Saved
from kcpgit.memory.redact import find_secrets
from kcpgit.places import STORE, os_path

# `get --json` gives these too, but a store works them out for itself.
_WORKED_OUT = {field.name for field in dataclasses.fields(Saved)} - {"id", "content", *records.FIELD_KEYS}


def is_export(value: object) -> TypeGuard[dict[str, Any]]:
    return isinstance(value, dict) and export_format.MARK in value


def is_its_record(item: dict[str, Any]) -> bool:
    return str(item.get("path")).startswith(f"{STORE}/")


def is_store(folder: Path) -> bool:
    config = folder / "config.yaml"
    if folder.name != STORE or folder.is_symlink() or config.is_symlink() or not config.is_file():
        return False
    return b"format" in export_format.read_capped(config)


def read_store(folder: Path) -> ImportSource:
    document = export_format.document(export_format.store_files(folder))
    source = read(document)
    source.kind = "kcpgit store"
    source.problems += [{"position": entry["path"], "reason": entry["reason"]} for entry in document["skipped"]]
    return source


def read(document: dict[str, Any]) -> ImportSource:
    export_format.check_version(document[export_format.MARK])
    memories = document.get("memories")
    other_files = document.get("files") or []
    if not isinstance(memories, list) or not isinstance(other_files, list):
        raise KcpgitError('its "memories" or "files" is not a list; export it again')
    source = ImportSource("kcpgit export", whole=not document.get("project"))
    for number, item in enumerate(memories, 1):
        with source.reading(f"record {number}"):
            if not isinstance(item, dict):
                raise KcpgitError("it is not an object; export it again")
            source.records.append(record(f"record {number}", item))
    for number, entry in enumerate(other_files, 1):
        with source.reading(f"file {number}"):
            data = export_format.file_bytes(entry)
            if not export_format.can_write(entry.get("path"), "file"):
                raise KcpgitError("its path is not that of a MEMORY.md or a manifest inside the store")
            source.files[os_path(entry["path"])] = data
    return source


def record(position: str, item: dict[str, Any]) -> ImportRecord:
    """Its id is kept as it is spelled, and so are its path and its file where it has them."""
    given = {key: value for key, value in item.items() if key not in (*_WORKED_OUT, "file", "encoding")}
    if "file" in item:
        found = _record_with_file(position, records.usual_keys(given), export_format.file_bytes(item))
    else:
        found = records.record(position, given)
    id = item.get("id")
    if isinstance(id, str) and id.strip() and not find_secrets(id):
        found.id = id.strip()
        found.fields.pop("source_id", None)
    if export_format.can_write(item.get("path"), "memory"):
        found.path = os_path(item["path"])
        found.is_exported = True
    return found


def _record_with_file(position: str, given: dict[str, Any], original: bytes) -> ImportRecord:
    content = records.pop_content(given) or parse.tidy(parse.parts_of(original).body)
    name = records.as_text("id", given.pop("id", None))
    id = layout.derived_id(layout.blob_id(original))
    return ImportRecord(position, id, content, records.typed(given), names=[name], original=original)
