"""Running a git command that talks to a remote, with no prompt and no wait without end."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping
from typing import IO, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo, command, environment

SYNCING = "KCPGIT_SYNCING"
"""The variable that tells a kcpgit started by `pre-push` which checkout is being synced."""

_NO_PROMPTS = {"GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
# An empty GIT_ASKPASS also keeps git from trying core.askPass. In a sync by hand it stays, since CI gives tokens so.
_NO_WINDOWS = {"GIT_ASKPASS": "", "SSH_ASKPASS": "", "DISPLAY": "", "WAYLAND_DISPLAY": ""}


class SilenceError(KcpgitError):
    """Git reported nothing for `sync.timeout` seconds."""


class Answer(NamedTuple):
    ok: bool
    out: str
    err: str


class Transport:
    def __init__(self, repo: Repo, remote: str, config: Mapping[str, str], timeout: float, *, background: bool) -> None:
        self.timeout = timeout
        self._repo = repo
        self._remote = remote
        self._environment = environment() | _NO_PROMPTS
        self._environment[SYNCING] = repo.checkout.common_dir
        self._environment["GIT_LFS_FORCE_PROGRESS"] = "1"
        del self._environment["GIT_LITERAL_PATHSPECS"]  # It would change what the user's hooks see.
        self._options: tuple[str, ...] = ()
        if background:
            self._environment |= _NO_WINDOWS | _ssh_in_batch_mode(config)
            self._options = ("-c", "credential.interactive=false")

    def run(self, *args: str, stdin: bytes = b"", hooks: bool = False) -> Answer:
        self._stop_if_cancelled()
        # Files, not pipes: a helper that outlives git cannot then keep us waiting. With no terminal, ssh cannot prompt.
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            given.write(stdin)
            given.seek(0)
            process = subprocess.Popen(
                command(*self._options, *args, hooks=hooks),
                cwd=self._repo.checkout.root,
                env=self._environment,
                stdin=given,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            if not self._wait(process, [out, err]):
                advice = "your memory is safe here, so sync later, or raise sync.timeout"
                raise SilenceError(f"The remote {self._remote} gave no answer for {self.timeout} seconds; {advice}.")
            return Answer(process.returncode == 0, _text(out), _text(err))

    def _stop_if_cancelled(self) -> None:
        if self._repo.cancelled.is_set():
            raise KcpgitError("The sync was cancelled; your memory is safe here, so sync later.")

    def _wait(self, process: "subprocess.Popen[bytes]", outputs: list[IO[bytes]]) -> bool:
        """Wait for as long as git keeps reporting progress."""
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        heard = 0
        silent_seconds = 0
        try:
            while waiter.is_alive() and silent_seconds < max(1, self.timeout):
                waiter.join(1)
                self._stop_if_cancelled()
                size = sum(os.fstat(output.fileno()).st_size for output in outputs)
                silent_seconds = silent_seconds + 1 if size == heard else 0
                heard = size
            return not waiter.is_alive()
        finally:
            if waiter.is_alive():
                _stop(process)
                waiter.join(5)


def _ssh_in_batch_mode(config: Mapping[str, str]) -> dict[str, str]:
    """Only OpenSSH itself is known to take the option."""
    ssh = os.environ.get("GIT_SSH_COMMAND") or config.get("core.sshcommand") or os.environ.get("GIT_SSH") or "ssh"
    if ssh.partition(" ")[0] != "ssh":
        return {}
    return {"GIT_SSH_COMMAND": f"{ssh} -o BatchMode=yes"}


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """SIGTERM lets git remove its locks."""
    with contextlib.suppress(ProcessLookupError):
        if sys.platform == "win32":
            process.terminate()
        else:
            os.killpg(process.pid, signal.SIGTERM)


def _text(file: IO[bytes]) -> str:
    file.seek(0)
    return file.read().decode("utf-8", "replace")
