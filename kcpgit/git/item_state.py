"""Whether an item is alive, in a form that lets any two histories agree on which of them knows better.

An item is a file's existence, a frontmatter value, a bullet or a paragraph. It is added, may be deleted, and may then
be restored on purpose, which starts its next generation. Of two states the later one in that order wins.
"""

import hashlib
import os
from collections.abc import Iterable
from typing import NamedTuple

WHOLE_FILE = "file"
"""The item that stands for a file's existence."""


class ItemState(NamedTuple):
    generation: int
    """How often the item has been restored."""
    alive: bool

    @property
    def is_deleted(self) -> bool:
        return not self.alive and self != NEVER_SEEN

    @property
    def is_restored(self) -> bool:
        return self.alive and self.generation > 0

    def deleted(self) -> "ItemState":
        return ItemState(max(self.generation, 0), alive=False)

    def restored(self) -> "ItemState":
        return ItemState(self.generation + 1, alive=True)


NEVER_SEEN = ItemState(-1, alive=False)
ADDED = ItemState(0, alive=True)
DELETED = ItemState(0, alive=False)


def latest(states: Iterable[ItemState]) -> ItemState:
    return max(states, key=lambda state: (state.generation, not state.alive), default=NEVER_SEEN)


def mark_key(file: str, item: str) -> str:
    """The name under which an item's state is written down. `file` is a path in a trailer, and an id in a record."""
    return hashlib.sha256(os.fsencode(f"{file}\0{item}")).hexdigest()[:12]
