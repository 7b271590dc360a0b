"""Guards: whether an agent may run a shell line or write a file. A seat belt, and no sandbox.

Each built-in guard is a module with `check(command, scene)`, and with the `TRIGGERS` that let the hook skip it.
"""

from __future__ import annotations

from kcpgit.guard import deletion, devices, git, inline_code, loosening, nested_commands, sql, team_rules
from kcpgit.guard.decision import Decision, Scene, quoted
from kcpgit.shell.commands import Command, TooIntricateError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    from kcpgit.memory.model import Memory
    from kcpgit.places import Checkout
    from kcpgit.settings import Settings

__all__ = ["Decision", "decide", "decide_write", "triggers"]

_BUILT_IN = (deletion, git, devices, sql)
_REMEMBERED = 30
_NO_OBJECTION = "No guard objects."


def decide(
    line: str,
    cwd: str,
    checkout: Checkout | None,
    settings: Settings,
    agent: str = "",
    rules: Sequence[Memory] = (),
    memory_commit_on_top: Callable[[], bool] = lambda: False,
) -> Decision:
    """The strictest decision on any command that the line would run. `rules` are the memories that have `deny`."""
    scene = Scene(cwd, checkout, settings, agent, rules, memory_commit_on_top)
    line = line.replace("\0", "").encode("utf-8", "replace").decode()
    try:
        commands = nested_commands.all_commands(line, Command(cwd))
    except TooIntricateError as error:
        return Decision("ask", str(error), "unreadable")
    team = team_rules.TeamRules(settings, rules)
    result = Decision("allow", _NO_OBJECTION)
    for command in commands:
        decision = loosening.check(command, scene) or _judge(command, scene, team)
        if decision and decision.decision == "deny":
            return decision
        if decision and result.decision != "ask":
            result = decision
        scene.earlier = [*scene.earlier[-_REMEMBERED:], command]
    return result


def decide_write(path: str, new_text: str | None, checkout: Checkout | None, rules: Sequence[Memory] = ()) -> Decision:
    """Whether a file tool may give `path` this whole text. None is a deletion, or a text that is not known."""
    return loosening.check_write(path, new_text, checkout, rules) or Decision("allow", _NO_OBJECTION)


def triggers(settings: Settings, rules: Sequence[Memory]) -> list[str] | None:
    """Plain data for `lean.may_matter`. None if a team's pattern could match any line."""
    words = [word for module in (*_BUILT_IN, inline_code) for word in module.TRIGGERS]
    words += loosening.triggers(rules) + team_rules.TeamRules(settings, rules).triggers()
    return None if "" in words else sorted(set(words))


def _judge(command: Command, scene: Scene, team: team_rules.TeamRules) -> Decision | None:
    objections = [guard.check(command, scene) for guard in _BUILT_IN]
    standing = [
        objection for objection in objections if objection and objection.rule not in scene.settings["guard.off"]
    ]
    objection = standing[0] if standing else team.objection(command, scene.earlier)
    if objection and (exception := team.exception(command)):
        return Decision("allow", f"The exception {quoted(exception)} in guard.allow covers this.", "guard.allow")
    return objection
