"""A store file as items: frontmatter values, list entries, comments, and the blocks of its body.

An item's hash is a letter for its kind and 14 hex digits. Hashes stand in users' commits, so they must not change.
"""

import hashlib
from collections import Counter
from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError, UnreadableError
from kcpgit.memory import frontmatter, layout, parse
from kcpgit.memory.blocks import BOTH_KEPT_NOTE, Block, split_blocks
from kcpgit.memory.lines import line_end, lines_of
from kcpgit.memory.markers import without_markers
from kcpgit.memory.model import LIST_KEYS
from kcpgit.memory.tree import BodyTree, Node

HEADER = "k"
BULLET = "b"
PROSE = "p"
OPAQUE = "o"
WORDING = "w"


def parts_of(path: str, data: bytes) -> frontmatter.Parts:
    """A YAML file is all header. Raises UnreadableError for any file but markdown or one YAML document."""
    if path.lower().endswith((".md", ".markdown")):
        return parse.parts_of(data)
    if not path.lower().endswith((".yaml", ".yml")):
        raise UnreadableError("it is neither markdown nor YAML")
    text = files.decode(data).text
    if "\n---" in text:
        raise UnreadableError("it holds several YAML documents")
    return frontmatter.Parts("", text, "", "")


def items_of(path: str, data: bytes) -> frozenset[str]:
    """A file that cannot be taken apart is one item. Where git's markers were committed, both sides count."""
    try:
        parts = parts_of(path, without_markers(data))
        return frozenset([*map(block_item, split_blocks(parts.body)), *_header_items(parts.header)])
    except KcpgitError:
        return frozenset([OPAQUE + hashlib.sha256(data).hexdigest()[:14]])


def bullet_items(path: str, data: bytes) -> dict[str, str]:
    """The item that each id of a page names."""
    blocks = split_blocks(parse.tidy(parse.parts_of(data).body))
    return {layout.derived_id(path, block.key): block_item(block) for block in blocks}


def with_sub_bullets(path: str, data: bytes, item: str) -> frozenset[str]:
    found = {item}
    for node in _nodes(path, data):
        if node.kind == "bullet" and block_item(node.blocks[0]) == item:
            found.update(block_item(below.blocks[0]) for below in node.descendants())
    return frozenset(found)


def wordings(path: str, data: bytes) -> dict[str, str]:
    """For each item, a hash of its own words: without its heading, parent, mark or wrapping."""
    found = {item: item for item in items_of(path, data)}
    for node in _nodes(path, data):
        for number, block in enumerate(node.blocks):
            if block_item(block) in found:
                found[block_item(block)] = _wording(node, number)
    return found


def repeated_wordings(path: str, data: bytes) -> list[str]:
    """The hashes of words that stand in several places, and so are several items. A twin does not count."""
    doubled = twins(path, data)
    nodes = [node for node in _nodes(path, data) if block_item(node.blocks[0]) not in doubled]
    counts = Counter(_wording(node, number) for node in nodes for number in range(len(node.blocks)))
    return sorted(wording for wording, count in counts.items() if count > 1)


def twins(path: str, data: bytes) -> set[str]:
    """The bullets of a page that say again what an earlier one in their list says. Git's merges make those."""
    if layout.kind_of(path) != "page":
        return set()
    found = set()
    seen = set()
    for node in _nodes(path, data):
        if node.kind == "bullet" and node.text[0] in "-*+":
            if (node.parent, node.wording) in seen and not node.children:
                found.add(block_item(node.blocks[0]))
            seen.add((node.parent, node.wording))
    return found


def repeated_paragraphs(path: str, data: bytes) -> set[str]:
    """Those of a memory that say again what an earlier one in their section says.

    A lead-in and what follows it are left out, since each gets its meaning from the other.
    """
    if layout.kind_of(path) != "memory":
        return set()
    found = set()
    seen = set()
    follows_a_lead_in = False
    for node in _nodes(path, data):
        is_prose = node.kind == "paragraph" and node.text[0].isalnum()
        if is_prose and not (node.is_lead_in or follows_a_lead_in):
            if (node.parent, node.wording) in seen:
                found.add(block_item(node.blocks[0]))
            seen.add((node.parent, node.wording))
        follows_a_lead_in = node.is_lead_in
    return found


