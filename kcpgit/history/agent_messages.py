"""What an agent said as it worked, from the end of its transcript. No hook reports that, and a digest needs it."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit import hosts
from kcpgit.history.index.database import Entry
from kcpgit.history.index.transcript_entries import in_row
from kcpgit.hosts.transcripts import STRANGE_ROW, Reader, parse_row

_TAIL_BYTES = 4 * 1024 * 1024


class Remarks(NamedTuple):
    closing: str
    before_edit: dict[str, str]
    """For each file, by the path that the agent gave, what it said just before it first changed it."""


def read(host: str, transcript: str) -> Remarks:
    closing, said, before_edit = "", "", dict[str, str]()
    kind = hosts.readers().get(host)
    for entry in _last_entries(kind(transcript, {})) if kind and os.path.isfile(transcript) else ():
        if entry.category == "message":
            closing = said = entry.text
        elif entry.category in ("prompt", "command"):
            said = ""
        elif entry.category == "file_change" and said:
            before_edit.setdefault(entry.path, said)
    return Remarks(closing, before_edit)


def _last_entries(reader: Reader) -> Iterator[Entry]:
    with contextlib.suppress(OSError), open(reader.path, "rb") as file:
        file.seek(max(0, os.path.getsize(reader.path) - _TAIL_BYTES))
        for position, line in enumerate(file):
            if reader.wants(line) and (row := parse_row(line)):
                with contextlib.suppress(*STRANGE_ROW):
                    yield from in_row(reader, row, position)
