"""Working out, from the fetched refs, the answers that `trust` caches."""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from kcpgit import cache
from kcpgit.errors import KcpgitError
from kcpgit.git import backup_ref, refs
from kcpgit.git.history import History, Past
from kcpgit.git.repo import Repo, split_nul
from kcpgit.git.trees import Entry, Trees
from kcpgit.memory import layout, parse
from kcpgit.memory.items import bullet_items
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.places import Checkout
from kcpgit.settings import Settings

UNMERGED_DAYS = 30

_File = tuple[str, str, str, tuple[str, ...]]
"""The fields of `trust.RemoteFile`."""


class RemoteMemory:
    """Every answer is plain data. Where git cannot answer, as without a remote, it is empty."""

    def __init__(self, checkout: Checkout, settings: Settings) -> None:
        self.repo = Repo(checkout)
        self.trees = Trees(self.repo)
        self.cutoff = time.time() - UNMERGED_DAYS * 86400
        self.tips: dict[str, str] = {}
        self.names = refs.Names("", "", "", "", "")
        with contextlib.suppress(KcpgitError):
            config = self.repo.config()
            remote = refs.choose_remote(config, self.repo.branch(), settings)
            self.tips = refs.fetched_tips(self.repo, remote)
            self.names = refs.work_out(self.repo, config, settings, remote, self.tips)
        self.default = self.tips.get(self.names.default_ref)

    def reviewed(self) -> frozenset[str]:
        """The blobs, and the ids of bullets, on the default branch."""
        names: set[str] = set()
        with contextlib.suppress(KcpgitError):
            for path, entry in self.trees.files(self.trees.of(self.default)).items():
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
            tree = self.trees.of(self.default)
            for tip in set(self._other_tips.values()):
                for path, (_, entry) in self.trees.diff(tree, self.trees.of(tip)).items():
                    if entry:
                        names.update(self._names_of(path, entry))
        return frozenset(names)

    def saved_here(self) -> frozenset[str]:
        """The blobs, and the ids of bullets, that were saved in this clone."""
        with contextlib.suppress(KcpgitError), Past(self.repo) as past:
            versions = {(path, oid) for path, oid, _ in backup_ref.versions(self.repo)}
            own = {oid for _, oid in versions}
            past.learn(self.repo.head())
            for page in {path for path, _ in versions if layout.kind_of(path) == "page"}:
                for change in (change for change in past.ledger.changes_to(page) if change.new in own):
                    before = {bullet.id for oid in change.old for bullet in self._bullets(page, oid)}
                    own |= {bullet.id for bullet in self._bullets(page, change.new)} - before
            return frozenset(own)
        return frozenset()

    def missing_here(self, sources: cache.Sources) -> list[_File]:
        """The files, and the bullets, that only fetched refs have. It watches the local files that it compares."""
        with contextlib.suppress(KcpgitError):
            head = self.repo.head()
            offers = list(self._offers(head))
            if offers:
                with Past(self.repo) as past:
                    return self._missing(past, head, offers, sources)
        return []

    def _missing(
        self, past: Past, head: str | None, offers: list[tuple[str, Entry, str]], sources: cache.Sources
    ) -> list[_File]:
        tree = self.trees.of(head)
        offers = [(path, entry, ref) for path, entry, ref in offers if self.trees.find(tree, path) != entry]
        if offers:
            past.learn(head, self.default, *self._other_tips.values())
        here, landed = past.of(head), past.of(self.default)
        found: list[_File] = []
        taken: set[str] = set()  # Paths and bullets. The first ref to offer one gives it.
        for path, entry, ref in offers:
            if entry.oid in here.versions(path) or self.repo.size(entry.oid) > MAX_BYTES:
                continue
            ours = self.trees.find(tree, path)
            unmerged = ref != self.names.default_ref
            branch = refs.short(ref) if unmerged else ""
            if ours and not unmerged:
                sources.watch([os.path.join(self.repo.checkout.root, path)])
            if self._stands_alone(path, ref, ours, here, landed):
                if path not in taken:
                    found.append((path, entry.oid, branch, ()))
                    taken.add(path)
            elif layout.kind_of(path) == "page":
                offered = self._new_bullets(path, entry, [here, landed] if unmerged else [here])
                if bullets := tuple(id for id in offered if id not in taken):
                    found.append((path, entry.oid, branch, bullets))
                    taken.update(bullets)
        return found

    @cached_property
    def _other_tips(self) -> dict[str, str]:
        """The memory branch first, then this branch's own refs, then those that moved lately."""
        wanted = [f"refs/heads/{self.names.memory_branch}", self.names.upstream, self.names.memory_ref]
        listing = self.repo.run(
            "for-each-ref", "--format=%(objectname) %(committerdate:unix)", "refs/remotes", "refs/kcpgit"
        )
        recent = {row[0] for row in map(str.split, listing.splitlines()) if row[1:] and int(row[1]) > self.cutoff}
        refs = [*wanted, *(ref for ref, tip in self.tips.items() if tip in recent)]
        return {ref: self.tips[ref] for ref in refs if ref in self.tips and ref != self.names.default_ref}

    def _offers(self, head: str | None) -> Iterator[tuple[str, Entry, str]]:
        """Each ref's files that differ from where it parted from us (the default branch) or from the default."""
        pairs = [(self.names.default_ref, self.default, head)] if self.default else []
        pairs += [(ref, tip, self.default) for ref, tip in self._other_tips.items()]
        for ref, tip, other in pairs:
            if tip == other or self.trees.memory(self.trees.of(tip)) == self.trees.memory(self.trees.of(other)):
                continue
            base = other and (self.repo.merge_base(other, tip) or other)
            for path, (_, entry) in self.trees.diff(self.trees.of(base), self.trees.of(tip)).items():
                if entry and layout.kind_of(path):
                    yield path, entry, ref

    def _stands_alone(self, path: str, ref: str, ours: Entry | None, here: History, landed: History) -> bool:
        """Whether to show the whole file. An unmerged branch only adds; it never changes what is here or landed."""
        on_disk = Path(self.repo.checkout.root, path)
        if ref == self.names.default_ref:
            if ours is None:
                return not on_disk.exists()
            unedited = on_disk.is_file() and layout.version_of(on_disk.read_bytes()) == self._version(ours)
            return unedited and ours.oid in landed.versions(path)
        if on_disk.exists() or here.changes(path) or landed.changes(path):
            return False
        changes = here.past.ledger.changes_to(path)
        return refs.short(ref) == self.names.memory_branch or all(change.time > self.cutoff for change in changes)

    def _new_bullets(self, path: str, entry: Entry, histories: list[History]) -> list[str]:
        """The ids of the page's bullets that none of these histories ever held."""
        held = {item for history in histories for item in history.held(path)}
        items = histories[0].past.ledger.items(path, entry.oid) - held
        return [bullet.id for item, bullet in self._bullets_by_item(path, entry.oid).items() if item in items]

    def _bullets_by_item(self, path: str, oid: str) -> dict[str, Memory]:
        with contextlib.suppress(KcpgitError):
            by_id = {bullet.id: bullet for bullet in self._bullets(path, oid)}
            return {item: by_id[id] for id, item in bullet_items(path, self.repo.read(oid)).items() if id in by_id}
        return {}

    def _bullets(self, path: str, oid: str) -> list[Memory]:
        with contextlib.suppress(KcpgitError):
            return parse.bullets(path, self.repo.read(oid))
        return []

    def _names_of(self, path: str, entry: Entry) -> list[str]:
        if layout.kind_of(path) == "page":
            return [bullet.id for bullet in self._bullets(path, entry.oid)]
        return [entry.oid]

    def _version(self, entry: Entry) -> str:
        return layout.version_of(self.repo.read(entry.oid))
