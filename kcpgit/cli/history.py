"""Past sessions and commits: history search, list, show and tree."""

import os
from collections.abc import Iterator
from typing import Any

import click

from kcpgit import hosts
from kcpgit.cli.common import (
    AnyText,
    counted,
    find_checkout,
    json_option,
    limit_option,
    open_store,
    option_group,
    progress,
    show,
    show_json,
    store_options,
    tell,
    to_the_minute,
)
from kcpgit.cli.scan import all_option, tell_problems
from kcpgit.cli.why import commit_entry, from_here
from kcpgit.errors import NotFoundError
from kcpgit.history import categories
from kcpgit.history.commits.messages import may_be_hash
from kcpgit.history.index import search, sessions
from kcpgit.history.index.database import Record
from kcpgit.history.index.filters import KINDS
from kcpgit.history.index.scanning import scan
from kcpgit.places import Checkout
from kcpgit.text import truncated

_SHOWN_LINES = 12
_TITLE_CHARS = 80
filter_options = option_group(
    click.option("--project", metavar="NAME", help="Only this project: its path, or its folder's name."),
    click.option("--agent", metavar="NAME", help="Only this agent's."),
    click.option("--host", type=click.Choice(hosts.NAMES), help="Only this host's."),
    click.option("--since", metavar="WHEN", help="At or after: 2026-12-25, or 30m, 1h, 7d, 2w, 3mo, 1y ago."),
    click.option("--before", metavar="WHEN", help="Before this date or age."),
)


def scanned(everywhere: bool) -> Checkout | None:
    """This checkout, with its history index brought up to date."""
    checkout = find_checkout()
    tell_problems(scan(checkout, everywhere=everywhere, progress=progress))
    return checkout


@click.group()
def history_command() -> None:
    """Search and read this project's commits and past sessions, and any sessions that `scan --all` brought in.

    \b
    Example:
      kcpgit history search "how did we fix the port clash?"
    """


@history_command.command("search", cls=AnyText)
@click.argument("query", nargs=-1, required=True)
@limit_option(10)
@filter_options
@click.option("--category", metavar="NAME", help="Only prompt, message, command, file_change, tool and so on.")
@click.option(
    "--kind",
    type=click.Choice((*KINDS, "commit")),
    help="Only from main sessions, subagents, commands or events; or commits, in place of all those.",
)
@click.option("--path", "paths", metavar="FILE", multiple=True, help="Prefer commits that changed it; repeat for more.")
@click.option("--session", metavar="ID", help="Only this session and its subagents.")
@all_option
@json_option
@store_options
def search_command(
    query: tuple[str, ...], limit: int, paths: tuple[str, ...], everywhere: bool, as_json: bool, **filters: Any
) -> None:
    """Find what was said and done, or with --kind commit, what was committed. Put a phrase in double quotes.

    \b
    Example:
      kcpgit history search "port is already allocated" --since 1mo
    """
    if search.wants_commits(filters["kind"], paths):
        store = open_store()
        files = [from_here(path, store) for path in paths]
        commits = store.search_commits(" ".join(query), limit, paths=files, **filters | {"kind": None})
        _report(commits, as_json, list(map(commit_entry, commits)), "No commit matches.")
        return
    hits = search.search(scanned(everywhere), " ".join(query), limit, everywhere=True, **filters)
    for_json = [categories.for_json(hit, filters["category"]) for hit in hits]
    if_none = "Nothing in the history matches; --kind commit searches the commits."
    _report(for_json, as_json, [_hit(hit) for hit in hits], if_none)


@history_command.command("list")
@limit_option(20)
@filter_options
@all_option
@json_option
@store_options
def list_sessions(limit: int, everywhere: bool, as_json: bool, **filters: Any) -> None:
    """List sessions, newest first.

    \b
    Example:
      kcpgit history list --host claude-code --since 7d
    """
    found = sessions.newest(scanned(everywhere), limit, everywhere=True, **filters)
    lines = [f"{session['id']}  {_title(session)}\n    {_facts(session)}" for session in found]
    _report(found, as_json, lines, "There are no such sessions; --all looks in every project.")


