"""Lines of output: cleaning them, telling which report trouble, and marking where some were cut."""

import re
from collections.abc import Container

PLAIN, NOTICE, FAULT = range(3)
"""How much a line matters. A notice is a warning, or names a place in a file."""

ALWAYS, IF_FAILED, IF_UNEXPLAINED = range(3)
"""When a line is shown. The last two are for lines that a team's or a user's manifest hides."""

LONG_LINE = 4000
NO_DIGITS = dict.fromkeys(b"0123456789")

_ESCAPES = r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[()][A-Z0-9]|[=>78M])"
_FAULT = re.compile(
    r"err(?:or|no|!)|fa(?:il|tal|ult\b(?<!default))|panic|ex(?:ception|pected|ceeded)|traceback|assert|denied|refused"
    r"|c(?:an(?:not|'t)|ould(?: not|n't)|r(?:ash|itical)|onflict|orrupt|aused by)|no(?:t (?:found|ok)| such| space)"
    r"|un(?:able|defined|resolved|handled|caught)|invalid|timed out|abort|killed|rejected|mismatch|out of memory"
    r"|[✗✘✕×✖❌●]"
)
_NO_FAULT = r"\b(?:0|no) (?:error|fail)|(?:err|fail)\w*\"?(?:=|: ?)(?:0|null|none|nil|false)\b|-w[\w-]*error"
_WARNING = re.compile(r"warn|deprecat|missing|timeout|skip|vulnerab|⚠")
_PLACE = re.compile(r"\.[a-z]{1,10}(?::\[?|\(|\", line |:line | line )\d")


class Line:
    __slots__ = ("cut", "level", "number", "text", "wanted", "when")

    def __init__(self, number: int, text: str, level: int = PLAIN, *, wanted: bool = False) -> None:
        self.number = number
        self.text = text
        self.level = level
        self.wanted = wanted
        """A manifest asks for it, or it belongs to a diff."""
        self.when = ALWAYS
        self.cut = 0
        """For a marker, how many lines it stands for; its `text` says of what kind."""

    def shown(self) -> str:
        if not self.cut:
            return self.text
        return self.text.replace("{remaining}", str(self.cut)).replace("{line}", str(self.number))


def level_of(text: str) -> int:
    lower = text.lower()
    if text.startswith("E   ") or (_FAULT.search(lower) and _FAULT.search(re.sub(_NO_FAULT, "", lower))):
        return FAULT
    return NOTICE if _WARNING.search(lower) or _PLACE.search(lower) else PLAIN


def names_a_place(text: str) -> bool:
    return bool(_PLACE.search(text.lower()))


def shape_of(text: str) -> str:
    """What lines have in common when only their numbers differ."""
    return text.translate(NO_DIGITS)


def cleaned(text: str) -> str:
    """Text as a terminal would leave it: without colours, and without progress that was written over."""
    if "\x1b" in text:
        text = re.sub(_ESCAPES, "", text)
    text = text.replace("\r\n", "\n").replace("\0", "")
    if "\r" in text:
        text = "\n".join(_last_written(line) if "\r" in line else line for line in text.split("\n"))
    return text


def clipped(text: str) -> str:
    """Both ends of a very long line, and the first faults that it reports between them."""
    head, middle, tail = text[:2000], text[2000:-800], text[-800:]
    excerpts: list[str] = []
    lower, at = middle.lower(), 0
    while len(excerpts) < 3 and (fault := _FAULT.search(lower, at)):
        at = fault.end() + 200
        excerpts.append(middle[max(0, fault.start() - 100) : at])
    return " […] ".join([head, *excerpts, tail])


def without(lines: list[Line], unwanted: Container[int], note: str, least: int = 1) -> list[Line]:
    """The lines less those at the `unwanted` places. A marker stands for each gap; one under `least` lines stays."""
    kept: list[Line] = []
    gap: list[Line] = []
    for at, line in enumerate(lines):
        if at in unwanted or (gap and line.cut):
            gap.append(line)
            continue
        if gap:
            kept += gap if len(gap) < least else [marker(gap, note)]
            gap = []
        kept.append(line)
    return kept + (gap if len(gap) < least else [marker(gap, note)])


def marker(gap: list[Line], note: str) -> Line:
    stand_in = Line(gap[0].number, note)
    stand_in.cut = sum(line.cut or 1 for line in gap)
    stand_in.when = min(line.when for line in gap)
    return stand_in


def _last_written(line: str) -> str:
    *earlier, last = [part for part in line.split("\r") if part.strip()] or [""]
    faults = {shape_of(part): part for part in earlier if _FAULT.search(part.lower())}
    return " ".join([*faults.values(), last])
