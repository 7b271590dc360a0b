"""What every reader shares: the entry, and the pairing of a tool call with its result."""

import hashlib
import os
import re
import stat
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar

from kcpgit.errors import KcpgitError
from kcpgit.history import changes, prompts
from kcpgit.history.event_log import scrubbed
from kcpgit.history.failures import error_line
from kcpgit.memory import dates

Row = dict[str, Any]

MAX_ROW_BYTES = 16 * 1024 * 1024
"""A longer row is skipped, so that memory stays bounded."""
STRANGE_ROW = (ValueError, TypeError, LookupError, AttributeError, OverflowError, RecursionError, KcpgitError)
"""What reading a row of an unknown shape may raise."""

_MESSAGE_CHARS = 200_000
_TOOL_CHARS = 8000
_OPEN_CALLS = 50
_SHELL_TOOLS = ("bash", "shell", "exec_command", "shell_command", "run_shell_command")
_ISO_UTC = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(?:\.\d+)?Z")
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


class Reader:
    """Reads one file, row by row. `state` is plain data that the next scan hands back, to go on from there."""

    host: ClassVar[str] = ""
    shared: ClassVar[bool] = False
    """Whether one file holds the work of many projects."""
    clues: ClassVar[tuple[bytes, ...]] = (b"",)
    """A line with none of these is not worth parsing."""

    def __init__(self, path: str, state: Row) -> None:
        self.path = path
        self.state = state
        self.origin: dict[str, str] = state.setdefault("origin", {})
        """The `Entry` fields that say where the present row comes from: session, parent, root, agent, cwd, branch."""
        self._calls: dict[str, Row] = state.setdefault("calls", {})

    @staticmethod
    def files() -> Iterable[str]:
        raise NotImplementedError

    @staticmethod
    def stamp(path: str) -> tuple[int, ...]:
        """The time of the file's last change, its inode and its size; empty unless it is a regular file."""
        try:
            found = os.stat(path)
        except OSError:
            return ()
        return (found.st_mtime_ns, found.st_ino, found.st_size) if stat.S_ISREG(found.st_mode) else ()

    def wants(self, line: bytes) -> bool:
        return any(clue in line for clue in self.clues)

    def entries(self, row: Row, position: int) -> Iterator[Entry]:
        """The entries of the row that starts at `position`. A row of a strange shape may raise; it is then skipped."""
        raise NotImplementedError

    def unanswered(self) -> list[Entry]:
        """The calls that have no result yet. Each is replaced when its result is read."""
        return [Entry(**call) for call in self._calls.values()]

    def learn(self, **origin: object) -> None:
        self.origin.update({key: value for key, value in origin.items() if value and isinstance(value, str)})

    def at(self, moment: object) -> None:
        """Set the time of the entries that follow. A row without one is as old as the row before it."""
        if moment:
            self.state["ts"] = timestamp(moment)

    def said(self, key: str, category: str, text: str) -> Iterator[Entry]:
        """A prompt or a message. Entries with equal keys are one entry."""
        text = prompts.typed(text) if category == "prompt" else text.strip()
        if text:
            yield self._entry(key, category, text=scrubbed(text, _MESSAGE_CHARS))

    def call(self, key: str, call_id: str, tool: str, arguments: object) -> Iterator[Entry]:
        """Hold a tool call until its result comes."""
        fields = _described(tool, arguments if isinstance(arguments, dict) else {"input": arguments})
        self._calls[str(call_id)] = vars(self._entry(key, tool=str(tool), **fields))
        if len(self._calls) > _OPEN_CALLS:
            yield Entry(**self._calls.pop(next(iter(self._calls))))

    def result(self, call_id: str, output: str, failed: bool = False, exit_code: int | None = None) -> Iterator[Entry]:
        """The finished call. A command that failed with no exit code never ran: it was refused or interrupted."""
        if str(call_id) not in self._calls:
            return
        entry = Entry(**self._calls.pop(str(call_id)))
        if entry.category == "command":
            entry.exit = exit_status(exit_code) if exit_code is not None or failed else 0
        elif entry.category == "file_change":
            entry.category, output = ("tool", output) if failed else (entry.category, "")
        if not changes.holds_secrets(entry.path) and not _OWN_SEARCH.search(entry.cmd or entry.tool):
            output = _ends(output)
            entry.error = error_line(output) if entry.exit else ""
            entry.text = f"{entry.text}\n{output}".strip()
        yield entry

    def _entry(self, key: str, category: str, **fields: Any) -> Entry:
        if "ts" not in self.state:
            self.at(os.path.getmtime(self.path))
        fields |= self.origin
        return Entry(entry_id(f"{self.host} {key}"), self.state["ts"], category, host=self.host, **fields)


def entry_id(key: str) -> str:
    return hashlib.blake2b(key.encode("utf-8", "replace"), digest_size=7).hexdigest()


def timestamp(moment: object) -> str:
    """ISO text, or Unix seconds or milliseconds, in the one form that sorts."""
    usual = _ISO_UTC.fullmatch(str(moment))
    return f"{usual[1]}Z" if usual else dates.parse_date(str(moment))


def text_of(content: object) -> str:
    """The text of a message's content: a string, or a list of blocks of which some hold text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_of, content)))
    if isinstance(content, dict):
        return text_of(content.get("text") or content.get("content"))
    return content if isinstance(content, str) else ""


def exit_status(value: object) -> int | None:
    return exit_code_in(_WHOLE_NUMBER, str(value))


def exit_code_in(pattern: re.Pattern[str], output: str) -> int | None:
    found = pattern.search(output)
    return int(found[1]) if found else None


def home(variable: str, default: str) -> str:
    """A host's own folder."""
    return os.environ.get(variable) or os.path.join(os.path.expanduser("~"), default)


def logs_under(folder: str) -> Iterator[str]:
    for below, _, names in os.walk(folder):
        yield from (os.path.join(below, name) for name in names if name.endswith(".jsonl"))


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
