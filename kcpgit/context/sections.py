"""Gathering each section of the context from the store."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from kcpgit.context.fitting import Line, Section
from kcpgit.context.wording import LONGEST_TEXT, describe, marks, one_line
from kcpgit.history import event_reader
from kcpgit.history.digests.reading import remaining_todos, summary_of
from kcpgit.memory.model import DEFAULT_CATEGORY, Memory

if TYPE_CHECKING:
    from kcpgit.store import Store

_SHORTEST_LINE = 30
_RECENT_MEMORIES = 15
_OWN_MEMORIES = 5
_RELEVANT_MEMORIES = 8
_RECENT_SESSIONS = 5


class Gatherer:
    """A memory goes into the first section that wants it, and no other."""

    def __init__(self, store: "Store", budget: int, skip_ids: Iterable[str]) -> None:
        self._store = store
        self._taken = set(skip_ids)
        self._counted = 0
        """Memories that some section lists or counts as left out."""
        self._most = max(0, budget) // _SHORTEST_LINE + len(self._taken) + 1
        self._length = min(LONGEST_TEXT, max(100, budget // 4))

    def page(self, agent: str) -> Section:
        """An agent's MEMORY.md, or for "" the one that all agents share."""
        items = self._new(self._store.page_items(agent))
        lines = [
            Line(f"- {one_line(item.content, self._length)}", item.id, _heading_of(item))
            for item in items[: self._most]
        ]
        heading = one_line(f"{agent}/MEMORY.md ({', '.join(marks(items[0]))})".lstrip("/"), 250) if items else ""
        return Section(heading, "from MEMORY.md", 0.3 if agent else 0.15, lines, len(items) - len(lines))

    def whole(self, heading: str, noun: str, share: float, **filters: Any) -> Section:
        """The memories that pass `filters`, with their text."""
        found = self._store.recent(self._most, **filters)
        unlisted = self._store.count(**filters) - len(found) if len(found) == self._most else 0
        self._counted += unlisted
        return Section(heading, noun, share, [self._line(m, m.content) for m in self._new(found)], unlisted)

    def relevant(self, query: str | None) -> Section:
        hits = self._store.search(query, _RELEVANT_MEMORIES) if query else []
        found = self._new([hit for hit in hits if hit.kind != "file"])
        return Section("Relevant", "relevant", 0.2, [self._line(memory, memory.gist) for memory in found])

    def sessions(self) -> list[Section]:
        """The latest sessions by date, and the TODOs that they left and that are still there."""
        digests = self._store.recent(_RECENT_SESSIONS, kind="session")
        if not digests:
            return []
        lines = [
            Line(f"- {describe(digest, summary_of(digest), length)}", digest.id, digest.created[:10])
            for at, digest in enumerate(self._new(digests))
            for length in [self._length if at == 0 else max(100, self._length // 4)]
        ]
        checkout = self._store.checkout
        todos = dict.fromkeys(str(todo) for digest in digests if checkout for todo in remaining_todos(checkout, digest))
        return [
            Section("Recent sessions", "sessions", 0.15, lines),
            Section("TODOs left in the code", "TODOs in the code", 0.08, self.plain(todos)),
        ]

    def problems(self) -> Section:
        found = []
        if self._store.checkout and event_reader.may_know_failures(self._store.checkout):
            from kcpgit.history.recurring import problems

            found = problems(self._store.checkout)
        return Section("Recurring problems", "recurring problems", 0.08, self.plain(map(str, found)))

    def recent(self, agent: str | None) -> Section:
        """The agent's own latest memories, then everyone's."""
        own = self._store.recent(_OWN_MEMORIES, kind="memory", agent=agent) if agent else []
        newest = self._store.recent(_RECENT_MEMORIES + min(self._counted, self._most), kind="memory")
        # A page's new lines on another branch are listed like memories, but are still only for that page's agent.
        found = {m.id: m for m in [*own, *newest]}.values()
        self._counted += sum(m.kind == "bullet" for m in found)
        meant = [m for m in found if m.kind != "bullet" or m.agent.casefold() in ("", (agent or "").casefold())]
        wanted = {m.id: m for m in meant if m.status != "done" and m.id not in self._taken}
        lines = [self._line(memory, memory.gist) for memory in self._new([*wanted.values()][:_RECENT_MEMORIES])]
        others = max(0, self._store.count(kind="memory") - self._counted)
        return Section("Recent", "other memories", 0.15, lines, others)

    def plain(self, lines: Iterable[str]) -> list[Line]:
        return [Line(f"- {one_line(line.removeprefix('- '), self._length)}") for line in lines]

    def _line(self, memory: Memory, text: str) -> Line:
        return Line(f"- {describe(memory, text, self._length)}", memory.id)

    def _new(self, memories: Iterable[Memory]) -> list[Memory]:
        new = {memory.id: memory for memory in memories if memory.id not in self._taken}
        self._taken.update(new)
        self._counted += sum(memory.kind == "memory" for memory in new.values())
        return list(new.values())


def _heading_of(item: Memory) -> str:
    return "" if item.category == DEFAULT_CATEGORY else one_line(item.category.capitalize(), 80)
