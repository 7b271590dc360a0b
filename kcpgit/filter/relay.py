"""Deciding when a running command's output is shown."""

import os
import time
from collections.abc import Callable

from kcpgit.filter.filtering import Filtering
from kcpgit.filter.fit import Room

STDOUT, STDERR = 1, 2

_QUICK = 2.0
"""A command that ends within this many seconds is filtered all at once."""
_FIRST_WAIT, _LONGEST_WAIT = 4.0, 30.0
_BACKLOG_BYTES = 1024**2


class Relay:
    """Passes a command's output through the filter, and straight on if the filter ever fails."""

    def __init__(self, filtering: Filtering, room: Room, failed_room: Room) -> None:
        self.filtering = filtering
        self.crash: Exception | None = None
        self._room, self._failed_room = room, failed_room
        self._backlog: list[tuple[int, bytes]] = []
        """What the command printed since anything was shown, and on which stream."""
        self._backlog_bytes = self._shown_bytes = 0
        self._began = self._last_shown = time.monotonic()
        self._wait = _FIRST_WAIT
        self._may_be_prompting = False

    def receive(self, stream: int, data: bytes) -> None:
        self._may_be_prompting = not data.endswith(b"\n")
        self._backlog.append((stream, data))
        self._backlog_bytes += len(data)
        while self._backlog_bytes > _BACKLOG_BYTES:
            self._backlog_bytes -= len(self._backlog.pop(0)[1])
        self._show(lambda: self.filtering.feed(data))

    def tick(self) -> None:
        """Show what is ready. The more has been shown, the longer the rest waits, so that more of it folds."""
        now = time.monotonic()
        if now - self._began < _QUICK or not (self._backlog or self._may_be_prompting):
            return
        overdue = now - self._last_shown >= self._wait
        allowance = self._failed_room.ordinary // 3 - self._shown_bytes
        self._show(lambda: self.filtering.so_far(allowance, self._failed_room, overdue=overdue))
        if overdue:
            if self._backlog or self._may_be_prompting:
                self._show(self.filtering.progress)
            self._may_be_prompting = False
            self._wait = min(2 * self._wait, _LONGEST_WAIT)

    def finish(self, exit_code: int) -> None:
        self._show(lambda: self.filtering.finish(exit_code, self._failed_room if exit_code else self._room))

    def _show(self, produce: Callable[[], bytes]) -> None:
        try:
            data = b"" if self.crash else produce()
        except Exception as error:
            self.crash = error
        if not (self.crash or data):
            return
        unchanged = b"".join(piece for _, piece in self._backlog)
        if self.crash or (unchanged and data.startswith(unchanged)):
            pieces = [*self._backlog, (STDOUT, b"" if self.crash else data[len(unchanged) :])]
        else:
            pieces = [(STDOUT, data)]
        self._backlog, self._backlog_bytes, self._last_shown = [], 0, time.monotonic()
        for stream, piece in pieces:
            self._shown_bytes += len(piece)
            write(stream, piece)


def write(stream: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(stream, data) :]
        except BlockingIOError:  # Node leaves a shared pipe non-blocking.
            time.sleep(0.01)
