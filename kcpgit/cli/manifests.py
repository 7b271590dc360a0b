"""`manifests`: list, validate and explain."""

import os
import shlex
import sys

import click

from kcpgit import places, settings
from kcpgit.cli.common import find_checkout, json_option, show, show_json, store_options, tell
from kcpgit.filter.rules import Rules
from kcpgit.manifests import hints, parse
from kcpgit.manifests.catalogue import Match, load_catalogue
from kcpgit.manifests.manifest import Manifest
from kcpgit.problems import Problem
from kcpgit.settings import Settings
from kcpgit.shell.commands import simple_commands


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("words", nargs=-1, metavar="[list | validate [FILE]... | explain COMMAND]", type=click.UNPROCESSED)
@click.option("--validate", "--check", is_flag=True, hidden=True)
@click.option("--explain", "--match", metavar="COMMAND", hidden=True)
@json_option
@store_options
def manifests_command(words: tuple[str, ...], validate: bool, explain: str | None, as_json: bool) -> None:
    """List the manifests in force, validate them, or explain which one matches a command and why.

    \b
    Example:
      kcpgit manifests
      kcpgit manifests validate
      kcpgit manifests explain "cd api && uv run pytest -q"
    """
    action, *rest = words or ["list"]
    if action.startswith("-"):
        raise click.NoSuchOption(action)
    if action == "validate":
        _validate(rest, as_json)
    elif validate:
        _validate(list(words), as_json)
    elif explain:
        _explain([explain], as_json)
    elif action == "explain":
        _explain(rest, as_json)
    elif action == "list":
        _list(as_json)
    else:
        _explain(list(words), as_json)


def _list(as_json: bool) -> None:
    catalogue = load_catalogue(find_checkout())
    checked = parse.checked_versions()
    rows = [_described(manifest, checked) for manifest in catalogue.manifests]
    if as_json:
        show_json(rows)
    else:
        show(f"{'NAME':30} {'SOURCE':8} {'HINT':5} {'FILTER':14} FLAGS CHECKED AGAINST")
        for row in rows:
            hint = "yes" if row["hint"] else "-"
            show(f"{row['name']:30} {row['source']:8} {hint:5} {row['filter'] or '-':14} {row['checked'] or '-'}")
        checked_rows = [row for row in rows if row["checked"]]
        tell(f"{len(rows)} manifests; {len(checked_rows)} checked against the tool's own help.")
    tell(*(problem.sentence for problem in catalogue.problems))


def _validate(paths: list[str], as_json: bool) -> None:
    manifests: list[Manifest] = []
    problems: list[Problem] = []
    for path in paths:
        found, skipped = parse.read(path, "user")
        manifests += found
        problems += skipped
    if not paths:
        catalogue = load_catalogue(find_checkout())
        manifests, problems = catalogue.manifests, catalogue.problems
    sentences = [problem.sentence for problem in problems]
    if as_json:
        show_json({"valid": len(manifests), "problems": sentences})
    else:
        show("\n".join([*sentences, f"{len(manifests)} valid, {len(problems)} skipped."]))
    sys.exit(1 if problems else 0)


def _explain(words: list[str], as_json: bool) -> None:
    if not words:
        raise click.UsageError('Name the command to explain, as in: kcpgit manifests explain "npm test"')
    line = words[0] if len(words) == 1 else shlex.join(words)
    checkout = find_checkout()
    catalogue = load_catalogue(checkout)
    commands = simple_commands(line)
    rules = Rules(commands, catalogue)
    matches = catalogue.matches(commands)
    if as_json:
        parts = [{"command": shlex.join(match.command.argv), "manifests": _candidates(match)} for match in matches]
        name = rules.match.name if rules.match else None
        show_json({"line": line, "manifest": name, "output": _treatment(rules), "commands": parts})
    else:
        in_force = settings.load(checkout)
        for match in matches:
            _show_match(match, in_force)
        show(f"Output: {_treatment(rules)}.")
    tell(*(problem.sentence for problem in catalogue.problems))


def _show_match(match: Match, in_force: Settings) -> None:
    show(shlex.join(match.command.argv))
    if not match.manifests:
        show("  No manifest matches.")
    for row in _candidates(match):
        use = f"gives {row['gives']}" if row["gives"] else "is outranked"
        show(f"  {row['name']} ({row['source']}, {row['path']}) {use}: {row['why']}.")
    if match.hinting:
        show(f"  Hint ({_when_hinted(match.hinting, in_force)}): {match.hinting.hint}")


def _when_hinted(manifest: Manifest, in_force: Settings) -> str:
    if hints.is_skipped(manifest, in_force):
        return "not shown: it is in hints.skip"
    return "on first use" if manifest.hints_on_first_use else "after a usage error"


def _candidates(match: Match) -> list[dict[str, str]]:
    """Each manifest that is about the command, with the reason and with what is taken from it."""
    checked = parse.checked_versions()
    rows = []
    for manifest in match.manifests:
        gives = []
        if manifest == match.hinting:
            gives.append("its hint")
        if manifest == match.filtering:
            gives.append("its filter")
        rows.append(_described(manifest, checked) | {"why": _why(manifest), "gives": " and ".join(gives)})
    return rows


def _why(manifest: Manifest) -> str:
    if manifest.pattern:
        return f"the command starts with a match of the pattern `{manifest.command}`"
    if len(manifest.phrases[0]) > 1:
        return f"the program and subcommand are `{manifest.command}`"
    return f"the program is `{manifest.command}`"


def _treatment(rules: Rules) -> str:
    if rules.is_piped:
        return "untouched, because it is piped or redirected"
    if rules.passes_whole:
        return "passes whole, because it is what the command asks for"
    if rules.own:
        return f"filtered by {rules.own.name} ({rules.own.mode})"
    if rules.knows_the_tool:
        return f"the noise of {', '.join(manifest.name for manifest in rules.bundled)} is dropped"
    return "the general filter, and that of any tool that is recognised by its output"


def _described(manifest: Manifest, checked: dict[str, str]) -> dict[str, str]:
    is_checked = manifest.is_bundled and manifest.hint
    shipped_in = os.path.dirname(places.bundled("manifests"))
    return {
        "name": manifest.name,
        "source": manifest.tier,
        "path": os.path.relpath(manifest.path, shipped_in) if manifest.is_bundled else manifest.path,
        "command": manifest.command,
        "hash": manifest.hash,
        "hint": manifest.hint,
        "filter": manifest.mode,
        "checked": checked.get(manifest.name, "") if is_checked else "",
    }
