"""The places that a read takes memory from: a checkout's files, the fetched refs, and one commit.

Each is a `Source` with an index of its own. To add a place, subclass `CheckoutSource` or `BlobSource`, and list it in
`Workspace.sources`. Nothing here loads Whoosh.
"""

import dataclasses
import os
import stat
from functools import cached_property

from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo
from kcpgit.git.staleness import Staleness
from kcpgit.git.trees import Trees
from kcpgit.git.trust import FetchedRefs, RemoteFile
from kcpgit.memory.model import MAX_BYTES, Memory
from kcpgit.places import Checkout
from kcpgit.search import changes
from kcpgit.search.source import Source, Versions, parse_file
from kcpgit.settings import Settings


class CheckoutSource(Source):
    """The files in a checkout's store."""

    def __init__(self, checkout: Checkout, source: str, settings: Settings) -> None:
        """`source` is what results from here give as their `source`."""
        super().__init__("checkout", checkout.cache)
        self.checkout = checkout
        self.source = source
        self.fetched = FetchedRefs(checkout, settings)
        self._only_reviewed = settings["sync.review"]

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.checkout)

    def refresh(self, settings: Settings) -> None:
        """Notice settings that have changed, and refs that have moved."""
        self._only_reviewed = settings["sync.review"]
        if not self.fetched.is_current(settings):
            self.fetched = FetchedRefs(self.checkout, settings)

    def files(self) -> Versions:
        return changes.scan(self.checkout.root)

    def read(self, name: str) -> bytes:
        path = os.path.join(self.checkout.root, name)
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise KcpgitError("it is a link or a special file; put the file itself there")
        with open(path, "rb") as file:
            return file.read(MAX_BYTES + 1)

    def written(self, name: str) -> int:
        return os.lstat(os.path.join(self.checkout.root, name)).st_mtime_ns

    def label(self, memory: Memory) -> None:
        memory.source = self.source
        memory.trust = self.fetched.trust(memory)
        if memory.paths and self.source == "project" and memory.kind == "memory":
            memory.stale, memory.stale_reason = self.staleness.of(memory)

    def admits(self, memory: Memory) -> bool:
        return not self._only_reviewed or memory.trust != "shared" or self.fetched.is_own(memory)


class BlobSource(Source):
    """Files that are read from git's objects."""

    def __init__(self, name: str, repo: Repo, blobs: dict[str, str]) -> None:
        """`blobs` has the blob id for each file's name."""
        super().__init__(name, repo.checkout.cache)
        self.repo = repo
        self.blobs = blobs

    def files(self) -> Versions:
        return self.blobs

    def read(self, name: str) -> bytes:
        if self.repo.size(self.blobs[name]) > MAX_BYTES:
            raise KcpgitError("it is over the limit of 1 MiB; shorten it, or split it")
        return self.repo.read(self.blobs[name])


class RemoteSource(BlobSource):
    """Memory on fetched refs that the checkout lacks."""

    def __init__(self, local: CheckoutSource, repo: Repo) -> None:
        self.local = local
        self.fetched = local.fetched
        self._files = {_name_of(file): file for file in self.fetched.files}
        self._holders = {key: file for file in self.fetched.files for key in file.bullets or [file.path]}
        super().__init__("remote", repo, {name: file.blob for name, file in self._files.items()})

    def file_of(self, memory: Memory) -> RemoteFile:
        return self._holders.get(memory.id) or self._holders[memory.path]

    def memories(self, name: str) -> list[Memory]:
        file = self._files[name]
        found = parse_file(file.path, self.read(name))
        if not file.bullets:
            return found
        # They are listed with the memories, where their branch is shown, and not as part of the checkout's page.
        return [dataclasses.replace(bullet, kind="memory") for bullet in found if bullet.id in file.bullets]

    def label(self, memory: Memory) -> None:
        file = self.file_of(memory)
        if file.bullets:
            memory.kind = "bullet"
        memory.source = "remote"
        memory.unmerged = file.branch
        memory.trust = "shared" if file.branch else "reviewed"

    def admits(self, memory: Memory) -> bool:
        return self.local.admits(memory)


class CommitSource(BlobSource):
    """The memory of one commit."""

    def __init__(self, local: CheckoutSource, trees: Trees, commit: str) -> None:
        entries = trees.files(trees.of(commit))
        super().__init__("commit", trees.repo, {path: entry.oid for path, entry in entries.items()})
        self.local = local

    def label(self, memory: Memory) -> None:
        memory.source = self.local.source
        memory.trust = self.local.fetched.trust(memory)


def _name_of(file: RemoteFile) -> str:
    """Several branches can each add bullets to one page."""
    return "\0".join([file.path, *file.bullets])
