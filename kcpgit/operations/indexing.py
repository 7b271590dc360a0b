"""Giving each read a current catalog: building what is missing, rebuilding what is damaged, and embedding new texts.

Run as a module, this is the detached job that does all that for a reader that cannot wait.
"""

import contextlib
import glob
import os
import shutil
import sys
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

from kcpgit import cache, places
from kcpgit.errors import KcpgitError
from kcpgit.memory.model import Memory
from kcpgit.operations.sources import CheckoutSource
from kcpgit.operations.workspace import Options, Workspace
from kcpgit.places import Checkout
from kcpgit.search import semantic
from kcpgit.search.catalog import Catalog
from kcpgit.search.index import Index, folder_of
from kcpgit.search.parts import DamagedError
from kcpgit.search.query import Scores
from kcpgit.search.source import Source

if TYPE_CHECKING:
    from kcpgit.search.vectors import Vectors

T = TypeVar("T")

_JOB_CACHE = "indexing-job"
_NOTICE_CACHE = "model-notice"
_SECONDS_BETWEEN_JOBS = 60
_MOST_EMBEDDED_IN_A_HURRY = 5


def with_catalog(workspace: Workspace, answer: Callable[[Catalog], T]) -> T:
    """`answer` for all that a reader may see."""
    return _answer(workspace, answer, local=False)


def with_local_catalog(workspace: Workspace, answer: Callable[[Catalog], T]) -> T:
    """`answer` for the checkout's own files, whatever hides them from readers."""
    return _answer(workspace, answer, local=True)


def reindex(workspace: Workspace) -> int:
    indexes = workspace.options.indexes
    with indexes.lock:
        for source in workspace.sources():
            index_of(workspace, source).discard()
        for name in (semantic.DOWNLOAD_CACHE, _NOTICE_CACHE):
            cache.discard(workspace.optional_checkout, name)
        indexes.vectors.clear()
        catalog = _catalog(workspace, local=False, wait=True)
        _embedded(workspace, catalog)
        return catalog.size


def index_of(workspace: Workspace, source: Source) -> Index:
    folder = folder_of(source)
    return workspace.options.indexes.indexes.setdefault(folder, Index(folder))


def similarities(workspace: Workspace, catalog: Catalog, text: str) -> Scores:
    """How close each memory is to `text` in meaning. It is empty without `search.model`."""
    vectors = _embedded(workspace, catalog) if text.strip() else None
    return vectors.similarities(catalog, text) if vectors else {}


def rescan_if_in_doubt(workspace: Workspace, found: list[Memory]) -> bool:
    """Where an edit can go unnoticed for a moment, make sure before answering with nothing, or with an old text."""
    with workspace.options.indexes.lock:
        if not (workspace.exists and workspace.source.folder.may_lag) or workspace.snapshot:
            return False
        folder = workspace.source.folder
        if found and not any(folder.has_changed(memory.path) for memory in found):
            return False
        folder.scan()
        return True


def project_files_marker(checkout: Checkout) -> str:
    """The file that says that `index-project` was run here. With it, a lost index of files is built again."""
    return os.path.join(checkout.worktree_state, "index-project")


def has_project_files(workspace: Workspace) -> bool:
    checkout = workspace.optional_checkout
    return bool(checkout and not workspace.options.at and os.path.exists(project_files_marker(checkout)))


def _answer(workspace: Workspace, answer: Callable[[Catalog], T], *, local: bool) -> T:
    indexes = workspace.options.indexes
    discarded: set[str] = set()
    with indexes.lock:
        while True:
            try:
                if workspace.snapshot and not local and not discarded:
                    found = answer(workspace.snapshot)
                else:
                    found = answer(_catalog(workspace, local=local, wait=workspace.options.wait))
                if workspace.has_memory and workspace.source.judge.is_behind:
                    start_job(workspace)
                return found
            except DamagedError as error:
                if error.folder in discarded:
                    raise
                discarded.add(error.folder)
                indexes.indexes[error.folder].discard()


