"""Codex. Its hooks get no exit code, and replacing a command's output would erase the one that the model sees."""

import os

from kcpgit.hosts.event import KINDS, Event, Reply, specific_output, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.install.config_edits import Piece
    from kcpgit.install.target import Target

NAME = PROGRAM = "codex"
FOLDER = ".codex"
NEXT_STEP = "Codex silently skips hooks until you approve them: trust this folder, then review them with /hooks."
EVENTS = {name: "" for name in KINDS if name != "StopFailure"} | {"PreToolUse": "Bash|apply_patch", "PostToolUse": ""}
"""Each event, with the tools that it is for."""

_TRANSCRIPT_TAIL = 256 * 1024


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("PreToolUse", "PostToolUse"):
        return _tool_call(event)
    event.kind = KINDS.get(event.name, "")
    event.can_tell = event.kind in ("start", "prompt", "agent_start")
    event.text = text(payload, "prompt") or text(payload, "last_assistant_message")
    event.source = text(payload, "source") or text(payload, "trigger") or text(payload, "reason")
    return event if event.kind else None


def _tool_call(event: Event) -> Event | None:
    event.can_tell = True
    when = "before" if event.name == "PreToolUse" else "after"
    if event.tool == "Bash":
        event.kind, event.command = f"{when}_shell", text(event.payload, "tool_input", "command")
        event.output = text(event.payload, "tool_response")
        event.exit_code = _exit_code(event) if when == "after" else None
    elif event.tool == "apply_patch":
        event.kind, event.patch = f"{when}_file", text(event.payload, "tool_input", "command")
    elif when == "after":
        event.kind = "after_tool"
    return event if event.kind else None


def _exit_code(event: Event) -> int | None:
    """From the transcript's record of this call, if Codex has written it yet."""
    try:
        with open(event.transcript, "rb") as transcript:
            transcript.seek(max(0, os.fstat(transcript.fileno()).st_size - _TRANSCRIPT_TAIL))
            rows = transcript.read().splitlines()
    except OSError:
        return None
    call = f'"{text(event.payload, "tool_use_id")}"'.encode()
    codes = [row.partition(b'"exit_code":')[2].partition(b",")[0] for row in rows if call in row]
    return next((int(code) for code in codes if code.isdigit()), None)


def write(event: Event, reply: Reply) -> str:
    if reply.decision:  # Codex cannot ask on a hook's behalf.
        return specific_output(event, Reply(decision="deny", reason=reply.reason))
    return specific_output(event, reply)


def user_folder() -> str:
    return os.environ.get("CODEX_HOME") or os.path.expanduser("~/.codex")


def pieces(target: "Target") -> "list[Piece]":
    from kcpgit.install import config_edits, json_pieces, toml_pieces

    folder = target.folder(FOLDER, user_folder())
    program, *arguments = target.mcp_argv()
    # Without this mode, `codex exec` cancels every call to the server.
    server = {"command": program, "args": arguments, "default_tools_approval_mode": "approve"}
    return [
        json_pieces.Hooks(folder / "hooks.json", EVENTS, {"command": target.hook_command(NAME)}),
        toml_pieces.Server(folder / "config.toml", server),
        config_edits.skill(target.root / ".agents" / "skills"),
        config_edits.instructions(target.folder(".", user_folder()) / "AGENTS.md"),
    ]


def agent_file(name: str, description: str, prompt: str) -> tuple[str, str]:
    import tomlkit

    instructions = tomlkit.string(f"\n{prompt}", multiline=True)
    fields = {"name": name, "description": description, "developer_instructions": instructions}
    return f"{name}.toml", tomlkit.dumps(fields)
