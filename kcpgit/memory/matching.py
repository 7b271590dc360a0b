"""Recognising the same item in two versions of a body.

An item stays itself when it is rewrapped, re-marked, realigned, moved or reworded. The surest evidence is used first:
the same words in the same place, the same words anywhere, the same children, and then similar words.
"""

from collections import Counter
from collections.abc import Iterable

from kcpgit.memory import diff
from kcpgit.memory.similarity import similarity
from kcpgit.memory.tree import BodyTree, Node

_ALIKE_IN_PLACE = 0.5
_ALIKE_ELSEWHERE = 0.7
_MAX_COMPARISONS = 10_000
_MAX_NAMESAKES = 20

Partners = dict[Node, Node]
"""For each node of the old version that the new one still has, that node."""


def match(old: BodyTree, new: BodyTree) -> Partners:
    return _Matcher(old, new).run()


def replacements(old: BodyTree, partners: Partners) -> Partners:
    """For a node that has no partner, the new one of its kind that stands exactly where it stood."""
    taken = set(partners.values())
    found = {}
    for parent in (old.root, *old.nodes):
        if parent not in partners:
            continue
        gone = _runs_by_predecessor(
            parent.children, {node: partners[node] for node in parent.children if node in partners}
        )
        children = partners[parent].children
        added = _runs_by_predecessor(children, {node: node for node in children if node in taken})
        for predecessor, run in gone.items():
            for node, replacement in zip(run, added.get(predecessor, []), strict=False):
                if node.family == replacement.family:
                    found[node] = replacement
    return found


def _runs_by_predecessor(siblings: list[Node], matched: Partners) -> dict[Node | None, list[Node]]:
    runs: dict[Node | None, list[Node]] = {}
    predecessor = None
    for node in siblings:
        if node in matched:
            predecessor = matched[node]
        else:
            runs.setdefault(predecessor, []).append(node)
    return runs


class _Matcher:
    def __init__(self, old: BodyTree, new: BodyTree) -> None:
        self._old = old
        self._new = new
        self._partners: Partners = {}
        self._taken: set[Node] = set()

    def run(self) -> Partners:
        self._pair(self._old.root, self._new.root)
        self._pair_moved(only_unique=True)
        self._pair_by_children()
        for node in (self._old.root, *self._old.nodes):
            if node in self._partners:
                self._pair_similar(node.children, self._partners[node].children, _ALIKE_IN_PLACE)
        self._pair_moved(only_unique=False)
        self._pair_similar(self._old.nodes, self._new.nodes, _ALIKE_ELSEWHERE)
        return self._partners

    def _free(self, nodes: Iterable[Node]) -> list[Node]:
        return [node for node in nodes if node not in self._partners and node not in self._taken]

    def _pair(self, old: Node, new: Node) -> None:
        """Pair two nodes, and then those of their children that have the same words."""
        if old in self._partners or new in self._taken:
            return
        self._partners[old] = new
        self._taken.add(new)
        if not old.children or not new.children:
            return
        for old_place, new_place in diff.common([*map(_signature, old.children)], [*map(_signature, new.children)]):
            self._pair(old.children[old_place], new.children[new_place])
        reordered = _by_signature(self._free(new.children))
        for signature, nodes in _by_signature(self._free(old.children)).items():
            for child, partner in zip(nodes, reordered.get(signature, []), strict=False):
                self._pair(child, partner)

    def _pair_moved(self, *, only_unique: bool) -> None:
        candidates = _by_signature(self._free(self._new.nodes))
        for signature, nodes in _by_signature(self._free(self._old.nodes)).items():
            namesakes = candidates.get(signature, [])
            if len(nodes) == len(namesakes) == 1 or not only_unique:
                for old, new in zip(self._free(nodes), self._free(namesakes), strict=False):
                    self._pair(old, new)

    def _pair_by_children(self) -> None:
        """A heading or parent that was reworded is the new one that holds at least half of its children."""
        namesakes = _by_signature(self._free(self._new.nodes))
        for old in reversed(self._free(self._old.nodes)):
            votes: Counter[Node] = Counter()
            for child in old.children:
                copies = [self._partners[child]] if child in self._partners else namesakes.get(_signature(child), [])
                votes.update(dict.fromkeys((copy.parent for copy in copies[:_MAX_NAMESAKES] if copy.parent), 1))
            candidates = [
                new for new in self._free(votes) if new.family == old.family and 2 * votes[new] >= len(old.children)
            ]
            if candidates:
                self._pair(old, max(candidates, key=lambda new: (votes[new], _nearness(old, new))))

    def _pair_similar(self, old_nodes: list[Node], new_nodes: list[Node], threshold: float) -> None:
        old_nodes = self._free(old_nodes)
        new_nodes = self._free(new_nodes)
        if len(old_nodes) * len(new_nodes) > _MAX_COMPARISONS:
            pairs = list(zip(old_nodes, new_nodes, strict=False))
        else:
            pairs = [(old, new) for old in old_nodes for new in new_nodes]
        alike = [pair for pair in pairs if _likeness(*pair) >= threshold]
        for old, new in sorted(alike, key=lambda pair: _nearness(*pair), reverse=True):
            self._pair(old, new)


def _signature(node: Node) -> tuple[str, str]:
    return node.family, node.wording


def _by_signature(nodes: list[Node]) -> dict[tuple[str, str], list[Node]]:
    groups: dict[tuple[str, str], list[Node]] = {}
    for node in nodes:
        groups.setdefault(_signature(node), []).append(node)
    return groups


def _nearness(old: Node, new: Node) -> tuple[float, int]:
    return similarity(old.wording, new.wording), -abs(old.position - new.position)


def _likeness(old: Node, new: Node) -> float:
    """For a parent, what it holds must be alike too: "Safe on prod" is not "Never on prod" reworded."""
    if old.family != new.family:
        return 0
    own = similarity(old.wording, new.wording)
    if not old.children or not own:
        return own
    held = (" ".join(node.wording for node in parent.descendants()) for parent in (old, new))
    return min(own, similarity(*held))
