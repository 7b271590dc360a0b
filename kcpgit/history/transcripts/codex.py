"""Codex: `sessions/YYYY/MM/DD/rollout-*.jsonl`, with a file of its own for each subagent."""

import json
import os
import re
from collections.abc import Iterable, Iterator

from kcpgit.history.transcripts.base import Entry, Reader, Row, exit_code_in, home, logs_under, text_of

_HEADER = re.compile(r"\A(?:(?:Chunk ID|Wall time|Process|Exit code|Original token count|Total output).*\n)+Output:\n?")
_EXIT = re.compile(r"(?:exited with code|Exit code:) (-?\d+)")
_ROLES = {"user": "prompt", "assistant": "message"}


class Codex(Reader):
    host = "codex"
    clues = (b'"session_meta"', b'"response_item"', b'"CommandExecution"', b'"compacted"')

    @staticmethod
    def files() -> Iterable[str]:
        for folder in ("sessions", "archived_sessions"):
            yield from logs_under(os.path.join(home("CODEX_HOME", ".codex"), folder))

    def entries(self, row: Row, position: int) -> Iterator[Entry]:
        kind, payload = row.get("type"), row.get("payload") or {}
        self.at(row.get("timestamp"))
        key = f"{self.origin.get('session')} {position}"
        if kind == "session_meta" and "session" not in self.origin:
            self._locate(payload)
        elif kind == "response_item":
            yield from self._item(key, payload)
        elif kind == "compacted":
            yield from self.said(key, "compaction_context", payload.get("message", ""))
        elif (item := payload.get("item") or {}).get("type") == "CommandExecution":
            code = item.get("exit_code")
            yield from self.result(item["id"], item.get("aggregated_output") or "", code != 0, code)

    def _locate(self, meta: Row) -> None:
        self.learn(session=meta.get("id"), cwd=meta.get("cwd"), branch=(meta.get("git") or {}).get("branch"))
        if parent := meta.get("parent_thread_id"):
            root = meta.get("session_id")
            self.learn(parent=parent, root=root if root and root != meta.get("id") else parent)
            self.learn(agent=meta.get("agent_role") or meta.get("agent_nickname"))

    def _item(self, key: str, item: Row) -> Iterator[Entry]:
        kind = item.get("type")
        if kind == "message" and item["role"] in _ROLES:
            yield from self.said(key, _ROLES[item["role"]], text_of(item["content"]))
        elif kind == "reasoning":
            yield from self.said(key, "thinking", text_of(item.get("summary")))
        elif kind == "function_call":
            yield from self.call(key, item["call_id"], item["name"], json.loads(item["arguments"] or "{}"))
        elif kind == "custom_tool_call":
            yield from self.call(key, item["call_id"], item["name"], item["input"])
        elif kind in ("function_call_output", "custom_tool_call_output"):
            output = text_of(item["output"])
            header = found[0] if (found := _HEADER.match(output)) else ""
            if "Process running" not in header:  # Its CommandExecution row is still to come.
                code = exit_code_in(_EXIT, header)
                yield from self.result(item["call_id"], output[len(header) :], bool(code) or not header, code)
