"""Merging two frontmatters, or two YAML settings files, key by key. Lines are copied, not respelled."""

from collections.abc import Callable
from typing import Any

from kcpgit.memory import frontmatter, parse
from kcpgit.memory.document import comment_item, normal_value, value_item, value_items
from kcpgit.memory.frontmatter import scalar, set_key
from kcpgit.memory.lines import lines_of

BOTH_KEPT = "kcpgit: two versions were kept"

Lives = Callable[[str], bool]
_Keys = tuple[str, ...]


def merge_headers(first: str, second: str, lives: Lives) -> str:
    """Both texts, and the result, end their lines with LF."""
    lines = [[line.rstrip("\n") + "\n" for line in lines_of(text)] for text in (first, second)]
    return "".join(_mapping((), lines[0], lines[1], lives))


def _pieces(lines: list[str]) -> dict[str, list[str]]:
    """The lines of each key, and each line between keys, in order."""
    starts = {entry.start: entry for entry in frontmatter.entries("".join(lines))}
    pieces: dict[str, list[str]] = {}
    at = 0
    while at < len(lines):
        entry = starts.get(at)
        name = frontmatter.normal_key(entry.key) if entry else "\0" + (lines[at].strip() or str(at))
        end = entry.end if entry else at + 1
        piece = pieces.setdefault(name, []) if entry else []  # A repeated key adds to the earlier one.
        continues = piece[:1] == [lines[at]] and lines[at].rstrip().endswith(":")
        piece += lines[at + continues : end]
        pieces[name], at = piece, end
    return pieces


def _mapping(keys: _Keys, first: list[str], second: list[str], lives: Lives) -> list[str]:
    ours, theirs = _pieces(first), _pieces(_indented_like(first, second))
    merged = []
    for name in ours | theirs:
        versions = [side[name] for side in (ours, theirs) if name in side]
        if len(versions) == 2 and versions[0] == versions[1]:
            merged += versions[0]
        elif not name.startswith("\0"):
            merged += _key((*keys, name), versions, lives)
        elif lives(comment_item(versions[0][0])) if versions[0][0].strip() else name in ours:
            merged += versions[0]
    return merged


def _indented_like(model: list[str], lines: list[str]) -> list[str]:
    leads = [next((entry.lead for entry in frontmatter.entries("".join(side))), None) for side in (model, lines)]
    if leads[0] is None or leads[1] is None:
        return lines
    wanted, found = (lead[: -len(lead.lstrip())] for lead in (leads[0], leads[1]))
    return [wanted + line.removeprefix(found) if line.startswith(found) and line.strip() else line for line in lines]


def _key(keys: _Keys, versions: list[list[str]], lives: Lives) -> list[str]:
    values = [normal_value(keys, next(iter(parse.raw_fields("".join(lines)).values()), "")) for lines in versions]
    if all(isinstance(value, dict) and len(lines) > 1 for value, lines in zip(values, versions, strict=True)):
        inner = _mapping(keys, versions[0][1:], versions[1][1:] if len(versions) == 2 else [], lives)
        return [versions[0][0], *inner] if inner else []
    if all(isinstance(value, list) for value in values):
        return _list(keys, versions, values, lives)
    alive = [at for at, value in enumerate(values) if any(map(lives, value_items(keys, value)))]
    if len(alive) < 2 or values[0] == values[1]:
        return versions[alive[0]] if alive else versions[0] if len(versions) == 2 else []
    if keys in (("updated",), ("created",)):
        return versions[(str(values[0]) < str(values[1])) == (keys == ("updated",))]
    other = f"# {BOTH_KEPT}; the other {'.'.join(keys)} was {scalar(values[1])}. Choose one, and delete this line.\n"
    return [*versions[0], other]


def _list(keys: _Keys, versions: list[list[str]], values: list[Any], lives: Lives) -> list[str]:
    items = {value_item(keys, item): item for value in values for item in value}
    merged = [item for name, item in items.items() if lives(name)]
    for lines, value in zip(versions, values, strict=True):
        if value == merged:
            return lines
    return lines_of(set_key("".join(versions[0]), keys[-1:], merged or None))
