"""What an agent said as it worked, from the end of its transcript. No hook reports that."""

import contextlib
import os
from collections.abc import Iterator
from dataclasses import dataclass, field

from kcpgit import hosts
from kcpgit.history.index.database import HistoryEntry
from kcpgit.history.index.transcript_entries import in_row
from kcpgit.hosts.transcripts import STRANGE_ROW, TranscriptReader, parse_row

_TAIL_BYTES = 4 * 1024 * 1024


@dataclass
class TranscribedTurn:
    messages: list[str] = field(default_factory=list)
    said_before_edit: dict[str, str] = field(default_factory=dict)
    """For each edited file, by the path that the agent gave, what it said just before the first edit."""

    def said_before_editing(self, path: str) -> str | None:
        """None if this turn did not edit that file of the project."""
        for given, said in self.said_before_edit.items():
            if f"/{given}".replace("\\", "/").endswith(f"/{path}"):
                return said
        return None


def read(host: str, transcript: str) -> list[TranscribedTurn]:
    reader = hosts.readers().get(host)
    if reader is None or not os.path.isfile(transcript):
        return []
    turns = [TranscribedTurn()]
    just_said = ""
    for entry in _last_entries(reader(transcript, {})):
        if entry.category == "prompt":
            turns.append(TranscribedTurn())
            just_said = ""
        elif entry.category == "message":
            turns[-1].messages.append(entry.text)
            just_said = entry.text
        elif entry.category == "command":
            just_said = ""
        elif entry.category == "file_change":
            turns[-1].said_before_edit.setdefault(entry.path, just_said)
    return turns


def _last_entries(reader: TranscriptReader) -> Iterator[HistoryEntry]:
    with contextlib.suppress(OSError), open(reader.path, "rb") as file:
        file.seek(max(0, os.path.getsize(reader.path) - _TAIL_BYTES))
        for position, line in enumerate(file):
            if reader.wants(line) and (row := parse_row(line)):
                with contextlib.suppress(*STRANGE_ROW):
                    yield from in_row(reader, row, position)
