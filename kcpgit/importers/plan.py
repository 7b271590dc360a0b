"""What an import would change in a store, worked out before anything is written."""

import contextlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from kcpgit.errors import KcpgitError
from kcpgit.importers import pages
from kcpgit.importers.matching import Matcher, Outcome, RecordMatch, folded
from kcpgit.importers.source import ImportRecord, ImportSource
from kcpgit.memory import export_format, layout, parse, write
from kcpgit.memory.hidden_text import keep_hidden
from kcpgit.memory.model import LINK_KEYS, RULE_KEYS, Memory

# What a team adds to a memory here, and a newer version of its note does not take away.
_ADDED_HERE = ("pinned", "paths", "triggers", *RULE_KEYS)


@dataclass
class Plan:
    held: dict[str, bytes]
    """The store's files as they are."""
    changes: dict[str, bytes | None] = field(default_factory=dict)
    """New contents by path; None deletes."""
    items: list[dict[str, str]] = field(default_factory=list)
    """For each memory, page or manifest: its `action`, `id`, `title` and `path`."""
    ids_of_files: dict[str, str] = field(default_factory=dict)
    """The memory that each note's file has become."""
    redacted: set[str] = field(default_factory=set)
    notices: list[str] = field(default_factory=list)

    def put(self, path: str, data: bytes | None, id: str = "", title: str = "", *, kept: bool = False) -> None:
        if data == self.held.get(path):
            action = "kept" if kept else "unchanged"
        elif data is None:
            action = "deleted"
        elif path in self.held:
            action = "updated"
        else:
            action = "added"
        if action not in ("kept", "unchanged"):
            self.changes[path] = data
        self.items.append({"action": action, "id": id, "title": title or path.partition("/")[2], "path": path})


def plan_for(
    source: ImportSource,
    records: Iterable[ImportRecord],
    held: dict[str, bytes],
    known_files: dict[str, str],
    *,
    replace: bool,
) -> Plan:
    """`records` are the source's own, perhaps behind a progress bar. Bad ones join its problems."""
    plan = Plan(held)
    stored = list(_readable(held))
    if replace and source.whole:  # Every file goes back where it was, whichever memory is there now.
        unreadable = {path: held[path] for path in held.keys() - {memory.path for memory in stored}}
        matcher = Matcher(source.records, unreadable, [], known_files, replace)
    else:
        matcher = Matcher(source.records, held, stored, known_files, replace)
    matched = []
    for record in records:
        with source.reading(record.position):
            matched.append((record, matcher.match(record)))
    links = _LinkResolver(matched, matcher.stored)
    for match in matcher.matches.values():
        with source.reading(match.record.position):
            _put_memory(plan, match, {key: links.ids(match, key) for key in LINK_KEYS})
    notes = {record.origin.file: match for record, match in matched if record.origin}
    plan.ids_of_files = {str(file): match.id for file, match in notes.items()}
    _put_files(plan, source, {file: match.path for file, match in notes.items()}, replace)
    if replace:
        _delete_the_rest(plan, stored, source.whole)
    return plan


class _LinkResolver:
    """Turns the source's names for its records into ids in the store."""

    def __init__(self, matched: list[tuple[ImportRecord, RecordMatch]], stored: dict[str, Memory]) -> None:
        self._stored = stored
        self._exact: dict[str, str] = {}
        # Of two records with one name, the one whose surest name it is wins, then the earlier.
        ranked = [(rank, name, match.id) for record, match in matched for rank, name in enumerate(record.names)]
        for _, name, id in sorted(ranked, key=lambda entry: entry[0]):
            self._exact.setdefault(name, id)
        self._loose = {folded(name): id for name, id in reversed(self._exact.items())}

    def ids(self, match: RecordMatch, key: str) -> list[str]:
        """A link to nothing is dropped, unless it is in an export of ours, which comes back as it was."""
        names = getattr(match.draft.memory, key)
        if match.record.is_exported:
            return [self._exact.get(name, name) for name in names]
        found = (self._find(name, match.record) for name in names)
        return [id for id in dict.fromkeys(found) if id and id != match.id]

    def _find(self, name: str, record: ImportRecord) -> str | None:
        if name in self._exact:
            return self._exact[name]
        if folded(name) in self._stored:
            return self._stored[folded(name)].id
        if folded(name) in self._loose or record.origin is None:
            return self._loose.get(folded(name))
        return self._loose.get(folded(name.rpartition("/")[2]))  # A note is also known by its file's name alone.


