"""commit, sync, log and restore."""

from dataclasses import asdict
from typing import Any

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell
from kcpgit.cli.writing import report
from kcpgit.errors import KcpgitError

_LISTED = 10


@click.command("commit")
@json_option
@store_options
def commit_command(as_json: bool) -> None:
    """Commit what was edited by hand under agent-memory/, and nothing else.

    It also settles conflicts that a merge or a rebase left there.

    \b
    Example:
      kcpgit commit
    """
    committed = open_store().commit()
    committed.require_identity()
    if as_json:
        show_json(committed.to_json())
    elif committed.commit:
        show(f"Committed {counted(len(committed.paths), 'file')} as {committed.commit[:8]}")
    elif not committed.notices:
        show("Nothing to commit.")
    tell(*committed.notices)


@click.command("sync")
@click.option("--dry-run", is_flag=True, help="Fetch, and say what would happen.")
@click.option("--republish", is_flag=True, help="Also send what someone took off the remote.")
@click.option("--background", is_flag=True, hidden=True)
@json_option
@store_options
def sync_command(dry_run: bool, republish: bool, background: bool, as_json: bool) -> None:
    """Commit pending memory, take in the remote's, and publish yours. Code is never moved.

    \b
    Example:
      kcpgit sync
    """
    store = open_store()
    done = store.sync(dry_run=dry_run, background=background, republish=republish)
    if as_json:
        show_json(done.to_json())
    else:
        show("\n".join(done.lines()))
    tell(*done.notices)
    if not (as_json or done.received or done.sent) and store.exists and (beyond := store.remote_counts()):
        tell(f"Search and agents also see {by_branch(beyond)}.")


def by_branch(beyond: dict[str, int]) -> str:
    """`Store.remote_counts` in words."""
    places = [f"{count:,} on {branch or 'the default branch'}" for branch, count in beyond.items()]
    more = ", and more" if len(places) > _LISTED else ""
    return f"memory that is only on other branches: {', '.join(places[:_LISTED])}{more}"


@click.command("log")
@click.argument("id", required=False)
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True)
@click.option("--diff", "-p", "diffs", is_flag=True, help="Show what each commit changed.")
@click.option("--lost", is_flag=True, help="List what was saved or typed here and is on no branch.")
@json_option
@store_options
def log_command(id: str | None, limit: int, diffs: bool, lost: bool, as_json: bool) -> None:
    """Show who, or which agent, changed which memory, and when. ID may also be an agent's name.

    \b
    Example:
      kcpgit log k3f9 --diff
    """
    if lost and (id or diffs):
        raise click.UsageError("--lost takes neither an ID nor --diff.")
    if lost:
        return _show_lost(open_store().lost(), as_json)
    entries = open_store().log(id, limit, diffs=diffs)
    if as_json:
        return show_json([asdict(entry) for entry in entries])
    if not entries and id:
        raise KcpgitError(f"No commit on this branch has changed {id}; `kcpgit status` shows what is uncommitted.")
    for entry in entries:
        who = f"{entry.author}, agent {entry.agent}" if entry.agent else entry.author
        show(f"{entry.commit[:8]}  {entry.date[:16].replace('T', ' ')}  {who}")
        for change in entry.changes[:_LISTED]:
            show(f"  {change['action']:8}{'  '.join(filter(None, [change['id'], change['title']]))}")
        if len(entry.changes) > _LISTED:
            show(f"  and {len(entry.changes) - _LISTED} more")
        if entry.diff:
            show(entry.diff)
    return None


@click.command("restore")
@click.argument("id")
@click.option("--at", "revision", metavar="REV", help="The commit whose version to bring back.")
@json_option
@store_options
def restore_command(id: str, revision: str | None, as_json: bool) -> None:
    """Bring back a deleted memory or an earlier version, or copy one in from another branch.

    A memory that is here returns to its version before the last. ID may also be an agent's name, or a version that
    `kcpgit log --lost` lists.

    \b
    Example:
      kcpgit restore k3f9 --at HEAD~3
    """
    report(open_store().restore(id, revision), as_json)


def _show_lost(lost: list[dict[str, Any]], as_json: bool) -> None:
    if as_json:
        return show_json(lost)
    if not lost:
        return show("Everything that was saved here is on a branch. `kcpgit log` lists what was deleted.")
    show("\n".join(map(lost_line, lost)))
    return tell("`kcpgit restore VERSION` brings one back.")


def lost_line(version: dict[str, Any]) -> str:
    """One entry of `Store.lost`."""
    when = version["date"][:16].replace("T", " ")
    return f"{version['version']}  {when}  {version['path'].partition('/')[2]}: {version['text']}"
