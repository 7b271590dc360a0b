"""Errors that come back in several sessions, and what preceded their fix.

Hooks call this, so it never scans: it reads the newest events, and the history index if there is one.
"""

import json
import os
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.history import event_log, event_reader, fixes
from kcpgit.history.event_reader import Logged
from kcpgit.history.failures import error_line, signature
from kcpgit.history.index import database
from kcpgit.places import Checkout

_SESSIONS_TRIED = 5
_FAILURES = "SELECT ts, root AS session, cmd, error, signature FROM entries WHERE signature != '' AND here AND {}"
_LATEST = "1 ORDER BY number DESC LIMIT 5000"
_STEPS = """
    SELECT ts, category, cmd, exit, error, replace(path, project || '/', '') AS path, substr(text, -200) AS summary
    FROM entries WHERE root = ?1 AND tool != '' AND (event = '') = (SELECT max(event = '') FROM entries WHERE root = ?1)
    ORDER BY ts, number
"""


class Problem(NamedTuple):
    error: str
    """As it was last seen."""
    cmd: str
    sessions: int
    last_seen: str
    fix: str
    """What preceded the latest pass, or "" if none was seen."""

    def __str__(self) -> str:
        seen = f"{fixes.code(self.error)} from {fixes.code(self.cmd, 60)}, in {self.sessions} sessions"
        fix = f" Observed, not established: it passed after {self.fix}." if self.fix else ""
        return f"{seen} (last on {self.last_seen[:10]}).{fix}"


def problems(checkout: Checkout | None, limit: int = 5) -> list[Problem]:
    """The errors that two or more sessions met, the most widespread first. `str` of each is one line for an agent."""
    met = [sightings for sightings in _sightings(checkout).values() if _recurs(sightings)]
    met.sort(key=lambda sightings: (len(sightings), sightings[0]["ts"]), reverse=True)
    return [_problem(checkout, sightings) for sightings in met[:limit]]


def last_fix(checkout: Checkout | None, error_text: str, session: str = "") -> str:
    """A note on what preceded the fix when another session met the error in this output; "" if none did."""
    if not (error := signature(error_line(error_text))):
        return ""
    earlier = [seen for seen in _sightings(checkout, error).get(error, []) if seen["session"] != session]
    if not (fixed := _fixed(checkout, earlier)):
        return ""
    return (
        f"This error also came up on {fixed.ts[:10]}, from {fixes.code(fixed.cmd)}. What was observed then, and is "
        f"not established as the fix: the command passed after {fixes.remedy(fixed)}."
    )


def _recurs(sightings: list[Logged]) -> bool:
    """An `ls` of a file that is not there is how agents look around, and no problem of the project's."""
    return len(sightings) > 1 and not all(fixes.only_looks(seen.get("cmd", "")) for seen in sightings)


def _problem(checkout: Checkout | None, sightings: list[Logged]) -> Problem:
    last, fixed = sightings[0], _fixed(checkout, sightings)
    return Problem(last["error"], last.get("cmd", ""), len(sightings), last["ts"], fixes.remedy(fixed) if fixed else "")


def _sightings(checkout: Checkout | None, only: str = "") -> dict[str, list[Logged]]:
    """For each signature, the latest failure of each session that met it, newest first."""
    failures = event_reader.read(checkout, f'"signature": {json.dumps(only) if only else ""}', event_log.SEGMENT_BYTES)
    if only:
        failures += _indexed(checkout, _FAILURES.format("signature = ?"), only)
    else:
        failures += _indexed(checkout, _FAILURES.format(_LATEST))
    found: dict[str, dict[str, Logged]] = {}
    for failure in sorted(failures, key=lambda failure: failure["ts"])[::-1]:
        if failure["session"] and failure.get("signature"):
            found.setdefault(failure["signature"], {}).setdefault(failure["session"], failure)
    return {error: list(sessions.values()) for error, sessions in found.items()}


def _fixed(checkout: Checkout | None, sightings: list[Logged]) -> fixes.Attempt | None:
    for seen in sightings[:_SESSIONS_TRIED]:
        steps = (
            event_reader.of_session(checkout, seen["session"])
            if "id" in seen
            else _indexed(checkout, _STEPS, seen["session"])
        )
        for attempt in reversed(fixes.attempts(steps)):
            if attempt.passed_as and signature(attempt.error) == seen["signature"]:
                return attempt
    return None


def _indexed(checkout: Checkout | None, statement: str, *values: str) -> list[Logged]:
    """Rows of the history index. One that is missing, busy or damaged has none."""
    if not os.path.exists(database.path_of(checkout)):
        return []
    try:
        with database.opened(checkout, timeout=0.2) as history:
            return history.select(statement, *map(database.storable, values))
    except (KcpgitError, OSError):
        return []
