"""The second pass: which of the held lines to show, given how the command ended."""

from kcpgit.filter import folds as folds
from kcpgit.filter.fit import Room, fit, size
from kcpgit.filter.lines import ALWAYS, FAULT, IF_FAILED, IF_UNEXPLAINED, Line, names_a_place
from kcpgit.filter.reports import fold_failures, fold_tracebacks, fold_warnings
from kcpgit.filter.rules import Rules
from kcpgit.filter.sieve import Sieve

_HELD_LINES = 30_000
_HELD_CHARACTERS = 4_000_000
_HELD_ROOM = Room(100_000, 200_000, 400_000)
_WORTH_FOLDING = 3000


class Selection(Sieve):
    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.shown = 0
        """How many of the output's lines have been given out."""
        self._explained = False
        self._unchecked = 0

    def add(self, text: str) -> None:
        super().add(text)
        self._unchecked += len(text)
        if len(self.held) > _HELD_LINES or self._unchecked > _HELD_CHARACTERS:
            self.held, self._unchecked = fit(self._folded(self.held), _HELD_ROOM), 0

    def waiting(self) -> int:
        """The size of what `take` would start from."""
        return size([line for line in self.held if line.when == ALWAYS])

    def take(self, room: Room) -> list[Line]:
        """The lines to show while the command still runs."""
        ready = [line for line in self.held if line.when == ALWAYS]
        self.held = [line for line in self.held if line.when != ALWAYS]
        self._explained |= _explains(ready)
        return self._given(fit(self._folded(ready), room))

    def take_last(self, room: Room, *, failed: bool) -> list[Line]:
        """The remaining lines. A failure that they do not explain brings back what a manifest hid."""
        certain = [line for line in self.held if line.when == ALWAYS]
        unexplained = failed and not (self._explained or _explains(certain))
        latest = IF_UNEXPLAINED if unexplained else IF_FAILED if failed else ALWAYS
        if unexplained and not (self.shown or any(line.text for line in certain)):
            for line in self.held:
                line.when = ALWAYS
        lines = [line for line in self.held if line.when <= latest]
        if not self.rules.own:
            summed_up = failed or any(folds.is_count(line.text) for line in lines[-5:])
            ending = [Line(*noise) for noise in self.dropped if unexplained or not (summed_up or noise[0] < self.count)]
            lines = sorted({line.number: line for line in ending + lines}.values(), key=lambda line: line.number)
        if size(lines) > _WORTH_FOLDING:
            lines = fold_warnings(lines)
            lines = folds.fold_repeats(fold_failures(fold_tracebacks(lines))) if failed else lines
        own = self.rules.own
        if own and own.max_lines and not unexplained:
            lines = folds.limit_length(lines, own.max_lines, own.truncation_message, failed=failed)
        elif unexplained or not own or own.mode == "general":
            lines = self._folded(lines)
        return self._given(_trimmed(fit(lines, room)))

    def _folded(self, lines: list[Line]) -> list[Line]:
        return lines if self.rules.wants_prints else folds.fold_alike(lines, known_tool=self.rules.knows_the_tool)

    def _given(self, lines: list[Line]) -> list[Line]:
        self.shown += sum(not line.cut for line in lines)
        return lines


def _explains(lines: list[Line]) -> bool:
    return any(line.level == FAULT or names_a_place(line.text) for line in lines)


def _trimmed(lines: list[Line]) -> list[Line]:
    """Without blank lines at the end, or two in a row."""
    kept = [line for at, line in enumerate(lines) if line.text or line.wanted or (at and lines[at - 1].text)]
    return kept[:-1] if kept and not kept[-1].text else kept
