"""Starting a job that outlives the command or the hook that started it."""

import contextlib
import os
import subprocess
import sys

from kcpgit.places import NO_LAZY_FETCH


def command(module: str, *arguments: str) -> list[str]:
    """`python -m MODULE`, such that nothing is imported from the working directory."""
    return [sys.executable, "-EP", "-X", "utf8", "-m", module, *arguments]


def start(module: str, *arguments: str, cwd: str, patience: float = 0) -> None:
    """Run `python -m MODULE` with no terminal and no window, and wait at most `patience` seconds for it.

    It gets none of our streams, because a host waits for any child that keeps a hook's streams open.
    """
    job = subprocess.Popen(
        command(module, *arguments),
        cwd=cwd,
        env={name: value for name, value in os.environ.items() if name != NO_LAZY_FETCH},  # Nobody waits long for it.
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=os.name != "nt",
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    with contextlib.suppress(subprocess.TimeoutExpired):
        job.wait(patience)
    job.returncode = 0  # Keeps Popen from warning that nobody waited.