def without(path: str, data: bytes, items: Collection[str]) -> bytes:
    """The file less these items, with every other byte kept. A heading or parent stays while anything under it does."""
    try:
        opening, header, closing, body = parts_of(path, data)
        header = _header_without(header, items)
    except KcpgitError:
        return data
    tree = BodyTree(body)
    gone = [block for node in tree.nodes if _is_gone(node, items) for block in node.blocks]
    gone += notes_about(tree, gone) + [note for note in tree.notes if block_item(note) in items]
    text = opening + header + closing + body_without(body, gone)
    source = files.decode(data)
    return data if text == source.text else source.encode(text)


def body_without(body: str, blocks: list[Block]) -> str:
    """Of the blank lines on the two sides of what goes, the larger run stays, so that its neighbours stay apart."""
    gone = {block.line for block in blocks}
    pieces = []
    gap = None
    end = 0
    for block in split_blocks(body):
        end += len(block.gap) + len(block.raw)
        if gap is None or (pieces and len(block.gap) > len(gap)):
            gap = block.gap
        if block.line not in gone:
            pieces.append(gap + block.raw)
            gap = None
    return "".join(pieces) + body[end:]


def block_item(block: Block) -> str:
    return _item(BULLET if block.kind in ("bullet", "row") else PROSE, block.key)


def short_item(block: Block) -> str:
    """How a merge's note names a block."""
    return block_item(block)[1:7]


def noted_items(block: Block) -> tuple[str, ...]:
    """The two short hashes in a merge's note; none for any other block."""
    note = BOTH_KEPT_NOTE.fullmatch(block.text)
    return note.groups() if note else ()


def notes_about(tree: BodyTree, blocks: list[Block]) -> list[Block]:
    """The notes that name one of these blocks, and are settled when it goes."""
    named = {short_item(block) for block in blocks}
    return [note for note in tree.notes if named.intersection(noted_items(note))]


def normal_value(keys: tuple[str, ...], value: Any) -> Any:
    """However tags and the like are spelled, they are a list."""
    if len(keys) == 1 and keys[0] in LIST_KEYS:
        return parse.as_list(keys[0], value)
    return value


@lru_cache(maxsize=4)
def _nodes(path: str, data: bytes) -> list[Node]:
    try:
        return BodyTree(parts_of(path, without_markers(data)).body).nodes
    except KcpgitError:
        return []


def _wording(node: Node, block_number: int) -> str:
    return _item(WORDING, f"{node.family}\0{block_number}\0{node.wording}")


def _is_gone(node: Node, items: Collection[str]) -> bool:
    return all(block_item(member.blocks[0]) in items for member in (node, *node.descendants()))


def _header_items(header: str) -> Iterator[str]:
    for keys, value in _values((), parse.raw_fields(header)):
        for member in value if isinstance(value, list) else [value]:
            yield _value_item(keys, member)
    for line in lines_of(header):
        if line.lstrip().startswith("#"):
            yield _item(HEADER, line.strip())


def _header_without(header: str, items: Collection[str]) -> str:
    if not any(item.startswith(HEADER) for item in items):
        return header
    newline = line_end(header)
    for keys, value in _values((), parse.raw_fields(header)):
        members = value if isinstance(value, list) else [value]
        kept = [member for member in members if _value_item(keys, member) not in items]
        if kept != members:
            header = frontmatter.set_key(header, keys, kept or None, newline)
    return "".join(line for line in lines_of(header) if _item(HEADER, line.strip()) not in items)


def _values(keys: tuple[str, ...], value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Each text or list in a nested mapping, with the keys that lead to it."""
    value = normal_value(keys, value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _values((*keys, frontmatter.normal_key(key)), inner)
    else:
        yield keys, value


def _value_item(keys: tuple[str, ...], value: object) -> str:
    return _item(HEADER, repr((keys, value)))


def _item(kind: str, text: str) -> str:
    return kind + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:14]
