"""Folders of markdown: Obsidian, basic-memory, Claude Code's memory, kimi-memory's git folder, or a kcpgit store."""

import contextlib
import posixpath
import re
import unicodedata
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.importers import fields, json_records
from kcpgit.importers.source import LINK_KEYS, Record, Source
from kcpgit.memory import dates, export_format, frontmatter, layout, parse
from kcpgit.memory.model import DATE_KEYS
from kcpgit.places import STORE

SUFFIXES = (".md", ".markdown")

_AGENT_FOLDERS = ("agent-memory", "agent-memory-local")
_CODE = re.compile(r"^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]+`", re.DOTALL | re.MULTILINE)
_WIKI_LINK = re.compile(r"\[\[([^\[\]\n|#\\]{1,300})[^\[\]\n]{0,300}\]\]")
_FILE_LINK = re.compile(r"\[([^\[\]\n]{0,300})\]\(<?([^():#<>\n]{1,300}\.md)(?:#[^()\n]{0,200})?>?\)")
_INLINE_TAG = re.compile(r"(?<!\S)#(?![\d_/-]+(?!\w))(?![0-9a-fA-F]{6}\b)(\w[\w/-]{0,60})")


def read(path: Path) -> Source:
    folders = _folders_meant(path)
    if _is_store(folders[0]):
        return _read_store(folders[0])
    root = path if path.is_dir() else path.parent
    everything = [file for folder in folders for file in export_format.walk(folder)] if path.is_dir() else [path]
    found = [file for file in everything if file.suffix.lower() in SUFFIXES]
    if not found:
        raise KcpgitError("it holds no markdown notes; name the folder that does")
    kimi = [file for file in found if file.parent == root / "memories"]
    is_kimi = any(b"related_uuids" in export_format.read_capped(file) for file in kimi[:20])
    source = Source("kimi-memory folder" if is_kimi else "notes")
    agents = {file.parent: agent for file in found if (agent := _agent_of(file, root))}
    listed: dict[Path, tuple[str, str]] = {}
    # A MEMORY.md comes first, as it has the titles of the files that it lists.
    for file in sorted(kimi if is_kimi else found, key=lambda file: file.name != "MEMORY.md"):
        with source.reading(file.relative_to(root).as_posix()):
            _read_file(source, file, root, agents.get(file.parent, ""), listed)
    return source


def _is_store(folder: Path) -> bool:
    config = folder / "config.yaml"
    if folder.name != STORE or folder.is_symlink() or config.is_symlink() or not config.is_file():
        return False
    return b"format" in export_format.read_capped(config)


def _read_store(folder: Path) -> Source:
    document = export_format.document(export_format.store_files(folder))
    source = json_records.read_value(document)
    source.kind = "kcpgit store"
    source.problems += [{"position": entry["path"], "reason": entry["reason"]} for entry in document["skipped"]]
    return source


def _folders_meant(path: Path) -> list[Path]:
    """Of a project, or its `.claude`, only the memory is meant: the rest is code and prompts."""
    claude = path if path.name == ".claude" else path / ".claude"
    agents = [folder for name in _AGENT_FOLDERS if (folder := claude / name).is_dir() and folder.resolve() == folder]
    if (path / ".obsidian").is_dir():
        return [path, *agents]
    return agents or [path / STORE if _is_store(path / STORE) else path]


def _agent_of(file: Path, root: Path) -> str:
    """The agent whose folder holds `file`. Claude Code's auto-memory is in a folder `memory`, and is nobody's own."""
    has_page = file.name == "MEMORY.md" and file.parent.parent == root and file.parent.name != "memory"
    return file.parent.name if has_page or file.parent.parent.name in _AGENT_FOLDERS else ""


