"""Index entries from a host's transcript: redacted, and with each tool call joined to its result."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any

from kcpgit.history import capture, changes, failures, prompts
from kcpgit.history.event_log import scrubbed
from kcpgit.history.index.database import HistoryEntry
from kcpgit.hosts.transcripts import Row, Said, ToolCall, ToolResult, TranscriptReader, exit_code_in
from kcpgit.text import both_ends

_MESSAGE_CHARS = 200_000
_TOOL_CHARS = 8000
_OPEN_CALLS = 50
_SHELL_TOOLS = ("bash", "powershell", "shell", "exec_command", "shell_command", "run_shell_command")
_WHOLE_NUMBER = re.compile(r"\A(-?[0-9]{1,10})(?:\.0)?\Z")
_PRIVATE = re.compile("<private", re.IGNORECASE)
_OWN_SEARCH = re.compile(r"history_(?:search|get)$|\bkcpgit history ")


def in_row(reader: TranscriptReader, row: Row, position: int) -> Iterator[HistoryEntry]:
    """The entries of the row that starts at `position`. A row of a strange shape may raise; it is then skipped."""
    for record in reader.records(row, position):
        if isinstance(record, Said):
            yield from _said(reader, record)
        elif isinstance(record, ToolCall):
            yield from _hold_call(reader, record)
        else:
            yield from _finish_call(reader, record)


def unanswered(reader: TranscriptReader) -> list[HistoryEntry]:
    """The calls that have no result yet. Each is replaced when its result is read."""
    return [HistoryEntry(**call) for call in _open_calls(reader).values()]


def _open_calls(reader: TranscriptReader) -> dict[str, Row]:
    """They are part of the reader's state, since a result may come only in a later scan."""
    calls: dict[str, Row] = reader.state.setdefault("calls", {})
    return calls


def _said(reader: TranscriptReader, said: Said) -> Iterator[HistoryEntry]:
    text = prompts.typed(said.text) if said.category == "prompt" else said.text.strip()
    if text:
        yield _entry(reader, said.key, said.category, text=scrubbed(text, _MESSAGE_CHARS))


def _hold_call(reader: TranscriptReader, call: ToolCall) -> Iterator[HistoryEntry]:
    """Keep a call until its result comes. When too many are waiting, the oldest goes without one."""
    arguments = call.arguments if isinstance(call.arguments, dict) else {"input": call.arguments}
    entry = _entry(reader, call.key, tool=str(call.tool), **_call_fields(call.tool, arguments))
    calls = _open_calls(reader)
    calls[str(call.call_id)] = vars(entry)
    if len(calls) > _OPEN_CALLS:
        yield HistoryEntry(**calls.pop(next(iter(calls))))


def _finish_call(reader: TranscriptReader, result: ToolResult) -> Iterator[HistoryEntry]:
    """A command that failed with no exit code never ran: it was refused or interrupted."""
    held = _open_calls(reader).pop(str(result.call_id), None)
    if held is None:
        return
    entry = HistoryEntry(**held)
    output = result.output
    if entry.category == "command" and result.exit_code is not None:
        entry.exit = exit_status(result.exit_code)
    elif entry.category == "command" and not result.failed:
        entry.exit = 0
    elif entry.category == "file_change" and result.failed:
        entry.category = "tool"
    elif entry.category == "file_change":
        output = ""
    if not changes.holds_secrets(entry.path) and not _OWN_SEARCH.search(entry.cmd or entry.tool):
        output = _redacted_ends(output)
        if entry.exit is not None and capture.may_have_failed(entry.cmd, output, entry.exit):
            entry.error = str(failures.event_fields(entry.cmd, output, entry.exit).get("error", ""))
        entry.text = f"{entry.text}\n{output}".strip()
    yield entry


def _entry(reader: TranscriptReader, key: str, category: str, **fields: Any) -> HistoryEntry:
    fields |= reader.origin
    return HistoryEntry(entry_id(f"{reader.host} {key}"), reader.time, category, host=reader.host, **fields)


def entry_id(key: str) -> str:
    return hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=7).hexdigest()


def exit_status(value: object) -> int | None:
    return exit_code_in(_WHOLE_NUMBER, str(value))


def _call_fields(tool: str, arguments: Row) -> Row:
    """A call's category and text. The hosts name the same few arguments in a few ways."""

    def argument(*names: str) -> str:
        for name in names:
            if isinstance(value := arguments.get(name), str):
                return value[:_MESSAGE_CHARS]
        return ""

    words = arguments.get("command")
    cmd = _command_line(words) if isinstance(words, list) else argument("command", "cmd")
    path = argument("file_path", "filePath", "path", "notebook_path")
    patch = argument("patchText", "input") or cmd
    if "*** Begin Patch" in patch and (diffs := changes.split_patch(patch)):
        return _change_fields(next(iter(diffs)), diffs)
    if cmd and str(tool).lower() in _SHELL_TOOLS:
        cmd = scrubbed(cmd)
        return {"category": "command", "cmd": cmd, "text": cmd}
    if path and isinstance(edits := arguments.get("edits"), list):
        hunks = [changes.diff(edit["old_string"], edit["new_string"]) for edit in edits]
        return _change_fields(path, {path: "\n".join(hunks)})
    if path and arguments.keys() & {"content", "new_string", "newString", "new_source"}:
        before = argument("old_string", "oldString")
        after = argument("content", "new_string", "newString", "new_source")
        return _change_fields(path, {path: changes.diff(before, after)})
    values = "\n".join(_strings(arguments))
    return {"category": "tool", "path": scrubbed(path), "text": scrubbed(f"{tool} {values}")}


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        yield from _strings(list(value.values()))
    elif isinstance(value, list):
        for item in value:
            yield from _strings(item)


def _command_line(words: list[str]) -> str:
    match words:
        case [_shell, "-c" | "-lc", line]:
            return line
    return " ".join(words)


def _change_fields(path: str, diffs: dict[str, str]) -> Row:
    lines = []
    for name, diff in diffs.items():
        lines.append(name)
        if not changes.holds_secrets(name):
            lines.append(diff)
    return {"category": "file_change", "path": scrubbed(path), "text": scrubbed("\n".join(lines))}


def _redacted_ends(output: str) -> str:
    """The start and the end of an output, redacted before the middle is cut."""
    if not _PRIVATE.search(output):
        output = both_ends(output, 4 * _TOOL_CHARS)
    output = scrubbed(output, len(output) * 2)
    if len(output) <= _TOOL_CHARS:
        return output
    half = _TOOL_CHARS // 2
    return f"{output[:half]}\n…\n{output[-half:]}"
