"""commit, sync, log and restore."""

from dataclasses import asdict

import click

from kcpgit.cli.common import counted, json_option, open_store, show, show_json, store_options, tell
from kcpgit.cli.memories import report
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
    from kcpgit.git.commit import NO_IDENTITY, IdentityError

    committed = open_store().commit()
    if committed.waiting == NO_IDENTITY:
        raise IdentityError
    if as_json:
        show_json(asdict(committed))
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
    return f"memory beyond this checkout: {', '.join(places[:_LISTED])}{more}"


@click.command("log")
@click.argument("id", required=False)
@click.option("--limit", "-n", type=click.IntRange(1), default=20, show_default=True)
@click.option("--diff", "-p", "diffs", is_flag=True, help="Show what each commit changed.")
@json_option
@store_options
def log_command(id: str | None, limit: int, diffs: bool, as_json: bool) -> None:
    """Show who, or which agent, changed which memory, and when. ID may also be an agent's name.

    \b
    Example:
      kcpgit log k3f9 --diff
    """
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

    A memory that is here returns to its version before the last. ID may also be an agent's name.

    \b
    Example:
      kcpgit restore k3f9 --at HEAD~3
    """
    report(open_store().restore(id, revision), as_json)
