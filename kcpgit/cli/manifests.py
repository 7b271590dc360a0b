"""`manifests`: list, validate and explain."""

import os
import shlex
import sys

import click

from kcpgit import places, settings
from kcpgit.cli.common import find_checkout, json_option, show, show_json, store_options, tell
from kcpgit.filter.rules import Rules
from kcpgit.manifests import files, hints
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.manifests.manifest import Manifest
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
    if validate or action == "validate":
        _validate(rest if action == "validate" else list(words), as_json)
    elif explain or action != "list":
        command = [explain] if explain else rest if action == "explain" else list(words)
        if not command:
            raise click.UsageError('Name the command to explain, as in: kcpgit manifests explain "npm test"')
        _explain(command[0] if len(command) == 1 else shlex.join(command), as_json)
    else:
        _list(as_json)


def _list(as_json: bool) -> None:
    catalogue, checked = load_catalogue(find_checkout()), files.checked_versions()
    rows = [_described(manifest, checked) for manifest in catalogue.manifests]
    if as_json:
        show_json(rows)
    else:
        show(f"{'NAME':30} {'SOURCE':8} {'HINT':5} {'FILTER':14} FLAGS CHECKED AGAINST")
        for row in rows:
            hint = "yes" if row["hint"] else "-"
            show(f"{row['name']:30} {row['source']:8} {hint:5} {row['filter'] or '-':14} {row['checked'] or '-'}")
        tell(f"{len(rows)} manifests; {sum(bool(row['checked']) for row in rows)} checked against the tool's own help.")
    tell(*catalogue.problems)


def _validate(paths: list[str], as_json: bool) -> None:
    if paths:
        results = [files.read(path, "user") for path in paths]
        count, problems = sum(len(found) for found, _ in results), [one for _, some in results for one in some]
    else:
        catalogue = load_catalogue(find_checkout())
        count, problems = len(catalogue.manifests), catalogue.problems
    if as_json:
        show_json({"valid": count, "problems": problems})
    else:
        show("\n".join([*problems, f"{count} valid, {len(problems)} skipped."]))
    sys.exit(1 if problems else 0)


def _explain(line: str, as_json: bool) -> None:
    checkout = find_checkout()
    catalogue, in_force, commands = load_catalogue(checkout), settings.load(checkout), simple_commands(line)
    rules, checked = Rules(commands, catalogue), files.checked_versions()
    parts, text = [], []
    for match in catalogue.matches(commands):
        uses = {match.hinting: "its hint"} | {match.filtering: "its filter"}
        if match.hinting and match.hinting == match.filtering:
            uses[match.hinting] = "its hint and its filter"
        found = [
            _described(manifest, checked) | {"why": _why(manifest), "gives": uses.get(manifest, "")}
            for manifest in match.manifests
        ]
        parts.append({"command": shlex.join(match.command.argv), "manifests": found})
        text.append(shlex.join(match.command.argv) + ("" if found else "\n  No manifest matches."))
        for one in found:
            use = f"gives {one['gives']}" if one["gives"] else "is outranked"
            text.append(f"  {one['name']} ({one['source']}, {one['path']}) {use}: {one['why']}.")
        if match.hinting:
            skipped = " (not shown: it is in hints.skip)" if hints.is_skipped(match.hinting, in_force) else ""
            text.append(f"  Hint{skipped}: {match.hinting.hint}")
    if as_json:
        name = rules.match.name if rules.match else None
        show_json({"line": line, "manifest": name, "output": _treatment(rules), "commands": parts})
    else:
        show("\n".join([*text, f"Output: {_treatment(rules)}."]))
    tell(*catalogue.problems)


def _why(manifest: Manifest) -> str:
    if manifest.pattern:
        return f"the command starts with a match of the pattern `{manifest.command}`"
    return f"the program{' and subcommand are' if len(manifest.phrases[0]) > 1 else ' is'} `{manifest.command}`"


def _treatment(rules: Rules) -> str:
    if rules.untouched:
        return "untouched, because it is piped or redirected"
    if rules.whole:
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
