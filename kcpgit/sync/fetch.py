"""The first step of a sync: learning where the remote stands, by fetching or from the last fetch."""

from collections.abc import Mapping

from kcpgit.git import refs
from kcpgit.git.history_cache import HistoryCache
from kcpgit.git.ref_names import BRANCH_REFS, HEADS
from kcpgit.git.refs import Fetched, RefNames
from kcpgit.git.trees import Trees
from kcpgit.settings import Settings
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
    remote = Remote(repo, refs.choose_remote(config, repo.branch(), settings), settings["sync.timeout"], config)
    there = refs.fetched(repo, remote.name)
    names = refs.names_for(repo, config, settings, remote.name, there)
    withdrawn = Withdrawn(repo, remote.name)
    withdrawn.saw(_watched(names, there.tips), there.tips)
    head = repo.head()
    if fetch:
        withdrawn.save()  # The fetch may overwrite those tips.
        there = _fetch(remote, names)
        names = refs.names_for(repo, config, settings, remote.name, there)
        if head:
            with_code = [ref for ref in _watched(names, there.tips) if ref.startswith(HEADS) and ref in there.tips]
            remote.deepen(_branches(names), head, [there.tips[ref] for ref in with_code])
    if head and not names.upstream and names.branch == names.default and not trees.code(head):
        names = names._replace(upstream=names.default_ref)  # A repository that is only a store may start its remote.
    watched = _watched(names, {**withdrawn.seen, **there.tips})
    cache.load(head, *(there.tips.get(ref) for ref in watched))
    withdrawn.compare(trees, cache, watched, there.tips, there.tips.get(names.default_ref))
    if options.republish:
        withdrawn.items.clear()
    if not options.dry_run:
        withdrawn.save()
    report = SyncReport(remote.name, names.branch, options.dry_run)
    return SyncState(trees, cache, remote, names, there.tips, config, withdrawn, options, report)


def _fetch(remote: Remote, names: RefNames) -> Fetched:
    remote.fetch(_branches(names))
    there = refs.fetched(remote.repo, remote.name)
    if there.tips and HEADS + there.default not in there.tips:
        remote.learn_default(_branches(names))
        return refs.fetched(remote.repo, remote.name)
    return there


def _branches(names: RefNames) -> list[str]:
    """Those that a sync cannot do without."""
    return list(dict.fromkeys(filter(None, [names.default, names.memory_branch, refs.branch_of(names.upstream)])))


def _watched(names: RefNames, known: Mapping[str, object]) -> list[str]:
    """The refs that may carry this branch's memory."""
    watched = [names.default_ref, names.upstream, names.memory_branch_ref]
    if names.is_feature:
        watched += [BRANCH_REFS + names.branch, *namesakes(names.branch, known)]
    return list(dict.fromkeys(filter(None, watched)))
