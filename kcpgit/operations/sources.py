"""The places that a read takes memory from: a checkout's files, the fetched refs, the digests' refs, and one commit.

Each is a `Source` with an index of its own. To add a place, subclass `CheckoutSource` or `BlobSource`, and list it in
`Workspace.sources`. Nothing here loads Whoosh.
"""

import dataclasses
import os
import re
import stat
from functools import cached_property
from typing import TYPE_CHECKING

from kcpgit.errors import KcpgitError
from kcpgit.git.digest_ref import Digests
from kcpgit.git.repo import GitError, Repo
from kcpgit.git.trees import Trees
from kcpgit.git.trust import FetchedRefs, RemoteFile
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE, Memory, store_label
from kcpgit.memory.settlements import Settlements
from kcpgit.operations import projects
from kcpgit.search.folder import Folder
from kcpgit.search.source import Source, Versions, is_page, parse_file
from kcpgit.settings import Settings
from kcpgit.staleness.judge import Judge
from kcpgit.staleness.verdict import Verdict

if TYPE_CHECKING:
    from kcpgit.operations.workspace import Workspace

_PREVIEWED_FILES = 2000
_GLANCED_BYTES = 2048
_STANDING = re.compile(rb"\n(?:pinned:|deny:|warn:|status: open|category: todo)")
_CREATED = re.compile(rb"\ncreated: *['\"]?(.*)")


class CheckoutSource(Source):
    """The files in a checkout's store."""

    def __init__(self, folder: Folder, source: str, settings: Settings, judge: Judge, link: str = "") -> None:
        """`source` and `link` are what results from here give under those names."""
        super().__init__("checkout", folder.checkout.cache)
        self.folder = folder
        self.checkout = folder.checkout
        self.source = source
        self.link = link
        self.store_label = store_label(source == "personal", link)
        self.judge = judge
        self.fetched = FetchedRefs(self.checkout, settings)
        self._only_reviewed = settings["sync.review"]
        self._is_preview = False

    def refresh(self, settings: Settings) -> None:
        """Notice settings that have changed, and refs that have moved."""
        self._only_reviewed = settings["sync.review"]
        if not self.fetched.is_current(settings):
            self.fetched = FetchedRefs(self.checkout, settings)

    def files(self) -> Versions:
        self._is_preview = False
        return self.folder.files()

    def preview(self) -> Versions:
        self._is_preview = True
        return self.folder.files(enough=_PREVIEWED_FILES)

    def most_needed(self, names: list[str], *, quickly: bool) -> list[str]:
        """Pages, then pins, open todos and rules, then the newest: as a glance at each file's first lines tells."""
        names = super().most_needed(names, quickly=quickly)
        return sorted(names[:_PREVIEWED_FILES] if quickly else names, key=self._need, reverse=True)

    def _need(self, name: str) -> tuple[bool, bool, bytes]:
        try:
            start = self._read(name, _GLANCED_BYTES)
        except (OSError, KcpgitError):
            start = b""
        created = _CREATED.search(start)
        return is_page(name), bool(_STANDING.search(start)), created[1] if created else b""

    def read(self, name: str) -> bytes:
        return self._read(name, MAX_BYTES + 1)

    def _read(self, name: str, most: int) -> bytes:
        path = f"{self.checkout.root}/{name}"
        if not stat.S_ISREG(os.lstat(path).st_mode):
            raise KcpgitError("it is a link or a special file; put the file itself there")
        with open(path, "rb", buffering=0) as file:
            return file.read(most)

    def written(self, name: str) -> int:
        return os.lstat(os.path.join(self.checkout.root, name)).st_mtime_ns

    def label(self, memory: Memory) -> None:
        memory.source = self.source
        memory.link = self.link
        memory.trust = self.fetched.trust(memory, by_folder=self._is_preview)
        memory.correction_on = self.fetched.correcting_branch(memory)
        verdict = self.verdict(memory)
        memory.stale, memory.stale_reason = verdict.mark, verdict.reason

    def verdict(self, memory: Memory) -> Verdict:
        """Personal and linked memory is about other repositories than its own."""
        return self.judge.verdict(memory) if self.source == "project" else Verdict()

    def admits(self, memory: Memory) -> bool:
        return not self._only_reviewed or memory.trust != "shared" or self.fetched.is_own(memory)


