"""The second pass over output: which of the lines that are not noise to show, given how the command ended."""

from kcpgit.filter import reports, tracebacks
from kcpgit.filter.budget import Budget, fit
from kcpgit.filter.lines import Level, Line, When, folded, is_count, names_a_place, size
from kcpgit.filter.noise import NoiseFilter
from kcpgit.filter.repeats import fold_repeated_passages, fold_similar_lines
from kcpgit.filter.rules import Rules
from kcpgit.manifests.manifest import Manifest

_MOST_HELD_LINES = 30_000
_MOST_NEW_CHARACTERS = 4_000_000
_BUDGET_WHILE_HELD = Budget(100_000, 200_000, 400_000)
_WORTH_COMPARING = 3000


class Selection:
    """Holds lines until they are taken. Memory stays bounded, however many arrive."""

    def __init__(self, rules: Rules) -> None:
        self.lines_shown = 0
        """How many of the output's own lines have been taken."""
        self._rules = rules
        self._noise = NoiseFilter(rules)
        self._held: list[Line] = []
        self._new_characters = 0
        self._has_shown_a_cause = False

    def add(self, text: str) -> None:
        """Read whole lines."""
        self._held += self._noise.read(text)
        self._new_characters += len(text)
        if len(self._held) > _MOST_HELD_LINES or self._new_characters > _MOST_NEW_CHARACTERS:
            self._held = fit(self._without_similar(self._held), _BUDGET_WHILE_HELD)
            self._new_characters = 0

    def add_shown(self, text: str) -> None:
        """Read lines that were shown as they are."""
        self._has_shown_a_cause = _names_a_cause(self._noise.read(text))
        self.lines_shown = self._noise.lines_read

    def size_waiting(self) -> int:
        """The most characters that `take` could give."""
        return size(self._held_until(When.ALWAYS))

    def take(self, budget: Budget) -> list[Line]:
        """The lines to show while the command still runs."""
        lines = self._held_until(When.ALWAYS)
        self._held = [line for line in self._held if line.when is not When.ALWAYS]
        if _names_a_cause(lines):
            self._has_shown_a_cause = True
        lines = _with_reports_folded(lines, failed=self._has_shown_a_cause)
        return self._counted(fit(self._without_similar(lines), budget))

    def take_rest(self, budget: Budget, *, failed: bool) -> list[Line]:
        """The remaining lines. A failure that they do not explain brings back what a manifest hid."""
        own = self._rules.own
        certain = self._held_until(When.ALWAYS)
        is_unexplained = failed and not (self._has_shown_a_cause or _names_a_cause(certain))
        if is_unexplained:
            lines = self._all_held(has_shown_nothing=not (self.lines_shown or any(line.text for line in certain)))
        elif failed:
            lines = self._held_until(When.IF_FAILED)
        else:
            lines = certain

        if own is None and is_unexplained:
            lines = _merged(lines, list(self._noise.latest_noise))
        elif own is None and not failed and not any(is_count(line.text) for line in lines[-5:]):
            last_line = [line for line in self._noise.latest_noise if line.number == self._noise.lines_read]
            lines = _merged(lines, last_line)  # Nothing sums the run up, so show how it ended.

        lines = _with_reports_folded(lines, failed=failed)
        if own is None or is_unexplained:
            lines = self._without_similar(lines)
        elif own.max_lines:
            lines = _within_max_lines(lines, own, failed=failed)
        elif own.mode == "general":
            lines = self._without_similar(lines)
        return self._counted(_without_spare_blanks(fit(lines, budget)))

    def _held_until(self, latest: When) -> list[Line]:
        return [line for line in self._held if line.when <= latest]

    def _all_held(self, *, has_shown_nothing: bool) -> list[Line]:
        """A manifest that hid everything does not fit this output, so its lines are folded like any others."""
        if has_shown_nothing:
            for line in self._held:
                line.when = When.ALWAYS
        return self._held

    def _without_similar(self, lines: list[Line]) -> list[Line]:
        if self._rules.wants_prints:
            return lines
        return fold_similar_lines(lines, known_tool=self._rules.knows_the_tool)

    def _counted(self, lines: list[Line]) -> list[Line]:
        self.lines_shown += sum(1 for line in lines if not line.cut)
        return lines


def _names_a_cause(lines: list[Line]) -> bool:
    return any(line.is_fault or names_a_place(line.text) for line in lines)


def _merged(lines: list[Line], others: list[Line]) -> list[Line]:
    by_number = {line.number: line for line in others + lines}
    return [by_number[number] for number in sorted(by_number)]


def _with_reports_folded(lines: list[Line], *, failed: bool) -> list[Line]:
    lines = tracebacks.fold_frames(lines)
    lines = tracebacks.fold_source_listings(lines)
    lines = reports.trim_python_warnings(lines)
    lines = reports.fold_deprecations(lines, failed=failed)
    lines = reports.fold_status(lines)
    if size(lines) > _WORTH_COMPARING:
        lines = reports.fold_compiler_warnings(lines)
        if failed:
            lines = reports.fold_alike_failures(lines)
            lines = fold_repeated_passages(lines)
    return lines


def _within_max_lines(lines: list[Line], manifest: Manifest, *, failed: bool) -> list[Line]:
    """Faults and the closing counts stay beyond the limit; after a failure, so does what might explain it."""
    unwanted = set()
    for position in range(manifest.max_lines, len(lines)):
        line = lines[position]
        is_closing = position >= len(lines) - 3
        if failed:
            stays = is_closing or line.level is not Level.PLAIN or lines[position - 1].is_fault
        else:
            stays = line.is_fault or (is_closing and is_count(line.text))
        if not stays:
            unwanted.add(position)
    return folded(lines, unwanted, manifest.truncation_message or "[… {remaining} more lines, from line {line}]")


def _without_spare_blanks(lines: list[Line]) -> list[Line]:
    """Without blank lines at either end, or two in a row."""
    kept: list[Line] = []
    for line in lines:
        if line.text or line.is_protected or (kept and kept[-1].text):
            kept.append(line)
    if kept and not kept[-1].text:
        kept.pop()
    return kept
