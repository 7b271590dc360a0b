"""Errors that come back in several sessions, and what preceded their fix."""

from dataclasses import dataclass

from kcpgit.activity import fixes, journal
from kcpgit.activity.failures import error_line, signature
from kcpgit.activity.journal import Event
from kcpgit.places import Place

_SESSIONS_TRIED = 5


@dataclass
class Problem:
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


def problems(place: Place | None, limit: int = 5) -> list[Problem]:
    """The errors that two or more sessions met, the most widespread first. `str` of each is one line for an agent."""
    met = [sightings for sightings in _sightings(place).values() if len(sightings) > 1]
    met.sort(key=lambda sightings: (len(sightings), sightings[0]["ts"]), reverse=True)
    return [
        Problem(seen[0]["error"], seen[0].get("cmd", ""), len(seen), seen[0]["ts"], _remedy(place, seen))
        for seen in met[:limit]
    ]


def last_fix(place: Place | None, error_text: str, session: str = "") -> str:
    """A note on what preceded the fix when another session met the error in this output; "" if none did."""
    error = signature(error_line(error_text))
    earlier = [seen for seen in _sightings(place).get(error, []) if seen["session"] != session] if error else []
    if not (fixed := _fixed(place, earlier)):
        return ""
    return (
        f"This error also came up on {fixed.ts[:10]}, from {fixes.code(fixed.cmd)}. Observed then, not established "
        f"as the fix: the command passed after {fixes.remedy(fixed)}."
    )


def _sightings(place: Place | None) -> dict[str, list[Event]]:
    """For each signature, the latest failure of each session that met it, newest first."""
    found: dict[str, dict[str, Event]] = {}
    for event in sorted(journal.read(place, '"error": '), key=lambda event: event["ts"], reverse=True):
        if event["session"] and (error := signature(event.get("error", ""))):
            found.setdefault(error, {}).setdefault(event["session"], event)
    return {error: list(sessions.values()) for error, sessions in found.items()}


def _fixed(place: Place | None, sightings: list[Event]) -> fixes.Attempt | None:
    for seen in sightings[:_SESSIONS_TRIED]:
        for attempt in reversed(fixes.attempts(journal.of_session(place, seen["session"]))):
            if attempt.passed_as and signature(attempt.error) == signature(seen["error"]):
                return attempt
    return None


def _remedy(place: Place | None, sightings: list[Event]) -> str:
    return fixes.remedy(fixed) if (fixed := _fixed(place, sightings)) else ""
