"""Reading and writing memories."""

import contextlib
from typing import Any

from starlette.responses import Response

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError, UnreadableError
from kcpgit.history import given
from kcpgit.memory import losses, parse
from kcpgit.memory.merge.edits import EditConflictError
from kcpgit.memory.model import LIST_KEYS, TEXT_KEYS, Memory, SavedEdit
from kcpgit.store import Store
from kcpgit.web.backend import Backend
from kcpgit.web.highlights import highlights
from kcpgit.web.inputs import ApiCall, typed_fields
from kcpgit.web.markdown import below_title, to_html
from kcpgit.web.paging import Paging
from kcpgit.web.replies import JsonReply, memory_json

WRITABLE: dict[str, type] = {
    **dict.fromkeys(("content", *TEXT_KEYS), str),
    **dict.fromkeys((*LIST_KEYS, "related_ids"), list),
    "pinned": bool,
}
_READ_ONLY = {"html", "links", "highlights", "given", "conflicts", *vars(SavedEdit("", ""))}
"""They are ignored, so that a client can send back an object that it fetched."""
_DEFAULT_FACETS = 200


def list_memories(backend: Backend, call: ApiCall) -> Response:
    """The best matches for `q`, or without it the newest memories. With `id`, that one memory or none."""
    store = backend.store
    paging = Paging(call)
    query = call.text("q")
    with_content = call.flag("content") is not False

    def matches(text: str) -> list[tuple[int, int]]:
        return store.matched_words(query, text) if query else []

    with store.snapshot():
        if call.text("id"):
            found = _with_id(store, call.text("id"))
            shown = paging.cut(found)
            known = len(found)
        elif query:
            found = [hit for hit in store.search(query, paging.needed, **call.filters()) if hit.kind != "file"]
            shown = paging.cut(found)
            known = len(found)
        else:
            shown = store.recent(paging.limit, paging.offset, **call.filters())
            known = store.count(**call.filters())
        items = [memory_json(memory, with_content) | {"highlights": highlights(memory, matches)} for memory in shown]
    return paging.reply(items, known, exact=not query)


def facets(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """The commonest values of each filter."""
    limit = call.number("limit", _DEFAULT_FACETS)
    found = {}
    for key, counts in backend.store.facets().items():
        found[key] = [{"name": name, "count": count} for name, count in counts.items()][:limit]
    found["tags"] = found.pop("tag")
    return found


def show(backend: Backend, call: ApiCall) -> dict[str, Any]:
    store = backend.store
    with store.snapshot():
        memory = store.get(call.name)
        links = _links(store, memory)
    use = given.use_by_memory(store.checkout).get(memory.id, given.MemoryUse())
    conflicts = []
    own_source = "personal" if store.is_personal else "project"
    is_own = memory.source == own_source if store.exists else memory.link == store.writes_to
    if is_own and memory.kind != "bullet":
        conflicts = store.conflicts(memory.path)
    return memory_json(memory) | {
        "html": below_title(memory),
        "links": links,
        "given": {"times": use.times_given, "last": use.last_given},
        "conflicts": [conflict.to_json() for conflict in conflicts],
    }


def preview(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """How a draft would look, and the pins and rules that would go with the memories that it supersedes."""
    draft = _as_memory(call.fields(WRITABLE))
    lost = []
    for id in draft.supersedes:
        with contextlib.suppress(KcpgitError):  # The id may be half typed.
            older = backend.store.get(id)
            if loses := losses.lost_with(older, draft):
                lost.append({"id": older.id, "title": older.title, "loses": loses})
    return {"html": to_html(draft.content), "losses": lost}


def add(backend: Backend, call: ApiCall) -> Response:
    fields = call.fields(WRITABLE, _READ_ONLY)
    require_known_links(backend.store, fields)
    saved = backend.store.add(fields.pop("content", ""), **fields)
    return JsonReply(memory_json(saved), 201 if saved.action == "added" else 200)


def update(backend: Backend, call: ApiCall) -> Response:
    """With `base` the edit is merged into the file as it is now. With `version` any change since refuses it."""
    store = backend.store
    fields = call.fields(WRITABLE | {"version": str, "base": dict}, _READ_ONLY)
    version = fields.pop("version", None)
    base = _as_memory(fields.pop("base") | {"id": call.name}) if "base" in fields else None
    earlier = base or store.get(call.name)
    require_known_links(store, fields, already_linked=earlier.related + earlier.supersedes)
    try:
        return JsonReply(memory_json(store.update(earlier.id, expect_version=version, base=base, **fields)))
    except EditConflictError as error:
        facts = {"current": memory_json(error.current), "ours": error.ours, "theirs": error.theirs}
        return JsonReply({"error": str(error), **facts}, 409)
    except ChangedError as error:
        return JsonReply({"error": str(error), "current": memory_json(store.get(earlier.id))}, 409)
    except UnreadableError as error:
        return JsonReply({"error": str(error), "unreadable": earlier.path}, 409)


def delete(backend: Backend, call: ApiCall) -> dict[str, Any]:
    return memory_json(backend.store.delete(call.name, expect_version=call.text("version") or None))


def require_known_links(store: Store, fields: dict[str, Any], already_linked: list[str] | None = None) -> None:
    """An unknown id in the body is a bad request. The store's 404 would say that the address is wrong."""
    for key in ("related", "related_ids", "supersedes"):
        for id in set(parse.as_list(key, fields.get(key, []))).difference(already_linked or []):
            try:
                store.get(id)
            except NotFoundError as error:
                raise KcpgitError(str(error)) from None


def _with_id(store: Store, id: str) -> list[Memory]:
    try:
        return [store.get(id)]
    except NotFoundError:
        return []


def _as_memory(given: dict[str, Any]) -> Memory:
    fields = typed_fields(given, WRITABLE | dict.fromkeys(("id", "path", "source"), str))
    if "related_ids" in fields:
        fields["related"] = fields.pop("related_ids")
    for key in fields.keys() & LIST_KEYS:
        fields[key] = parse.as_list(key, fields[key])
    return Memory(fields.pop("id", ""), fields.pop("path", ""), **fields)


def _links(store: Store, memory: Memory) -> list[dict[str, Any]]:
    """Its relations in both directions. `memory` is null for a link that leads nowhere."""
    ids_by_relation = {
        "superseded by": memory.superseded_by,
        "supersedes": memory.supersedes,
        "related": memory.related,
        "links here": [other.id for other in store.referrers(memory.id)],
    }
    links: dict[str, dict[str, Any]] = {}
    for relation, ids in ids_by_relation.items():
        for id in ids:
            link: dict[str, Any] = {"relation": relation, "id": id, "memory": None}
            with contextlib.suppress(KcpgitError):
                other = store.get(id)
                link |= {"id": other.id, "memory": memory_json(other, content=False)}
            links.setdefault(link["id"], link)
    return list(links.values())
