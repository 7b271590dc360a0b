"""Guards: whether an agent may run a shell line or write a file. They are a seat belt, not a sandbox.

Each built-in guard is a module with `check(command, context)`, and with `TRIGGERS`: words of which every line that it
could object to holds one, so that the hook can skip other lines without parsing them.
"""

from collections.abc import Sequence

from kcpgit.guard import (
    deletion,
    devices,
    git,
    inline_code,
    loosening,
    made_folders,
    nested_commands,
    sql,
)
from kcpgit.guard.context import GuardContext
from kcpgit.guard.decision import NO_OBJECTION, Decision, GuardVerdict, quoted
from kcpgit.guard.memory_rules import MemoryRule
from kcpgit.guard.team_rules import TeamRules
from kcpgit.settings import Settings
from kcpgit.shell.commands import Command, TooIntricateError
from kcpgit.shell.syntax import Dialect

__all__ = ["Decision", "GuardContext", "GuardVerdict", "MemoryRule", "decide", "decide_write", "triggers"]

_BUILT_IN = (deletion, git, devices, sql)
_OTHER_SHELLS = ("pwsh", "powershell", "cmd ")


def decide(line: str, context: GuardContext, dialect: str = Dialect.POSIX) -> Decision:
    """The strictest decision on any command that the line would run.

    `context.made_folders` is left as it will be once the line has run.
    """
    line = line.encode("utf-8", "replace").decode()  # No path can hold a lone surrogate.
    try:
        commands = nested_commands.all_commands(line, Command(context.cwd, Dialect(dialect)))
    except TooIntricateError as error:
        return Decision(GuardVerdict.ASK, str(error), "unreadable")
    made_folders.follow(commands, context)
    team = TeamRules(context.settings, context.rules, context.warned)
    strictest = NO_OBJECTION
    for command in commands:
        decision = loosening.check(command, context) or _judge(command, context, team)
        if decision and decision.verdict == GuardVerdict.DENY:
            return decision
        if decision and decision.is_at_least(strictest):
            strictest = decision
        context.earlier.append(command)
    if strictest.verdict == GuardVerdict.ALLOW:
        return team.warning() or strictest
    return strictest


def decide_write(path: str, new_text: str | None, context: GuardContext) -> Decision:
    """Whether a file tool may give `path` this whole text. None is a deletion, or a text that is not known."""
    made_folders.add_parents(path, context)
    return loosening.check_write(path, new_text, context) or NO_OBJECTION


def triggers(settings: Settings, rules: Sequence[MemoryRule]) -> list[str] | None:
    """The words for `prefilter.may_matter`. None if a team's pattern could match any line."""
    words = {*_OTHER_SHELLS, *loosening.triggers(rules), *TeamRules(settings, rules).triggers()}
    for module in (*_BUILT_IN, inline_code, made_folders):
        words.update(module.TRIGGERS)
    return None if "" in words else sorted(words)


def _judge(command: Command, context: GuardContext, team: TeamRules) -> Decision | None:
    objection = _built_in_objection(command, context) or team.objection(command)
    if objection is None:
        team.note_warnings(command)
    elif exception := team.exception(command):
        return Decision(
            GuardVerdict.ALLOW, f"The exception {quoted(exception)} in guard.allow covers this.", "guard.allow"
        )
    return objection


def _built_in_objection(command: Command, context: GuardContext) -> Decision | None:
    for guard in _BUILT_IN:
        objection: Decision | None = guard.check(command, context)
        if objection and objection.rule not in context.settings["guard.off"]:
            return objection
    return None
