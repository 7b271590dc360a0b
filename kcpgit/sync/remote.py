"""Fetching into kcpgit's own refs, and pushing. The user's remote-tracking refs are leases, so they are left alone."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from enum import Enum
from functools import cached_property
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git import digest_ref, refs
from kcpgit.git.ref_names import BRANCH_REFS, HEADS, OWN_BRANCHES
from kcpgit.git.repo import Repo, join_lines, reason_in
from kcpgit.places import STORE
from kcpgit.settings import Settings
from kcpgit.sync import forges
from kcpgit.sync.transport import Answer, SilenceError, Transport

_LOST_RACE = re.compile(
    r"fetch first|non-fast-forward|stale info|cannot lock ref|failed to update ref|incorrect old value|already exists"
)
_FORBIDDEN = re.compile(
    r"HTTP 403|returned error: 403|Permission to \S+ denied|not allowed to|access denied|\bTF\d{6}"
    r"|read.only(?! file system)",
    re.IGNORECASE,
)
_NEEDS_CREDENTIALS = re.compile(
    r"could not read (Username|Password)|unable to get password|Authentication failed|Permission denied|Host key"
)
_CANNOT_STORE = re.compile(r"(?:cannot lock ref|fetching ref|cannot process) '?(refs/[^' ]+)")
_BAD_OBJECTS = re.compile(r"fsck error|(index-pack|unpack-objects) failed")
_BYPASSED = "Bypassed rule violations"
_FETCH = (
    *("fetch", "--progress", "--no-tags", "--no-prune-tags", "--no-recurse-submodules", "--no-write-fetch-head"),
    "--refmap=",  # Or git would update the remote-tracking refs as well.
)
_PUSH = ("push", "--porcelain", "--progress", "--no-follow-tags", "--recurse-submodules=no")
_DEEPEN_BY = (50, 500, 5000)
_HOOK_LINES = 5


class LostRaceError(KcpgitError):
    def __init__(self) -> None:
        super().__init__("The remote kept changing during the sync; your memory is committed, so sync again.")


class CredentialsError(KcpgitError):
    def __init__(self, remote: str, reason: str) -> None:
        advice = f"set up credentials that need no prompt (try `git fetch {remote}`), then sync again"
        super().__init__(f"The remote {remote} wants credentials ({reason}); {advice}.")
        self.reason = reason


class PushOutcome(Enum):
    ACCEPTED = "accepted"
    BYPASSED = "accepted against a rule that this user may bypass"
    REFUSED = "refused by the remote"
    STOPPED = "refused by the pre-push hook"


class Pushed(NamedTuple):
    outcome: PushOutcome
    said: str = ""
    """The remote's words, or the hook's."""

    @property
    def refusal(self) -> str:
        if self.outcome in (PushOutcome.REFUSED, PushOutcome.STOPPED):
            return self.said
        return ""


class Remote:
    def __init__(self, repo: Repo, config: Mapping[str, str], settings: Settings, *, background: bool) -> None:
        self.repo = repo
        self.name = refs.choose_remote(config, repo.branch(), settings)
        self._config = config
        self._memory_branch = HEADS + settings["sync.branch"]
        self._transport = Transport(repo, self.name, config, settings["sync.timeout"], background=background)

    @property
    def url(self) -> str:
        return self._config[f"remote.{self.name}.url"]

    @cached_property
    def separate_push_url(self) -> str:
        """Where pushes go, if that is another repository than the one that fetches come from."""
        if not any(key.endswith((".pushurl", ".pushinsteadof")) for key in self._config):
            return ""
        fetched_from = forges.repository_at(self.repo.run("remote", "get-url", "--", self.name))
        pushed_to = self.repo.run("remote", "get-url", "--push", "--all", "--", self.name).splitlines()
        if fetched_from in map(forges.repository_at, pushed_to):
            return ""
        return pushed_to[0]

    @cached_property
    def has_pre_push_hook(self) -> bool:
        if any(key.startswith("hook.") and event == "pre-push" for key, event in self._config.items()):
            return True
        checkout = self.repo.checkout
        folder = self._config.get("core.hookspath") or os.path.join(checkout.common_dir, "hooks")
        return os.path.exists(os.path.join(checkout.root, os.path.expanduser(folder), "pre-push"))

    def fetch(self, branches: list[str], *options: str) -> None:
        """Fetch kcpgit's own refs and every branch; in a clone that follows only some, `branches`."""
        before = refs.tracking_tips(self.repo, self.name)
        needed = [HEADS + branch for branch in branches]
        prefixes = [HEADS] if self._follows_every_branch else needed
        answer = self._fetch(prefixes, options)
        if not answer.ok and (_CANNOT_STORE.search(answer.err) or _BAD_OBJECTS.search(answer.err)):
            # Another fetch was at work, or some branch is damaged or cannot be stored, such as `Fix` beside `fix/x`.
            prefixes = needed
            answer = self._fetch(prefixes, options)
        unstored = _CANNOT_STORE.findall(answer.err)
        if any(refs.fetched_ref(self.name, ref) in unstored for ref in needed):
            reason = reason_in(answer.err)
            raise KcpgitError(f"Git could not store what it fetched ({reason}); sync again once no git is running.")
        if not answer.ok and not unstored:
            raise self._failure(answer.err)
        refs.note_fetch(self.repo, self.name, before, (*prefixes, OWN_BRANCHES, self._memory_branch))
        if f"remote.{self.name}.promisor" in self._config:
            self._fetch_missing_memory()

    def _fetch_missing_memory(self) -> None:
        """A partial clone leaves files on the remote until they are read, and a hook does not wait for that."""
        walk = ("rev-list", "--objects", "--no-object-names", "--missing=print")
        branches = [f"--glob={refs.fetched_ref(self.name, prefix)}*" for prefix in (HEADS, BRANCH_REFS)]
        digests = [f"--glob={digest_ref.tracking_ref(self.name, ref)}*" for ref in digest_ref.REMOTE_REFS]
        listings = [self.repo.ask(*walk, "--full-history", *branches, "--", STORE), self.repo.ask(*walk, *digests)]
        objects = [line for listing in filter(None, listings) for line in listing.splitlines()]
        if missing := [line.removeprefix("?") for line in objects if line.startswith("?")]:
            by_id = ("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--stdin")
            self._transport.run(*by_id, "--", self.name, stdin=join_lines(missing))

    @cached_property
    def _follows_every_branch(self) -> bool:
        refspecs = self.repo.ask("config", "--get-all", f"remote.{self.name}.fetch")
        return not refspecs or bool(re.search(r"^\+?refs/(heads/)?\*:", refspecs, re.MULTILINE))

    def _fetch(self, prefixes: list[str], options: Sequence[str]) -> Answer:
        refspecs = [self._refspec(prefix) for prefix in prefixes]
        refspecs.append(f"^{HEADS}HEAD")  # A branch of that name would overwrite the one that our HEAD names.
        if not self.separate_push_url:
            return self._transport.run(*_FETCH, "--prune", *options, "--", self.name, *refspecs, *self._own_refspecs())
        # What we push must be read back from where it went. If that fails, so will the push, which then says why.
        self._transport.run(*_FETCH, "--prune", "--", self.separate_push_url, *self._own_refspecs())
        refspecs += [f"^{OWN_BRANCHES}*", f"^{self._memory_branch}*"]
        return self._transport.run(*_FETCH, "--prune", *options, "--", self.name, *refspecs)

    def _own_refspecs(self) -> list[str]:
        """For the refs that only kcpgit writes."""
        memory = [self._refspec(prefix) for prefix in (BRANCH_REFS, OWN_BRANCHES, self._memory_branch)]
        return memory + digest_ref.refspecs(self.name)

    def _refspec(self, prefix: str) -> str:
        """Always a pattern, because a pattern may match nothing."""
        return f"+{prefix}*:{refs.fetched_ref(self.name, prefix)}*"

    def ask_default(self) -> str:
        """The branch that the remote's HEAD names, if any."""
        listing = self._transport.run("ls-remote", "--symref", "--", self.name, "HEAD").out
        found = re.search(r"^ref: refs/heads/(\S+)\tHEAD$", listing, re.MULTILINE)
        return found[1] if found else ""

    def deepen(self, branches: list[str], head: str, tips: list[str]) -> None:
        """Fetch more of a shallow clone's history, until it holds the point where each tip parted from `head`."""
        for option in [*(f"--deepen={count}" for count in _DEEPEN_BY), "--unshallow"]:
            if all(self.repo.merge_base(head, tip) for tip in tips) or not self.repo.is_shallow():
                return
            self.fetch(branches, option)

    def push_branch(self, commit: str, ref: str) -> Pushed:
        """Fast-forward the user's own branch as `git push` would, so with their pre-push hook."""
        if failure := self._send_lfs_objects(commit):
            return Pushed(PushOutcome.REFUSED, failure)
        push = (*_PUSH, "--", self.name, f"{commit}:{ref}")
        if not self.has_pre_push_hook:
            return self._outcome(self._transport.run(*push))
        try:
            answer = self._transport.run(*push, hooks=True)
        except SilenceError:  # Most likely the hook's: the remote has just answered a fetch.
            return Pushed(PushOutcome.STOPPED, f"no answer in {self._transport.timeout} seconds")
        if _was_stopped_by_hook(answer):
            lines = forges.meaningful((answer.out + answer.err).splitlines())
            return Pushed(PushOutcome.STOPPED, forges.in_one_line(lines[-_HOOK_LINES:]))
        return self._outcome(answer)

    def push(self, commit: str, ref: str, *, replacing: str = "") -> str:
        """Fast-forward one of kcpgit's own refs, or replace the tip `replacing`. Returns the reason for a refusal."""
        lease = [f"--force-with-lease={ref}:{replacing}"] if replacing else []
        # Git would move the remote-tracking ref. In a push, a negative refspec only holds beside an exact one.
        untracked = ("-c", f"remote.{self.name}.fetch={ref}", "-c", f"remote.{self.name}.fetch=^{ref}")
        if commit and (failure := self._send_lfs_objects(commit)):
            return failure
        answer = self._transport.run(*untracked, *_PUSH, "--no-verify", *lease, "--", self.name, f"{commit}:{ref}")
        return self._outcome(answer).refusal

    def delete(self, ref: str, tip: str) -> bool:
        """Delete `ref`, only if it is still at `tip`."""
        with contextlib.suppress(KcpgitError):
            if not self.push("", ref, replacing=tip):
                return self.repo.ask("update-ref", "-d", refs.fetched_ref(self.name, ref)) is not None
        return False

    def _send_lfs_objects(self, commit: str) -> str:
        """A pointer without its object would make everyone's `git pull` fail. Returns the reason for a failure."""
        if not os.path.isdir(os.path.join(self.repo.checkout.common_dir, self._config.get("lfs.storage", "lfs"))):
            return ""
        if not self.repo.run("ls-files", "--", f":(attr:filter=lfs){STORE}", env={"GIT_LITERAL_PATHSPECS": "0"}):
            return ""
        answer = self._transport.run("lfs", "push", self.name, commit)
        if answer.ok:
            return ""
        return forges.in_one_line(["Git LFS could not upload", *forges.meaningful(answer.err.splitlines())])

    def _outcome(self, answer: Answer) -> Pushed:
        if answer.ok and _BYPASSED in answer.err:
            return Pushed(PushOutcome.BYPASSED, forges.in_one_line(forges.said_by_remote(answer.err)))
        if answer.ok:
            return Pushed(PushOutcome.ACCEPTED)
        status = _rejection_in(answer)
        if not status and _FORBIDDEN.search(answer.err):
            return Pushed(PushOutcome.REFUSED, forges.reason_for_failure(answer.err))
        if not status:
            raise self._failure(answer.err)
        name_is_taken = "exists; cannot create" in answer.err  # Such as a branch `kcpgit` beside `kcpgit/memory`.
        if not name_is_taken and (_LOST_RACE.search(status) or "cannot lock ref" in answer.err):
            raise LostRaceError
        return Pushed(PushOutcome.REFUSED, forges.reason_for_rejection(answer.err, status))

    def _failure(self, stderr: str) -> KcpgitError:
        reason = forges.reason_for_failure(stderr)
        if _NEEDS_CREDENTIALS.search(stderr):
            return CredentialsError(self.name, reason)
        if _FORBIDDEN.search(stderr):
            return KcpgitError(f"The remote {self.name} refused you ({reason}); ask its owner for access.")
        return KcpgitError(
            f"The remote {self.name} cannot be reached ({reason}); your memory is safe here, so sync later."
        )


