"""Names that differ only in case, such as the pages of `Reviewer` and `reviewer`. Not every clone can hold both."""

import posixpath

from kcpgit.git import worktree
from kcpgit.git.merge_text import merge_text
from kcpgit.git.trees import Files
from kcpgit.memory import layout
from kcpgit.sync.merge_commits import MergedMemory
from kcpgit.sync.state import SyncState


def without_case_twins(state: SyncState, merged: MergedMemory) -> Files:
    """Where this clone ignores case, two pages become one, and any other twin gets a name of its own."""
    if not worktree.ignores_case(state.repo):
        return merged.files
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
