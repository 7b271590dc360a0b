"""How well each manifest serves, judged by what the agent did just after each call that it covered."""

import os
import re
from collections import Counter, defaultdict
from datetime import datetime
from itertools import takewhile
from typing import Any

from kcpgit.history import search, stats
from kcpgit.history.event_reader import Event
from kcpgit.history.fixes import essence
from kcpgit.places import Checkout

_SOON_CALLS = 5
_SOON_SECONDS = 300
_TOP_UNCOVERED = 10
_SIGNS = {"retries": "retry_rate", "errors": "error_rate", "help": "help_rate", "raw_output": "raw_output_rate"}
_ASKS_HELP = re.compile(r"(?:^| )(?:--help|-help|-h|help|man)(?: |$)")
_ASKS_RAW = re.compile(r"\bkcpgit output\b")


def analyze(
    checkout: Checkout | None, by_version: bool = False, *, everywhere: bool = False, **filters: Any
) -> dict[str, Any]:
    """calls, covered and coverage (their ratio); the most called `uncovered` programs; and for each of `manifests`
    its calls, with the count and the rate of its retries, errors, help follow-ups and requests for the raw output."""
    with search.opened(checkout) as index:
        calls = [event for event in stats.logged(index, everywhere, filters) if event["category"] == "command"]
    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for sequence in _sequences(calls):
        for at, call in enumerate(sequence):
            if call.get("manifest"):
                later = [after for after in sequence[at + 1 : at + 1 + _SOON_CALLS] if _soon(call, after)]
                version = call.get("manifest_hash", "") if by_version else ""
                tallies[call["manifest"], version].update(["calls", *_signs(call, later)])
    covered = sum(tally["calls"] for tally in tallies.values())
    uncovered = Counter(_program(call) for call in calls if not call.get("manifest"))
    rows = [_row(name, version if by_version else None, tally) for (name, version), tally in tallies.items()]
    return {
        "calls": len(calls),
        "covered": covered,
        "coverage": round(covered / len(calls), 4) if calls else 0.0,
        "manifests": sorted(rows, key=lambda row: row["manifest"] if by_version else -row["calls"]),
        "uncovered": dict(uncovered.most_common(_TOP_UNCOVERED)),
    }


def _sequences(calls: list[Event]) -> list[list[Event]]:
    """Each agent's own calls: what another did meanwhile follows up nothing."""
    by_agent = defaultdict(list)
    for call in calls:
        by_agent[call["actor"] or call["project"]].append(call)
    return list(by_agent.values())


def _soon(call: Event, after: Event) -> bool:
    return (datetime.fromisoformat(after["ts"]) - datetime.fromisoformat(call["ts"])).total_seconds() <= _SOON_SECONDS


def _signs(call: Event, later: list[Event]) -> list[str]:
    """A follow-up counts against the last call before it, and not against each call of the same manifest."""
    own = list(takewhile(lambda after: after.get("manifest") != call["manifest"] or _asks_help(after, call), later))
    signs = {
        "retries": any(essence(after["cmd"]) == essence(call["cmd"]) for after in later),
        "errors": bool(call["exit"]),
        "help": not _asks_help(call, call) and any(_asks_help(after, call) for after in own),
        "raw_output": any(_ASKS_RAW.search(after["cmd"]) and call["ref"] in after["cmd"] for after in later)
        if call.get("ref")
        else any(_ASKS_RAW.search(after["cmd"]) for after in later[:1]),
    }
    return [name for name, seen in signs.items() if seen]


def _asks_help(after: Event, call: Event) -> bool:
    cmd = essence(after["cmd"])
    return bool(_ASKS_HELP.search(cmd)) and _program(call) in map(os.path.basename, cmd.split())


def _program(call: Event) -> str:
    return os.path.basename(essence(call["cmd"]).partition(" ")[0])


def _row(name: str, version: str | None, tally: Counter[str]) -> dict[str, Any]:
    row: dict[str, Any] = {"manifest": name} | ({} if version is None else {"version": version})
    row["calls"] = tally["calls"]
    for count, rate in _SIGNS.items():
        row |= {count: tally[count], rate: round(tally[count] / tally["calls"], 4)}
    return row
