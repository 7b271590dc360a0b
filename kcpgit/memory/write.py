"""From fields and text to a file's bytes. An edit changes only the lines that it must."""

from collections.abc import Mapping
from typing import Any

from kcpgit import files
from kcpgit.memory import frontmatter, parse
from kcpgit.memory.lines import ended, line_end, lines_of
from kcpgit.memory.model import normal_tag

_FIRST = ("id", "title", "gist", "category", "status", "pinned", "tags", "project", "paths", "triggers", "deny", "warn")
_LAST = ("related", "supersedes", "agent", "author", "branch", "session", "created", "updated")


def render(fields: Mapping[str, Any], content: str) -> bytes:
    """A new file. Empty keys are not written."""
    others = [key for key in fields if key not in _FIRST and key not in _LAST]
    header = frontmatter.dump({key: fields[key] for key in (*_FIRST, *others, *_LAST) if fields.get(key)})
    return f"---\n{header}---\n{parse.tidy(content)}\n".encode("utf-8", "replace")


def edited(data: bytes, fields: Mapping[str, Any], content: str | None = None) -> bytes:
    """`data` with these fields set (an empty one is taken out) and, if given, new content."""
    source = files.decode(data)
    opening, header, closing, body = frontmatter.split(source.text)
    newline = line_end(source.text)
    header = _edited_header(header, fields, newline)
    if content is not None and parse.tidy(content) != parse.tidy(body):
        body = _edited_body(body, parse.tidy(content), newline)
    if not opening and (header or body.lstrip().startswith("---")):
        opening = closing = "---" + newline
    if body:
        closing = ended(closing, newline)
    return source.encode(opening + header + closing + body)


def with_text(data: bytes, text: str) -> bytes:
    """`data` with a new text, frontmatter and all, in its own encoding and line ends."""
    source = files.decode(data)
    return source.encode(_edited_body(source.text, parse.tidy(text), line_end(source.text)))


def _edited_header(header: str, fields: Mapping[str, Any], newline: str) -> str:
    written = parse.raw_fields(header)
    current = written | parse.read_fields(header)
    for key, value in fields.items():
        if (value or None) == (current.get(key) or None):
            continue
        if key == "tags" and value:
            value = _spelled_as(written.get(key), value)
        header = frontmatter.set_key(header, [key], value or None, newline)
    return header


def _spelled_as(written: object, tags: list[str]) -> list[str]:
    """Tags ignore case, so `Docker` in the file stays when `docker` is among the new ones."""
    if not isinstance(written, list):
        return tags
    spellings = {normal_tag(tag): tag for tag in written if isinstance(tag, str)}
    return [spellings.get(tag, tag) for tag in tags]


def _edited_body(body: str, content: str, newline: str) -> str:
    """Lines that stay keep their own line ends, and the blank lines around the text stay too."""
    old = lines_of(body)
    filled = [number for number, line in enumerate(old) if line.strip()]
    start, end = (filled[0], filled[-1] + 1) if filled else (0, 0)
    old_ends: dict[str, list[str]] = {}
    for line in reversed(old[start:end]):
        text = line.rstrip("\r\n")
        old_ends.setdefault(text, []).append(line[len(text) :] or newline)
    new: list[str] = []
    for text in content.split("\n"):
        line = text + (old_ends[text].pop() if old_ends.get(text) else newline)
        if line == "\n" and new and new[-1].endswith("\r"):  # Together they would read as one line end.
            line = "\r"
        new.append(line)
    return "".join(old[:start] + new + old[end:])
