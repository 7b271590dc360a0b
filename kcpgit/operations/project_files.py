"""`index-project`: describing each tracked file in an index of its own, so that a search can list it."""

import contextlib
import os
import re
import stat
from collections.abc import Callable
from typing import Any

from kcpgit import cache, files
from kcpgit.memory import layout
from kcpgit.memory.model import Memory
from kcpgit.memory.parse import GIST_LENGTH, shorten
from kcpgit.memory.redact import redact
from kcpgit.operations.indexing import has_project_files, index_of, project_files_marker
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE
from kcpgit.search import query
from kcpgit.search.catalog import Catalog
from kcpgit.search.filters import Filters
from kcpgit.search.outline import outline
from kcpgit.search.parts import DamagedError
from kcpgit.search.source import Source, Versions

_CATEGORY = "file"
_READ_BYTES = 256 * 1024
_MOST_AFTER_MEMORIES = 5
_WEAKEST = 0.3
"""A hit under this share of the best one's score is left out."""
_SECRET_FILE = re.compile(r"(^|/)(\.env(\.[^/]*)?|\.netrc|id_[a-z0-9]+|[^/]*\.(pem|key))$")


class ProjectSource(Source):
    """The tracked files, each as one memory that describes it."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("project-files", workspace.checkout.cache)
        self._repo = workspace.repo
        self._root = workspace.checkout.root

    def files(self) -> Versions:
        tracked = self._repo.tracked_files()
        ignored = self._repo.ignored(tracked)
        wanted = (path for path in tracked if path not in ignored and self._may_describe(path))
        return {path: cache.stamp_of(self._on_disk(path)) for path in wanted}

    def read(self, name: str) -> bytes:
        with open(self._on_disk(name), "rb") as file:
            data = file.read(_READ_BYTES)
        return data if len(data) < _READ_BYTES else data[: data.rfind(b"\n") + 1]

    def memories(self, name: str) -> list[Memory]:
        summary, symbols = outline(name, files.decode(self.read(name)).text)
        if symbols:
            summary += f"\nIt has: {', '.join(symbols)}"
        text = redact(summary).text.strip()
        gist = shorten(text, GIST_LENGTH)
        id = layout.derived_id(_CATEGORY, name)
        return [Memory(id, name, title=name, gist=gist, content=text, kind=_CATEGORY, category=_CATEGORY)]

    def written(self, name: str) -> int:
        return os.stat(self._on_disk(name)).st_mtime_ns

    def label(self, memory: Memory) -> None:
        """A description is local, and never stale."""

    def admits(self, memory: Memory) -> bool:
        return os.path.exists(self._on_disk(memory.path))

    def _may_describe(self, path: str) -> bool:
        """Never the store, a file of secrets, or whatever a symlink leads to."""
        if path.startswith(f"{STORE}/") or _SECRET_FILE.search(path) or not path.isprintable():
            return False
        full = self._on_disk(path)
        with contextlib.suppress(OSError):
            return stat.S_ISREG(os.lstat(full).st_mode) and os.path.realpath(full) == full
        return False

    def _on_disk(self, path: str) -> str:
        return os.path.join(self._root, os.path.normpath(path))


def index(workspace: Workspace, project: str | None) -> dict[str, int]:
    """Describe the files that have changed, and forget those that have gone."""
    if not workspace.has_memory:
        workspace.require_store()
    if project is not None or not has_project_files(workspace):
        files.replace(project_files_marker(workspace.checkout), (project or "").encode(errors="replace"), private=True)
    source = ProjectSource(workspace)
    with workspace.options.indexes.lock:
        index = index_of(workspace, source)
        before = index.saved_files()
        contents = index.contents(source, wait=True, save=True, progress=workspace.options.progress)
        after = index.saved_files()
    unchanged = len(before.items() & after.items())
    return {
        "files": Catalog([(source, contents, frozenset())]).size,
        "read": len(after) - unchanged,
        "unchanged": unchanged,
        "removed": len(before.keys() - after.keys()),
    }


def search(workspace: Workspace, text: str, room: int, filters: dict[str, Any]) -> list[Memory]:
    """Any filter leaves files out, except the category `file` and the project under whose name they were indexed."""
    used = {name: value for name, value in filters.items() if value and name != "superseded"}
    if "project" in used and used["project"].strip().casefold() == _project_name(workspace).casefold():
        del used["project"]
    if not used:
        room = min(room, _MOST_AFTER_MEMORIES)
    elif used != {"category": _CATEGORY}:
        return []

    def answer(catalog: Catalog) -> list[Memory]:
        found = query.top(catalog, query.bm25(query.parse(catalog, text, guess=False)), room, Filters())
        return [memory for memory in found if memory.score >= _WEAKEST * found[0].score]

    return _read(workspace, answer)


def get(workspace: Workspace, id: str) -> Memory | None:
    found = _read(workspace, lambda catalog: list(catalog.select(catalog.where("id", id))))
    return found[0] if found else None


def _project_name(workspace: Workspace) -> str:
    with open(project_files_marker(workspace.checkout), encoding="utf-8", errors="replace") as marker:
        return marker.read().strip() or workspace.root.name


def _read(workspace: Workspace, answer: Callable[[Catalog], list[Memory]]) -> list[Memory]:
    """From the index as `index` left it. One that is lost is built again, and a damaged one by the next read."""
    source = ProjectSource(workspace)
    with workspace.options.indexes.lock:
        saved = index_of(workspace, source)
        try:
            if workspace.options.wait and not saved.saved_files():
                saved.contents(source, wait=True, save=True, progress=workspace.options.progress)
            return answer(Catalog([(source, saved.saved_contents(), frozenset())]))
        except DamagedError:
            saved.discard()
            return []
