"""Which remote, default branch and memory ref a branch works with."""

import contextlib
from collections.abc import Mapping
from typing import NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo
from kcpgit.settings import Settings

BRANCH_REFS = "refs/kcpgit/branches/"
FETCHED_REFS = "refs/kcpgit/remotes/"
_USUAL_DEFAULTS = ("main", "master", "trunk", "develop")


class Names(NamedTuple):
    """Refs are named as the remote names them."""

    remote: str
    branch: str
    default: str
    memory_branch: str
    upstream: str
    """The ref that the branch follows, or "" if it follows none on this remote."""

    @property
    def default_ref(self) -> str:
        return f"refs/heads/{self.default}"

    @property
    def memory_ref(self) -> str:
        on_default = self.branch in (self.default, self.memory_branch)
        return f"refs/heads/{self.memory_branch}" if on_default else BRANCH_REFS + self.branch


def choose_remote(config: Mapping[str, str], branch: str, settings: Settings) -> str:
    remotes = [key[7:-4] for key in config if key.startswith("remote.") and key.endswith(".url")]
    if not remotes:
        raise KcpgitError("This repository has no remote; add one with `git remote add origin URL`, then sync.")
    if settings["sync.remote"] and settings["sync.remote"] not in remotes:
        raise KcpgitError(f"There is no remote {settings['sync.remote']!r}; correct the setting sync.remote.")
    followed = (config.get(f"branch.{name}.remote") for name in (branch, *_USUAL_DEFAULTS))
    # Where the user's own pushes go comes first: with a fork, memory must not be published upstream.
    chosen = settings["sync.remote"], config.get(f"branch.{branch}.pushremote"), config.get("remote.pushdefault")
    for name in (*chosen, next(followed), "origin", *followed, *(remotes if len(remotes) == 1 else [])):
        if name in remotes:
            return str(name)
    raise KcpgitError("This repository has several remotes; choose one with `kcpgit config sync.remote NAME`.")


def fetched_tips(repo: Repo, remote: str) -> dict[str, str]:
    """The remote's branches and memory refs as last fetched."""
    spaces = {f"refs/remotes/{remote}/": "refs/heads/", f"{FETCHED_REFS}{remote}/": BRANCH_REFS}
    return {
        there + ref.removeprefix(here): tip
        for ref, tip in repo.refs(*spaces).items()
        for here, there in spaces.items()
        if ref.startswith(here) and ref != here + "HEAD"
    }


def tracking_ref(remote: str, ref: str) -> str:
    if ref.startswith(BRANCH_REFS):
        return f"{FETCHED_REFS}{remote}/{ref.removeprefix(BRANCH_REFS)}"
    return f"refs/remotes/{remote}/{ref.removeprefix('refs/heads/')}"


def short(ref: str) -> str:
    return ref.removeprefix("refs/heads/").removeprefix(BRANCH_REFS)


def recorded_default(repo: Repo, remote: str) -> str:
    prefix = f"refs/remotes/{remote}/"
    return (repo.ask("symbolic-ref", "-q", prefix + "HEAD") or "").removeprefix(prefix)


def work_out(repo: Repo, config: Mapping[str, str], settings: Settings, remote: str, tips: Mapping[str, str]) -> Names:
    branch, memory_branch = repo.branch(), settings["sync.branch"]
    branches = [short(ref) for ref in tips if ref.startswith("refs/heads/") and short(ref) != memory_branch]
    candidates = (recorded_default(repo, remote), *_USUAL_DEFAULTS, *(branches if len(branches) == 1 else []))
    default = next((name for name in candidates if name in branches), "")
    if not default and not branches:  # An empty remote: its default branch is whatever ours is.
        local = repo.refs("refs/heads/")
        default = next((name for name in _USUAL_DEFAULTS if f"refs/heads/{name}" in local), branch)
    follows = config.get(f"branch.{branch}.remote") == remote
    return Names(remote, branch, default, memory_branch, config.get(f"branch.{branch}.merge", "") if follows else "")


def default_tip(repo: Repo, settings: Settings) -> str:
    """The default branch as last fetched; without a remote, the local one."""
    config = repo.config()
    with contextlib.suppress(KcpgitError, KeyError):
        remote = choose_remote(config, repo.branch(), settings)
        tips = fetched_tips(repo, remote)
        return tips[work_out(repo, config, settings, remote, tips).default_ref]
    for name in _USUAL_DEFAULTS:
        if tip := repo.resolve(f"refs/heads/{name}"):
            return tip
    raise KcpgitError(
        "No default branch was found; name the branch to compare with, as in `kcpgit review origin/main`."
    )
