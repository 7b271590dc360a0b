"""Cursor's hook payloads and replies. A hook can add text only at the start and after a tool that succeeded."""

import os

from kcpgit import lean_json
from kcpgit.hosts.event import SYSTEM_DIALECT, Event, Reply, field, first_text, read_file_call, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_KINDS = {
    "sessionStart": "start",
    "beforeSubmitPrompt": "prompt",
    "subagentStop": "agent_stop",
    "preCompact": "compacted",
    "afterAgentResponse": "turn_end",
    "stop": "turn_failed",
    "sessionEnd": "end",
}
EVENTS = {
    **dict.fromkeys(_KINDS, ""),
    "preToolUse": "Shell|Write",
    "postToolUse": "",
    "postToolUseFailure": "Shell",
}
"""Each event, with the tools that it is for."""


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    event.session = first_text(payload, "conversation_id", "session_id")
    event.cwd = text(payload, "tool_input", "working_directory") or event.cwd or _workspace(payload)
    if event.name in ("preToolUse", "postToolUse", "postToolUseFailure"):
        return _tool_call(event)
    if event.name not in _KINDS:
        return None
    event.kind = _KINDS[event.name]
    if event.name == "stop" and text(payload, "status") != "error":  # afterAgentResponse has the turn's text.
        return None
    event.can_tell = event.kind == "start"
    event.has_no_restart = True
    event.agent = text(payload, "subagent_type")
    event.agent_id = text(payload, "subagent_id") or event.agent
    event.text = first_text(payload, "prompt", "text", "summary")
    event.source = first_text(payload, "trigger", "reason") or "startup"
    return event


def _workspace(payload: "dict[str, Any]") -> str:
    """The user's own hooks are started in ~/.cursor, so the working directory says nothing."""
    roots = payload.get("workspace_roots")
    if not (isinstance(roots, list) and roots):
        return ""
    root = str(roots[0])
    return root.removeprefix("/") if os.name == "nt" else root  # There it is written /c:/folder.


def _tool_call(event: Event) -> Event | None:
    when = "before" if event.name == "preToolUse" else "after"
    arguments = field(event.payload, "tool_input")
    event.can_tell = event.name == "postToolUse"
    if event.tool == "Shell":
        event.kind = f"{when}_shell"
        event.command = text(arguments, "command")
        event.dialect = SYSTEM_DIALECT
        return _with_result(event)
    if event.name == "postToolUseFailure":
        return None
    if event.tool in ("Read", "Write"):
        event.kind = f"{when}_file"
        read_file_call(event, arguments, "file_path", "old_string", "new_string")
        event.path = event.path or text(arguments, "path")
    elif when == "after":
        event.kind = "after_tool"
    else:
        return None
    return event


def _with_result(event: Event) -> Event | None:
    if event.name == "postToolUseFailure":
        if text(event.payload, "failure_type") != "error":  # It was refused, or timed out.
            return None
        event.output = text(event.payload, "error_message")
        event.exit_code = 1  # Cursor does not say which.
    elif event.name == "postToolUse":
        result = lean_json.loads(text(event.payload, "tool_output"))
        event.output = first_text(result, "stdout", "output") + text(result, "stderr")
        code = field(result, "exitCode")
        event.exit_code = code if isinstance(code, int) else None
    return event


def write(event: Event, reply: Reply) -> str:
    if reply.decision:  # Cursor does not enforce `ask` before a tool.
        return lean_json.dumps({"permission": "deny", "user_message": reply.reason, "agent_message": reply.reason})
    if reply.context:
        return lean_json.dumps({"additional_context": reply.context})
    return ""
