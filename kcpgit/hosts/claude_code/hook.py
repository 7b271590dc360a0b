"""Claude Code's hook payloads and replies."""

import os

from kcpgit.hosts.event import (
    KINDS,
    POWERSHELL,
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

EVENTS = {
    **dict.fromkeys(KINDS, ""),
    "PreToolUse": "Bash|PowerShell|Write|Edit|mcp__.*kcpgit__.*",
    "PostToolUse": "*",
    "PostToolUseFailure": "Bash|PowerShell",
}
"""Each event, with the tools that it is for."""

_SHELL_TOOLS = ("Bash", "PowerShell")
_FILE_TOOLS = ("Read", "Write", "Edit")
_TEXT_FIELDS = ("error", "prompt", "compact_summary", "last_assistant_message")
_MACHINE_PROMPTS = ("<task-notification>", "<command-name>", "<local-command-")


def read(payload: "dict[str, Any]") -> Event | None:
    if _is_from_another_host(payload):
        return None
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        return _tool_call(event)
    if event.name not in KINDS:
        return None
    event.kind = KINDS[event.name]
    if event.kind == "agent_stop" and not event.agent:  # The summariser of a compaction, which is no agent.
        return None
    event.can_tell = event.kind in ("start", "prompt", "agent_start")  # Context on Stop would force another turn.
    texts = [text(payload, key) for key in _TEXT_FIELDS]
    event.text = ": ".join(filter(None, texts))
    if event.kind == "prompt" and event.text.lstrip().startswith(_MACHINE_PROMPTS):
        event.text = ""
    event.source = first_text(payload, "source", "trigger", "reason")
    event.env_file = os.environ.get("CLAUDE_ENV_FILE", "")
    return event


def _is_from_another_host(payload: "dict[str, Any]") -> bool:
    """Cursor and Copilot also run the hooks in Claude Code's settings. Their own hooks serve them, and only those."""
    is_copilot = "timestamp" in payload and "COPILOT_PROJECT_DIR" in os.environ
    return is_copilot or "cursor_version" in payload


def _tool_call(event: Event) -> Event | None:
    event.can_tell = True
    when = "before" if event.name == "PreToolUse" else "after"
    if event.tool in _SHELL_TOOLS:
        event.kind = f"{when}_shell"
        _read_command(event)
    elif event.name == "PostToolUseFailure":
        return None
    elif event.tool in _FILE_TOOLS:
        event.kind = f"{when}_file"
        read_file_call(event, field(event.payload, "tool_input"), "file_path", "old_string", "new_string")
        if event.tool == "Write":
            event.old = text(event.payload, "tool_response", "originalFile") or None
    elif when == "after":
        event.kind = "after_tool"
    elif event.tool.startswith("mcp__") and "kcpgit__" in event.tool:  # A plugin's server has a longer name.
        event.kind = "before_mcp"
        event.tool = event.tool.rpartition("__")[2]
        event.arguments = field(event.payload, "tool_input")
        event.mcp_call_id = text(event.payload, "tool_use_id")
    else:
        return None
    return event


def _read_command(event: Event) -> None:
    event.command = text(event.payload, "tool_input", "command")
    if event.tool == "PowerShell":
        event.dialect = POWERSHELL
    response = field(event.payload, "tool_response")
    if event.name == "PostToolUseFailure":
        error = text(event.payload, "error")
        first_line, _, rest = error.partition("\n")
        event.exit_code = number_after("Exit code ", first_line)
        event.output = error if event.exit_code is None else rest
    elif isinstance(response, dict):
        event.output = text(response, "stdout")
        event.output_file = text(response, "persistedOutputPath")
        if response.get("backgroundTaskId") or response.get("interrupted"):
            return
        # Exit 1 from grep, diff or test comes as a success with an interpretation.
        event.exit_code = 1 if "returnCodeInterpretation" in response else 0
        event.can_replace = not response.get("isImage")


def write(event: Event, reply: Reply) -> str:
    if reply.output is None:
        return specific_output(event, reply)
    # With the persisted* keys, the model would be shown a preview in place of the replacement.
    kept = {key: value for key, value in event.payload["tool_response"].items() if not key.startswith("persisted")}
    replacement = {"stderr": "", "interrupted": False, **kept, "stdout": reply.output}
    return specific_output(event, reply, updatedToolOutput=replacement)
