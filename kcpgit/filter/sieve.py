"""The first pass over output, as it arrives: known noise is dropped, and every other line is held."""

import re
from collections import Counter, deque
from collections.abc import Iterable

from kcpgit.filter.lines import (
    FAULT,
    IF_FAILED,
    IF_UNEXPLAINED,
    LONG_LINE,
    PLAIN,
    Line,
    cleaned,
    clipped,
    level_of,
    shape_of,
)
from kcpgit.filter.rules import Rules
from kcpgit.manifests.patterns import RunawayError, Search, time_limit

_RECOGNISED_LINES = 20_000
_THINNED_AFTER_LINES = 50_000
_COMMON = 200
_OWN_PATTERN_SECONDS = 1.0
_HUNK = r"@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@"
_TICKS = ("✓", "✔", "√")


class Sieve:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.held: list[Line] = []
        self.count = 0
        """The lines read so far."""
        self.dropped: deque[tuple[int, str]] = deque(maxlen=3)
        """The latest lines of noise, with their numbers."""
        self._heading: Line | None = None
        self._block: Search | None = None
        self._hunk = [0, 0]
        self._in_trace = self._after_fault = False
        self._shapes: Counter[str] = Counter()

    def add(self, text: str) -> None:
        """Read whole lines."""
        text = cleaned(text).removesuffix("\n")
        lines = text.split("\n")
        if self.count < _RECOGNISED_LINES:
            self.rules.recognise(f"\n{text}\n")
        numbered = list(self._thinned(text, lines))
        self.count += len(lines)
        try:
            with time_limit(_OWN_PATTERN_SECONDS + len(lines) / 10_000 if self.rules.own else 0):
                self.held += self._sifted(numbered)
        except RunawayError:
            self.rules.drop_own()
            self._block = None
            self.held += self._sifted(numbered)

    def _thinned(self, text: str, lines: list[str]) -> Iterable[tuple[int, str]]:
        """Far into a huge output, lines of a shape that is common by then are not looked at one by one."""
        if self.count + len(lines) < _THINNED_AFTER_LINES:
            return enumerate(lines, self.count + 1)
        shapes = shape_of(text).split("\n")
        common = {shape for shape in set(shapes) if self._shapes[shape] > _COMMON}
        if len(self._shapes) > _THINNED_AFTER_LINES:
            self._shapes.clear()
        self._shapes.update(shapes)
        rare = [at for at, shape in enumerate(shapes) if shape not in common]
        near = {*rare, *(at + 1 for at in rare), *(at - 1 for at in rare), *range(len(lines) - 5, len(lines))}
        return ((self.count + 1 + at, lines[at]) for at in sorted(near) if 0 <= at < len(lines))

    def _sifted(self, numbered: list[tuple[int, str]]) -> list[Line]:
        rules = self.rules
        is_wanted, is_noise, is_heading, blocks = rules.wanted(), rules.noise(), rules.headings(), rules.blocks()
        is_own_noise = rules.own_noise()
        kept: list[Line] = []
        for number, raw in numbered:
            text = clipped(raw) if len(raw) > LONG_LINE else raw
            heading, self._heading = self._heading, None
            wanted = self._is_in_diff(text) or bool(is_wanted(text))
            if not wanted and not text.strip():
                if kept and kept[-1].text and kept[-1].number == number - 1 and not rules.keeps_only:
                    kept.append(Line(number, ""))
                self._block, self._after_fault = None, False
            elif not wanted and (self._is_in_block(text, blocks) or self._is_foreign_frame(text) or is_noise(text)):
                self.dropped.append((number, text))
                if _is_group_of(kept, number, text):
                    kept.pop()
            elif not wanted and is_heading(text):
                self.dropped.append((number, text))
                self._heading = Line(number, text)
            else:
                line = Line(number, text, level_of(text), wanted=wanted)
                if rules.own:
                    self._apply_own(line, is_own_noise)
                kept += [heading, line] if heading else [line]
        return kept

    def _apply_own(self, line: Line, is_own_noise: Search) -> None:
        self._after_fault = line.level == FAULT or (self._after_fault and line.text[:1] in " \t")
        if line.wanted:
            return
        if self.rules.keeps_only:
            line.when = IF_FAILED if self._after_fault else IF_UNEXPLAINED
        elif is_own_noise(line.text):
            line.when = IF_UNEXPLAINED

    def _is_in_diff(self, text: str) -> bool:
        """A hunk's header says how many lines of the old and the new file follow."""
        old, new = self._hunk
        if (old > 0 or new > 0) and text[:1] in " +-\\":
            self._hunk = [old - (text[:1] in " -"), new - (text[:1] in " +")]
            return True
        header = re.match(_HUNK, text) if text.startswith("@@ -") else None
        self._hunk = [int(count[:9]) for count in header.groups("1")] if header else [0, 0]
        return bool(header)

    def _is_in_block(self, text: str, blocks: list[tuple[Search, Search]]) -> bool:
        if not (self._block and self._block(text)):
            self._block = next((more for start, more in blocks if start(text)), None) if blocks else None
        return self._block is not None

    def _is_foreign_frame(self, text: str) -> bool:
        """A frame of a test framework or a runtime. The top frame always stays: it is where the fault arose."""
        below_top, self._in_trace = self._in_trace, text[0] in " \t" and text.lstrip().startswith(("at ", "# /"))
        return below_top and self._in_trace and self.rules.is_foreign_frame(text)


def _is_group_of(kept: list[Line], number: int, text: str) -> bool:
    """Whether the last line held is only the name of the group that this passing test opens."""
    if not (kept and kept[-1].number == number - 1 and text.lstrip().startswith(_TICKS)):
        return False
    above = kept[-1]
    return above.level == PLAIN and not above.wanted and _indent(above.text) + 2 == _indent(text) >= 4


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" "))
