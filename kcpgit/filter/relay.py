"""Deciding when a running command's output is shown."""

import time
from collections import deque
from collections.abc import Callable

from kcpgit.filter.budget import Budget
from kcpgit.filter.filtering import Filtering
from kcpgit.filter.streams import STDOUT, write

_QUICK_SECONDS = 2.0
"""A command that ends within this time is filtered all at once."""
_FIRST_WAIT = 4.0
_LONGEST_WAIT = 30.0
_BACKLOG_BYTES = 1024**2


class Relay:
    """Passes a command's output through the filter, and straight on if the filter ever fails."""

    def __init__(self, filtering: Filtering, passing: Budget, failing: Budget) -> None:
        self.crash: Exception | None = None
        self._filtering = filtering
        self._passing = passing
        self._failing = failing
        self._backlog: deque[tuple[int, bytes]] = deque()
        """What the command printed since anything was shown, and on which stream."""
        self._backlog_bytes = 0
        self._shown_bytes = 0
        self._started = time.monotonic()
        self._last_shown = self._started
        self._wait = _FIRST_WAIT
        self._may_be_prompting = False

    def receive(self, stream: int, data: bytes) -> None:
        self._may_be_prompting = not data.endswith(b"\n")
        self._backlog.append((stream, data))
        self._backlog_bytes += len(data)
        while self._backlog_bytes > _BACKLOG_BYTES:
            _, oldest = self._backlog.popleft()
            self._backlog_bytes -= len(oldest)
        self._show(lambda: self._filtering.feed(data))

    def tick(self) -> None:
        """Show what is ready. The more has been shown, the longer the rest waits, so that more of it folds."""
        now = time.monotonic()
        if now - self._started < _QUICK_SECONDS or not self._has_news():
            return
        overdue = now - self._last_shown >= self._wait
        allowance = self._failing.ordinary // 3 - self._shown_bytes  # Most is saved for the report at the end.
        self._show(lambda: self._filtering.so_far(allowance, self._failing, overdue=overdue))
        if overdue:
            if self._has_news():
                self._show(self._filtering.sign_of_life)
            self._may_be_prompting = False
            self._wait = min(2 * self._wait, _LONGEST_WAIT)

    def finish(self, exit_code: int) -> None:
        budget = self._failing if exit_code else self._passing
        self._show(lambda: self._filtering.finish(exit_code, budget))

    def _has_news(self) -> bool:
        return bool(self._backlog) or self._may_be_prompting

    def _show(self, produce: Callable[[], bytes]) -> None:
        if self.crash is None:
            try:
                data = produce()
            except Exception as error:
                self.crash = error
        if self.crash:
            self._write(list(self._backlog))
        elif data:
            self._write(self._by_stream(data))

    def _by_stream(self, data: bytes) -> list[tuple[int, bytes]]:
        """Output that passed unchanged goes to the streams that it came from, and all else to stdout."""
        original = b"".join(piece for _, piece in self._backlog)
        if data.startswith(original):
            return [*self._backlog, (STDOUT, data.removeprefix(original))]
        return [(STDOUT, data)]

    def _write(self, pieces: list[tuple[int, bytes]]) -> None:
        self._backlog.clear()
        self._backlog_bytes = 0
        self._last_shown = time.monotonic()
        for stream, piece in pieces:
            self._shown_bytes += len(piece)
            write(stream, piece)
