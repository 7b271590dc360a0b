"""The folders that a read draws on, and what git knows about the memory in each."""

import os
from functools import cached_property
from typing import TYPE_CHECKING

from kcpgit.git.outlook import Outlook
from kcpgit.memory.model import Memory
from kcpgit.places import Place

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


class Checkout(Shelf):
    def __init__(self, place: Place, source: str) -> None:
        super().__init__(place.root, os.path.join(place.worktree_state, "index"), source)
        self.outlook = Outlook(place)
        self.review = False
        """Whether `sync.review` is in force."""

    @cached_property
    def staleness(self) -> "Staleness":
        from kcpgit.git.staleness import Staleness

        return Staleness(self.outlook.place)

    def label(self, memory: Memory) -> None:
        memory.source, memory.trust = self.source, self.outlook.trust(memory)
        if memory.paths and self.source == "project" and memory.kind == "memory":
            memory.stale, memory.stale_reason = self.staleness.of(memory)

    def admits(self, memory: Memory) -> bool:
        return not self.review or memory.trust != "shared" or self.outlook.is_own(memory)


class Beyond(Shelf):
    """Memory on fetched refs that the checkout lacks."""

    def __init__(self, checkout: Checkout, files: dict[str, tuple[str, str]]) -> None:
        outlook = checkout.outlook
        super().__init__(outlook.folder, os.path.join(outlook.place.worktree_state, "beyond-index"), "remote")
        self.checkout = checkout
        self.files = files

    def label(self, memory: Memory) -> None:
        # A file that another process has only just laid out counts as unmerged.
        path, memory.unmerged = self.files.get(memory.path, (memory.path, "unknown"))
        memory.kind = memory.kind if path == memory.path else "bullet"
        memory.path, memory.source, memory.trust = path, self.source, "shared" if memory.unmerged else "reviewed"

    def admits(self, memory: Memory) -> bool:
        return self.checkout.admits(memory)


class Snapshot(Shelf):
    """The memory of one commit."""

    def __init__(self, checkout: Checkout) -> None:
        folder = os.path.join(checkout.outlook.place.worktree_state, "snapshot")
        super().__init__(folder, folder + "-index", checkout.source)
        self.outlook = checkout.outlook

    def label(self, memory: Memory) -> None:
        memory.source, memory.trust = self.source, self.outlook.trust(memory)
