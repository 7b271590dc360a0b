"""A MEMORY.md as a reader is shown it: its blocks as they were written, without secrets, each under its parent."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple


class ParsedEntry(NamedTuple):
    """A heading, a bullet, a paragraph, a table's row or a comment."""

    id: str
    is_heading: bool
    is_note: bool
    """Whether it is one of the page's memories. Headings, comments and rules are not."""
    gap: str
    """The blank line before it, if any."""
    text: str
    parent_id: str


@dataclass(eq=False)
class PageEntry:
    """A `ParsedEntry` in its tree, with what git knows of it."""

    id: str
    is_heading: bool
    is_note: bool
    gap: str
    text: str
    parent: "PageEntry | None" = None
    children: "list[PageEntry]" = field(default_factory=list)
    trust: str = "local"
    correction_on: str = ""
    stale_reason: str = ""
    """Empty unless it is stale."""

    @property
    def section(self) -> "PageEntry | None":
        """The heading that it stands directly under."""
        above = self.parent
        while above and not above.is_heading:
            above = above.parent
        return above

    def with_ancestors(self) -> "set[PageEntry]":
        if self.parent is None:
            return {self}
        return {self, *self.parent.with_ancestors()}

    def with_context(self) -> "set[PageEntry]":
        """With all that it stands under, and with the sub-bullets of a bullet or the code of a lead-in."""
        entries = self.with_ancestors()
        if not self.text.startswith("|"):  # A table's rows each stand alone.
            for child in self.children:
                entries |= child.with_context()
        return entries


@dataclass
class AgentPage:
    file: str
    """Where a reader finds it: a path in the repository, or a whole path for another store's."""
    entries: list[PageEntry]
    store_label: str = ""
    is_in_store: bool = True
    """False for a page that a host keeps by itself."""

    def drop_notes(self, is_known: Callable[[PageEntry], bool]) -> None:
        """Leave out the notes that the reader has from elsewhere, and the headings of which nothing is left then."""
        if not any(entry.is_note and is_known(entry) for entry in self.entries):
            return
        kept: set[PageEntry] = set()
        for entry in self.entries:
            if entry.is_note and not is_known(entry):
                kept |= entry.with_ancestors()
        self.keep(kept)

    def keep(self, kept: set[PageEntry]) -> None:
        self.entries = [entry for entry in self.entries if entry in kept]
        for entry in self.entries:
            entry.children = [child for child in entry.children if child in kept]


def linked(parsed: Iterable[ParsedEntry]) -> list[PageEntry]:
    by_id: dict[str, PageEntry] = {}
    entries = []
    for id, is_heading, is_note, gap, text, parent_id in parsed:
        entry = PageEntry(id, is_heading, is_note, gap, text, by_id.get(parent_id))
        if entry.parent:
            entry.parent.children.append(entry)
        by_id[id] = entry
        entries.append(entry)
    return entries
