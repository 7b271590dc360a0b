"""Copilot CLI: `session-state/<session>/events.jsonl`, which holds its subagents' rows too."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from kcpgit.hosts.copilot import HOST
from kcpgit.hosts.copilot.hook import split_result
from kcpgit.hosts.transcripts import FAILED_TURN, Record, Row, Said, ToolCall, ToolResult, TranscriptReader, text_of

_USUAL_NAMES = {"file_text": "content", "old_str": "old_string", "new_str": "new_string"}


class CopilotReader(TranscriptReader):
    host = HOST.name
    clues = (b'"session.', b'"user.message"', b'"assistant.message"', b'"tool.execution_', b'"subagent.started"')

    @staticmethod
    def files() -> Iterable[str]:
        return map(str, Path(HOST.user_folder()).glob("session-state/*/events.jsonl"))

    def records(self, row: Row, position: int) -> Iterator[Record]:
        kind, data, key = row["type"], row["data"], row["id"]
        self.set_time(row.get("timestamp"))
        self._locate(row)
        if kind == "user.message":
            yield Said(key, "prompt", data["content"])
        elif kind == "assistant.message":
            yield Said(f"{key} thinking", "thinking", text_of(data.get("reasoningText")))
            yield Said(key, "message", data["content"])
        elif kind == "tool.execution_start":
            yield ToolCall(key, data["toolCallId"], data["toolName"], _in_usual_words(data.get("arguments")))
        elif kind == "tool.execution_complete":
            yield _result(data)
        elif kind == "session.compaction_complete":
            yield Said(key, "compaction_context", text_of(data.get("summaryContent")))
        elif kind == "session.error":
            yield Said(key, FAILED_TURN, text_of(data.get("message")))

    def _locate(self, row: Row) -> None:
        session = Path(self.path).parent.name
        names = self.state.setdefault("agent names", {})
        if row["type"] == "session.start":
            context = row["data"].get("context") or {}
            self.set_origin(cwd=context.get("cwd"), branch=context.get("branch"))
        elif row["type"] == "subagent.started":
            names[row["agentId"]] = row["data"]["agentName"]
        for key in ("parent", "root", "agent"):
            self.origin.pop(key, None)
        if subagent := row.get("agentId"):
            self.set_origin(session=subagent, parent=session, root=session, agent=names.get(subagent))
        else:
            self.set_origin(session=session)


def _in_usual_words(arguments: object) -> object:
    if isinstance(arguments, dict):
        return {_USUAL_NAMES.get(name, name): value for name, value in arguments.items()}
    return arguments


def _result(data: Row) -> ToolResult:
    if not data["success"]:
        return ToolResult(data["toolCallId"], text_of(data.get("error", {}).get("message")), failed=True)
    # `content` has what hooks added, and `detailedContent` is the tool's own.
    result = data.get("result", {})
    output, _ = split_result(text_of(result.get("detailedContent") or result.get("content")))
    code = data.get("shellExecution", {}).get("exitCode")
    return ToolResult(data["toolCallId"], output, bool(code), code)


READER = CopilotReader
