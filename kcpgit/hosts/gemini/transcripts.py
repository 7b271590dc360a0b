"""Gemini CLI: `tmp/<project>/chats/*.jsonl`, and each subagent's file in a folder named after its parent."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from kcpgit.hosts.gemini import HOST
from kcpgit.hosts.transcripts import (
    FAILED_TURN,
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

_EXIT = re.compile(r"^Exit Code: (\d+)$", re.MULTILINE)
_WRAPPING = re.compile(
    r"</?untrusted_context>\n?(?:Output: )?|^Process Group PGID: \d+\n?|<hook_context>(?s:.*?)(?:</hook_context>|\Z)",
    re.MULTILINE,
)
_CATEGORIES = {"user": "prompt", "gemini": "message", "error": FAILED_TURN}


class GeminiReader(TranscriptReader):
    host = HOST.name

    @staticmethod
    def files() -> Iterable[str]:
        for chats in Path(HOST.user_folder(), "tmp").glob("*/chats"):
            yield from logs_under(str(chats))

    def records(self, row: Row, position: int) -> Iterator[Record]:
        if "sessionId" in row:
            self._locate(row)
        for message in [row] if "id" in row else row.get("$set", {}).get("messages", []):
            if message.get("type") in _CATEGORIES:
                yield from self._message(message)

    def _locate(self, header: Row) -> None:
        folder = Path(self.path).parent
        chats = folder if folder.name == "chats" else folder.parent
        marker = chats.with_name(".project_root")
        self.set_origin(session=header["sessionId"], cwd=marker.is_file() and os.fsdecode(marker.read_bytes()).strip())
        if folder != chats:
            self.set_origin(parent=folder.name, root=folder.name, agent=_name_of(header["sessionId"], folder))

    def _message(self, message: Row) -> Iterator[Record]:
        """A message is written again each time that it grows. The copies share a key, so the last one stays."""
        self.set_time(message.get("timestamp"))
        key = f"{self.origin.get('session')} {message['id']}"
        thoughts = "\n".join(thought.get("description", "") for thought in message.get("thoughts") or [])
        yield Said(f"{key} thoughts", "thinking", thoughts)
        yield Said(key, _CATEGORIES[message["type"]], text_of(message.get("content")))
        for call in message.get("toolCalls") or []:
            yield ToolCall(f"{key} {call['id']}", call["id"], call["name"], call.get("args"))
            for part in call.get("result") or []:
                response = part.get("functionResponse", {}).get("response", {})
                output = _WRAPPING.sub("", text_of(response.get("output") or response.get("error")))
                yield ToolResult(call["id"], output, call.get("status") != "success", exit_code_in(_EXIT, output))


def _name_of(subagent: str, folder: Path) -> str:
    """Only the call that started a subagent, in its parent's file, says which agent it is."""
    for parent in folder.parent.glob(f"session-*-{glob.escape(folder.name[:8])}.jsonl"):
        with open(parent, "rb") as lines:
            rows = (parse_row(line) or {} for line in lines if subagent.encode() in line)
            for call in (call for row in rows for call in row.get("toolCalls", [])):
                if call.get("agentId") == subagent:
                    return str(call.get("args", {}).get("agent_name") or call["name"])
    return ""


READER = GeminiReader
