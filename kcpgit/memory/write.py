"""From fields and text to a file's bytes. An edit changes only the lines that it must."""

from collections.abc import Mapping
from typing import Any

from kcpgit import files
from kcpgit.memory import header, parse
from kcpgit.memory.header_edit import set_key

_ORDER = ("id", "title", "gist", "category", "status", "pinned", "tags", "project", "paths", "triggers", "deny")
_LAST = ("related", "supersedes", "agent", "author", "branch", "session", "created", "updated")


def render(fields: Mapping[str, Any], content: str) -> bytes:
    """A new file. Empty keys are not written."""
    others = [key for key in fields if key not in _ORDER and key not in _LAST]
    lines = [set_key("", [key], fields[key]) for key in (*_ORDER, *others, *_LAST) if fields.get(key)]
    return f"---\n{''.join(lines)}---\n{parse.tidy(content)}\n".encode("utf-8", "replace")


def edited(data: bytes, fields: Mapping[str, Any], content: str | None = None) -> bytes:
    """`data` with these fields set (an empty one is taken out) and, if given, new content."""
    source = files.decode(data)
    opening, yaml_text, closing, body = header.split(source.text)
    newline = header.line_end(source.text)
    current = parse.raw_fields(yaml_text) | parse.read_fields(yaml_text)
    for key, value in fields.items():
        if (value or None) != (current.get(key) or None):
            yaml_text = set_key(yaml_text, [key], value or None, newline)
    if content is not None and parse.tidy(content) != parse.tidy(body):
        body = _new_body(body, parse.tidy(content), newline)
    if not opening and (yaml_text or body.lstrip().startswith("---")):
        opening = closing = "---" + newline
    if closing and body and not closing.endswith(("\n", "\r")):
        closing += newline
    return source.encode(opening + yaml_text + closing + body)


def _new_body(body: str, content: str, newline: str) -> str:
    """Lines that stay keep their own line ends, and the blank lines around the text stay too."""
    old = header.lines_of(body)
    filled = [at for at, line in enumerate(old) if line.strip()]
    start, end = (filled[0], filled[-1] + 1) if filled else (0, 0)
    ends: dict[str, list[str]] = {}
    for line in reversed(old[start:end]):
        text = line.rstrip("\r\n")
        ends.setdefault(text, []).append(line[len(text) :] or newline)
    new = [line + (ends[line].pop() if ends.get(line) else newline) for line in content.split("\n")]
    for at in range(1, len(new)):
        if new[at] == "\n" and new[at - 1].endswith("\r"):  # Together they would read as one line end.
            new[at] = "\r"
    return "".join(old[:start] + new + old[end:])
