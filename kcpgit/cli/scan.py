"""scan. It runs after every session, so it has a module of its own, which loads little."""

import click

from kcpgit import settings
from kcpgit.cli.common import counted, find_checkout, json_option, progress, show, show_json, store_options, tell
from kcpgit.history.commits import scanning as commit_scanning
from kcpgit.history.index.scanning import ScanReport, scan

all_option = click.option("--all", "everywhere", is_flag=True, help="Cover every project on this machine.")


@click.command()
@all_option
@click.option("--rebuild", is_flag=True, help="Start afresh, losing the sessions whose transcripts are gone.")
@json_option
@store_options
def scan_command(everywhere: bool, rebuild: bool, as_json: bool) -> None:
    """Index this branch's commits, the transcripts of coding agents, and the event logs. Only what is new is read.

    \b
    Example:
      kcpgit scan --all
    """
    checkout = find_checkout()
    report = scan(checkout, everywhere=everywhere, rebuild=rebuild, progress=progress)
    tell_problems(report)
    commits = 0
    if checkout:  # After the transcripts, which hosts delete, so that a fault in git cannot cost one.
        commits = commit_scanning.scan(checkout, settings.load(checkout), rebuild=rebuild, progress=progress)
    if as_json:
        show_json(vars(report) | {"commits": commits})
        return
    if commits:
        show(f"Indexed {counted(commits, 'new commit')}.")
    added = "Nothing new in the transcripts" if commits else "Nothing new"
    if report.entries:
        added = f"Indexed {counted(report.entries, 'new entry', 'new entries')} from {counted(report.files, 'file')}"
    held = f"{counted(report.sessions, 'session')} and {counted(report.subagents, 'subagent')}"
    show(f"{added}; the history holds {held}.")


def tell_problems(report: ScanReport) -> None:
    tell(*report.problems)
    if report.skipped_rows:
        tell(f"Skipped {counted(report.skipped_rows, 'row')} that could not be read.")
