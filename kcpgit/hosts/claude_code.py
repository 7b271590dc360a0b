"""Claude Code."""

import os

from kcpgit.hosts.event import KINDS, Event, Reply, field, number_after, read_file_call, specific_output, text, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.install.config_edits import Piece
    from kcpgit.install.target import Target

NAME = "claude-code"
PROGRAM = "claude"
FOLDER = ".claude"
NEXT_STEP = ""
EVENTS = dict.fromkeys(KINDS, "") | {"PreToolUse": "Bash|Write|Edit", "PostToolUse": "*", "PostToolUseFailure": "Bash"}
"""Each event, with the tools that it is for."""

_TOOL_EVENTS = ("PreToolUse", "PostToolUse", "PostToolUseFailure")
_TEXTS = ("error", "prompt", "compact_summary", "last_assistant_message")
_MACHINE_PROMPTS = ("<task-notification>", "<command-name>", "<local-command-")


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in _TOOL_EVENTS:
        return _tool_call(event)
    event.kind = KINDS.get(event.name, "")
    event.can_tell = event.kind in ("start", "prompt", "agent_start")  # Context on Stop would force another turn.
    event.text = ": ".join(filter(None, (text(payload, key) for key in _TEXTS)))
    event.source = text(payload, "source") or text(payload, "trigger") or text(payload, "reason")
    event.env_file = os.environ.get("CLAUDE_ENV_FILE", "")
    if event.kind == "prompt" and event.text.lstrip().startswith(_MACHINE_PROMPTS):
        event.text = ""
    is_summariser = event.kind == "agent_stop" and not event.agent
    return event if event.kind and not is_summariser else None


def _tool_call(event: Event) -> Event | None:
    event.can_tell = True
    when = "before" if event.name == "PreToolUse" else "after"
    if event.tool == "Bash":
        event.kind, event.command = f"{when}_shell", text(event.payload, "tool_input", "command")
        _read_result(event)
    elif event.name == "PostToolUseFailure":
        return None
    elif event.tool in ("Read", "Write", "Edit"):
        event.kind = f"{when}_file"
        read_file_call(event, field(event.payload, "tool_input"), "file_path", "old_string", "new_string")
        if event.tool == "Write":
            event.old = text(event.payload, "tool_response", "originalFile") or None
    elif when == "after":
        event.kind = "after_tool"
    return event if event.kind else None


def _read_result(event: Event) -> None:
    response = field(event.payload, "tool_response")
    if event.name == "PostToolUseFailure":
        error = text(event.payload, "error")
        first_line, _, rest = error.partition("\n")
        event.exit_code = number_after("Exit code ", first_line)
        event.output = error if event.exit_code is None else rest
    elif isinstance(response, dict):
        event.output, event.output_file = text(response, "stdout"), text(response, "persistedOutputPath")
        unfinished = response.get("backgroundTaskId") or response.get("interrupted")
        # Exit 1 from grep, diff or test comes as a success with an interpretation.
        event.exit_code = None if unfinished else int("returnCodeInterpretation" in response)
        event.can_replace = not (unfinished or response.get("isImage"))


def write(event: Event, reply: Reply) -> str:
    if reply.output is None:
        return specific_output(event, reply)
    # With the persisted* keys, the model would be shown a preview in place of the replacement.
    kept = {key: value for key, value in event.payload["tool_response"].items() if not key.startswith("persisted")}
    replacement = {"stderr": "", "interrupted": False, **kept, "stdout": reply.output}
    return specific_output(event, reply, updatedToolOutput=replacement)


def user_folder() -> str:
    return os.environ.get("CLAUDE_CONFIG_DIR") or os.path.expanduser("~/.claude")


def pieces(target: "Target") -> "list[Piece]":
    from pathlib import Path

    from kcpgit.install import config_edits, json_pieces

    folder = target.folder(FOLDER, user_folder())
    settings = folder / ("settings.local.json" if target.scope == "project" else "settings.json")
    # Without a timeout of its own, SessionEnd is cut off after 1.5 seconds.
    hooks = json_pieces.Hooks(settings, EVENTS, {"command": target.hook_command(NAME), "timeout": 30})
    found = [hooks, config_edits.skill(folder / "skills")]
    if target.checkout is None:
        servers = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home(), ".claude.json")
        return [*found, json_pieces.mcp_server(servers, target), config_edits.instructions(folder / "CLAUDE.md")]
    own = target.root / "CLAUDE.md"
    imports_agents_md = own.is_file() and b"@AGENTS.md" in own.read_bytes()
    found.append(config_edits.instructions(target.root / "AGENTS.md" if imports_agents_md else own))
    found.append(json_pieces.mcp_server(target.root / ".mcp.json", target))
    if target.scope == "project":
        found.append(json_pieces.Item("MCP approval", settings, "enabledMcpjsonServers", "kcpgit"))
        found.append(config_edits.ignore_rule(target.checkout, settings))
    return found


def agent_file(name: str, description: str, prompt: str) -> tuple[str, str]:
    return f"{name}.md", f"---\nname: {to_json(name)}\ndescription: {to_json(description)}\n---\n{prompt}"
