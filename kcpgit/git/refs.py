"""Which remote and default branch a branch works with, and what the remote's refs are called here."""

import contextlib
import os
import re
from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import unquote

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git.ref_names import (
    BRANCH_REFS,
    FETCHED_BRANCHES,
    FETCHED_REFS,
    FETCHED_SPACES,
    HEADS,
    OWN_BRANCHES,
    STAND_IN_BRANCHES,
    TRACKING_AT_FETCH,
    TRACKING_REFS,
    USUAL_DEFAULTS,
)
from kcpgit.git.repo import Repo
from kcpgit.memory import layout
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


class _Tip(NamedTuple):
    commit: str
    time: int


def fetched(repo: Repo, remote: str) -> Fetched:
    """Each branch is taken from the later of the user's fetch and ours, also where that found it rewritten or gone.

    The user's is the later one if their remote-tracking ref has changed since we fetched.
    """
    spaces, defaults = _list_fetched(repo, remote)
    tips = {HEADS + branch: tip for branch, tip in spaces[FETCHED_BRANCHES].items()}
    tracking = {HEADS + branch: tip for branch, tip in spaces[TRACKING_REFS].items()}
    at_our_fetch = files.load_json(_tracking_at_fetch(repo)).get(remote, {})
    for ref in at_our_fetch.keys() - tracking.keys():
        tips.pop(ref, None)
    for ref, tip in tracking.items():
        if tip.commit != at_our_fetch.get(ref):
            tips[ref] = tip
    tips.pop(OWN_BRANCHES + "sessions", None)  # It holds digests, and is read with them.
    tips |= {BRANCH_REFS + name: tip for name, tip in spaces[FETCHED_REFS].items()}
    return Fetched(
        tips={ref: tips[ref].commit for ref in sorted(tips)},
        times={ref: tip.time for ref, tip in tips.items()},
        default=next((branch for branch in reversed(defaults) if HEADS + branch in tips), ""),
    )


def _list_fetched(repo: Repo, remote: str) -> tuple[dict[str, dict[str, _Tip]], list[str]]:
    """The tips in each of FETCHED_SPACES by name, and the branches that a HEAD there names, the user's last."""
    spaces: dict[str, dict[str, _Tip]] = {space: {} for space in FETCHED_SPACES}
    defaults = []
    form = "--format=%(refname) %(objectname) %(committerdate:unix) %(symref)"
    for line in repo.run("for-each-ref", form, *(f"{space}{remote}/" for space in spaces)).splitlines():
        ref, commit, time, target = line.split(" ")
        space = next(space for space in spaces if ref.startswith(space))
        prefix = f"{space}{remote}/"
        if ref == prefix + "HEAD":
            defaults.append(target.removeprefix(prefix))
        else:
            spaces[space][ref.removeprefix(prefix)] = _Tip(commit, int(time or 0))
    return spaces, defaults


def tracking_tips(repo: Repo, remote: str) -> dict[str, str]:
    """The user's remote-tracking refs, under the remote's names."""
    prefix = f"{TRACKING_REFS}{remote}/"
    return {HEADS + ref.removeprefix(prefix): tip for ref, tip in repo.refs(prefix).items()}


def note_fetch(repo: Repo, remote: str, tracking: Mapping[str, str], prefixes: tuple[str, ...]) -> None:
    """We have fetched the branches that begin with `prefixes`. Just before, `tracking_tips` gave `tracking`."""
    saved = files.load_json(_tracking_at_fetch(repo))
    noted = {ref: tip for ref, tip in saved.get(remote, {}).items() if not ref.startswith(prefixes)}
    noted |= {ref: tip for ref, tip in tracking.items() if ref.startswith(prefixes)}
    if noted != saved.get(remote):
        files.save_json(_tracking_at_fetch(repo), saved | {remote: noted})


def note_default(repo: Repo, remote: str, branch: str) -> None:
    repo.ask("symbolic-ref", fetched_ref(remote, "HEAD"), fetched_ref(remote, HEADS + branch))


def _tracking_at_fetch(repo: Repo) -> str:
    return os.path.join(repo.checkout.state, TRACKING_AT_FETCH)


def fetched_ref(remote: str, ref: str) -> str:
    """Where our fetch puts the remote's `ref`."""
    if ref.startswith(BRANCH_REFS):
        return f"{FETCHED_REFS}{remote}/{ref.removeprefix(BRANCH_REFS)}"
    return f"{FETCHED_BRANCHES}{remote}/{ref.removeprefix(HEADS)}"


def tracking_ref(remote: str, ref: str) -> str:
    """Where the user's fetch puts the remote's branch `ref`."""
    return f"{TRACKING_REFS}{remote}/{ref.removeprefix(HEADS)}"


def is_feature_memory(ref: str) -> bool:
    """Whether it is a feature branch's memory ref, or the branch that stands in for one."""
    return ref.startswith((BRANCH_REFS, STAND_IN_BRANCHES))


def stand_in(ref: str) -> str:
    """The ordinary branch that serves where the remote refuses the memory ref `ref`."""
    return ref.replace(BRANCH_REFS, STAND_IN_BRANCHES)


def stood_in_for(ref: str) -> str:
    return ref.replace(STAND_IN_BRANCHES, BRANCH_REFS)


def second_name(branch: str, commit: str) -> str:
    """The memory ref for a branch whose own name is taken. It has no slash, so that it clashes with no other."""
    return f"{BRANCH_REFS}{branch.replace('%', '%25').replace('/', '%2F')}+{commit[:8]}"


def branch_of(ref: str) -> str:
    """The branch that `ref` is, or whose memory it holds."""
    if not is_feature_memory(ref):
        return ref.removeprefix(HEADS)
    name = stand_in(ref).removeprefix(STAND_IN_BRANCHES)
    second = _SECOND_NAME.fullmatch(name)
    return unquote(second[1]) if second else name


def names_for(repo: Repo, config: Mapping[str, str], settings: Settings, remote: str, there: Fetched) -> RefNames:
    branch = repo.branch()
    memory_branch = settings["sync.branch"]
    branches = [branch_of(ref) for ref in there.tips if not is_feature_memory(ref) and ref != HEADS + memory_branch]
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
    names = ("HEAD", *USUAL_DEFAULTS[:2])
    patterns = [f"{space}*/{name}" for space in (TRACKING_REFS, FETCHED_BRANCHES) for name in names]
    return list(set(repo.refs(*patterns).values()))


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


def default_has_store(repo: Repo) -> bool:
    """Whether `init` has run on what may be the default branch, here or on a remote."""
    with contextlib.suppress(KcpgitError):
        tips = {*remote_defaults(repo), *repo.refs(*(HEADS + name for name in USUAL_DEFAULTS)).values()}
        return any(repo.ask("ls-tree", tip, "--", layout.CONFIG) for tip in tips)
    return False
