"""The figures behind the charts."""

import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import Any

from dateutil import tz

from kcpgit.errors import KcpgitError
from kcpgit.history import event_reader, stats
from kcpgit.history.event_reader import Logged
from kcpgit.history.index import database, sessions
from kcpgit.history.index.scanning import scan
from kcpgit.web.backend import Backend
from kcpgit.web.inputs import ApiCall

_DAILY = ("memories", "sessions", "commands", "failed_commands", "lines_kept", "lines_removed")
_ZONE_NAME = re.compile(r"\w[\w/+-]{0,60}", re.ASCII)


class _Period:
    """The last days in a time zone, with the counts of each."""

    def __init__(self, length: int, zone: tzinfo) -> None:
        self._zone = zone
        self._last = datetime.now(zone).date()
        self._first = self._last - timedelta(days=length - 1)
        self._counts: dict[date, Counter[str]] = {self._first + timedelta(days=n): Counter() for n in range(length)}
        self.start = datetime.combine(self._first, time(), zone).isoformat()

    def add(self, moment: str, counts: dict[str, int]) -> None:
        """What began before the period, or is dated after it by a wrong clock, counts on the nearest day."""
        day = datetime.fromisoformat(moment).astimezone(self._zone).date()
        self._counts[min(max(day, self._first), self._last)].update(counts)

    def rows(self) -> list[dict[str, Any]]:
        rows = []
        for day, counts in self._counts.items():
            rows.append({"day": day.isoformat()} | {key: counts[key] for key in _DAILY})
        return rows


def statistics(backend: Backend, call: ApiCall) -> dict[str, Any]:
    """What `kcpgit stats` gives for the last `days` days, with a row for each of those days."""
    store = backend.store
    period = _Period(call.number("days", 30, most=366), _zone(call.text("zone")))
    scan(store.checkout)
    for memory in store.recent(None, since=period.start):
        period.add(memory.created, {"memories": 1})
    for session in sessions.newest(store.checkout, sessions.MOST_ROWS, since=period.start):
        if not session["parent"]:
            period.add(session["started"], {"sessions": 1})
    with database.opened(store.checkout) as history:
        events = stats.logged(history, everywhere=False, filters={"since": period.start})
    for command in event_reader.of_category(events, "command"):
        period.add(command["ts"], _counts_of(command))
    return stats.collect(store.checkout, store.recent(None), since=period.start) | {"days": period.rows()}


def _zone(name: str) -> tzinfo:
    if not name:
        return UTC
    zone = tz.gettz(name) if _ZONE_NAME.fullmatch(name) else None  # dateutil would also take a file's path.
    if zone is None:
        raise KcpgitError(f"{name[:40]!r} is not a time zone; give one such as Europe/Madrid.")
    return zone


def _counts_of(command: Logged) -> dict[str, int]:
    printed = int(command.get("original_lines", 0))
    kept = min(printed, command.get("filtered_lines", printed))
    counts = {"commands": 1, "lines_kept": kept, "lines_removed": printed - kept}
    if event_reader.is_failure(command):
        counts["failed_commands"] = 1
    return counts
