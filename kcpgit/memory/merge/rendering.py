"""Writing out a merged body: each item's text, its marks and indentation, the space around it, and conflict notes."""

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from kcpgit.memory.blocks import BOTH_KEPT, split_blocks
from kcpgit.memory.items import short_item
from kcpgit.memory.lines import indent_of, lines_of
from kcpgit.memory.merge.line_merge import merge_lines
from kcpgit.memory.merge.sequences import both_changed, changed_side
from kcpgit.memory.merge.tables import Columns
from kcpgit.memory.tree import Node, indent_width

_DEEPEST_HEADING = 6


@dataclass(eq=False)
class Item:
    """One item: its node in each version that has it, and its place in the merged tree."""

    base: Node | None
    ours: Node | None
    theirs: Node | None
    parent: "Item | None" = field(default=None, repr=False)
    children: "list[Item]" = field(default_factory=list, repr=False)

    @property
    def nodes(self) -> list[Node]:
        return [node for node in (self.base, self.ours, self.theirs) if node]

    def ancestors(self) -> "Iterator[Item]":
        item = self.parent
        while item:
            yield item
            item = item.parent


@dataclass(eq=False)
class _Passage:
    """A block of the result. An item gives two when both sides rewrote it."""

    item: Item
    source: Node
    lead: str
    rest: str

    @property
    def text(self) -> str:
        return self.lead + self.rest

    @property
    def level(self) -> int:
        """A heading's level. Other blocks count as deeper than any."""
        if self.source.kind != "heading":
            return _DEEPEST_HEADING + 1
        return self.lead.count("#") or self.source.blocks[0].level

    def set_lead(self, lead: str) -> None:
        """Its later lines move with the first."""
        if self.source.kind != "heading":
            self.rest = _shifted(self.rest, len(lead.expandtabs(4)) - len(self.lead.expandtabs(4)))
        self.lead = lead


def render(root: Item, item_of: dict[Node, Item], rivals: list[tuple[Item, Item]]) -> str:
    passages = list(_passages_under(root, None, item_of))
    gaps = _Gaps(item_of)
    neighbours = zip([None, *passages], passages, strict=False)
    pieces = [(gaps.between(before, passage), passage.text) for before, passage in neighbours]
    for number, note in _notes(passages, pieces, rivals):
        gap, text = pieces[number]
        pieces[number] = gap + note, text
    return "".join(gap + text for gap, text in pieces)


def _passages_under(parent: Item, above: _Passage | None, item_of: dict[Node, Item]) -> Iterator[_Passage]:
    columns = _columns_of(parent)
    siblings = [passage for item in parent.children for passage in _merge_text(item, columns, item_of)]
    _adopt_new_style(siblings)
    _keep_nesting(above, siblings)
    siblings.sort(key=lambda passage: -passage.level)  # Anything after a heading of its own level would join that one.
    last_of_item = {passage.item: passage for passage in siblings}
    for passage in siblings:
        yield passage
        if last_of_item[passage.item] is passage:
            yield from _passages_under(passage.item, passage, item_of)


# The text of one item


def _merge_text(item: Item, columns: Columns | None, item_of: dict[Node, Item]) -> list[_Passage]:
    base, ours, theirs = item.base, item.ours, item.theirs
    sides = [_passage(item, node) for node in (ours, theirs) if node]
    is_in_its_table = all(node.parent and item_of[node.parent] is item.parent for node in item.nodes)
    if columns is None or not is_in_its_table:
        columns = _columns_of(item)
    if columns and (row := columns.merge_row(base, ours, theirs)):
        return [_Passage(item, sides[0].source, "", row)]
    if not (base and ours and theirs):
        return sides[:1]
    our_passage, their_passage = sides
    if not both_changed(base.text, ours.text, theirs.text):
        return [their_passage if ours.text == base.text else our_passage]
    versions = [_passage(item, base), *sides]
    is_one_shape = len({(node.kind, bool(node.lead.strip())) for node in item.nodes}) == 1
    if is_one_shape:
        lead = _merge_leads(base.lead, ours.lead, theirs.lead)
        for version in versions:
            version.set_lead(lead)
        if rest := merge_lines(*(version.rest for version in versions)):
            return [_Passage(item, ours, lead, rest)]
    if both_changed(base.wording, ours.wording, theirs.wording):
        return sides
    only_they_reworded_it = ours.wording == base.wording and theirs.wording != base.wording
    return [their_passage if only_they_reworded_it else our_passage]


def _passage(item: Item, node: Node) -> _Passage:
    return _Passage(item, node, node.lead, node.text[len(node.lead) :])


def _columns_of(item: Item) -> Columns | None:
    """None unless `item` is the header of a table in all three versions."""
    if item.base and item.ours and item.theirs and all(len(node.blocks) > 1 for node in item.nodes):
        return Columns(item.base, item.ours, item.theirs)
    return None


def _merge_leads(*leads: str) -> str:
    indent = changed_side(*map(indent_of, leads))
    return indent + changed_side(*(lead.lstrip() for lead in leads))


def _shifted(text: str, columns: int) -> str:
    """`text` with every line but the first moved to the right, or to the left for a negative number."""
    first, *more = lines_of(text) or [""]
    if columns >= 0:
        return first + "".join(" " * columns + line if line.strip() else line for line in more)
    return first + "".join(re.sub(rf"^ {{1,{-columns}}}", "", line) for line in more)


# Fitting siblings together


