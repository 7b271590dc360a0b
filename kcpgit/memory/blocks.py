"""A markdown body as a row of blocks: headings, bullets, paragraphs, fenced code and table rows.

A bullet's id and an item's hash are made from `Block.key`, and both are in users' histories. So where a block starts
and ends, and how its key is spelled, must stay as they are.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from kcpgit.memory.lines import lines_of

BlockKind = Literal["heading", "bullet", "row", "comment", "paragraph"]

BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
BOTH_KEPT = "kcpgit: two versions were kept"
BOTH_KEPT_NOTE = re.compile(rf"<!-- {BOTH_KEPT} \((\w+) (\w+)\); settle them, and delete this line\. -->")
"""What a merge writes above two blocks that it could not choose between, with the start of each one's hash."""

_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{3,})[ \t]*$")
_FENCE = re.compile(r"[ \t]*+(?:(?:[-*+]|\d{1,9}[.)])[ \t]++)?(`{3,}+(?!.*`)|~{3,}+(?!.*~))")
_NAME_LENGTH = 200
"""How much of a heading or a bullet goes into the key of each block under it."""
_LONGEST_COMMENT = 200


@dataclass
class Block:
    kind: BlockKind
    """Fenced code is a paragraph, or part of the paragraph or bullet that it directly follows."""
    gap: str
    """The blank lines before it."""
    raw: str
    line: int
    """Its first line in the body, counted from 1."""
    heading: str = ""
    """The title of the heading that it stands under."""
    key: str = ""
    """Its heading, its outermost parent bullet, its text, and how many blocks before it have all those too."""

    @cached_property
    def text(self) -> str:
        """Its lines, without line-end differences or trailing space."""
        return "\n".join(line.rstrip() for line in lines_of(self.raw))

    @cached_property
    def words(self) -> str:
        """Its text without the mark of a heading or a bullet."""
        if self.kind == "heading":
            return self.text.partition("\n")[0].strip().lstrip("#").strip()[:_NAME_LENGTH]
        mark = BULLET.match(self.text)
        if self.kind == "bullet" and mark:
            return self.text[mark.end() :]
        return self.text

    @property
    def level(self) -> int:
        """A heading's level, from 1 to 6."""
        if _HEADING.match(self.text):
            title = self.text.lstrip()
            return len(title) - len(title.lstrip("#"))
        return 1 if self.text.endswith("=") else 2

    @property
    def lines(self) -> slice:
        """Where it stands among the lines of the body."""
        return slice(self.line - 1, self.line - 1 + len(lines_of(self.raw)))


def split_blocks(body: str) -> list[Block]:
    """The blocks of `body`. Their gaps and texts join to all of it but its last blank lines."""
    blocks: list[Block] = []
    lines = lines_of(body)
    gap_start = start = 0
    while start < len(lines):
        if not lines[start].strip():
            start += 1
            continue
        kind, end = _kind_and_end(lines, start)
        blocks.append(Block(kind, "".join(lines[gap_start:start]), "".join(lines[start:end]), start + 1))
        gap_start = start = end
    _assign_keys(blocks)
    return blocks


def split_fences(text: str) -> Iterator[tuple[list[str], bool]]:
    """The lines of `text` in runs, each with whether it is fenced code. The fences belong to the code."""
    lines = lines_of(text)
    prose_start = start = 0
    while start < len(lines):
        end = _after_line_or_fence(lines, start)
        if _FENCE.match(lines[start]):
            yield lines[prose_start:start], False
            yield lines[start:end], True
            prose_start = end
        start = end
    yield lines[prose_start:], False


def _kind_of(line: str) -> BlockKind:
    if _HEADING.match(line.rstrip()):
        return "heading"
    if BULLET.match(line.rstrip()):
        return "bullet"
    if line.startswith("|"):
        return "row"
    if line.startswith("<!--"):
        return "comment"
    return "paragraph"


def _kind_and_end(lines: list[str], start: int) -> tuple[BlockKind, int]:
    kind = _kind_of(lines[start])
    if kind in ("heading", "row"):
        return kind, start + 1
    if kind == "comment":
        return kind, _after_comment(lines, start)
    is_underlined = start + 1 < len(lines) and _UNDERLINE.match(lines[start + 1].rstrip())
    if kind == "paragraph" and is_underlined and not _FENCE.match(lines[start]):
        return "heading", start + 2
    end = _after_line_or_fence(lines, start)
    while end < len(lines) and lines[end].strip() and _kind_of(lines[end]) == "paragraph":
        end = _after_line_or_fence(lines, end)
    return kind, end


def _after_comment(lines: list[str], start: int) -> int:
    """A comment that is not closed soon, and before the next one opens, is one line."""
    for number in range(start, min(len(lines), start + _LONGEST_COMMENT)):
        if number > start and lines[number].startswith("<!--"):
            break
        if "-->" in lines[number]:
            return number + 1
    return start + 1


def _after_line_or_fence(lines: list[str], start: int) -> int:
    """The line after the code that opens at `start`, or simply the next line. Unclosed code takes the rest."""
    fence = _FENCE.match(lines[start])
    if not fence:
        return start + 1
    end = start + 1
    for number in range(start + 1, len(lines)):
        line = lines[number].strip()
        if line:
            end = number + 1
        if line.startswith(fence[1]) and not line.strip(fence[1][0]):
            break
    return end


def _assign_keys(blocks: list[Block]) -> None:
    heading = ""
    parent = ""
    seen: Counter[str] = Counter()
    for block in blocks:
        if block.kind == "heading":
            heading = block.words
            key = block.text
        elif block.kind == "bullet" and block.raw[0] in " \t":
            key = f"{heading}\0{parent}\0- {block.words}"
        elif block.kind == "bullet":
            parent = block.words[:_NAME_LENGTH]
            key = f"{heading}\0- {block.words}"
        else:
            key = f"{heading}\0{block.text}"
        block.heading = heading
        block.key = f"{key}\0{seen[key]}"
        seen[key] += 1
