"""Working out, from the fetched refs and the other worktrees, the answers that `trust` caches."""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kcpgit import cache
from kcpgit.errors import KcpgitError
from kcpgit.git import backup_ref, corrections, history_rule, refs, worktree, worktree_refs
from kcpgit.git.deleted_elsewhere import Deletions
from kcpgit.git.history_cache import BranchHistory, HistoryCache
from kcpgit.git.memory_history import MemoryHistory
from kcpgit.git.ref_names import HEADS
from kcpgit.git.repo import Repo, split_nul
from kcpgit.git.trees import Difference, Entry, Trees
from kcpgit.git.worktree_refs import Sibling
from kcpgit.memory import items, layout, parse
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.places import Checkout
from kcpgit.settings import Settings

UNMERGED_DAYS = 30

_File = tuple[str, str, str, tuple[str, ...], bool]
"""The fields of `trust.RemoteFile`."""


class _Offer(NamedTuple):
    path: str
    blob: str
    ref: str
    """The remote's ref that has it; empty for a `sibling`."""
    sibling: str = ""


class RemoteMemory:
    """Every answer is plain data. Where git cannot answer, as without a remote, it is empty."""

    def __init__(self, checkout: Checkout, settings: Settings) -> None:
        self.repo = Repo(checkout)
        self.trees = Trees(self.repo)
        self.cutoff = time.time() - UNMERGED_DAYS * 86400
        self.fetched = refs.Fetched({}, {}, "")
        self.names = refs.RefNames("", "", "", "", "")
        with contextlib.suppress(KcpgitError):
            config = self.repo.config()
            remote = refs.choose_remote(config, self.repo.branch(), settings)
            self.fetched = refs.fetched(self.repo, remote)
            self.names = refs.names_for(self.repo, config, settings, remote, self.fetched)
        self.default = self.fetched.tips.get(self.names.default_ref)

    def reviewed(self) -> frozenset[str]:
        """The blobs, and the ids of bullets, on the default branch."""
        names: set[str] = set()
        with contextlib.suppress(KcpgitError):
            for path, entry in self.trees.files(self.default).items():
                names.update(self._names_of(path, entry))
        return frozenset(names)

    def reviewed_blobs(self, folder: str) -> frozenset[str]:
        """The blobs in one folder of the default branch."""
        if self.default is None:
            return frozenset()
        listing = self.repo.ask("ls-tree", "-z", "--object-only", f"{self.default}:{folder}")
        return frozenset(split_nul(listing or ""))

    def shared(self) -> frozenset[str]:
        """The blobs, and the ids of bullets, that other branches have and the default branch lacks."""
        names: set[str] = set()
        with contextlib.suppress(KcpgitError):
            for changed in self.trees.diffs([(self.default, tip) for tip in self._other_tips.values()]):
                for path, (_, entry) in changed.items():
                    if entry:
                        names.update(self._names_of(path, entry))
        return frozenset(names)

    def saved_here(self) -> frozenset[str]:
        """The blobs, and the ids of bullets, that were saved in this clone."""
        with contextlib.suppress(KcpgitError), HistoryCache(self.repo) as history:
            versions = backup_ref.versions(self.repo)
            blobs = {version.blob for version in versions}
            bullets: set[str] = set()
            history.load(self.repo.head())
            for page in {version.path for version in versions if layout.kind_of(version.path) == "page"}:
                for change in history.changes_to(page):
                    if change.new in blobs:
                        before = {id for blob in change.old for id in self._block_ids(page, blob)}
                        bullets |= set(self._block_ids(page, change.new)) - before
            return frozenset(blobs | bullets)
        return frozenset()

    def pending_corrections(self) -> corrections.Corrections:
        with contextlib.suppress(KcpgitError):
            changes = {refs.branch_of(ref): changed for ref, changed in self._unmerged_changes.items()}
            return corrections.find(self.repo, changes)
        return {}

    def compare(self, sources: cache.Sources) -> tuple[list[_File], frozenset[str]] | None:
        """The files and bullets that the checkout lacks, and the paths and bullet ids that are deleted.

        It watches the local files that it compares. None if git cannot tell, as when a partial clone lacks a blob.
        """
        with contextlib.suppress(KcpgitError):
            head = self.repo.head()
            defaults = self._default_branches()
            news = dict(zip(defaults, self._changes_since_parting(defaults, head), strict=True))
            deletions = Deletions(self.trees, head, news)
            offers = [*self._offers(news.get(self.default or "", {})), *self._offers_of_siblings(head)]
            if not (offers or deletions.suspects):
                return [], frozenset()
            with HistoryCache(self.repo) as history:
                history.load(head, *defaults, *self._unmerged_tips)
                return self._compare(history, head, offers, deletions, sources)
        return None

    def _compare(
        self,
        history: HistoryCache,
        head: str | None,
        offers: list[_Offer],
        deletions: Deletions,
        sources: cache.Sources,
    ) -> tuple[list[_File], frozenset[str]]:
        here, landed = history.for_tips(head), history.for_tips(self.default)
        settled = history.for_tips(head, *deletions.defaults)
        anywhere = history.for_tips(*settled.tips, *self._unmerged_tips)
        sources.watch(os.path.join(self.repo.checkout.root, path) for path in deletions.suspects)
        deleted = deletions.in_checkout(settled)
        committed = self.trees.some_files(head, [offer.path for offer in offers])
        found: list[_File] = []
        taken: set[str] = set()  # The first ref to offer a file or a bullet gives it.
        taken_bullets: dict[str, set[str]] = {}  # By their words, since an id changes with the heading.
        for offer in offers:
            path, blob, ref, sibling = offer
            if blob in here.versions(path) or self.repo.size(blob) > MAX_BYTES:
                continue
            is_unmerged = ref != self.names.default_ref
            branch = self._branch_shown(offer)
            gone = deletions.in_version(anywhere if is_unmerged else settled, path, blob)
            if path in gone:
                continue
            if path in committed and not is_unmerged:
                sources.watch([os.path.join(self.repo.checkout.root, path)])
            if self._stands_alone(offer, committed.get(path), here, landed):
                if path not in taken:
                    found.append((path, blob, branch, (), bool(sibling)))
                    taken.add(path)
                    deleted |= gone
            elif layout.kind_of(path) == "page":
                page = MemoryHistory(history.for_tips(head, self.default) if is_unmerged else here, path)
                new = self._new_bullets(page, blob, committed.get(path), page.within(settled))
                if new and path not in taken_bullets:  # A bullet that is only staged can be on a memory ref already.
                    sources.watch([os.path.join(self.repo.checkout.root, path)])
                    taken_bullets[path] = self._wordings_on_disk(path)
                if bullets := tuple(id for id in new if new[id] not in taken_bullets[path] and id not in gone):
                    found.append((path, blob, branch, bullets, bool(sibling)))
                    taken_bullets[path].update(new[id] for id in bullets)
        return found, frozenset(deleted)

    def _branch_shown(self, offer: _Offer) -> str:
        """Empty for the default branch. Without a remote, that is the local one."""
        if offer.ref == self.names.default_ref or (self.default is None and offer.sibling == self._local_default):
            return ""
        return offer.sibling or refs.branch_of(offer.ref)

    @cached_property
    def _local_default(self) -> str | None:
        return self.names.default or refs.local_default(self.repo) or None

    @cached_property
    def _local_default_tip(self) -> str | None:
        """None while that branch is checked out here."""
        name = self._local_default
        return self.repo.resolve(HEADS + name) if name and name != self.repo.branch() else None

    def _default_branches(self) -> list[str]:
        """The default branch as fetched, and this clone's own, which may have deletions that are not pushed yet."""
        return list(dict.fromkeys(filter(None, [self.default, self._local_default_tip])))

    @cached_property
    def _other_tips(self) -> dict[str, str]:
        """The memory branch first, then this branch's own refs, then those that moved lately.

        Of refs with the same store, only the first counts, and none does that has the default branch's.
        """
        tips, times = self.fetched.tips, self.fetched.times
        own = [ref for ref in tips if refs.branch_of(ref) == self.names.branch]
        recent = [ref for ref in tips if times[ref] > self.cutoff]
        wanted = [self.names.default_ref, self.names.memory_branch_ref, self.names.upstream, *own, *recent]
        present = [ref for ref in dict.fromkeys(wanted) if ref in tips]
        if present == [self.names.default_ref]:
            return {}
        first_with_store: dict[str | None, str] = {}
        for ref, store in zip(present, self.trees.stores([tips[ref] for ref in present]), strict=True):
            first_with_store.setdefault(store, ref)
        return {ref: tips[ref] for store, ref in first_with_store.items() if store and ref != self.names.default_ref}

    @cached_property
    def _unmerged_changes(self) -> dict[str, dict[str, Difference]]:
        """By ref."""
        changes = self._changes_since_parting(list(self._other_tips.values()), self.default)
        return dict(zip(self._other_tips, changes, strict=True))

    @cached_property
    def _siblings(self) -> list[Sibling]:
        """The other worktrees, after the local default branch, which may have memory that is not pushed."""
        found = worktree_refs.siblings(self.repo, self.cutoff)
        name, tip = self._local_default, self._local_default_tip
        if name and tip and tip != self.default:
            found.insert(0, Sibling(name, tip))
        return found

    @property
    def _unmerged_tips(self) -> list[str]:
        return [*self._other_tips.values(), *(sibling.tip for sibling in self._siblings)]

    def _offers_of_siblings(self, head: str | None) -> Iterator[_Offer]:
        changes = self._changes_since_parting([sibling.tip for sibling in self._siblings], head)
        for sibling, changed in zip(self._siblings, changes, strict=True):
            for path, (_, entry) in changed.items():
                if entry and layout.kind_of(path):
                    yield _Offer(path, entry.oid, "", sibling.label)

    def _offers(self, on_default: dict[str, Difference]) -> Iterator[_Offer]:
        """What the default branch changed since it parted from us, and each other ref since it parted from that."""
        changes = {self.names.default_ref: on_default, **self._unmerged_changes}
        for ref, changed in changes.items():
            for path, (_, entry) in changed.items():
                if entry and layout.kind_of(path):
                    yield _Offer(path, entry.oid, ref)

    def _changes_since_parting(self, tips: list[str], other: str | None) -> list[dict[str, Difference]]:
        forks = self.repo.merge_bases(other, tips) if other else [None for _ in tips]
        return self.trees.diffs([(fork or other, tip) for fork, tip in zip(forks, tips, strict=True)])

    def _stands_alone(self, offer: _Offer, ours: Entry | None, here: BranchHistory, landed: BranchHistory) -> bool:
        """Whether to show the whole file. An unmerged branch only adds; it never changes what is here or landed."""
        path = offer.path
        is_on_disk = os.path.lexists(os.path.join(self.repo.checkout.root, path))
        if offer.ref == self.names.default_ref:
            if ours is None:
                return not is_on_disk
            return ours.oid in landed.versions(path) and worktree.holds(self.repo, path, ours.oid)
        if is_on_disk or here.changes(path) or landed.changes(path):
            return False
        is_recent = all(change.time > self.cutoff for change in here.cache.changes_to(path))
        return is_recent or offer.ref == self.names.memory_branch_ref or offer.sibling == self._local_default

    def _new_bullets(
        self, page: MemoryHistory, blob: str, ours: Entry | None, settled: MemoryHistory
    ) -> dict[str, str]:
        """The bullets that `page` never held, or that `ours` lacks though they were restored in `settled`.

        By id, the wording of each; or its item, if this version repeats the wording.
        """
        held = page.held
        in_ours = set(page.items_in(ours.oid).values()) if ours else set()
        identities = page.items_in(blob)
        new = {}
        with contextlib.suppress(KcpgitError):
            data = self.repo.read(blob)
            item_of = items.bullet_items(page.path, data)
            repeated = items.repeated_wordings(page.path, data)
            for bullet in self._bullets(page.path, blob):
                item = item_of[bullet.id]
                wording = page.cache.wordings(page.path, blob).get(item, item)
                identity = identities.get(item, item)
                is_back = identity not in in_ours and history_rule.state_of(settled, identity).is_restored
                if identity not in held or is_back:
                    new[bullet.id] = item if wording in repeated else wording
        return new

    def _bullets(self, path: str, blob: str) -> list[Memory]:
        with contextlib.suppress(KcpgitError):
            return parse.bullets(path, self.repo.read(blob))
        return []

    def _block_ids(self, path: str, blob: str) -> list[str]:
        with contextlib.suppress(KcpgitError):
            return parse.block_ids(path, self.repo.read(blob))
        return []

    def _wordings_on_disk(self, path: str) -> set[str]:
        """With the items themselves."""
        with contextlib.suppress(KcpgitError, OSError):
            wordings = items.wordings(path, worktree.read(self.repo, path, MAX_BYTES) or b"")
            return {*wordings, *wordings.values()}
        return set()

    def _names_of(self, path: str, entry: Entry) -> list[str]:
        if layout.kind_of(path) == "page":
            return self._block_ids(path, entry.oid)
        return [entry.oid]
