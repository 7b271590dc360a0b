"""Changing one key of a YAML mapping while every other line stays as it is."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any

from kcpgit.memory.header import Entry, entries, lines_of, load, normal_key

_PLAIN = re.compile(r"[^\W\d_][\w .,/()'+=<>@*;?!-]*(?<! )")
_OTHER_TYPE = re.compile(r"true|false|yes|no|on|off|null|y|n", re.IGNORECASE)
_TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")
_UNPRINTABLE = re.compile("[\x7f-\xa0\u2028\u2029\ufeff\ufffe\uffff]")
_COMMENT = re.compile(r"""(?>"(?:[^"\\]|\\.)*"|'[^']*'|.)*?([ \t]+#[ \t].*)""")


def scalar(value: object, *, in_list: bool = False) -> str:
    """A value on one line, quoted unless every YAML reader would take it for the same text."""
    if isinstance(value, list | tuple):
        return "[" + ", ".join(scalar(item, in_list=True) for item in value) + "]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{scalar(k, in_list=True)}: {scalar(v, in_list=True)}" for k, v in value.items()) + "}"
    if not isinstance(value, str):
        return json.dumps(value)
    plain = _PLAIN.fullmatch(value) and not _OTHER_TYPE.fullmatch(value) and not (in_list and set(value) & set(",?"))
    if plain or _TIME.fullmatch(value):
        return value
    return _UNPRINTABLE.sub(lambda found: f"\\u{ord(found.group()):04x}", json.dumps(value, ensure_ascii=False))


def set_key(header: str, path: Sequence[str], value: object, newline: str = "\n") -> str:
    """`header` with the key at `path` set to `value`, or taken out when that is None."""
    lines = lines_of(header)
    if lines and not lines[-1].endswith(("\n", "\r")):
        lines[-1] += newline
    return "".join(_set(lines, list(path), value, newline, ""))


def _set(lines: list[str], path: list[str], value: object, newline: str, indent: str) -> list[str]:
    found = entries(lines)
    if found:
        indent = found[0].lead[: -len(found[0].lead.lstrip())]
    whole = [entry for entry in found if normal_key(entry.key) == normal_key(".".join(path))]
    if whole:
        return _replaced(lines, whole, lambda entry: [] if value is None else _rewritten(entry, lines, value, newline))
    parents = [entry for entry in found if normal_key(entry.key) == normal_key(path[0])]
    if not parents and value is None:
        return lines
    if not parents:
        key = scalar(path[0], in_list=True)
        if len(path) == 1:
            return [*lines, f"{indent}{key}: {scalar(value)}{newline}"]
        return [*lines, f"{indent}{key}:{newline}", *_set([], path[1:], value, newline, indent + "  ")]
    return _replaced(lines, parents, lambda parent: _set_below(parent, lines, path[1:], value, newline, indent))


def _replaced(lines: list[str], found: list[Entry], rewrite: Callable[[Entry], list[str]]) -> list[str]:
    new, at = [], 0
    for entry in found:
        new += lines[at : entry.start] + rewrite(entry)
        at = entry.end
    return new + lines[at:]


def _set_below(parent: Entry, lines: list[str], path: list[str], value: object, newline: str, indent: str) -> list[str]:
    opener, inner = lines[parent.start], lines[parent.start + 1 : parent.end]
    if opener[len(parent.lead) :].strip()[:1] not in ("", "#"):
        flow = _value(parent, lines)
        opener = parent.lead.rstrip() + newline
        inner = [f"{indent}  {scalar(k)}: {scalar(v)}{newline}" for k, v in flow.items()] if type(flow) is dict else []
    inner = _set(inner, path, value, newline, indent + "  ")
    return [opener, *inner] if inner else []


def _value(entry: Entry, lines: list[str]) -> Any:
    return load("".join(lines[entry.start : entry.end])).get(entry.key)


def _rewritten(entry: Entry, lines: list[str], value: object, newline: str) -> list[str]:
    first, rest = lines[entry.start], lines[entry.start + 1 : entry.end]
    old = _value(entry, lines)
    dashes = [line for line in rest if line.lstrip().startswith("- ")]
    if isinstance(value, list) and value and dashes and isinstance(old, list) and len(dashes) == len(old):
        one_line_each = all(line.lstrip().startswith("- ") or line.strip()[:1] in ("", "#") for line in rest)
        if one_line_each:
            had, wanted = set(map(repr, old)), set(map(repr, value))
            gone = {line for line, item in zip(dashes, old, strict=True) if repr(item) not in wanted}
            dash = dashes[0][: dashes[0].index("- ") + 2]
            added = [f"{dash}{scalar(item)}{newline}" for item in value if repr(item) not in had]
            return [first, *(line for line in rest if line not in gone), *added]
    comment = _COMMENT.match(first[len(entry.lead) :].rstrip("\r\n")[:2000]) if " #" in first else None
    lead = entry.lead if entry.lead.endswith((" ", "\t")) else entry.lead + " "
    return [f"{lead}{scalar(value)}{comment[1] if comment else ''}{newline}"]
