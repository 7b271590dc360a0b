"""What agents did: this machine's sessions, and teammates' digests."""

from typing import Any

from starlette.responses import Response

from kcpgit.history import categories
from kcpgit.history.digests.reading import failure_count
from kcpgit.history.index import search, sessions
from kcpgit.history.index.scanning import scan
from kcpgit.memory.model import Memory
from kcpgit.store import Store
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall
from kcpgit.web.paging import Paging

_FILTERS = ("project", "agent", "since", "before")
_ENTRY_FILTERS = (*_FILTERS, "host", "category", "kind", "session")

Row = dict[str, Any]


def search_history(backend: Backend, call: ApiCall) -> Response:
    checkout = backend.checkout
    paging = Paging(call)
    scan(checkout)
    filters: dict[str, Any] = {key: call.text(key) for key in _ENTRY_FILTERS}
    hits = search.search(checkout, call.text("q"), paging.needed, failed=call.flag("failed"), **filters)
    shown = [categories.for_json(hit, filters["category"]) for hit in paging.cut(hits)]
    return paging.reply(shown, len(hits))


def list_sessions(backend: Backend, call: ApiCall) -> Response:
    """This machine's sessions and those known only by their digest, newest first. With `q`, those whose digest fits."""
    store = backend.store
    paging = Paging(call)
    filters: dict[str, Any] = {key: call.text(key) for key in _FILTERS}
    host = call.text("host")
    query = call.text("q")
    scan(store.checkout)
    local = sessions.newest(store.checkout, sessions.MOST_ROWS, host=host, **filters)
    failures = sessions.failure_counts(store.checkout)
    rows = {row["id"]: row | {"local": True, "digest": None, "failures": failures[row["id"]]} for row in local}

    if query:
        digests = store.search(query, None, kind="session", **filters)
    else:
        digests = store.recent(None, kind="session", **filters)
    with_digest = []
    for digest in digests:
        id = digest.session or digest.id
        if id in rows or not host:
            row = rows.setdefault(id, _from_digest(digest))
            row["digest"] = {"id": digest.id, "title": digest.title, "gist": digest.gist, "path": digest.path}
            with_digest.append(row)

    listed = with_digest if query else sorted(rows.values(), key=lambda row: str(row["ended"]), reverse=True)
    if call.flag("failed"):
        listed = [row for row in listed if row["failures"]]
    return paging.reply(_with_authors(store, list(paging.cut(listed))), len(listed))


def show_session(backend: Backend, call: ApiCall) -> Row:
    checkout = backend.checkout
    paging = Paging(call, default_limit=200)
    scan(checkout)
    return sessions.show(checkout, call.name, paging.limit, paging.offset, only_failures=bool(call.flag("failed")))


def _from_digest(digest: Memory) -> Row:
    row = {key: getattr(digest, key) for key in ("title", "agent", "author", "project", "branch")}
    return row | {
        "id": digest.session or digest.id,
        "started": digest.created,
        "ended": digest.updated or digest.created,
        "local": False,
        "failures": failure_count(digest),
    }


def _with_authors(store: Store, rows: list[Row]) -> list[Row]:
    """A digest does not say whose session it was, but git does."""
    unnamed = [row for row in rows if not row["local"] and not row["author"]]
    authors = store.authors([row["digest"]["path"] for row in unnamed])
    for row in unnamed:
        row["author"] = authors.get(row["digest"]["path"], "")
    return rows
