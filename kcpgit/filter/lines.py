"""Lines of output: cleaning them, telling how much each matters, and marking where some were cut."""

import re
from collections.abc import Container
from enum import IntEnum

from kcpgit.text import without_escapes

_LONG_LINE = 4000
_KEPT_START = 2000
_KEPT_END = 800
_KEPT_FAULTS = 3
_DIGITS = dict.fromkeys(b"0123456789")

# These four are tried on lowercase text. `_FAULT` sees every line, and sharing first letters makes it faster.
_FAULT = re.compile(
    r"err(?:or|no|!)|fa(?:il|tal|ult\b(?<!default))|panic|ex(?:ception|pected|ceeded)|traceback|assert|denied|refused"
    r"|c(?:an(?:not|'t)|ould(?: not|n't)|r(?:ash|itical)|onflict|orrupt|aused by)|no(?:t (?:found|ok)| such| space)"
    r"|un(?:able|defined|resolved|handled|caught)|invalid|timed out|abort|killed|rejected|mismatch|out of memory"
    r"|[✗✘✕×✖❌●]"
)
_NO_FAULT = r"\b(?:0|no) (?:error|fail)|(?:err|fail)\w*\"?(?:=|: ?)(?:0|null|none|nil|false)\b|-w[\w-]*error"
_WARNING = re.compile(r"warn|deprecat|missing|timeout|skip|vulnerab|⚠")
_PLACE = re.compile(r"\.[a-z]{1,10}(?::\[?|\(|\", line |:line | line )\d")
_COUNT = (
    r"\d (?:pass|fail|error|warning|problem|test|example|package|issue)"
    r"|Tests run: |BUILD [A-Z]|^(?:FAILED|OK)\b|^Successfully "
)


class Level(IntEnum):
    PLAIN = 0
    NOTICE = 1
    """A warning, or a line that names a place in a file."""
    FAULT = 2


class When(IntEnum):
    """When a line is shown. All but the first are for lines that a manifest hides."""

    ALWAYS = 0
    IF_FAILED = 1
    IF_UNEXPLAINED = 2
    """If the command failed, and no other line says why."""


class Line:
    """A line of the output, or a marker that stands for several."""

    __slots__ = ("cut", "is_protected", "level", "number", "text", "when")

    def __init__(self, number: int, text: str, level: Level = Level.PLAIN, *, is_protected: bool = False) -> None:
        self.number = number
        self.text = text
        self.level = level
        self.is_protected = is_protected
        """No fold may take it: a manifest asks for it, or it belongs to a diff."""
        self.when = When.ALWAYS
        self.cut = 0
        """For a marker, how many lines it stands for."""

    @property
    def is_fault(self) -> bool:
        return self.level is Level.FAULT

    def shown(self) -> str:
        if not self.cut:
            return self.text
        return self.text.replace("{remaining}", str(self.cut)).replace("{line}", str(self.number))


def level_of(text: str) -> Level:
    if text.startswith("E   "):  # pytest's explanation of a failure.
        return Level.FAULT
    lower = text.lower()
    if _FAULT.search(lower) and _FAULT.search(re.sub(_NO_FAULT, "", lower)):
        return Level.FAULT
    if _WARNING.search(lower) or _PLACE.search(lower):
        return Level.NOTICE
    return Level.PLAIN


def names_a_place(text: str) -> bool:
    """Whether it holds something like `cart.py:12`."""
    return bool(_PLACE.search(text.lower()))


def is_count(text: str) -> bool:
    """Whether the line sums a run up, as `2 failed, 7 passed` does."""
    return bool(re.search(_COUNT, text))


def shape_of(text: str) -> str:
    """What lines have in common when only their numbers differ."""
    return text.translate(_DIGITS)


def size(lines: list[Line]) -> int:
    return sum(len(line.text) + 1 for line in lines)


def cleaned(data: bytes) -> str:
    """Text as a terminal would leave it: without colours, and without progress that was written over."""
    text = without_escapes(data.decode("utf-8", "replace"))
    text = text.replace("\r\n", "\n").replace("\0", "")
    if "\r" not in text:
        return text
    return "\n".join(map(_last_written, text.split("\n")))


def clipped(text: str) -> str:
    """A very long line is cut to its two ends, and the first faults that it reports between them."""
    if len(text) <= _LONG_LINE:
        return text
    middle = text[_KEPT_START:-_KEPT_END]
    lower = middle.lower()
    excerpts: list[str] = []
    end = 0
    while len(excerpts) < _KEPT_FAULTS and (fault := _FAULT.search(lower, end)):
        start = max(0, fault.start() - 100)
        end = fault.end() + 200
        excerpts.append(middle[start:end])
    return " […] ".join([text[:_KEPT_START], *excerpts, text[-_KEPT_END:]])


def without(lines: list[Line], unwanted: Container[int]) -> list[Line]:
    """The lines, less those at the `unwanted` positions."""
    return [line for position, line in enumerate(lines) if position not in unwanted or line.is_protected]


def folded(lines: list[Line], unwanted: Container[int], note: str, shortest: int = 1) -> list[Line]:
    """The lines, with a marker for each run of `unwanted` positions. A run of under `shortest` lines stays."""
    kept: list[Line] = []
    run: list[Line] = []

    def close_run() -> None:
        kept.extend(run if len(run) < shortest else [marker(run, note)])
        run.clear()

    for position, line in enumerate(lines):
        if position in unwanted or (run and line.cut):
            run.append(line)
        else:
            close_run()
            kept.append(line)
    close_run()
    return kept


def marker(lines: list[Line], note: str) -> Line:
    """A line that stands for `lines`. In `note`, `{remaining}` is their count and `{line}` the number of the first."""
    stand_in = Line(lines[0].number, note)
    stand_in.cut = sum(line.cut or 1 for line in lines)
    stand_in.when = min(line.when for line in lines)
    return stand_in


def _last_written(line: str) -> str:
    """What the carriage returns leave of a line, and any fault that they would hide."""
    if "\r" not in line:
        return line
    parts = [part for part in line.split("\r") if part.strip()]
    faults = {shape_of(part): part for part in parts[:-1] if _FAULT.search(part.lower())}
    return " ".join([*faults.values(), *parts[-1:]])
