"""What each host's `transcripts.py` fills in: a reader that finds messages, tool calls and results in its files.

A reader knows only its host's format. `history` redacts what it finds, and pairs each call with its result.
"""

import json
import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory import dates

Row = dict[str, Any]

MAX_ROW_BYTES = 16 * 1024 * 1024
"""A longer row is skipped, so that memory stays bounded."""
STRANGE_ROW = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, KcpgitError)
"""What reading a row of an unknown shape may raise."""

_ISO_UTC = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z")


class Said(NamedTuple):
    key: str
    """Records with equal keys are one record, however often the host wrote it."""
    category: str
    """`prompt`, `message`, `thinking`, `compaction_context`, or FAILED_TURN."""
    text: str


class ToolCall(NamedTuple):
    key: str
    call_id: str
    tool: str
    arguments: object


class ToolResult(NamedTuple):
    call_id: str
    output: str
    failed: bool = False
    exit_code: int | None = None


Record = Said | ToolCall | ToolResult

FAILED_TURN = "turn_failed"
"""The category of an error from the model's provider."""


class TranscriptReader:
    """Reads one file of JSON lines. `state` is plain data that the next scan hands back, to go on from there."""

    host: ClassVar[str] = ""
    shared: ClassVar[bool] = False
    """Whether one file holds the work of many projects."""
    clues: ClassVar[tuple[bytes, ...]] = (b"",)
    """A line with none of these is not worth parsing."""

    def __init__(self, path: str, state: Row) -> None:
        self.path = path
        self.state = state
        self.origin: dict[str, str] = state.setdefault("origin", {})
        """Where the present row comes from: its session, parent, root, agent, cwd and branch."""

    @staticmethod
    def files() -> Iterable[str]:
        """Every transcript of this host on this machine."""
        raise NotImplementedError

    @staticmethod
    def stamp(path: str) -> tuple[int, ...]:
        """The time of the file's last change, its inode and its size; empty unless it is a regular file."""
        try:
            found = os.stat(path)
        except OSError:
            return ()
        if not stat.S_ISREG(found.st_mode):
            return ()
        return found.st_mtime_ns, found.st_ino, found.st_size

    def wants(self, line: bytes) -> bool:
        return any(clue in line for clue in self.clues)

    def records(self, row: Row, position: int) -> Iterator[Record]:
        """What the row that starts at `position` holds. A row of a strange shape may raise one of STRANGE_ROW."""
        raise NotImplementedError

    def set_origin(self, **origin: object) -> None:
        """Change the parts of `origin` for which a text is given."""
        for key, value in origin.items():
            if value and isinstance(value, str):
                self.origin[key] = value

    def set_time(self, moment: object) -> None:
        """Set the time of the records that follow. A row without one is as old as the row before it."""
        if moment:
            self.state["ts"] = timestamp(moment)

    @property
    def time(self) -> str:
        if "ts" not in self.state:
            self.set_time(os.path.getmtime(self.path))
        return str(self.state["ts"])


class DatabaseReader(TranscriptReader):
    """Reads a database in place of a file of lines."""

    shared = True

    def rows(self, covers: Callable[[str], bool]) -> Iterator[Row]:
        """What changed since the last scan in the folders covered. Each row has its text under `data`.

        Raises OSError if the database cannot be read.
        """
        raise NotImplementedError


def parse_row(line: bytes) -> Row | None:
    try:
        row = json.loads(line.decode("utf-8", "replace").removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return None
    return row if isinstance(row, dict) else None


def timestamp(moment: object) -> str:
    """ISO text, or Unix seconds or milliseconds, in the one form that sorts."""
    if usual := _ISO_UTC.fullmatch(str(moment)):
        return f"{usual[1]}Z"
    return dates.parse_date(str(moment))


def text_of(content: object) -> str:
    """The text of a message's content: a string, or a list of blocks of which some hold text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""


def exit_code_in(pattern: re.Pattern[str], output: str) -> int | None:
    found = pattern.search(output)
    return int(found[1]) if found else None


def logs_under(folder: str) -> Iterator[str]:
    for below, _, names in os.walk(folder):
        for name in names:
            if name.endswith(".jsonl"):
                yield os.path.join(below, name)
