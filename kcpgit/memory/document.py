"""A store file as items: frontmatter values, list entries, comments, and the blocks of its body."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import frontmatter, parse
from kcpgit.memory.blocks import Block, split_blocks
from kcpgit.memory.lines import line_end, lines_of
from kcpgit.memory.model import LIST_KEYS

# An item is a letter for its kind, then a hash.
HEADER, BULLET, PROSE, OPAQUE = "k", "b", "p", "o"

_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_MARKER_LINES = re.compile(r"^(?:\|{7} .*\n(?:(?![=|]{7}).*\n)*)?={7}\r?\n|^(?:<{7}|>{7})(?: .*|\r?)$\n?", re.MULTILINE)


class Document:
    """Raises KcpgitError for a file that is neither readable markdown nor a YAML mapping."""

    def __init__(self, path: str, data: bytes) -> None:
        self.source = files.decode(data)
        if any(conflict_marker_lines(self.source.text)):  # Someone committed git's markers: both sides count.
            self.source = self.source._replace(text=_MARKER_LINES.sub("", self.source.text))
            data = self.source.encode(self.source.text)
        self.data = data
        self.newline = line_end(self.source.text)
        self.is_yaml = path.lower().endswith((".yaml", ".yml"))
        if not self.is_yaml and not path.lower().endswith((".md", ".markdown")):
            raise KcpgitError("it is not markdown")
        self.parts = frontmatter.Parts("", self.source.text, "", "") if self.is_yaml else parse.parts_of(data)
        if "\n---" in self.parts.header:
            raise KcpgitError("it holds several YAML documents")
        self.blocks = split_blocks(self.parts.body)
        self.items = frozenset([*map(block_item, self.blocks), *_header_items(self.parts.header)])


def items_of(path: str, data: bytes) -> frozenset[str]:
    """A file that cannot be taken apart is one item."""
    try:
        return Document(path, data).items
    except KcpgitError:
        return frozenset([OPAQUE + hashlib.sha256(data).hexdigest()[:14]])


def conflict_marker_lines(text: str, *, in_code_too: bool = False) -> Iterator[int]:
    """Where git's markers stand. Fenced code may show them as an example."""
    if not _MARKER.search(text):
        return
    fenced = False
    for number, line in enumerate(lines_of(text), 1):
        fenced ^= line.lstrip().startswith(("```", "~~~"))
        if _MARKER.match(line) and (in_code_too or not fenced):
            yield number


def block_item(block: Block) -> str:
    return _item(BULLET if block.kind in ("bullet", "row") else PROSE, block.key)


def value_item(keys: tuple[str, ...], value: object) -> str:
    return _item(HEADER, repr((keys, value)))


def comment_item(line: str) -> str:
    return _item(HEADER, line.strip())


def normal_value(keys: tuple[str, ...], value: Any) -> Any:
    """However tags and the like are spelled, they are a list."""
    return parse.as_list(keys[0], value) if len(keys) == 1 and keys[0] in LIST_KEYS else value


def value_items(keys: tuple[str, ...], value: Any) -> Iterator[str]:
    value = normal_value(keys, value)
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from value_items((*keys, frontmatter.normal_key(key)), inner)
    else:
        yield from (value_item(keys, item) for item in (value if isinstance(value, list) else [value]))


def _header_items(text: str) -> Iterator[str]:
    yield from value_items((), parse.raw_fields(text))
    yield from (comment_item(line) for line in lines_of(text) if line.lstrip().startswith("#"))


def _item(kind: str, text: str) -> str:
    return kind + hashlib.sha256(text.encode("utf-8", "replace")).hexdigest()[:14]
