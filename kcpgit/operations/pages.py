"""The pages that an agent is given, with the trust of each entry."""

import os
from typing import Any

from kcpgit import cache, places
from kcpgit.errors import ChangedError, KcpgitError
from kcpgit.git import file_history
from kcpgit.git.repo import Repo
from kcpgit.memory import layout, page_entries
from kcpgit.memory.model import Memory
from kcpgit.memory.page_entries import AgentPage, PageEntry, ParsedEntry
from kcpgit.operations.indexing import with_catalog
from kcpgit.operations.workspace import Workspace
from kcpgit.search import listings
from kcpgit.search.catalog import Catalog
from kcpgit.search.source import Source


def read(workspace: Workspace, agent: str) -> list[AgentPage]:
    """The project's page for this agent, and then those of the other stores."""

    def answer(catalog: Catalog) -> list[AgentPage]:
        notes_by_file: dict[tuple[Source, str], list[Memory]] = {}
        for number, note in listings.numbered_page_items(catalog, agent):
            file = catalog.source_of(number), catalog.column("file")[number]
            notes_by_file.setdefault(file, []).append(note)
        return [_page(workspace, source, name, notes) for (source, name), notes in notes_by_file.items()]

    return with_catalog(workspace, answer)


def line_ages(workspace: Workspace, page: AgentPage) -> dict[str, int]:
    """For each committed line of the page, stripped, a number that is higher the longer ago it was written."""
    other = places.enclosing(page.file) if page.store_label else None
    if other is None:
        return file_history.line_ages(workspace.repo, page.file)
    return file_history.line_ages(Repo(other), os.path.relpath(page.file, other.root).replace(os.sep, "/"))


def _page(workspace: Workspace, source: Source, name: str, notes: list[Memory]) -> AgentPage:
    """`notes` are those that a reader may see: not deleted, and not held back by `sync.review`."""
    path = notes[0].path
    page = AgentPage(path, [], source.store_label)
    if page.store_label:
        page.file = str(workspace.holder_of(notes[0]).root / path)
    try:
        page.entries = page_entries.linked(_parsed(workspace, source, name, notes[0]))
    except (KcpgitError, OSError):  # It has changed since it was indexed.
        return page

    visible = {note.id: note for note in notes}
    kept: set[PageEntry] = set()
    for entry in page.entries:
        if entry.parent and not entry.parent.is_heading and entry.parent not in kept:
            continue  # Without its parent it would seem to belong to the entry before.
        memory = visible.get(entry.id) if entry.is_note else _if_admitted(source, Memory(entry.id, path, kind="bullet"))
        if memory:
            entry.trust = memory.trust
            entry.correction_on = memory.correction_on
            entry.stale_reason = memory.stale_reason
            kept.add(entry)

    above_kept = {above for entry in kept for above in entry.with_ancestors()}
    for heading in above_kept - kept:
        heading.text = "#" * max(1, len(heading.text) - len(heading.text.lstrip("#"))) + " …\n"
    page.keep(above_kept)
    return page


def _parsed(workspace: Workspace, source: Source, name: str, note: Memory) -> list[ParsedEntry]:
    """Cached, since looking for secrets would add a third to the time that each subagent takes to start."""

    def parse(_: cache.Sources) -> list[tuple[Any, ...]]:
        from kcpgit.memory import page_reading  # It loads YAML and the secret patterns.

        data = source.read(name)
        if layout.version_of(data) != note.version:
            raise ChangedError(f"{note.path} has just changed; read it again.")
        return [tuple(entry) for entry in page_reading.entries(note.path, data)]

    own_name = os.path.join("pages", layout.derived_id(note.source + note.link, note.path))
    return [ParsedEntry(*fields) for fields in cache.get(workspace.optional_checkout, own_name, parse, note.version)]


def _if_admitted(source: Source, memory: Memory) -> Memory | None:
    source.label(memory)
    return memory if source.admits(memory) else None
