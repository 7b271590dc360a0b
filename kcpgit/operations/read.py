"""Every way to read a store. Results carry their trust, source and staleness."""

import contextlib
import functools
import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from kcpgit import cache
from kcpgit.errors import NotFoundError
from kcpgit.memory.model import Memory
from kcpgit.operations.workspace import Workspace
from kcpgit.search import duplicates, listings, queries, ranking, relevance, results
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters
from kcpgit.search.project_files import CATEGORY, ProjectFiles
from kcpgit.search.semantic import open_vectors
from kcpgit.search.source import Source

if TYPE_CHECKING:
    from kcpgit.search.vectors import VectorCache

T = TypeVar("T")

_MOST_FILES_AFTER_MEMORIES = 5


def get(workspace: Workspace, id: str) -> Memory:
    try:
        return _read(workspace, lambda catalog: catalog.find(id)[1])
    except NotFoundError:
        if workspace.optional_checkout and (described := ProjectFiles(workspace.checkout).get(id)):
            return described
        raise


def search(workspace: Workspace, query: str, limit: int | None, filters: dict[str, Any]) -> list[Memory]:
    """Memories, then descriptions of the project's files in the room that is left."""
    chosen = Filters(**filters)

    def answer(catalog: Catalog) -> list[Memory]:
        scores = ranking.bm25(queries.parse(catalog.pool, query))
        if query.strip() and (vectors := _vectors(workspace)):
            scores = vectors.fuse(catalog.pool, query, scores, workspace.options.progress)
        return results.top(catalog, ranking.adjust(catalog.pool, scores), limit, chosen)

    found = _read(workspace, answer)
    if limit is None or len(found) >= limit:
        return found
    return found + _project_files(workspace, query, limit - len(found), filters)


def relevant(workspace: Workspace, prompt: str, limit: int) -> list[Memory]:
    def answer(catalog: Catalog) -> list[Memory]:
        return results.top(catalog, relevance.bearing_on(catalog.pool, prompt), limit, Filters())

    return _read(workspace, answer)


def recent(workspace: Workspace, limit: int | None, offset: int, filters: dict[str, Any]) -> list[Memory]:
    return _read(workspace, lambda catalog: listings.newest(catalog, limit, offset, Filters(**filters)))


def count(workspace: Workspace, filters: dict[str, Any]) -> int:
    all_admitted = not workspace.settings["sync.review"]
    return _read(workspace, lambda catalog: listings.count(catalog, Filters(**filters), all_admitted))


def facets(workspace: Workspace) -> dict[str, dict[str, int]]:
    all_admitted = not workspace.settings["sync.review"]
    return _read(workspace, lambda catalog: listings.facets(catalog, all_admitted))


def timeline(workspace: Workspace, id: str, before: int, after: int) -> list[Memory]:
    return _read(workspace, lambda catalog: listings.around(catalog, id, before, after))


def page_items(workspace: Workspace, agent: str) -> list[Memory]:
    return _read(workspace, lambda catalog: listings.page_items(catalog, agent))


def covering(workspace: Workspace, file: str) -> list[Memory]:
    return _read(workspace, lambda catalog: listings.covering(catalog, file))


def triggered_by(workspace: Workspace, output: str) -> list[Memory]:
    return _read(workspace, lambda catalog: listings.triggered_by(catalog, output))


def rules(workspace: Workspace) -> list[Memory]:
    return _read(workspace, lambda catalog: list(catalog.select(catalog.pool.having("deny"))))


def paths_and_triggers(workspace: Workspace) -> tuple[set[str], set[str]]:
    return _read(workspace, lambda catalog: (catalog.pool.entries("paths"), catalog.pool.entries("triggers")))


def referrers(workspace: Workspace, id: str) -> list[Memory]:
    return _read(workspace, lambda catalog: listings.referrers(catalog, id))


def matched_words(workspace: Workspace, query: str, text: str) -> list[tuple[int, int]]:
    return _read(workspace, lambda catalog: queries.matched_spans(catalog.pool, query, text))


def revision(workspace: Workspace) -> list[int]:
    indexes = workspace.options.indexes
    return _read(workspace, lambda catalog: [indexes.index(source).version for source in workspace.sources()])


def remote_counts(workspace: Workspace) -> dict[str, int]:
    workspace.source.refresh(workspace.settings)
    branches: Counter[str] = Counter()
    for file in workspace.source.fetched.files:
        branches[file.branch] += len(file.bullets) or 1
    if workspace.settings["sync.review"]:
        return {branch: count for branch, count in branches.items() if not branch}
    return dict(branches.most_common())


