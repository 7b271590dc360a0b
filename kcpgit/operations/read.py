"""Every way to read a store. Results carry their trust, source and staleness."""

import contextlib
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from kcpgit import operations
from kcpgit.errors import NotFoundError
from kcpgit.memory.model import Memory
from kcpgit.operations import indexing, projects
from kcpgit.operations.indexing import with_catalog, with_local_catalog
from kcpgit.operations.workspace import Workspace
from kcpgit.search import duplicates, listings, overview, query, relevance, semantic
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters
from kcpgit.search.overview import Overview


def get(workspace: Workspace, id: str) -> Memory:
    try:
        return _find(workspace, id, local=False)
    except NotFoundError:
        if indexing.has_project_files(workspace) and (described := operations.project_files.get(workspace, id)):
            return described
        raise


def search(workspace: Workspace, text: str, limit: int | None, filters: dict[str, Any]) -> list[Memory]:
    """Memories, then descriptions of the project's files in the room that is left."""
    chosen = _filters(workspace, filters)

    def answer(catalog: Catalog) -> list[Memory]:
        scores = query.bm25(query.parse(catalog, text))
        scores = semantic.fuse(scores, indexing.similarities(workspace, catalog, text))
        return query.top(catalog, scores, limit, chosen)

    found = with_catalog(workspace, answer)
    if indexing.rescan_if_in_doubt(workspace, found):
        found = with_catalog(workspace, answer)
    if limit is not None and len(found) < limit and indexing.has_project_files(workspace):
        found += operations.project_files.search(workspace, text, limit - len(found), filters)
    return found


def relevant(workspace: Workspace, prompt: str, limit: int) -> list[Memory]:
    words = relevance.subject_words(prompt)

    def answer(catalog: Catalog) -> list[Memory]:
        similarities = indexing.similarities(workspace, catalog, prompt) if words else {}
        return query.top(catalog, relevance.relevant_memories(catalog, words, similarities), limit, Filters())

    return with_catalog(workspace, answer)


def recent(workspace: Workspace, limit: int | None, offset: int, filters: dict[str, Any]) -> list[Memory]:
    chosen = _filters(workspace, filters)
    return with_catalog(workspace, lambda catalog: listings.newest(catalog, limit, offset, chosen))


def count(workspace: Workspace, filters: dict[str, Any]) -> int:
    all_admitted = workspace.admits_all
    chosen = _filters(workspace, filters)
    return with_catalog(workspace, lambda catalog: listings.count(catalog, chosen, all_admitted))


def facets(workspace: Workspace) -> dict[str, dict[str, int]]:
    all_admitted = workspace.admits_all
    return with_catalog(workspace, lambda catalog: listings.facets(catalog, all_admitted))


def timeline(workspace: Workspace, id: str, before: int, after: int) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.around(catalog, id, before, after))


def page_items(workspace: Workspace, agent: str) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.page_items(catalog, agent))


def incoming_page_items(workspace: Workspace, agent: str) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.incoming_page_items(catalog, agent, _incoming(workspace)))


def overviews(workspace: Workspace, leaving_out: Collection[str]) -> dict[str, Overview]:
    def answer(catalog: Catalog) -> dict[str, Overview]:
        numbers = listings.ordinary(catalog, {*leaving_out, *_incoming(workspace)}, workspace.admits_all)
        of_others: dict[str, list[int]] = {}
        elsewhere: set[int] = set()
        for source, _, _ in catalog.indexes:
            if source.store_label:
                held = catalog.numbers_from(source).intersection(numbers)
                elsewhere |= held
                applying = projects.applying_here(workspace, catalog, sorted(held))
                of_others.setdefault(source.store_label, []).extend(applying)
        by_store = {"": [number for number in numbers if number not in elsewhere], **of_others}
        return {label: overview.of(catalog, held) for label, held in by_store.items()}

    return with_catalog(workspace, answer)


