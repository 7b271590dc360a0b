"""Reading a file of JSON lines from where the last scan stopped."""

import os
import zlib
from collections.abc import Iterator
from typing import BinaryIO

from kcpgit.hosts.transcripts import MAX_ROW_BYTES, parse_row

_SAMPLE_BYTES = 1024


class JsonLines:
    """Goes on from a `bookmark`, unless the file has since been truncated, rotated or rewritten."""

    def __init__(self, file: BinaryIO, bookmark: list[int] | None) -> None:
        self.file = file
        self.offset = bookmark[0] if bookmark else 0
        self.resumed = bookmark == self.bookmark()
        if not self.resumed:
            self.offset = 0
        file.seek(self.offset)

    def __iter__(self) -> Iterator[tuple[int, bytes]]:
        """Each line with its position. One that is too long comes as b"". One that is still being written is left."""
        while line := self.file.readline(MAX_ROW_BYTES):
            last_piece = line
            while len(last_piece) == MAX_ROW_BYTES and not last_piece.endswith(b"\n"):
                line = b""
                last_piece = self.file.readline(MAX_ROW_BYTES)
            if not last_piece.endswith(b"\n") and parse_row(line) is None:
                return
            position = self.offset
            self.offset = self.file.tell()
            if not line.isspace():
                yield position, line

    def bookmark(self) -> list[int]:
        """The offset, with the inode and checksums of the first and the last bytes read, to know the file again."""
        inode = os.fstat(self.file.fileno()).st_ino
        return [self.offset, inode, self._checksum(0), self._checksum(max(0, self.offset - _SAMPLE_BYTES))]

    def _checksum(self, start: int) -> int:
        position = self.file.tell()
        self.file.seek(start)
        sample = self.file.read(min(_SAMPLE_BYTES, self.offset))
        self.file.seek(position)
        return zlib.crc32(sample)