def reindex(workspace: Workspace) -> int:
    indexes = workspace.options.indexes
    with indexes.lock:
        for source in workspace.sources():
            indexes.index(source).discard()
        pool = _read(workspace, lambda catalog: catalog.pool, wait=True)
        if vectors := _vectors(workspace, retry=True):
            vectors.matrix(pool, workspace.options.progress)
        return pool.live_size


@contextlib.contextmanager
def snapshot(workspace: Workspace) -> Iterator[None]:
    with workspace.options.indexes.lock:
        outer = workspace.snapshot
        sources = outer or workspace.sources()
        _read(workspace, lambda catalog: None, sources)
        workspace.snapshot = sources
        try:
            yield
        finally:
            workspace.snapshot = outer


# What writes need to know. It is about this checkout alone.


def get_local(workspace: Workspace, id: str) -> Memory:
    """As `get`, for a memory that is about to be changed."""
    return _read_local(workspace, lambda catalog: catalog.find(id, everything=True)[1])


def same_as(workspace: Workspace, content: str) -> list[Memory]:
    return _read_local(workspace, lambda catalog: duplicates.same_as(catalog, content))


def look_alikes(workspace: Workspace, content: str) -> list[Memory]:
    """The memories that a reader could take for `content` though they differ, the closest first."""
    return _read_local(workspace, lambda catalog: duplicates.look_alikes(catalog, content))


def near_duplicates(workspace: Workspace) -> list[tuple[Memory, Memory]]:
    return _read_local(workspace, duplicates.pairs)


def citing_code(workspace: Workspace) -> list[Memory]:
    """The memories that have `paths`."""
    return _read_local(workspace, lambda catalog: list(catalog.select(catalog.pool.having("paths"))))


def count_by_kind(workspace: Workspace) -> Counter[str]:
    return _read_local(workspace, lambda catalog: Counter(catalog.pool.column("kind")[n] for n in catalog.pool.live()))


def unreadable(workspace: Workspace) -> dict[str, str]:
    return _read_local(workspace, lambda catalog: dict(sorted(catalog.pool.problems.items())))


def invalidate(workspace: Workspace, paths: Iterable[str]) -> None:
    """Make the next read look at these files, which kcpgit has just written or deleted."""
    with workspace.options.indexes.lock:
        workspace.options.indexes.index(workspace.source).notice(paths)


def _read_local(workspace: Workspace, answer: Callable[[Catalog], T]) -> T:
    return _read(workspace, answer, workspace.local_sources())


def _read(
    workspace: Workspace,
    answer: Callable[[Catalog], T],
    sources: Sequence[Source] | None = None,
    wait: bool = False,
) -> T:
    options = workspace.options
    with options.indexes.lock:
        if sources is None:
            sources = workspace.snapshot or workspace.sources()
        max_age = float("inf") if workspace.snapshot else options.max_age
        wait = wait or options.wait
        return options.indexes.read(sources, answer, wait=wait, max_age=max_age, progress=options.progress)


def _project_files(workspace: Workspace, query: str, room: int, filters: dict[str, Any]) -> list[Memory]:
    """Any filter leaves files out, except the category `file`."""
    if workspace.optional_checkout is None or workspace.options.at:
        return []
    used = {name: value for name, value in filters.items() if value and name != "superseded"}
    if used == {"category": CATEGORY}:
        return ProjectFiles(workspace.checkout).search(query, room)
    if used:
        return []
    return ProjectFiles(workspace.checkout).search(query, min(room, _MOST_FILES_AFTER_MEMORIES))


def _vectors(workspace: Workspace, retry: bool = False) -> "VectorCache | None":
    """Semantic search, if it is switched on and the caller can wait for a model to load."""
    model = workspace.settings["search.model"]
    if not (model and workspace.options.wait):
        return None
    if retry:
        _open_vectors.cache_clear()
    return _open_vectors(workspace, model, retry)


@functools.lru_cache(maxsize=2)
def _open_vectors(workspace: Workspace, model: str, retry: bool) -> "VectorCache | None":
    checkout = workspace.optional_checkout
    folder = checkout.shared_cache if checkout else cache.folder(None)
    return open_vectors(model, os.path.join(folder, "vectors"), workspace.options.notify, retry=retry)
