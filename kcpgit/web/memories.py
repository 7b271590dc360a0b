"""Routes that read and write memories."""

import contextlib
from collections.abc import Iterator
from dataclasses import fields
from typing import Any

from starlette.responses import Response

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError
from kcpgit.memory.model import LIST_KEYS, TEXT_KEYS, Memory, Saved
from kcpgit.store import Store
from kcpgit.web.highlights import highlights
from kcpgit.web.inputs import Call
from kcpgit.web.markdown import to_html
from kcpgit.web.paging import Page
from kcpgit.web.replies import Json

_WRITABLE: dict[str, type] = {
    **dict.fromkeys(("content", *TEXT_KEYS), str),
    **dict.fromkeys((*LIST_KEYS, "related_ids"), list),
    "pinned": bool,
}
# So that a client can send back an object that it fetched.
_READ_ONLY = frozenset(field.name for field in fields(Saved)) | {"html", "links", "highlights"}
_MOST_FACETS = 200


def list_memories(store: Store, call: Call) -> Response:
    """The best matches for `q`, or without it the newest memories. With `id`, that one memory or none."""
    page, query, filters = Page.asked(call), call.text("q"), call.filters()
    if id := call.text("id"):
        found = _with_id(store, id)
        shown, known = page.cut(found), len(found)
    elif query:
        found = [hit for hit in store.search(query, page.needed, **filters) if hit.kind != "file"]
        shown, known = page.cut(found), len(found)
    else:
        shown, known = store.recent(page.limit, page.offset, **filters), store.count(**filters)

    def listed(memory: Memory) -> dict[str, Any]:
        marked = highlights(memory, lambda text: store.matched_words(query, text) if query else [])
        return as_json(memory, content=call.flag("content") is not False) | {"highlights": marked}

    return page.reply([listed(memory) for memory in shown], known, exact=not query)


def _with_id(store: Store, id: str) -> list[Memory]:
    try:
        return [store.get(id)]
    except NotFoundError:
        return []


def facets(store: Store, call: Call) -> dict[str, Any]:
    """The commonest values of each filter."""
    return {
        "tags" if key == "tag" else key: [{"name": n, "count": c} for n, c in list(counts.items())[:_MOST_FACETS]]
        for key, counts in store.facets().items()
    }


def show(store: Store, call: Call) -> dict[str, Any]:
    memory = store.get(call.name)
    heading, _, rest = memory.content.partition("\n")
    repeats_title = heading.startswith("#") and heading.lstrip("#").strip() == memory.title
    return as_json(memory) | {
        "html": to_html(rest if repeats_title else memory.content),
        "links": _links(store, memory),
    }


def preview(store: Store, call: Call) -> dict[str, str]:
    return {"html": to_html(call.fields({"content": str}).get("content", ""))}


def add(store: Store, call: Call) -> Response:
    given = call.fields(_WRITABLE, _READ_ONLY)
    with _links_are_input():
        saved = store.add(given.pop("content", ""), **given)
    return Json(as_json(saved), 201 if saved.action == "added" else 200)


def update(store: Store, call: Call) -> Response:
    given = call.fields(_WRITABLE | {"version": str}, _READ_ONLY)
    id, version = store.get(call.name).id, given.pop("version", None)
    try:
        with _links_are_input():
            return Json(as_json(store.update(id, expect_version=version, **given)))
    except ChangedError as error:
        return Json({"error": str(error), "current": as_json(store.get(id))}, 409)


def delete(store: Store, call: Call) -> dict[str, Any]:
    return as_json(store.delete(call.name, expect_version=call.text("version") or None))


def as_json(memory: Memory, content: bool = True) -> dict[str, Any]:
    return memory.to_json(content=content) | {"related_ids": memory.related}


def _links(store: Store, memory: Memory) -> list[dict[str, Any]]:
    """Its relations in both directions. `memory` is null for a link that leads nowhere."""
    named = [
        *(("superseded by", id) for id in memory.superseded_by),
        *(("supersedes", id) for id in memory.supersedes),
        *(("related", id) for id in memory.related),
        *(("links here", other.id) for other in store.referrers(memory.id)),
    ]
    links: dict[str, dict[str, Any]] = {}
    for relation, id in named:
        link: dict[str, Any] = {"relation": relation, "id": id, "memory": None}
        with contextlib.suppress(KcpgitError):
            other = store.get(id)
            link |= {"id": other.id, "memory": as_json(other, content=False)}
        links.setdefault(link["id"], link)
    return list(links.values())


@contextlib.contextmanager
def _links_are_input() -> Iterator[None]:
    """An unknown id in the body is a bad request; a 404 would say that the address is wrong."""
    try:
        yield
    except NotFoundError as error:
        raise KcpgitError(str(error)) from None
