"""Dates as people spell them, turned into one form: UTC, 2026-12-25T09:14:22Z."""

import contextlib
import re
from datetime import UTC, datetime, timedelta

from kcpgit.errors import KcpgitError

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 7 * 86400, "mo": 30 * 86400, "y": 365 * 86400}
_MONTHS = ["jan ene", "feb", "mar", "apr abr", "may", "jun", "jul", "aug ago", "sep set", "oct", "nov", "dec dic"]
_ZONES = {
    **{"Z": 0, "UTC": 0, "GMT": 0, "WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9},
    **{"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
"""Hours ahead of UTC. Names that several zones share, such as CST and IST, are not guessed."""
_CLOCK = re.compile(
    r"(?:T|\b)(\d{1,2}):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?\s*(?:([ap])\.?m\b\.?)?"
    r"\s*(?P<zone>Z\b|UTC|GMT|(?!sat|oct|sept|set)(?-i:[A-Z]{2,3}T)\b)?"
    r"\s*(?:(?P<sign>[+-])(?P<hours>\d\d?):?(?P<minutes>\d\d)?\b)?",
    re.IGNORECASE,
)


def now() -> str:
    return spell(datetime.now(UTC))


def spell(moment: datetime) -> str:
    """A time without a zone counts as UTC, so that every clone reads the same."""
    moment = moment.astimezone(UTC) if moment.tzinfo else moment
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def from_unix(seconds: float) -> str:
    return spell(datetime.fromtimestamp(seconds, UTC))


def parse_date(text: str) -> str:
    """Read ISO and Unix times, and dates with a month's name or an unmistakable order."""
    text = text.strip()
    with contextlib.suppress(ValueError, OverflowError, OSError):
        if re.fullmatch(r"\d{9,13}(\.\d+)?", text):
            return from_unix(float(text) / (1000 if float(text) > 1e11 else 1))
        with contextlib.suppress(ValueError):
            return spell(datetime.fromisoformat(text))
        if len(text) < 80:
            return spell(_spelled_out(text))
    raise KcpgitError(f"{text[:80]!r} is not a date that can be read one way only; write it as 2026-12-25.")


def parse_bound(text: str) -> str:
    """A date filter: a date, or an age such as 30m, 1h, 7d, 2w, 3mo or 1y."""
    age = re.fullmatch(r"(\d{1,6})\s*(mo|[smhdwy])", text.strip().lower())
    with contextlib.suppress(KcpgitError, OverflowError):
        if age:
            return spell(datetime.now(UTC) - timedelta(seconds=int(age[1]) * _SECONDS[age[2]]))
        return parse_date(text)
    raise KcpgitError(f"{text[:80]!r} is not a date or an age; write 2026-12-25, or 30m, 1h, 7d, 2w, 3mo or 1y.")


def _spelled_out(text: str) -> datetime:
    clock = _CLOCK.search(text)
    if clock is None:
        return _day(text)
    hour, minute, second = (int(part or 0) for part in clock.group(1, 2, 3))
    if clock[4]:
        hour = hour % 12 + 12 * (clock[4].lower() == "p")
    day = _day(f"{text[: clock.start()]} {text[clock.end() :]}")
    return day.replace(hour=hour, minute=minute, second=second) - _offset(clock)


def _offset(clock: re.Match[str]) -> timedelta:
    if clock["sign"]:
        return timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0)) * int(clock["sign"] + "1")
    zone = (clock["zone"] or "UTC").upper()
    if zone not in _ZONES:
        raise ValueError(zone)
    return timedelta(hours=_ZONES[zone])


def _day(text: str) -> datetime:
    numbers = re.findall(r"\d+", text)
    words = [word[:3] for word in re.findall(r"[a-z]{3,}", text.lower())]
    months = [number for word in words for number, names in enumerate(_MONTHS, 1) if word in names.split()]
    if months and len(numbers) == 2:
        year, day = numbers if len(numbers[0]) == 4 else reversed(numbers)
        return datetime(int(year) + 2000 * (len(year) == 2), months[-1], int(day))
    first, second, third = map(int, numbers)
    if len(numbers[0]) == 4:
        return datetime(first, second, third)
    if len(numbers[2]) == 4 and (first > 12 or first == second or "." in text):
        return datetime(third, second, first)
    if len(numbers[2]) == 4 and second > 12:
        return datetime(third, first, second)
    raise ValueError(text)
