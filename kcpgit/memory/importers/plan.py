"""What an import would change in a store. Distinct records never overwrite each other, and a rerun adds nothing."""

import contextlib
import unicodedata
from dataclasses import dataclass, field
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.memory import export_format, layout, parse, write
from kcpgit.memory.importers import drafts, pages
from kcpgit.memory.importers.drafts import Draft
from kcpgit.memory.importers.source import LINK_KEYS, Record, Source
from kcpgit.memory.likeness import fingerprint
from kcpgit.memory.model import Memory


@dataclass
class Plan:
    changes: dict[str, bytes | None] = field(default_factory=dict)
    """New contents by path; None deletes."""
    items: list[dict[str, str]] = field(default_factory=list)
    """For each memory, page or manifest: its `action`, `id`, `title` and `path`."""
    redacted: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


@dataclass
class _Place:
    """Where a record goes."""

    record: Record
    draft: Draft
    id: str
    path: str
    how: str
    """`write` its own file, `join` its tags and links to the memory there, or `keep` that memory as it is."""


class Planner:
    def __init__(self, source: Source, held: dict[str, bytes], *, replace: bool) -> None:
        self._source, self._held, self._replace = source, held, replace
        self._plan = Plan()
        self._stored = _readable(held)
        self._paths = {_folded(path) for path in held}
        staying = self._stored
        if replace and source.whole:  # Every file goes back where it was, whatever is there now.
            self._paths -= {_folded(memory.path) for memory in self._stored}
            staying = []
        self._by_id = {memory.id.casefold(): memory for memory in staying}
        self._by_text: dict[str, list[Memory]] = {}
        for memory in staying:
            self._by_text.setdefault(fingerprint(memory.content), []).append(memory)
        self._wanted_ids = {record.id.casefold() for record in source.records}
        self._places: dict[str, _Place] = {}
        self._ids_by_name: dict[str, str] = {}

    def place(self, record: Record) -> None:
        """Choose a record's id and path. A bad record joins the source's problems."""
        with self._source.reading(record.position):
            draft = drafts.draft(record)
            place = self._free_place(record, draft)
            self._places.setdefault(place.id.casefold(), place)
            self._paths.add(_folded(place.path))
            self._plan.redacted += draft.redacted
            for rank, name in enumerate(record.names):
                if not rank and place.id == record.id:
                    self._ids_by_name[name] = place.id
                self._ids_by_name.setdefault(name, place.id)

    def finish(self) -> Plan:
        folded = {_folded(name): id for name, id in reversed(self._ids_by_name.items())}
        for place in self._places.values():
            links = {key: self._links(place, key, folded) for key in LINK_KEYS}
            self._note(place.path, self._data(place, links), place.id, place.draft.memory.title, place.how == "keep")
        for path, data in self._source.files.items():
            with self._source.reading(path):
                self._take_file(path, data)
        if self._replace:
            self._delete_the_rest()
        self._plan.redacted = list(dict.fromkeys(self._plan.redacted))
        return self._plan

    def _free_place(self, record: Record, draft: Draft) -> _Place:
        """Try the record's own id, then ids made from what it says, until one is free or is this same memory."""
        id = record.id
        while True:
            earlier, stored = self._places.get(id.casefold()), self._by_id.get(id.casefold())
            if earlier and _fields(earlier.draft.memory, record) == _fields(draft.memory, record):
                if record.path in ("", earlier.record.path):
                    return earlier
            elif not earlier and stored and (how := self._same_memory(record, draft, stored)):
                return _Place(record, draft, id if how == "write" else stored.id, stored.path, how)
            elif not earlier and not stored:
                break
            id = layout.derived_id(id, drafts.said(draft.memory))
        if twin := self._twin(record, draft.memory):
            return _Place(record, draft, twin.id, twin.path, "join")
        if id != record.id:
            self._plan.notices.append(f"{record.position} is saved as {id}: a different memory has the id {record.id}.")
        return _Place(record, draft, id, self._free_path(id, draft.memory), "write")

    def _same_memory(self, record: Record, draft: Draft, stored: Memory) -> str | None:
        """What to do with the stored memory of the same id. None if it is another one, or if both have changed."""
        new = draft.memory
        if _fields(new, record) == _fields(stored, record):
            return "write" if self._replace else "join"
        if self._replace:
            return "write"
        if imported := record.lasting and drafts.hash_in(self._held[stored.path]):
            if imported == drafts.said(new):
                return "join" if imported == drafts.said(stored) else "keep"
            if _age(new)[1] and _age(new) < _age(stored):
                return "keep"
            return "write" if imported == drafts.said(stored) else None
        if record.fields.get("created") and new.created == stored.created and _age(new) != _age(stored):
            return "write" if _age(new) > _age(stored) else "keep"
        return "join" if new.content == stored.content else None

    def _twin(self, record: Record, new: Memory) -> Memory | None:
        """A stored memory that says the same under another id, and that no other record stands for."""
        if not self._by_text:
            return None
        for stored in self._by_text.get(fingerprint(new.content), []):
            taken = stored.id.casefold() in self._places or stored.id.casefold() in self._wanted_ids
            titles = {fingerprint(title) for title in (stored.title, new.title)}
            alike = len(titles) == 1 or any(m.title == parse.derive_title(m.content) for m in (stored, new))
            if not taken and alike and (stored.kind, stored.project) == (new.kind, new.project):
                return stored
        return None

    def _free_path(self, id: str, memory: Memory) -> str:
        path, suffix = memory.path, id
        while _folded(path) in self._paths:
            path = layout.new_path(suffix, memory.title, memory.created or "undated", memory.kind)
            suffix = layout.derived_id(suffix)
        return path

    def _links(self, place: _Place, key: str, folded: dict[str, str]) -> list[str]:
        """A link to nothing is dropped, unless it is in an export of ours, which comes back as it was."""
        ids = []
        for name in getattr(place.draft.memory, key):
            known = name if place.record.path or name.casefold() in self._by_id else None
            by_file_name = folded.get(_folded(name.rpartition("/")[2])) if place.record.file_date else None
            ids.append(self._ids_by_name.get(name) or known or folded.get(_folded(name)) or by_file_name)
        return [id for id in dict.fromkeys(ids) if id and (id != place.id or place.record.path)]

    def _data(self, place: _Place, links: dict[str, list[str]]) -> bytes:
        if place.how == "keep":
            return self._held[place.path]
        new, data = place.draft.memory, place.draft.data
        wanted: dict[str, Any] = dict(links)
        if place.how == "join":
            data, old = self._held[place.path], self._by_id[place.id.casefold()]
            wanted = {key: _joined(getattr(old, key), more) for key, more in (links | {"tags": new.tags}).items()}
        else:
            old = new if place.path == new.path else parse.parse(place.path, data)
            wanted["id"] = place.id
            if (stored := self._by_id.get(place.id.casefold())) and not place.record.fields.get("created"):
                wanted["created"] = stored.created
        changed = {key: value for key, value in wanted.items() if value != getattr(old, key)}
        return write.edited(data, changed) if changed else data

    def _take_file(self, path: str, data: bytes) -> None:
        data, kinds = export_format.redacted(data)
        self._plan.redacted += kinds
        is_page = layout.kind_of(path) == "page"
        if is_page:
            parse.bullets(path, data)
        kept = False
        if (old := self._held.get(path)) is not None and not self._replace:
            data, kept = (pages.joined(path, old, data), False) if is_page else (old, data != old)
        self._note(path, data, "", path.partition("/")[2], kept)

    def _delete_the_rest(self) -> None:
        staying = {item["path"] for item in self._plan.items}
        for memory in self._stored:
            if memory.path not in staying:
                self._note(memory.path, None, memory.id, memory.title)
        for path in self._held:
            if self._source.whole and path not in staying and export_format.part_of(path) == "file":
                self._note(path, None, "", path.partition("/")[2])

    def _note(self, path: str, data: bytes | None, id: str, title: str, kept: bool = False) -> None:
        if data == self._held.get(path):
            action = "kept" if kept else "unchanged"
        else:
            action = "deleted" if data is None else "updated" if path in self._held else "added"
            self._plan.changes[path] = data
        self._plan.items.append({"action": action, "id": id, "title": title, "path": path})


def _readable(held: dict[str, bytes]) -> list[Memory]:
    """A file that cannot be read is never rewritten or deleted."""
    memories = []
    for path, data in held.items():
        if export_format.part_of(path) == "memory":
            with contextlib.suppress(KcpgitError):
                memories.append(parse.parse(path, data))
    return memories


def _fields(memory: Memory, record: Record) -> dict[str, Any]:
    """What is compared to tell whether two versions differ. A date counts only if the record gave it."""
    aside = ["id", "path", "version", *LINK_KEYS, *([] if record.fields.get("created") else ["created", "updated"])]
    return {key: value for key, value in vars(memory).items() if key not in aside} | {"tags": set(memory.tags)}


def _age(memory: Memory) -> tuple[str, bool]:
    return memory.updated or memory.created, bool(memory.updated)


def _joined(first: list[str], second: list[str]) -> list[str]:
    return list(dict.fromkeys(first + second))


def _folded(name: str) -> str:
    """Some file systems tell neither case nor the forms of an accent apart."""
    return unicodedata.normalize("NFC", name).casefold()
