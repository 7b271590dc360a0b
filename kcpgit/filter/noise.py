"""The first pass over output, as it arrives: what the manifests know to be noise is dropped."""

import re
from collections import Counter, deque

from kcpgit import verdicts
from kcpgit.filter.lines import Level, Line, When, clipped, level_of, shape_of
from kcpgit.filter.rules import LinePatterns, NoiseBlock, Rules

_LINES_TO_RECOGNISE_IN = 20_000
_LINES_BEFORE_SKIMMING = 50_000
_COMMON_SHAPE = 200
_HUNK_HEADER = r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@"
_TICKS = ("✓", "✔", "√")


class NoiseFilter:
    def __init__(self, rules: Rules) -> None:
        self.lines_read = 0
        self.latest_noise: deque[Line] = deque(maxlen=3)
        self._rules = rules
        self._hunk = _Hunk()
        self._block: NoiseBlock | None = None
        self._heading: Line | None = None
        """A heading on the line before, which stays only if this line does."""
        self._is_in_stack = False
        self._is_in_fault = False
        self._shapes: Counter[str] = Counter()

    def read(self, text: str) -> list[Line]:
        """The lines of `text` that are not noise."""
        text = text.removesuffix("\n")
        if self.lines_read < _LINES_TO_RECOGNISE_IN:
            self._rules.recognise(f"\n{text}\n")
        numbered = self._numbered(text)
        try:
            return self._without_noise(numbered)
        except TimeoutError:
            self._rules.drop_own()
            self._block = None
            return self._without_noise(numbered)

    def _numbered(self, text: str) -> list[tuple[int, str]]:
        """The lines to look at. Far into a huge output, those of a shape that has become common are left out."""
        lines = text.split("\n")
        first = self.lines_read + 1
        self.lines_read += len(lines)
        if self.lines_read < _LINES_BEFORE_SKIMMING:
            return list(enumerate(lines, first))
        shapes = shape_of(text).split("\n")
        common = {shape for shape in set(shapes) if self._shapes[shape] > _COMMON_SHAPE}
        if len(self._shapes) > _LINES_BEFORE_SKIMMING:
            self._shapes.clear()
        self._shapes.update(shapes)
        chosen = set(range(len(lines) - 5, len(lines)))
        for position, shape in enumerate(shapes):
            if shape not in common:
                chosen.update((position - 1, position, position + 1))
        return [(first + position, lines[position]) for position in sorted(chosen) if 0 <= position < len(lines)]

    def _without_noise(self, numbered: list[tuple[int, str]]) -> list[Line]:
        patterns = self._rules.line_patterns()
        kept: list[Line] = []
        for number, text in numbered:
            line = Line(number, clipped(text))
            heading, self._heading = self._heading, None
            is_in_block = self._is_in_block(line.text, patterns)
            line.is_protected = self._hunk.holds(line.text) or bool(patterns.is_kept(line.text))
            if line.is_protected:
                self._keep(line, heading, kept, patterns)
            elif not line.text.strip():
                self._is_in_fault = False
                if _follows_text(line, kept) and not (is_in_block or self._rules.keeps_only):
                    kept.append(Line(number, ""))
            elif is_in_block or self._is_framework_frame(line.text, patterns) or patterns.is_noise(line.text):
                self._drop(line, kept, patterns)
            elif patterns.is_heading(line.text) and not self._is_verdict_at_risk(line):
                self.latest_noise.append(line)
                self._heading = line
            else:
                self._keep(line, heading, kept, patterns)
        return kept

    def _keep(self, line: Line, heading: Line | None, kept: list[Line], patterns: LinePatterns) -> None:
        line.level = level_of(line.text)
        if self._rules.own:
            line.when = self._when_shown(line, patterns)
        if heading:
            kept.append(heading)
        kept.append(line)

    def _drop(self, line: Line, kept: list[Line], patterns: LinePatterns) -> None:
        self.latest_noise.append(line)
        if self._is_verdict_at_risk(line):
            line.level = Level.FAULT
            line.when = When.IF_FAILED
            kept.append(line)
        elif patterns.is_kept_on_failure(line.text):
            line.when = When.IF_FAILED
            kept.append(line)
        elif kept and _is_first_pass_of_group(line, kept[-1]):
            kept.pop()

    def _is_verdict_at_risk(self, line: Line) -> bool:
        """No manifest may drop a failed run's verdict. Our tests hold the bundled ones to that, and this the rest."""
        return self._rules.own is not None and verdicts.is_verdict(line.text)

    def _when_shown(self, line: Line, patterns: LinePatterns) -> When:
        """Apply a team's or a user's manifest. What it hides comes back if a failure needs it."""
        continues_fault = self._is_in_fault and line.text.startswith((" ", "\t"))
        self._is_in_fault = line.is_fault or continues_fault
        keeps_only = self._rules.keeps_only
        if line.is_protected or not (keeps_only or patterns.is_own_noise(line.text)):
            return When.ALWAYS
        if verdicts.is_verdict(line.text) or verdicts.is_labelled_error(line.text):
            line.level = Level.FAULT
            return When.IF_FAILED
        if (keeps_only and self._is_in_fault) or patterns.is_kept_on_failure(line.text):
            return When.IF_FAILED
        return When.IF_UNEXPLAINED

    def _is_in_block(self, text: str, patterns: LinePatterns) -> bool:
        if self._block and self._block.continues(text):
            return True
        self._block = next((block for block in patterns.blocks if block.starts(text)), None)
        return self._block is not None

    def _is_framework_frame(self, text: str, patterns: LinePatterns) -> bool:
        """The top frame of a stack never counts: it is where the fault arose."""
        is_below_top = self._is_in_stack
        self._is_in_stack = text[0] in " \t" and text.lstrip().startswith(("at ", "# /"))
        return is_below_top and self._is_in_stack and bool(patterns.is_framework_frame(text))


class _Hunk:
    """Follows a diff inside other output. Its header says how many lines of the old and the new file follow."""

    def __init__(self) -> None:
        self._old_lines = 0
        self._new_lines = 0

    def holds(self, text: str) -> bool:
        sign = text[:1] or " "
        if (self._old_lines > 0 or self._new_lines > 0) and sign in " +-\\":
            if sign in " -":
                self._old_lines -= 1
            if sign in " +":
                self._new_lines -= 1
            return True
        self._old_lines = self._new_lines = 0
        if sign == "@" and (header := re.match(_HUNK_HEADER, text)):
            self._old_lines, self._new_lines = map(int, header.groups(default="1"))
            return True
        return False


def _follows_text(line: Line, kept: list[Line]) -> bool:
    return bool(kept) and kept[-1].text != "" and kept[-1].number == line.number - 1


def _is_first_pass_of_group(line: Line, above: Line) -> bool:
    """Whether `above` is only the name of a group of tests, and `line` its first test, which passed."""
    if above.number != line.number - 1 or above.level is not Level.PLAIN or above.is_protected:
        return False
    group_indent = _indent(above.text)
    return line.text.lstrip().startswith(_TICKS) and group_indent >= 2 and _indent(line.text) == group_indent + 2


def _indent(text: str) -> int:
    return len(text) - len(text.lstrip(" "))
