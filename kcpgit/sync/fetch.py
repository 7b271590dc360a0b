"""The first step of a sync: learning where the remote stands, by fetching or from the last fetch."""

from collections.abc import Mapping

from kcpgit.git import refs
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.ref_names import BRANCH_REFS, HEADS
from kcpgit.git.refs import Fetched, RefNames
from kcpgit.git.trees import Trees
from kcpgit.settings import Settings
from kcpgit.sync import fetch_schedule
from kcpgit.sync.memory_refs import namesakes
from kcpgit.sync.remote import Remote
from kcpgit.sync.report import SyncReport
from kcpgit.sync.state import SyncOptions, SyncState
from kcpgit.sync.withdrawn import Withdrawn


def look_at_remote(
    trees: Trees, cache: HistoryCache, settings: Settings, options: SyncOptions, *, fetch: bool = True
) -> SyncState:
    repo = trees.repo
    config = repo.config()
    remote = Remote(repo, config, settings, background=options.background)
    there = refs.fetched(repo, remote.name)
    names = refs.names_for(repo, config, settings, remote.name, there)
    withdrawn = Withdrawn(repo, remote.name)
    withdrawn.saw(_comparable(remote, names, there.tips), there.tips)
    head = repo.head()
    if fetch:
        withdrawn.save()  # The fetch may overwrite those tips.
        there = _fetch(remote, names)
        fetch_schedule.forget_failures(repo.checkout)
        names = refs.names_for(repo, config, settings, remote.name, there)
        if head and not options.fetch_only:
            with_code = [ref for ref in _watched(names, there.tips) if not refs.is_feature_memory(ref)]
            remote.deepen(_branches(names), head, [there.tips[ref] for ref in with_code if ref in there.tips])
    if head and not names.upstream and names.branch == names.default and not trees.code(head):
        names = names._replace(upstream=names.default_ref)  # A repository that is only a store may start its remote.
    known = {**withdrawn.seen, **there.tips}
    cache.load(head, *(there.tips.get(ref) for ref in _watched(names, known)))
    withdrawn.compare(trees, cache, _comparable(remote, names, known), there.tips, there.tips.get(names.default_ref))
    if options.republish:
        withdrawn.items.clear()
    if not options.dry_run:
        withdrawn.save()
    report = SyncReport(remote.name, names.branch, options.dry_run)
    return SyncState(trees, cache, remote, names, there.tips, config, withdrawn, options, report)


def _fetch(remote: Remote, names: RefNames) -> Fetched:
    remote.fetch(_branches(names))
    there = refs.fetched(remote.repo, remote.name)
    if there.default or not there.tips:
        return there
    if default := remote.ask_default():
        if HEADS + default not in there.tips:
            remote.fetch([*_branches(names), default])
        refs.note_default(remote.repo, remote.name, default)
    return refs.fetched(remote.repo, remote.name)


def _branches(names: RefNames) -> list[str]:
    """Those that a sync cannot do without."""
    return list(dict.fromkeys(filter(None, [names.default, names.memory_branch, refs.branch_of(names.upstream)])))


def _watched(names: RefNames, known: Mapping[str, object]) -> list[str]:
    """The refs that may carry this branch's memory."""
    watched = [names.default_ref, names.upstream, names.memory_branch_ref]
    if names.is_feature:
        watched += [BRANCH_REFS + names.branch, *namesakes(names.branch, known)]
    return list(dict.fromkeys(filter(None, watched)))


def _comparable(remote: Remote, names: RefNames, known: Mapping[str, object]) -> list[str]:
    """Those of them from which something can be seen to vanish.

    With a separate push URL, a branch here swings between two repositories as the user pushes and fetches.
    """
    watched = _watched(names, known)
    if remote.separate_push_url:
        return [ref for ref in watched if ref not in (names.default_ref, names.upstream)]
    return watched
