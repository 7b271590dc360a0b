"""Every way to read a store. Results carry their trust, source and staleness."""

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from kcpgit import places
from kcpgit.memory.model import Memory
from kcpgit.search import listings, queries, ranking, relevance, results
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters
from kcpgit.search.library import Library
from kcpgit.store.base import StoreBase

if TYPE_CHECKING:
    from kcpgit.search.vectors import VectorCache
    from kcpgit.store.shelves import Shelf

T = TypeVar("T")


def _to_stderr(message: str) -> None:
    print(message, file=sys.stderr)


class Reading(StoreBase):
    """Filters are those of `kcpgit.search.filters.Filters`: category, tag or tags, project, agent, since, before,
    trust, stale and superseded. A superseded memory is left out of every list unless `superseded` is true."""

    wait = True
    """Whether a read waits for a complete index. If not, it answers with what there is while a builder runs."""
    max_age = 0.0
    """For how many seconds an edit made by hand may go unseen."""
    notify: Callable[[str], None] = staticmethod(_to_stderr)
    """Takes a sentence for the user that belongs to no result."""

    _held_shelves: "list[Shelf] | None" = None
    _semantic: "tuple[str, VectorCache | None]" = ("", None)

    def get(self, id: str) -> Memory:
        """The memory with this id, or this unique prefix of one, superseded or not."""
        return self._read(lambda catalog: catalog.find(id)[1])

    def search(self, query: str, limit: int | None = 10, **filters: Any) -> list[Memory]:
        """The memories that best answer a question in plain words."""
        chosen = Filters(**filters)

        def answer(catalog: Catalog) -> list[Memory]:
            scores = ranking.bm25(queries.parse(catalog.pool, query))
            if query.strip() and (vectors := self._vectors()):
                scores = vectors.fuse(catalog.pool, query, scores, self.progress)
            return results.top(catalog, ranking.adjust(catalog.pool, scores), limit, chosen)

        return self._read(answer)

    def relevant(self, prompt: str, limit: int = 3) -> list[Memory]:
        """Only what clearly bears on `prompt`, which is often nothing."""
        return self._read(lambda c: results.top(c, relevance.bearing_on(c.pool, prompt), limit, Filters()))

    def recent(self, limit: int | None = 10, offset: int = 0, **filters: Any) -> list[Memory]:
        """Newest first; a `limit` of None is all. The lines of a MEMORY.md are listed only for its `agent`."""
        return self._read(lambda catalog: listings.newest(catalog, limit, offset, Filters(**filters)))

    def count(self, **filters: Any) -> int:
        """How many memories `recent` can list."""
        return self._read(lambda catalog: listings.count(catalog, Filters(**filters), self._all_admitted))

    def facets(self) -> dict[str, dict[str, int]]:
        """For each of category, tag, project and agent: its values with their counts, the commonest first."""
        return self._read(lambda catalog: listings.facets(catalog, self._all_admitted))

    def timeline(self, id: str, before: int = 3, after: int = 3) -> list[Memory]:
        """A memory between those saved just before and just after it, oldest first."""
        return self._read(lambda catalog: listings.around(catalog, id, before, after))

    def page_items(self, agent: str) -> list[Memory]:
        """The bullets and paragraphs of an agent's MEMORY.md, in their order."""
        return self._read(lambda catalog: listings.page_items(catalog, agent))

    def covering(self, file: str) -> list[Memory]:
        """The memories whose `paths` cite `file`, a path relative to the repository; the most specific first."""
        return self._read(lambda catalog: listings.covering(catalog, file))

    def triggered_by(self, output: str) -> list[Memory]:
        """The memories with a trigger that occurs in `output`, case and spacing aside."""
        return self._read(lambda catalog: listings.triggered_by(catalog, output))

    def rules(self) -> list[Memory]:
        """The memories that deny commands."""
        return self._read(lambda catalog: list(catalog.select(catalog.pool.having("deny"))))

    def cues(self) -> tuple[set[str], set[str]]:
        """Every entry of `paths`, and every trigger: what a hook looks out for."""
        return self._read(lambda catalog: (catalog.pool.entries("paths"), catalog.pool.entries("triggers")))

    def referrers(self, id: str) -> list[Memory]:
        """The memories that relate to this one, or supersede it."""
        return self._read(lambda catalog: listings.referrers(catalog, id))

    def matched_words(self, query: str, text: str) -> list[tuple[int, int]]:
        """The start and end of each stretch of `text` that a search for `query` matches."""
        return self._read(lambda catalog: queries.matched_spans(catalog.pool, query, text))

    def revision(self) -> list[int]:
        """A value that changes, for this `Store` object, whenever a file that its reads cover does."""
        return self._read(lambda catalog: [self._library.index(shelf).version for shelf in self.shelves()])

    def reindex(self) -> int:
        """Build every index again, and return the number of memories in them."""
        with self._library.lock:
            for shelf in self.shelves():
                self._library.index(shelf).discard()
            pool = self._read(lambda catalog: catalog.pool, wait=True)
            if vectors := self._vectors(retry=True):
                vectors.matrix(pool, self.progress)
            return pool.live_size

    @contextlib.contextmanager
    def unchanging(self) -> Iterator[None]:
        """Look at the files and at git once for all the reads in this block."""
        with self._library.lock:
            before = self.max_age, self._held_shelves
            self._held_shelves = self._held_shelves or self.shelves()
            try:
                self._read(lambda catalog: None)
                self.max_age = float("inf")
                yield
            finally:
                self.max_age, self._held_shelves = before

    # What writes need. It is about this checkout alone.

    def own(self, id: str) -> Memory:
        """As `get`, for a memory that is about to be changed."""
        return self._read_own(lambda catalog: catalog.find(id, everything=True)[1])

    def same_as(self, content: str) -> list[Memory]:
        """The memories whose text is `content`, case, spacing and punctuation aside."""
        from kcpgit.search import duplicates

        return self._read_own(lambda catalog: duplicates.same_as(catalog, content))

    def look_alikes(self, content: str) -> list[Memory]:
        """The memories that a reader could take for `content` though they differ, the closest first."""
        from kcpgit.search import duplicates

        return self._read_own(lambda catalog: duplicates.look_alikes(catalog, content))

    def near_duplicates(self) -> list[tuple[Memory, Memory]]:
        """Pairs of memories that look alike, the older one first."""
        from kcpgit.search import duplicates

        return self._read_own(duplicates.pairs)

    def problems(self) -> dict[str, str]:
        """Each file that cannot be read, and why."""
        return self._read_own(lambda catalog: dict(sorted(catalog.pool.problems.items())))

    def noticed(self, paths: Iterable[str]) -> None:
        """kcpgit has just written or deleted these files."""
        with self._library.lock:
            for shelf in self._own_shelves():
                self._library.index(shelf).notice(paths)

    @functools.cached_property
    def _library(self) -> Library:
        return Library()

    @property
    def _all_admitted(self) -> bool:
        return not self.settings["sync.review"]

    def _vectors(self, retry: bool = False) -> "VectorCache | None":
        """Semantic search, if it is switched on and the caller can wait for a model to load."""
        model = self.settings["search.model"]
        if not (model and self.wait):
            return None
        if retry or self._semantic[0] != model:
            from kcpgit.search.semantic import open_vectors

            folder = os.path.join(self.checkout.state if self.checkout else places.user_state(), "vectors")
            self._semantic = model, open_vectors(model, folder, self.notify, retry=retry)
        return self._semantic[1]

    def _read_own(self, answer: Callable[[Catalog], T]) -> T:
        return self._read(answer, self._own_shelves())

    def _read(self, answer: Callable[[Catalog], T], shelves: "Sequence[Shelf] | None" = None, wait: bool = False) -> T:
        with self._library.lock:
            shelves = (self._held_shelves or self.shelves()) if shelves is None else shelves
            return self._library.read(
                shelves, answer, wait=wait or self.wait, max_age=self.max_age, progress=self.progress
            )
