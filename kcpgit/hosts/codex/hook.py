"""Codex's hook payloads and replies.

Its hooks get no exit code, and replacing a command's output would erase the one that the model sees.
"""

import os

from kcpgit.hosts.event import KINDS, SYSTEM_DIALECT, Event, Reply, first_text, specific_output, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = {
    **{name: "" for name in KINDS if name != "StopFailure"},
    "PreToolUse": "Bash|apply_patch",
    "PostToolUse": "",
}
"""Each event, with the tools that it is for."""

_TRANSCRIPT_TAIL = 256 * 1024


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("PreToolUse", "PostToolUse"):
        return _tool_call(event)
    if event.name not in KINDS:
        return None
    event.kind = KINDS[event.name]
    event.can_tell = event.kind in ("start", "prompt", "agent_start")
    event.text = first_text(payload, "prompt", "last_assistant_message")
    event.source = first_text(payload, "source", "trigger", "reason")
    return event


def _tool_call(event: Event) -> Event | None:
    event.can_tell = True
    when = "before" if event.name == "PreToolUse" else "after"
    if event.tool == "Bash":  # Its name for any shell.
        event.kind = f"{when}_shell"
        event.command = text(event.payload, "tool_input", "command")
        event.dialect = SYSTEM_DIALECT
        if when == "after":
            event.output = text(event.payload, "tool_response")
            event.exit_code = _exit_code(event)
    elif event.tool == "apply_patch":
        event.kind = f"{when}_file"
        event.patch = text(event.payload, "tool_input", "command")
    elif when == "after":
        event.kind = "after_tool"
    else:
        return None
    return event


def _exit_code(event: Event) -> int | None:
    """From the transcript's record of this call, if Codex has written it yet."""
    try:
        with open(event.transcript, "rb") as transcript:
            size = os.fstat(transcript.fileno()).st_size
            transcript.seek(max(0, size - _TRANSCRIPT_TAIL))
            rows = transcript.read().splitlines()
    except OSError:
        return None
    call_id = text(event.payload, "tool_use_id")
    for row in rows:
        if f'"{call_id}"'.encode() in row:
            _, _, rest = row.partition(b'"exit_code":')
            code, _, _ = rest.partition(b",")
            if code.isdigit():
                return int(code)
    return None


def write(event: Event, reply: Reply) -> str:
    if reply.decision:  # Codex cannot ask on a hook's behalf.
        return specific_output(event, Reply(decision="deny", reason=reply.reason))
    return specific_output(event, reply)
