"""What an agent said as it worked, from the end of its transcript. No hook reports that, and a digest needs it."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit.history.transcripts.base import STRANGE_ROW, Entry, Reader
from kcpgit.history.transcripts.lines import parsed

_TAIL_BYTES = 4 * 1024 * 1024


class Remarks(NamedTuple):
    closing: str
    before_edit: dict[str, str]
    """For each file, by the path that the agent gave, what it said just before it first changed it."""


def read(host: str, transcript: str) -> Remarks:
    from kcpgit.history.scanning import READERS

    closing, said, before_edit = "", "", dict[str, str]()
    kind = next((reader for reader in READERS if reader.host == host), None)
    for entry in _last_entries(kind(transcript, {})) if kind and host and os.path.isfile(transcript) else ():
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
            if reader.wants(line) and (row := parsed(line)):
                with contextlib.suppress(*STRANGE_ROW):
                    yield from reader.entries(row, position)
