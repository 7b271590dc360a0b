"""Working out, from the fetched refs, the answers that `outlook` keeps."""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from kcpgit import files
from kcpgit.cache import stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.git import backup_ref, refs
from kcpgit.git.history import History, Past
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Entry, Trees
from kcpgit.memory import layout, parse, write
from kcpgit.memory.document import Document, block_item
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.places import Checkout
from kcpgit.settings import Settings

UNMERGED_DAYS = 30


def answer(question: str, checkout: Checkout, settings: Settings, folder: str) -> Any:
    """Plain data. Where git cannot answer, as without a remote, nothing is known."""
    repo = Repo(checkout)
    nothing: object = {"trust": (frozenset(), frozenset()), "beyond": ({}, {}), "own": frozenset()}[question]
    with contextlib.suppress(KcpgitError), Past(repo) as past:
        survey = _Survey(past, settings)
        return survey.trust() if question == "trust" else survey.own() if question == "own" else survey.beyond(folder)
    return nothing


class _Survey:
    def __init__(self, past: Past, settings: Settings) -> None:
        self.past, self.repo, self.trees = past, past.repo, Trees(past.repo)
        config = self.repo.config()
        remote = refs.choose_remote(config, self.repo.branch(), settings)
        self.tips = refs.fetched_tips(self.repo, remote)
        self.names = refs.work_out(self.repo, config, settings, remote, self.tips)
        self.default = self.tips.get(self.names.default_ref)
        self.cutoff = time.time() - UNMERGED_DAYS * 86400

    def trust(self) -> tuple[frozenset[str], frozenset[str]]:
        tree = self.trees.of(self.default)
        reviewed = {name for path, entry in self.trees.files(tree).items() for name in self._names_of(path, entry)}
        shared = {
            name
            for tip in set(self._other_tips.values())
            for path, (_, entry) in self.trees.diff(tree, self.trees.of(tip)).items()
            if entry
            for name in self._names_of(path, entry)
        }
        return frozenset(reviewed), frozenset(shared)

    def own(self) -> frozenset[str]:
        versions = {(path, oid) for path, oid, _ in backup_ref.versions(self.repo)}
        own = {oid for _, oid in versions}
        self.past.learn(self.repo.head())
        for page in {path for path, _ in versions if layout.kind_of(path) == "page"}:
            for change in (change for change in self.past.ledger.changes_to(page) if change.new in own):
                before = {bullet.id for oid in change.old for bullet in self._bullets(page, oid)}
                own |= {bullet.id for bullet in self._bullets(page, change.new)} - before
        return frozenset(own)

    def beyond(self, folder: str) -> tuple[dict[str, tuple[str, str]], dict[str, object]]:
        head = self.repo.head()
        tree, found, replaced = self.trees.of(head), dict[str, tuple[str, str, bytes]](), dict[str, object]()
        offers = [offer for offer in self._offers(head) if self.trees.find(tree, offer[0]) != offer[1]]
        if offers:
            self.past.learn(head, self.default, *self._other_tips.values())
        here, landed = self.past.of(head), self.past.of(self.default)
        for path, entry, ref in offers:
            ours, unmerged = self.trees.find(tree, path), ref != self.names.default_ref
            branch = refs.short(ref) if unmerged else ""
            if entry.oid in here.versions(path) or self.repo.size(entry.oid) > MAX_BYTES:
                continue
            if ours and not unmerged:
                replaced[path] = stamp_of(os.path.join(self.repo.checkout.root, path))
            if self._stands_alone(path, entry, ref, ours, here, landed):
                found.setdefault(path, (path, branch, self.repo.read(entry.oid)))
            elif layout.kind_of(path) == "page":
                for bullet in self._new_bullets(path, entry, [here, landed] if unmerged else [here]):
                    fields = {"id": bullet.id, "category": bullet.category}
                    stand_in = f"{path.rpartition('/')[0]}/{bullet.id}.md"
                    found.setdefault(stand_in, (path, branch, write.render(fields, bullet.content)))
        with files.locked(folder + ".lock"):
            lay_out(folder, {path: data for path, (_, _, data) in found.items()})
        return {path: (real, branch) for path, (real, branch, _) in found.items()}, replaced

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
            if self.trees.memory(self.trees.of(tip)) == self.trees.memory(self.trees.of(other)):
                continue
            base = other and (self.repo.merge_base(other, tip) or other)
            for path, (_, entry) in self.trees.diff(self.trees.of(base), self.trees.of(tip)).items():
                if entry and layout.kind_of(path):
                    yield path, entry, ref

    def _stands_alone(
        self, path: str, entry: Entry, ref: str, ours: Entry | None, here: History, landed: History
    ) -> bool:
        """Whether to show the whole file. An unmerged branch only adds; it never changes what is here or landed."""
        on_disk = Path(self.repo.checkout.root, path)
        if ref == self.names.default_ref:
            if ours is None:
                return not on_disk.exists()
            unedited = on_disk.is_file() and layout.version_of(on_disk.read_bytes()) == self._version(ours)
            return unedited and ours.oid in landed.versions(path)
        if on_disk.exists() or here.changes(path) or landed.changes(path):
            return False
        changes = self.past.ledger.changes_to(path)
        return refs.short(ref) == self.names.memory_branch or all(change.time > self.cutoff for change in changes)

    def _new_bullets(self, path: str, entry: Entry, histories: list[History]) -> list[Memory]:
        held = {item for history in histories for item in history.held(path)}
        items = self.past.ledger.items(path, entry.oid) - held
        return [bullet for item, bullet in self._bullets_by_item(path, entry.oid).items() if item in items]

    def _bullets_by_item(self, path: str, oid: str) -> dict[str, Memory]:
        with contextlib.suppress(KcpgitError):
            by_id = {bullet.id: bullet for bullet in self._bullets(path, oid)}
            blocks = Document(path, self.repo.read(oid)).blocks
            named = ((block_item(block), layout.derived_id(path, block.key)) for block in blocks)
            return {item: by_id[id] for item, id in named if id in by_id}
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


def lay_out(folder: str, wanted: dict[str, bytes]) -> None:
    """Make `folder` hold exactly these files, touching only those that differ."""
    for present in Path(folder).rglob("*"):
        if present.is_file() and present.relative_to(folder).as_posix() not in wanted:
            present.unlink()
    for path, data in wanted.items():
        target = Path(folder, path)
        if not target.is_file() or target.read_bytes() != data:
            files.replace(target, data, private=True, durable=False)