def _readable(held: dict[str, bytes]) -> Iterator[Memory]:
    """Masked, as the records are. A file that cannot be read is never rewritten or deleted."""
    for path, data in held.items():
        if export_format.part_of(path) == "memory":
            with contextlib.suppress(KcpgitError):
                yield from parse.read_redacted(path, data)


def _put_memory(plan: Plan, match: RecordMatch, links: dict[str, list[str]]) -> None:
    wanted: dict[str, Any] = {}
    if match.stored is None or match.outcome is Outcome.WRITE:
        data = match.draft.data
        wanted = _fields_of_new_version(match, links)
    else:
        data = plan.held[match.path]
    if match.stored and match.outcome is Outcome.JOIN:
        for key, more in (links | {"tags": match.draft.memory.tags}).items():
            wanted[key] = list(dict.fromkeys(getattr(match.stored, key) + more))
    present = _memory_in(match, data)
    if changed := {key: value for key, value in wanted.items() if value != getattr(present, key)}:
        data = write.edited(data, changed)
    if match.stored and match.outcome is Outcome.WRITE:
        data = keep_hidden(plan.held[match.path], data)
    if match.stored is None and match.id != match.record.id:
        record = match.record
        plan.notices.append(f"Gave {record.position} the id {match.id}, as {record.id} says something else.")
    plan.redacted.update(match.draft.redacted)
    plan.put(match.path, data, match.id, present.title, kept=match.outcome is Outcome.KEEP)


def _memory_in(match: RecordMatch, data: bytes) -> Memory:
    """Parsing is most of an import's time, so a file is not parsed twice."""
    if match.stored and data is not match.draft.data:
        return match.stored
    if match.path == match.draft.memory.path:
        return match.draft.memory
    return parse.parse(match.path, data)


def _fields_of_new_version(match: RecordMatch, links: dict[str, list[str]]) -> dict[str, Any]:
    given = match.record.fields
    # The id and the agent can come from a path that the file does not get.
    fields: dict[str, Any] = links | {"id": match.id, "agent": match.draft.memory.agent}
    if match.stored and not given.get("created"):
        fields["created"] = match.stored.created
    if match.stored and match.record.origin:
        fields |= {key: getattr(match.stored, key) for key in _ADDED_HERE if key not in given}
    return fields


def _put_files(plan: Plan, source: ImportSource, note_paths: dict[Path, str], replace: bool) -> None:
    """Pages and manifests. An agent's page can come twice, from its shared and its local memory."""
    before = {} if replace else plan.held
    contents: dict[str, bytes] = {}
    for page in source.pages:
        with source.reading(page.path):
            incoming = _without_secrets(plan, pages.with_links_to_store(page, note_paths))
            stored = contents.get(page.path) or before.get(page.path, b"")
            contents[page.path] = pages.joined(
                page.path, pages.with_edits(stored, incoming, page.former_lines), incoming
            )
    for path, data in contents.items():
        plan.put(path, data)
    for path, data in source.files.items():
        with source.reading(path):
            incoming = _without_secrets(plan, data)
            stored = before.get(path, b"")
            if layout.kind_of(path) == "page":
                plan.put(path, pages.joined(path, stored, incoming))
            else:
                plan.put(path, stored or incoming, kept=stored not in (b"", incoming))


def _without_secrets(plan: Plan, data: bytes) -> bytes:
    data, kinds = export_format.redacted(data)
    plan.redacted.update(kinds)
    return data


def _delete_the_rest(plan: Plan, stored: list[Memory], files_too: bool) -> None:
    staying = {item["path"] for item in plan.items}
    for memory in stored:
        if memory.path not in staying:
            plan.put(memory.path, None, memory.id, memory.title)
    for path in plan.held:
        if files_too and path not in staying and export_format.part_of(path) == "file":
            plan.put(path, None)
