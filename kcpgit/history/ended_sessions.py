"""Which sessions are over and still need a digest. Some hosts never say that a session ended, and any can be killed."""

import calendar
import os
import time

from kcpgit.history import event_log, event_reader
from kcpgit.history.event_reader import Logged
from kcpgit.places import Checkout

_QUIET_SECONDS = 10 * 60
_ABANDONED_SECONDS = 12 * 3600
_RECENT_BYTES = 1024 * 1024
_AFTERTHOUGHTS = ("injection", "subagent_stop")
"""These can come after a turn's end, and do not show that another turn has begun."""


def mark_done(checkout: Checkout, session: str) -> None:
    """Note that the digest is up to date, until the session does more."""
    event_log.append(checkout, {"category": "digest", "session": session})


def sessions(checkout: Checkout, current: str = "") -> list[str]:
    """The sessions of this checkout, `current` aside, that seem to be over and have had no `mark_done` since."""
    last: dict[str, Logged] = {}
    pids: dict[str, object] = {}
    for event in event_reader.read(checkout, newest_bytes=_RECENT_BYTES):
        session, category = event["session"], event["category"]
        if category == "digest":
            last.pop(session, None)
        elif category == "session_start":
            pids[session] = event.get("pid")
        elif category not in _AFTERTHOUGHTS and session not in ("", current):
            last[session] = event
    return [
        session
        for session, event in last.items()
        if (event["project"] == checkout.root or not os.path.isdir(event["project"]))
        and _over(event, pids.get(session))
    ]


def _over(last: Logged, pid: object) -> bool:
    try:
        quiet = time.time() - calendar.timegm(time.strptime(last["ts"], "%Y-%m-%dT%H:%M:%SZ"))
    except ValueError:
        return True
    if last["category"] == "session_end" or quiet > _ABANDONED_SECONDS:
        return True
    if isinstance(pid, int) and pid > 0 and os.name == "posix":
        return not _alive(pid)
    return last["category"] in ("turn_end", "turn_failed") or quiet > _QUIET_SECONDS


def _alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True
