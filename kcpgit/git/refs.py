"""Which remote and default branch a branch works with, and what the remote's refs are called here."""

import contextlib
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from kcpgit.errors import KcpgitError
from kcpgit.git.ref_names import BRANCH_REFS, FETCHED_REFS, HEADS, USUAL_DEFAULTS
from kcpgit.git.repo import Repo
from kcpgit.settings import Settings

_SECOND_NAME = re.compile(r"(.+)\+[0-9a-f]{8}")


class NoRemoteError(KcpgitError):
    """It is not known which remote to sync with."""


class RefNames(NamedTuple):
    """Refs are named as the remote names them."""

    remote: str
    branch: str
    default: str
    memory_branch: str
    upstream: str
    """The ref that the branch follows, or "" if it follows none on this remote."""

    @property
    def default_ref(self) -> str:
        return HEADS + self.default

    @property
    def memory_branch_ref(self) -> str:
        return HEADS + self.memory_branch

    @property
    def is_feature(self) -> bool:
        return self.branch not in (self.default, self.memory_branch)


def choose_remote(config: Mapping[str, str], branch: str, settings: Settings) -> str:
    remotes = [key[len("remote.") : -len(".url")] for key in config if re.fullmatch(r"remote\..+\.url", key)]
    if not remotes:
        raise NoRemoteError("This repository has no remote; add one with `git remote add origin URL`, then sync.")
    if settings["sync.remote"] and settings["sync.remote"] not in remotes:
        raise NoRemoteError(f"There is no remote {settings['sync.remote']!r}; correct the setting sync.remote.")
    # Where the user's own pushes go comes first: with a fork, memory must not be published upstream.
    candidates = [
        settings["sync.remote"],
        config.get(f"branch.{branch}.pushremote"),
        config.get("remote.pushdefault"),
        config.get(f"branch.{branch}.remote"),
        "origin",
        *(config.get(f"branch.{name}.remote") for name in USUAL_DEFAULTS),
    ]
    for name in candidates:
        if name in remotes:
            return str(name)
    if len(remotes) == 1:
        return remotes[0]
    raise NoRemoteError("This repository has several remotes; choose one with `kcpgit config sync.remote NAME`.")


class Fetched(NamedTuple):
    """A remote's branches and memory refs as last fetched, under the remote's names."""

    tips: dict[str, str]
    times: dict[str, int]
    """When each tip was committed."""
    default: str
    """The branch that the remote's HEAD was recorded as naming, if any."""


def fetched(repo: Repo, remote: str) -> Fetched:
    spaces = {f"refs/remotes/{remote}/": HEADS, f"{FETCHED_REFS}{remote}/": BRANCH_REFS}
    form = "--format=%(refname) %(objectname) %(committerdate:unix) %(symref)"
    tips = {}
    times = {}
    default = ""
    for line in repo.run("for-each-ref", form, *spaces).splitlines():
        ref, tip, time, target = line.split(" ")
        here = next(space for space in spaces if ref.startswith(space))
        if ref == here + "HEAD":
            default = target.removeprefix(here)
        else:
            name = spaces[here] + ref.removeprefix(here)
            tips[name] = tip
            times[name] = int(time or 0)
    return Fetched(tips, times, default)


def tracking_ref(remote: str, ref: str) -> str:
    """Where a fetch puts the remote's `ref`."""
    if ref.startswith(BRANCH_REFS):
        return f"{FETCHED_REFS}{remote}/{ref.removeprefix(BRANCH_REFS)}"
    return f"refs/remotes/{remote}/{ref.removeprefix(HEADS)}"


def second_name(branch: str, commit: str) -> str:
    """The memory ref for a branch whose own name is taken. It has no slash, so that it clashes with no other."""
    return f"{BRANCH_REFS}{branch.replace('%', '%25').replace('/', '%2F')}+{commit[:8]}"


def branch_of(ref: str) -> str:
    """The branch that `ref` is, or whose memory it holds."""
    if not ref.startswith(BRANCH_REFS):
        return ref.removeprefix(HEADS)
    name = ref.removeprefix(BRANCH_REFS)
    second = _SECOND_NAME.fullmatch(name)
    return unquote(second[1]) if second else name


def names_for(repo: Repo, config: Mapping[str, str], settings: Settings, remote: str, there: Fetched) -> RefNames:
    branch = repo.branch()
    memory_branch = settings["sync.branch"]
    branches = [branch_of(ref) for ref in there.tips if ref.startswith(HEADS) and ref != HEADS + memory_branch]
    if branches:
        only = branches if len(branches) == 1 else []
        default = next((name for name in (there.default, *USUAL_DEFAULTS, *only) if name in branches), "")
    else:  # An empty remote: its default branch is whatever ours is.
        default = local_default(repo) or branch
    follows = config.get(f"branch.{branch}.remote") == remote
    upstream = config.get(f"branch.{branch}.merge", "") if follows else ""
    return RefNames(remote, branch, default, memory_branch, upstream)


def local_default(repo: Repo) -> str:
    """The local branch that has a default branch's usual name, if any."""
    local = repo.refs(*(HEADS + name for name in USUAL_DEFAULTS))
    return next((name for name in USUAL_DEFAULTS if HEADS + name in local), "")


def remote_defaults(repo: Repo) -> list[str]:
    """The tips of what may be a remote's default branch, for a caller that has no settings to choose a remote by."""
    return list(set(repo.refs(*(f"refs/remotes/*/{name}" for name in ("HEAD", *USUAL_DEFAULTS[:2]))).values()))


def default_tip(repo: Repo, settings: Settings) -> str:
    """The default branch as last fetched; without a remote, the local one."""
    config = repo.config()
    with contextlib.suppress(KcpgitError, KeyError):
        remote = choose_remote(config, repo.branch(), settings)
        there = fetched(repo, remote)
        return there.tips[names_for(repo, config, settings, remote, there).default_ref]
    if name := local_default(repo):
        return repo.commit_named(HEADS + name)
    raise KcpgitError(
        "No default branch was found; name the branch to compare with, as in `kcpgit review origin/main`."
    )
