"""TODO comments: recognising one, and finding it again after its file has changed."""

import os
import re
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.history.event_log import scrubbed
from kcpgit.places import Checkout, is_within

_TODO_CHARS = 200
_FILE_BYTES = 4 * 1024 * 1024
_TODO = re.compile(
    r"(?:^|#|//|/\*|<!--|--|;|%|\"\"\"|''')[\s*!/@-]{0,12}(?:\[ \] )?((?:TODO|FIXME|HACK|XXX)\b(?![.=_-]\w| ?=).*)"
)
_COMMENT_END = re.compile(r"(?:\*/\}?|-->|\"\"\"|''')$")


class Todo(NamedTuple):
    path: str
    line: int
    text: str

    def __str__(self) -> str:
        return f"{self.path}:{self.line} {self.text}"


def todo_in(line: str) -> str:
    """The TODO or FIXME comment on this line, from its keyword on; "" if there is none."""
    found = _TODO.search(line[:2000])
    if not found:
        return ""
    comment = _COMMENT_END.sub("", found[1].strip())
    return scrubbed(" ".join(comment.split()), _TODO_CHARS)


def still_present(checkout: Checkout, written: list[tuple[str, str]]) -> list[Todo]:
    """Those of the (path, text) pairs that are still in their files, each with its present line."""
    lines_by_path: dict[str, dict[str, int]] = {}
    todos = []
    for path, text in dict.fromkeys(written):
        if path not in lines_by_path:
            lines_by_path[path] = _todo_lines(checkout, path)
        if line := lines_by_path[path].get(text):
            todos.append(Todo(path, line, text))
    return todos


def _todo_lines(checkout: Checkout, path: str) -> dict[str, int]:
    """The first line of each TODO in a file."""
    lines: dict[str, int] = {}
    for number, line in enumerate(re.split(r"\r\n?|\n", _text_of(checkout, path)), 1):
        if text := todo_in(line):
            lines.setdefault(text, number)
    return lines


def _text_of(checkout: Checkout, path: str) -> str:
    """A path from a digest came through git, so it may not lead out of the checkout."""
    try:
        real = os.path.realpath(os.path.join(checkout.root, path))
        if not is_within(real, checkout.root) or not os.path.isfile(real):
            return ""
        with open(real, "rb") as file:
            return files.decode(file.read(_FILE_BYTES)).text
    except (OSError, ValueError, KcpgitError):
        return ""
