"""Codex: `sessions/YYYY/MM/DD/rollout-*.jsonl`, with a file of its own for each subagent."""

import json
import os
import re
from collections.abc import Iterable, Iterator

from kcpgit.hosts.codex import HOST
from kcpgit.hosts.transcripts import (
    Record,
    Row,
    Said,
    ToolCall,
    ToolResult,
    TranscriptReader,
    exit_code_in,
    logs_under,
    text_of,
)

_HEADER = re.compile(r"\A(?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output).*\n)+Output:\n?")
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d+)")
_ROLES = {"user": "prompt", "assistant": "message"}


class CodexReader(TranscriptReader):
    host = HOST.name
    clues = (b'"session_meta"', b'"response_item"', b'"CommandExecution"', b'"compacted"')

    @staticmethod
    def files() -> Iterable[str]:
        for folder in ("sessions", "archived_sessions"):
            yield from logs_under(os.path.join(HOST.user_folder(), folder))

    def records(self, row: Row, position: int) -> Iterator[Record]:
        kind, payload = row.get("type"), row.get("payload") or {}
        self.set_time(row.get("timestamp"))
        key = f"{self.origin.get('session')} {position}"
        if kind == "session_meta" and "session" not in self.origin:
            self._locate(payload)
        elif kind == "response_item":
            yield from self._item(key, payload)
        elif kind == "compacted":
            yield Said(key, "compaction_context", payload.get("message", ""))
        elif (item := payload.get("item") or {}).get("type") == "CommandExecution":
            code = item.get("exit_code")
            yield ToolResult(item["id"], item.get("aggregated_output") or "", code != 0, code)

    def _locate(self, meta: Row) -> None:
        self.set_origin(session=meta.get("id"), cwd=meta.get("cwd"), branch=(meta.get("git") or {}).get("branch"))
        if parent := meta.get("parent_thread_id"):
            root = meta.get("session_id")
            self.set_origin(parent=parent, root=root if root and root != meta.get("id") else parent)
            self.set_origin(agent=meta.get("agent_role") or meta.get("agent_nickname"))

    def _item(self, key: str, item: Row) -> Iterator[Record]:
        kind = item.get("type")
        if kind == "message" and item["role"] in _ROLES:
            yield Said(key, _ROLES[item["role"]], text_of(item["content"]))
        elif kind == "reasoning":
            yield Said(key, "thinking", text_of(item.get("summary")))
        elif kind == "function_call":
            yield ToolCall(key, item["call_id"], item["name"], json.loads(item["arguments"] or "{}"))
        elif kind == "custom_tool_call":
            yield ToolCall(key, item["call_id"], item["name"], item["input"])
        elif kind in ("function_call_output", "custom_tool_call_output"):
            output = text_of(item["output"])
            header = found[0] if (found := _HEADER.match(output)) else ""
            if "Process running" not in header:  # Its CommandExecution row is still to come.
                code = exit_code_in(_EXIT, header)
                yield ToolResult(item["call_id"], output[len(header) :], bool(code) or not header, code)


READER = CodexReader
