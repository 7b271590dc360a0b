"""Tools on past sessions and commits. They cover this project alone, whatever else the user has scanned."""

from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import Field

from kcpgit.errors import NotFoundError
from kcpgit.history import categories
from kcpgit.mcp.arguments import MOST_RESULTS, Json, Limit, Words
from kcpgit.mcp.results import gist

if TYPE_CHECKING:
    from kcpgit.store import Store

_ENTRY_CHARS = 1500
_MATCH_CHARS = 20_000


def history_search(
    store: "Store",
    query: str,
    kind: Literal["commit", "why"] | None = None,
    paths: Annotated[Words, Field(description="Prefer commits to these files")] = None,
    limit: Limit = 10,
    project: str | None = None,
    agent: str | None = None,
    host: str | None = None,
    category: str | None = None,
    since: str | None = None,
    before: str | None = None,
) -> list[Json]:
    """Search past sessions here, or with `kind` commit, git commits. With `kind` why, `query` is FILE[:START-END], and
    it gives the memories and commits behind that code."""
    from kcpgit.history.index import scanning, search

    limit = min(limit, MOST_RESULTS)
    filters: Json = {"project": project, "agent": agent, "host": host, "since": since, "before": before}
    if kind == "why":
        return _why(store, query, limit)
    if search.wants_commits(kind, paths):
        commits = store.search_commits(query, limit, paths=paths or (), category=category, **filters)
        return list(map(_without_empty, commits))
    scanning.scan(store.checkout)
    matches = search.search(store.checkout, query, limit, category=category, **filters)
    return [_without_empty(categories.for_json(match, category)) for match in matches]


def history_get(store: "Store", id: str, limit: Limit = 20, offset: Annotated[int, Field(ge=0)] = 0) -> Json:
    """Read a past session or a commit by its id, or from the id of a history_search hit on."""
    from kcpgit.history.commits.messages import may_be_hash
    from kcpgit.history.index import scanning, sessions

    scanning.scan(store.checkout)
    try:
        session = sessions.show(store.checkout, id, min(limit, MOST_RESULTS), offset)
    except NotFoundError:
        if store.checkout is None or not may_be_hash(id):
            raise
        return _without_empty(store.commit_details(id))
    return session | {"entries": [_entry(entry, entry["id"] == session["match"]) for entry in session["entries"]]}


def history_stats(store: "Store", since: str | None = None) -> Json:
    """Count memories, sessions, turns and tools used."""
    from kcpgit.history import stats
    from kcpgit.history.index import scanning

    scanning.scan(store.checkout)
    memories = store.recent(None, since=since) if store.has_memory else []
    return stats.collect(store.checkout, memories, since=since)


def _why(store: "Store", target: str, limit: int) -> list[Json]:
    """One list, as for a search: memories, then digests, then commits."""
    found = store.why(target, limit)
    notes = [{"kind": note.kind} | gist(note) for note in (*found.memories, *found.digests)]
    notices = [{"kind": "notice", "text": notice} for notice in found.notices]
    return [*notes, *map(_without_empty, found.commits), *notices]


def _entry(entry: Json, is_match: bool) -> Json:
    if is_match:
        text = _shortened(entry["text"], _MATCH_CHARS, advice="")
    else:
        text = _shortened(entry["text"], _ENTRY_CHARS, advice="; call history_get with this entry's id")
    entry = categories.for_json(entry)
    return _without_empty({key: entry[key] for key in ("id", "ts", "category", "tool", "exit")}) | {"text": text}


def _shortened(text: str, limit: int, advice: str) -> str:
    if len(text) <= limit:
        return text
    half = limit // 2
    return f"{text[:half]}\n[{len(text) - limit} characters left out{advice}]\n{text[-half:]}"


def _without_empty(fields: dict[str, Any]) -> Json:
    return {key: value for key, value in fields.items() if value not in ("", None, [])}
