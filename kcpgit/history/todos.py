"""TODO comments: recognising one, and finding it again after its file has changed."""

import os
import re
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.history.event_log import scrubbed
from kcpgit.places import Checkout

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
    """The TODO or FIXME comment on this line, from its keyword on, or ""."""
    found = _TODO.search(line[:2000])
    return scrubbed(" ".join(_COMMENT_END.sub("", found[1].strip()).split()), _TODO_CHARS) if found else ""


def located(checkout: Checkout, wanted: list[tuple[str, str]]) -> list[Todo]:
    """Those of the (path, text) pairs that are still in their files."""
    found = {path: _todos_in(checkout, path) for path in {path for path, _ in wanted}}
    return [Todo(path, found[path][text], text) for path, text in dict.fromkeys(wanted) if text in found[path]]


def _todos_in(checkout: Checkout, path: str) -> dict[str, int]:
    """A file's TODOs, with their lines. A path from a digest came through git, so it may not leave the checkout."""
    try:
        whole = os.path.realpath(os.path.join(checkout.root, path))
        if not whole.startswith(os.path.join(checkout.root, "")) or not os.path.isfile(whole):
            return {}
        with open(whole, "rb") as file:
            lines = re.split(r"\r\n?|\n", files.decode(file.read(_FILE_BYTES)).text)
    except (OSError, ValueError, KcpgitError):
        return {}
    return {todo_in(line): number for number, line in reversed(list(enumerate(lines, 1)))}
