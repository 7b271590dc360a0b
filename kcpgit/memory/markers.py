"""Git's conflict markers, where someone left them in a file."""

import re
from collections.abc import Iterator

from kcpgit import files
from kcpgit.memory.blocks import split_fences

_MARKER = re.compile(r"^(?:<{7}|>{7})(?: |\r?$)", re.MULTILINE)
_BASE_SECTION = r"\|{7} .*\n(?:(?![=|]{7}).*\n)*"
_MARKER_LINES = re.compile(rf"^(?:{_BASE_SECTION})?={{7}}\r?\n|^(?:<{{7}}|>{{7}})(?: .*|\r?)$\n?", re.MULTILINE)


def conflict_marker_lines(text: str, *, in_code_too: bool = False) -> Iterator[int]:
    """The lines that open or close a conflict. Fenced code may show them as an example."""
    if not _MARKER.search(text):
        return
    number = 0
    for lines, is_code in split_fences(text):
        for line in lines:
            number += 1
            if _MARKER.match(line) and (in_code_too or not is_code):
                yield number


def has_conflict_markers(data: bytes, *, in_code_too: bool = False) -> bool:
    """As git writes them: in ASCII, whatever the rest of the file is."""
    return any(conflict_marker_lines(data.decode("latin-1"), in_code_too=in_code_too))


def without_markers(data: bytes) -> bytes:
    """Both sides of each conflict, one after the other."""
    if not has_conflict_markers(data):
        return data
    source = files.decode(data)
    return source.encode(_MARKER_LINES.sub("", source.text))