def _catalog(workspace: Workspace, *, local: bool, wait: bool) -> Catalog:
    """The sources as they are now. A local catalog is for a write, which does not stop to save a few changes."""
    sources = workspace.local_sources() if local else workspace.sources()
    indexes = []
    for source in sources:
        if isinstance(source, CheckoutSource):
            _remove_leftovers(source.checkout)
        index = index_of(workspace, source)
        contents = index.contents(source, wait=wait, save=not local, progress=workspace.options.progress)
        indexes.append((source, contents, frozenset() if local else source.hidden))
        if index.is_behind and not wait:
            start_job(workspace)
    catalogs, key = workspace.options.indexes.catalogs, (local, workspace.label)
    if key not in catalogs or catalogs[key].indexes != indexes:
        catalogs[key] = Catalog(indexes)
    catalog = catalogs[key]
    if workspace.snapshot and not local:
        workspace.snapshot = catalog
    return catalog


def _embedded(workspace: Workspace, catalog: Catalog) -> "Vectors | None":
    """The vectors, if there is a model. A reader that cannot wait gets those that are there, and a few more."""
    model, options = workspace.settings["search.model"], workspace.options
    if not model:
        return None
    if model not in options.indexes.vectors:
        options.indexes.vectors[model] = _open_vectors(workspace, model)
    if vectors := options.indexes.vectors[model]:
        missing = vectors.missing(catalog)
        if options.wait or len(missing) <= _MOST_EMBEDDED_IN_A_HURRY:
            vectors.embed(catalog, missing, options.progress)
        else:
            start_job(workspace)
    return vectors


def _open_vectors(workspace: Workspace, model: str) -> "Vectors | None":
    checkout, options = workspace.optional_checkout, workspace.options
    try:
        return semantic.open_vectors(model, checkout, download=options.wait)
    except KcpgitError as error:
        notice = f"Searching by keywords alone, as {error}. `kcpgit reindex` tries the model again."
    if options.wait:
        cache.get(checkout, _NOTICE_CACHE, lambda sources: options.notify(notice), key=(model, semantic.today()))
    else:
        start_job(workspace)
    return None


def start_job(workspace: Workspace) -> None:
    """At most once a minute, unless the last job has finished. Where nothing can be saved, it would work in vain."""
    checkout = workspace.optional_checkout or workspace.personal().checkout

    def start(sources: cache.Sources) -> None:
        from kcpgit import background  # It loads `subprocess`, which a read seldom needs.

        with contextlib.suppress(OSError):
            background.start(__name__, checkout.root, cwd=checkout.git_dir)

    if os.access(checkout.git_dir, os.W_OK):
        cache.get(checkout, _JOB_CACHE, start, key=int(time.time() // _SECONDS_BETWEEN_JOBS))


def _remove_leftovers(checkout: Checkout) -> None:
    """Release 0.1 kept its indexes and caches among the state that cannot be rebuilt."""
    state = checkout.worktree_state
    if not os.path.isdir(os.path.join(state, "index")):
        return
    with contextlib.suppress(OSError):
        os.replace(os.path.join(state, "project-files.db"), project_files_marker(checkout))
        os.truncate(project_files_marker(checkout), 0)
    for folder in (state, checkout.state):
        for pattern in ("*.cache", "beyond*", "snapshot*", "project-files.db*", "vectors", "index"):
            for path in glob.glob(os.path.join(glob.escape(folder), pattern)):
                shutil.rmtree(path, ignore_errors=True)
                with contextlib.suppress(OSError):
                    os.unlink(path)


def main(root: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    workspace = Workspace(places.enclosing(root), Options())
    catalog = with_catalog(workspace, lambda catalog: catalog)
    if model := workspace.settings["search.model"]:
        vectors = semantic.open_vectors(model, workspace.checkout, download=True)
        vectors.embed(catalog, vectors.missing(catalog), workspace.options.progress)
    if workspace.has_memory:
        workspace.source.judge.catch_up()
    cache.discard(workspace.checkout, _JOB_CACHE)  # After a failure it stays, and holds off the next attempt.


if __name__ == "__main__":
    main(*sys.argv[1:])
