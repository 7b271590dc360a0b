"""Reading the event log back. `history.event_log` lists the categories and their keys."""

import json
import os
import time
from collections.abc import Iterable, Iterator
from typing import Any

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.history import event_log
from kcpgit.places import Checkout

Event = dict[str, Any]

FILE_CATEGORIES = ("file_change", "documentation")
CALL_CATEGORIES = ("command", "tool", *FILE_CATEGORIES)
BOOKKEEPING = ("injection", "digest")

_TEXT_KEYS = frozenset(
    ("id", "ts", "category", "project", "session", "host", "agent", "agent_id", "branch", "cmd", "summary", "error")
) | {"manifest", "manifest_hash", "path", "diff", "tool", "text", "transcript", "signature"}
_COUNT_KEYS = ("original_lines", "filtered_lines", "removed_chars", "added", "removed", "chars")
_FILTER_KEYS = ("original_lines", "filtered_lines", "removed_chars", "manifest", "manifest_hash", "ref", "summary")
_RUN_WINDOW = 20


def read(checkout: Checkout | None, containing: str = "", newest_bytes: int = event_log.KEPT_BYTES) -> list[Event]:
    """The events, oldest first. Only lines that hold the JSON text `containing` are parsed."""
    needle = containing.encode()
    found: list[Event] = []
    for path in reversed(event_log.segments(checkout)):
        data = _content(path)
        if needle in data:
            found[:0] = filter(None, (parse(line) for line in data.split(b"\n") if needle in line))
        newest_bytes -= len(data)
        if newest_bytes <= 0:
            break
    return fold_runs(found)


def of_session(checkout: Checkout | None, session: str) -> list[Event]:
    return [event for event in read(checkout, json.dumps(session)) if event["session"] == session]


def find(checkout: Checkout | None, prefix: str) -> Event:
    """The event whose id starts with `prefix`."""
    found = [event for event in read(checkout, json.dumps(prefix)[:-1]) if event["id"].startswith(prefix)]
    if not found or not prefix:
        raise NotFoundError(f"No event has the id {prefix!r}; `kcpgit events` lists them.")
    if len(found) > 1:
        raise KcpgitError(f"{len(found)} events have an id that starts with {prefix!r}; give more of it.")
    return found[0]


def follow(checkout: Checkout | None, known: Iterable[Event], pause: float = 0.2) -> Iterator[Event]:
    """Each event that is not among the `known` ones, as it is logged, across rotations and without end."""
    seen = {event["id"] for event in known}
    offsets: dict[int, int] = {}
    while True:
        earlier, offsets = offsets, {}
        for path in event_log.segments(checkout):
            inode, offset, lines = _lines_since(path, earlier)
            offsets[inode] = offset
            for event in filter(None, map(parse, lines)):
                if event["id"] not in seen and event.get("run_id") not in seen:
                    seen.add(event["id"])
                    yield event
        time.sleep(pause)


def parse(line: bytes) -> Event | None:
    """One line as an event whose text keys hold text and whose counts are numbers; None if it is torn."""
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    return checked(event) if isinstance(event, dict) and "ts" in event else None


def checked(event: Event) -> Event:
    for key in event.keys() & _TEXT_KEYS:
        if not isinstance(event[key], str):
            event[key] = "" if event[key] is None else str(event[key])
    for key in _COUNT_KEYS:
        if not isinstance(event.get(key, 0), int):
            event[key] = 0
    return {"id": "", "ts": "", "category": "command", "project": "", "session": "", "host": "", "agent": ""} | event


def fold_runs(found: list[Event]) -> list[Event]:
    """One event for a call that both `kcpgit run` and a hook logged: the hook's, with what the filter did."""
    folded: list[Event] = []
    for event in found:
        if event["category"] == "command" and "via" not in event:
            for at in range(len(folded) - 1, max(len(folded) - _RUN_WINDOW, 0) - 1, -1):
                if is_run_of(folded[at], event):
                    run = folded.pop(at)
                    event |= {key: run[key] for key in _FILTER_KEYS if run.get(key)} | {"run_id": run["id"]}
                    break
        folded.append(event)
    return folded


def is_run_of(run: Event, call: Event) -> bool:
    """Did `kcpgit run` log `run` from inside the shell call that a hook logged as `call`?"""
    if run.get("via") != "run" or not run["session"] or run["session"] != call["session"]:
        return False
    return bool(run.get("cmd", "").partition(" ")[0] in call.get("cmd", ""))


def text_of(event: Event) -> str:
    """What an event says, in full."""
    keys = ("cmd", "path", "tool") if event["category"] != "tool" else ("tool", "path")
    head = next((event[key] for key in keys if event.get(key)), "")
    parts = (head, event.get("error"), event.get("summary"), event.get("text"), event.get("diff"))
    return "\n".join(dict.fromkeys(part for part in parts if part))


def tool_of(event: Event) -> str:
    """The name of the tool behind a call."""
    return str(event.get("tool") or ("Bash" if event["category"] == "command" else "Edit"))


def _content(path: str) -> bytes:
    try:
        with open(path, "rb") as log:
            return log.read()
    except OSError:
        return b""


def _lines_since(path: str, offsets: dict[int, int]) -> tuple[int, int, list[bytes]]:
    """A segment's whole lines past its offset. Offsets go by inode, since rotation renames a file."""
    try:
        with open(path, "rb") as log:
            found = os.fstat(log.fileno())
            start = offsets.get(found.st_ino, 0)
            start = log.seek(start if start <= found.st_size else 0)
            whole = log.read().rpartition(b"\n")[0]
    except OSError:
        return 0, 0, []
    return found.st_ino, start + len(whole), whole.split(b"\n")
