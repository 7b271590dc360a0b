"""OpenCode: one SQLite database for all projects. It holds credentials too, so only the sessions' tables are read.

OpenCode 1 has `session`, `message` and `part`. OpenCode 2 has `session_v2` and `session_message`, and leaves the old
tables behind, with their sessions copied under the same ids.
"""

import contextlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kcpgit.hosts.opencode import HOST
from kcpgit.hosts.transcripts import (
    MAX_ROW_BYTES,
    DatabaseReader,
    Record,
    Row,
    Said,
    ToolCall,
    ToolResult,
    TranscriptReader,
    text_of,
)


class _Tables(NamedTuple):
    sessions: str
    changed: str
    """Selects the ids of a session's rows that have changed since a time."""
    row: str
    """Selects one row by its id, unless it is too long."""


_VERSION_1 = _Tables(
    "session",
    "SELECT id FROM part WHERE session_id = ? AND time_updated >= ? ORDER BY time_created, id",
    """
    SELECT part.id, part.time_created, part.time_updated, part.data,
           json_extract(message.data, '$.role') AS role, json_extract(message.data, '$.agent') AS agent
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.id = ? AND length(part.data) <= ? AND json_valid(message.data)
    """,
)
_VERSION_2 = _Tables(
    "session_v2",
    "SELECT id FROM session_message WHERE session_id = ? AND time_updated >= ? ORDER BY seq",
    "SELECT id, time_created, time_updated, data, type FROM session_message WHERE id = ? AND length(data) <= ?",
)


class OpenCodeReader(DatabaseReader):
    host = HOST.name

    @staticmethod
    def files() -> Iterable[str]:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return map(str, Path(data, "opencode").glob("opencode*.db"))

    @staticmethod
    def stamp(path: str) -> tuple[int, ...]:
        """New rows reach the write-ahead log first. An empty one comes and goes with each reader."""
        database, log = TranscriptReader.stamp(path), TranscriptReader.stamp(f"{path}-wal")
        is_log_in_use = bool(log) and log[2] > 0
        return database + log if database and is_log_in_use else database

    def rows(self, covers: Callable[[str], bool]) -> Iterator[Row]:
        address = f"{Path(self.path).absolute().as_uri()}?mode=ro"
        try:
            with contextlib.closing(sqlite3.connect(address, uri=True)) as db:
                db.row_factory = sqlite3.Row
                db.text_factory = lambda data: data.decode("utf-8", "replace")
                names = {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}
                present = [tables for tables in (_VERSION_1, _VERSION_2) if tables.sessions in names]
                if not present:
                    raise OSError("it has no table of sessions that kcpgit knows")
                for tables in present:
                    yield from self._changed_rows(db, tables, covers)
        except sqlite3.Error as error:
            raise OSError(str(error)) from None

    def _changed_rows(self, db: sqlite3.Connection, tables: _Tables, covers: Callable[[str], bool]) -> Iterator[Row]:
        """What OpenCode 2 has copied from the old tables is read only there."""
        seen = self.state.setdefault("seen", {})
        read_in_version_1 = self.state.setdefault("read in version 1", {})
        sessions = {row["id"]: row for row in db.execute(f"SELECT id, parent_id, directory FROM {tables.sessions}")}
        for session, about in sessions.items():
            if not covers(about["directory"]):
                continue
            self.origin.clear()
            self.set_origin(session=session, cwd=about["directory"])
            if about["parent_id"]:
                self.set_origin(parent=about["parent_id"], root=_root(session, sessions))
            for (row_id,) in db.execute(tables.changed, (session, seen.get(session, 0))).fetchall():
                for row in db.execute(tables.row, (row_id, MAX_ROW_BYTES)):
                    if tables is _VERSION_1:
                        read_in_version_1[session] = max(read_in_version_1.get(session, 0), row["time_created"])
                    elif row["time_created"] <= read_in_version_1.get(session, 0):
                        continue
                    yield dict(row)
                    seen[session] = max(seen.get(session, 0), row["time_updated"])

    def records(self, row: Row, position: int) -> Iterator[Record]:
        self.set_time(row["time_created"])
        key = f"{self.origin['session']} {row['id']}"
        data = json.loads(row["data"])
        if "role" in row:
            yield from self._part(key, data, row["role"], row["agent"])
        else:
            yield from self._message(key, data, row["type"])

    def _part(self, key: str, part: Row, role: str, agent: str) -> Iterator[Record]:
        if agent != "compaction":
            self.set_origin(agent=agent)
        if part["type"] == "tool":
            yield from _tool(key, part["tool"], part["state"])
        elif part["type"] == "reasoning":
            yield Said(key, "thinking", part["text"])
        elif part["type"] == "text" and role != "user":
            yield Said(key, "compaction_context" if agent == "compaction" else "message", part["text"])
        elif part["type"] == "text" and not part.get("synthetic"):
            yield Said(key, "prompt", _unquoted(part["text"]))

    def _message(self, key: str, message: Row, kind: str) -> Iterator[Record]:
        if kind == "user":
            yield Said(key, "prompt", _unquoted(message["text"]))
        elif kind == "compaction":
            yield Said(key, "compaction_context", text_of(message.get("summary")))
        elif kind == "assistant":
            self.set_origin(agent=message.get("agent"))
            for number, part in enumerate(message.get("content") or []):
                if part["type"] == "tool":
                    yield from _tool(f"{key} {number}", part["name"], part["state"])
                elif part["type"] in ("text", "reasoning"):
                    yield Said(f"{key} {number}", "message" if part["type"] == "text" else "thinking", part["text"])


def _tool(key: str, tool: str, state: Row) -> Iterator[Record]:
    yield ToolCall(key, key, tool, state.get("input"))
    if state["status"] not in ("completed", "error"):
        return
    metadata = state.get("metadata") or {}
    error = state.get("error")
    if isinstance(error, dict):
        error = error.get("message")
    # In OpenCode 1, a command's `output` is what a filter left of it, and `metadata` has the original.
    output = text_of(metadata.get("output") or state.get("output") or state.get("content") or error)
    failed = state["status"] == "error" or metadata.get("exit", 0) != 0
    yield ToolResult(key, output, failed, metadata.get("exit"))


def _root(session: str, sessions: dict[str, sqlite3.Row]) -> str:
    passed = set()
    while session in sessions and sessions[session]["parent_id"] and session not in passed:
        passed.add(session)
        session = sessions[session]["parent_id"]
    return session


def _unquoted(prompt: str) -> str:
    """`opencode run "two words"` stores its prompt in quotes."""
    if len(prompt) > 1 and prompt[0] == prompt[-1] == '"':
        return prompt[1:-1].replace('\\"', '"')
    return prompt


READER = OpenCodeReader
