"""Tools on past sessions. They cover this project alone, whatever else the user has scanned."""

from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field

from kcpgit.mcp.memory_tools import MOST_RESULTS, Json, Limit

if TYPE_CHECKING:
    from kcpgit.store import Store

_ENTRY_CHARS = 1500
_MATCH_CHARS = 20_000


def history_search(
    store: "Store",
    query: str,
    limit: Limit = 10,
    project: str | None = None,
    agent: str | None = None,
    host: str | None = None,
    category: str | None = None,
    since: str | None = None,
    before: str | None = None,
) -> list[Json]:
    """Search what agents and subagents said and ran in past sessions here."""
    from kcpgit.history import search

    search.scan(store.checkout)
    filters: Json = dict(project=project, agent=agent, host=host, category=category, since=since, before=before)  # noqa: C408
    return [_filled(hit) for hit in search.search(store.checkout, query, min(limit, MOST_RESULTS), **filters)]


def history_get(store: "Store", id: str, limit: Limit = 20, offset: Annotated[int, Field(ge=0)] = 0) -> Json:
    """Read a past session by its id, or from the id of a history_search hit on."""
    from kcpgit.history import search

    search.scan(store.checkout)
    session = search.show(store.checkout, id, min(limit, MOST_RESULTS), offset)
    return session | {"entries": [_entry(entry, entry["id"] == session["match"]) for entry in session["entries"]]}


def history_stats(store: "Store", since: str | None = None) -> Json:
    """Count memories, sessions, turns and tools used."""
    from kcpgit.history import search, stats

    search.scan(store.checkout)
    memories = store.recent(None, since=since) if store.exists else []
    return stats.collect(store.checkout, memories, since=since)


def _entry(entry: Json, is_match: bool) -> Json:
    text, most = entry["text"], _MATCH_CHARS if is_match else _ENTRY_CHARS
    if len(text) > most:
        advice = "" if is_match else "; call history_get with this entry's id"
        text = f"{text[: most // 2]}\n[{len(text) - most} characters left out{advice}]\n{text[-most // 2 :]}"
    return _filled({key: entry[key] for key in ("id", "ts", "category", "tool", "exit")}) | {"text": text}


def _filled(fields: dict[str, Any]) -> Json:
    return {key: value for key, value in fields.items() if value not in ("", None)}
