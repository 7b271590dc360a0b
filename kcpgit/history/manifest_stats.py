"""`analyze`: how well each manifest serves, judged by what the agent did just after each call that it covered."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import Any

from kcpgit.history import stats
from kcpgit.history.event_reader import Logged, is_failure, of_category
from kcpgit.history.index import database
from kcpgit.places import Checkout

_SOON_CALLS = 5
_SOON = timedelta(minutes=5)
_TOP_UNCOVERED = 10
_RATES = {"retries": "retry_rate", "errors": "error_rate", "help": "help_rate", "raw_output": "raw_output_rate"}
_FOLDER_AND_VARIABLES = re.compile(r"^(?:cd \S+ *(?:&&|;) *)*(?:\w+=\S* +)*")
_VERBOSITY = re.compile(r" (?:-[qvxs]+|--(?:verbose|quiet|tb=\w+|no-header)|2>&1)(?= |$)| ?\| ?(?:head|tail)\b.*$")
_ASKS_FOR_HELP = re.compile(r"(?:^| )(?:--help|-help|-h|help|man)(?: |$)")
_ASKS_FOR_RAW_OUTPUT = re.compile(r"\bkcpgit output\b")


def analyze(
    checkout: Checkout | None, by_version: bool = False, *, everywhere: bool = False, **filters: Any
) -> dict[str, Any]:
    """How many calls a manifest covered, the most called programs that have none, and a row for each manifest."""
    with database.opened(checkout) as history:
        calls = of_category(stats.logged(history, everywhere, filters), "command")

    tallies: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for call, soon_after in _with_following_calls(calls):
        if call.get("manifest"):
            version = call.get("manifest_hash", "") if by_version else ""
            tallies[call["manifest"], version].update(["calls", *_signs_of_trouble(call, soon_after)])

    rows = []
    for (manifest, version), tally in tallies.items():
        name = {"manifest": manifest, "version": version} if by_version else {"manifest": manifest}
        rows.append(name | _counts_and_rates(tally))
    if by_version:
        rows.sort(key=lambda row: row["manifest"])
    else:
        rows.sort(key=lambda row: row["calls"], reverse=True)

    covered = sum(tally["calls"] for tally in tallies.values())
    uncovered = Counter(_program(call) for call in calls if not call.get("manifest"))
    return {
        "calls": len(calls),
        "covered": covered,
        "coverage": round(covered / len(calls), 4) if calls else 0.0,
        "manifests": rows,
        "uncovered": dict(uncovered.most_common(_TOP_UNCOVERED)),
    }


def _with_following_calls(calls: list[Logged]) -> Iterator[tuple[Logged, list[Logged]]]:
    """Each call, with those that the same agent made soon after it."""
    by_agent = defaultdict(list)
    for call in calls:
        by_agent[call["actor"] or call["project"]].append(call)
    for own_calls in by_agent.values():
        for position, call in enumerate(own_calls):
            deadline = datetime.fromisoformat(call["ts"]) + _SOON
            following = own_calls[position + 1 : position + 1 + _SOON_CALLS]
            yield call, [later for later in following if datetime.fromisoformat(later["ts"]) <= deadline]


def _signs_of_trouble(call: Logged, soon_after: list[Logged]) -> Iterator[str]:
    if any(_essence(later["cmd"]) == _essence(call["cmd"]) for later in soon_after):
        yield "retries"
    if is_failure(call):
        yield "errors"
    if _led_to_help(call, soon_after):
        yield "help"
    if _led_to_raw_output(call, soon_after):
        yield "raw_output"


def _led_to_help(call: Logged, soon_after: list[Logged]) -> bool:
    """A look at the help counts against the last call before it, and not against each call of the same manifest."""
    if _asks_for_help(call, _program(call)):
        return False
    for later in soon_after:
        if _asks_for_help(later, _program(call)):
            return True
        if later.get("manifest") == call["manifest"]:
            break
    return False


def _led_to_raw_output(call: Logged, soon_after: list[Logged]) -> bool:
    """Where the log does not have the output's name, only the very next call counts."""
    ref = call.get("ref", "")
    candidates = soon_after if ref else soon_after[:1]
    return any(_ASKS_FOR_RAW_OUTPUT.search(later["cmd"]) and ref in later["cmd"] for later in candidates)


def _asks_for_help(call: Logged, program: str) -> bool:
    line = _essence(call["cmd"])
    return bool(_ASKS_FOR_HELP.search(line)) and program in map(os.path.basename, line.split())


def _essence(line: str) -> str:
    """A line without what varies between two runs of it. A log has too many lines to parse each."""
    return _FOLDER_AND_VARIABLES.sub("", _VERBOSITY.sub("", " ".join(line.split())))


def _program(call: Logged) -> str:
    return os.path.basename(_essence(call["cmd"]).partition(" ")[0])


def _counts_and_rates(tally: Counter[str]) -> dict[str, Any]:
    columns: dict[str, Any] = {"calls": tally["calls"]}
    for sign, rate in _RATES.items():
        columns[sign] = tally[sign]
        columns[rate] = round(tally[sign] / tally["calls"], 4)
    return columns
