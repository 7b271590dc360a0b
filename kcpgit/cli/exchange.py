"""`export`, `import` and `index-project`."""

import json
import os
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from kcpgit import files
from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell

if TYPE_CHECKING:
    from kcpgit.operations.exchange import ImportReport
    from kcpgit.store import Store

_MOST_LISTED = 20


@click.command("export")
@click.argument("path", required=False, type=click.Path(dir_okay=False, allow_dash=True))
@click.option("-o", "--output", type=click.Path(dir_okay=False, allow_dash=True), help="The same as PATH.")
@click.option("--project", help="Only this project's memories.")
@click.option(
    "--rules",
    "host",
    type=click.Choice(["claude-code", "cursor", "copilot"]),
    help="Write the reviewed memory as this host's rule files instead.",
)
@json_option
@store_options
def export_command(path: str | None, output: str | None, project: str | None, host: str | None, as_json: bool) -> None:
    """Write the whole store as JSON, to PATH or to stdout. `import` reads it back without loss.

    \b
    Example:
      kcpgit export backup.json
    """
    if host and (path or output or project):
        raise click.UsageError("--rules writes to the host's own folder, so it takes no PATH and no --project.")
    if host:
        _export_rules(host, as_json)
    else:
        _export_json(output or path or "-", project, as_json)


def _export_rules(host: str, as_json: bool) -> None:
    report = open_store().export_rules(host)
    tell(*(f"Left {path} as it is: kcpgit did not generate it." for path in report.skipped))
    if report.unscoped:
        tell(f"Left out {counted(report.unscoped, 'memory', 'memories')} with no `paths` and no pin.")
    elif not (report.written or report.unchanged or report.skipped):
        tell("Rule files hold only reviewed memory, which is what the remote's default branch has.")
    if as_json:
        show_json(vars(report))
        return
    changes = [f"wrote    {path}" for path in report.written] + [f"removed  {path}" for path in report.removed]
    for line in _first(changes):
        show(line)
    total = counted(len(report.written) + len(report.unchanged), "rule file")
    show(f"{total} for {host}. {'Commit the change yourself.' if changes else 'Nothing changed.'}")


def _export_json(target: str, project: str | None, as_json: bool) -> None:
    document = open_store().export(project)
    tell(*(f"Left out {entry['path']}: {entry['reason']}." for entry in document["skipped"]))
    tell(*(f"Took a secret or a private section out of the copy of {name}." for name in document["redacted"]))
    if target == "-":
        show_json(document)
        return
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    _write(Path(target), text.encode("utf-8", "backslashreplace"))
    if as_json:
        show_json({"path": target, "count": document["count"]})
    else:
        show(f"Exported {counted(document['count'], 'memory', 'memories')} to {target}.")


def _write(target: Path, data: bytes) -> None:
    """A pipe or a device is written to, never replaced."""
    if target.exists() and not target.is_file():
        target.write_bytes(data)
    else:
        files.replace(target.resolve(), data)


@click.command("import")
@click.argument("path", type=click.Path(readable=False, allow_dash=True))
@click.option(
    "--mode",
    type=click.Choice(["merge", "replace"]),
    default="merge",
    show_default=True,
    help="Replace also deletes the memories that PATH lacks.",
)
@click.option("--replace", is_flag=True, help="The same as --mode replace.")
@click.option("--dry-run", is_flag=True, help="Say what would change, and change nothing.")
@json_option
@store_options
def import_command(path: str, mode: str, replace: bool, dry_run: bool, as_json: bool) -> None:
    """Bring in memory from PATH (`-` is stdin), as one commit. Running it twice adds nothing.

    PATH can be an export of kcpgit's, a JSON list or JSON Lines of records, kimi-memory's export, database or git
    folder, Claude Code's memory, Cursor's rules, decision records, or any folder of markdown notes.

    \b
    Example:
      kcpgit import ~/.kimi-code/memory.db --dry-run
    """
    from kcpgit.importers import MAX_JSON_BYTES

    what = sys.stdin.buffer.read(MAX_JSON_BYTES + 1) if path == "-" else path
    report = open_store().import_from(what, "replace" if replace else mode, dry_run)
    tell(*_first([f"Skipped {problem['position']}: {problem['reason']}." for problem in report.skipped]))
    tell(*_first(report.notices))
    if as_json:
        show_json(report.to_json())
    else:
        _show_import(report)


def _show_import(report: "ImportReport") -> None:
    actions = ["kept", "deleted", "updated"]
    if report.dry_run:
        actions.append("added")
    items = [item for action in actions for item in report.items if item["action"] == action]
    for line in _first([f"{item['action']:<8} {item['id']:<8}  {item['title']}" for item in items]):
        show(line)
    lead = "Would import" if report.dry_run else "Imported"
    show(f"{lead} from {report.source}: {report.summary}.")


def describe_existing_notes(store: "Store") -> list[str]:
    """What `init` says of other tools' notes."""
    lines = []
    for what, path, count in store.existing_notes():
        name = os.path.relpath(path) if path.is_relative_to(store.root) else str(path)
        lines.append(f"Found {what} ({counted(count, 'file')}): `kcpgit import {shlex.quote(name)}`")
    return lines


def _first(lines: list[str]) -> list[str]:
    more = len(lines) - _MOST_LISTED
    if more <= 1:
        return lines
    return [*lines[:_MOST_LISTED], f"… and {more:,} more; --json lists them all."]


@click.command("index-project")
@json_option
@store_options
def index_project_command(as_json: bool) -> None:
    """Describe each tracked file by its leading comment and main symbols. The descriptions stay on this machine.

    `search` then lists matching files after the memories, or alone with `--category file`.

    \b
    Example:
      kcpgit index-project
    """
    counts = open_store().index_project()
    if as_json:
        show_json(counts)
    else:
        changes = ", ".join(f"{counts[name]:,} {name}" for name in ("read", "unchanged", "removed"))
        show(f"{counted(counts['files'], 'file is', 'files are')} described ({changes}).")
