"""Routes for what agents did: sessions, history search and statistics."""

from collections import Counter
from datetime import UTC, datetime, timedelta
from typing import Any

from starlette.responses import Response

from kcpgit.history import categories, stats
from kcpgit.history.index import database, search, sessions
from kcpgit.history.index.scanning import scan
from kcpgit.memory.model import Memory
from kcpgit.store import Store
from kcpgit.web.inputs import Call
from kcpgit.web.paging import Page

_FILTERS = ("project", "agent", "host", "since", "before")
_DAILY = ("memories", "sessions", "commands", "failed_commands", "lines_kept", "lines_removed")


def search_history(store: Store, call: Call) -> Response:
    page = Page.asked(call)
    scan(store.checkout)
    filters: dict[str, Any] = {key: call.text(key) for key in (*_FILTERS, "category", "kind", "session")}
    hits = search.search(store.checkout, call.text("q"), page.needed, **filters)
    hits = [categories.for_json(hit, filters["category"]) for hit in hits]
    return page.reply(page.cut(hits), len(hits))


def list_sessions(store: Store, call: Call) -> Response:
    """This machine's sessions, and those known only by the digest that came through git, newest first."""
    page = Page.asked(call)
    scan(store.checkout)
    filters: dict[str, Any] = {key: call.text(key) for key in _FILTERS}
    host = filters.pop("host")
    digests = store.recent(None, kind="session", **filters)
    by_session = {digest.session: digest for digest in digests}
    local = sessions.newest(store.checkout, page.needed + len(digests), host=host, **filters)
    rows = [session | {"local": True, "digest": _brief(by_session.get(session["id"]))} for session in local]
    known = {session["id"] for session in local}
    rows += [_from_digest(digest) for digest in digests if digest.session not in known and not host]
    rows.sort(key=lambda row: str(row["ended"]), reverse=True)
    return page.reply(page.cut(rows), len(rows))


def show_session(store: Store, call: Call) -> dict[str, Any]:
    page = Page.asked(call, default=200)
    scan(store.checkout)
    return sessions.show(store.checkout, call.name, page.limit, page.offset)


def statistics(store: Store, call: Call) -> dict[str, Any]:
    """What `kcpgit stats` gives for the last `days` days, with a row for each of those days. Days are UTC."""
    today = datetime.now(UTC).date()
    days = [(today - timedelta(days=back)).isoformat() for back in reversed(range(call.number("days", 30, 1, 366)))]
    scan(store.checkout)
    memories = store.recent(None)
    totals = stats.collect(store.checkout, memories, since=days[0])
    counts = _command_counts(store, days[0])
    counts["sessions"].update(totals["by_day"])
    counts["memories"].update(memory.created[:10] for memory in memories)
    return totals | {"days": [{"day": day} | {key: counts[key][day] for key in _DAILY} for day in days]}


def _command_counts(store: Store, since: str) -> dict[str, Counter[str]]:
    counts: dict[str, Counter[str]] = {key: Counter() for key in _DAILY}
    with database.opened(store.checkout) as index:
        commands = [event for event in stats.logged(index, False, {"since": since}) if event["category"] == "command"]
    for event in commands:
        day, printed = event["ts"][:10], int(event.get("original_lines", 0))
        kept = min(printed, event.get("filtered_lines", printed))
        counts["commands"][day] += 1
        counts["failed_commands"][day] += bool(event["exit"] or event["error"])
        counts["lines_kept"][day] += kept
        counts["lines_removed"][day] += printed - kept
    return counts


def _brief(digest: Memory | None) -> dict[str, str] | None:
    return None if digest is None else {"id": digest.id, "title": digest.title, "gist": digest.gist}


def _from_digest(digest: Memory) -> dict[str, Any]:
    named = {key: getattr(digest, key) for key in ("title", "agent", "author", "project", "branch")}
    times = {"started": digest.created, "ended": digest.updated or digest.created}
    return named | times | {"id": digest.session or digest.id, "local": False, "digest": _brief(digest)}
