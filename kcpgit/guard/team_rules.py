"""A team's own rules and exceptions: `guard.deny`, `guard.ask`, `guard.allow`, and memories with `deny`."""

from __future__ import annotations

import time

from kcpgit.errors import KcpgitError
from kcpgit.guard import sql
from kcpgit.guard.decision import Decision, quoted
from kcpgit.shell.commands import Command
from kcpgit.shell.prefilter import flatten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from regex import Pattern

    from kcpgit.memory.model import Memory
    from kcpgit.settings import Settings

_SECONDS_EACH, _SECONDS_IN_ALL = 0.1, 1.0
_MAX_REASON = 1000
_ONLY_MENTION = ("echo", "printf", "grep", "egrep", "rg", "ag", "sed", "awk", "man", "which", "type", "kcpgit")
_PROSE_OPTIONS = ("-m", "-am", "--message", "--body", "--title", "--notes", "--grep", "-S", "-G")
_GUARDS = ("delete", "force-push", "discard", "memory-commit", "device", "sql")


class Rule:
    def __init__(self, pattern: str, decision: str, reason: str, source: str) -> None:
        self.pattern = " ".join(pattern.split())
        self.decision = decision
        self.reason = reason
        self.source = source
        """The setting, or `memory ID`."""


class TeamRules:
    """The rules in force. A pattern that overruns its time is skipped, and after a second each gets far less."""

    def __init__(self, settings: Settings, memories: Sequence[Memory]) -> None:
        self._settings = settings
        self._rules = [
            *(Rule(one, "deny", m.content or m.title, f"memory {m.id}") for m in memories for one in m.deny),
            *(rule for kind in ("deny", "ask", "allow") for rule in _from_setting(settings, kind)),
        ]
        self._overran: list[Rule] = []
        self._started = time.process_time()

    def objection(self, command: Command, earlier: list[Command]) -> Decision | None:
        rules = [rule for rule in self._rules if rule.pattern and rule.decision != "allow"]
        if not rules or not command.argv:
            return None
        starts, anywhere = _texts(command, earlier)
        bare = " ".join(word for word in starts[1].split() if not word.startswith("-"))

        def finds(regex: Pattern[str], seconds: float) -> bool:
            is_at_start = any(regex.match(start, timeout=seconds) for start in starts)
            return is_at_start or _starts_a_word(regex, anywhere, seconds)

        for rule in rules:
            if self._fits(rule, finds) or (_is_plain(rule.pattern) and f"{bare} ".startswith(f"{rule.pattern} ")):
                verb = "forbids" if rule.decision == "deny" else "wants the user's approval for"
                why = " ".join(rule.reason.split())[:_MAX_REASON] or "Ask the user how to go on."
                reason = f"A rule of this project ({rule.source}) {verb} {quoted(' '.join(command.argv))}: {why}"
                return Decision(rule.decision, reason, rule.source)
        return None

    def exception(self, command: Command) -> str:
        """The pattern that allows this command. It must match all of it, so `rm -r data` does not allow more."""
        texts = [" ".join(command.words), " ".join([command.program, *command.argv[1:]])]
        allowing = (rule for rule in self._rules if rule.decision == "allow")

        def covers(regex: Pattern[str], seconds: float) -> bool:
            return any(regex.fullmatch(text, timeout=seconds) for text in texts)

        return next((rule.pattern for rule in allowing if self._fits(rule, covers)), "")

    def triggers(self) -> list[str]:
        """A word for each alternative of each pattern, or "" for one that needs no particular word."""
        return [word for rule in self._rules if rule.decision != "allow" for word in _needed_words(rule.pattern)]

    def problems(self) -> list[str]:
        """What is wrong with the rules, as sentences."""
        from kcpgit.manifests.patterns import checked

        unknown = [name for name in self._settings["guard.off"] if name not in _GUARDS]
        found = [f"guard.off: there is no guard {name!r}; use {', '.join(_GUARDS)}." for name in unknown]
        for rule in self._rules:
            try:
                if not rule.pattern:
                    raise KcpgitError("an entry has no pattern; give it text, or `pattern` and `reason`")
                checked(_as_regex(rule.pattern))
            except KcpgitError as error:
                found.append(f"{rule.source}: {error}.")
        return found

    def _fits(self, rule: Rule, test: Callable[[Pattern[str], float], bool]) -> bool:
        import re

        from kcpgit.manifests.patterns import compiled

        if not rule.pattern or rule in self._overran:
            return False
        try:
            regex = compiled(_as_regex(rule.pattern))
        except KcpgitError:  # What is no regular expression still forbids its own text.
            regex = compiled(re.escape(rule.pattern))
        spent = time.process_time() - self._started > _SECONDS_IN_ALL
        try:
            return test(regex, _SECONDS_EACH / 50 if spent else _SECONDS_EACH)
        except TimeoutError:
            self._overran.append(rule)
            return False


