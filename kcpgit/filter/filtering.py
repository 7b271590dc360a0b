"""Phase B: cut the noise from a command's output, and keep the raw output for `kcpgit output`.

`filter_rules` says what the manifests ask for, `filter_sieve` drops noise line by line, and `filter_selection` folds
and fits the rest. Lines are only ever dropped or folded.
"""

from typing import NamedTuple

from kcpgit.filter.fit import DEFAULT_ROOM, Room
from kcpgit.filter.folds import is_count
from kcpgit.filter.lines import Line, cleaned, clipped
from kcpgit.filter.raw_outputs import RawOutput
from kcpgit.filter.rules import Rules
from kcpgit.filter.selection import Selection
from kcpgit.manifests import catalogue
from kcpgit.places import Checkout
from kcpgit.settings import Settings
from kcpgit.shell.commands import simple_commands

SHORT_LINES = 20
SHORT_BYTES = 8000
CHUNK = 256 * 1024

_READ_IT_ALL = " Read it all: kcpgit output "
_WORTH_CUTTING = 200
_END_BYTES = 20_000
_TEXT_BYTES = bytes([7, 8, 9, 10, 12, 13, 27, *range(32, 256)])
_DOCUMENTS = (b"diff --git ", b"diff -", b"{\n", b"[\n", b"[{", b"{\r\n", b"<?xml", b"<!DOCTYPE")


class Filtered(NamedTuple):
    text: str
    changed: bool
    original_lines: int
    filtered_lines: int
    """How many of the original lines are left."""
    summary: str
    manifest: str
    manifest_hash: str
    ref: str
    """Of the raw output; empty if nothing was cut."""
    removed_chars: int = 0
    log: bool = True
    """False if the manifest asks not to log the command."""

    @property
    def facts(self) -> dict[str, object]:
        """What the command's event records."""
        return {key: value for key, value in self._asdict().items() if key not in ("text", "changed", "log")}


def filter_output(
    line: str, output: str, exit_code: int | None, checkout: Checkout | None, settings: Settings
) -> Filtered:
    """Filter the output of a command that has ended. `exit_code` is None where the host does not tell."""
    filtering = Filtering(line, checkout, settings)
    data = output.encode("utf-8", "replace")
    parts = [filtering.feed(data[at : at + CHUNK]) for at in range(0, len(data), CHUNK)]
    result = b"".join([*parts, filtering.finish(exit_code)])
    changed = result != data
    return filtering.report()._replace(text=result.decode("utf-8", "replace") if changed else output, changed=changed)


