"""Gemini CLI. It would show a replaced output as an error, so output passes whole."""

import os

from kcpgit.hosts.event import Event, Reply, field, number_after, read_file_call, specific_output, text, to_json

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from kcpgit.install.config_edits import Piece
    from kcpgit.install.target import Target

NAME = PROGRAM = "gemini"
FOLDER = ".gemini"
NEXT_STEP = "Gemini loads a project's hooks and MCP servers only in a folder that you have trusted."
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
_RESULT_FRAME = ("<untrusted_context>", "</untrusted_context>", "Process Group PGID: ", "Exit Code: ")


def read(payload: "dict[str, Any]") -> Event | None:
    event = Event(text(payload, "hook_event_name"), payload)
    if event.name in ("BeforeTool", "AfterTool"):
        return _tool_call(event)
    event.kind = _KINDS.get(event.name, "")
    event.can_tell = event.kind in ("start", "prompt")
    event.source = text(payload, "source") or text(payload, "reason")
    # Headless, the context that we gave at the start comes back in front of the prompt.
    prompt = text(payload, "prompt").rpartition("</hook_context>")[2].strip()
    event.text = prompt if event.kind == "prompt" else text(payload, "prompt_response")
    return event if event.kind else None


def _tool_call(event: Event) -> Event | None:
    when = "before" if event.name == "BeforeTool" else "after"
    arguments = field(event.payload, "tool_input")
    event.can_tell = when == "after"
    if event.tool == "run_shell_command":
        event.kind, event.command = f"{when}_shell", text(arguments, "command")
        event.cwd = os.path.join(event.cwd, text(arguments, "dir_path"))
        lines = text(event.payload, "tool_response", "llmContent").splitlines()
        event.exit_code = next(filter(None, (number_after("Exit Code: ", line) for line in lines[-4:])), 0)
        event.output = "\n".join(line for line in lines if not line.startswith(_RESULT_FRAME)).removeprefix("Output: ")
    elif event.tool in ("read_file", "write_file", "replace") and not field(event.payload, "tool_response", "error"):
        event.kind = f"{when}_file"
        read_file_call(event, arguments, "file_path", "old_string", "new_string")
        if event.tool == "write_file":
            event.old = text(event.payload, "tool_response", "returnDisplay", "originalContent") or None
    elif when == "after":
        event.kind = "after_tool"
    return event if event.kind else None


def write(event: Event, reply: Reply) -> str:
    return to_json({"decision": "deny", "reason": reply.reason}) if reply.decision else specific_output(event, reply)


def user_folder() -> str:
    return os.path.join(os.environ.get("GEMINI_CLI_HOME") or os.path.expanduser("~"), FOLDER)


def pieces(target: "Target") -> "list[Piece]":
    from kcpgit.install import config_edits, json_pieces

    settings = target.folder(FOLDER, user_folder()) / "settings.json"
    return [
        json_pieces.Hooks(settings, EVENTS, {"name": "kcpgit", "command": target.hook_command(NAME)}),
        json_pieces.mcp_server(settings, target),
        config_edits.skill(target.root / ".agents" / "skills"),
        config_edits.instructions(target.folder(".", user_folder()) / "GEMINI.md"),
    ]


def agent_file(name: str, description: str, prompt: str) -> tuple[str, str]:
    slug = "".join(
        letter if (letter.isascii() and letter.isalnum()) or letter == "_" else "-" for letter in name.lower()
    )
    return f"{name}.md", f"---\nname: {to_json(slug)}\ndescription: {to_json(description)}\n---\n{prompt}"
