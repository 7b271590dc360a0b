"""Event logs: kcpgit's own, and both formats of kcp-commands' `~/.kcp/events.jsonl`."""

import json
import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from kcpgit.history import event_reader
from kcpgit.history.event_log import scrubbed
from kcpgit.history.failures import error_line
from kcpgit.history.transcripts.entries import Entry, entry_id, exit_status
from kcpgit.hosts.transcripts import Reader, Row, timestamp

_KCP_NAMES = {
    "session_id": "session",
    "project_dir": "project",
    "command": "cmd",
    "manifest_key": "manifest",
    "manifest_version": "manifest_hash",
    "exit_code_hint": "exit",
}
_COUNTED = ("manifest", "manifest_hash", "ref", "via", "original_lines", "filtered_lines", "removed_chars", "chars")


class EventLog(Reader):
    shared = True

    @staticmethod
    def files() -> Iterable[str]:
        """kcp-commands' log. kcpgit's own are found from each repository."""
        return sorted(map(str, Path(os.path.expanduser("~"), ".kcp").glob("events*.jsonl")))

    def entries(self, row: Row, position: int) -> Iterator[Entry]:
        event = event_reader.checked({_KCP_NAMES.get(key, key): value for key, value in row.items()})
        if event["category"] == "digest" or (event["category"] == "command" and not event.get("cmd")):
            return
        code = exit_status(event.get("exit"))
        # Kimi Code's hooks know a subagent only by its name, which cannot stand for a session.
        subagent = "" if event.get("agent_id") == event["agent"] else event.get("agent_id", "")
        yield Entry(
            id=event["id"] or entry_id(f"{position} {row}"),
            ts=timestamp(event["ts"]),
            category=event["category"],
            text=scrubbed(event_reader.text_of(event), 32_000),
            host=event["host"],
            session=subagent or event["session"],
            parent=subagent and event["session"],
            root=subagent and event["session"],
            agent=event["agent"],
            cwd=event["project"],
            branch=event.get("branch", ""),
            tool=event_reader.tool_of(event) if event["category"] in event_reader.CALL_CATEGORIES else "",
            cmd=scrubbed(event.get("cmd", "")),
            path=scrubbed(event.get("path", "")),
            exit=code,
            error=scrubbed(event.get("error", "")) or (error_line(event.get("summary", "")) if code else ""),
            event=json.dumps({key: event[key] for key in _COUNTED if event.get(key)}),
        )
