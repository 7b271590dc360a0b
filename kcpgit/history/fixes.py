"""What failed in a session, and what came between each failure and the same thing passing."""

import os
import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from kcpgit import verdicts
from kcpgit.history import categories, command_lines, failures, reruns, triggers
from kcpgit.history.command_lines import Invocation, Purpose
from kcpgit.history.event_reader import Logged, is_failure
from kcpgit.history.wording import code, listed

_WRONG_FOLDER = re.compile(r"\bcd:|can't open file|^ERROR: (?:file (?:or directory )?)?not found: ")
_MOST_OPEN = 50


@dataclass
class Attempt:
    """A command that failed with one error, and what was done about it."""

    failure: Logged
    """The first time that it failed so."""
    run: Invocation
    """The command of that line that failed."""
    times_failed: int = 1
    outlasted_a_change: bool = False
    """Whether it failed again after an edit or another change."""
    is_changed: bool = False
    """Whether there has been such a change since it last failed."""
    calls: int = 0
    """How many tool calls were made from the failure up to the pass."""
    files: list[str] = field(default_factory=list)
    """Those that were edited while the error lasted."""
    commands: list[str] = field(default_factory=list)
    """The lines that changed something while it lasted, as an install does."""
    rerun: Invocation | None = None
    """The first rerun without this error. It passed, or it failed with another."""
    passed: Logged | None = None
    other_tests_passed: bool = False
    """Whether it ran tests, and another test run has passed since."""

    @property
    def error(self) -> str:
        error: str = self.failure.get("error", "")
        return error

    @property
    def failing_tests(self) -> list[str]:
        return [str(test) for test in self.failure.get("tests") or ()]

    @property
    def symptoms(self) -> str:
        """The error and the failing tests: what the log keeps of the output, to look for triggers in."""
        return "\n".join([self.error, *self.failing_tests])

    @property
    def trigger(self) -> str:
        """The error's own words. If it has none, the test, where only one failed."""
        only_test = self.failing_tests[0] if len(self.failing_tests) == 1 else ""
        return triggers.from_error(self.error) or triggers.from_error(only_test)

    @property
    def other_way(self) -> str:
        """The rerun's line, if nothing had changed but the way in which it was run."""
        if self.is_changed or not self.rerun or not reruns.is_run_differently(self.rerun, self.run):
            return ""
        return str(self.rerun)

    def note_edit(self, path: str) -> None:
        if not self.rerun:
            self.is_changed = True
            self.files = list(dict.fromkeys([*self.files, path]))

    def note_command(self, command: str) -> None:
        if not self.rerun:
            self.is_changed = True
            self.commands = list(dict.fromkeys([*self.commands, command]))

    def note_same_error(self) -> None:
        self.times_failed += 1
        self.outlasted_a_change = self.outlasted_a_change or self.is_changed
        self.is_changed = False
        self.rerun = None

    def rerun_in(self, line: str) -> Invocation | None:
        tests = [failures.name_of_test(test) for test in self.failing_tests]
        if suites := self.failure.get("suites"):
            tests = [f"{suite}::{test}" for suite in suites for test in tests or [""]]
        return next((run for run in command_lines.runs(line) if reruns.is_rerun(run, self.run, tests)), None)

    def remedy(self, leaving_out: Collection[str] = ()) -> str:
        """What ended the error, in words: "editing `a.py` and running `make deps`". It is "" if nothing was seen."""
        files = [file for file in self.files if file not in leaving_out]
        steps = []
        if files:
            steps.append(f"editing {listed(files)}")
        if self.commands:
            steps.append(f"running {listed(self.commands)}")
        if self.other_way:
            steps.append(f"running it as {code(self.other_way)}")
        return " and ".join(steps)


def attempts(session: Iterable[Logged]) -> list[Attempt]:
    """Each failure among one session's events, in order."""
    found: list[Attempt] = []
    written: set[str] = set()
    for event in session:
        if event["category"] not in categories.TOOL_CALLS:
            continue
        written.update(_names_written_by(event))
        still_failing = [attempt for attempt in found[-_MOST_OPEN:] if not attempt.passed]
        for attempt in still_failing:
            attempt.calls += 1
            if event["category"] in categories.FILE_CHANGES and event.get("path"):
                attempt.note_edit(event["path"])
            elif event["category"] == "command" and not is_failure(event):
                _note_success(attempt, event, written)
        if event["category"] == "command" and is_failure(event):
            found += _note_failure(still_failing, event)
    return found


def _names_written_by(event: Logged) -> list[str]:
    if event["category"] in categories.FILE_CHANGES:
        return [os.path.basename(event.get("path", ""))]
    commands = command_lines.invocations(event.get("cmd", ""))
    return [os.path.basename(target) for one in commands for target in one.command.writes]


def _note_failure(still_failing: list[Attempt], event: Logged) -> list[Attempt]:
    """Returns the new attempt, unless this is an error that the command has already had."""
    run = _failed_run(event)
    error = event.get("error", "")
    if run is None or _WRONG_FOLDER.search(error):
        return []
    signature = failures.signature(error)
    is_new = True
    for attempt in still_failing:
        rerun = attempt.rerun_in(event["cmd"])
        names_no_error = not signature and not attempt.rerun  # As when `tail` left only "1 failed".
        if rerun and (names_no_error or signature == failures.signature(attempt.error)):
            attempt.note_same_error()
            is_new = False
        elif rerun and not attempt.rerun:
            attempt.rerun = rerun
    return [Attempt(event, run)] if is_new else []


def _note_success(attempt: Attempt, event: Logged, written: set[str]) -> None:
    line = event.get("cmd", "")
    rerun = attempt.rerun_in(line)
    for step in command_lines.invocations(line):
        if step is rerun:
            break
        is_a_probe = step.is_inline_code or step.name in written  # The agent's own scripts try things out.
        if step.purpose is Purpose.OTHER and not is_a_probe:
            attempt.note_command(str(step))
    if rerun and _has_passed(event):
        attempt.rerun = attempt.rerun or rerun
        attempt.passed = event
    elif attempt.run.purpose is Purpose.TEST and Purpose.TEST in command_lines.purposes(line) and _has_passed(event):
        attempt.other_tests_passed = True


def _failed_run(event: Logged) -> Invocation | None:
    """A line's tests if any of them failed, and otherwise its last command."""
    runs = command_lines.runs(event.get("cmd", ""))
    tests = [run for run in runs if run.purpose is Purpose.TEST]
    if tests and event.get("tests"):
        return tests[-1]
    return runs[-1] if runs else None


def _has_passed(event: Logged) -> bool:
    """Where neither an exit code nor the end of the output is to be had, the run itself has to say that it passed."""
    if event.get("exit") is None or command_lines.may_hide_verdict(event["cmd"]):
        return verdicts.is_success(event.get("summary", "").strip().rpartition("\n")[2])
    return True
