"""A part of an index: a Whoosh segment (`storage.Segment`), or the few documents that are not saved yet."""

import abc
import copy
from typing import Any

from kcpgit.search.document import Document


class DamagedError(Exception):
    """A saved index cannot be read. It is built again, and the reader never learns of it."""

    def __init__(self, folder: str) -> None:
        super().__init__(f"The search index in {folder} is damaged; delete that folder.")
        self.folder = folder


class Part(abc.ABC):
    """Documents, numbered from 0. A part never changes."""

    def __init__(self, size: int, deleted: frozenset[int] = frozenset()) -> None:
        self.size = size
        self.deleted = deleted
        self._columns: dict[str, list[Any]] = {}

    def column(self, name: str) -> list[Any]:
        """One of `document.COLUMNS`, for every document."""
        if name not in self._columns:
            self._columns[name] = self.read_column(name)
        return self._columns[name]

    @abc.abstractmethod
    def read_column(self, name: str) -> list[Any]: ...

    @abc.abstractmethod
    def stored(self, number: int) -> dict[str, Any]:
        """The arguments that make this document's `Memory`."""

    @abc.abstractmethod
    def postings(self, term: str, start: int) -> dict[int, float]:
        """How often each document holds `term`, with the documents numbered from `start`."""

    def frequency(self, term: str) -> int:
        """How many documents hold `term`, perhaps with deleted ones."""
        return len(self.postings(term, 0))

    def words_near(self, word: str) -> list[str]:
        """The words that are one letter away. Only saved documents offer any."""
        return []

    def words_starting(self, prefix: str) -> list[str]:
        return []


class UnsavedDocuments(Part):
    """What a write has just added, or what a reader could not save: it is searched in memory."""

    def __init__(self, documents: list[Document]) -> None:
        super().__init__(len(documents))
        self._documents = documents

    def read_column(self, name: str) -> list[Any]:
        return [document.column(name) for document in self._documents]

    def stored(self, number: int) -> dict[str, Any]:
        return copy.deepcopy(self._documents[number].stored())

    def postings(self, term: str, start: int) -> dict[int, float]:
        counts = (document.term_counts.get(term) for document in self._documents)
        return {number: count for number, count in enumerate(counts, start) if count}
