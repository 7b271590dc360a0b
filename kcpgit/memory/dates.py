"""Dates as people spell them, turned into one form: UTC, 2026-12-25T09:14:22Z."""

import contextlib
import re
from datetime import UTC, datetime, timedelta

from kcpgit.errors import KcpgitError

NOT_A_DATE = "is not a date that can be read one way only; write it as 2026-12-25"

_DAY = 86400
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": _DAY, "w": 7 * _DAY, "mo": 30 * _DAY, "y": 365 * _DAY}
_AGE = re.compile(r"(\d{1,6})\s*(mo|[smhdwy])")
_UNIX_TIME = re.compile(r"\d{9,13}(\.\d+)?")
_NUMERIC_DATE = re.compile(r"(?<![\d:])(?P<first>\d+)(?P<separator>[-/. ]) ?\d\d?[-/. ] ?(?P<last>\d+)(?![\d:])")
_SPANISH_MONTHS = "enero febrero marzo abril mayo junio julio agosto septiembre octubre noviembre diciembre"
_HOURS_AHEAD = {
    **{"WET": 0, "WEST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9, "KST": 9},
    **{"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}
"""dateutil knows no zone by name. Names that several zones share, such as CST and IST, are not guessed."""


def now() -> str:
    return spell(datetime.now(UTC))


def spell(moment: datetime) -> str:
    """A time without a zone counts as UTC, so that every clone reads the same."""
    if moment.tzinfo:
        moment = moment.astimezone(UTC)
    return moment.replace(tzinfo=None).isoformat(timespec="seconds") + "Z"


def from_unix(seconds: float) -> str:
    return spell(datetime.fromtimestamp(seconds, UTC))


def to_unix(date: str) -> int:
    """`date` is in the one form that this module spells."""
    return int(datetime.fromisoformat(date).timestamp())


def parse_date(text: str) -> str:
    """Read ISO and Unix times, and dates with a month's name or an unmistakable order."""
    text = text.strip()
    with contextlib.suppress(ValueError, ArithmeticError, OSError):
        if _UNIX_TIME.fullmatch(text):
            is_milliseconds = float(text) > 1e11
            return from_unix(float(text) / 1000 if is_milliseconds else float(text))
        with contextlib.suppress(ValueError):
            return spell(datetime.fromisoformat(text))  # What kcpgit writes. dateutil is slow to load.
        if len(text) < 80:
            return spell(_only_reading(text))
    raise KcpgitError(f"{text[:80]!r} {NOT_A_DATE}.")


def parse_bound(text: str) -> str:
    """A date filter: a date, or an age such as 30m, 1h, 7d, 2w, 3mo or 1y."""
    age = _AGE.fullmatch(text.strip().lower())
    with contextlib.suppress(KcpgitError, OverflowError):
        if age:
            return spell(datetime.now(UTC) - timedelta(seconds=int(age[1]) * _SECONDS[age[2]]))
        return parse_date(text)
    raise KcpgitError(f"{text[:80]!r} is not a date or an age; write 2026-12-25, or 30m, 1h, 7d, 2w, 3mo or 1y.")


def _only_reading(text: str) -> datetime:
    """Parse twice, with different guesses for what the text leaves open. Raises ValueError if that matters."""
    from dateutil import parser

    class Words(parser.parserinfo):
        MONTHS = [  # noqa: RUF012
            (*english, spanish, spanish[:3])  # type: ignore[misc]
            for english, spanish in zip(parser.parserinfo.MONTHS, _SPANISH_MONTHS.split(), strict=True)
        ]

    text = re.sub(r"(?:GMT|UTC)(?=[+-])", "", text)  # dateutil reads GMT+1 as POSIX does: an hour behind.
    text = re.sub("[年月_]", "-", text).replace("日", " ")
    defaults = (datetime(2000, 1, 1), datetime(2004, 3, 3))
    first, second = (
        parser.parse(text, Words(), default=default, dayfirst=day_first, fuzzy=True, tzinfos=_offset)
        for default, day_first in zip(defaults, _day_first_guesses(text), strict=True)
    )
    if first != second:
        raise ValueError(text)
    return first


def _day_first_guesses(text: str) -> tuple[bool, bool]:
    numbers = _NUMERIC_DATE.search(text)
    if numbers is None or len(numbers["first"]) == 4:
        return False, False
    if len(numbers["last"]) != 4:  # Any of the three could be the year.
        raise ValueError(text)
    if numbers["separator"] == ".":
        return True, True
    return False, True


def _offset(zone: str | None, seconds: int | None) -> int | None:
    if seconds is not None or zone is None:
        return seconds
    if zone not in _HOURS_AHEAD:
        raise ValueError(zone)
    return _HOURS_AHEAD[zone] * 3600
