"""`kcpgit guard`: what the guards would say to an agent about a command."""

import os
import shlex

import click

from kcpgit.cli.common import json_option, open_store, show, show_json, store_options, tell, text_argument
from kcpgit.guard import GuardContext, decide
from kcpgit.guard.team_rules import TeamRules
from kcpgit.places import text_of
from kcpgit.shell.guess import guess_dialect
from kcpgit.shell.syntax import Dialect

_MAX_LINE = 1024**2


@click.command("guard", context_settings={"ignore_unknown_options": True})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--agent", default="", metavar="NAME", help="Decide for this agent.")
@click.option(
    "--shell",
    type=click.Choice([dialect.value for dialect in Dialect]),
    help="The shell that would run it. By default posix, unless the command is plainly for another.",
)
@json_option
@store_options
def guard_command(command: tuple[str, ...], agent: str, shell: str | None, as_json: bool) -> None:
    """Say whether an agent may run COMMAND, and why. Nothing is run.

    Quote the whole command, or give - to read it from stdin. The exit code is 0 whatever the decision.

    \b
    Example:
      kcpgit guard 'git push --force origin main'
    """
    command = tuple(map(text_of, command))
    line = text_argument(command[0], _MAX_LINE) if len(command) == 1 else shlex.join(command)
    store = open_store()
    rules = store.rules()
    context = GuardContext(os.getcwd(), store.checkout, store.settings, rules, agent=agent)
    decision = decide(line, context, shell or guess_dialect(line))
    tell(*(problem.sentence for problem in store.settings.problems))
    for problem in TeamRules(store.settings, rules).problems():
        tell(f"{problem.path}: {problem.message}.")
    for key in store.settings.unaccepted:
        if key.startswith("guard."):
            tell(f"The team's looser {key} does not count until you run `kcpgit config --accept`.")
    if as_json:
        show_json(decision.to_json())
    elif decision.rule:
        show(f"{decision.verdict} ({decision.rule}): {decision.reason}")
    else:
        show(f"{decision.verdict}: {decision.reason}")
