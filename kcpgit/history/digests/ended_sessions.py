"""Which sessions are over and still need a digest. Some hosts never say that a session ended, and any can be killed."""

import os
import time

from kcpgit.history import categories, event_log, event_reader
from kcpgit.history.event_reader import Logged
from kcpgit.places import Checkout

_QUIET_SECONDS = 10 * 60
_ABANDONED_SECONDS = 12 * 3600
_RECENT_BYTES = 1024 * 1024
_AFTER_A_TURN = ("injection", "given", "shell_edits", "relevance", "subagent_stop")
"""These can follow a turn's end, and do not show that another turn has begun."""


def mark_done(checkout: Checkout, session: str) -> None:
    """Note that the digest is up to date, until the session does more."""
    event_log.append(checkout, {"category": "digest", "session": session})


def owed_a_digest(checkout: Checkout, current: str = "") -> list[str]:
    """The sessions of this checkout, `current` aside, that seem to be over and have had no `mark_done` since."""
    last_events: dict[str, Logged] = {}
    pids: dict[str, object] = {}
    for event in event_reader.read(checkout, newest_bytes=_RECENT_BYTES):
        session = event["session"]
        if event["category"] == "digest":
            last_events.pop(session, None)
        elif event["category"] == "session_start":
            pids[session] = event.get("pid")
        elif event["category"] not in _AFTER_A_TURN and session not in ("", current):
            last_events[session] = event

    owed = []
    for session, event in last_events.items():
        is_in_another_worktree = event["project"] != checkout.root and os.path.isdir(event["project"])
        if not is_in_another_worktree and _is_over(event, pids.get(session)):
            owed.append(session)
    return owed


def _is_over(last_event: Logged, host_pid: object) -> bool:
    quiet_seconds = time.time() - event_reader.time_of(last_event)
    if last_event["category"] == "session_end" or quiet_seconds > _ABANDONED_SECONDS:
        return True
    if isinstance(host_pid, int) and host_pid > 0 and os.name == "posix":
        return not _is_alive(host_pid)
    return last_event["category"] in categories.TURN_ENDS or quiet_seconds > _QUIET_SECONDS


def _is_alive(pid: int) -> bool:
    try:
        os.kill(pid, 0)
    except (OSError, OverflowError):
        return False
    return True
