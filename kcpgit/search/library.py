"""The indexes that one `Store` has open, and the catalogs made of them. One thread uses it at a time."""

import os
import threading
from collections.abc import Callable, Sequence
from typing import TypeVar

from kcpgit.progress import Progress
from kcpgit.search.catalog import Catalog
from kcpgit.search.index import Index
from kcpgit.search.parts import DamagedError
from kcpgit.search.pool import Pool
from kcpgit.search.source import Source

T = TypeVar("T")

_ATTEMPTS = 8
_KEPT_CATALOGS = 4


class Library:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._indexes: dict[str, Index] = {}
        self._catalogs: dict[tuple[Index, ...], tuple[list[int], Catalog]] = {}

    def index(self, shelf: Source) -> Index:
        cache = os.path.join(shelf.cache, "index" if shelf.name == "checkout" else f"{shelf.name}-index")
        if cache not in self._indexes:
            self._indexes[cache] = Index(shelf, cache)
        self._indexes[cache].source = shelf
        return self._indexes[cache]

    def read(
        self,
        shelves: Sequence[Source],
        answer: Callable[[Catalog], T],
        *,
        wait: bool,
        max_age: float,
        progress: Progress | None,
    ) -> T:
        """`answer` for the files as they are. A segment that turns out damaged is built again, unseen by the caller."""
        attempts = _ATTEMPTS
        with self.lock:
            indexes = tuple(map(self.index, shelves))
            while True:
                try:
                    for index in indexes:
                        index.refresh(wait=wait, max_age=max_age, progress=progress)
                    return answer(self._catalog(shelves, indexes))
                except DamagedError as error:
                    if not (attempts := attempts - 1):
                        raise
                    for index in indexes:
                        index.discard(error.folder)

    def _catalog(self, shelves: Sequence[Source], indexes: tuple[Index, ...]) -> Catalog:
        versions = [index.version for index in indexes]
        if indexes not in self._catalogs or self._catalogs[indexes][0] != versions:
            if len(self._catalogs) >= _KEPT_CATALOGS:
                self._catalogs.clear()
            self._catalogs[indexes] = versions, Catalog(shelves, Pool(indexes))
        catalog = self._catalogs[indexes][1]
        catalog.shelves = shelves  # The same folders, but git may have moved on.
        return catalog