def _incoming(workspace: Workspace) -> set[str]:
    """The ids of the bullets that fetched branches add to the checkout's pages."""
    if workspace.optional_checkout is None:
        return set()
    return {id for file in workspace.source.fetched.files for id in file.bullets}


def related(workspace: Workspace, memory: Memory) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.related(catalog, memory))


def covering(workspace: Workspace, file: str) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.covering(catalog, file))


def triggered_by(workspace: Workspace, output: str) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.triggered_by(catalog, output))


def paths_and_triggers(workspace: Workspace) -> tuple[set[str], set[str]]:
    def answer(catalog: Catalog) -> tuple[set[str], set[str]]:
        return listings.entries(catalog, "paths"), listings.entries(catalog, "triggers")

    return with_catalog(workspace, answer)


def referrers(workspace: Workspace, id: str) -> list[Memory]:
    return with_catalog(workspace, lambda catalog: listings.referrers(catalog, id))


def matched_words(workspace: Workspace, words: str, text: str) -> list[tuple[int, int]]:
    return with_catalog(workspace, lambda catalog: query.matched_spans(catalog, words, text))


def is_indexed(workspace: Workspace) -> bool:
    return with_catalog(workspace, lambda catalog: catalog.is_complete)


def revision(workspace: Workspace) -> list[int]:
    with workspace.options.indexes.lock:
        return [hash((frozenset(source.files().items()), source.hidden)) for source in workspace.sources()]


def remote_counts(workspace: Workspace) -> dict[str, int]:
    workspace.source.refresh(workspace.settings)
    branches: Counter[str] = Counter()
    for file in workspace.source.fetched.files:
        if not (file.is_postponed or (file.branch and workspace.settings["sync.review"])):
            branches[file.branch] += len(file.bullets) or 1
    return dict(branches.most_common())


@contextlib.contextmanager
def snapshot(workspace: Workspace) -> Iterator[None]:
    with workspace.options.indexes.lock:
        is_outermost = workspace.snapshot is None
        workspace.snapshot = with_catalog(workspace, lambda catalog: catalog)
        try:
            yield
        finally:
            if is_outermost:
                workspace.snapshot = None


# What writes need to know. It is about this checkout alone.


def get_local(workspace: Workspace, id: str) -> Memory:
    """As `get`, for a memory that is about to be changed."""
    return _find(workspace, id, local=True)


def same_as(workspace: Workspace, content: str) -> list[Memory]:
    return with_local_catalog(workspace, lambda catalog: duplicates.same_as(catalog, content))


def look_alikes(workspace: Workspace, content: str) -> list[Memory]:
    """The memories that a reader could take for `content` though they differ, the closest first."""
    return with_local_catalog(workspace, lambda catalog: duplicates.look_alikes(catalog, content))


def near_duplicates(workspace: Workspace) -> list[tuple[Memory, Memory]]:
    return with_local_catalog(workspace, duplicates.pairs)


def count_by_kind(workspace: Workspace) -> Counter[str]:
    def answer(catalog: Catalog) -> Counter[str]:
        return Counter(catalog.column("kind")[number] for number in catalog.everything)

    return with_local_catalog(workspace, answer)


def unreadable(workspace: Workspace) -> dict[str, str]:
    return with_local_catalog(workspace, lambda catalog: dict(sorted(catalog.problems.items())))


def _filters(workspace: Workspace, filters: dict[str, Any]) -> Filters:
    """Whoever asks for what is stale gets all of it, however large the project is."""
    chosen = Filters(**filters)
    if chosen.stale and workspace.has_memory and workspace.options.wait:
        with workspace.options.indexes.lock:
            workspace.code_judge.catch_up()
    return chosen


def _find(workspace: Workspace, id: str, *, local: bool) -> Memory:
    read = with_local_catalog if local else with_catalog
    _, memory = read(workspace, lambda catalog: catalog.find(id, everything=local))
    if indexing.rescan_if_in_doubt(workspace, [memory]):
        _, memory = read(workspace, lambda catalog: catalog.find(id, everything=local))
    return memory
