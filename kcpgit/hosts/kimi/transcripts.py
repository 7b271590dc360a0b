"""Kimi Code: `sessions/<workspace>/<session>/agents/<agent>/wire.jsonl`, described by the session's `state.json`."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from kcpgit import files
from kcpgit.hosts.kimi import HOST
from kcpgit.hosts.transcripts import (
    STRANGE_ROW,
    Record,
    Row,
    Said,
    ToolCall,
    ToolResult,
    TranscriptReader,
    exit_code_in,
    logs_under,
    parse_row,
    text_of,
)

_EXIT = re.compile(r"Command failed with exit code: (\d+)")


class KimiReader(TranscriptReader):
    host = HOST.name
    # `agent.message.appended` and `context.append_message` repeat these rows, among the client's own reminders.
    clues = (b'"profile.bind"', b'"turn.prompt"', b'"context.append_loop_event"', b'"context.apply_compaction"')
    turn_start = 0
    """The position of the row that began the present turn."""

    @staticmethod
    def files() -> Iterable[str]:
        found = logs_under(os.path.join(HOST.user_folder(), "sessions"))
        return (path for path in found if os.path.basename(path) == "wire.jsonl")

    def records(self, row: Row, position: int) -> Iterator[Record]:
        if "cwd" not in self.origin:
            self._locate()
        self.set_time(row.get("time"))
        kind, key = row.get("type"), f"{self.origin['session']} {position}"
        if kind == "profile.bind":
            self.set_origin(cwd=self.origin.get("cwd") or row.get("environmentDisclosure", {}).get("cwd"))
            if row["profileName"] != HOST.default_agent:
                self.set_origin(agent=row["profileName"])
        elif kind == "turn.prompt":
            self.turn_start = position
            if "parent" in self.origin or row.get("origin", {}).get("kind", "user") == "user":
                yield Said(key, "prompt", text_of(row["input"]))
        elif kind == "context.apply_compaction":
            yield Said(key, "compaction_context", text_of(row.get("summary")))
        elif kind == "context.append_loop_event":
            yield from self._loop_event(key, row["event"])

    def _locate(self) -> None:
        name, folder = Path(self.path).parent.name, Path(self.path).parents[2]
        state = files.load_json(str(folder / "state.json"))
        self.set_origin(session=folder.name, cwd=state.get("cwd") or state.get("workDir"))
        if name != "main":
            agent = state.get("agents", {}).get(name, {})
            above = agent.get("parentAgentId") or "main"
            parent = folder.name if above == "main" else f"{folder.name}/{above}"
            self.set_origin(session=f"{folder.name}/{name}", parent=parent, root=folder.name)
            self.set_origin(agent=agent.get("labels", {}).get("profileName"))

    def _loop_event(self, key: str, event: Row) -> Iterator[Record]:
        if event["type"] == "tool.call":
            yield ToolCall(key, event["toolCallId"], event["name"], event.get("args"))
        elif event["type"] == "tool.result":
            output, failed = text_of(event["result"].get("output")), bool(event["result"].get("isError"))
            yield ToolResult(event["toolCallId"], output, failed, exit_code_in(_EXIT, output) if failed else None)
        elif event["type"] == "content.part":
            yield Said(key, "thinking", event["part"].get("think", ""))
            yield Said(key, "message", event["part"].get("text", ""))


class LastTurn(NamedTuple):
    agent: str
    records: list[Record]


def last_turn(session: str) -> LastTurn:
    """The main agent's latest turn in a session that may still be running."""
    reader = KimiReader(_main_transcript(session), {})
    records: list[Record] = []
    for position, row in enumerate(_rows(reader.path, reader.clues)):
        with contextlib.suppress(*STRANGE_ROW):
            found = list(reader.records(row, position))
            if reader.turn_start == position:
                records.clear()
            records += found
    return LastTurn(reader.origin.get("agent", ""), records)


def _main_transcript(session: str) -> str:
    path = ""
    for row in _rows(os.path.join(HOST.user_folder(), "session_index.jsonl"), [session.encode()]):
        if row.get("sessionId") == session:
            path = os.path.join(row["sessionDir"], "agents", "main", "wire.jsonl")
    return path


def _rows(path: str, clues: Iterable[bytes]) -> Iterator[Row]:
    with contextlib.suppress(OSError), open(path, "rb") as lines:
        for line in lines:
            if any(clue in line for clue in clues) and (row := parse_row(line)):
                yield row


READER = KimiReader
