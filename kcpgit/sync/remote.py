"""Fetching and pushing, with no prompt and no wait without end."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Mapping, Sequence
from typing import IO, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git import digest_ref, refs
from kcpgit.git.ref_names import BRANCH_REFS, FETCHED_REFS, HEADS
from kcpgit.git.repo import Repo, command, environment, reason_in
from kcpgit.memory.redact import redact

_NO_PROMPTS = {"GCM_INTERACTIVE": "never", "SSH_ASKPASS_REQUIRE": "never"}
_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|stale info|cannot lock ref|failed to update ref|incorrect old value|already exists"
)
_NEEDS_CREDENTIALS = re.compile(r"could not read (Username|Password)|Authentication failed|Permission denied|Host key")
_CANNOT_STORE = re.compile(r"(?:cannot lock ref|fetching ref|cannot process) '?(refs/[^' ]+)")
_PROGRESS = re.compile(r"(remote: )?(Enumerating|Counting|Compressing|Writing|Receiving|Resolving|Delta|Total)\b")
_DEEPEN_BY = (50, 500, 5000)


class LostRaceError(KcpgitError):
    def __init__(self) -> None:
        super().__init__("The remote kept changing during the sync; your memory is committed, so sync again.")


class Answer(NamedTuple):
    ok: bool
    out: str
    err: str


class Remote:
    def __init__(self, repo: Repo, name: str, timeout: float, config: Mapping[str, str]) -> None:
        self.repo = repo
        self.name = name
        self.timeout = timeout
        self._config = config

    def fetch(self, branches: list[str], *options: str) -> None:
        """Fetch every memory ref, and every branch that the clone follows; in a single-branch clone, `branches`."""
        # As a pattern, a refspec may match nothing.
        needed = [f"{HEADS}{branch}*" for branch in branches]
        follows_all = "refs/heads/*" in self._config.get(f"remote.{self.name}.fetch", "refs/heads/*")
        answer = self._fetch(["refs/heads/*"] if follows_all else needed, options)
        if not answer.ok and _CANNOT_STORE.search(answer.err):
            # Another fetch was at work, or some branch cannot be stored here, such as `Fix` beside `fix/x`.
            answer = self._fetch(needed, options)
            unstored = _CANNOT_STORE.findall(answer.err)
            if unstored and all(ref.startswith(FETCHED_REFS) for ref in unstored):
                return
            if unstored:
                reason = reason_in(answer.err)
                raise KcpgitError(f"Git could not store what it fetched ({reason}); try `git fetch {self.name}`.")
        if not answer.ok:
            raise self._failure(answer.err)

    def _fetch(self, patterns: list[str], options: Sequence[str]) -> Answer:
        refspecs = [f"+{ref}:{refs.tracking_ref(self.name, ref)}" for ref in [*patterns, BRANCH_REFS + "*"]]
        refspecs += digest_ref.refspecs(self.name)
        flags = ["--progress", "--prune", "--no-tags", "--no-recurse-submodules", "--no-write-fetch-head", *options]
        return self._talk("fetch", *flags, "--", self.name, *refspecs)

    def clone(self, url: str) -> str:
        """Fill the checkout's empty folder. Returns git's reason if that fails."""
        flags = ["--progress", "--origin=origin", "--no-tags", "--no-recurse-submodules"]
        answer = self._talk("clone", *flags, "--", url, ".")
        return "" if answer.ok else redact(reason_in("\n".join(_said(answer.err)))).text

    def learn_default(self, branches: list[str]) -> None:
        """Record the remote's default branch, as `git clone` would have."""
        listing = self._talk("ls-remote", "--symref", "--", self.name, "HEAD").out
        if found := re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listing, re.MULTILINE):
            tracking = refs.tracking_ref(self.name, f"refs/heads/{found[1]}")
            if not self.repo.resolve(tracking):
                self.fetch([*branches, found[1]])
            if self.repo.resolve(tracking):
                self.repo.ask("symbolic-ref", f"refs/remotes/{self.name}/HEAD", tracking)

    def deepen(self, branches: list[str], head: str, tips: list[str]) -> None:
        """Fetch more of a shallow clone's history, until it holds the point where each tip parted from `head`."""
        for option in [*(f"--deepen={count}" for count in _DEEPEN_BY), "--unshallow"]:
            if all(self.repo.merge_base(head, tip) for tip in tips) or not self.repo.is_shallow():
                return
            self.fetch(branches, option)

    def push(self, commit: str, ref: str, *, replacing: str = "") -> str:
        """Fast-forward `ref`, or force it if it is at `replacing`. Returns the remote's reason if it refuses."""
        lease = [f"--force-with-lease={ref}:{replacing}"] if replacing else []
        refusal = self._push(f"{commit}:{ref}", *lease)
        if not refusal and ref not in digest_ref.REMOTE_REFS:
            self.repo.ask("update-ref", refs.tracking_ref(self.name, ref), commit)
        return refusal

    def delete(self, ref: str, tip: str) -> bool:
        """Delete `ref`, only if it is still at `tip`."""
        with contextlib.suppress(KcpgitError):
            if not self._push(f":{ref}", f"--force-with-lease={ref}:{tip}"):
                return self.repo.ask("update-ref", "-d", refs.tracking_ref(self.name, ref)) is not None
        return False

    def _push(self, refspec: str, *options: str) -> str:
        flags = ["--porcelain", "--progress", "--no-verify", "--no-follow-tags", "--recurse-submodules=no", *options]
        answer = self._talk("push", *flags, "--", self.name, refspec)
        if answer.ok:
            return ""
        rejections = [line.rpartition("\t")[2] for line in answer.out.splitlines() if line.startswith("!")]
        if not rejections:
            raise self._failure(answer.err)
        name_is_taken = "exists; cannot create" in answer.err  # Such as a branch `kcpgit` beside `kcpgit/memory`.
        if not name_is_taken and (_LOST_RACE.search(rejections[0]) or "cannot lock ref" in answer.err):
            raise LostRaceError
        said = [line.removeprefix("remote:").strip() for line in _said(answer.err) if line.startswith("remote:")]
        reason = next(filter(None, said), rejections[0])
        return redact(reason).text.removeprefix("error: ").rstrip(".")[:200]

    def _failure(self, stderr: str) -> KcpgitError:
        said = "\n".join(_said(stderr))
        reason = redact(reason_in(said)).text
        if _NEEDS_CREDENTIALS.search(said):
            advice = f"set up credentials that need no prompt (try `git fetch {self.name}`), then sync again"
            return KcpgitError(f"The remote {self.name} wants credentials ({reason}); {advice}.")
        return KcpgitError(
            f"The remote {self.name} cannot be reached ({reason}); your memory is safe here, so sync later."
        )

    def _talk(self, *args: str) -> Answer:
        self._stop_if_cancelled()
        # Files, not pipes: a helper that outlives git cannot then keep us waiting. With no terminal, ssh cannot prompt.
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            process = subprocess.Popen(
                command(*args),
                cwd=self.repo.checkout.root,
                env=environment() | _NO_PROMPTS,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=err,
                start_new_session=True,
            )
            if not self._wait(process, err):
                advice = "your memory is safe here, so sync later, or raise sync.timeout"
                raise KcpgitError(f"The remote {self.name} gave no answer for {self.timeout} seconds; {advice}.")
            return Answer(process.returncode == 0, _text(out), _text(err))

    def _stop_if_cancelled(self) -> None:
        if self.repo.cancelled.is_set():
            raise KcpgitError("The sync was cancelled; your memory is safe here, so sync later.")

    def _wait(self, process: "subprocess.Popen[bytes]", progress: IO[bytes]) -> bool:
        """Wait for as long as git keeps reporting progress."""
        waiter = threading.Thread(target=process.wait, daemon=True)
        waiter.start()
        heard = 0
        silent_seconds = 0
        try:
            while waiter.is_alive() and silent_seconds < max(1, self.timeout):
                waiter.join(1)
                self._stop_if_cancelled()
                size = os.fstat(progress.fileno()).st_size
                silent_seconds = silent_seconds + 1 if size == heard else 0
                heard = size
            return not waiter.is_alive()
        finally:
            if waiter.is_alive():
                _stop(process)
                waiter.join(5)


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


def _said(stderr: str) -> list[str]:
    return [line for line in stderr.splitlines() if not _PROGRESS.match(line)]