class Filtering:
    """The filter for output that arrives in pieces. Each method returns the bytes to show now; memory stays bounded."""

    def __init__(self, line: str, checkout: Checkout | None, settings: Settings) -> None:
        self.catalogue = catalogue.load_catalogue(checkout)
        self.rules = Rules(simple_commands(line), self.catalogue)
        self.passes_whole = self.rules.whole or not settings["filter.enabled"]
        self.end = b""
        """The last of the output, for the summary and the event."""
        self._enabled = settings["filter.enabled"]
        self._raw = RawOutput(checkout, settings.values["filter.keep_mb"])
        self._selection = Selection(self.rules)
        self._unread = b""
        self._partial = b""
        self._passed = 0
        """How much of `_unread` was shown as it is, while the output was still short."""
        self._started = self._mid_line = False
        self._bytes_in = self._bytes_out = self._line_ends = 0

    @property
    def lines(self) -> int:
        return self._line_ends + (self.end[-1:] not in (b"", b"\n"))

    def feed(self, data: bytes) -> bytes:
        self._bytes_in += len(data)
        self._line_ends += data.count(b"\n")
        self.end = (self.end + data[-_END_BYTES:])[-_END_BYTES:]
        self._unread += data
        if not self.passes_whole and len(self._unread) >= CHUNK:
            self._read()
        return self._as_it_is() if self.passes_whole else b""

    def so_far(self, allowance: int, room: Room, *, overdue: bool) -> bytes:
        """What can be shown while the command runs. More than the `allowance` waits until it is `overdue`."""
        if not (self.passes_whole or self._is_short()):
            self._read()
        if self.passes_whole or self._is_short():
            return self._as_it_is()
        if self._selection.waiting() > allowance and not overdue:
            return b""
        ordinary = max(allowance, 1000)
        return self._shown(self._selection.take(Room(ordinary, max(ordinary, room.related // 2), room.essential)))

    def progress(self) -> bytes:
        """A sign of life, for a command that has printed only noise for a while."""
        if self.passes_whole or not self._started:
            return b""
        latest = cleaned(self.end.decode("utf-8", "replace")).rstrip().rpartition("\n")[2][-200:]
        return self._text(f"[still running, at line {self.lines}] {latest}\n")

    def finish(self, exit_code: int | None, room: Room = DEFAULT_ROOM) -> bytes:
        failed = exit_code not in (0, None)
        whole, passed = None if self._started else self._unread, self._passed
        if not (self.passes_whole or self._is_short()):
            self._read(last=True, keep=whole is None)
        if not (self.passes_whole or self._is_short()):
            lines = self._selection.take_last(room, failed=failed or (exit_code is None and self._seems_failed()))
            if whole is None or self._is_worth_cutting(lines):
                return self._closed(lines, whole, failed=failed)
            self._unread, self._passed = whole, passed
        self.passes_whole = True
        return self._as_it_is() + self._advice(failed=failed, cut=False)

    def report(self) -> Filtered:
        """The facts of a finished run; `text` is left empty."""
        end = [line.strip() for line in cleaned(self.end.decode("utf-8", "replace")).split("\n") if line.strip()][-40:]
        match, cut = self.rules.match, not self.passes_whole
        return Filtered(
            text="",
            changed=cut,
            original_lines=self.lines,
            filtered_lines=self._selection.shown if cut else self.lines,
            summary=next((line for line in reversed(end) if is_count(line)), end[-1] if end else "").strip("= ")[:1000],
            manifest=match.name if match else "",
            manifest_hash=match.hash if match else "",
            ref=self._raw.ref if cut else "",
            removed_chars=max(0, self._bytes_in - self._bytes_out) if cut else 0,
            log=match.best.log if match else True,
        )

    def _is_short(self) -> bool:
        return self.lines <= SHORT_LINES and self._bytes_in <= SHORT_BYTES

    def _seems_failed(self) -> bool:
        return any(word in self.end[-2000:].lower() for word in (b"fail", b"error"))

    def _read(self, *, last: bool = False, keep: bool = True) -> None:
        """Give the whole lines among what is unread to the sieve, and keep them raw."""
        if not self._started and _is_not_for_filtering(self._unread):
            self.passes_whole = True
            return
        whole_lines = len(self._unread) if last else self._unread.rfind(b"\n") + 1
        data = self._unread[: whole_lines or (len(self._unread) if len(self._unread) >= CHUNK else 0)]
        if keep and data and not self._kept(data):
            return
        self._started = True
        self._unread = self._unread[len(data) :]
        if passed := data[: data.rfind(b"\n", 0, self._passed) + 1]:
            self._selection.add(passed.decode("utf-8", "replace"))
            self._selection.take(DEFAULT_ROOM)
            self._selection.shown = self._selection.count
        self._passed = max(0, self._passed - len(data))
        text, self._partial = self._partial + data[len(passed) :], b""
        if not (whole_lines or last):
            self._partial = clipped(cleaned(text.decode("utf-8", "replace"))).encode() if data else text
        elif text:
            self._selection.add(text.decode("utf-8", "replace"))

    def _kept(self, data: bytes) -> bool:
        """Where the raw output cannot be kept, as on a full disk, nothing more may be cut."""
        try:
            self._raw.write(data)
        except OSError:
            self._unread = self._shown(self._selection.take(DEFAULT_ROOM)) + self._unread
            self.passes_whole = True
        return not self.passes_whole

    def _is_worth_cutting(self, lines: list[Line]) -> bool:
        if self.rules.own and self._selection.shown < self.lines:
            return True
        left = sum(len(line.shown().encode()) + 1 for line in lines) + self._bytes_out
        return self._bytes_in - left > max(_WORTH_CUTTING, 0 if self.rules.knows_the_tool else self._bytes_in // 10)

    def _closed(self, lines: list[Line], unkept: bytes | None, *, failed: bool) -> bytes:
        try:
            self._raw.write(unkept or b"")
            self._raw.close()
        except OSError:
            if unkept is not None:
                self.passes_whole, self._unread = True, unkept
                return self._as_it_is()
        cut = max(0, self.lines - self._selection.shown)
        result = self._shown(lines) + self._advice(failed=failed, cut=True)
        if not cut and self._bytes_in - self._bytes_out <= _WORTH_CUTTING:
            return result
        capped = "" if self._raw.is_complete else " Its middle was over the size cap."
        how = f"{_READ_IT_ALL}{self._raw.ref} (add --search PATTERN or --lines A-B)"
        return result + self._text(f"[kcpgit: {cut} of {self.lines} lines cut.{capped}{how}]\n")

    def _advice(self, *, failed: bool, cut: bool) -> bytes:
        advice = self.rules.advice(cut=cut) if failed and self._enabled else []
        return self._text("".join(f"{text}\n" for text in advice if text.encode() not in self.end))

    def _as_it_is(self) -> bytes:
        data = self._unread[self._passed :]
        self._unread, self._passed = (b"", 0) if self.passes_whole else (self._unread, len(self._unread))
        return self._counted(data)

    def _shown(self, lines: list[Line]) -> bytes:
        return self._text("".join(f"{line.shown()}\n" for line in lines))

    def _text(self, text: str) -> bytes:
        return self._counted((b"\n" if text and self._mid_line else b"") + text.encode("utf-8", "replace"))

    def _counted(self, data: bytes) -> bytes:
        self._bytes_out += len(data)
        self._mid_line = not data.endswith(b"\n") if data else self._mid_line
        return data


def _is_not_for_filtering(start: bytes) -> bool:
    """Binary data, a diff or a document, or what `kcpgit run` has filtered already."""
    sample = start[:8192]
    is_binary = len(sample.translate(None, _TEXT_BYTES)) > len(sample) * 0.05
    return is_binary or sample.startswith(_DOCUMENTS) or _READ_IT_ALL.encode() in start
