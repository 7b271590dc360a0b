"""What a host reports and what kcpgit answers, in terms that belong to no host. Built-in modules only."""

import os

from kcpgit import lean_json
from kcpgit.places import os_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CONTEXT_CAP = 10_000
"""Characters. Beyond this Claude Code shows the model only a preview; the other hosts are held to it too."""

PROBE = "kcpgit_probe"
"""`doctor` sends a payload with this key. A hook that works answers with the same word, and does nothing else."""

POSIX = "posix"
POWERSHELL = "powershell"
SYSTEM_DIALECT = POWERSHELL if os.name == "nt" else POSIX
"""For a host whose one shell tool is PowerShell on Windows."""

KINDS = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SubagentStart": "agent_start",
    "SubagentStop": "agent_stop",
    "PostCompact": "compacted",
    "Stop": "turn_end",
    "StopFailure": "turn_failed",
    "SessionEnd": "end",
}
"""The events other than tool calls, by the names that Claude Code, Kimi Code and Codex share."""


class Event:
    """One report from a host. Its `kind` decides which of the other fields are set.

    start         source (startup, resume, clear, compact or fork), env_file
    agent_start   text (the task)
    prompt        text
    before_shell  command, dialect
    after_shell   command, dialect, output or output_file, exit_code, can_replace
    before_file   path; for a write also old and new, or patch
    after_file    the same
    before_mcp    tool (one of ours, by its bare name), arguments, mcp_call_id
    after_tool    tool
    compacted     text (the summary), source
    turn_end      text (the closing message), is_last
    turn_failed   text (the error), is_last
    agent_stop    text (the report)
    end           source (the reason)
    """

    def __init__(self, name: str, payload: "dict[str, Any]") -> None:
        self.kind = ""
        self.name = name
        """The host's own name for the event."""
        self.payload = payload
        self.session = text(payload, "session_id")
        """The main session, also inside a subagent."""
        self.cwd = os_path(text(payload, "cwd"))
        self.agent = text(payload, "agent_type")
        self.agent_id = text(payload, "agent_id")
        """Set only inside a subagent."""
        self.transcript = os_path(text(payload, "transcript_path"))
        self.tool = text(payload, "tool_name")
        self.is_planning = text(payload, "permission_mode") == "plan"
        """The agent may not write for now."""
        self.text = ""
        self.source = ""
        self.env_file = ""
        """A file that the host's shell reads before each command."""
        self.command = ""
        self.dialect = POSIX
        """The language of the command: POSIX or POWERSHELL."""
        self.output = ""
        self.output_file = ""
        """Where the whole output is, if the host has cut it."""
        self.path = ""
        self.patch = ""
        self.old: str | None = None
        """The text that an edit replaces; None when the whole file is written."""
        self.new: str | None = None
        self.arguments: object = None
        self.mcp_call_id = ""
        """The id that the host also sends to the MCP server."""
        self.exit_code: int | None = None
        self.can_tell = False
        """Whether context in the reply reaches the model. If not, it waits for an event where it does."""
        self.can_replace = False
        self.opens_context = False
        """The host takes no context at a start, so it goes with the first prompt, and the first after a compaction."""
        self.has_no_restart = False
        """For a compaction: no start follows, so the context goes with the next event that can carry it."""
        self.call_id = ""
        """Set where the same call may be reported twice."""
        self.missed: list[Event] = []
        """Earlier calls whose hooks the host may have cut off."""
        self.is_last = False
        """For a turn: the host may exit now without sending its end event."""


class Reply:
    def __init__(self, context: str = "", *, decision: str = "", reason: str = "", output: str | None = None) -> None:
        self.context = context
        self.decision = decision
        """`deny`, `ask` or nothing: a hook never approves."""
        self.reason = reason
        self.output = output
        """A shorter text to stand for a command's output."""


def field(value: object, *keys: str) -> object:
    """The value under these nested keys, or None."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def text(value: object, *keys: str) -> str:
    found = field(value, *keys)
    return found if isinstance(found, str) else ""


def first_text(value: object, *keys: str) -> str:
    """The text under the first of these keys that has any."""
    for key in keys:
        if found := text(value, key):
            return found
    return ""


def number_after(label: str, line: str) -> int | None:
    """The whole number that makes up the rest of `line`, if it starts with `label`."""
    digits = line.removeprefix(label).rstrip(". \r")
    if line.startswith(label) and digits.removeprefix("-").isdecimal():
        return int(digits)
    return None


def read_file_call(event: Event, arguments: object, path: str, old: str, new: str) -> None:
    """Fill in a read, a write or an edit, from a tool's arguments and this host's names for them."""
    event.path = text(arguments, path)
    if isinstance(field(arguments, new), str):
        event.old, event.new = text(arguments, old), text(arguments, new)
    elif isinstance(field(arguments, "content"), str):
        event.new = text(arguments, "content")


def specific_output(event: Event, reply: Reply, **extra: object) -> str:
    """A reply in the form that Claude Code brought in and other hosts took up."""
    if reply.decision:
        extra |= {"permissionDecision": reply.decision, "permissionDecisionReason": reply.reason}
    if reply.context:
        extra["additionalContext"] = reply.context
    if not extra:
        return ""
    return lean_json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **extra}})
