"""Captured events: events and promote."""

import json
from collections.abc import Callable
from itertools import chain

import click

from kcpgit.cli.common import find_checkout, json_option, open_store, show, show_json, store_options, tell
from kcpgit.history import event_reader
from kcpgit.history.event_reader import Event
from kcpgit.memory.dates import parse_bound

_LISTED = 30
_LINE_CHARS = 110


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing new events; with --json, one object a line.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help=f"The last N: {_LISTED}, or all with --json.")
@click.option("--category", metavar="NAME", help="Only command, file_change, prompt, bugfix and so on.")
@click.option("--session", metavar="ID", help="Only this session's.")
@click.option("--agent", metavar="NAME", help="Only this agent's.")
@click.option("--host", metavar="NAME", help="Only this host's.")
@click.option("--since", metavar="WHEN", help="At or after: 2026-12-25, or 30m, 1h, 7d, 2w, 3mo, 1y ago.")
@json_option
@store_options
def events_command(follow: bool, limit: int | None, as_json: bool, **filters: str | None) -> None:
    """List the events captured in this repository, oldest first. They stay on this machine.

    \b
    Example:
      kcpgit events --category command --since 1h
    """
    checkout, wanted = find_checkout(), _filter(**{name: value or "" for name, value in filters.items()})
    logged = event_reader.read(checkout)
    found = list(filter(wanted, logged))
    if limit is not None or follow or not as_json:
        found = found[max(0, len(found) - (_LISTED if limit is None else limit)) :]
    if follow:
        try:
            for event in chain(found, filter(wanted, event_reader.follow(checkout, logged))):
                show(json.dumps(event) if as_json else _line(event))
        except KeyboardInterrupt:
            return
    elif as_json:
        show_json(found)
    elif found:
        show("\n".join(map(_line, found)))
    else:
        tell("There are no such events; agents log them once `kcpgit install` has been run.")


@click.command()
@click.argument("name", metavar="ID")
@click.option("--title", help="The memory's title.")
@click.option("--category", metavar="NAME", help="Its category, if not the one that suits the event.")
@click.option("--tag", "tags", metavar="TAG", multiple=True, help="A tag; repeat for more.")
@click.option("--note", metavar="TEXT", help="Your own words, to go above the event's.")
@json_option
@store_options
def promote_command(name: str, note: str | None, as_json: bool, **given: object) -> None:
    """Turn an event, or a hit of `history search`, into a memory. Unlike the event, the memory goes into git.

    \b
    Example:
      kcpgit promote 7c1e90 --note "Set POSTGRES_PORT=5433 in .env.test." --tag docker
    """
    from kcpgit.cli.memories import report
    from kcpgit.history.promotion import draft

    content, fields = draft(find_checkout(), name)
    fields |= {key: list(value) if isinstance(value, tuple) else value for key, value in given.items() if value}
    report(open_store().add(f"{note}\n\n{content}" if note else content, **fields), as_json)


def _filter(category: str, session: str, agent: str, host: str, since: str) -> Callable[[Event], bool]:
    earliest = since and parse_bound(since)
    return lambda event: (
        (event["category"] == category if category else event["category"] not in event_reader.BOOKKEEPING)
        and event["session"].startswith(session)
        and agent in ("", event["agent"])
        and host in ("", event["host"])
        and event["ts"] >= earliest
    )


def _line(event: Event) -> str:
    if event["category"] in event_reader.FILE_CATEGORIES:
        text = f"{event.get('path')} (+{event.get('added', 0)} -{event.get('removed', 0)})"
    else:
        text = " ".join(event_reader.text_of(event).replace("\n", " | " if "cmd" in event else " ").split())
    marks = [f"[{event['agent']}]" if event["agent"] else "", f"exit {event['exit']}:" if event.get("exit") else ""]
    text = " ".join(filter(None, [*marks, text]))
    text = text if len(text) <= _LINE_CHARS else text[: _LINE_CHARS - 1] + "…"
    return f"{event['id']}  {event['ts'][:19].replace('T', ' ')}  {event['category']:<14} {text}".rstrip()
