"""What the fetched refs say about memory: how far each memory is trusted, and what the checkout lacks.

The answers are cached, so a read runs no git until a ref has moved. `remote_memory` then works them out again.
"""

import contextlib
import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from kcpgit import cache
from kcpgit.git import postponed
from kcpgit.git.ref_names import BACKUP_REF, FETCHED_SPACES, TRACKING_AT_FETCH, USUAL_DEFAULTS, WORKTREE_REFS
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES, UNREVIEWED_BRANCH, Memory
from kcpgit.places import NO_LAZY_FETCH, Checkout
from kcpgit.settings import Settings

if TYPE_CHECKING:
    from kcpgit.git.corrections import Corrections
    from kcpgit.git.remote_memory import RemoteMemory

_SETTINGS = ("sync.remote", "sync.branch", "sync.review")
_SECONDS_IN_A_DAY = 86400


class RemoteFile(NamedTuple):
    """A memory file on a fetched ref."""

    path: str
    blob: str
    branch: str
    """The unmerged branch that holds it, or "" for the default branch."""
    bullets: tuple[str, ...] = ()
    """For a page of which only some bullets are new here, their ids."""
    is_local: bool = False
    """It is on no fetched ref, but in another worktree or on a local branch."""
    is_postponed: bool = False
    """It is on no ref: it was saved here, and waits for git to finish a rebase or a merge."""


class _Comparison(NamedTuple):
    files: list[tuple[str, str, str, tuple[str, ...], bool]]
    """Each `RemoteFile` as plain data."""
    deleted: frozenset[str]
    saved_here: frozenset[str]
    compared: list[str]
    """The checkout's files that the answers depend on."""
    is_complete: bool = True


def fetched_ref_files(checkout: Checkout) -> list[str]:
    """The files whose stamps change with any fetch. Git replaces a ref by renaming, which changes its folder."""
    paths = [os.path.join(checkout.common_dir, "packed-refs"), os.path.join(checkout.state, TRACKING_AT_FETCH)]
    for space in (*FETCHED_SPACES, "reftable"):
        top = os.path.join(checkout.common_dir, space.rstrip("/"))
        paths += [folder for folder, _, _ in os.walk(top)] or [top]
    return paths


def sibling_files(checkout: Checkout) -> list[str]:
    """The files whose stamps change when a worktree comes or goes, saves a memory, commits or switches branch."""
    worktrees = os.path.join(checkout.common_dir, "worktrees")
    paths = [worktrees, *(os.path.join(checkout.common_dir, WORKTREE_REFS, space) for space in ("linked", "main"))]
    with contextlib.suppress(OSError):
        for git_dir in [checkout.common_dir, *(entry.path for entry in os.scandir(worktrees))]:
            if git_dir != checkout.git_dir:
                paths.append(os.path.join(git_dir, "logs", "HEAD"))
    return paths


def ref_files(checkout: Checkout) -> list[str]:
    """The files whose stamps change with any fetch, commit, checkout or deletion."""
    own_refs = [f"refs/heads/{branch}" for branch in (checkout.branch, *USUAL_DEFAULTS)] + [BACKUP_REF]
    return [
        *fetched_ref_files(checkout),
        *sibling_files(checkout),
        *(os.path.join(checkout.common_dir, ref) for ref in own_refs),
        os.path.join(checkout.git_dir, "HEAD"),
        os.path.join(checkout.git_dir, "reftable"),
        os.path.join(checkout.root, layout.RECORDS),
        postponed.path_of(checkout),
    ]


