"""Each agent's MEMORY.md, and what an agent is told."""

import textwrap
from typing import Any

from starlette.responses import Response

from kcpgit.context import start
from kcpgit.memory import frontmatter, layout, page_entries, page_reading, parse
from kcpgit.memory.blocks import BOTH_KEPT_NOTE, BlockKind, split_blocks
from kcpgit.memory.model import Memory
from kcpgit.memory.page_entries import PageEntry
from kcpgit.memory.redact import redact
from kcpgit.store import Store
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall
from kcpgit.web.markdown import to_html
from kcpgit.web.paging import Paging
from kcpgit.web.replies import JsonReply, memory_json


def list_agents(backend: Backend, call: ApiCall) -> Response:
    paging = Paging(call)
    agents = backend.store.agents()
    problems = backend.store.problems()
    shown = [agent | {"unreadable": problems.get(agent["path"], "")} for agent in paging.cut(agents)]
    return paging.reply(shown, len(agents), exact=True)


def show_agent(backend: Backend, call: ApiCall) -> dict[str, Any]:
    store = backend.store
    page = store.agent_page(call.name)
    path = layout.find_page(store.root, call.name)
    masked = redact(page, keep_harmless=True).text
    return {
        "name": call.name,
        "path": path,
        "content": masked,
        "html": to_html(frontmatter.split(masked).body),
        "entries": _entries(store, call.name, path, page.encode("utf-8", "replace")),
        "conflicts": [conflict.to_json() for conflict in store.conflicts(path)],
    }


def add_note(backend: Backend, call: ApiCall) -> Response:
    """`note` is null if the page said that already, or if the change waits for git."""
    store = backend.store
    fields = call.fields({"content": str, "section": str})
    earlier = {note.id for note in store.page_items(call.name)}
    committed = store.note(call.name, fields.get("content", ""), fields.get("section"))
    added = [memory_json(note) for note in store.page_items(call.name) if note.id not in earlier]
    reply = {"commit": committed.commit, "waiting": committed.waiting, "notices": committed.notices}
    if not added:
        return JsonReply(reply | {"note": None})
    return JsonReply(reply | {"note": added[0]}, 201)


def show_context(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """What `kcpgit context --agent NAME` prints."""
    built = start.build(backend.store, call.text("agent") or None)
    return built.to_json() | {"characters": len(built.text), "budget": built.budget}


def _entries(store: Store, agent: str, path: str, page: bytes) -> list[dict[str, Any]]:
    """The page's blocks in their order. A table is one entry, since a row means nothing without its header."""
    notes = {note.id: note for note in parse.read_redacted(path, page)}
    labelled = {note.id: note for note in store.page_items(agent) if note.path == path}
    described = []
    for entry in page_entries.linked(page_reading.entries(path, page)):
        is_in_table = entry.parent is not None and _kind_of(entry.parent) == "row"
        if _kind_of(entry) != "comment" and not is_in_table:
            described.append(_describe(entry, labelled.get(entry.id) or notes.get(entry.id)))
    return described


def _describe(entry: PageEntry, note: Memory | None) -> dict[str, Any]:
    text = _text_of(entry)
    kind = _kind_of(entry)
    if kind == "row":
        text += "".join(map(_text_of, entry.children))
        note = None
    parent_bullets = [above for above in entry.with_ancestors() - {entry} if _kind_of(above) == "bullet"]
    return {
        "id": entry.id,
        "kind": kind,
        "depth": len(parent_bullets),
        "html": to_html(text),
        "section": _title(text) if entry.is_heading else "",
        "note": note and memory_json(note),
    }


def _text_of(entry: PageEntry) -> str:
    return textwrap.dedent(BOTH_KEPT_NOTE.sub("", entry.text).lstrip("\n"))


def _kind_of(entry: PageEntry) -> BlockKind:
    blocks = split_blocks(_text_of(entry))
    return blocks[0].kind if blocks else "comment"


def _title(heading: str) -> str:
    return heading.partition("\n")[0].strip("# \t")