class LinkSource(CheckoutSource):
    """A linked store as one project sees it. What is bound to that project is judged by the project's code."""

    def __init__(self, folder: Folder, settings: Settings, judge: Judge, link: str, project: "Workspace") -> None:
        super().__init__(folder, "link", settings, judge, link)
        self._project = project

    def refresh(self, settings: Settings) -> None:
        super().refresh(settings)
        vars(self).pop("_settlements", None)

    def verdict(self, memory: Memory) -> Verdict:
        if not projects.is_bound_to(self._project, memory.project):
            return Verdict()
        return self._project.source.judge.verdict(dataclasses.replace(memory, link=self.link), self._settlements)

    @cached_property
    def _settlements(self) -> Settlements:
        return Settlements(self.checkout)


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
        try:
            if self.repo.size(self.blobs[name]) > MAX_BYTES:
                raise KcpgitError(TOO_LARGE)
            return self.repo.read(self.blobs[name])
        except GitError as error:  # A partial clone may get the blob later.
            raise OSError(None, error.reason) from error


class RemoteSource(BlobSource):
    """Memory on fetched refs, or in other worktrees, that the checkout lacks."""

    def __init__(self, local: CheckoutSource, repo: Repo) -> None:
        self.local = local
        self.fetched = local.fetched
        self._files = {_name_of(file): file for file in self.fetched.files}
        super().__init__("remote", repo, {name: file.blob for name, file in self._files.items()})
        self.hidden = self.fetched.deleted
        self.store_label = local.store_label

    def memories(self, name: str) -> list[Memory]:
        file = self._files[name]
        found = parse_file(file.path, self.read(name))
        if not file.bullets:
            return found
        # They are listed with the memories, where their branch is shown, and not as part of the checkout's page.
        return [dataclasses.replace(bullet, kind="memory") for bullet in found if bullet.id in file.bullets]

    def label(self, memory: Memory) -> None:
        file = self.fetched.file_of(memory)
        memory.link = self.local.link
        if file.bullets:
            memory.kind = "bullet"
        if file.is_postponed:
            memory.source = self.local.source
            return
        memory.source = "remote"
        memory.unmerged = file.branch
        if file.is_local:
            memory.trust = self.fetched.trust(memory)
        elif file.branch:
            memory.trust = "shared"
        else:
            memory.trust = "reviewed"
            memory.correction_on = self.fetched.correcting_branch(memory)

    def admits(self, memory: Memory) -> bool:
        if memory.unmerged:  # Another worktree may hold a stranger's branch, which no fetched ref has.
            memory = dataclasses.replace(memory, trust="shared")
        return self.local.admits(memory)


class DigestSource(BlobSource):
    """The digests on their own refs. Nobody reviews those, so one can neither guard nor replace anything."""

    def __init__(self, local: CheckoutSource, repo: Repo, digests: Digests) -> None:
        super().__init__("digests", repo, {path: revision.blob for path, revision in digests.alive.items()})
        self.local = local
        self.digests = digests
        self.store_label = local.store_label

    def memories(self, name: str) -> list[Memory]:
        id = self.digests.alive[name].id
        return [dataclasses.replace(found, id=id, supersedes=[], deny=[], warn=[]) for found in super().memories(name)]

    def label(self, memory: Memory) -> None:
        memory.source = self.local.source
        memory.link = self.local.link
        is_shared = self.digests.fetched.get(memory.id) == self.digests.latest[memory.id]
        memory.trust = "shared" if is_shared else "local"

    def admits(self, memory: Memory) -> bool:
        is_own = self.digests.own.get(memory.id) == self.digests.latest[memory.id]
        return is_own or self.local.admits(memory)


class CommitSource(BlobSource):
    """The memory of one commit."""

    def __init__(self, local: CheckoutSource, trees: Trees, commit: str) -> None:
        entries = trees.files(commit)
        blobs = {path: entry.oid for path, entry in entries.items() if layout.kind_of(path)}
        super().__init__("commit", trees.repo, blobs)
        self.local = local

    def label(self, memory: Memory) -> None:
        memory.source = self.local.source
        memory.trust = self.local.fetched.trust(memory)


def _name_of(file: RemoteFile) -> str:
    """Several branches can each add bullets to one page."""
    return "\0".join([file.path, *file.bullets])
