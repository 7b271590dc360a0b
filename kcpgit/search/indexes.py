"""What a `Store` keeps open between reads: its folders' listings, its indexes, and the catalogs made of them."""

import threading
from collections.abc import Sequence
from typing import TYPE_CHECKING

from kcpgit.places import Checkout
from kcpgit.progress import Progress
from kcpgit.search.catalog import Catalog
from kcpgit.search.folder import Folder
from kcpgit.search.index import Index, folder_of
from kcpgit.search.source import Source

if TYPE_CHECKING:
    from kcpgit.search.vectors import Vectors


class OpenIndexes:
    def __init__(self) -> None:
        self.lock = threading.RLock()
        """Whoosh's readers serve one thread at a time."""
        self.vectors: dict[str, Vectors | None] = {}
        """By model; None for one that cannot be had."""
        self._folders: dict[str, Folder] = {}
        self._indexes: dict[str, Index] = {}
        self._catalogs: dict[tuple[object, ...], Catalog] = {}

    def folder(self, checkout: Checkout, max_age: float) -> Folder:
        return self._folders.setdefault(checkout.root, Folder(checkout, max_age))

    def index(self, folder: str) -> Index:
        return self._indexes.setdefault(folder, Index(folder))

    def catalog(self, sources: Sequence[Source], *, wait: bool, for_write: bool, progress: Progress) -> Catalog:
        """The sources as they are now. A write sees hidden memory too, and does not stop to save a few changes."""
        indexes = []
        for source in sources:
            contents = self.index(folder_of(source)).contents(source, wait=wait, save=not for_write, progress=progress)
            indexes.append((source, contents, frozenset() if for_write else source.hidden))
        key = (for_write, *map(folder_of, sources))
        if key not in self._catalogs or self._catalogs[key].indexes != indexes:
            self._catalogs[key] = Catalog(indexes)
        return self._catalogs[key]
