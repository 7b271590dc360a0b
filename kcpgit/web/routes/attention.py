"""What `tidy` and `suggest` list, settling it, and taking that back."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from starlette.responses import Response

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError
from kcpgit.history.suggestions.suggestion import Suggestion
from kcpgit.memory import layout
from kcpgit.memory.model import Memory
from kcpgit.tidy.concerns import HEADINGS, Action, Concern, Verb
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall
from kcpgit.web.markdown import below_title, to_html
from kcpgit.web.paging import Paging
from kcpgit.web.replies import memory_json, settled_json
from kcpgit.web.routes import memories, versions

T = TypeVar("T")


def concerns(backend: Backend, call: ApiCall) -> list[dict[str, Any]]:
    """A group for each kind that has any, the worst first, with its first `limit` items."""
    limit = call.number("limit", 10)
    by_kind = defaultdict(list)
    for concern in backend.slow_store.tidy():
        by_kind[concern.kind].append(concern)
    groups = []
    for kind, found in by_kind.items():
        items = list(map(_concern_json, found[:limit]))
        groups.append({"kind": kind.value, "heading": HEADINGS[kind], "total": len(found), "items": items})
    return groups


def settle(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """Do one of a concern's actions. `versions` has those of the memories that the user saw, by id."""
    store = backend.slow_store
    types: dict[str, type] = {"verb": str, "targets": list, "content": str, "versions": dict}
    fields = call.fields(types, ignored=("label", "loses", "command"))
    if fields.get("verb") not in list(Verb) or not isinstance(fields.get("targets"), list):
        raise KcpgitError("That is no action; send the `verb` and the `targets` of one that /api/tidy lists.")
    for id, version in fields.get("versions", {}).items():
        if store.get(id).version != version:
            raise ChangedError(f"{id} has changed since it was shown; read it again, and then decide.")
    action = Action(Verb(fields["verb"]), tuple(fields["targets"]))
    return settled_json(backend, store.settle(action, fields.get("content")))


def list_settled(backend: Backend, call: ApiCall) -> list[dict[str, str]]:
    """What this run of the viewer can still undo, newest first."""
    listed = reversed(list(backend.undoable.items()))
    return [{"undo": token, "summary": done.summary, "date": done.date} for token, done in listed]


def undo(backend: Backend, call: ApiCall) -> dict[str, Any]:
    done = backend.undoable.get(call.name)
    if done is None:
        raise NotFoundError("That is undone already, or the viewer was restarted; see the memory's history.")
    notices = done.undo()
    backend.undoable.pop(call.name, None)
    return {"summary": f"Undone: {done.summary}", "notices": notices}


def suggestions(backend: Backend, call: ApiCall) -> Response:
    paging = Paging(call, default_limit=10)
    found = backend.slow_store.suggestions(None)
    return paging.reply(list(map(_suggestion_json, paging.cut(found))), len(found), exact=True)


def save_suggestion(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """The body's fields replace those of the draft. In other words it may not count as kept, so it is dismissed too."""
    store = backend.slow_store
    suggestion = store.suggestion(call.name)
    fields = _draft(suggestion) | call.fields(memories.WRITABLE)
    memories.require_known_links(store, fields)
    saved = store.add(fields.pop("content"), **fields)
    store.dismiss(suggestion.id)

    def undo_saving() -> list[str]:
        if saved.action == "added":
            undone = store.delete(saved.id, expect_version=saved.version)
        else:
            undone = store.restore(saved.id)
        store.dismiss(suggestion.id, undo=True)
        return undone.notices

    summary = f"Saved “{saved.title}”"
    token = backend.offer_undo(summary, undo_saving)
    return {"summary": summary, "id": saved.id, "notices": saved.notices, "undo": token}


def dismiss_suggestion(backend: Backend, call: ApiCall) -> dict[str, Any]:
    store = backend.slow_store
    suggestion = store.dismiss(call.name)

    def list_again() -> list[str]:
        store.dismiss(suggestion.id, undo=True)
        return []

    summary = f"Dismissed “{suggestion.title}”"
    return {"summary": summary, "notices": [], "undo": backend.offer_undo(summary, list_again)}


def summary(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """For programs: `status`, and a `total` and a page of `items` for each of six lists. The page does not use it."""
    store = backend.slow_store
    paging = Paging(call, default_limit=10)
    status = store.status()
    everything = store.recent(None)
    by_path = {memory.path: _brief(memory) for memory in everything if memory.path in status["conflicts"]}

    def listing(items: Sequence[T], describe: Callable[[T], object]) -> dict[str, Any]:
        return {"total": len(items), "items": list(map(describe, paging.cut(items)))}

    def conflict(path: str) -> dict[str, Any]:
        return {"path": path, "agent": layout.agent_of(path), "memory": by_path.get(path)}

    unusable = status["held"] | status["unreadable"]
    unreviewed = []
    if status["remote"]:  # Otherwise there is nowhere to review anything.
        notes = everything + store.recent(None, kind="bullet")
        unreviewed = [note for note in notes if note.trust != "reviewed" and not note.store_label]
    return {
        "status": status,
        "conflicts": listing(status["conflicts"], conflict),
        "unusable": listing(list(unusable), lambda path: {"path": path, "reason": unusable[path]}),
        "stale": listing([memory for memory in everything if memory.stale], _brief),
        "duplicates": listing(store.near_duplicates(), lambda pair: list(map(_brief, pair))),
        "unreviewed": listing(unreviewed, _brief),
        "deleted": listing(versions.deletions_in(store, store.log(limit=versions.RECENT_COMMITS)), dict),
    }


def _concern_json(concern: Concern) -> dict[str, Any]:
    shown = [memory_json(memory) | {"html": below_title(memory)} for memory in concern.memories]
    agent = layout.agent_of(concern.path) if layout.kind_of(concern.path) == "page" else ""
    return concern.to_json() | {"memories": shown, "agent": agent}


def _suggestion_json(suggestion: Suggestion) -> dict[str, Any]:
    return suggestion.to_json() | {"draft": _draft(suggestion), "html": to_html(suggestion.summary)}


def _draft(suggestion: Suggestion) -> dict[str, Any]:
    return {"content": suggestion.content, **suggestion.fields}


def _brief(memory: Memory) -> dict[str, Any]:
    return memory_json(memory, content=False)
