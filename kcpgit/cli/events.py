"""Captured events: events and promote."""

import contextlib
import json
from dataclasses import dataclass
from itertools import chain
from typing import Any

import click

from kcpgit.cli.common import find_checkout, json_option, open_store, show, show_json, store_options, tell
from kcpgit.cli.writing import report
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import categories, event_reader, promotion
from kcpgit.history.commits.messages import may_be_hash
from kcpgit.history.event_reader import Logged
from kcpgit.history.suggestions.suggestion import ID_PREFIX
from kcpgit.memory.dates import parse_bound
from kcpgit.text import truncated

_LISTED = 30
_LINE_CHARS = 110


@dataclass
class _EventFilter:
    """The options of `events`, of which None filters nothing."""

    category: str | None
    session: str | None
    agent: str | None
    host: str | None
    since: str | None

    def __post_init__(self) -> None:
        self._earliest = parse_bound(self.since) if self.since else ""

    def accepts(self, event: Logged) -> bool:
        if self.category and event["category"] != categories.current_name(self.category):
            return False
        if not self.category and event["category"] in categories.BOOKKEEPING:
            return False
        if self.agent and event["agent"] != self.agent:
            return False
        if self.host and event["host"] != self.host:
            return False
        return bool(event["session"].startswith(self.session or "") and event["ts"] >= self._earliest)


@click.command()
@click.option("-f", "--follow", is_flag=True, help="Keep printing new events; with --json, one object a line.")
@click.option("--limit", type=click.IntRange(min=0), metavar="N", help=f"The last N: {_LISTED}, or all with --json.")
@click.option("--category", metavar="NAME", help="Only command, file_change, prompt, turn_failed and so on.")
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
    checkout = find_checkout()
    wanted = _EventFilter(**filters)
    logged = event_reader.read(checkout)
    found = list(filter(wanted.accepts, logged))
    if limit is None and (follow or not as_json):
        limit = _LISTED
    if limit is not None:
        found = found[max(0, len(found) - limit) :]

    if follow:
        coming = filter(wanted.accepts, event_reader.follow(checkout, logged))
        with contextlib.suppress(KeyboardInterrupt):
            for event in chain(found, coming):
                show(json.dumps(categories.for_json(event, wanted.category)) if as_json else _line(event))
    elif as_json:
        show_json([categories.for_json(event, wanted.category) for event in found])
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
def promote_command(name: str, note: str | None, tags: tuple[str, ...], as_json: bool, **given: str | None) -> None:
    """Turn a suggestion, an event, a digest or a hit of `history search` into a memory on your branch.

    \b
    Example:
      kcpgit promote 7c1e90 --note "Set POSTGRES_PORT=5433 in .env.test." --tag docker
    """
    content, fields = _draft(name)
    if note:
        content = f"{note}\n\n{content}"
    if tags:
        fields["tags"] = list(tags)
    fields |= {key: value for key, value in given.items() if value}
    report(open_store().add(content, **fields), as_json)


def _draft(name: str) -> tuple[str, dict[str, Any]]:
    from kcpgit.store import Store  # `events` does without it.

    checkout = find_checkout()
    if name.startswith(ID_PREFIX):
        suggestion = Store(checkout).suggestion(name)
        return suggestion.content, suggestion.fields
    try:
        return promotion.draft(checkout, name)
    except NotFoundError:
        with contextlib.suppress(KcpgitError):
            return promotion.from_digest(Store(checkout).get(name))
        if checkout is None or not may_be_hash(name):
            raise
        return Store(checkout).commit_as_memory(name)


def _line(event: Logged) -> str:
    text = _description(event)
    if event.get("exit"):
        text = f"exit {event['exit']}: {text}"
    elif event.get("error"):
        text = f"failed: {text}"
    if event["agent"]:
        text = f"[{event['agent']}] {text}"
    text = truncated(text, _LINE_CHARS)
    return f"{event['id']}  {event['ts'][:19].replace('T', ' ')}  {event['category']:<14} {text}".rstrip()


def _description(event: Logged) -> str:
    if event["category"] in categories.FILE_CHANGES:
        return f"{event.get('path')} (+{event.get('added', 0)} -{event.get('removed', 0)})"
    if event["category"] == "given":
        return f"{event['why']}: {' '.join(event['memories'])}"
    text = event_reader.text_of(event)
    if "cmd" in event:
        text = text.replace("\n", " | ")
    return " ".join(text.split())
