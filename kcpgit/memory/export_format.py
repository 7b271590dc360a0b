"""A store as JSON. Each memory is plain fields, plus its file's text where the fields alone do not give it back."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeGuard

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout, parse, write
from kcpgit.memory.model import LIST_KEYS, MAX_BYTES, TEXT_KEYS, TOO_LARGE
from kcpgit.memory.redact import HARMLESS, redact
from kcpgit.places import STORE, text_of

MARK = "kcpgit_export"
VERSION = 1

_MANIFEST = re.compile(rf"{STORE}/manifests/(?:[^./][^/]*/)*[^./][^/]*\.ya?ml")
_ALWAYS = ("id", "path", "title", "category", "tags", "created")


def part_of(path: str) -> str | None:
    """`memory` (digests too), `file` (a page or a manifest), or None for what an export does not carry."""
    if not layout.is_inside(path):
        return None
    if layout.kind_of(path) == "page" or _MANIFEST.fullmatch(path):
        return "file"
    return "memory" if layout.kind_of(path) else None


def can_write(path: object, part: str) -> TypeGuard[str]:
    """Whether a path in an export is of this part, and one that no write fails on half-way through an import."""
    if not isinstance(path, str) or part_of(path) != part or not path.isprintable() or len(path) > 1000:
        return False
    names = path.split("/")
    folders = names[:-1]
    through_a_file = any(name.lower().endswith((".md", ".markdown", ".yaml", ".yml")) for name in folders)
    return not through_a_file and all(len(name.encode()) <= 255 for name in names)


def store_files(folder: Path) -> dict[str, bytes]:
    """What an export carries of the store in `folder`, by path in the repository."""
    paths = {f"{STORE}/{file.relative_to(folder).as_posix()}": file for file in walk(folder)}
    return {path: read_capped(file) for path, file in paths.items() if part_of(path) and os.access(file, os.R_OK)}


def walk(folder: Path) -> Iterator[Path]:
    """Regular files, in a fixed order. A symlink could lead anywhere, so none is followed."""
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if not name.startswith(".") and name != "node_modules")
        found = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from (file for file in found if file.is_file() and not file.is_symlink())


def read_capped(file: Path) -> bytes:
    """Enough of a file for the parser to read it, or to see that it is too large."""
    with file.open("rb") as opened:
        return opened.read(min(os.fstat(opened.fileno()).st_size, MAX_BYTES) + 1)


def document(held: dict[str, bytes], project: str | None = None) -> dict[str, Any]:
    """The export of these files. `skipped` names what could not be read, and `redacted` what held a secret."""
    memories, other_files, skipped, with_secrets = [], [], [], []
    for path, on_disk in held.items():
        is_memory = part_of(path) == "memory"
        try:
            data, kinds = redacted(on_disk)
            entry = _memory_entry(text_of(path), data) if is_memory else {"path": text_of(path), **_file_entry(data)}
        except KcpgitError as error:
            skipped.append({"path": path, "reason": str(error)})
            continue
        if project and entry.get("project", "").casefold() != project.casefold():
            continue
        if is_memory:
            memories.append(entry)
        else:
            other_files.append(entry)
        if kinds:
            with_secrets.append(path)
    export: dict[str, Any] = {MARK: VERSION}
    if project:
        export["project"] = project
    lists = {"memories": memories, "files": other_files, "skipped": skipped, "redacted": with_secrets}
    return export | {"count": len(memories)} | lists


def redacted(data: bytes, *, keep_harmless: bool = True) -> tuple[bytes, list[str]]:
    """A file without its secrets, and their kinds."""
    if len(data) > MAX_BYTES:
        raise KcpgitError(TOO_LARGE)
    source = files.decode(data)
    text, kinds = redact(source.text, keep_harmless=keep_harmless)
    if not kinds:
        return data, []
    return source.encode(text), list(kinds)


def plain_file(fields: dict[str, Any], content: str) -> bytes:
    """The file that plain fields stand for. As in `add`, a title that the text gives anyway is not written down."""
    if fields.get("title") == parse.derive_title(content):
        fields = fields | {"title": ""}
    return write.render(fields, content)


def check_version(version: object) -> None:
    if str(version) != str(VERSION):
        raise KcpgitError(f"it is an export of format {str(version)[:20]}, not {VERSION}; upgrade kcpgit")


def file_bytes(entry: object) -> bytes:
    """The file that an entry carries."""
    if not isinstance(entry, dict) or not isinstance(entry.get("file"), str):
        raise KcpgitError('it has no "file" with the text')
    encoding = entry.get("encoding", "utf-8")
    if encoding not in files.ENCODINGS:
        raise KcpgitError(f'its "encoding" is not one of {", ".join(files.ENCODINGS)}')
    return files.Text("", encoding).encode(entry["file"])


def _memory_entry(path: str, data: bytes) -> dict[str, Any]:
    memory = parse.parse(path, data)
    entry = {key: getattr(memory, key) for key in _ALWAYS}
    for key in (*TEXT_KEYS, *LIST_KEYS, "pinned", "updated"):
        if getattr(memory, key):
            entry[key] = getattr(memory, key)
    if memory.gist == parse.derive_gist(memory.content):
        entry.pop("gist", None)
    fields_give_file = memory.created and plain_file(entry | {"path": None}, memory.content) == data
    entry["content"] = memory.content
    # Import believes a harmless mark only in a whole file.
    if not fields_give_file or HARMLESS.encode() in data:
        entry |= _file_entry(data)
    return entry


def _file_entry(data: bytes) -> dict[str, str]:
    """A byte-order mark stays in the text, as U+FEFF."""
    encoding = files.decode(data).encoding
    entry = {"file": data.decode(encoding)}
    if encoding != "utf-8":
        entry["encoding"] = encoding
    return entry
