"""Reading the event log back. `event_log` lists the categories and their keys."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import categories, event_log
from kcpgit.places import Checkout

Logged = dict[str, Any]
"""One event of the log."""

_DEFAULTS = {"id": "", "ts": "", "category": "command", "project": "", "session": "", "host": "", "agent": ""}
_TEXT_KEYS = {
    *_DEFAULTS,
    *("agent_id", "branch", "cmd", "summary", "error", "signature", "manifest", "manifest_hash"),
    *("path", "diff", "tool", "text", "transcript"),
}
_NUMBER_KEYS = {"original_lines", "filtered_lines", "removed_chars", "added", "removed", "chars", "ms"}
_FILTER_KEYS = ("original_lines", "filtered_lines", "removed_chars", "manifest", "manifest_hash", "ref", "summary")
_EVENTS_BETWEEN_RUN_AND_HOOK = 20


def read(checkout: Checkout | None, containing: str = "", newest_bytes: int = event_log.KEPT_BYTES) -> list[Logged]:
    """The events, oldest first. Only lines that hold the JSON text `containing` are parsed."""
    events: list[Logged] = []
    for path in reversed(event_log.segments(checkout)):
        data = _content(path)
        events[:0] = _parse_all(_lines_containing(data, containing.encode()))
        newest_bytes -= len(data)
        if newest_bytes <= 0:
            break
    return fold_runs(events)


def of_session(checkout: Checkout | None, session: str, newest_bytes: int = event_log.KEPT_BYTES) -> list[Logged]:
    """A session's events, with those of its subagents."""
    return [event for event in read(checkout, json.dumps(session), newest_bytes) if event["session"] == session]


def recent_failures(checkout: Checkout | None) -> list[Logged]:
    return read(checkout, '"signature": ', event_log.SEGMENT_BYTES)


def may_know_failures(checkout: Checkout | None) -> bool:
    """Whether `recurring`, which is slow to import, could have anything to say."""
    return os.path.exists(os.path.join(event_log.folder(checkout), event_log.INDEX)) or bool(recent_failures(checkout))


def of_category(events: Iterable[Logged], *wanted: str) -> list[Logged]:
    return [event for event in events if event["category"] in wanted]


def find(checkout: Checkout | None, prefix: str) -> Logged:
    """The event whose id starts with `prefix`."""
    candidates = read(checkout, json.dumps(prefix).removesuffix('"'))
    found = [event for event in candidates if event["id"].startswith(prefix)]
    if not found or not prefix:
        raise NotFoundError(f"No event has the id {prefix!r}; `kcpgit events` lists them.")
    if len(found) > 1:
        raise KcpgitError(f"{len(found)} events have an id that starts with {prefix!r}; give more of it.")
    return found[0]


def follow(checkout: Checkout | None, known: Iterable[Logged], pause: float = 0.2) -> Iterator[Logged]:
    """Each event that is not among the `known` ones, as it is logged, across rotations and without end."""
    seen = {event["id"] for event in known}
    offsets: dict[int, int] = {}
    while True:
        earlier_offsets = offsets
        offsets = {}
        for path in event_log.segments(checkout):
            inode, offset, lines = _new_lines(path, earlier_offsets)
            offsets[inode] = offset
            for event in _parse_all(lines):
                if event["id"] not in seen and event.get("run_id") not in seen:
                    seen.add(event["id"])
                    yield event
        time.sleep(pause)


def normalised(event: Logged) -> Logged:
    """`event` with the keys that all events have, text in its text keys, and numbers in its number keys."""
    event = _DEFAULTS | event
    for key in event.keys() & _TEXT_KEYS:
        event[key] = "" if event[key] is None else str(event[key])
    for key in event.keys() & _NUMBER_KEYS:
        if not isinstance(event[key], int):
            event[key] = 0
    event["category"] = categories.current_name(event["category"])
    return event


def fold_runs(events: list[Logged]) -> list[Logged]:
    """Make one event of a call that both `kcpgit run` and a hook logged: the hook's, with what the filter did."""
    folded: list[Logged] = []
    for event in events:
        if run := _take_run_of(event, folded):
            event.update({key: run[key] for key in _FILTER_KEYS if run.get(key)}, run_id=run["id"])
        folded.append(event)
    return folded


def text_of(event: Logged) -> str:
    """What an event says, in full."""
    if event["category"] == "tool":
        subject = event.get("tool") or event.get("path")
    else:
        subject = event.get("cmd") or event.get("path") or event.get("tool")
    parts = [subject, event.get("error"), event.get("summary"), event.get("text"), event.get("diff")]
    return "\n".join(dict.fromkeys(part for part in parts if part))


def is_failure(command: Logged) -> bool:
    """A failure behind a pipe has the exit code 0, and an error."""
    return bool(command.get("exit") or command.get("error"))


def time_of(event: Logged) -> float:
    """In seconds since 1970. Events of release 0.1 have whole seconds only."""
    try:
        return datetime.fromisoformat(event["ts"]).timestamp() + float(event.get("ms", 0)) / 1000
    except ValueError:
        return 0


def tool_of(event: Logged) -> str:
    """The name of the tool behind a call."""
    if tool := event.get("tool"):
        return str(tool)
    return "Bash" if event["category"] == "command" else "Edit"


def _take_run_of(call: Logged, earlier: list[Logged]) -> Logged | None:
    """Remove from `earlier`, and return, the event that `kcpgit run` logged from inside this shell call."""
    if call["category"] != "command" or "via" in call or not call["session"]:
        return None
    oldest = max(0, len(earlier) - _EVENTS_BETWEEN_RUN_AND_HOOK)
    for position in reversed(range(oldest, len(earlier))):
        run = earlier[position]
        if run.get("via") != "run" or run["session"] != call["session"]:
            continue
        program = run.get("cmd", "").partition(" ")[0]
        if program in call.get("cmd", ""):
            return earlier.pop(position)
    return None


def _parse_all(lines: Iterable[bytes]) -> list[Logged]:
    """A line that a crash has torn is skipped."""
    events = []
    for line in lines:
        try:
            event = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(event, dict) and "ts" in event:
            events.append(normalised(event))
    return events


def _lines_containing(data: bytes, needle: bytes) -> Iterator[bytes]:
    """Where few lines hold the needle, this is many times faster than splitting the data."""
    position = data.find(needle)
    while position >= 0:
        start = data.rfind(b"\n", 0, position) + 1
        end = data.find(b"\n", position)
        if end < 0:
            end = len(data)
        yield data[start:end]
        position = data.find(needle, end + 1)


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as log:
            return log.read()
    except OSError:
        return b""


def _new_lines(path: str, offsets: dict[int, int]) -> tuple[int, int, list[bytes]]:
    """A segment's inode, its new offset, and the whole lines past its old one. Rotation renames, so paths change."""
    try:
        with open(path, "rb") as log:
            status = os.fstat(log.fileno())
            start = offsets.get(status.st_ino, 0)
            if start > status.st_size:
                start = 0
            log.seek(start)
            whole_lines = log.read().rpartition(b"\n")[0]
    except OSError:
        return 0, 0, []
    return status.st_ino, start + len(whole_lines), whole_lines.split(b"\n")
