"""Errors that come back in several sessions on this machine, and what preceded their fix.

Hooks call this, so it never scans: it reads the newest events, and the history index if there is one.
"""

import json
import os
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.history import command_lines, event_log, event_reader, fixes, triggers
from kcpgit.history.event_reader import Logged
from kcpgit.history.failures import error_line, signature
from kcpgit.history.fixes import Attempt
from kcpgit.history.index import database
from kcpgit.history.wording import code
from kcpgit.places import Checkout

_SESSIONS_TRIED = 5
_FAILURES = "SELECT ts, root AS session, cmd, error, signature FROM entries WHERE signature != '' AND here"
# A session's tool calls, from its transcript if it has one.
_TOOL_CALLS = """
    SELECT ts, category, cmd, exit, error, replace(path, project || '/', '') AS path, substr(text, -200) AS summary
    FROM entries WHERE root = ?1 AND tool != '' AND (event = '') = (SELECT max(event = '') FROM entries WHERE root = ?1)
    ORDER BY ts, number
"""


class RecurringError(NamedTuple):
    error: str
    """As it was last seen."""
    cmd: str
    sessions: int
    last_seen: str
    fix: str
    """What preceded the latest pass, or "" if none was seen."""
    files: list[str]
    """Those that were edited for that fix."""
    sightings: list[Logged]
    """The latest failure of each session, newest first."""

    def __str__(self) -> str:
        line = f"{code(self.error)} from {code(self.cmd, 60)}, in {self.sessions} sessions"
        line += f" (last on {self.last_seen[:10]})."
        if self.fix:
            line += f" Observed, not established: it passed after {self.fix}."
        return line


def problems(checkout: Checkout | None, limit: int = 5) -> list[RecurringError]:
    """The errors that two or more sessions met, the most widespread first. `str` of each is one line for an agent."""
    failures = event_reader.recent_failures(checkout)
    failures += _from_index(checkout, f"{_FAILURES} ORDER BY number DESC LIMIT 5000")
    recurring = [sightings for sightings in _by_signature(failures).values() if _recurs(sightings)]
    recurring.sort(key=lambda sightings: (len(sightings), sightings[0]["ts"]), reverse=True)

    found = []
    for sightings in recurring[:limit]:
        last = sightings[0]
        fixed = _fixed_attempt(checkout, sightings)
        fix = _remedy(fixed) if fixed else ""
        files = fixed.files if fixed else []
        command = last.get("cmd", "")
        found.append(RecurringError(last["error"], command, len(sightings), last["ts"], fix, files, sightings))
    return found


def last_fix(checkout: Checkout | None, output: str, session: str = "") -> str:
    """A note on what preceded the fix when another session met the error in this output; "" if none did."""
    error = error_line(output)
    wanted = signature(error)
    if not wanted or not triggers.from_error(error):  # A generic error has another cause each time.
        return ""
    failures = event_reader.read(checkout, f'"signature": {json.dumps(wanted)}', event_log.SEGMENT_BYTES)
    failures += _from_index(checkout, f"{_FAILURES} AND signature = ?", wanted)
    of_others = [failure for failure in failures if failure["session"] != session]
    fixed = _fixed_attempt(checkout, _by_signature(of_others).get(wanted, []))
    if fixed is None:
        return ""
    return (
        f"This error also came up on {fixed.failure['ts'][:10]}, from {code(fixed.failure['cmd'])}. What was observed "
        f"then, and is not established as the fix: the command passed after {_remedy(fixed)}."
    )


def indexed_calls(checkout: Checkout | None, session: str) -> list[Logged]:
    """A session's tool calls as the history index has them, in the form of events."""
    return _from_index(checkout, _TOOL_CALLS, session)


def _by_signature(failures: list[Logged]) -> dict[str, list[Logged]]:
    """For each signature, the latest failure of each session that met it, newest first."""
    oldest_first = sorted(failures, key=lambda failure: failure["ts"])
    latest: dict[str, dict[str, Logged]] = {}
    for failure in reversed(oldest_first):
        if failure["session"] and failure.get("signature"):
            by_session = latest.setdefault(failure["signature"], {})
            by_session.setdefault(failure["session"], failure)
    return {error: list(by_session.values()) for error, by_session in latest.items()}


def _recurs(sightings: list[Logged]) -> bool:
    """An `ls` of a file that is not there is how agents look around, and no problem of the project's."""
    if len(sightings) < 2 or not triggers.from_error(sightings[0].get("error", "")):
        return False
    return not all(command_lines.only_looks(seen.get("cmd", "")) for seen in sightings)


def _fixed_attempt(checkout: Checkout | None, sightings: list[Logged]) -> Attempt | None:
    for seen in sightings[:_SESSIONS_TRIED]:
        is_from_log = "id" in seen
        if is_from_log:
            calls = event_reader.of_session(checkout, seen["session"])
        else:
            calls = indexed_calls(checkout, seen["session"])
        for attempt in reversed(fixes.attempts(calls)):
            if attempt.passed and _remedy(attempt) and signature(attempt.error) == seen["signature"]:
                return attempt
    return None


def _remedy(attempt: Attempt) -> str:
    """An edit of a file outside the project, such as a scratch script, helps no later session."""
    return attempt.remedy(leaving_out=[file for file in attempt.files if os.path.isabs(file)])


def _from_index(checkout: Checkout | None, statement: str, *values: str) -> list[Logged]:
    """An index that is missing, busy or damaged has no rows."""
    if not os.path.exists(database.path_of(checkout)):
        return []
    try:
        with database.opened(checkout, timeout=0.2) as history:
            return history.select(statement, *map(database.storable, values))
    except (KcpgitError, OSError):
        return []
