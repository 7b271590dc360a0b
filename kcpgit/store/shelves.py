"""The folders that a read draws on, and what git knows about the memory in each."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from kcpgit.git.trust import Outlook
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.git.staleness import Staleness


class Shelf:
    """A folder of memory. As it stands, one about which git has nothing to say."""

    def __init__(self, root: str, cache: str, source: str) -> None:
        self.root = root
        self.cache = cache
        self.source = source

    def label(self, memory: Memory) -> None:
        memory.source = self.source

    def admits(self, memory: Memory) -> bool:
        return True


class CheckoutShelf(Shelf):
    def __init__(self, checkout: Checkout, source: str) -> None:
        super().__init__(checkout.root, os.path.join(checkout.worktree_state, "index"), source)
        self.outlook = Outlook(checkout)
        self.review = False
        """Whether `sync.review` is in force."""

    @cached_property
    def staleness(self) -> "Staleness":
        from kcpgit.git.staleness import Staleness

        return Staleness(self.outlook.checkout)

    def label(self, memory: Memory) -> None:
        memory.source, memory.trust = self.source, self.outlook.trust(memory)
        if memory.paths and self.source == "project" and memory.kind == "memory":
            memory.stale, memory.stale_reason = self.staleness.of(memory)

    def admits(self, memory: Memory) -> bool:
        return not self.review or memory.trust != "shared" or self.outlook.is_own(memory)


class Beyond(Shelf):
    """Memory on fetched refs that the shelf lacks."""

    def __init__(self, shelf: CheckoutShelf, files: dict[str, tuple[str, str]]) -> None:
        outlook = shelf.outlook
        super().__init__(outlook.folder, os.path.join(outlook.checkout.worktree_state, "beyond-index"), "remote")
        self.shelf = shelf
        self.files = files

    def label(self, memory: Memory) -> None:
        # A file that another process has only just laid out counts as unmerged.
        path, memory.unmerged = self.files.get(memory.path, (memory.path, "unknown"))
        memory.kind = memory.kind if path == memory.path else "bullet"
        memory.path, memory.source, memory.trust = path, self.source, "shared" if memory.unmerged else "reviewed"

    def admits(self, memory: Memory) -> bool:
        return self.shelf.admits(memory)


class Snapshot(Shelf):
    """The memory of one commit."""

    def __init__(self, shelf: CheckoutShelf) -> None:
        folder = os.path.join(shelf.outlook.checkout.worktree_state, "snapshot")
        super().__init__(folder, folder + "-index", shelf.source)
        self.outlook = shelf.outlook

    def label(self, memory: Memory) -> None:
        memory.source, memory.trust = self.source, self.outlook.trust(memory)
