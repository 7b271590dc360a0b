"""Merging two versions of one file, item by item. The result does not depend on which side is which."""

import re
from collections.abc import Callable
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import frontmatter, similarity
from kcpgit.memory.blocks import Block, split_blocks
from kcpgit.memory.document import BULLET, PROSE, Document, block_item, conflict_marker_lines
from kcpgit.memory.merge_header import BOTH_KEPT, merge_headers

_NOTE = re.compile(rf"<!-- {BOTH_KEPT} \((\w+) (\w+)\)")


class Judge(NamedTuple):
    """What is known of the items' past."""

    lives: Callable[[str], bool]
    replaced: Callable[[str], set[str]]
    """The items that were taken out when this one was put in."""


def merge(path: str, first: bytes, second: bytes, judge: Judge) -> bytes | None:
    """Every living item of both versions. None if one cannot be taken apart.

    If that is exactly what one of them holds, it is that version, byte for byte (`first`, if both do).
    """
    try:
        documents = [Document(path, first), Document(path, second)]
    except KcpgitError:
        return None
    living = {item for document in documents for item in document.items if judge.lives(item)}
    for document in documents:
        if document.items == living:
            return document.data
    ours, theirs = sorted(documents, key=lambda document: document.data)
    text = merge_headers(_lf(ours.parts.header), _lf(theirs.parts.header), judge.lives)
    if not ours.is_yaml:
        body = _join(_merge_blocks(ours.blocks, theirs.blocks, judge), ours.blocks, theirs.blocks)
        text = f"---\n{text}---\n{body}" if text or body.lstrip().startswith("---") else body
    return ours.source.encode(text.replace("\n", ours.newline))


def three_way(path: str, base: bytes, first: bytes, second: bytes) -> bytes | None:
    """The merge where all that is known is a common ancestor."""
    try:
        before, ours, theirs = (Document(path, data).items for data in (base, first, second))
    except KcpgitError:
        return None
    dead = before - (ours & theirs)
    we_removed, they_removed = set(before - ours), set(before - theirs)
    judge = Judge(lambda item: item not in dead, lambda item: we_removed if item in ours else they_removed)
    changed_first = sorted([first, second], key=lambda data: (data == base, data))
    return merge(path, changed_first[0], changed_first[1], judge)


def rival_copy(path: str, oid: str) -> str:
    """Where the other version goes when a file cannot be merged by item."""
    return f"{path}.other-version-{oid[:8]}"


def is_rival_copy(path: str) -> bool:
    return bool(re.search(r"\.other-version-[0-9a-f]{8}$", path))


def unsettled(data: bytes) -> bool:
    """Whether the file still holds both versions of something that two people rewrote."""
    if BOTH_KEPT.encode() not in data.replace(b"\0", b""):
        return False
    text = files.decode(data).text
    present = {_short(block) for block in split_blocks(frontmatter.split(text).body)}
    return f"# {BOTH_KEPT};" in text or any(present >= set(pair) for pair in _NOTE.findall(text))


def has_conflict_markers(data: bytes, *, in_code_too: bool = False) -> bool:
    return any(conflict_marker_lines(data.decode("latin-1"), in_code_too=in_code_too))


def _lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def _short(block: Block) -> str:
    return block_item(block)[1:7]


def _merge_blocks(first: list[Block], second: list[Block], judge: Judge) -> list[Block]:
    """The blocks of `first` in their order, with each other block after the one that it follows in `second`."""
    ours, theirs = ({block.key for block in side} for side in (first, second))
    following: dict[str, list[Block]] = {}
    anchor = ""
    for other in second:
        if other.key in ours:
            anchor = other.key
        else:
            following.setdefault(anchor, []).append(other)
    merged: list[Block] = []
    run: list[Block] = []  # Blocks that only `first` has, since the last shared one.
    waiting, sections = following.get("", []), list[Block]()
    for block in [*first, None]:
        ends_section = block is None or block.kind == "heading"
        if ends_section or (block and block.key in theirs):
            # A new section of `second` waits for the end of this one, so that it captures none of its blocks.
            cut = next((at for at, new in enumerate(waiting) if new.kind == "heading"), len(waiting))
            merged += _rivals_marked(run, waiting[:cut], judge)
            sections += waiting[cut:]
            run, waiting = [], []
        if ends_section:
            merged += sections
            sections = []
        if block and block.key in theirs:
            merged.append(block)
            waiting = following.get(block.key, [])
        elif block:
            (merged if ends_section else run).append(block)
    return _living(merged, judge)


def _rivals_marked(ours: list[Block], theirs: list[Block], judge: Judge) -> list[Block]:
    """Both runs of new blocks, with a note before two that rewrite the same one."""
    if not ours or not theirs or len(ours) * len(theirs) > 10_000:
        return ours + theirs
    blocks = _interleaved(ours, theirs, judge)
    unpaired = [block for block in theirs if judge.lives(block_item(block))]
    for one in [block for block in ours if judge.lives(block_item(block))]:
        other = next((block for block in unpaired if _are_rivals(one, block, judge)), None)
        if other:
            unpaired.remove(other)
            note = f"<!-- {BOTH_KEPT} ({_short(one)} {_short(other)}); settle them, and delete this line. -->\n"
            blocks.insert(
                min(blocks.index(one), blocks.index(other)), Block("comment", "\n", note, 0, one.heading, note)
            )
    return blocks


def _interleaved(ours: list[Block], theirs: list[Block], judge: Judge) -> list[Block]:
    """A rewritten block stands where the other side still has its old text."""

    def correspond(one: Block, other: Block) -> bool:
        first, second = block_item(one), block_item(other)
        return second in judge.replaced(first) or first in judge.replaced(second) or _are_rivals(one, other, judge)

    merged, rest = [], list(theirs)
    for one in ours:
        at = next((at for at, other in enumerate(rest) if correspond(one, other)), None)
        merged += [one] if at is None else [*rest[:at], one, rest[at]]
        rest = rest if at is None else rest[at + 1 :]
    return merged + rest


def _are_rivals(one: Block, other: Block, judge: Judge) -> bool:
    first, second = block_item(one), block_item(other)
    if one.kind != other.kind or one.kind == "comment":
        return False
    kinds = {item[0] for item in judge.replaced(first) & judge.replaced(second)}
    return (
        PROSE in kinds
        if first[0] == PROSE
        else BULLET in kinds and similarity.similarity(one.words, other.words) >= 0.5
    )


def _living(blocks: list[Block], judge: Judge) -> list[Block]:
    """A deleted heading stays for as long as something lives under it."""
    kept: list[Block] = []
    for block in reversed(blocks):
        needed = block.kind == "heading" and kept and kept[-1].kind != "heading" and kept[-1].heading == block.words
        if needed or judge.lives(block_item(block)):
            kept.append(block)
    return kept[::-1]


def _join(blocks: list[Block], *sources: list[Block]) -> str:
    """Neighbours keep the space that they had between them; strangers get what keeps them apart."""
    gaps = {
        (before.key if before else "", block.key): block.gap
        for source in reversed(sources)
        for before, block in zip([None, *source], source, strict=False)
    }
    pieces = []
    for before, block in zip([None, *blocks], blocks, strict=False):
        gap = gaps.get((before.key if before else "", block.key))
        if gap is None:
            listed = before is not None and block.kind in ("bullet", "row") and before.kind in (block.kind, "heading")
            gap = "" if before is None or (listed and before.kind == block.kind) else block.gap if listed else "\n"
        pieces.append(_lf(gap + block.raw).removesuffix("\n") + "\n")
    return "".join(pieces)
