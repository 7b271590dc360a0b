"""A markdown body as a row of blocks: headings, bullets, paragraphs, fenced code and table rows."""

import re
from collections import Counter
from dataclasses import dataclass

from kcpgit.memory.header import lines_of

_NAME_LENGTH = 200
"""How much of a heading or a bullet goes into the key of each block under it."""
_HEADING = re.compile(r" {0,3}#{1,6}(?:[ \t]|$)")
_UNDERLINE = re.compile(r" {0,3}(?:={2,}|-{3,})[ \t]*$")
BULLET = re.compile(r"([ \t]*)(?:[-*+•]|\d{1,9}[.)])(?:[ \t\xa0]+|$)")
_FENCE = re.compile(r"[ \t]*(`{3,}+(?!.*`)|~{3,})")


@dataclass
class Block:
    kind: str
    """`heading`, `bullet`, `row`, `comment` or `paragraph` (fenced code too)."""
    gap: str
    """The blank lines before it."""
    raw: str
    line: int
    heading: str = ""
    """The title of the heading that it stands under."""
    key: str = ""
    """What makes it the same item in another version of the file."""

    @property
    def text(self) -> str:
        """Its lines, without line-end differences or trailing space."""
        return "\n".join(line.rstrip() for line in lines_of(self.raw))

    @property
    def words(self) -> str:
        """Its text without the mark of a heading or a bullet."""
        text = self.text
        if self.kind == "heading":
            return text.partition("\n")[0].strip().lstrip("#").strip()[:_NAME_LENGTH]
        mark = BULLET.match(text) if self.kind == "bullet" else None
        return text[mark.end() :] if mark else text


def split_blocks(body: str) -> list[Block]:
    """The blocks of `body`. Their gaps and texts join to all of it but its last blank lines."""
    blocks: list[Block] = []
    lines = lines_of(body)
    start = at = 0
    while at < len(lines):
        if not lines[at].strip():
            at += 1
            continue
        kind, end = _extent(lines, at)
        blocks.append(Block(kind, "".join(lines[start:at]), "".join(lines[at:end]), at + 1))
        start = at = end
    _name(blocks)
    return blocks


def _kind(line: str) -> str:
    if _HEADING.match(line.rstrip()):
        return "heading"
    if BULLET.match(line.rstrip()):
        return "bullet"
    return "row" if line.startswith("|") else "comment" if line.startswith("<!--") else "paragraph"


def _extent(lines: list[str], start: int) -> tuple[str, int]:
    kind = _kind(lines[start])
    if kind in ("heading", "row"):
        return kind, start + 1
    if kind == "comment":
        return kind, _after_comment(lines, start)
    if kind == "paragraph" and _UNDERLINE.match("".join(lines[start + 1 : start + 2]).rstrip()):
        return "heading", start + 2
    at = start
    while at < len(lines) and lines[at].strip() and (at == start or _kind(lines[at]) == "paragraph"):
        at = _after_fence(lines, at)
    return kind, at


def _after_comment(lines: list[str], start: int) -> int:
    """A comment that is not closed soon, and before the next one opens, is one line."""
    for at in range(start, min(len(lines), start + 200)):
        if at > start and lines[at].startswith("<!--"):
            break
        if "-->" in lines[at]:
            return at + 1
    return start + 1


def _after_fence(lines: list[str], start: int) -> int:
    """The line after the code that opens at `start`, or simply the next line."""
    fence = _FENCE.match(lines[start])
    if not fence:
        return start + 1
    for at in range(start + 1, len(lines)):
        if lines[at].strip().startswith(fence[1]) and not lines[at].strip().strip(fence[1][0]):
            return at + 1
    return max(at for at in range(start, len(lines)) if lines[at].strip()) + 1


def _name(blocks: list[Block]) -> None:
    heading = parent = ""
    seen: Counter[str] = Counter()
    for block in blocks:
        if block.kind == "heading":
            heading, key = block.words, block.text
        elif block.kind == "bullet" and block.raw[0] in " \t":
            key = f"{heading}\0{parent}\0- {block.words}"
        elif block.kind == "bullet":
            parent, key = block.words[:_NAME_LENGTH], f"{heading}\0- {block.words}"
        else:
            key = f"{heading}\0{block.text}"
        block.heading, block.key = heading, f"{key}\0{seen[key]}"
        seen[key] += 1
