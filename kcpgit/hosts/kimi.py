"""Kimi Code. Its hooks can block a call, and can add text only to a prompt."""

import os

from kcpgit.hosts.event import KINDS, Event, Reply, field, number_after, read_file_call, specific_output, text, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.install.config_edits import Piece
    from kcpgit.install.target import Target

NAME = PROGRAM = "kimi"
FOLDER = ".kimi-code"
NEXT_STEP = ""
EVENTS = dict.fromkeys(KINDS, "") | {
    "PreToolUse": "^(Bash|Write|Edit)$",
    "PostToolUse": "",
    "PostToolUseFailure": "^Bash$",
}
"""Each event, with the tools that it is for."""


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("PreToolUse", "PostToolUse", "PostToolUseFailure"):
        return _tool_call(event)
    event.kind = KINDS.get(event.name, "")
    event.agent = event.agent_id = text(payload, "agent_name")
    event.source = text(payload, "source") or text(payload, "trigger") or text(payload, "reason")
    event.text = text(payload, "prompt") or text(payload, "response") or text(payload, "error_message")
    event.opens_context = True
    if event.kind == "prompt":
        event.text = event.text or "\n".join(text(part, "text") for part in payload["prompt"])
        event.can_tell = True
        names = [text(row, "profileName") for row in _transcript(event.session, '"profile.bind"')]
        event.agent = names[-1] if names and names[-1] != "agent" else ""
    elif event.kind in ("turn_end", "turn_failed"):
        _read_turn(event)
        event.is_last = "session_title" not in payload  # Only the TUI has titles, and only it sends SessionEnd.
    return event if event.kind else None


def _tool_call(event: Event) -> Event | None:
    when = "before" if event.name == "PreToolUse" else "after"
    error = text(event.payload, "error", "message")
    event.call_id = text(event.payload, "tool_call_id") if when == "after" else ""
    if event.tool == "Bash":
        event.kind, event.command = f"{when}_shell", text(event.payload, "tool_input", "command")
        event.output, event.exit_code = text(event.payload, "tool_output"), 0
        if event.name == "PostToolUseFailure":
            event.output, _, last_line = error.rpartition("\n")
            event.exit_code = number_after("Command failed with exit code: ", last_line)
        return None if event.exit_code is None else event  # A call that was blocked never ran.
    if event.tool in ("Read", "Write", "Edit"):
        event.kind = f"{when}_file"
        read_file_call(event, field(event.payload, "tool_input"), "path", "old_string", "new_string")
    elif when == "after":
        event.kind = "after_tool"
    return event if event.kind and not error else None


def _read_turn(event: Event) -> None:
    """Stop has no closing message, and Kimi drops the tool hooks that are still due. The transcript has both."""
    steps: list[object] = []
    for row in _transcript(event.session, '"turn.prompt"', '"context.append_loop_event"'):
        steps = [] if text(row, "type") == "turn.prompt" else [*steps, field(row, "event")]
    event.text = event.text or next(filter(None, (text(step, "part", "text") for step in reversed(steps))), "")
    results = {text(step, "toolCallId"): field(step, "result") for step in steps if text(step, "type") == "tool.result"}
    for step in steps:
        if text(step, "type") == "tool.call" and (result := results.get(text(step, "toolCallId"))):
            call = {"tool_name": text(step, "name"), "tool_input": field(step, "args")}
            call |= {"tool_call_id": text(step, "toolCallId"), "tool_output": text(result, "output")}
            call |= {"error": {"message": text(result, "output")}} if field(result, "isError") else {}
            name = "PostToolUseFailure" if "error" in call else "PostToolUse"
            event.missed += filter(None, [_tool_call(Event(name, event.payload | call))])


def _transcript(session: str, *wanted: str) -> list[object]:
    """The main agent's rows that hold one of these texts."""
    folders = [text(row, "sessionDir") for row in _rows(os.path.join(user_folder(), "session_index.jsonl"), session)]
    return _rows(os.path.join(folders[-1], "agents", "main", "wire.jsonl"), *wanted) if folders else []


def _rows(path: str, *wanted: str) -> list[object]:
    import contextlib
    import json

    rows = []
    with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as lines:
        for line in lines:
            if any(word and word in line for word in wanted):
                with contextlib.suppress(ValueError):
                    rows.append(json.loads(line))
    return rows


def write(event: Event, reply: Reply) -> str:
    if reply.decision:  # Kimi cannot ask on a hook's behalf.
        return specific_output(event, Reply(decision="deny", reason=reply.reason))
    return to_json({"message": reply.context}) if reply.context else ""


def user_folder() -> str:
    return os.environ.get("KIMI_CODE_HOME") or os.path.expanduser("~/.kimi-code")


def pieces(target: "Target") -> "list[Piece]":
    """Kimi takes hooks only from the user's config, so one set serves all the projects in a list beside it."""
    from pathlib import Path

    from kcpgit.install import config_edits, json_pieces, toml_pieces
    from kcpgit.install.target import Target

    home, user = Path(user_folder()), Target("user")
    listed = config_edits.Line(
        config_edits.PROJECT_LIST, home / "kcpgit-projects", target.checkout.common_dir if target.checkout else "*"
    )
    command = user.hook_command(NAME, "--only-in", str(listed.path))
    shared = [toml_pieces.Hooks(home / "config.toml", EVENTS, command), json_pieces.mcp_server(home / "mcp.json", user)]
    for piece in shared:
        piece.is_shared = bool(listed.removed(config_edits.read(listed.path).text).strip())
    rules = config_edits.instructions(target.folder(".", user_folder()) / "AGENTS.md")
    return [*shared, listed, config_edits.skill(target.root / ".agents" / "skills"), rules]


def agent_file(name: str, description: str, prompt: str) -> tuple[str, str]:
    header = f"---\nname: {to_json(name)}\ndescription: {to_json(description)}\n---\n"
    return f"{name}.md", header + "${base_prompt}\n\n" + prompt