def _from_setting(settings: Settings, kind: str) -> list[Rule]:
    """An entry is a pattern, `{pattern: ..., reason: ...}`, or `{PATTERN: REASON}`."""
    rules = []
    for entry in settings[f"guard.{kind}"]:
        pattern, reason = entry, ""
        if isinstance(entry, dict) and ({"pattern", "command"} & {*entry} or len(entry) != 1):
            pattern, reason = entry.get("pattern") or entry.get("command"), entry.get("reason", "")
        elif isinstance(entry, dict):
            [(pattern, reason)] = entry.items()
        rules.append(Rule(pattern if isinstance(pattern, str) else "", kind, str(reason), f"guard.{kind}"))
    return rules


def _is_plain(pattern: str) -> bool:
    """Plain text, in which `*` stands for anything."""
    return ".*" not in pattern and not any(mark in pattern.replace(" | ", "") for mark in "\\^$+?()[]{}|")


def _as_regex(pattern: str) -> str:
    import re

    return ".*".join(map(re.escape, pattern.split("*"))) if _is_plain(pattern) else pattern


def _needed_words(pattern: str) -> list[str]:
    import re

    from kcpgit.manifests.patterns import branches

    if _is_plain(pattern):
        return [max(re.findall(r"\w+", flatten(pattern)), key=len, default="")] if pattern else []
    # Escapes, sets, groups and anything optional are blanked; the longest word left must be in every match.
    doubtful = r"\\[xuUN0-9].*|\\.|\[.*\]|\(.*\)|[^\\\])]?(?:[?*]|\{[^}]*\})"
    literal = [flatten(re.sub(doubtful, " ", branch)) for branch in branches(pattern)]
    return [max(re.findall(r"\w+", text), key=len, default="") for text in literal]


def _texts(command: Command, earlier: list[Command]) -> tuple[list[str], str]:
    """The texts that a pattern may match from their start, and the one, without prose, that it may match anywhere."""
    arguments = _without_messages(command.argv)[1:] + [f"> {target}" for target in command.writes]
    before = [*map("=".join, command.assigned.items()), *command.words[: -len(command.argv)]]
    whole = " ".join([*before, command.argv[0], *arguments])
    starts = [whole, " ".join([command.program, *arguments]), " ".join([command.argv[0], *arguments])]
    if command.fed and earlier and earlier[-1].piped:
        starts.append(f"{' '.join(earlier[-1].argv)} | {starts[1]}")
    if command.program in _ONLY_MENTION or command.argv[:2] == ["git", "grep"]:
        return starts, ""
    if command.program in sql.PROGRAMS:
        return starts, f"{whole} {command.stdin or ''}"
    return starts, " ".join([*before, command.argv[0], *(word for word in arguments if " " not in word.lstrip("> "))])


def _without_messages(argv: list[str]) -> list[str]:
    if argv[0] not in ("git", "gh", "glab"):
        return argv
    kept = [word for before, word in zip(["", *argv], argv, strict=False) if before not in _PROSE_OPTIONS]
    return [word.partition("=")[0] if word.partition("=")[0] in _PROSE_OPTIONS else word for word in kept]


def _starts_a_word(regex: Pattern[str], text: str, seconds: float) -> bool:
    """`rm` is not found in `terraform`."""
    hits = regex.finditer(text, timeout=seconds)
    return any(not (found.start() and text[found.start() - 1 :][:2].isalnum()) for found in hits if text)
