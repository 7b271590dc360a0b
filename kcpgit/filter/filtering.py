"""Cutting the noise from a command's output, and keeping the raw output for `kcpgit output`.

`rules` says what the manifests ask for, `noise` drops lines as they arrive, and `selection` folds and fits the rest.
Lines are dropped or folded, and never reworded.
"""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kcpgit import verdicts
from kcpgit.filter.budget import DEFAULT_BUDGET, Budget
from kcpgit.filter.lines import Line, cleaned, clipped, is_count
from kcpgit.filter.raw_outputs import RawOutput
from kcpgit.filter.rules import Rules
from kcpgit.filter.selection import Selection
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.places import Checkout
from kcpgit.settings import Settings
from kcpgit.shell.commands import Command

SHORT_LINES = 20
SHORT_BYTES = 8000
"""An output within both of these limits is never touched."""
CHUNK = 256 * 1024

_READ_IT_ALL = "Read it all: kcpgit output"
_WORTH_CUTTING = 200
_SMALL_REPORT_BYTES = 2000
_END_BYTES = 20_000
_SMALLEST_INSTALMENT = 1000
_TEXT_BYTES = bytes([7, 8, 9, 10, 12, 13, 27, *range(32, 256)])
_DOCUMENT_STARTS = (b"diff -", b"{\n", b"[\n", b"[{", b"{\r\n", b"[\r\n", b"<?xml", b"<!DOCTYPE")


class Filtered(NamedTuple):
    text: str
    changed: bool
    original_lines: int
    filtered_lines: int
    """How many of the original lines are left."""
    summary: str
    manifest: str = ""
    manifest_hash: str = ""
    ref: str = ""
    """The name under which `kcpgit output` finds the raw output; empty if nothing was cut."""
    removed_chars: int = 0
    log: bool = True
    """False if the manifest asks not to log the command."""

    @property
    def facts(self) -> dict[str, object]:
        """What the command's event records."""
        return {key: value for key, value in self._asdict().items() if key not in ("text", "changed", "log")}


