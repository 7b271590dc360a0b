"""Merging frontmatters, or YAML settings files, key by key. Lines are copied, not respelled."""

from typing import Any, NamedTuple

from kcpgit.memory import frontmatter, parse
from kcpgit.memory.blocks import BOTH_KEPT
from kcpgit.memory.items import normal_value
from kcpgit.memory.lines import indent_of, lines_of
from kcpgit.memory.merge.line_merge import merge_lines
from kcpgit.memory.merge.sequences import both_changed, changed_side, merge_order

_Keys = tuple[str, ...]


class _Piece(NamedTuple):
    """A key, a list item, or a line between them."""

    text: str
    value: Any
    children: "dict[str, _Piece]"
    """What stands indented under its first line."""


def merge_headers(base: str, ours: str, theirs: str) -> str:
    """All three, and the result, end each line with LF. Raises UnreadableError."""
    versions = [_outermost_pieces(text) for text in (base, ours, theirs)]
    if not both_changed(base, ours, theirs):
        return changed_side(base, ours, theirs)
    return _merge_pieces((), *versions)


def _outermost_pieces(text: str) -> dict[str, _Piece]:
    values = parse.raw_fields(text)
    if values and not frontmatter.entries(text):  # It is written in braces.
        text = frontmatter.dump(values)
    lines = lines_of(text)
    pieces = _pieces(lines, frontmatter.entries(text), 0, len(lines))
    for key in pieces.keys() & values.keys():
        pieces[key] = pieces[key]._replace(value=normal_value((key,), values[key]))
    return pieces


def _pieces(lines: list[str], entries: list[frontmatter.YamlEntry], start: int, end: int) -> dict[str, _Piece]:
    """The lines [start, end) as pieces, each under a name that it has in every version."""
    pieces: dict[str, _Piece] = {}
    by_start = {entry.start: entry for entry in entries}
    number = start
    while number < end:
        entry = by_start.get(number)
        if entry is None:
            name = "\0" + lines[number].strip()
            while name in pieces:
                name += "\0"
            pieces[name] = _Piece(lines[number], lines[number].strip(), {})
            number += 1
            continue
        name = frontmatter.normal_key(entry.key) or repr(entry.value)
        children = _pieces(lines, entry.children, entry.start + 1, entry.end) if entry.children and entry.key else {}
        piece = _Piece("".join(lines[entry.start : entry.end]), entry.value, children)
        if name in pieces:  # A repeated key adds to the earlier one.
            piece = _Piece(pieces[name].text + piece.text, piece.value, pieces[name].children | children)
        pieces[name] = piece
        number = entry.end
    return pieces


def _merge_pieces(keys: _Keys, base: dict[str, _Piece], ours: dict[str, _Piece], theirs: dict[str, _Piece]) -> str:
    indent = _indent(ours or theirs)
    merged = []
    for name in merge_order(list(base), list(ours), list(theirs)):
        text = _merge_piece((*keys, name), base.get(name), ours.get(name), theirs.get(name))
        merged.append(text if name.startswith("\0") else _indented(text, indent))
    return "".join(merged)


def _merge_piece(keys: _Keys, base: _Piece | None, ours: _Piece | None, theirs: _Piece | None) -> str:
    texts = [piece.text if piece else "" for piece in (base, ours, theirs)]
    values = [piece.value if piece else None for piece in (base, ours, theirs)]
    _, our_text, their_text = texts
    base_value, our_value, their_value = values
    if not both_changed(*texts):
        return changed_side(*texts)
    present = [piece for piece in (base, ours, theirs) if piece]
    if all(piece.children and type(piece.value) is type(present[0].value) for piece in present):
        return _merge_block(keys, base, ours, theirs)
    if not both_changed(*values):  # One side only respelled it.
        only_they_changed_it = our_value == base_value and their_value != base_value
        return their_text if only_they_changed_it else our_text
    if all(isinstance(piece.value, list) for piece in present):
        members = _merge_members(*(value or [] for value in values))
        return frontmatter.set_key(our_text or their_text, keys[-1:], members or None)
    if ours is None or theirs is None:  # An edit beats a deletion.
        return our_text or their_text
    if all(isinstance(piece.value, dict) for piece in present):
        mappings = [frontmatter.dump(value or {}) for value in values]
        key_as_written = _first_line(ours).partition(":")[0]
        return f"{key_as_written}:\n" + _nested(merge_headers(*mappings), ours.text)
    if keys in (("updated",), ("created",)):
        earlier, later = sorted([ours, theirs], key=lambda piece: _time(keys[0], piece))
        return later.text if keys == ("updated",) else earlier.text
    if base and (by_lines := merge_lines(*texts)):
        return by_lines
    return ours.text + _note(keys, theirs.value, indent_of(ours.text))


def _merge_block(keys: _Keys, base: _Piece | None, ours: _Piece | None, theirs: _Piece | None) -> str:
    """A mapping or a list that is written as an indented block."""
    children = [piece.children if piece else {} for piece in (base, ours, theirs)]
    inner = _merge_pieces(keys, *children)
    if all(line.lstrip().startswith("#") or not line.strip() for line in lines_of(inner)):
        return ""
    base_line, our_line, their_line = map(_first_line, (base, ours, theirs))
    first_line = changed_side(base_line, our_line, their_line) or our_line or their_line
    if rival := _rival_mapping(*children):
        inner += _note(keys, rival, indent_of(first_line))
    return first_line + inner


def _first_line(piece: _Piece | None) -> str:
    return lines_of(piece.text)[0] if piece else ""


def _rival_mapping(base: dict[str, _Piece], ours: dict[str, _Piece], theirs: dict[str, _Piece]) -> object:
    """In a list of mappings, such as manifests: their version of one that both sides rewrote."""
    gone = [name for name in base if name.startswith("{") and name not in ours and name not in theirs]
    only_ours = [name for name in ours if name.startswith("{") and name not in theirs and name not in base]
    only_theirs = [name for name in theirs if name.startswith("{") and name not in ours and name not in base]
    if gone and only_ours and only_theirs:
        return theirs[only_theirs[0]].value
    return None


def _merge_members(base: list[Any], ours: list[Any], theirs: list[Any]) -> list[Any]:
    before, first, second = ({repr(member): member for member in members} for members in (base, ours, theirs))
    deleted = before.keys() - (first.keys() & second.keys())
    members = first | second
    return [members[name] for name in merge_order(list(before), list(first), list(second)) if name not in deleted]


def _time(key: str, piece: _Piece) -> str:
    return str(parse.read_fields(piece.text).get(key, ""))


def _note(keys: _Keys, other: object, indent: str) -> str:
    value = frontmatter.scalar(other)
    return f"{indent}# {BOTH_KEPT}; the other {'.'.join(keys)} was {value}. Choose one, and delete this line.\n"


def _indent(pieces: dict[str, _Piece]) -> str:
    return next((indent_of(piece.text) for name, piece in pieces.items() if not name.startswith("\0")), "")


def _indented(text: str, indent: str) -> str:
    """`text` moved as a whole, so that its first line starts at `indent`."""
    old = indent_of(text)
    return "".join(indent + line.removeprefix(old) if line.strip() else line for line in lines_of(text))


def _nested(text: str, parent: str) -> str:
    return _indented(text, indent_of(parent) + "  ")
