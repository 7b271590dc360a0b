"""What an import would change in a store, worked out before anything is written."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.importers import pages
from kcpgit.importers.matching import Match, Matcher, folded
from kcpgit.importers.source import LINK_KEYS, Record, Source
from kcpgit.memory import export_format, layout, parse, write
from kcpgit.memory.model import Memory


@dataclass
class Plan:
    held: dict[str, bytes]
    """The store's files as they are."""
    changes: dict[str, bytes | None] = field(default_factory=dict)
    """New contents by path; None deletes."""
    items: list[dict[str, str]] = field(default_factory=list)
    """For each memory, page or manifest: its `action`, `id`, `title` and `path`."""
    redacted: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)

    def put(self, path: str, data: bytes | None, id: str = "", title: str = "", *, kept: bool = False) -> None:
        if data == self.held.get(path):
            action = "kept" if kept else "unchanged"
        else:
            action = "deleted" if data is None else "updated" if path in self.held else "added"
            self.changes[path] = data
        self.items.append({"action": action, "id": id, "title": title or path.partition("/")[2], "path": path})


class _Links:
    """Turns the source's names for its records into ids in the store."""

    def __init__(self, matched: list[tuple[Record, str]], stored: dict[str, Memory]) -> None:
        self._stored = stored
        # Of two records with one name, the one whose surest name it is wins, then the earlier.
        ranked = [(rank, name, id) for record, id in matched for rank, name in enumerate(record.names)]
        ranked.sort(key=lambda entry: entry[0])
        self._exact = {name: id for _, name, id in reversed(ranked)}
        self._loose = {folded(name): id for name, id in self._exact.items()}

    def of(self, match: Match, key: str) -> list[str]:
        """A link to nothing is dropped, unless it is in an export of ours, which comes back as it was."""
        names = getattr(match.draft.memory, key)
        if match.record.path:
            return [self._exact.get(name, name) for name in names]
        ids = (self._find(name, match.record) for name in names)
        return [id for id in dict.fromkeys(ids) if id and id != match.id]

    def _find(self, name: str, record: Record) -> str | None:
        if name in self._exact:
            return self._exact[name]
        if stored := self._stored.get(folded(name)):
            return stored.id
        file_name = name.rpartition("/")[2] if record.file_date else name
        return self._loose.get(folded(name)) or self._loose.get(folded(file_name))


def plan_for(source: Source, records: Iterable[Record], held: dict[str, bytes], *, replace: bool) -> Plan:
    """`records` are the source's own, perhaps behind a progress bar. Bad ones join its problems."""
    plan, stored = Plan(held), list(_readable(held))
    if replace and source.whole:  # Every file goes back where it was, whichever memory is there now.
        unreadable = {path: held[path] for path in held.keys() - {memory.path for memory in stored}}
        matcher = Matcher(source.records, unreadable, [], replace)
    else:
        matcher = Matcher(source.records, held, stored, replace)
    matched = []
    for record in records:
        with source.reading(record.position):
            matched.append((record, matcher.match(record).id))
    links = _Links(matched, matcher.stored)
    for match in matcher.matches.values():
        _put_memory(plan, match, {key: links.of(match, key) for key in LINK_KEYS})
    for path, data in source.files.items():
        with source.reading(path):
            _put_file(plan, path, data, replace)
    if replace:
        _delete_the_rest(plan, stored, source.whole)
    return plan


def _readable(held: dict[str, bytes]) -> Iterator[Memory]:
    """A file that cannot be read is never rewritten or deleted."""
    for path, data in held.items():
        if export_format.part_of(path) == "memory":
            with contextlib.suppress(KcpgitError):
                yield parse.parse(path, data)


def _put_memory(plan: Plan, match: Match, links: dict[str, list[str]]) -> None:
    record, new, stored = match.record, match.draft.memory, match.stored
    wanted: dict[str, Any] = {}
    if stored and match.how != "write":
        data, present = plan.held[match.path], stored
        if match.how == "join":
            lists = links | {"tags": new.tags}
            wanted = {key: list(dict.fromkeys(getattr(stored, key) + more)) for key, more in lists.items()}
    else:
        data, present = match.draft.data, new if match.path == new.path else parse.parse(match.path, match.draft.data)
        wanted = links | {"id": match.id, "agent": new.agent}  # Both can come from a path that it does not get.
        if stored and not record.fields.get("created"):
            wanted["created"] = stored.created
    if changed := {key: value for key, value in wanted.items() if value != getattr(present, key)}:
        data = write.edited(data, changed)
    if not stored and match.id != record.id:
        plan.notices.append(f"Gave {record.position} the id {match.id}, as {record.id} says something else.")
    plan.redacted.update(match.draft.redacted)
    plan.put(match.path, data, match.id, present.title, kept=match.how == "keep")


def _put_file(plan: Plan, path: str, data: bytes, replace: bool) -> None:
    data, kinds = export_format.redacted(data)
    plan.redacted.update(kinds)
    stored = None if replace else plan.held.get(path)
    if layout.kind_of(path) == "page":
        plan.put(path, pages.joined(path, stored or b"", data))
    else:
        plan.put(path, stored or data, kept=stored not in (None, data))


def _delete_the_rest(plan: Plan, stored: list[Memory], files_too: bool) -> None:
    staying = {item["path"] for item in plan.items}
    for memory in stored:
        if memory.path not in staying:
            plan.put(memory.path, None, memory.id, memory.title)
    for path in plan.held:
        if files_too and path not in staying and export_format.part_of(path) == "file":
            plan.put(path, None)
