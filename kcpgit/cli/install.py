"""`kcpgit install`, `uninstall` and `doctor`."""

import os
from dataclasses import asdict
from itertools import groupby

import click

from kcpgit import hosts, places
from kcpgit.cli.common import json_option, show, show_json, tell
from kcpgit.errors import KcpgitError
from kcpgit.hosts.target import PROJECT, TEAM, USER, Target
from kcpgit.install import installing
from kcpgit.install.detection import detected
from kcpgit.install.doctor import NEVER_FIRED, Check, examine
from kcpgit.install.edits import Edits
from kcpgit.store import Store

_hosts_argument = click.argument("names", nargs=-1, metavar="[HOST]...", type=click.Choice(hosts.NAMES))
_user_option = click.option("--user", is_flag=True, help="For all of your projects.")
_dry_run_option = click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")


@click.command("install")
@_hosts_argument
@click.option("--team", is_flag=True, help="Write files to commit, which call the `kcpgit` on each PATH.")
@_user_option
@click.option("--no-hooks", is_flag=True, help="Only the MCP server and the skill.")
@_dry_run_option
@json_option
def install_command(
    names: tuple[str, ...], team: bool, user: bool, no_hooks: bool, dry_run: bool, as_json: bool
) -> None:
    """Connect coding agents to kcpgit: hooks, the MCP server, a skill, instructions and agent definitions.

    HOST is claude-code, opencode, kimi, codex, gemini, copilot or cursor; by default, each one found on this machine.
    Without --team, git sees nothing of it. Your own entries and comments are kept, and it is safe to run again.

    \b
    Example:
      kcpgit install claude-code opencode
    """
    target = _target(team, user)
    chosen = list(dict.fromkeys(names)) or detected(target.checkout)
    if not chosen:
        raise KcpgitError(f"No coding agent was found here; name yours: {', '.join(hosts.NAMES)}.")
    edits = installing.install(chosen, target, hooks=not no_hooks)
    _finish(chosen, edits, dry_run, as_json, f"Already installed for {', '.join(chosen)}.")
    if edits.changes() and not dry_run:
        tell(f"Installed for {', '.join(chosen)}. It takes effect in the next session; `kcpgit doctor` checks it.")
        for host in map(hosts.load, chosen):
            if host.installer().next_step and not no_hooks:
                tell(host.installer().next_step)
    if not dry_run:
        Store(target.checkout).scan_in_background()
    if target.checkout and not Store(target.checkout).has_memory:
        tell("There is no store here yet, so only guards, hints and the filter will work; run `kcpgit init`.")


@click.command("uninstall")
@_hosts_argument
@click.option("--team", is_flag=True, help="Only what `install --team` wrote.")
@_user_option
@_dry_run_option
@json_option
def uninstall_command(names: tuple[str, ...], team: bool, user: bool, dry_run: bool, as_json: bool) -> None:
    """Remove what install added, for each HOST or for all. The memories stay.

    \b
    Example:
      kcpgit uninstall opencode
    """
    chosen = list(names or hosts.NAMES)
    edits = installing.uninstall(chosen, _target(team, user))
    _finish(chosen, edits, dry_run, as_json, "There was nothing to remove.")


@click.command("doctor")
@_hosts_argument
@json_option
def doctor_command(names: tuple[str, ...], as_json: bool) -> None:
    """Run the installed hooks, look for settings that turn them off, and say when each last fired.

    Exits 1 if there is a problem.

    \b
    Example:
      kcpgit doctor
    """
    checks = examine(places.enclosing(os.getcwd()), list(names))
    if as_json:
        show_json([asdict(check) for check in checks])
    else:
        checks = _folded(checks)
        width = max(len(check.subject) for check in checks)
        for area, group in groupby(checks, lambda check: check.area):
            show(area)
            for check in group:
                show(f"  {check.status:<7}  {check.subject:<{width}}  {check.detail}")
    if problems := [check for check in checks if check.status == "problem"]:
        raise KcpgitError(f"{len(problems)} of the checks failed; each line marked `problem` says what to do.")


def _folded(checks: list[Check]) -> list[Check]:
    """One line for all the events of a host that have never fired, as some hardly ever do."""
    folded = []
    for area, group in groupby(checks, lambda check: check.area):
        own = list(group)
        folded += [check for check in own if check.detail != NEVER_FIRED]
        if idle := [check.subject for check in own if check.detail == NEVER_FIRED]:
            folded.append(Check(area, "events", "note", f"{NEVER_FIRED}: {', '.join(idle)}"))
    return folded


def _target(team: bool, user: bool) -> Target:
    if team and user:
        raise click.UsageError("Give --team or --user, not both.")
    if user:
        return Target(USER)
    if checkout := places.enclosing(os.getcwd()):
        return Target(TEAM if team else PROJECT, checkout)
    raise KcpgitError("This is not a git repository; run this inside one, or add --user for all of your projects.")


def _finish(names: list[str], edits: Edits, dry_run: bool, as_json: bool, if_none: str) -> None:
    changes = edits.changes()
    if not dry_run:
        edits.save()
    if as_json:
        show_json({"hosts": names, "dry_run": dry_run, "changes": [asdict(change) for change in changes]})
    elif not changes:
        show(if_none)
    elif dry_run:
        for change in changes:
            show(f"Would {change.action} {change.path} ({', '.join(change.pieces)})")
    else:
        for change in changes:
            show(str(change))
    tell(*dict.fromkeys(edits.remarks))
