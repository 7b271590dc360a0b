"""What kcpgit wrote in this worktree and did not commit, as under `commit: staged`.

Git cannot say who left a file as it is. A page that has lost its newest bullet looks like an old checkout, and a
deleted file that a pull has just brought looks like one that `git restore` put back. These notes tell them apart.
"""

import os
from collections.abc import Mapping
from typing import NamedTuple

from kcpgit import files
from kcpgit.git import records
from kcpgit.git.item_state import ItemState
from kcpgit.git.trees import Changes, Files, Trees
from kcpgit.memory import items
from kcpgit.places import Checkout


class Write(NamedTuple):
    base: str | None
    """The file's blob in HEAD at the time."""
    blob: str | None
    """None for a deletion."""
    marks: Mapping[str, ItemState]
    """What the trailers of its commit would have said."""
    is_beyond_head: bool = False
    """Whether it is the record of a deletion of something that HEAD lacked, and which git therefore cannot undo."""


def load(checkout: Checkout) -> dict[str, Write]:
    """By path. Git may have discarded or committed any of them since."""
    if not os.path.exists(_path(checkout)):
        return {}
    writes = {}
    for path, (base, blob, marks, is_beyond_head) in files.load_json(_path(checkout)).items():
        writes[path] = Write(base, blob, {key: ItemState(*state) for key, state in marks.items()}, is_beyond_head)
    return writes


def note(trees: Trees, head: str | None, changes: Changes, marks: Mapping[str, Mapping[str, ItemState]]) -> None:
    """Add these writes, and forget those that have been committed. `marks` are by path."""
    if not changes:
        return
    earlier = load(trees.repo.checkout)
    committed = trees.some_files(head, [*earlier, *changes])
    writes = dict(earlier)
    for path, entry in changes.items():
        if not (entry and records.is_record(path)):
            kept = earlier[path].marks if path in earlier else {}
            all_marks = {**kept, **marks.get(path, {})}
            writes[path] = Write(_blob_at(committed, path), entry.oid if entry else None, all_marks)
        elif path not in writes or writes[path].blob != entry.oid:
            writes[path] = Write(None, entry.oid, {}, _is_beyond_head(trees, head, entry.oid))
    writes = {path: write for path, write in writes.items() if write.blob != _blob_at(committed, path)}
    if writes != earlier:
        files.save_json(_path(trees.repo.checkout), writes)


def records_beyond_head(checkout: Checkout) -> set[str]:
    """Their paths."""
    return {path for path, write in load(checkout).items() if write.is_beyond_head}


def _is_beyond_head(trees: Trees, head: str | None, blob: str) -> bool:
    record = records.parse(trees.repo.read(blob))
    if record is None or not record.state.is_deleted:
        return False
    committed = trees.files(head)
    if record.versions:
        return not records.deleted_paths([record], committed)
    named = records.paths_named([record], committed)
    return not any(record.items[0] in items.items_of(path, trees.repo.read(committed[path].oid)) for path in named)


def _blob_at(committed: Files, path: str) -> str | None:
    return committed[path].oid if path in committed else None


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.worktree_state, "uncommitted-writes.json")