class FetchedRefs:
    """The answers for one moment. Make a new object once `is_current` is false."""

    def __init__(self, checkout: Checkout, settings: Settings) -> None:
        self._checkout = checkout
        self._settings = settings
        self._key = _key(settings)
        self._watched = cache.Sources()
        self._watched.watch(ref_files(checkout))
        self._exist = any(map(os.path.exists, fetched_ref_files(checkout)))
        self._reviewed_by_folder: dict[str, frozenset[str]] = {}

    def is_current(self, settings: Settings) -> bool:
        return self._key == _key(settings) and self._watched.are_unchanged()

    @cached_property
    def files(self) -> list[RemoteFile]:
        """The memory that only fetched refs have."""
        fetched = [RemoteFile(*file) for file in self._compared.files if file[0] not in self._postponed or file[3]]
        waiting = [RemoteFile(path, change.blob, "", is_postponed=True) for path, change in self._postponed.items()]
        return fetched + [file for file in waiting if file.blob and layout.kind_of(file.path)]

    @property
    def deleted(self) -> frozenset[str]:
        """The paths, and the ids of bullets, that no read may show though a checkout or a ref still holds them."""
        return self._compared.deleted

    @cached_property
    def hidden(self) -> frozenset[str]:
        """What a read leaves out of the checkout: all that is deleted, or of which `files` has a newer version."""
        replaced = [file.path for file in self.files if not (file.branch or file.bullets or file.is_local)]
        deleted_later = [path for path, change in self._postponed.items() if change.data is None]
        return self.deleted.union(replaced, deleted_later)

    def file_of(self, memory: Memory) -> RemoteFile:
        """For a memory that came from `files`."""
        return self._holders.get(memory.id) or self._holders[memory.path]

    def trust(self, memory: Memory, *, by_folder: bool = False) -> str:
        """`by_folder` first asks git about the memory's own folder, which is quicker for a few of a large store."""
        if not self._exist:
            return "local"
        if by_folder and memory.version in self._reviewed_beside(memory.path):
            return "reviewed"
        reviewed, shared = self._trusted
        for name in self._names_of(memory):
            if name in reviewed:
                return "reviewed"
            if name in shared:
                return "shared"
        return "local"

    def correcting_branch(self, memory: Memory) -> str:
        """An unmerged branch that rewords or deletes this very text, if any."""
        if branches := self._corrections.get(memory.path):
            for name in self._names_of(memory):
                if name in branches:
                    return UNREVIEWED_BRANCH if self._settings["sync.review"] else branches[name]
        return ""

    def is_own(self, memory: Memory) -> bool:
        """Whether this very text was saved in this clone. It is only worked out under `sync.review`."""
        return any(name in self._compared.saved_here for name in self._names_of(memory))

    def _names_of(self, memory: Memory) -> Iterator[str]:
        """Nearly always the first is git's name for it. The others are for committed CRLF, and for SHA-256."""
        yield memory.id if memory.kind == "bullet" else memory.version
        with contextlib.suppress(OSError), open(os.path.join(self._checkout.root, memory.path), "rb") as file:
            data = file.read(MAX_BYTES)
            yield layout.blob_id(data)
            yield layout.blob_id(data.replace(b"\r\n", b"\n"), "sha256")

    def _reviewed_beside(self, path: str) -> frozenset[str]:
        folder = path.rpartition("/")[0]
        if folder not in self._reviewed_by_folder:
            self._reviewed_by_folder[folder] = self._remote.reviewed_blobs(folder)
        return self._reviewed_by_folder[folder]

    @cached_property
    def _trusted(self) -> tuple[frozenset[str], frozenset[str]]:
        """The blobs, and the ids of bullets, on the default branch and on the others."""

        def build(sources: cache.Sources) -> tuple[frozenset[str], frozenset[str]]:
            sources.watch(fetched_ref_files(self._checkout))
            return self._remote.reviewed(), self._remote.shared()

        return cache.get(self._checkout, "trust", build, self._key)

    @cached_property
    def _corrections(self) -> "Corrections":
        """Not part of `_compared`, which a write would have to work out again after its own commit."""
        if not self._exist:
            return {}

        def build(sources: cache.Sources) -> "Corrections":
            sources.watch(fetched_ref_files(self._checkout))
            return self._remote.pending_corrections()

        return cache.get(self._checkout, "corrections", build, self._key)

    @cached_property
    def _holders(self) -> dict[str, RemoteFile]:
        return {key: file for file in self.files for key in file.bullets or [file.path]}

    @cached_property
    def _postponed(self) -> dict[str, postponed.Postponed]:
        return postponed.load(self._checkout)

    @cached_property
    def _compared(self) -> _Comparison:
        has_records = os.path.isdir(os.path.join(self._checkout.root, layout.RECORDS))
        has_siblings = any(map(os.path.exists, sibling_files(self._checkout)))
        if not (self._exist or has_records or has_siblings) and self._checkout.branch in USUAL_DEFAULTS:
            return _Comparison([], frozenset(), frozenset(), [])

        def build(sources: cache.Sources) -> tuple[Any, ...]:
            sources.watch(ref_files(self._checkout))
            already = set(sources.stamps)
            compared = self._remote.compare(sources)
            if compared is None:  # A fetch may bring what is missing without moving a ref.
                sources.watch([os.path.join(self._checkout.common_dir, "objects", "pack")])
            files, deleted = compared or ([], frozenset())
            own = self._remote.saved_here() if self._settings["sync.review"] else frozenset()
            return files, deleted, own, list(sources.stamps.keys() - already), compared is not None

        comparison = _Comparison(*cache.get(self._checkout, "beyond-checkout", build, self._key))
        if not comparison.is_complete and NO_LAZY_FETCH not in os.environ:  # A hook may not fetch, but we may.
            comparison = _Comparison(*cache.get(self._checkout, "beyond-checkout", build, self._key, again=True))
        self._watched.watch(comparison.compared)
        return comparison

    @cached_property
    def _remote(self) -> "RemoteMemory":
        from kcpgit.git.remote_memory import RemoteMemory  # Git's side is heavy, and most reads never need it.

        return RemoteMemory(self._checkout, self._settings)


def _key(settings: Settings) -> tuple[object, ...]:
    """Branches drop out as they age, so an answer lasts a day at most."""
    today = int(time.time() // _SECONDS_IN_A_DAY)
    return (today, *(settings[name] for name in _SETTINGS))
