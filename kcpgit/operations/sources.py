"""The places that a read takes memory from. Each labels its memories with what git knows about them."""

import os
from functools import cached_property

from kcpgit.git.staleness import Staleness
from kcpgit.git.trust import Outlook
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout
from kcpgit.settings import Settings


class MemorySource:
    """Memory files in one folder. The base class reports no trust or staleness."""

    def __init__(self, root: str, cache: str, source: str) -> None:
        self.root = root
        self.cache = cache
        self.source = source

    def label(self, memory: Memory) -> None:
        memory.source = self.source

    def admits(self, memory: Memory) -> bool:
        """Whether a reader may see this memory."""
        return True


class CheckoutSource(MemorySource):
    """The files in a checkout's store."""

    def __init__(self, checkout: Checkout, source: str) -> None:
        super().__init__(checkout.root, os.path.join(checkout.cache, "index"), source)
        self.checkout = checkout
        self.outlook = Outlook(checkout)
        self._only_reviewed = False

    @cached_property
    def staleness(self) -> Staleness:
        return Staleness(self.checkout)

    def refresh(self, in_force: Settings) -> None:
        """Notice settings that have changed, and refs that have moved."""
        self._only_reviewed = in_force["sync.review"]
        self.outlook.look(in_force)

    def label(self, memory: Memory) -> None:
        memory.source = self.source
        memory.trust = self.outlook.trust(memory)
        if memory.paths and self.source == "project" and memory.kind == "memory":
            memory.stale, memory.stale_reason = self.staleness.of(memory)

    def admits(self, memory: Memory) -> bool:
        return not self._only_reviewed or memory.trust != "shared" or self.outlook.is_own(memory)


class RemoteSource(MemorySource):
    """Memory on fetched refs that the checkout lacks."""

    def __init__(self, local: CheckoutSource, files: dict[str, tuple[str, str]]) -> None:
        super().__init__(local.outlook.folder, os.path.join(local.checkout.cache, "beyond-index"), "remote")
        self.local = local
        self.files = files

    def label(self, memory: Memory) -> None:
        # A file that another process has only just laid out counts as unmerged.
        path, memory.unmerged = self.files.get(memory.path, (memory.path, "unknown"))
        if path != memory.path:
            memory.kind = "bullet"
        memory.path = path
        memory.source = self.source
        memory.trust = "shared" if memory.unmerged else "reviewed"

    def admits(self, memory: Memory) -> bool:
        return self.local.admits(memory)


class CommitSource(MemorySource):
    """The memory of one commit."""

    def __init__(self, local: CheckoutSource) -> None:
        folder = os.path.join(local.checkout.cache, "snapshot")
        super().__init__(folder, folder + "-index", local.source)
        self.local = local

    def label(self, memory: Memory) -> None:
        memory.source = self.source
        memory.trust = self.local.outlook.trust(memory)
