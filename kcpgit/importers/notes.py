"""A markdown note, as Obsidian, basic-memory, Serena and a memory bank keep them. Other sources build on this."""

import posixpath
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from kcpgit.errors import KcpgitError
from kcpgit.importers import records
from kcpgit.importers.source import ImportRecord, Origin
from kcpgit.memory import commit_checks, dates, export_format, frontmatter, layout, parse, portable_names
from kcpgit.memory.model import DATE_KEYS, LINK_KEYS
from kcpgit.places import STORE

FILE_LINK = re.compile(
    r"\[(?P<label>[^\[\]\n]{0,300})\]\(<?(?P<target>[^():#<>\n]{1,300}\.(?:md|mdc|markdown))(?:#[^()\n]{0,200})?>?\)"
)

_LONGEST_PATH = 180
"""Windows allows 260 characters, the checkout's own folder included."""
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_WIKI_LINK = re.compile(r"\[\[([^\[\]\n|#\\]{1,300})[^\[\]\n]{0,300}\]\]")
_INLINE_TAG = re.compile(r"(?<!\S)#(?![\d_/-]+(?!\w))(?![0-9a-fA-F]{6}\b)(\w[\w/-]{0,60})")


@dataclass
class MarkdownNote:
    """A file that has been read. The module of its tool adjusts it before it becomes a record."""

    position: str
    """Its path in the folder that was named."""
    origin: Origin
    keys: dict[str, Any]
    body: str
    folder_in_store: str = f"{STORE}/memories/imported"
    """Notes keep their names and folders below this one, so that links between them still work."""

    @property
    def stem(self) -> str:
        """How other notes link to it."""
        return posixpath.splitext(self.position)[0]

    def linked_note(self, link: re.Match[str]) -> str:
        """The `stem` of the note that a FILE_LINK in this one leads to."""
        path = posixpath.join(posixpath.dirname(self.position), unquote(link["target"]))
        return posixpath.splitext(posixpath.normpath(path))[0]


def is_note(file: Path) -> bool:
    return file.suffix.lower() in (".md", ".markdown", ".mdc") or file.name == ".cursorrules"


def read(position: str, origin: Origin) -> MarkdownNote:
    parts = parse.parts_of(export_format.read_capped(origin.file))
    keys = records.usual_keys(frontmatter.load_header(parts.numbered_header))
    return MarkdownNote(position, origin, keys, parse.tidy(parts.body))


def to_record(note: MarkdownNote) -> ImportRecord:
    keys = _with_usual_fields(note.keys)
    if "uuid" in keys:  # Its tool gave it an id, and all its fields.
        record = records.record(note.position, keys | {"content": note.body})
    else:
        record = _record_of_file(note, keys)
    for key in LINK_KEYS:
        record.fields[key] = [_without_brackets(name) for name in record.fields.get(key, [])]
    record.fields["related"] += _links_in(note)
    record.names += [note.stem, posixpath.basename(note.stem), *_other_names(keys)]
    record.file_date = dates.from_unix(note.origin.file.stat().st_mtime)
    return record


def _record_of_file(note: MarkdownNote, keys: dict[str, Any]) -> ImportRecord:
    heading = parse.derive_title(note.body) if note.body.startswith(("# ", "#\xa0")) else ""
    file_name = "" if commit_checks.has_secret_name(note.position) else posixpath.basename(note.stem)
    keys["title"] = keys.get("title") or keys.get("name") or heading or file_name
    keys["gist"] = keys.get("gist") or keys.pop("description", "")
    record = records.record(note.position, keys | {"content": note.body})
    inline_tags = _INLINE_TAG.findall(_CODE.sub(" ", note.body))
    record.fields["tags"] = parse.as_list("tags", record.fields.get("tags", []) + inline_tags)
    record.fields["source_id"] = keys.get("id")
    record.origin = note.origin
    record.path = _path_in_store(note)
    record.id = layout.derived_id("note", note.folder_in_store, note.origin.name)
    return record


def _path_in_store(note: MarkdownNote) -> str:
    """Empty if some system could not hold that name."""
    names = [name.lstrip(".") for name in note.origin.name.split("/")]
    names[-1] = posixpath.splitext(names[-1])[0] + ".md"
    path = "/".join([note.folder_in_store, *names])
    if len(path) > _LONGEST_PATH or any(map(portable_names.fault_in, names)):
        return ""
    return path if export_format.can_write(path, "memory") else ""


def _with_usual_fields(given: dict[str, Any]) -> dict[str, Any]:
    """Take up what other tools say under other keys, and set aside a date that is none, such as a template's."""
    keys = dict(given)
    nested = records.usual_keys(keys["metadata"]) if isinstance(keys.get("metadata"), dict) else {}
    for key in ("tags", *DATE_KEYS):
        keys[key] = keys.get(key) or nested.get(key)
    keys["category"] = keys.get("category") or keys.pop("type", None) or nested.get("type")
    for key in DATE_KEYS:
        try:
            keys[key] = records.as_date(key, keys[key])
        except KcpgitError:
            keys[f"source_{key}"] = keys.pop(key)
    return keys


def _without_brackets(name: str) -> str:
    link = _WIKI_LINK.search(name)
    return link[1] if link else name


def _links_in(note: MarkdownNote) -> list[str]:
    """The names of the notes that it links to, outside code."""
    prose = f"{_CODE.sub(' ', note.body)} {note.keys}"
    wiki_links = [name.strip().removesuffix(".md") for name in _WIKI_LINK.findall(prose)]
    return wiki_links + [note.linked_note(link) for link in FILE_LINK.finditer(prose)]


def _other_names(keys: dict[str, Any]) -> list[str]:
    names = [keys.get("name"), keys.get("permalink"), keys.get("title"), *parse.as_list("aliases", keys.get("aliases"))]
    return [name for name in names if name and isinstance(name, str)]
