"""OpenCode has no command hooks, so our plugin (templates/hosts/opencode-plugin.js) passes its events on.

In either version of OpenCode, a payload is `{hook, input, output}` in the words of OpenCode 1, with what the plugin
knows beside them: `cwd`, `session_id` (the main session), `agent_type`, `agent_id` (a subagent's own session) and
`text`. The plugin of release 0.1 sends OpenCode's events whole, under `input.event`.
"""

import os

from kcpgit import lean_json
from kcpgit.hosts.event import SYSTEM_DIALECT, Event, Reply, field, read_file_call, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

EVENTS = {
    "session.start": "start",
    "chat.message": "prompt",
    "tool.execute.before": "before",
    "tool.execute.after": "after",
    "session.compacted": "compacted",
    "session.idle": "turn_end",
    "session.error": "turn_failed",
    "dispose": "end",
}

_IN_SUBAGENT = {"start": "agent_start", "turn_end": "agent_stop"}
_SHELL_TOOLS = ("bash", "shell")
_FILE_TOOLS = ("read", "write", "edit", "apply_patch", "patch")


def read(payload: "dict[str, Any]") -> Event | None:
    whole = field(payload, "input", "event")
    event = Event(text(whole, "type") or text(payload, "hook"), payload)
    event.session = event.session or text(payload, "input", "sessionID") or text(whole, "properties", "sessionID")
    if event.name not in EVENTS:
        return None
    event.kind = EVENTS[event.name]
    if event.kind in ("before", "after"):
        return _tool_call(event)
    event.can_tell = event.kind in ("start", "prompt")
    event.text = text(payload, "text") or text(whole, "properties", "error", "data", "message")
    event.source = text(payload, "source")
    if event.kind == "prompt":
        typed = [text(part, "text") for part in payload["output"]["parts"] if not field(part, "synthetic")]
        event.text = "\n".join(typed).strip('"')  # `opencode run` puts its prompt in quotes.
    if event.agent_id:
        event.kind = _IN_SUBAGENT.get(event.kind, event.kind)
    return event


def _tool_call(event: Event) -> Event | None:
    when, payload = event.kind, event.payload
    arguments = field(payload, "output" if when == "before" else "input", "args")
    event.tool = text(payload, "input", "tool")
    event.can_tell = when == "after" and isinstance(field(payload, "output", "output"), str)
    if event.tool in _SHELL_TOOLS:
        event.kind = f"{when}_shell"
        event.command = text(arguments, "command")
        event.dialect = SYSTEM_DIALECT
        event.cwd = os.path.join(event.cwd, text(arguments, "workdir"))
        _read_result(event, field(payload, "output"))
    elif event.tool in _FILE_TOOLS:
        event.kind = f"{when}_file"
        event.patch = text(arguments, "patchText")
        read_file_call(event, arguments, "filePath", "oldString", "newString")
        event.path = event.path or text(arguments, "path")
    elif when == "after":
        event.kind = "after_tool"
    else:
        return None
    return event


def _read_result(event: Event, result: object) -> None:
    event.output = text(result, "output")
    event.output_file = text(result, "metadata", "outputPath")
    code = field(result, "metadata", "exit")
    if isinstance(code, int):  # There is none after a timeout.
        event.exit_code = code
        event.can_replace = True


def write(event: Event, reply: Reply) -> str:
    answer = {"deny": reply.reason, "context": reply.context, "output": reply.output}
    given = {key: value for key, value in answer.items() if value}
    return lean_json.dumps(given) if given else ""