class Filtering:
    """The filter for output that arrives in pieces. Each method returns the bytes to show now; memory stays bounded."""

    def __init__(self, commands: list[Command], checkout: Checkout | None, settings: Settings) -> None:
        self.rules = Rules(commands, load_catalogue(checkout))
        self.end = b""
        """The last of the output."""
        self._is_enabled = settings["filter.enabled"]
        self._passes_whole = self.rules.passes_whole or not self._is_enabled
        self._raw = RawOutput(checkout, settings.values["filter.keep_mb"])
        self._selection = Selection(self.rules)
        self._unread = b""
        """What the selection has not been given yet."""
        self._echoed = 0
        """How much of `_unread` was shown as it is, while the output was still short."""
        self._long_line = b""
        """The start of an unfinished line that was too long to wait for, clipped."""
        self._has_read = False
        self._is_mid_line = False
        self._bytes_in = 0
        self._bytes_out = 0
        self._line_ends = 0

    def of_text(self, output: str, exit_code: int | None) -> Filtered:
        """Filter a whole output at once. `exit_code` is None where the host does not tell."""
        data = output.encode("utf-8", "replace")
        chunks = (data[start : start + CHUNK] for start in range(0, len(data), CHUNK))
        result = b"".join(self.of_chunks(chunks, exit_code))
        if result == data:
            return self.report()._replace(text=output, changed=False)
        return self.report()._replace(text=result.decode("utf-8", "replace"), changed=True)

    def of_chunks(self, chunks: Iterable[bytes], exit_code: int | None) -> Iterator[bytes]:
        for chunk in chunks:
            yield self.feed(chunk)
        yield self.finish(exit_code)

    def feed(self, data: bytes) -> bytes:
        self._bytes_in += len(data)
        self._line_ends += data.count(b"\n")
        self.end = (self.end + data[-_END_BYTES:])[-_END_BYTES:]
        self._unread += data
        if len(self._unread) >= CHUNK and self._may_cut():
            self._read_whole_lines()
        return self._as_it_is() if self._passes_whole else b""

    def so_far(self, allowance: int, budget: Budget, *, overdue: bool) -> bytes:
        """What can be shown while the command runs. More than the `allowance` waits until it is `overdue`."""
        if self._may_cut():
            if not (self._has_read or overdue) and self._bytes_in <= _SMALL_REPORT_BYTES:
                return b""  # If the command ends now, its output may not be worth cutting.
            self._read_whole_lines()
        if not self._may_cut():
            return self._as_it_is()
        if self._selection.size_waiting() > allowance and not overdue:
            return b""
        ordinary = max(allowance, _SMALLEST_INSTALMENT)
        related = max(ordinary, budget.related // 2)
        return self._show(self._selection.take(Budget(ordinary, related, budget.essential)))

    def sign_of_life(self) -> bytes:
        """The latest line, for a command that has printed only noise for a while."""
        if self._passes_whole or not self._has_read:
            return b""
        latest = cleaned(self.end).rstrip().rpartition("\n")[2]
        return self._say(f"[still running, at line {self._lines}] {latest[-200:]}\n")

    def finish(self, exit_code: int | None, budget: Budget = DEFAULT_BUDGET) -> bytes:
        failed = self._has_failed(exit_code)
        lines = self._last_lines(budget, failed=failed) if self._may_cut() else None
        if lines is None:
            self._passes_whole = True
            return self._as_it_is() + self._advice(failed=failed)
        return self._show(lines) + self._advice(failed=failed) + self._closing_line()

    def report(self) -> Filtered:
        """The facts of a finished run; `text` is left empty."""
        report = Filtered("", False, self._lines, self._lines, self._summary())
        if match := self.rules.match:
            report = report._replace(manifest=match.name, manifest_hash=match.hash, log=match.best.log)
        if self._passes_whole:
            return report
        return report._replace(
            changed=True,
            filtered_lines=self._selection.lines_shown,
            ref=self._raw.ref,
            removed_chars=max(0, self._bytes_in - self._bytes_out),
        )

    @property
    def _lines(self) -> int:
        if self.end and not self.end.endswith(b"\n"):
            return self._line_ends + 1
        return self._line_ends

    def _may_cut(self) -> bool:
        if self._passes_whole or (self._lines <= SHORT_LINES and self._bytes_in <= SHORT_BYTES):
            return False
        if not self._has_read and _is_not_for_filtering(self._unread):
            self._passes_whole = True
        return not self._passes_whole

    def _has_failed(self, exit_code: int | None) -> bool:
        if exit_code:
            return True
        is_unknown = exit_code is None or self.rules.hides_exit_code
        return is_unknown and not self.rules.passes_whole and verdicts.reports_failure(cleaned(self.end))

    def _last_lines(self, budget: Budget, *, failed: bool) -> list[Line] | None:
        """What is left to show; None if the rest is to pass as it is."""
        rest = self._unread
        if self._has_read:
            if not self._keep_raw(rest, is_last=True):
                return None
            self._select(rest)
            return self._selection.take_rest(budget, failed=failed)
        # All of the output is at hand, so it is not too late to leave it alone.
        self._select(rest)
        lines = self._selection.take_rest(budget, failed=failed)
        if self._is_worth_cutting(lines) and self._raw.keep(rest, is_last=True):
            return lines
        return None

    def _read_whole_lines(self) -> None:
        length = self._unread.rfind(b"\n") + 1
        if not length and len(self._unread) >= CHUNK:
            length = len(self._unread)
        data = self._unread[:length]
        if not self._keep_raw(data):
            return
        if data.endswith(b"\n"):
            self._select(data)
        else:
            self._long_line = clipped(cleaned(self._long_line + data)).encode()
        self._has_read = True
        self._unread = self._unread[length:]
        self._echoed = max(0, self._echoed - length)

    def _select(self, data: bytes) -> None:
        echoed_lines = data[: data.rfind(b"\n", 0, self._echoed) + 1]
        if echoed_lines:
            self._selection.add_shown(cleaned(echoed_lines))
        if rest := self._long_line + data[len(echoed_lines) :]:
            self._selection.add(cleaned(rest))
        self._long_line = b""

    def _keep_raw(self, data: bytes, *, is_last: bool = False) -> bool:
        """Where the raw output cannot be kept, as on a full disk, the held lines and all that follows pass."""
        if self._raw.keep(data, is_last=is_last):
            return True
        held = "".join(f"{line.shown()}\n" for line in self._selection.take(DEFAULT_BUDGET))
        self._unread = held.encode() + self._long_line + self._unread
        self._passes_whole = True
        return False

    def _is_worth_cutting(self, lines: list[Line]) -> bool:
        if self.rules.own and self._selection.lines_shown < self._lines:
            return True
        saved = self._bytes_in - self._bytes_out - sum(len(line.shown().encode()) + 1 for line in lines)
        if not self.rules.knows_the_tool and saved <= self._bytes_in // 10:
            return False
        return saved > _WORTH_CUTTING

    def _advice(self, *, failed: bool) -> bytes:
        if not (failed and self._is_enabled):
            return b""
        advice = self.rules.advice(was_cut=not self._passes_whole)
        return self._say("".join(f"{text}\n" for text in advice if text.encode() not in self.end))

    def _closing_line(self) -> bytes:
        lines_cut = max(0, self._lines - self._selection.lines_shown)
        if not lines_cut and self._bytes_in - self._bytes_out <= _WORTH_CUTTING:
            return b""
        parts = [f"kcpgit: {lines_cut} of {self._lines} lines cut."]
        if not self._raw.is_complete:
            parts.append("Its middle was over the size cap.")
        parts.append(f"{_READ_IT_ALL} {self._raw.ref} (add --search PATTERN or --lines A-B)")
        return self._say(f"[{' '.join(parts)}]\n")

    def _summary(self) -> str:
        """The line near the end that sums the run up, or else the last."""
        last_lines = [line.strip() for line in cleaned(self.end).split("\n") if line.strip()][-40:]
        candidates = [line for line in last_lines if is_count(line)] or last_lines or [""]
        return candidates[-1].strip("= ")[:1000]

    def _as_it_is(self) -> bytes:
        data = self._unread[self._echoed :]
        if self._passes_whole:
            self._unread = b""
        self._echoed = len(self._unread)
        return self._counted(data)

    def _show(self, lines: list[Line]) -> bytes:
        return self._say("".join(f"{line.shown()}\n" for line in lines))

    def _say(self, text: str) -> bytes:
        if text and self._is_mid_line:
            text = "\n" + text
        return self._counted(text.encode("utf-8", "replace"))

    def _counted(self, data: bytes) -> bytes:
        if data:
            self._bytes_out += len(data)
            self._is_mid_line = not data.endswith(b"\n")
        return data


def _is_not_for_filtering(start: bytes) -> bool:
    """Binary data, a diff or a document, or what has been filtered already."""
    sample = start[:8192]
    is_binary = len(sample.translate(None, _TEXT_BYTES)) > len(sample) * 0.05
    return is_binary or sample.startswith(_DOCUMENT_STARTS) or _READ_IT_ALL.encode() in start
