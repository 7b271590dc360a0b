"""OpenCode. It has no command hooks, so our plugin (templates/hosts/opencode-plugin.js) passes its events on.

A payload is `{hook, input, output}` as the plugin was called, with what the plugin knows beside them: `cwd`,
`session_id` (the main session), `agent_type`, `agent_id` (a subagent's own session) and `text`.
"""

import os

from kcpgit import lean_json
from kcpgit.hosts.event import Event, Reply, field, read_file_call, text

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


def read(payload: "dict[str, Any]") -> Event | None:
    happening = field(payload, "input", "event")
    event = Event(text(happening, "type") or text(payload, "hook"), payload)
    event.session = event.session or text(payload, "input", "sessionID") or text(happening, "properties", "sessionID")
    event.kind = EVENTS.get(event.name, "")
    if event.kind in ("before", "after"):
        return _tool_call(event)
    event.can_tell = event.kind in ("start", "prompt")
    event.text = text(payload, "text") or text(happening, "properties", "error", "data", "message")
    event.source = text(payload, "source")
    if event.kind == "prompt":
        parts = payload["output"]["parts"]
        event.text = "\n".join(text(part, "text") for part in parts if not field(part, "synthetic")).strip('"')
    if event.agent_id:
        event.kind = _IN_SUBAGENT.get(event.kind, event.kind)
    return event if event.kind else None


def _tool_call(event: Event) -> Event | None:
    when, payload = event.kind, event.payload
    arguments = field(payload, "output" if when == "before" else "input", "args")
    event.tool = text(payload, "input", "tool")
    event.can_tell = when == "after" and isinstance(field(payload, "output", "output"), str)
    if event.tool == "bash":
        event.kind, event.command = f"{when}_shell", text(arguments, "command")
        event.cwd = os.path.join(event.cwd, text(arguments, "workdir"))
        event.output = text(payload, "output", "output")
        event.output_file = text(payload, "output", "metadata", "outputPath")
        code = field(payload, "output", "metadata", "exit")
        event.exit_code = code if isinstance(code, int) else None
        event.can_replace = event.exit_code is not None
    elif event.tool in ("read", "write", "edit", "apply_patch"):
        event.kind, event.patch = f"{when}_file", text(arguments, "patchText")
        read_file_call(event, arguments, "filePath", "oldString", "newString")
    else:
        event.kind = "after_tool"
    return None if (when, event.kind) == ("before", "after_tool") else event


def write(event: Event, reply: Reply) -> str:
    answer = {"deny": reply.reason, "context": reply.context, "output": reply.output}
    given = {key: value for key, value in answer.items() if value}
    return lean_json.dumps(given) if given else ""
