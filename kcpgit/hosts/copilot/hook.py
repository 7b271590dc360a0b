"""Copilot CLI's hook payloads and replies. A payload does not name its event, so each hook's entry sets a variable."""

import os

from kcpgit import lean_json
from kcpgit.hosts.event import POWERSHELL, Event, Reply, field, first_text, number_after, read_file_call, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENT_VARIABLE = "KCPGIT_EVENT"
_SHELL_TOOLS = ("bash", "powershell")

_KINDS = {
    "sessionStart": "start",
    "userPromptSubmitted": "prompt",
    "subagentStart": "agent_start",
    "subagentStop": "agent_stop",
    "preCompact": "compacted",
    "agentStop": "turn_end",
    "errorOccurred": "turn_failed",
    "sessionEnd": "end",
}
EVENTS = {
    **dict.fromkeys(_KINDS, ""),
    "preToolUse": "bash|powershell|create|edit|apply_patch",
    "postToolUse": "",
}
"""Each event, with the tools that it is for. A command that fails still counts as a call that succeeded."""

_TOO_LARGE = "Output too large to read at once"


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(os.environ.get(EVENT_VARIABLE, ""), payload)
    event.session = first_text(payload, "parentAgentId", "sessionId")
    event.agent = first_text(payload, "agentType", "agentName")
    event.agent_id = text(payload, "agentId")
    event.transcript = text(payload, "transcriptPath")
    if event.name in ("preToolUse", "postToolUse"):
        return _tool_call(event)
    if event.name not in _KINDS:
        return None
    event.kind = _KINDS[event.name]
    if event.kind == "turn_end" and event.agent_id:  # subagentStop follows.
        return None
    if event.kind == "turn_failed" and payload.get("recoverable"):
        return None
    event.can_tell = event.kind in ("start", "prompt", "agent_start")
    event.has_no_restart = True
    event.text = first_text(payload, "prompt", "response") or text(payload, "error", "message")
    if event.kind == "prompt" and event.agent_id:  # It is the task, after the context that subagentStart gave.
        event.text = event.text.rpartition("\n\n")[2]
    source = first_text(payload, "source", "trigger", "reason")
    event.source = "startup" if source == "new" else source
    return event


def _tool_call(event: Event) -> Event | None:
    when = "before" if event.name == "preToolUse" else "after"
    arguments = field(event.payload, "toolArgs")
    event.tool = text(event.payload, "toolName")
    event.can_tell = True
    if event.tool in _SHELL_TOOLS:
        event.kind = f"{when}_shell"
        event.command = text(arguments, "command")
        if event.tool == "powershell":
            event.dialect = POWERSHELL
        _read_result(event)
    elif event.tool in ("view", "create", "edit"):
        event.kind = f"{when}_file"
        read_file_call(event, arguments, "path", "old_str", "new_str")
        if event.tool == "create":
            event.new = text(arguments, "file_text")
    elif event.tool == "apply_patch":
        event.kind = f"{when}_file"
        event.patch = arguments if isinstance(arguments, str) else first_text(arguments, "input", "patch")
    elif when == "after":
        event.kind = "after_tool"
    else:
        return None
    return event


def split_result(result: str) -> tuple[str, str]:
    """A command's output, and the last line, in which Copilot says how it ended."""
    output, _, ending = result.rpartition("\n")
    return (output, ending) if ending.startswith("<shellId: ") else (result, "")


def _read_result(event: Event) -> None:
    event.output, ending = split_result(text(event.payload, "toolResult", "textResultForLlm"))
    _, _, how = ending.partition(" completed with ")
    event.exit_code = number_after("exit code ", how.removesuffix(">"))
    event.can_replace = event.exit_code is not None
    if event.output.startswith(_TOO_LARGE):
        first_line, _, _ = event.output.partition("\n")
        _, _, path = first_line.partition("Saved to: ")
        if "-copilot-tool-output-" in os.path.basename(path):  # A command could print such a line too.
            event.output_file = path


def write(event: Event, reply: Reply) -> str:
    answer: dict[str, object] = {}
    if reply.decision:
        answer["permissionDecision"] = reply.decision
        answer["permissionDecisionReason"] = reply.reason
    if reply.context:
        answer["additionalContext"] = reply.context
    if reply.output is not None:
        _, ending = split_result(text(event.payload, "toolResult", "textResultForLlm"))
        answer["modifiedResult"] = {"resultType": "success", "textResultForLlm": f"{reply.output}\n{ending}"}
    return lean_json.dumps(answer) if answer else ""
