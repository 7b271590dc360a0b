"""What search needs from a place that holds memory. `operations.sources` has the places themselves."""

import abc
import time
from collections.abc import Hashable, Mapping

from kcpgit.memory.model import Memory

Versions = Mapping[str, Hashable]
"""Each memory file's name, with plain data that changes whenever the file does: a blob id, or a stamp."""


class Source(abc.ABC):
    """Files to index, and what git knows about the memories in them."""

    def __init__(self, name: str, cache: str) -> None:
        self.name = name
        """What the source's index is called."""
        self.cache = cache
        """The cache folder that holds that index."""
        self.store_label = ""
        """As for each `Memory` in it."""
        self.hidden: frozenset[str] = frozenset()
        """Paths and ids that no read shows from this source. They stay in the index, and count in no ranking."""

    @abc.abstractmethod
    def files(self) -> Versions:
        """The files as they are now. While nothing changes this is the same object, which saves comparing it."""

    def preview(self) -> Versions:
        """The files, or the newest few thousand of them: for a reader that has no index and cannot wait."""
        return self.files()

    def most_needed(self, names: list[str], *, quickly: bool) -> list[str]:
        """These files in the order in which an agent needs them: pages, then the newest memories, then digests."""
        return sorted(names, key=lambda name: (is_page(name), "/sessions/" not in name, name), reverse=True)

    @abc.abstractmethod
    def read(self, name: str) -> bytes:
        """A file's bytes. Raises OSError, or KcpgitError with the reason as a clause."""

    @abc.abstractmethod
    def label(self, memory: Memory) -> None:
        """Fill in what is never taken from a file: the source, trust and staleness. It is done on every read."""

    def admits(self, memory: Memory) -> bool:
        """Whether a reader may see this labelled memory."""
        return True

    def memories(self, name: str) -> list[Memory]:
        """What to index of a file. Its name is its path, unless the source holds several versions of one path."""
        return parse_file(name, self.read(name))

    def written(self, name: str) -> int:
        """When the file reached this clone, in nanoseconds. It dates a memory that has no date."""
        return time.time_ns()


def is_page(name: str) -> bool:
    """Quicker than `layout.kind_of`, and near enough for putting files in order."""
    return name.lower().endswith("/memory.md")


def parse_file(path: str, data: bytes) -> list[Memory]:
    """The memories in a file, without their secrets."""
    from kcpgit.memory import parse  # It loads YAML and the secret patterns, which an unchanged store never needs.

    return parse.read_redacted(path, data)
