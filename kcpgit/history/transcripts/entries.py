"""Turning what a host's reader finds into entries of the history index: redacted, and each call with its result."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from kcpgit.history import changes, prompts
from kcpgit.history.event_log import scrubbed
from kcpgit.history.failures import error_line
from kcpgit.hosts.transcripts import Reader, Row, Said, ToolCall, ToolResult, exit_code_in

_MESSAGE_CHARS = 200_000
_TOOL_CHARS = 8000
_OPEN_CALLS = 50
_SHELL_TOOLS = ("bash", "shell", "exec_command", "shell_command", "run_shell_command")
_WHOLE_NUMBER = re.compile(r"\A(-?[0-9]{1,10})(?:\.0)?\Z")
_PRIVATE = re.compile("<private", re.IGNORECASE)
_OWN_SEARCH = re.compile(r"history_(?:search|get)$|\bkcpgit history ")


@dataclass
class Entry:
    """One thing that was said or done. Its text is redacted."""

    id: str
    ts: str
    category: str
    text: str = ""
    host: str = ""
    session: str = ""
    parent: str = ""
    """For a subagent, the session that started it."""
    root: str = ""
    """For a subagent, the main session at the top."""
    agent: str = ""
    cwd: str = ""
    branch: str = ""
    tool: str = ""
    cmd: str = ""
    path: str = ""
    exit: int | None = None
    error: str = ""
    event: str = ""
    """For an entry from an event log, the event's other keys as JSON."""


def in_row(reader: Reader, row: Row, position: int) -> Iterator[Entry]:
    """The entries of the row that starts at `position`. A row of a strange shape may raise; it is then skipped."""
    for record in reader.records(row, position):
        if isinstance(record, Said):
            yield from _said(reader, record)
        elif isinstance(record, ToolCall):
            yield from _hold_call(reader, record)
        else:
            yield from _finish_call(reader, record)


def unanswered(reader: Reader) -> list[Entry]:
    """The calls that have no result yet. Each is replaced when its result is read."""
    return [Entry(**call) for call in _open_calls(reader).values()]


def _open_calls(reader: Reader) -> dict[str, Row]:
    """They are part of the reader's state, since a result may come only in a later scan."""
    calls: dict[str, Row] = reader.state.setdefault("calls", {})
    return calls


def _said(reader: Reader, said: Said) -> Iterator[Entry]:
    text = prompts.typed(said.text) if said.category == "prompt" else said.text.strip()
    if text:
        yield _entry(reader, said.key, said.category, text=scrubbed(text, _MESSAGE_CHARS))


def _hold_call(reader: Reader, call: ToolCall) -> Iterator[Entry]:
    """Keep a call until its result comes. When too many are waiting, the oldest goes without one."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}
    entry = _entry(reader, call.key, tool=str(call.tool), **_described(call.tool, arguments))
    calls = _open_calls(reader)
    calls[str(call.call_id)] = vars(entry)
    if len(calls) > _OPEN_CALLS:
        yield Entry(**calls.pop(next(iter(calls))))


def _finish_call(reader: Reader, result: ToolResult) -> Iterator[Entry]:
    """A command that failed with no exit code never ran: it was refused or interrupted."""
    held = _open_calls(reader).pop(str(result.call_id), None)
    if held is None:
        return
    entry, output = Entry(**held), result.output
    if entry.category == "command":
        entry.exit = exit_status(result.exit_code) if result.exit_code is not None or result.failed else 0
    elif entry.category == "file_change" and result.failed:
        entry.category = "tool"
    elif entry.category == "file_change":
        output = ""
    if not changes.holds_secrets(entry.path) and not _OWN_SEARCH.search(entry.cmd or entry.tool):
        output = _ends(output)
        entry.error = error_line(output) if entry.exit else ""
        entry.text = f"{entry.text}\n{output}".strip()
    yield entry


def _entry(reader: Reader, key: str, category: str, **fields: Any) -> Entry:
    fields |= reader.origin
    return Entry(entry_id(f"{reader.host} {key}"), reader.time, category, host=reader.host, **fields)


def entry_id(key: str) -> str:
    return hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=7).hexdigest()


def exit_status(value: object) -> int | None:
    return exit_code_in(_WHOLE_NUMBER, str(value))


def _described(tool: str, arguments: Row) -> Row:
    """A call's category and text. The hosts name the same few arguments in a few ways."""

    def argument(*names: str) -> str:
        return next((value[:_MESSAGE_CHARS] for name in names if isinstance(value := arguments.get(name), str)), "")

    words = arguments.get("command")
    cmd = _joined(words) if isinstance(words, list) else argument("command", "cmd")
    path = argument("file_path", "filePath", "path", "notebook_path")
    patch = argument("patchText", "input") or cmd
    if "*** Begin Patch" in patch and (diffs := changes.split_patch(patch)):
        return _change(next(iter(diffs)), diffs)
    if cmd and str(tool).lower() in _SHELL_TOOLS:
        cmd = scrubbed(cmd)
        return {"category": "command", "cmd": cmd, "text": cmd}
    if path and isinstance(edits := arguments.get("edits"), list):
        return _change(path, {path: "\n".join(changes.diff(edit["old_string"], edit["new_string"]) for edit in edits)})
    if path and arguments.keys() & {"content", "new_string", "newString", "new_source"}:
        before, after = (
            argument("old_string", "oldString"),
            argument("content", "new_string", "newString", "new_source"),
        )
        return _change(path, {path: changes.diff(before, after)})
    values = "\n".join(_strings(arguments))
    return {"category": "tool", "path": scrubbed(path), "text": scrubbed(f"{tool} {values}")}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _strings(item)


def _joined(words: list[str]) -> str:
    return words[2] if len(words) == 3 and words[1] in ("-c", "-lc") else " ".join(words)


def _change(path: str, diffs: dict[str, str]) -> Row:
    text = "\n".join(name if changes.holds_secrets(name) else f"{name}\n{diff}" for name, diff in diffs.items())
    return {"category": "file_change", "path": scrubbed(path), "text": scrubbed(text)}


def _ends(output: str) -> str:
    """The start and the end of an output, redacted before the middle is cut."""
    if len(output) > 8 * _TOOL_CHARS and not _PRIVATE.search(output):
        output = f"{output[: 4 * _TOOL_CHARS]}\n{output[-4 * _TOOL_CHARS :]}"
    output = scrubbed(output, len(output) * 2)
    half = _TOOL_CHARS // 2
    return output if len(output) <= _TOOL_CHARS else f"{output[:half]}\n…\n{output[-half:]}"
