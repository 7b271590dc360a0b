"""A markdown body as a tree: sections hold their blocks, bullets their sub-bullets, and a table's header its rows."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kcpgit.memory.blocks import BOTH_KEPT_NOTE, BULLET, Block, BlockKind, split_blocks, split_fences
from kcpgit.memory.lines import ended, indent_of, with_lf
from kcpgit.memory.unicode import normalized

_MAX_DEPTH = 50

_HEADING_MARK = re.compile(r" {0,3}#{1,6}[ \t]+")
_TABLE_RULE = re.compile(r"\|[ \t:|]*+-[ \t:|-]*")
_LEAD_IN = re.compile(r"[:：][*_]{0,2}\Z|\A\*\*[^*\n]+\*\*\Z")
_CODE_SPAN = re.compile(r"(`[^`]+`)")
_UNDERSCORE_EMPHASIS = re.compile(r"(?<!\w)_([^_]+)_(?!\w)")
_SPACE_IN_CJK = re.compile("(?<=[\u2e80-\uffff]) (?=[\u2e80-\uffff])")


@dataclass(eq=False)
class Node:
    blocks: list[Block]
    """One block, or a table's header and the rule under it."""
    position: int
    """Its place among all the nodes of its tree."""
    gap: str
    parent: "Node | None" = field(default=None, repr=False)
    children: "list[Node]" = field(default_factory=list, repr=False)

    @property
    def kind(self) -> BlockKind:
        return self.blocks[0].kind

    @property
    def text(self) -> str:
        return ended(with_lf("".join(block.raw for block in self.blocks)))

    @cached_property
    def lead(self) -> str:
        """The indentation and the mark that come before its words."""
        first_line = self.text.partition("\n")[0]
        mark = (_HEADING_MARK if self.kind == "heading" else BULLET).match(first_line)
        return mark.group() if mark else indent_of(first_line)

    @cached_property
    def wording(self) -> str:
        """What it says, whatever its wrapping, marks and alignment. Code counts line by line.

        Hashes of it are kept in users' repositories, so its spelling must not change.
        """
        if self.kind == "heading":
            return _prose_wording(self.blocks[0].words.rstrip(" #"))
        if self.kind == "row":
            return " | ".join(_prose_wording(cell) for cell in cells_of(self.blocks[0].text))
        pieces = []
        for lines, is_code in split_fences(" " * len(self.lead) + self.text[len(self.lead) :]):
            pieces.append(_code_wording(lines) if is_code else _prose_wording("".join(lines)))
        return "\n".join(pieces)

    @property
    def family(self) -> BlockKind:
        """The kinds of block that can be one item in two versions. A paragraph can become a bullet."""
        return "paragraph" if self.kind == "bullet" else self.kind

    @cached_property
    def is_lead_in(self) -> bool:
        """Whether it is a line such as "Never on production:", which says what the list or code after it means."""
        return self.kind == "paragraph" and bool(_LEAD_IN.search(self.text.strip()))

    def descendants(self) -> "Iterator[Node]":
        for child in self.children:
            yield child
            yield from child.descendants()


class BodyTree:
    def __init__(self, body: str) -> None:
        blocks = split_blocks(body)
        self.root = Node([Block("heading", "", "", 0)], position=-1, gap="")
        self.nodes: list[Node] = []
        """In the order of the text, without the root."""
        self.notes: list[Block] = []
        """The notes of earlier merges. They are no nodes, so that one never parts a bullet from its parent."""
        self.tail = body[sum(len(block.gap) + len(block.raw) for block in blocks) :]
        """The blank lines at the end."""
        self._open = [self.root]
        gap = None
        for block in blocks:
            gap = block.gap if gap is None else gap
            if BOTH_KEPT_NOTE.fullmatch(block.text):
                self.notes.append(block)
                continue
            if self.nodes and _is_rule_under(block, self.nodes[-1]) and not gap:
                self.nodes[-1].blocks.append(block)
            else:
                self._add(Node([block], len(self.nodes), with_lf(gap)))
            gap = None

    def _add(self, node: Node) -> None:
        while self._open[-1] is not self.root and (len(self._open) > _MAX_DEPTH or not _holds(self._open[-1], node)):
            self._open.pop()
        node.parent = self._open[-1]
        node.parent.children.append(node)
        self._open.append(node)
        self.nodes.append(node)


def cells_of(row: str) -> list[str]:
    cells = [cell.strip() for cell in re.split(r"(?<!\\)\|", row.strip())[1:]]
    return cells[:-1] if cells[-1:] == [""] else cells


def indent_width(line: str) -> int:
    return len(indent_of(line).expandtabs(4))


def _is_table_header(node: Node) -> bool:
    return node.kind == "row" and node.parent is not None and node.parent.kind != "row"


def _is_rule_under(block: Block, node: Node) -> bool:
    return _is_table_header(node) and len(node.blocks) == 1 and bool(_TABLE_RULE.fullmatch(block.text))


def _holds(parent: Node, node: Node) -> bool:
    """Whether `node` belongs under `parent`, which is still open."""
    if node.kind == "heading":
        return parent.kind == "heading" and node.blocks[0].level > parent.blocks[0].level
    if parent.kind == "heading":
        return True
    if parent.kind == "bullet":
        return indent_width(node.text) > indent_width(parent.text)
    if parent.kind == "row":
        return _is_table_header(parent) and node.kind == "row" and not node.gap
    if not parent.is_lead_in or indent_width(node.text) < indent_width(parent.text):
        return False
    if parent.children:
        return node.kind == parent.children[-1].kind == "bullet"
    return node.kind in ("bullet", "row") or node.text.lstrip().startswith(("```", "~~~"))


def _prose_wording(text: str) -> str:
    if text.lstrip().startswith(">"):
        text = re.sub(r"(?m)^[ \t>]+", "", text)
    pieces = _CODE_SPAN.split(" ".join(normalized("NFC", text).split()))
    for number in range(0, len(pieces), 2):  # Formatters respell emphasis and escapes, but not inside code.
        piece = _UNDERSCORE_EMPHASIS.sub(r"*\1*", pieces[number])
        pieces[number] = _SPACE_IN_CJK.sub("", re.sub(r"\\(?=[_*#\[\]<>])", "", piece))
    return "".join(pieces)


def _code_wording(lines: list[str]) -> str:
    indent = indent_of(lines[0])
    language = lines[0].strip().lstrip("`~")
    code = [line.removeprefix(indent).rstrip() for line in lines[1:]]
    if code and not code[-1].strip(" `~"):
        code.pop()
    return "\n".join([language, *code])
