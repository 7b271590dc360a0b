"""A MEMORY.md as it was written, inside a fence that its text cannot close."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Mapping
from functools import cached_property

from kcpgit.context import wording
from kcpgit.context.fitting import Context, size
from kcpgit.memory.page_entries import AgentPage, PageEntry
from kcpgit.text import backticks_around

_NEWEST_FIRST = 10
"""When a page is cut, this many of its newest notes go before the newest of each section."""
_MOST_FOR_HEADINGS = 0.75
_LEFT_OUT = "[kcpgit: {} left out]\n"
_OUR_MARK = re.compile(r"\[(?=\s*kcpgit\s*:)", re.IGNORECASE)
_CLOSING_FENCE = re.compile(r"(?:```|~~~)\s*\Z")
_LONGEST_PATH = 200
_LONGEST_REASON = 200


class PageSection:
    def __init__(self, page: AgentPage, line_ages: Callable[[], Mapping[str, int]]) -> None:
        """`line_ages` is asked only if the page has to be cut. A line that it does not know is taken for new."""
        self._page = page
        self._line_ages = line_ages
        self._notes = [entry for entry in page.entries if entry.is_note]
        self._usual_trust = _usual_trust(page.entries)
        self._texts = {entry: self._marked(entry) for entry in page.entries}
        self._fence = backticks_around("".join(self._texts.values()), at_least=3)

    def within(self, room: int) -> Context:
        if not self._notes:
            return Context()
        shown = self._showing(set(self._page.entries))
        if size(shown.text) > room:
            shown = self._showing(self._choose(room))
        if size(shown.text) > room:
            shown = Context(f"{self._heading()}\nIt does not fit here; read that file.", omitted=len(self._notes))
        if size(shown.text) > room:
            return Context(omitted=len(self._notes))
        return shown

    def _showing(self, chosen: Collection[PageEntry]) -> Context:
        pieces = []
        left_out = Counter(entry.section for entry in self._notes if entry not in chosen)
        for entry in self._page.entries:
            if entry in chosen:
                pieces.append(self._texts[entry])
                if left_out[entry]:
                    pieces.append(_LEFT_OUT.format(left_out[entry]))
        body = "".join(pieces).strip("\n")

        lines = [self._heading()]
        if left_out:
            lines.append(f"Only its newest notes fit here; read that file for the other {left_out.total()}.")
        if stale_ids := [entry.id for entry in self._notes if entry.stale_reason]:
            id = stale_ids[0] if len(stale_ids) == 1 else "ID"
            lines.append(f"Check a note that is marked stale; {wording.how_to_settle(id)}.")
        lines += [f"{self._fence}markdown", body, self._fence]
        ids = [entry.id for entry in self._notes if entry in chosen and self._page.is_in_store]
        return Context("\n".join(lines), ids, left_out.total(), told=ids)

    def _heading(self) -> str:
        labels = [self._usual_trust]
        if any(self._labels(entry) for entry in self._page.entries):
            labels = [f"{self._usual_trust} unless marked"]
        if self._page.store_label:
            labels.append(self._page.store_label)
        if not self._page.is_in_store:
            labels = ["kept by another tool"]
        return f"## {wording.flattened(self._page.file, _LONGEST_PATH)} ({', '.join(labels)})"

    def _marked(self, entry: PageEntry) -> str:
        text = _OUR_MARK.sub("(", wording.printable(entry.text)).rstrip()
        if labels := self._labels(entry):
            separator = "\n" if _CLOSING_FENCE.search(text) else " "
            text += f"{separator}[kcpgit: {', '.join(labels)}]"
        return f"{entry.gap}{text}\n"

    def _labels(self, entry: PageEntry) -> list[str]:
        """What sets this entry apart from the rest of the page."""
        labels = []
        if entry.trust != self._usual_trust and re.search(r"\w", entry.text):
            labels.append(entry.trust)
        if entry.correction_on:
            labels.append(wording.pending_correction(entry.correction_on))
        if entry.stale_reason:
            reason = wording.flattened(entry.stale_reason, _LONGEST_REASON)
            labels.append(f"{entry.id} is stale: {reason}")
        return labels

    def _choose(self, room: int) -> set[PageEntry]:
        """Every heading, unless they would crowd out the notes. Then notes while they fit, each in its context."""
        room -= size(self._showing(set()).text)
        chosen = {entry for entry in self._page.entries if entry.is_heading}
        if self._cost(chosen) > _MOST_FOR_HEADINGS * room:
            chosen = set()
        room -= self._cost(chosen)
        for note in self._by_need:
            added = note.with_context() - chosen
            if self._cost(added) > room:
                added = note.with_ancestors() - chosen
            if self._cost(added) <= room:
                chosen |= added
                room -= self._cost(added)
        return chosen

    def _cost(self, entries: Collection[PageEntry]) -> int:
        headings = [entry for entry in entries if entry.is_heading]
        counts = len(headings) * size(_LEFT_OUT.format(len(self._notes)))
        return counts + sum(size(self._texts[entry]) for entry in entries)

    @cached_property
    def _by_need(self) -> list[PageEntry]:
        newest_first = self._newest_first()
        newest_of_section: dict[PageEntry | None, PageEntry] = {}
        for note in newest_first:
            newest_of_section.setdefault(note.section, note)
        return [*newest_first[:_NEWEST_FIRST], *newest_of_section.values(), *newest_first]

    def _newest_first(self) -> list[PageEntry]:
        """Among notes of one age the sections take turns, each from its end, where people add."""
        ages = self._line_ages()
        turns: Counter[tuple[int, PageEntry | None]] = Counter()
        ranks = {}
        for note in reversed(self._notes):
            age = min(ages.get(line.strip(), 0) for line in note.text.split("\n") if line.strip())
            ranks[note] = (age, turns[age, note.section])
            turns[age, note.section] += 1
        return sorted(ranks, key=ranks.__getitem__)


def _usual_trust(entries: Collection[PageEntry]) -> str:
    """The highest on the page, so that a mark can only ever lower it."""
    present = {entry.trust for entry in entries if entry.is_note}
    for trust in ("reviewed", "shared"):
        if trust in present:
            return trust
    return "local"
