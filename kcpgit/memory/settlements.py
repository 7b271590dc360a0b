"""Small files in the store that say that someone looked at a concern and left the memory as it is.

Each has a name of its own and is never edited, so they cannot conflict. Earlier releases ignore their hidden folder.
"""

import json
import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from kcpgit.files import read_folder
from kcpgit.memory import dates, layout
from kcpgit.places import Checkout

_LARGEST = 256 * 1024


class Settlement(NamedTuple):
    ids: tuple[str, ...]
    """The memory, or the pair, or the page's path."""
    facts: Mapping[str, str]
    """Each thing that was looked at, with the state that it was in. Another state opens the concern again."""

    def as_new_file(self) -> dict[str, bytes]:
        facts = [{"about": about, "state": state} for about, state in sorted(self.facts.items())]
        text = json.dumps({"ids": self.ids, "date": dates.now(), "facts": facts}, ensure_ascii=False)
        return {f"{layout.SETTLED}/{layout.new_id()}.json": f"{text}\n".encode("utf-8", "replace")}


class Settlements:
    """All that a checkout has, committed or not."""

    def __init__(self, checkout: Checkout) -> None:
        self._states: dict[tuple[frozenset[str], str], set[str]] = defaultdict(set)
        on_disk = read_folder(os.path.join(checkout.root, layout.SETTLED), _LARGEST)
        for settlement in filter(None, map(parse, on_disk.values())):
            for about, state in settlement.facts.items():
                self._states[frozenset(settlement.ids), about].add(state)

    def states(self, ids: Iterable[str], about: str) -> set[str]:
        """The states in which this thing was found to be no reason to change these memories."""
        return self._states.get((frozenset(ids), about), set())

    def hold(self, settlement: Settlement) -> bool:
        return all(state in self.states(settlement.ids, about) for about, state in settlement.facts.items())


def is_settlement(path: str) -> bool:
    return path.startswith(f"{layout.SETTLED}/")


def parse(data: bytes) -> Settlement | None:
    """None for anything that is not a settlement."""
    try:
        written = json.loads(data)
        facts = {str(fact["about"]): str(fact["state"]) for fact in written["facts"]}
        return Settlement(tuple(map(str, written["ids"])), facts)
    except (ValueError, TypeError, KeyError, RecursionError):
        return None