def _adopt_new_style(siblings: list[_Passage]) -> None:
    """Where one side re-marked or re-indented a list, or demoted headings, the other's additions follow."""
    restyled: dict[tuple[Node | None, str], str] = {}
    for passage in siblings:
        if passage.item.ours and passage.item.theirs:
            for node in (passage.item.ours, passage.item.theirs):
                if node.kind == passage.source.kind and bool(node.lead.strip()) == bool(passage.lead.strip()):
                    restyled.setdefault((node.parent, _style(node.lead)), _style(passage.lead))
    for passage in siblings:
        style = restyled.get((passage.source.parent, _style(passage.lead)))
        if style is not None and not (passage.item.ours and passage.item.theirs):
            number = re.search(r"\d+", passage.lead)
            passage.set_lead(style.replace("1", number.group()) if number else style)


def _style(lead: str) -> str:
    return re.sub(r"\d+", "1", lead)


def _keep_nesting(parent: _Passage | None, siblings: list[_Passage]) -> None:
    """Indent each block so that it reads as a child of its parent, and not of the bullet before it."""
    before = None
    for passage in siblings:
        mark = passage.lead.lstrip()
        if passage.source.kind == "heading":
            if parent and mark and passage.level <= parent.level < _DEEPEST_HEADING:
                passage.set_lead("#" * (parent.level + 1) + " ")
        elif before and before.source.kind == "bullet" and indent_width(passage.lead) > indent_width(before.lead):
            passage.set_lead(indent_of(before.lead) + mark)
        elif parent and parent.source.kind == "bullet" and indent_width(passage.lead) <= indent_width(parent.lead):
            passage.set_lead(" " * len(parent.lead.expandtabs(4)) + mark)
        before = passage


class _Gaps:
    """The blank lines between two items: as the versions have them, or else what the neighbours there suggest."""

    def __init__(self, item_of: dict[Node, Item]) -> None:
        self._previous: dict[Node, Node] = {}
        self._next: dict[Node, Node] = {}
        self._item_of = item_of
        for root in [node for node in item_of if node.parent is None]:
            for before, node in itertools.pairwise([root, *root.descendants()]):
                self._previous[node] = before
                self._next[before] = node

    def between(self, before: _Passage | None, passage: _Passage) -> str:
        item = passage.item
        gaps = [self._gap_after(before, node) for node in (item.base, item.ours, item.theirs)]
        if before and before.source.kind == "heading" and item.parent is before.item:
            headings = before.item.base, before.item.ours, before.item.theirs
            gaps = [heading.children[0].gap if heading and heading.children else None for heading in headings]
        base_gap, our_gap, their_gap = gaps
        known = [gap for gap in (changed_side(base_gap, our_gap, their_gap), our_gap, their_gap) if gap is not None]
        if before is None:
            return known[0] if known else self._first_gap(passage)
        if passage.source.kind == "row" and item.parent and item.parent.nodes[0].kind == "row":
            return ""
        gap = known[0] if known else self._usual_gap(before, passage)
        is_as_written = before.item is self._item_of[self._previous[passage.source]] and gap == passage.source.gap
        if not gap and not is_as_written and _would_run_together(before, passage):
            return "\n"
        return gap

    def _gap_after(self, before: _Passage | None, node: Node | None) -> str | None:
        """The gap before `node`, if it follows that item in its version."""
        if node is None:
            return None
        previous = self._previous[node]
        if before is None:
            return node.gap if previous.parent is None else None
        return node.gap if self._item_of[previous] is before.item else None

    def _first_gap(self, passage: _Passage) -> str:
        node = passage.source
        while node.parent:
            node = node.parent
        return self._next[node].gap

    def _usual_gap(self, before: _Passage, passage: _Passage) -> str:
        previous = self._previous[passage.source]
        if previous.parent and previous.kind == before.source.kind:
            return passage.source.gap
        following = self._next.get(before.source)
        if following and following.kind == passage.source.kind:
            return following.gap
        return "" if before.source.kind == passage.source.kind == "bullet" else "\n"


def _would_run_together(before: _Passage, passage: _Passage) -> bool:
    above = before.source.kind
    below = passage.source.kind
    if above == below == "row":
        return True
    is_plain_line = below == "paragraph" or (below == "heading" and not passage.lead.strip())
    return is_plain_line and above not in ("heading", "comment")


# Notes


def _notes(
    passages: list[_Passage], pieces: list[tuple[str, str]], rivals: list[tuple[Item, Item]]
) -> Iterator[tuple[int, str]]:
    """A note for each two versions that were both kept, with the number of the passage that it goes above."""
    numbers: dict[Item, list[int]] = {}
    for number, passage in enumerate(passages):
        numbers.setdefault(passage.item, []).append(number)
    pairs = {tuple(both) for both in numbers.values() if len(both) == 2}
    for first, second in rivals:
        if first in numbers and second in numbers:
            pairs.add(tuple(sorted([numbers[first][0], numbers[second][0]])))
    hashes = _short_hashes(pieces) if pairs else []
    for first_number, second_number in sorted(pairs):
        parent = passages[first_number].item.parent
        above = first_number
        if parent and parent.nodes[0].kind == "row":  # A note would cut a table in two, so it goes above the header.
            above = numbers[parent][0]
        named = f"{hashes[first_number]} {hashes[second_number]}"
        yield above, f"<!-- {BOTH_KEPT} ({named}); settle them, and delete this line. -->\n"


def _short_hashes(pieces: list[tuple[str, str]]) -> list[str]:
    """The hash that each piece's first block has in the finished text."""
    by_line = {}
    for block in split_blocks("".join(gap + text for gap, text in pieces)):
        by_line.update(dict.fromkeys(range(block.lines.start, block.lines.stop), short_item(block)))
    hashes = []
    line = 0
    for gap, text in pieces:
        line += gap.count("\n")
        hashes.append(by_line[line])
        line += text.count("\n")
    return hashes
