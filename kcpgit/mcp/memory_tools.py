"""Tools that read and write memories. A docstring here is sent to the model in every session, so each is short."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.mcp import limits, results
from kcpgit.mcp.arguments import MOST_RESULTS, Json, Limit, Words, named
from kcpgit.memory import layout

if TYPE_CHECKING:
    from kcpgit.store import Store


def memory_add(
    store: "Store",
    content: str,
    title: str | None = None,
    category: Annotated[str | None, Field(description="decision, bugfix, convention, todo, note, or any")] = None,
    tags: Words = None,
    project: str | None = None,
    agent: str | None = None,
    paths: Annotated[Words, Field(description="Files or globs it is about")] = None,
    triggers: Annotated[Words, Field(description="Error text that it fixes")] = None,
    warn: Annotated[Words, Field(description="Commands to stop once, to show this")] = None,
    related_ids: Words = None,
    supersedes: Annotated[Words, Field(description="Ids it replaces")] = None,
    personal: Annotated[bool, Field(description="Save for this user in all projects")] = False,
    to: Annotated[str | None, Field(description="A linked store's name")] = None,
) -> Json:
    """Save a confirmed fix, decision or convention for later sessions and the team. <private>text</private> is
    dropped."""
    if personal and to:
        raise KcpgitError("Give either `personal` or `to`.")
    home = store.linked_personal() if personal else store
    if to:
        home = store.linked(to)
    limits.spare_rules(home, [*map(home.get, supersedes or []), *home.same_as(content)])
    fields = named(title=title, category=category, tags=tags, project=project, agent=agent, paths=paths)
    fields |= named(triggers=triggers, warn=warn, related=related_ids, supersedes=supersedes)
    return results.saved(home.add(content, **fields))


def memory_search(
    store: "Store",
    query: str,
    limit: Limit = 10,
    category: str | None = None,
    tags: Words = None,
    project: str | None = None,
    agent: str | None = None,
    since: Annotated[str | None, Field(description="ISO date, or an age: 1h, 7d, 3mo")] = None,
    after: str | None = None,
    before: str | None = None,
) -> list[Json]:
    """Search project memory in plain words, before debugging or deciding. Gives gists; memory_get gives full text."""
    filters = named(category=category, tags=tags, project=project, agent=agent, since=since or after, before=before)
    most = min(limit, MOST_RESULTS)
    found = store.search(query, most, **filters) if query.strip() else store.recent(most, **filters)
    return [results.gist(memory) for memory in found]


def memory_get(store: "Store", ids: Words = None, id: str | None = None) -> list[Json]:
    """Read memories in full, by `ids` or one `id`."""
    wanted = dict.fromkeys(ids or [])
    if id:
        wanted[id] = None
    if not 0 < len(wanted) <= MOST_RESULTS:
        raise KcpgitError(f"Give from 1 to {MOST_RESULTS} `ids`, as memory_search lists them.")
    found, failures = [], []
    for one_id in wanted:
        try:
            memory = store.get(one_id)
            found.append(results.whole(memory, store.related(memory)))
        except KcpgitError as error:
            failures.append(str(error))
    if not found:
        raise NotFoundError(failures[0])
    if failures:
        found[-1]["notices"] = failures  # Every entry of the list stays a memory, as callers expect.
    return found


def memory_recent(
    store: "Store",
    limit: Limit = 10,
    category: str | None = None,
    tags: Words = None,
    project: str | None = None,
    since: str | None = None,
) -> list[Json]:
    """List the newest memories."""
    filters = named(category=category, tags=tags, project=project, since=since)
    return [results.gist(memory) for memory in store.recent(min(limit, MOST_RESULTS), **filters)]


def memory_timeline(store: "Store", id: str, window: Annotated[int, Field(ge=0)] = 3) -> list[Json]:
    """List the `window` memories saved before and after one."""
    most = min(window, MOST_RESULTS // 2)
    return [results.gist(memory) for memory in store.timeline(id, most, most)]


def memory_update(
    store: "Store",
    id: str,
    content: str | None = None,
    title: str | None = None,
    category: str | None = None,
    tags: Words = None,
    project: str | None = None,
    paths: Words = None,
    triggers: Words = None,
    warn: Words = None,
    related_ids: Words = None,
    status: Literal["open", "done"] | None = None,
    pinned: bool | None = None,
    confirm: Annotated[bool, Field(description="It still holds: clear its stale mark")] = False,
) -> Json:
    """Change a memory. What you do not name stays; a list replaces the old list."""
    fields = named(title=title, category=category, tags=tags, project=project, paths=paths, triggers=triggers)
    fields |= named(warn=warn, related=related_ids, status=status, pinned=pinned)
    if content is not None or fields:
        limits.spare_rules(store, [store.get(id)])
    elif not confirm:
        raise KcpgitError("Name what to change, such as `content` or `tags`.")
    return results.saved(store.update(id, content, confirm=confirm, **fields))


def memory_delete(store: "Store", id: str) -> Json:
    """Delete a memory. Git keeps its history."""
    limits.spare_rules(store, [store.get(id)])
    return results.saved(store.delete(id))


def memory_context(
    store: "Store", agent: str | None = None, query: str | None = None, budget: Limit | None = None
) -> str:
    """What to know before starting: pins, todos and notes on `query`, within `budget` characters."""
    from kcpgit.context import start

    return start.build(store, agent=agent, budget=budget, query=query).text or "There are no memories yet."


def agent_memory(
    store: "Store", agent: str | None = None, content: str | None = None, section: str | None = None
) -> object:
    """Read an agent's MEMORY.md, or add the bullet `content` under the heading `section`. No `agent` lists them."""
    if agent is None and content is not None:
        raise KcpgitError("Add `agent`, the name of the agent whose MEMORY.md gets this bullet.")
    if agent is None:
        return store.agents()
    if content is None:
        from kcpgit.memory.redact import redact

        return redact(store.agent_page(agent), keep_harmless=True).text
    committed = store.note(agent, content, section)
    page = layout.find_page(store.root, agent)
    commit = "" if store.writes_to else committed.commit
    return {"agent": agent, "path": page} | results.notices(committed.notices, commit)
