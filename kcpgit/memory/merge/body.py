"""Merging markdown bodies item by item: which items stay, under which parent, and in what order."""

import re
from collections import Counter
from collections.abc import Iterator

from kcpgit.memory.items import noted_items, short_item
from kcpgit.memory.lines import lines_of
from kcpgit.memory.matching import Partners, match, replacements
from kcpgit.memory.merge.line_merge import Hunk, merge_file, share_hunks
from kcpgit.memory.merge.rendering import Item, render
from kcpgit.memory.merge.sequences import both_changed, changed_side, merge_order, unmoved
from kcpgit.memory.tree import BodyTree, Node

_PLACEHOLDER = re.compile(r"\W*(?:none|nothing|empty|tbd|todo|n/a|no \w+)?(?: yet)?\W*", re.IGNORECASE)


def merge_bodies(base: str, ours: str, theirs: str) -> tuple[str, list[str]]:
    """The merged body, and the items that stay although one side deleted them. Every line ends with LF."""
    clean = merge_file(base.encode(), ours.encode(), theirs.encode())
    if clean is not None:
        return clean.decode(), []
    merger = _BodyMerger(*map(BodyTree, _with_inner_edits_shared(base, ours, theirs)))
    return merger.run(), merger.undeleted


def _with_inner_edits_shared(base: str, ours: str, theirs: str) -> tuple[str, str, str]:
    """Settle first the edits inside a block that merge by lines, since the other side may have split or joined it."""
    extents = {}
    for node in BodyTree(base).nodes:
        if not node.children:
            lines = node.blocks[0].lines
            extents.update(dict.fromkeys(range(lines.start, lines.stop), lines))
    base_lines = {line for line in lines_of(base) if line.strip()}

    def is_inner(hunk: Hunk) -> bool:
        block = extents.get(hunk.start)
        if block is None or hunk.end > block.stop or (hunk.start, hunk.end) == (block.start, block.stop):
            return False
        if not base_lines.isdisjoint(hunk.lines):  # Something moved, or the diff took one fence for another.
            return False
        is_at_an_edge = hunk.start == block.start or hunk.end == block.stop
        return not is_at_an_edge or len(hunk.lines) == hunk.end - hunk.start

    return share_hunks(base, ours, theirs, is_inner)


