"""Reading and editing JSON that people write: comments, order and layout outside the edit stay as they are."""

import functools
import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

Keys = Sequence[str | int]

_GAP = re.compile(r"(?:\s+|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)
_REST_OF_LINE = re.compile(r"(?:[ \t]*(?://[^\r\n]*|/\*.*?\*/))*", re.DOTALL)
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_CLOSERS = {"{": "}", "[": "]"}
_DECODER = json.JSONDecoder()


@dataclass
class JsonNode:
    value: Any
    start: int
    end: int = 0
    lead: int = 0
    """Where its key starts, or in a list the value itself."""
    comma: int = 0
    """Just after the comma that follows it; 0 if none does."""
    children: dict[str | int, "JsonNode"] = field(default_factory=dict)


@functools.lru_cache(maxsize=4)  # An edit asks several questions of one text, which may be megabytes long.
def parse(text: str, *, trailing_commas: bool = True) -> JsonNode:
    """Raises ValueError, with the line, if `text` is not JSON with comments."""
    node = _node(text, _skip(text, 0), trailing_commas)
    if (rest := _skip(text, node.end)) < len(text):
        raise json.JSONDecodeError("Extra data", text, rest)
    return node


def has_comments(text: str) -> bool:
    return "/" in _STRING.sub("", text)


def put(text: str, keys: Keys, value: object) -> str:
    """Set a value, making the objects above it. A list's length as the last key appends to it."""
    node, depth = _deepest(parse(text), keys)
    if depth == len(keys):
        return text[: node.start] + _dump(text, value, _indent_at(text, node.lead)) + text[node.end :]
    for key in reversed(keys[depth + 1 :]):
        value = [value] if isinstance(key, int) else {key: value}
    label = "" if isinstance(keys[depth], int) else f"{json.dumps(keys[depth])}: "
    outer = _indent_at(text, node.start)
    last = next(reversed(node.children.values()), None)
    if last is None:
        indent, at = outer + _indent_unit(text), len(text[: node.end - 1].rstrip())
        closing = text[at:] if "\n" in text[at : node.end] else f"\n{outer}{text[node.end - 1 :]}"
        return f"{text[:at]}\n{indent}{label}{_dump(text, value, indent)}{closing}"
    if "\n" in text[node.start : last.lead]:
        indent = _indent_at(text, last.lead)
        member = f"\n{indent}{label}{_dump(text, value, indent)}"
        at = _matched(_REST_OF_LINE, text, last.comma or last.end)  # A comment stays on the line that it is about.
    else:
        member, at = f" {label}{json.dumps(value, ensure_ascii=False)}", last.comma or last.end
    if last.comma:
        return f"{text[:at]}{member},{text[at:]}"
    return f"{text[: last.end]},{text[last.end : at]}{member}{text[at:]}"


def delete(text: str, keys: Keys) -> str:
    """Undo `put`, for a value that is there."""
    parent, _ = _deepest(parse(text), keys[:-1])
    node, siblings = parent.children[keys[-1]], list(parent.children.values())
    start, end = len(text[: node.lead].rstrip()), node.comma or node.end
    if len(siblings) == 1 and not (text[parent.start + 1 : start] + text[end : parent.end - 1]).strip():
        return text[: parent.start + 1] + text[parent.end - 1 :]
    if "\n" in text[start : node.lead] and text[end:].lstrip(" \t")[:1] not in "\r\n":
        start = node.lead  # The line break may be what ends a comment above.
    if node.comma or len(siblings) == 1:
        return text[:start] + text[end:]
    comma = siblings[-2].comma
    return text[: comma - 1] + text[comma:start] + text[end:]


def _node(text: str, start: int, trailing_commas: bool) -> JsonNode:
    closer = _CLOSERS.get(text[start : start + 1])
    if not closer:
        value, end = _DECODER.raw_decode(text, start)
        return JsonNode(value, start, end)
    children: dict[str | int, JsonNode] = {}
    at = _skip(text, start + 1)
    while not (text.startswith(closer, at) and (trailing_commas or not children)):
        lead = at
        key, at = _key(text, at) if closer == "}" else (len(children), at)
        children.pop(key, None)  # Of two equal keys the later counts, and stands last.
        child = children[key] = _node(text, at, trailing_commas)
        child.lead, at = lead, _skip(text, child.end)
        if text.startswith(closer, at):
            break
        if not text.startswith(",", at):
            raise json.JSONDecodeError(f"Expecting ',' or '{closer}'", text, at)
        child.comma, at = at + 1, _skip(text, at + 1)
    values = {key: child.value for key, child in children.items()}
    return JsonNode(values if closer == "}" else list(values.values()), start, at + 1, children=children)


def _key(text: str, at: int) -> tuple[str, int]:
    if text.startswith('"', at):
        key, end = _DECODER.raw_decode(text, at)
        if text.startswith(":", colon := _skip(text, end)):
            return key, _skip(text, colon + 1)
    raise json.JSONDecodeError("Expecting a quoted key and ':'", text, at)


def _deepest(node: JsonNode, keys: Keys) -> tuple[JsonNode, int]:
    """The last node that exists along `keys`, and how many of them lead to it."""
    for depth, key in enumerate(keys):
        if key not in node.children:
            return node, depth
        node = node.children[key]
    return node, len(keys)


def _dump(text: str, value: object, indent: str) -> str:
    return json.dumps(value, indent=_indent_unit(text), ensure_ascii=False).replace("\n", "\n" + indent)


def _indent_unit(text: str) -> str:
    first = re.search(r'^([ \t]+)"', text, re.MULTILINE)
    return first[1] if first else "  "


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip())]


def _skip(text: str, at: int) -> int:
    return _matched(_GAP, text, at)


def _matched(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at
