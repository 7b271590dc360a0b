"""Gemini CLI's hook payloads and replies. It would show a replaced output as an error, so output passes whole."""

import os

from kcpgit import lean_json
from kcpgit.hosts.event import (
    SYSTEM_DIALECT,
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
    "SessionStart": "",
    "BeforeAgent": "",
    "BeforeTool": "^(run_shell_command|write_file|replace)$",
    "AfterTool": "",
    "AfterAgent": "",
    "SessionEnd": "",
}
"""Each event, with the tools that it is for. PreCompress is of no use: it fires before every request."""

_KINDS = {"SessionStart": "start", "BeforeAgent": "prompt", "AfterAgent": "turn_end", "SessionEnd": "end"}
_FILE_TOOLS = ("read_file", "write_file", "replace")
_RESULT_FRAME = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID: ", "Exit Code: ")


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("BeforeTool", "AfterTool"):
        return _tool_call(event)
    if event.name not in _KINDS:
        return None
    event.kind = _KINDS[event.name]
    event.can_tell = event.kind in ("start", "prompt")
    event.source = first_text(payload, "source", "reason")
    if event.kind == "prompt":
        # Headless, the context that we gave at the start comes back in front of the prompt.
        _, _, typed = text(payload, "prompt").rpartition("</hook_context>")
        event.text = typed.strip()
    else:
        event.text = text(payload, "prompt_response")
    return event


def _tool_call(event: Event) -> Event | None:
    when = "before" if event.name == "BeforeTool" else "after"
    arguments = field(event.payload, "tool_input")
    response = field(event.payload, "tool_response")
    event.can_tell = when == "after"
    if event.tool == "run_shell_command":
        event.kind = f"{when}_shell"
        event.command = text(arguments, "command")
        event.dialect = SYSTEM_DIALECT
        event.cwd = os.path.join(event.cwd, text(arguments, "dir_path"))
        _read_result(event, text(response, "llmContent").splitlines())
    elif event.tool in _FILE_TOOLS and not field(response, "error"):
        event.kind = f"{when}_file"
        read_file_call(event, arguments, "file_path", "old_string", "new_string")
        if event.tool == "write_file":
            event.old = text(response, "returnDisplay", "originalContent") or None
    elif when == "after":
        event.kind = "after_tool"
    else:
        return None
    return event


def _read_result(event: Event, lines: list[str]) -> None:
    """Gemini frames the output, and gives the exit code near the end, only if it is not 0."""
    event.exit_code = 0
    for line in lines[-4:]:
        event.exit_code = number_after("Exit Code: ", line) or event.exit_code
    output = [line for line in lines if not line.startswith(_RESULT_FRAME)]
    event.output = "\n".join(output).removeprefix("Output: ")


def write(event: Event, reply: Reply) -> str:
    if reply.decision:  # Gemini cannot ask on a hook's behalf.
        return lean_json.dumps({"decision": "deny", "reason": reply.reason})
    return specific_output(event, reply)
