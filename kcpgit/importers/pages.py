"""Bringing another tool's MEMORY.md into the store, where that agent may have a page already."""

import posixpath
import re
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote, unquote

from kcpgit import files
from kcpgit.importers.notes import FILE_LINK
from kcpgit.importers.source import ImportPage
from kcpgit.memory import frontmatter, layout, parse
from kcpgit.memory.blocks import Block, split_blocks
from kcpgit.memory.lines import ended, line_end, lines_of, with_lf
from kcpgit.memory.similarity import similarity

_SAME_BULLET = 0.4


def line_hashes(lines: Iterable[str]) -> set[str]:
    """Names for a page's lines that outlast a change to its links, which release 0.1 took out."""
    return {_hash(line) for line in lines if line.strip()}


def with_links_to_store(page: ImportPage, paths: dict[Path, str]) -> bytes:
    """The page, with each link leading to where its topic is in the store. `paths` has that for each file."""

    def relinked(link: re.Match[str]) -> str:
        topic = Path(posixpath.normpath(page.origin.file.parent / unquote(link["target"])))
        if topic not in paths:
            return link.group()
        target = posixpath.relpath(paths[topic], posixpath.dirname(page.path))
        if target == posixpath.normpath(unquote(link["target"])):
            return link.group()
        return f"[{link['label']}]({quote(target)})"

    source = files.decode(page.data)
    return source.encode(FILE_LINK.sub(relinked, source.text))


def with_edits(stored: bytes, incoming: bytes, former_lines: set[str]) -> bytes:
    """The stored page, with each bullet that the source has reworded in its new words. Any other bullet stays."""
    source = files.decode(stored)
    *front, body = frontmatter.split(source.text)
    old_blocks = _statements(body)
    new_blocks = _statements(parse.parts_of(incoming).body)
    old_words = {block.words for block in old_blocks}
    new_words = {block.words for block in new_blocks}
    arrivals = [block for block in new_blocks if block.words not in old_words]
    lines = lines_of(body)
    newline = line_end(source.text)
    for old in reversed(old_blocks):
        if old.words in new_words:
            continue
        if new := _rewording_of(old, arrivals, _hash(old.text.partition("\n")[0]) in former_lines):
            arrivals.remove(new)
            lines[old.lines] = [ended(new.text.replace("\n", newline), newline)]
    return source.encode("".join(front + lines))


def joined(path: str, stored: bytes, incoming: bytes) -> bytes:
    """The stored page, with what only the incoming one says, each under its heading. Raises if either is unreadable."""
    held = {bullet.content for bullet in parse.read_redacted(path, stored)}
    new = {bullet.content for bullet in parse.bullets(path, incoming)} - held
    if not held:
        return incoming
    if not new:
        return stored
    source = files.decode(stored)
    *front, body = frontmatter.split(source.text)
    blocks = split_blocks(body)
    _insert_missing(blocks, split_blocks(parse.parts_of(incoming).body), held)
    body = "".join(with_lf(block.gap + ended(block.raw, "\n")) for block in blocks)
    return source.encode("".join(front) + body.replace("\n", line_end(source.text)))


def _insert_missing(blocks: list[Block], incoming: list[Block], held: set[str]) -> None:
    """Each block goes after the one that it follows on its own page, so that a child stays with its parent."""
    place = _end_of_section(blocks, 0)
    for block in incoming:
        keys = [other.key for other in blocks]
        if block.key in keys:
            place = _after_children(blocks, keys.index(block.key))
        elif block.kind == "heading" and block.level == 1 and block is incoming[0]:
            continue  # The page has a title already.
        elif block.kind == "heading":
            block.gap = "\n"
            blocks.append(block)
            place = len(blocks)
        elif block.words not in held or block.kind == "row":
            if block.kind != "bullet" and place and blocks[place - 1].kind != "row":
                block.gap = "\n"  # It would otherwise continue the block above.
            blocks.insert(place, block)
            place += 1


def _end_of_section(blocks: list[Block], start: int) -> int:
    headings = (number for number in range(start + 1, len(blocks)) if blocks[number].kind == "heading")
    return next(headings, len(blocks))


def _after_children(blocks: list[Block], number: int) -> int:
    if blocks[number].kind == "heading":
        return _end_of_section(blocks, number)
    number += 1
    while number < len(blocks) and _is_child(blocks[number]):
        number += 1
    return number


def _is_child(block: Block) -> bool:
    return block.raw[0] in " \t"


def _statements(body: str) -> list[Block]:
    return [block for block in split_blocks(body) if block.kind not in ("heading", "comment")]


def _rewording_of(old: Block, arrivals: list[Block], came_from_source: bool) -> Block | None:
    """A bullet that was written here can look like the source's and say something else, so it is never replaced."""
    if not came_from_source:
        return None
    for new in arrivals:
        if _topic_of(old) and _topic_of(old) == _topic_of(new):
            return new
    best = max(arrivals, key=lambda new: similarity(old.words, new.words), default=None)
    return best if best and similarity(old.words, best.words) >= _SAME_BULLET else None


def _topic_of(block: Block) -> str:
    link = FILE_LINK.match(block.words)
    return link["target"] if link else ""


def _hash(line: str) -> str:
    return layout.derived_id(FILE_LINK.sub(r"\g<label>", line).strip())
