"""Which ref on the remote carries a branch's memory when the branch itself cannot.

A feature branch's ref outlives the branch, and names are used again. So a name alone does not make a ref this branch's.
"""

from collections.abc import Mapping

from kcpgit.git import messages, refs
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.log_reader import LoggedCommit, read_log
from kcpgit.git.ref_names import BRANCH_REFS, HEADS
from kcpgit.git.refs import RefNames
from kcpgit.git.repo import Repo


def memory_ref_of(cache: HistoryCache, names: RefNames, tips: Mapping[str, str]) -> str:
    """The ref that the branch has been using, or else a free one."""
    if not names.is_feature:
        return names.memory_branch_ref
    head = cache.repo.head()
    candidates = namesakes(names.branch, tips)
    if candidates and head:
        default = tips.get(names.default_ref)
        own = own_commits(cache.repo, names, head, default)
        for ref in candidates:
            if _has_our_memory(cache, tips[ref], own, default) or _follows_our_upstream(
                cache.repo, names, tips[ref], own
            ):
                return ref
    usual = BRANCH_REFS + names.branch
    if head and any(_clash(refs.stand_in(usual), refs.stand_in(ref)) for ref in tips):
        return refs.second_name(names.branch, head)
    return usual


def namesakes(branch: str, tips: Mapping[str, object]) -> list[str]:
    """The memory refs of every branch that has had this name. Stand-ins come first."""
    return sorted(ref for ref in tips if refs.is_feature_memory(ref) and refs.branch_of(ref) == branch)


def own_commits(repo: Repo, names: RefNames, head: str, default: str | None) -> list[LoggedCommit]:
    """Those of the branch that the default branch has neither here nor on the remote."""
    others = [default, repo.resolve(names.default_ref) if names.default else None]
    return list(read_log(repo, [head, *(f"^{tip}" for tip in others if tip)]))


def _has_our_memory(cache: HistoryCache, tip: str, own: list[LoggedCommit], default: str | None) -> bool:
    """Whether the ref has published a version that this branch wrote. That survives a rebase."""
    cache.load(tip, default)
    published = cache.for_tips(tip)
    landed = cache.for_tips(default)
    written = [file for logged in own for file in logged.files if file.is_memory]
    return any(
        file.new in published.versions(file.path) and file.new not in landed.versions(file.path) for file in written
    )


def _follows_our_upstream(repo: Repo, names: RefNames, tip: str, own: list[LoggedCommit]) -> bool:
    """Whether a teammate wrote the ref while on the branch that we have checked out from the remote."""
    if names.upstream != HEADS + names.branch or not own:
        return False
    named = messages.branch_commits_in(repo.run("log", "--format=%B", tip, "--"))
    if named:
        return any(logged.commit in named for logged in own)
    # Release 0.1 names no commit. A ref that it wrote before this branch began is another branch's.
    return int(repo.run("log", "-1", "--format=%ct", tip, "--")) >= min(logged.time for logged in own)


def _clash(one: str, other: str) -> bool:
    """Git cannot have `fix` beside `fix/login`, nor beside `Fix` where case is ignored."""
    one, other = one.casefold() + "/", other.casefold() + "/"
    return one.startswith(other) or other.startswith(one)
