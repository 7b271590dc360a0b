"""Claude Code: `projects/<slug>/<session>.jsonl`, and each subagent's file under `<session>/subagents/`."""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path

from kcpgit import files
from kcpgit.hosts.claude_code import HOST
from kcpgit.hosts.transcripts import (
    FAILED_TURN,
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

_EXIT = re.compile(r"\A(?:Error: )?Exit code (\d+)")


def last_session_start(folder: str) -> float | None:
    """When the last session to be active in `folder` began."""
    slug = re.sub(r"[^a-zA-Z0-9]", "-", folder)
    logs = list(Path(HOST.user_folder(), "projects", slug).glob("*.jsonl"))
    if not logs:
        return None
    with contextlib.suppress(OSError, *STRANGE_ROW), max(logs, key=os.path.getmtime).open("rb") as log:
        for row in map(parse_row, log):
            if row and "timestamp" in row:
                return datetime.fromisoformat(row["timestamp"]).timestamp()
    return None


class ClaudeCodeReader(TranscriptReader):
    host = HOST.name
    clues = (b'"user"', b'"assistant"')

    @staticmethod
    def files() -> Iterable[str]:
        return logs_under(os.path.join(HOST.user_folder(), "projects"))

    def records(self, row: Row, position: int) -> Iterator[Record]:
        # Other rows hold a `message` too: copies of the requests, with the client's own prompt.
        if row.get("type") not in ("user", "assistant") or row.get("isMeta"):
            return
        self._locate(row)
        self.set_time(row.get("timestamp"))
        content = row["message"]["content"]
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        # A fork copies rows into a new file under a new session, so the key holds neither.
        row_key = f"{row.get('uuid') or (self.path, position)} {row.get('timestamp')}"
        for number, block in enumerate(blocks):
            key, kind = f"{row_key} {number}", block.get("type")
            if kind == "tool_use":
                yield ToolCall(f"{key} {block['id']}", block["id"], block["name"], block.get("input"))
            elif kind == "tool_result":
                output, failed = text_of(block.get("content")), bool(block.get("is_error"))
                code = exit_code_in(_EXIT, output) if failed else None
                yield ToolResult(block["tool_use_id"], output, failed, code)
            elif kind == "thinking":
                yield Said(key, "thinking", block["thinking"])
            elif kind == "text" and (row.get("origin") or {}).get("kind") != "task-notification":
                yield Said(f"{key} {block['text'][:200]}", _category(row), block["text"])

    def _locate(self, row: Row) -> None:
        """`cwd` follows the shell's `cd`, so the first one says which project this is."""
        session = row.get("sessionId") or os.path.basename(self.path).removesuffix(".jsonl")
        self.set_origin(cwd=self.origin.get("cwd") or row.get("cwd"), branch=row.get("gitBranch"))
        if not row.get("agentId"):
            self.set_origin(session=session)
        elif self.origin.get("session") != row["agentId"] or "agent" not in self.origin:
            meta = files.load_json(self.path.removesuffix(".jsonl") + ".meta.json")
            self.set_origin(session=row["agentId"], root=session, parent=meta.get("parentAgentId") or session)
            self.set_origin(agent=meta.get("agentType") or row.get("attributionAgent"))


def _category(row: Row) -> str:
    if row.get("isCompactSummary"):
        return "compaction_context"
    if row.get("isApiErrorMessage"):
        return FAILED_TURN
    return "prompt" if row["type"] == "user" else "message"


READER = ClaudeCodeReader
