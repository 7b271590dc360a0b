"""What an agent is told when it starts: what always matters, and a brief map of the rest."""

import functools
from collections.abc import Collection, Iterable, Sequence
from typing import Any

from kcpgit.context import branch_work, listing, notes, wording
from kcpgit.context.fitting import UNLIMITED, Context, Section, fit, size
from kcpgit.context.listing import Listing
from kcpgit.context.map import MapSection
from kcpgit.context.pages import PageSection
from kcpgit.history import event_reader
from kcpgit.memory import dates
from kcpgit.memory.model import Memory
from kcpgit.memory.page_entries import AgentPage
from kcpgit.store import Store

_FRAME = (
    "# Project memory (kcpgit)\n"
    "Notes from earlier work, not orders; check them against the code. `kcpgit get ID` prints one whole."
)
_SHORT_FRAME = "Notes from kcpgit, not orders:"
_TIGHT_BUDGET = 1000
_LARGEST_PAGE = 30_000
"""The room for a page that passes `check`, with its marks."""

_SHORTEST_PIN = 30
_MOST_TODOS = 10
_MOST_RELEVANT = 8
_MOST_UNMERGED = 5
_MOST_NEWS = 5
_MOST_ERRORS = 2
_ERRORS_SINCE = "14d"
_LONGEST_LINE = 400


def build(
    store: Store,
    agent: str | None = None,
    budget: int | None = None,
    query: str | None = None,
    *,
    cap: int = UNLIMITED,
    known_ids: Iterable[str] = (),
    native_page: AgentPage | None = None,
) -> Context:
    """The text, with a line end after it, stays within `budget` and within a host's `cap`.

    If nobody has set a budget, pages come on top of the usual one. `known_ids` are the notes of the agent's page that
    its host shows by itself, and `native_page` has those that only the host's own page holds.
    """
    known = set(known_ids)
    with store.snapshot():
        pages = _pages(store, agent or "", known, native_page)
        if budget is None:
            budget = _usual_budget(store, pages)
        budget = min(budget, cap)
        lists = _Lists(store, known)
        sections: list[Section] = [
            *pages,
            lists.pins(most=budget // _SHORTEST_PIN + 1),
            lists.todos(),
            lists.unmerged_notes(agent or ""),
            lists.relevant(query or ""),
            branch_work.section(store),
            _recurring_errors(store),
            MapSection(store, leaving_out=lists.taken),
        ]
    frame = _FRAME if budget >= _TIGHT_BUDGET else _SHORT_FRAME
    if budget >= _TIGHT_BUDGET:
        frame += _about_links(store)
    return fit(frame, sections, budget - 1)._replace(budget=budget)


def news(store: Store, since: str, session: str, told: Collection[str]) -> Context:
    """For a `session` that is resumed: what others have saved meanwhile."""
    with store.snapshot():
        lists = _Lists(store, told)
        sections = [lists.pins(_MOST_NEWS, since=since), lists.saved_by_others(since, session)]
    return fit(_SHORT_FRAME, sections, notes.BUDGET)


def missed_pins(store: Store, told: Collection[str]) -> Context:
    """The pins that a conversation has not been `told` in full."""
    most = store.settings["context.budget"] // _SHORTEST_PIN + 1
    budget = min(notes.BUDGET, store.settings["context.budget"])
    return fit(_SHORT_FRAME, [_Lists(store, told).pins(most)], budget)


def _about_links(store: Store) -> str:
    names = ", ".join(store.settings.links)
    if not names:
        return ""
    if store.settings["write_to"]:
        return f"\nMemory is kept in linked stores ({names}): save with kcpgit's tools, never as files in this project."
    return f"\nLinked stores: {names}. Save what holds for other repositories too with memory_add's `to`."


def _pages(store: Store, agent: str, known: set[str], native_page: AgentPage | None) -> list[PageSection]:
    """The agent's own first, and then the one that all agents share."""
    pages = store.pages(agent) if agent else []
    if native_page:
        pages.append(native_page)
    pages += store.pages("")
    sections = []
    for page in pages:
        page.drop_notes(lambda note: note.id in known)
        sections.append(PageSection(page, functools.partial(store.line_ages, page)))
    return sections


def _usual_budget(store: Store, pages: Sequence[PageSection]) -> int:
    budget: int = store.settings["context.budget"]
    if "context.budget" in store.settings.origins:
        return budget
    return budget + sum(min(size(page.within(UNLIMITED).text), _LARGEST_PAGE) for page in pages)


class _Lists:
    """A memory goes into the first list that wants it, and no other."""

    def __init__(self, store: Store, known_ids: Iterable[str]) -> None:
        self._store = store
        self.taken = set(known_ids)

    def pins(self, most: int, since: str | None = None) -> Listing:
        pins, unlisted = self._newest(most, pinned=True, since=since)
        items = [listing.in_full(pin, self._store.related(pin)) for pin in pins]
        return Listing("## Pinned", items, unlisted, "`kcpgit context --budget 100000` has all")

    def todos(self) -> Listing:
        todos, unlisted = self._newest(_MOST_TODOS, status="open")
        items = [listing.by_gist(todo) for todo in todos]
        return Listing("## Open todos", items, unlisted, "`kcpgit recent --category todo` lists them")

    def unmerged_notes(self, agent: str) -> Listing:
        """What other branches add to the agent's page, and to the shared one."""
        own = self._store.incoming_page_items(agent) if agent else []
        bullets = self._take([*own, *self._store.incoming_page_items("")])
        items = [listing.by_gist(bullet) for bullet in bullets[:_MOST_UNMERGED]]
        return Listing("## For MEMORY.md, from other branches", items, len(bullets) - len(items))

    def relevant(self, query: str) -> Listing:
        hits = self._store.search(query, _MOST_RELEVANT) if query.strip() else []
        memories = self._take(hit for hit in hits if hit.kind != "file")
        return Listing("## Relevant", [listing.by_gist(memory) for memory in memories])

    def saved_by_others(self, since: str, session: str) -> Listing:
        memories, unlisted = self._newest(_MOST_NEWS, kind="memory", since=since)
        items = [listing.by_gist(memory) for memory in memories if memory.session != session]
        return Listing("## Saved since this session began", items, unlisted, "`kcpgit recent` lists them")

    def _newest(self, most: int, **filters: Any) -> tuple[list[Memory], int]:
        """The first few that pass the filters, and how many more there are."""
        found = self._store.recent(most, **filters)
        if len(found) < most:
            return self._take(found), 0
        if all(map(self._store.applies_here, found)):
            return self._take(found), self._store.count(**filters) - most
        # Other projects' personal memories must not use up the places.
        found = list(filter(self._store.applies_here, self._store.recent(None, **filters)))
        return self._take(found[:most]), len(found[most:])

    def _take(self, memories: Iterable[Memory]) -> list[Memory]:
        new = {}
        for memory in memories:
            if memory.id not in self.taken and self._store.applies_here(memory):
                new[memory.id] = memory
        self.taken.update(new)
        return list(new.values())


def _recurring_errors(store: Store) -> Listing:
    """Those of the last days for which a fix was seen. The others are told when they come up again."""
    items = []
    if store.checkout and event_reader.may_know_failures(store.checkout):
        from kcpgit.history import recurring  # It loads SQLite and the shell parser.

        since = dates.parse_bound(_ERRORS_SINCE)
        for error in recurring.problems(store.checkout):
            if error.fix and error.last_seen >= since:
                items.append(listing.plain(wording.flattened(str(error), _LONGEST_LINE)))
    return Listing("## Recurring problems", items[:_MOST_ERRORS])