@history_command.command("show")
@click.argument("name", metavar="ID")
@click.option("--limit", type=click.IntRange(min=1), metavar="N", help="At most this many entries.")
@click.option("--offset", type=click.IntRange(min=0), default=0, metavar="N", help="Skip this many entries.")
@click.option("--full", is_flag=True, help="Do not shorten long outputs and diffs.")
@json_option
@store_options
def show_session(name: str, limit: int | None, offset: int, full: bool, as_json: bool) -> None:
    """Print a session, from its start or from a search hit; or a commit. Any unique prefix of an id will do.

    \b
    Example:
      kcpgit history show 3853f1f5 --limit 20
    """
    checkout = scanned(False)
    try:
        session = sessions.show(checkout, name, limit, offset, everywhere=True)
    except NotFoundError:
        if checkout is None or not may_be_hash(name):
            raise
        _show_commit(open_store().commit_details(name), as_json)
        return
    if as_json:
        show_json(session | {"entries": [categories.for_json(entry) for entry in session["entries"]]})
        return
    show(f"{session['id']}  {_title(session)}\n{_facts(session)}")
    for child in session["subagents"]:
        show(f"subagent {child['id']}  {child['agent']}: {_title(child)}")
    for given in session["given"]:
        show(_given(given))
    for entry in session["entries"]:
        show(_entry(entry, full or entry["id"] == session["match"]))
    if 0 < len(session["entries"]) < session["total"]:
        first = session["offset"] + 1
        tell(f"\nEntries {first} to {first + len(session['entries']) - 1} of {session['total']}.")


@history_command.command("tree")
@click.argument("name", metavar="[ID]", default="")
@limit_option(10)
@all_option
@json_option
@store_options
def tree(name: str, limit: int, everywhere: bool, as_json: bool) -> None:
    """Show the newest sessions, or one, with the subagents that each started.

    \b
    Example:
      kcpgit history tree --limit 3
    """
    tops = sessions.tree(scanned(everywhere), name, limit, everywhere=True)
    lines = [line for top in tops for line in _branches(top, "", "")]
    _report(tops, as_json, lines, "There are no sessions; --all looks in every project.")


def _show_commit(commit: Record, as_json: bool) -> None:
    if as_json:
        show_json(commit)
    else:
        parts = [commit_entry(commit | {"snippet": ""}), commit["text"], "\n".join(commit["files"])]
        show("\n\n".join(filter(None, parts)))


def _report(found: list[Record], as_json: bool, lines: list[str], if_none: str) -> None:
    if as_json:
        show_json(found)
    elif found:
        show("\n".join(lines))
    else:
        tell(if_none)


def _dotted(*facts: object) -> str:
    return " · ".join(str(fact) for fact in facts if fact)


def _title(session: Record) -> str:
    return truncated(" ".join(session["title"].split()), _TITLE_CHARS)


def _facts(session: Record) -> str:
    subagents = session["subagents"]
    if isinstance(subagents, list):
        subagents = len(subagents)
    return _dotted(
        to_the_minute(session["started"]),
        session["host"],
        session["agent"],
        os.path.basename(session["project"]),
        session["branch"],
        counted(session["turns"], "turn"),
        counted(session["tool_calls"], "tool call"),
        subagents and counted(subagents, "subagent"),
        session["parent"] and f"subagent of {session['parent']}",
    )


def _what(entry: Record) -> str:
    return _dotted(entry["category"], entry["exit"] and f"exit {entry['exit']}")


def _hit(hit: Record) -> str:
    facts = _dotted(to_the_minute(hit["ts"]), _what(hit), hit["host"], hit["agent"], os.path.basename(hit["project"]))
    lines = [f"{hit['id']}  {facts}", hit["snippet"]]
    if hit["parent"]:
        lines.append(f"subagent {hit['session']} of {hit['parent']}")
    elif hit["session"]:
        lines.append(f"session {hit['session']}")
    return "\n    ".join(lines)


def _given(given: Record) -> str:
    about = "; ".join(given["about"].splitlines())
    why = f"{given['why']}: {about}" if about else given["why"]
    return f"given {_dotted(given['ts'][11:19], given['agent'], why)}  {' '.join(given['memories'])}"


def _entry(entry: Record, full: bool) -> str:
    lines = entry["text"].splitlines()
    if entry["tool"] and not full and len(lines) > _SHOWN_LINES + 1:
        half = _SHOWN_LINES // 2
        lines[half:-half] = [f"… {len(lines) - _SHOWN_LINES} more lines (--full shows them)"]
    return "\n    ".join([f"\n{entry['id']}  {_dotted(entry['ts'][11:19], _what(entry))}", *lines])


def _branches(session: Record, prefix: str, indent: str) -> Iterator[str]:
    facts = _dotted(session["agent"] or session["host"], to_the_minute(session["started"]), _title(session))
    yield f"{prefix}{session['id']}  {facts}"
    for child in session["subagents"]:
        if child is session["subagents"][-1]:
            yield from _branches(child, f"{indent}└─ ", f"{indent}   ")
        else:
            yield from _branches(child, f"{indent}├─ ", f"{indent}│  ")
