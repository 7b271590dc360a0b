"""Claude Code: `projects/<slug>/<session>.jsonl`, and each subagent's file under `<session>/subagents/`."""

import os
import re
from collections.abc import Iterable, Iterator

from kcpgit import files
from kcpgit.history.transcripts.base import Entry, Reader, Row, exit_code_in, home, logs_under, text_of

_EXIT = re.compile(r"\A(?:Error: )?Exit code (\d+)")


class ClaudeCode(Reader):
    host = "claude-code"
    clues = (b'"user"', b'"assistant"')

    @staticmethod
    def files() -> Iterable[str]:
        return logs_under(os.path.join(home("CLAUDE_CONFIG_DIR", ".claude"), "projects"))

    def entries(self, row: Row, position: int) -> Iterator[Entry]:
        # Other rows hold a `message` too: copies of the requests, with the client's own prompt.
        if row.get("type") not in ("user", "assistant") or row.get("isMeta"):
            return
        self._locate(row)
        self.at(row.get("timestamp"))
        content = row["message"]["content"]
        blocks = content if isinstance(content, list) else [{"type": "text", "text": content}]
        # A fork copies rows into a new file under a new session, so the key holds neither.
        row_key = f"{row.get('uuid') or (self.path, position)} {row.get('timestamp')}"
        for number, block in enumerate(blocks):
            key, kind = f"{row_key} {number}", block.get("type")
            if kind == "tool_use":
                yield from self.call(f"{key} {block['id']}", block["id"], block["name"], block.get("input"))
            elif kind == "tool_result":
                output, failed = text_of(block.get("content")), bool(block.get("is_error"))
                code = exit_code_in(_EXIT, output) if failed else None
                yield from self.result(block["tool_use_id"], output, failed, code)
            elif kind == "thinking":
                yield from self.said(key, "thinking", block["thinking"])
            elif kind == "text" and (row.get("origin") or {}).get("kind") != "task-notification":
                yield from self.said(f"{key} {block['text'][:200]}", _category(row), block["text"])

    def _locate(self, row: Row) -> None:
        """`cwd` follows the shell's `cd`, so the first one says which project this is."""
        session = row.get("sessionId") or os.path.basename(self.path).removesuffix(".jsonl")
        self.learn(cwd=self.origin.get("cwd") or row.get("cwd"), branch=row.get("gitBranch"))
        if not row.get("agentId"):
            self.learn(session=session)
        elif self.origin.get("session") != row["agentId"] or "agent" not in self.origin:
            meta = files.load_json(self.path.removesuffix(".jsonl") + ".meta.json")
            self.learn(session=row["agentId"], root=session, parent=meta.get("parentAgentId") or session)
            self.learn(agent=meta.get("agentType") or row.get("attributionAgent"))


def _category(row: Row) -> str:
    if row.get("isCompactSummary"):
        return "compaction_context"
    if row.get("isApiErrorMessage"):
        return "bugfix"
    return "prompt" if row["type"] == "user" else "message"
