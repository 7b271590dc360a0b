"""Index entries from event logs: kcpgit's own, and both formats of kcp-commands' `~/.kcp/events.jsonl`."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from kcpgit.history import categories, event_reader
from kcpgit.history.event_log import scrubbed
from kcpgit.history.event_reader import Logged
from kcpgit.history.failures import error_line
from kcpgit.history.index.database import HistoryEntry
from kcpgit.history.index.transcript_entries import entry_id, exit_status
from kcpgit.hosts.transcripts import Row, TranscriptReader, timestamp

_KCP_COMMANDS_KEYS = {
    "session_id": "session",
    "project_dir": "project",
    "command": "cmd",
    "manifest_key": "manifest",
    "manifest_version": "manifest_hash",
    "exit_code_hint": "exit",
}
_KEYS_FOR_STATS = (
    *("manifest", "manifest_hash", "ref", "via"),
    *("original_lines", "filtered_lines", "removed_chars", "chars"),
    *("memories", "why", "about"),
)
_NOT_INDEXED = ("digest", "turn_start", "shell_edits", "relevance", "lesson")
_TEXT_CHARS = 32_000


class EventLogReader(TranscriptReader):
    shared = True

    @staticmethod
    def files() -> Iterable[str]:
        """kcp-commands' logs. kcpgit's own are found from each repository."""
        return sorted(map(str, Path(os.path.expanduser("~"), ".kcp").glob("events*.jsonl")))

    def entries(self, row: Row, position: int) -> Iterator[HistoryEntry]:
        event = event_reader.normalised({_KCP_COMMANDS_KEYS.get(key, key): value for key, value in row.items()})
        if event["category"] in _NOT_INDEXED:
            return
        if event["category"] == "command" and not event.get("cmd"):
            return
        entry = HistoryEntry(
            id=event["id"] or entry_id(f"{position} {row}"),
            ts=timestamp(event["ts"]),
            category=event["category"],
            text=scrubbed(event_reader.text_of(event), _TEXT_CHARS),
            host=event["host"],
            session=event["session"],
            agent=event["agent"],
            cwd=event["project"],
            branch=event.get("branch", ""),
            cmd=scrubbed(event.get("cmd", "")),
            path=scrubbed(event.get("path", "")),
            exit=exit_status(event.get("exit")),
            error=scrubbed(event.get("error", "")),
            event=json.dumps({key: event[key] for key in _KEYS_FOR_STATS if event.get(key)}),
        )
        if entry.category in categories.TOOL_CALLS:
            entry.tool = event_reader.tool_of(event)
        if entry.exit and not entry.error:
            entry.error = error_line(event.get("summary", ""))
        if subagent := _subagent_id(event):
            entry.session = subagent
            entry.parent = entry.root = event["session"]
        yield entry


def _subagent_id(event: Logged) -> str:
    """Kimi Code's hooks know a subagent only by its name, which cannot stand for a session."""
    id: str = event.get("agent_id", "")
    return "" if id == event["agent"] else id