class _BodyMerger:
    def __init__(self, base: BodyTree, ours: BodyTree, theirs: BodyTree) -> None:
        self._trees = base, ours, theirs
        self._root = Item(base.root, ours.root, theirs.root)
        self._item_of: dict[Node, Item] = dict.fromkeys(self._root.nodes, self._root)
        self._rivals: list[tuple[Item, Item]] = []
        self.undeleted: list[str] = []

    def run(self) -> str:
        base, ours, theirs = self._trees
        our_partners = match(base, ours)
        their_partners = match(base, theirs)
        _unpair_shared_additions(our_partners, their_partners, theirs)
        _unpair_shared_additions(their_partners, our_partners, ours)
        self._identify(our_partners, their_partners)
        self._find_rival_rewrites(replacements(base, our_partners), replacements(base, their_partners))
        self._carry_notes()
        self._choose_parents()
        self._arrange(self._root, self._survivors())
        tail = changed_side(base.tail, ours.tail, theirs.tail)
        return render(self._root, self._item_of, self._rivals) + tail

    def _items(self) -> list[Item]:
        return [item for item in dict.fromkeys(self._item_of.values()) if item is not self._root]

    def _items_for(self, nodes: list[Node]) -> list[Item]:
        return [self._item_of[node] for node in nodes]

    def _children_of(self, node: Node | None) -> list[Item]:
        return self._items_for(node.children) if node else []

    def _register(self, item: Item) -> Item:
        self._item_of.update(dict.fromkeys(item.nodes, item))
        return item

    def _parent_in(self, node: Node | None) -> Item | None:
        return self._item_of[node.parent] if node and node.parent else None

    def _identify(self, our_partners: Partners, their_partners: Partners) -> None:
        """Make an item of each node. What both sides added in the same words under one parent is one item."""
        base, ours, theirs = self._trees
        for node in base.nodes:
            self._register(Item(node, our_partners.get(node), their_partners.get(node)))
        our_additions = {}
        for name, node in self._additions(ours):
            our_additions[name] = self._register(Item(None, node, None))
        for name, node in self._additions(theirs):
            item = our_additions.get(name) or Item(None, None, None)
            item.theirs = node
            self._register(item)

    def _additions(self, tree: BodyTree) -> Iterator[tuple[object, Node]]:
        seen: Counter[object] = Counter()
        for node in tree.nodes:
            if node not in self._item_of:
                parent = None if _is_section_under_title(node) else self._parent_in(node)
                name = parent, node.family, node.wording
                seen[name] += 1
                yield (name, seen[name]), node

    def _find_rival_rewrites(self, our_replacements: Partners, their_replacements: Partners) -> None:
        """Two texts that took the place of one, where at least one shares too few words with it to be its partner."""
        for node in self._trees[0].nodes:
            item = self._item_of[node]
            ours = our_replacements.get(node, item.ours)
            theirs = their_replacements.get(node, item.theirs)
            if not ours or not theirs or (item.ours and item.theirs) or node.kind in ("heading", "comment"):
                continue
            first, second = self._item_of[ours], self._item_of[theirs]
            is_agreed = bool(first.theirs or second.ours)
            is_placeholder = _PLACEHOLDER.fullmatch(node.wording)
            if both_changed(node.wording, ours.wording, theirs.wording) and not is_agreed and not is_placeholder:
                self._rivals.append((first, second))

    def _carry_notes(self) -> None:
        """An earlier conflict keeps its note, unless one side took that out."""
        before, ours, theirs = map(self._noted_pairs, self._trees)
        self._rivals += [pair for pair in ours + theirs if pair not in before or (pair in ours and pair in theirs)]

    def _noted_pairs(self, tree: BodyTree) -> list[tuple[Item, Item]]:
        by_hash = {short_item(node.blocks[0]): node for node in tree.nodes} if tree.notes else {}
        pairs = []
        for note in tree.notes:
            nodes = [by_hash[item] for item in noted_items(note) if item in by_hash]
            if not nodes:  # Their heading was reworded. They follow the note.
                following = next((node for node in tree.nodes if node.blocks[0].line > note.line), None)
                siblings = following.parent.children if following and following.parent else []
                nodes = [node for node in siblings if node.blocks[0].line > note.line][:2]
            if len(nodes) == 2:
                first, second = sorted(nodes, key=lambda node: node.position)
                pairs.append((self._item_of[first], self._item_of[second]))
        return pairs

    def _choose_parents(self) -> None:
        """Start from our tree, and make their moves one by one, except any that would put an item inside itself."""
        base_order, our_order, their_order = (self._items_for(tree.nodes) for tree in self._trees)
        unmoved_by_us = unmoved(base_order, our_order)
        unmoved_by_them = unmoved(base_order, their_order)
        for item in self._items():
            item.parent = self._parent_in(item.ours or item.theirs or item.base)
        for item in self._items():
            if not item.ours or not item.theirs:
                continue
            base_parent, our_parent, their_parent = map(self._parent_in, (item.base, item.ours, item.theirs))
            parent = changed_side(base_parent, our_parent, their_parent)
            if both_changed(base_parent, our_parent, their_parent):
                we_moved_it = item not in unmoved_by_us
                they_moved_it = item not in unmoved_by_them
                if item.base and we_moved_it and they_moved_it and not any(node.children for node in item.nodes):
                    self._keep_in_both_places(item)
                    continue
                # A real move beats a heading that was put above the item, and a near heading beats a far one.
                our_claim = we_moved_it, -_distance_to_parent(item.ours)
                their_claim = they_moved_it, -_distance_to_parent(item.theirs)
                if their_claim > our_claim:
                    parent = their_parent
            if parent and item not in (parent, *parent.ancestors()):
                item.parent = parent

    def _keep_in_both_places(self, item: Item) -> None:
        ours = self._register(Item(None, item.ours, None, self._parent_in(item.ours)))
        theirs = self._register(Item(None, None, item.theirs, self._parent_in(item.theirs)))
        item.ours = item.theirs = None
        self._rivals.append((ours, theirs))

    def _survivors(self) -> set[Item]:
        """An edit beats a deletion, and a deleted heading or parent stays for as long as something under it does."""
        survivors = set()
        in_conflict = {item for pair in self._rivals for item in pair}
        for item in self._items():
            remaining = item.ours or item.theirs
            if item.base and not (item.ours and item.theirs):
                if remaining is None or remaining.wording == item.base.wording:
                    continue
                if item not in in_conflict:
                    self.undeleted.append(remaining.blocks[0].words)
            survivors.update([item, *item.ancestors()])
        return survivors

    def _arrange(self, parent: Item, survivors: set[Item]) -> None:
        base = self._children_of(parent.base)
        ours = self._children_of(parent.ours or parent.base)
        theirs = self._children_of(parent.theirs or parent.base)
        order = merge_order(base, ours, theirs, _rank)
        parent.children = [item for item in order if item.parent is parent and item in survivors]
        for child in parent.children:
            self._arrange(child, survivors)


def _unpair_shared_additions(partners: Partners, other_partners: Partners, other: BodyTree) -> None:
    """What looks like one side's rewording is a new item if the other side added those very words."""
    paired = set(other_partners.values())
    added = {node.wording for node in other.nodes if node not in paired}
    for node, partner in list(partners.items()):
        if partner.wording != node.wording and partner.wording in added and not node.children:
            del partners[node]


def _is_section_under_title(node: Node) -> bool:
    """Two pages with different titles still share their `## Bugs`."""
    above = node.parent
    if node.kind != "heading" or above is None:
        return False
    return above.parent is None or (above.parent.parent is None and len(above.parent.children) == 1)


def _distance_to_parent(node: Node) -> int:
    return node.position - node.parent.position if node.parent else 0


def _rank(run: list[Item]) -> int:
    """Bullets go first, to continue their list. A lead-in goes last, so that it takes in nothing of the other side."""
    if any(item.nodes[-1].is_lead_in for item in run):
        return 2
    return 0 if run[0].nodes[-1].kind == "bullet" else 1
