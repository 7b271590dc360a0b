"""This process's standard streams: writing to them, and finding out who reads them."""

import os
import stat
import subprocess
import time
from collections.abc import Iterator

STDOUT = 1
STDERR = 2

_PROC = "/proc"
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "busybox", "fish", "pwsh")


def write(stream: int, data: bytes) -> None:
    while data:
        try:
            data = data[os.write(stream, data) :]
        except BlockingIOError:  # Node leaves a shared pipe non-blocking.
            time.sleep(0.01)


def inode_of(stream: int) -> int | None:
    """None if the stream is closed."""
    try:
        return os.fstat(stream).st_ino
    except OSError:
        return None


def are_merged() -> bool:
    """Whether stdout and stderr go to the same place."""
    try:
        return os.path.sameopenfile(STDOUT, STDERR)
    except OSError:
        return False


def is_redirected(stream: int, *, host_uses_a_file: bool) -> bool:
    """Whether the stream may lead to a file or another program, rather than to a person or an agent.

    Where the system cannot tell, the answer is yes: noise costs less than a file with lines missing.
    """
    try:
        status = os.fstat(stream)
        if os.isatty(stream) or stat.S_ISSOCK(status.st_mode):  # Node gives its children sockets; shells do not.
            return False
        is_file = stat.S_ISREG(status.st_mode)
        if not os.path.exists(f"{_PROC}/self/fd"):
            return is_file or _may_have_a_shell_for_parent()
        if is_file and not host_uses_a_file:
            return True
        return any(not os.path.samestat(os.stat(f"{shell}/fd/{stream}"), status) for shell in _shells_above())
    except OSError:
        return True


def _shells_above() -> Iterator[str]:
    """The /proc folders of the shells between us and the program that started them."""
    folder = f"{_PROC}/{os.getppid()}"
    while True:
        try:
            program = os.path.basename(os.readlink(f"{folder}/exe"))
        except OSError:  # Another user's process, or none.
            return
        if program not in _SHELLS:
            return
        yield folder
        with open(f"{folder}/stat", "rb") as file:
            _state, parent, *_ = file.read().rpartition(b")")[2].split()
        folder = f"{_PROC}/{int(parent)}"


def _may_have_a_shell_for_parent() -> bool:
    """A shell replaces itself with the last command of its line, unless that is part of a pipeline."""
    if os.name != "posix":
        return True
    answer = subprocess.run(["ps", "-o", "comm=", "-p", str(os.getppid())], capture_output=True, check=False)
    parent = os.path.basename(os.fsdecode(answer.stdout).strip()).removeprefix("-")
    return answer.returncode != 0 or parent in _SHELLS
