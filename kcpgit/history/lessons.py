"""Finding the moment at which an agent has learned something from a failure."""

import re
from typing import NamedTuple

from kcpgit.history import categories, fixes, reruns, triggers
from kcpgit.history.command_lines import Purpose
from kcpgit.history.event_reader import Logged, of_category
from kcpgit.history.fixes import Attempt
from kcpgit.places import STORE

_FAILURES_OF_A_STRUGGLE = 3
_CALLS_OF_A_LONG_SEARCH = 15
_CALLS_BEFORE_GIVING_UP = 60
_SAVES = re.compile(r"(?:memory_add|memory_update|agent_memory)$|\bkcpgit (?:add|update|promote|agent note)\b")


class HardWonFix(NamedTuple):
    attempt: Attempt
    """The error whose remedy is most likely the lesson."""
    passing_run: str
    times_failed: int
    """How often the command failed, with this error or another."""


def hard_won_fix(log: list[Logged]) -> HardWonFix | None:
    """The fix, if the last command of `log` ended a failure that took real effort, and nothing has been saved of it."""
    commands = of_category(log, "command")
    just_passed = [attempt for attempt in fixes.attempts(log) if attempt.passed is commands[-1]]
    if not just_passed or not _took_effort(just_passed):
        return None
    if any(map(_is_a_save, log[log.index(just_passed[0].failure) :])):
        return None

    # Getting a script of one's own to run teaches nothing about the project.
    own_files = {edit["path"] for edit in of_category(log, *categories.FILE_CHANGES) if edit.get("created")}
    own_scripts = {path for path in own_files if path.rpartition("/")[2] in commands[-1]["cmd"]}
    explained = [attempt for attempt in just_passed if set(attempt.files) - own_scripts or attempt.commands]
    explained = explained or [attempt for attempt in just_passed if attempt.other_way and _is_specific(attempt)]
    if not explained:
        return None
    longest = max(explained, key=lambda attempt: (attempt.times_failed, _is_specific(attempt)))
    passing_run = longest.rerun_in(commands[-1]["cmd"])
    times_failed = sum(attempt.times_failed for attempt in just_passed)
    return HardWonFix(longest, str(passing_run), times_failed)


def awaited_words(log: list[Logged]) -> set[str]:
    """Words of which a line must hold one if it is to end a failure that is still open."""
    words = set()
    for attempt in fixes.attempts(log):
        if attempt.passed or attempt.calls > _CALLS_BEFORE_GIVING_UP:
            continue
        words.add(attempt.run.name)
        if attempt.run.purpose is Purpose.TEST:
            words.update(["test", *reruns.runners_like(attempt.run.name)])
    return words


def _took_effort(attempts: list[Attempt]) -> bool:
    """A first remedy did not help, or it failed again and again, or the remedy was long in coming."""
    if sum(attempt.times_failed for attempt in attempts) >= _FAILURES_OF_A_STRUGGLE:
        return True
    return any(attempt.outlasted_a_change or attempt.calls >= _CALLS_OF_A_LONG_SEARCH for attempt in attempts)


def _is_specific(attempt: Attempt) -> bool:
    return bool(triggers.from_error(attempt.error))


def _is_a_save(event: Logged) -> bool:
    if event["category"] in categories.FILE_CHANGES:
        return bool(event.get("path", "").startswith(f"{STORE}/"))
    if event["category"] == "command":
        return not event.get("exit") and bool(_SAVES.search(event.get("cmd", "")))
    return event["category"] == "tool" and bool(_SAVES.search(event.get("tool", "")))
