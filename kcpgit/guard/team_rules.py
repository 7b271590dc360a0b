"""A team's own rules and exceptions: `guard.deny`, `guard.ask`, `guard.allow`, and memories with `deny` or `warn`."""

import time
from collections.abc import Callable, Container, Iterator, Sequence
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.guard.decision import Decision, GuardVerdict, quoted
from kcpgit.guard.memory_rules import MemoryRule
from kcpgit.guard.rule_patterns import CommandTexts, RulePattern
from kcpgit.places import STORE
from kcpgit.problems import Problem
from kcpgit.settings import Settings
from kcpgit.shell.commands import Command

_GUARDS = ("delete", "force-push", "discard", "memory-commit", "device", "sql")
_TEAM_SETTINGS = f"{STORE}/config.yaml"
_SECONDS_FOR_A_PATTERN = 0.1
_SECONDS_FOR_A_LINE = 1.0
_SECONDS_FOR_A_PATTERN_WHEN_LATE = 0.002
_MAX_REASON = 1000
_MAX_WARNINGS = 5


class _Rule(NamedTuple):
    pattern: RulePattern
    verdict: GuardVerdict
    reason: str
    memory: MemoryRule | None = None
    """None for an entry of a setting."""

    @property
    def source(self) -> str:
        return f"memory {self.memory.id}" if self.memory else f"guard.{self.verdict}"

    @property
    def short_reason(self) -> str:
        return " ".join(self.reason.split())[:_MAX_REASON]


class TeamRules:
    """The rules in force, for one line. A pattern that runs out of time is skipped for the rest of it."""

    def __init__(self, settings: Settings, memories: Sequence[MemoryRule], warned: Container[str] = ()) -> None:
        """`warned` holds the ids of the memories whose `warn` has been given already."""
        self._settings = settings
        self._rules: list[_Rule] = []
        for memory in memories:
            self._rules += [_Rule(RulePattern(text), GuardVerdict.DENY, memory.text, memory) for text in memory.deny]
            if memory.id not in warned:
                self._rules += [
                    _Rule(RulePattern(text), GuardVerdict.WARN, memory.text, memory) for text in memory.warn
                ]
        for verdict in (GuardVerdict.DENY, GuardVerdict.ASK, GuardVerdict.ALLOW):
            self._rules += [_from_setting(entry, verdict) for entry in settings[f"guard.{verdict}"]]
        self._warnings: dict[str, _Rule] = {}
        self._timed_out: set[RulePattern] = set()
        self._started = time.process_time()

    def objection(self, command: Command) -> Decision | None:
        for rule in self._matching(command, RulePattern.is_found_in, GuardVerdict.DENY, GuardVerdict.ASK):
            verb = "forbids" if rule.verdict == GuardVerdict.DENY else "wants the user's approval for"
            shown = quoted(_as_typed(command))
            why = rule.short_reason or "Ask the user how to go on."
            return Decision(rule.verdict, f"A rule of this project ({rule.source}) {verb} {shown}: {why}", rule.source)
        return None

    def exception(self, command: Command) -> str:
        """The pattern in `guard.allow` that covers this command, if there is one."""
        rule = next(self._matching(command, RulePattern.covers, GuardVerdict.ALLOW), None)
        return rule.pattern.text if rule else ""

    def note_warnings(self, command: Command) -> None:
        """Keep the command's warnings for `warning`, so that one stop gives all those of a line."""
        for rule in self._matching(command, RulePattern.is_found_in, GuardVerdict.WARN):
            if rule.memory and not self.exception(command):
                self._warnings.setdefault(rule.memory.id, rule)

    def warning(self) -> Decision | None:
        if not self._warnings:
            return None
        rules = list(self._warnings.values())
        notes = [f"{rule.short_reason} ({rule.source})" for rule in rules[:_MAX_WARNINGS]]
        if len(rules) > _MAX_WARNINGS:
            notes.append(f"See also {', '.join(rule.source for rule in rules[_MAX_WARNINGS:])}.")
        return Decision(GuardVerdict.WARN, "\n".join(notes), rules[0].source, tuple(self._warnings))

    def triggers(self) -> list[str]:
        """Words of which every line that a rule could match holds one. "" is among them if that cannot be told."""
        words = []
        for rule in self._rules:
            if rule.pattern.text and rule.verdict != GuardVerdict.ALLOW:
                words += rule.pattern.needed_words()
        return words

    def problems(self) -> list[Problem]:
        """What is wrong with the rules. A setting's problems are put down to the team's file."""
        found = []
        for name in self._settings["guard.off"]:
            if name not in _GUARDS:
                message = f"guard.off: there is no guard {name!r}; use {', '.join(_GUARDS)}"
                found.append(Problem(_TEAM_SETTINGS, 1, "broken", message))
        for rule in self._rules:
            if fault := _fault_of(rule.pattern):
                path = rule.memory.path if rule.memory else _TEAM_SETTINGS
                key = rule.verdict if rule.memory else rule.source
                found.append(Problem(path, 1, "broken", f"{key}: {fault}"))
        return found

    def _matching(
        self, command: Command, test: Callable[[RulePattern, CommandTexts, float], bool], *verdicts: GuardVerdict
    ) -> Iterator[_Rule]:
        rules = [rule for rule in self._rules if rule.verdict in verdicts and rule.pattern.text]
        if not rules or not command.argv:
            return
        texts = CommandTexts(command)
        for rule in rules:
            try:
                if rule.pattern not in self._timed_out and test(rule.pattern, texts, self._seconds()):
                    yield rule
            except TimeoutError:
                self._timed_out.add(rule.pattern)

    def _seconds(self) -> float:
        if time.process_time() - self._started > _SECONDS_FOR_A_LINE:
            return _SECONDS_FOR_A_PATTERN_WHEN_LATE
        return _SECONDS_FOR_A_PATTERN


def _as_typed(command: Command) -> str:
    """With the command that it is piped to, since a pattern may span the pipe."""
    words = command.words
    if command.piped_to:
        words = [*words, "|", *command.piped_to.words]
    return " ".join(words)


def _from_setting(entry: object, verdict: GuardVerdict) -> _Rule:
    """An entry is a pattern, `{pattern: ..., reason: ...}`, or `{PATTERN: REASON}`."""
    pattern, reason = entry, ""
    if isinstance(entry, dict) and len(entry) == 1 and not entry.keys() & {"pattern", "command"}:
        [(pattern, reason)] = entry.items()
    elif isinstance(entry, dict):
        pattern = entry.get("pattern") or entry.get("command")
        reason = entry.get("reason", "")
    return _Rule(RulePattern(pattern if isinstance(pattern, str) else ""), verdict, str(reason))


def _fault_of(pattern: RulePattern) -> str:
    if not pattern.text:
        return "an entry has no pattern; give it text, or `pattern` and `reason`"
    try:
        pattern.check()
    except KcpgitError as error:
        return str(error)
    return ""
