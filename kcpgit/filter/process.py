"""Running a command with its output filtered, and otherwise as if it had been run directly."""

import contextlib
import errno
import os
import queue
import shutil
import signal
import subprocess
import sys
import threading
import time
from typing import NoReturn

from kcpgit.filter import streams
from kcpgit.filter.relay import Relay
from kcpgit.filter.streams import STDERR, STDOUT

_FORWARDED = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2")
_TICK = 0.1
# How long to read on after the command has ended, if something else holds its pipes: while silent, and at most.
_QUIET_TICKS = 3
_DRAIN_TICKS = 30


def run(argv: list[str], relay: Relay, *, take_stderr: bool, ends_with_parent: bool = False) -> int:
    """Run the command to its end. The result is its exit code, or minus the signal that killed it."""
    stderr = None
    if take_stderr:
        stderr = subprocess.STDOUT if streams.are_merged() else subprocess.PIPE
    child = _started(argv, stdout=subprocess.PIPE, stderr=stderr)
    if ends_with_parent:
        _end_with_parent(child)
    pipes = {stream: pipe.fileno() for stream, pipe in ((STDOUT, child.stdout), (STDERR, child.stderr)) if pipe}
    try:
        _pump(child, pipes, relay)
        code = child.wait()
        relay.finish(code)
    except BrokenPipeError:
        child.terminate()
        return child.wait()
    for stream, pipe in pipes.items():
        _hand_over(pipe, stream)
    return code


def run_plain(argv: list[str], *, ends_with_parent: bool = False) -> NoReturn:
    """Run the command unfiltered, becoming it where possible."""
    if os.name == "posix" and not ends_with_parent:
        for name in ("SIGPIPE", "SIGXFSZ"):  # Python ignores these, and the command would inherit that.
            signal.signal(getattr(signal, name), signal.SIG_DFL)
        with contextlib.suppress(OSError):
            os.execvp(argv[0], argv)
    child = _started(argv)
    if ends_with_parent:
        _end_with_parent(child)
    exit_as(child.wait())


def exit_as(code: int) -> NoReturn:
    """End as the command ended: with its exit code, or by its signal."""
    if code < 0 and os.name == "posix":
        import resource  # Windows lacks it.

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Our core dump would replace the command's.
        with contextlib.suppress(OSError):
            signal.signal(-code, signal.SIG_DFL)
        os.kill(os.getpid(), -code)
    sys.exit(shell_status(code))


def shell_status(code: int) -> int:
    """A result of `run` as a shell's `$?` has it: 128 plus the signal."""
    return code if code >= 0 else 128 + abs(code)


def _end_with_parent(child: "subprocess.Popen[bytes]") -> None:
    """Killing a background job kills only the subshell that runs our shell function, so pass that on."""
    parent = os.getppid()

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_TICK)
        child.terminate()

    threading.Thread(target=watch, daemon=True).start()


def _started(argv: list[str], stdout: int | None = None, stderr: int | None = None) -> "subprocess.Popen[bytes]":
    """The running command, with our signals passed on to it. One that cannot start ends us as it would a shell."""
    program = argv[0] if os.name == "posix" else shutil.which(argv[0]) or argv[0]
    try:
        child = subprocess.Popen([program, *argv[1:]], stdout=stdout, stderr=stderr, close_fds=False)
    except OSError as error:
        if error.errno == errno.ENOEXEC and os.name == "posix":  # A script without a #! line.
            return _started(["sh", "-c", '"$@"', "sh", *argv], stdout, stderr)
        if error.errno == errno.ENOENT:
            streams.write(STDERR, os.fsencode(f"{argv[0]}: command not found\n"))
            sys.exit(127)
        streams.write(STDERR, os.fsencode(f"{argv[0]}: {error.strerror}\n"))
        sys.exit(126)
    _forward_signals(child)
    return child


def _forward_signals(child: "subprocess.Popen[bytes]") -> None:
    def forward(number: int, _: object) -> None:
        if not (number == signal.SIGINT and _has_the_terminal()):  # Ctrl-C has reached the command already.
            child.send_signal(number)

    for name in _FORWARDED:
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:
            signal.signal(getattr(signal, name), forward)


def _has_the_terminal() -> bool:
    return os.name != "posix" or any(_is_foreground_on(stream) for stream in (0, STDOUT, STDERR))


def _is_foreground_on(stream: int) -> bool:
    try:
        return os.tcgetpgrp(stream) == os.getpgrp()
    except OSError:
        return False


def _pump(child: "subprocess.Popen[bytes]", pipes: dict[int, int], relay: Relay) -> None:
    """Relay until the command has ended and its pipes are drained. `pipes` keeps those that are still open."""
    arrivals: queue.Queue[tuple[int, bytes]] = queue.Queue(16)
    for stream, pipe in pipes.items():
        threading.Thread(target=_read, args=(pipe, stream, arrivals), daemon=True).start()
    next_tick = time.monotonic() + _TICK
    ticks_since_end = 0
    while pipes or child.poll() is None:
        try:
            stream, data = arrivals.get(timeout=_TICK if pipes else 0.002)
            if data:
                relay.receive(stream, data)
            else:
                del pipes[stream]
        except queue.Empty:
            if ticks_since_end >= _QUIET_TICKS:
                return
        if time.monotonic() >= next_tick:
            if child.poll() is None:
                relay.tick()
            else:
                ticks_since_end += 1
            if ticks_since_end > _DRAIN_TICKS:
                return
            next_tick = time.monotonic() + _TICK


def _read(pipe: int, stream: int, arrivals: "queue.Queue[tuple[int, bytes]]") -> None:
    with contextlib.suppress(OSError):
        while data := os.read(pipe, 65536):
            arrivals.put((stream, data))
    arrivals.put((stream, b""))


def _hand_over(pipe: int, stream: int) -> None:
    """Something that the command left running still writes to this pipe, and would die if nobody read it."""
    with contextlib.suppress(OSError):
        subprocess.Popen(["cat"], stdin=pipe, stdout=stream, stderr=subprocess.DEVNULL)
