"""`kcpgit guard`: what the guards would say to an agent about a command."""

import os
import shlex

import click

from kcpgit.cli.common import json_option, open_store, show, show_json, store_options, tell, text_argument
from kcpgit.git.repo import Repo
from kcpgit.guard import decide
from kcpgit.guard.team_rules import TeamRules

_MAX_LINE = 1024**2


@click.command("guard", context_settings={"ignore_unknown_options": True})
@click.argument("command", nargs=-1, required=True, type=click.UNPROCESSED)
@click.option("--agent", default="", metavar="NAME", help="Decide for this agent.")
@json_option
@store_options
def guard_command(command: tuple[str, ...], agent: str, as_json: bool) -> None:
    """Say whether an agent may run COMMAND, and why. Nothing is run.

    Quote the whole command, or give - to read it from stdin. The exit code is 0 whatever the decision.

    \b
    Example:
      kcpgit guard 'git push --force origin main'
    """
    line = text_argument(command[0], _MAX_LINE) if len(command) == 1 else shlex.join(command)
    store = open_store()
    rules = store.rules() if store.exists else []
    decision = decide(
        line,
        os.getcwd(),
        store.checkout,
        store.settings,
        agent,
        rules,
        lambda: bool(store.checkout and store.exists and Repo(store.checkout).head_is_memory_commit()),
    )
    waiting = [key for key in store.settings.unaccepted if key.startswith("guard.")]
    tell(
        *store.settings.problems,
        *TeamRules(store.settings, rules).problems(),
        *(f"The team's looser {key} does not count until you run `kcpgit config --accept`." for key in waiting),
    )
    if as_json:
        show_json(vars(decision))
    else:
        show(f"{decision.decision}{f' ({decision.rule})' if decision.rule else ''}: {decision.reason}")
