"""Names that differ only in case, such as the pages of `Reviewer` and `reviewer`. Not every clone can hold both."""

import posixpath

from kcpgit.git import worktree
from kcpgit.git.merge_text import merge_text
from kcpgit.git.trees import Entry, Files, changes_between
from kcpgit.memory import layout
from kcpgit.sync.merge_commits import MergedMemory
from kcpgit.sync.state import SyncState


def changes_for_checkout(state: SyncState, committed: Files, merged: MergedMemory) -> dict[str, Entry | None]:
    """What turns the `committed` files into the merged ones, in a form that this clone can hold."""
    if not worktree.ignores_case(state.repo):
        return dict(changes_between(committed, merged.files))
    files = _without_twins(state, merged)
    changes = dict(changes_between(committed, files))
    # Two twins are one file on disk, so the one that stays has to be written again.
    leaving = {path.casefold() for path, entry in changes.items() if entry is None}
    return changes | {path: entry for path, entry in files.items() if path.casefold() in leaving}


def _without_twins(state: SyncState, merged: MergedMemory) -> Files:
    """Two pages become one, and any other twin gets a name of its own."""
    files = dict(merged.files)
    first_names: dict[str, str] = {}
    for path in sorted(files):
        first = first_names.setdefault(path.casefold(), path)
        if first == path:
            continue
        twin = files.pop(path)
        if twin.oid == files[first].oid:
            continue
        page = None
        if layout.kind_of(path) == "page":
            page = merge_text(first, b"", state.repo.read(files[first].oid), state.repo.read(twin.oid))
        if page:
            files[first] = files[first]._replace(oid=state.repo.write_blob(page.data))
            merged.conflicts += page.conflicts
        else:
            stem, suffix = posixpath.splitext(path)
            files[f"{stem}-{twin.oid[:8]}{suffix}"] = twin
    return files