def clone(repo: Repo, name: str, url: str, timeout: float, *, background: bool) -> str:
    """Fill the empty folder of `repo`. Returns the reason if that fails."""
    flags = ["--progress", "--origin=origin", "--no-tags", "--no-recurse-submodules"]
    answer = Transport(repo, name, {}, timeout, background=background).run("clone", *flags, "--", url, ".")
    return "" if answer.ok else forges.reason_for_failure(answer.err)


def try_reading(repo: Repo, name: str, url: str, timeout: float) -> str:
    """Returns the reason if the repository at `url` cannot be read."""
    answer = Transport(repo, name, {}, timeout, background=False).run("ls-remote", "--", url, "HEAD")
    return "" if answer.ok else forges.reason_for_failure(answer.err)


def _rejection_in(answer: Answer) -> str:
    """The status that `git push --porcelain` gave a ref that it did not update, if any."""
    found = re.search(r"^!\t.*\t(.*)$", answer.out, re.MULTILINE)
    return found[1] if found else ""


def _was_stopped_by_hook(answer: Answer) -> bool:
    """Git does not say so. It then fails with no word about the ref or the connection."""
    if answer.ok or _rejection_in(answer) or re.search(r"RPC failed|remote end hung up", answer.err):
        return False
    return "failed to push some refs" in answer.err
