"""Kimi Code's hook payloads and replies. Its hooks can block a call, and can add text only to a prompt."""

from kcpgit import lean_json
from kcpgit.hosts.event import (
    KINDS,
    Event,
    Reply,
    field,
    first_text,
    number_after,
    read_file_call,
    specific_output,
    text,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.hosts.transcripts import ToolCall, ToolResult

EVENTS = {
    **dict.fromkeys(KINDS, ""),
    "PreToolUse": "^(Bash|Write|Edit)$",
    "PostToolUse": "",
    "PostToolUseFailure": "^Bash$",
}
"""Each event, with the tools that it is for."""


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        return _tool_call(event)
    if event.name not in KINDS:
        return None
    event.kind = KINDS[event.name]
    event.agent = event.agent_id = text(payload, "agent_name")
    event.source = first_text(payload, "source", "trigger", "reason")
    event.text = first_text(payload, "prompt", "response", "error_message")
    event.opens_context = True
    if event.kind == "prompt":
        event.text = event.text or "\n".join(text(part, "text") for part in payload["prompt"])
        event.can_tell = True
    elif event.kind in ("turn_end", "turn_failed"):
        event.is_last = "session_title" not in payload  # Only the TUI has titles, and only it sends SessionEnd.
    if event.kind in ("prompt", "turn_end", "turn_failed"):
        _complete_from_transcript(event)
    return event


def _tool_call(event: Event) -> Event | None:
    when = "before" if event.name == "PreToolUse" else "after"
    error = text(event.payload, "error", "message")
    if when == "after":
        event.call_id = text(event.payload, "tool_call_id")
    if event.tool == "Bash":
        event.kind = f"{when}_shell"
        return _read_command(event, error)
    if error:
        return None
    if event.tool in ("Read", "Write", "Edit"):
        event.kind = f"{when}_file"
        read_file_call(event, field(event.payload, "tool_input"), "path", "old_string", "new_string")
    elif when == "after":
        event.kind = "after_tool"
    else:
        return None
    return event


def _read_command(event: Event, error: str) -> Event | None:
    event.command = text(event.payload, "tool_input", "command")
    if event.name != "PostToolUseFailure":
        event.output = text(event.payload, "tool_output")
        event.exit_code = 0
        return event
    event.output, _, last_line = error.rpartition("\n")
    event.exit_code = number_after("Command failed with exit code: ", last_line)
    if event.exit_code is None:  # It was blocked, and never ran.
        return None
    return event


def _complete_from_transcript(event: Event) -> None:
    """Only the transcript has the main agent's name, a turn's closing message, and the calls whose hooks Kimi drops."""
    # The hooks of tool calls do without these imports.
    from kcpgit.hosts.kimi.transcripts import last_turn
    from kcpgit.hosts.transcripts import Said, ToolCall, ToolResult

    turn = last_turn(event.session)
    if event.kind == "prompt":
        event.agent = turn.agent
        return
    closing_message = ""
    calls = {}
    for record in turn.records:
        if isinstance(record, Said) and record.category == "message":
            closing_message = record.text or closing_message
        elif isinstance(record, ToolCall):
            calls[record.call_id] = record
        elif isinstance(record, ToolResult) and record.call_id in calls:
            missed = _as_hook_event(event, calls[record.call_id], record)
            if missed:
                event.missed.append(missed)
    event.text = event.text or closing_message


def _as_hook_event(turn_end: Event, call: "ToolCall", result: "ToolResult") -> Event | None:
    payload = {**turn_end.payload, "tool_name": call.tool, "tool_input": call.arguments, "tool_call_id": call.call_id}
    if result.failed:
        return _tool_call(Event("PostToolUseFailure", {**payload, "error": {"message": result.output}}))
    return _tool_call(Event("PostToolUse", {**payload, "tool_output": result.output}))


def write(event: Event, reply: Reply) -> str:
    if reply.decision:  # Kimi cannot ask on a hook's behalf.
        return specific_output(event, Reply(decision="deny", reason=reply.reason))
    if reply.context:
        return lean_json.dumps({"message": reply.context})
    return ""
