"""Shortening Python's tracebacks and pytest's. The exception and the way to it through the project stay."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit.filter.lines import Line, folded, without

_FRAME = (
    r'(?P<margin>(?:INTERNALERROR>)?[ |]*)File "(?P<path>.+)", line \d+(?:, in |$)'  # As Python prints it.
    r"|(?P<pytest_path>\S+|<.+>):\d+: in \S+$"
)
_LIBRARY = r"(?i)[/\\](?:lib(?:64)?[/\\]python[\d.]+t?|site-packages|dist-packages|python\d*[/\\]lib)[/\\]|^<frozen "
_SHORT_TRACEBACK = 4
_INNERMOST_FRAMES = 2
_PROJECT_FRAMES_AT_EACH_END = 8
_FIRST_FRAMES_WITH_SOURCE = 2
_LAST_FRAMES_WITH_SOURCE = 2
_LINES_ABOVE_THE_FAILURE = 3
_SHORTEST_FOLD = 2


class _Frame(NamedTuple):
    positions: range
    """Of the line that names the file, and the source below it."""
    is_in_library: bool


def fold_frames(lines: list[Line]) -> list[Line]:
    """Fold the way through libraries, and the middle of a very deep traceback. Frames far from its ends lose source."""
    unwanted: set[int] = set()
    source: set[int] = set()
    for frames in _tracebacks(lines):
        if len(frames) <= _SHORT_TRACEBACK:
            continue
        in_project = [frame for frame in frames if not frame.is_in_library]
        too_deep = in_project[_PROJECT_FRAMES_AT_EACH_END:-_PROJECT_FRAMES_AT_EACH_END]
        in_library = [frame for frame in frames[:-_INNERMOST_FRAMES] if frame.is_in_library]
        for frame in in_library + too_deep:
            unwanted.update(frame.positions)
        for frame in in_project[_FIRST_FRAMES_WITH_SOURCE:-_LAST_FRAMES_WITH_SOURCE]:
            source.update(frame.positions[1:])
    unwanted = {position for position in unwanted if not lines[position].is_protected}
    dropped = {lines[position].number for position in source if not lines[position].is_protected}
    lines = folded(lines, unwanted, "[… {remaining} lines of frames]", _SHORTEST_FOLD)
    return without(lines, {position for position, line in enumerate(lines) if line.number in dropped and not line.cut})


def fold_source_listings(lines: list[Line]) -> list[Line]:
    """pytest prints a function from its start to the failing line. Keep its name, and the lines nearest that one."""
    unwanted: set[int] = set()
    for listing in _indented_runs(lines):
        following = lines[listing.stop].text if listing.stop < len(lines) else ""
        if not following.startswith(">   "):
            continue
        names = [position for position in listing if lines[position].text.startswith(("    def ", "    async def "))]
        for position in listing[:-_LINES_ABOVE_THE_FAILURE]:
            if position not in names[:1] and not lines[position].is_protected:
                unwanted.add(position)
    return folded(lines, unwanted, "[… {remaining} lines of source]", _SHORTEST_FOLD)


def _tracebacks(lines: list[Line]) -> Iterator[list[_Frame]]:
    frames: list[_Frame] = []
    position = 0
    while position < len(lines):
        frame = _frame_at(lines, position)
        if frame:
            frames.append(frame)
            position = frame.positions.stop
            continue
        if frames:
            yield frames
            frames = []
        position += 1
    yield frames


def _frame_at(lines: list[Line], start: int) -> _Frame | None:
    found = re.match(_FRAME, lines[start].text)
    if found is None:
        return None
    source_margin = (found["margin"] or "") + "  "
    end = start + 1
    while (
        end < len(lines)
        and lines[end].text.startswith(source_margin)
        and lines[end].number == lines[end - 1].number + 1
    ):
        end += 1
    is_in_library = re.search(_LIBRARY, found["path"] or found["pytest_path"])
    return _Frame(range(start, end), bool(is_in_library))


def _indented_runs(lines: list[Line]) -> Iterator[range]:
    """Each stretch of indented lines, with the blank lines inside it."""
    start = None
    for position, line in enumerate(lines):
        if line.text.startswith("    "):
            if start is None:
                start = position
        elif line.text and start is not None:
            yield range(start, position)
            start = None