def _read_file(source: Source, file: Path, root: Path, agent: str, listed: dict[Path, tuple[str, str]]) -> None:
    try:
        data = export_format.read_capped(file)
    except OSError as error:
        raise KcpgitError(f"it cannot be read ({error.strerror})") from None
    parts = parse.parts_of(data)
    body = parse.tidy(parts.body)
    if file.name == "MEMORY.md":
        source.kind = "Claude Code memory"
        if agent:
            _take_index(file, body, listed)
            # The files that it links to become memories of their own, under other names.
            text = files.decode(data)
            source.files[layout.page_path(agent)] = text.encode(_FILE_LINK.sub(r"\1", text.text))
            return
        body = _take_index(file, body, listed)
    keys = fields.usual_keys(frontmatter.load_header(parts.header)) if parts.header.strip() else {}
    if body or (keys and file.name != "MEMORY.md" and "uuid" not in keys):
        keys |= {key: value for key, value in parse.raw_fields(parts.header).items() if key in ("title", "tags")}
        source.records.append(_record(file, root, keys | ({"agent": agent} if agent else {}), body, listed))


def _take_index(file: Path, body: str, listed: dict[Path, tuple[str, str]]) -> str:
    """Note the title and hook of each `- [Title](file.md) — hook`, and give back what else the page says."""
    rest = []
    for line in body.split("\n"):
        link = _FILE_LINK.match(line.lstrip("-*+ "))
        if link and (target := file.parent / unquote(link[2])).parent == file.parent and target.is_file():
            listed[target] = (link[1], link.string[link.end() :].strip(" —–-:"))
        else:
            rest.append(line)
    return "\n".join(rest) if any(line.strip()[:1] not in ("", "#") for line in rest) else ""


def _record(file: Path, root: Path, keys: dict[str, Any], body: str, listed: dict[Path, tuple[str, str]]) -> Record:
    relative = unicodedata.normalize("NFC", file.relative_to(root).as_posix())
    stem = posixpath.splitext(relative)[0]
    _lift(keys)
    if "uuid" not in keys:
        title, hook = listed.get(file, ("", ""))
        heading = parse.derive_title(body) if body.startswith("# ") else ""
        keys["title"] = keys.get("title") or title or keys.get("name") or heading or posixpath.basename(stem)
        keys["gist"] = keys.get("gist") or keys.pop("description", "") or hook
        keys |= {"summary": hook} if hook != keys["gist"] and "summary" not in keys else {}
    record = fields.record(relative, keys | {"content": body})
    for key in LINK_KEYS:
        record.fields[key] = [(_WIKI_LINK.findall(name) or [name])[0] for name in record.fields.get(key, [])]
    prose = _CODE.sub(" ", body)
    record.fields["related"] += _links(f"{prose} {keys}", posixpath.dirname(relative))
    if "uuid" not in keys:
        record.id = layout.derived_id("note", str(file))
        record.fields["source_id"] = keys.get("id")
        record.fields["tags"] = parse.as_list("tags", record.fields.get("tags", []) + _INLINE_TAG.findall(prose))
    others = [keys.get(key) for key in ("name", "permalink", "title")] + parse.as_list("aliases", keys.get("aliases"))
    record.names += [stem, posixpath.basename(stem), *(name for name in others if name and isinstance(name, str))]
    record.lasting, record.file_date = True, dates.from_unix(file.stat().st_mtime)
    return record


def _lift(keys: dict[str, Any]) -> None:
    """Take up what other tools say under other keys, and set aside a date that is none, such as a template's."""
    nested = fields.usual_keys(keys["metadata"]) if isinstance(keys.get("metadata"), dict) else {}
    for key in ("tags", *DATE_KEYS):
        keys[key] = keys.get(key) or nested.get(key)
    keys["category"] = keys.get("category") or keys.pop("type", None) or nested.get("type")
    for key in DATE_KEYS:
        with contextlib.suppress(KcpgitError):
            keys[key] = fields.date(key, keys[key])
            continue
        keys[f"source_{key}"] = keys.pop(key)


def _links(text: str, folder: str) -> list[str]:
    paths = [posixpath.normpath(posixpath.join(folder, unquote(link[1]))) for link in _FILE_LINK.findall(text)]
    return [name.strip().removesuffix(".md") for name in _WIKI_LINK.findall(text) + paths]
