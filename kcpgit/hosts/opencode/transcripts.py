"""OpenCode: one SQLite database for all projects. It holds credentials too, so only three of its tables are read."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from kcpgit.hosts.opencode import HOST
from kcpgit.hosts.transcripts import (
    MAX_ROW_BYTES,
    DatabaseReader,
    Reader,
    Record,
    Row,
    Said,
    ToolCall,
    ToolResult,
    text_of,
)

_PART = """
    SELECT part.id, part.time_created, part.time_updated, part.data,
           json_extract(message.data, '$.role') AS role, json_extract(message.data, '$.agent') AS agent
    FROM part JOIN message ON message.id = part.message_id
    WHERE part.id = ? AND length(part.data) <= ? AND json_valid(message.data)
"""
_CHANGED = "SELECT id FROM part WHERE session_id = ? AND time_updated >= ? ORDER BY time_created, id"


class OpenCodeReader(DatabaseReader):
    host = HOST.name

    @staticmethod
    def files() -> Iterable[str]:
        data = os.environ.get("XDG_DATA_HOME") or os.path.expanduser("~/.local/share")
        return map(str, Path(data, "opencode").glob("opencode*.db"))

    @staticmethod
    def stamp(path: str) -> tuple[int, ...]:
        """New rows reach the write-ahead log first. An empty one comes and goes with each reader."""
        database, log = Reader.stamp(path), Reader.stamp(f"{path}-wal")
        return database + log if database and log and log[2] else database

    def rows(self, covers: Callable[[str], bool]) -> Iterator[Row]:
        """The parts that were written or changed since the last scan, in the sessions of the folders covered."""
        try:
            yield from self._changed_parts(covers)
        except sqlite3.Error as error:
            raise OSError(str(error)) from None

    def _changed_parts(self, covers: Callable[[str], bool]) -> Iterator[Row]:
        seen = self.state.setdefault("seen", {})
        with contextlib.closing(sqlite3.connect(f"{Path(self.path).absolute().as_uri()}?mode=ro", uri=True)) as db:
            db.row_factory = sqlite3.Row
            db.text_factory = lambda data: data.decode("utf-8", "replace")
            sessions = {row["id"]: row for row in db.execute("SELECT id, parent_id, directory FROM session")}
            for session, about in sessions.items():
                if not covers(about["directory"]):
                    continue
                self.origin.clear()
                self.set_origin(session=session, cwd=about["directory"], parent=about["parent_id"])
                self.set_origin(root=about["parent_id"] and _root(session, sessions))
                for (part,) in db.execute(_CHANGED, (session, seen.get(session, 0))).fetchall():
                    for row in db.execute(_PART, (part, MAX_ROW_BYTES)):
                        yield dict(row)
                        seen[session] = max(seen.get(session, 0), row["time_updated"])

    def records(self, row: Row, position: int) -> Iterator[Record]:
        part, key = json.loads(row["data"]), f"{self.origin['session']} {row['id']}"
        self.set_time(row["time_created"])
        if row["agent"] != "compaction":
            self.set_origin(agent=row["agent"])
        if part["type"] == "tool":
            yield from self._tool(key, part["tool"], part["state"])
        elif part["type"] == "reasoning":
            yield Said(key, "thinking", part["text"])
        elif part["type"] == "text" and row["role"] != "user":
            yield Said(key, "compaction_context" if row["agent"] == "compaction" else "message", part["text"])
        elif part["type"] == "text" and not part.get("synthetic"):
            yield Said(key, "prompt", _unquoted(part["text"]))

    def _tool(self, key: str, tool: str, state: Row) -> Iterator[Record]:
        yield ToolCall(key, key, tool, state.get("input"))
        if state["status"] in ("completed", "error"):
            # A command's `output` is what a filter left of it, and `metadata` has the original.
            metadata = state.get("metadata") or {}
            output = text_of(metadata.get("output") or state.get("output") or state.get("error"))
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
    return prompt[1:-1].replace('\\"', '"') if len(prompt) > 1 and prompt[0] == prompt[-1] == '"' else prompt


READER = OpenCodeReader
