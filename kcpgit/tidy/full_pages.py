"""Pages near their limit, and moving their bullets into memories."""

import bisect
import re
import textwrap
from collections.abc import Collection
from typing import NamedTuple

from kcpgit import files
from kcpgit.memory import items, layout, pages, parse
from kcpgit.memory.pages import Fullness
from kcpgit.memory.redact import redact
from kcpgit.memory.settlements import Settlement
from kcpgit.memory.tree import BodyTree, Node
from kcpgit.tidy.concerns import Action, Concern, ConcernKind, Verb

_ROOMY = 0.6
"""The share of its limits that a move leaves a page at."""
_LINK_TO_A_NOTE = re.compile(r"\]\([^)]*\.md\)")
_CATEGORIES = {"conventions": "convention", "patterns": "pattern", "bugs": "bugfix", "decisions": "decision"}


class Passage(NamedTuple):
    """A bullet with its sub-bullets, or a paragraph with the list that it introduces."""

    ids: list[str]
    items: list[str]
    """What leaves the page with it. Its heading is among them, and stays while it has anything else under it."""
    text: str
    heading: str

    def as_memory(self) -> tuple[str, dict[str, str]]:
        """Its content and fields. A heading such as "Never" is part of what it says."""
        fields = {"title": parse.derive_title(self.text)}
        if section := pages.standard_section(self.heading.lower()):
            return self.text, fields | {"category": _CATEGORIES[section]}
        if not self.heading:
            return self.text, fields
        heading = self.heading.rstrip(":")
        return f"{heading}:\n\n{self.text}", {"gist": parse.derive_gist(f"{heading}: {self.text}"), **fields}


def concern(path: str, data: bytes) -> Concern | None:
    fullness = pages.fullness(data)
    if fullness is Fullness.ROOMY:
        return None
    moved = passages_to_move(path, data)
    actions = [Action(Verb.MOVE, (path,), f"Move {len(moved)} of its notes into memories")] if moved else []
    actions.append(Action(Verb.KEEP, (path,), "Keep it as it is"))
    reason = f"It {pages.describe_fullness(data)}."
    return Concern(ConcernKind.PAGE, reason, actions, path=path, settlement=settlement(path, data))


def settlement(path: str, data: bytes) -> Settlement:
    """It holds until the page reaches the next stage."""
    return Settlement((path,), {"size": pages.fullness(data).value})


def passages_with(path: str, data: bytes, ids: Collection[str]) -> list[Passage]:
    """A sub-bullet makes no sense without its parent, so it takes that along."""
    return [passage for passage in _passages(path, data) if not set(passage.ids).isdisjoint(ids)]


def passages_to_move(path: str, data: bytes) -> list[Passage]:
    """Enough to leave room. The longest go first, since details are better looked up; lines of an index go last."""
    in_order = sorted(_passages(path, data), key=_order_of_moving)

    def leaves_room(count: int) -> bool:
        text = files.decode(page_without(path, data, in_order[:count])).text
        return text.count("\n") <= _ROOMY * pages.MAX_LINES and len(text) <= _ROOMY * pages.HOST_CAP

    fewest = max(0, len(in_order) - int(_ROOMY * pages.MAX_LINES))  # Each one that stays takes a line.
    return in_order[: bisect.bisect_left(range(len(in_order)), True, lo=fewest, key=leaves_room)]


def page_without(path: str, data: bytes, passages: list[Passage]) -> bytes:
    return items.without(path, data, {item for passage in passages for item in passage.items})


def _order_of_moving(passage: Passage) -> tuple[bool, int]:
    return bool(_LINK_TO_A_NOTE.search(passage.text)), -len(passage.text)


def _passages(path: str, data: bytes) -> list[Passage]:
    """Not those with a secret or a private section, which must stay in the file that git has only a masked copy of."""
    body = parse.tidy(parse.parts_of(data).body)
    fit_for_git = redact(body).text
    passages = []
    for node in BodyTree(body).nodes:
        if node.kind in ("heading", "comment") or not node.parent or node.parent.kind != "heading":
            continue
        family = [node, *node.descendants()]
        if all(member.text.strip() in fit_for_git for member in family) and re.search(r"\w", node.text):
            passages.append(_passage(path, node.parent, family))
    return passages


def _passage(path: str, heading: Node, family: list[Node]) -> Passage:
    first, *rest = family
    blocks = [block for member in family for block in member.blocks]
    text = " " * len(first.lead) + first.text[len(first.lead) :] + "".join(node.gap + node.text for node in rest)
    leaving = blocks if _is_part_of_the_frame(heading) else [*heading.blocks, *blocks]
    return Passage(
        ids=[layout.derived_id(path, block.key) for block in blocks],
        items=[items.block_item(block) for block in leaving],
        text=textwrap.dedent(text).strip(),
        heading=first.blocks[0].heading,
    )


def _is_part_of_the_frame(heading: Node) -> bool:
    """The page's title and its standard sections stay, even when they are empty."""
    return (
        heading.parent is None or heading.lead.strip() == "#" or bool(pages.standard_section(heading.wording.lower()))
    )
