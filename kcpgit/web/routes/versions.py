"""Earlier versions, deleted memories, and bringing either back. An agent's name stands for its page."""

from dataclasses import asdict
from typing import Any

from starlette.responses import Response

from kcpgit.errors import NotFoundError
from kcpgit.git.log import LogEntry
from kcpgit.store import Store
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall
from kcpgit.web.paging import Paging
from kcpgit.web.replies import memory_json

RECENT_COMMITS = 50


def commits(backend: Backend, call: ApiCall) -> Response:
    """The commits that changed a memory, newest first, each with its diff."""
    paging = Paging(call, default_limit=10)
    entries = backend.store.versions(call.name, paging.needed)
    shown = []
    for entry in paging.cut(entries):
        action = entry.changes[0]["action"] if len(entry.changes) == 1 else "moved"
        shown.append(asdict(entry) | {"action": action})
    return paging.reply(shown, len(entries))


def uncommitted(backend: Backend, call: ApiCall) -> list[dict[str, Any]]:
    return backend.store.uncommitted_versions(call.name)


def restore(backend: Backend, call: ApiCall) -> dict[str, Any]:
    return memory_json(backend.store.restore(call.name, call.fields({"at": str}).get("at")))


def deleted(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """What the last `commits` deleted, whether there are `more` commits, and the text that is on no branch."""
    store = backend.store
    most = call.number("commits", RECENT_COMMITS)
    log = store.log(limit=most + 1)
    return {"deleted": deletions_in(store, log[:most]), "more": len(log) > most, "lost": store.lost()}


def deletions_in(store: Store, log: list[LogEntry]) -> list[dict[str, str]]:
    """The memories that these commits deleted, and that have not come back under any name."""
    deletions: dict[str, dict[str, str]] = {}
    for entry in log:
        for change in entry.changes:
            if change["action"] == "deleted" and change["id"]:
                deletions.setdefault(change["id"], change | {"date": entry.date, "author": entry.author})
    with store.snapshot():
        return [deletion for id, deletion in deletions.items() if not _exists(store, id)]


def _exists(store: Store, id: str) -> bool:
    try:
        store.get(id)
    except NotFoundError:
        return False
    return True
