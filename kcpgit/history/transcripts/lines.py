"""Reading a file of JSON lines from where the last scan stopped."""

import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from kcpgit.hosts.transcripts import MAX_ROW_BYTES, parse_row

_SAMPLE_BYTES = 1024


class Lines:
    """Goes on from a `bookmark`, unless the file has since been truncated, rotated or rewritten."""

    def __init__(self, file: BinaryIO, bookmark: list[int] | None) -> None:
        self.file = file
        self.offset = bookmark[0] if bookmark else 0
        self.resumed = bookmark == self.bookmark()
        if not self.resumed:
            self.offset = 0
        file.seek(self.offset)

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Each line with its position; a huge one comes as b"". A last line that is still being written is left."""
        while line := self.file.readline(MAX_ROW_BYTES):
            position, end = self.offset, line
            while len(end) == MAX_ROW_BYTES and not end.endswith(b"\n"):
                line, end = b"", self.file.readline(MAX_ROW_BYTES)
            if not end.endswith(b"\n") and parse_row(line) is None:
                return
            self.offset = self.file.tell()
            if not line.isspace():
                yield position, line

    def bookmark(self) -> list[int]:
        """The offset, and enough of the file's identity and of what was read to know it again."""
        now = self.file.tell()
        sums = []
        for start in (0, max(0, self.offset - _SAMPLE_BYTES)):
            self.file.seek(start)
            sums.append(zlib.crc32(self.file.read(min(_SAMPLE_BYTES, self.offset))))
        self.file.seek(now)
        return [self.offset, os.fstat(self.file.fileno()).st_ino, *sums]
