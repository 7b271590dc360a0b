"""The files that `git restore --source OLD` left old or missing.

Git keeps no trace of that command, so they are known by the other old files that were written at the same moment. Those
may be put right first, so what was found is remembered for as long as it stays as it is.
"""

import contextlib
import itertools
import os
import re
from collections.abc import Iterable, Sequence

from kcpgit import files
from kcpgit.git import worktree
from kcpgit.git.history_cache import BranchHistory
from kcpgit.git.repo import Repo, join_lines, split_nul, store_pathspec
from kcpgit.memory import items
from kcpgit.places import STORE

_INDEX_TIME = re.compile(r"([^\0\n]*)\0  ctime: (\S+)\n")
_COMPARED_FILES = 50
_SAME_COMMAND = 5
"""Seconds within which two files count as written by one git command."""


def find(repo: Repo, history: BranchHistory) -> set[str]:
    changed = worktree.changed(repo)
    committed = {path: state.committed for path, state in changed.items()}
    blobs = _blobs_on_disk(repo, [path for path in changed if history.changes(path)])
    earlier = {path: blob for path, blob in blobs.items() if blob != committed[path] and blob in history.versions(path)}
    missing = [path for path in changed if not os.path.lexists(_place(repo, path))]
    witnesses = _old_code(repo) + _old_memory(repo, earlier, committed, is_any_missing=bool(missing))
    times = {os.path.getmtime(_place(repo, path)) for path in witnesses}

    note = os.path.join(repo.checkout.worktree_state, "restored-files.json")
    remembered = files.load_json(note)
    if not (times or remembered):
        return set()
    checked_out = index_times(repo, list(changed))
    places = {path: _nearest_existing(_place(repo, path)) for path in [*earlier, *missing]}
    coinciding = {place for place in set(places.values()) if _may_have_changed_at(place, times)}
    found = {}
    for path, place in places.items():
        state = [committed[path], earlier.get(path), checked_out.get(path)]
        if remembered.get(path) == state or place in coinciding:
            found[path] = state
    if found != remembered:
        with contextlib.suppress(OSError):  # In a sandbox, .git may be read-only.
            files.save_json(note, found)
    return set(found)


def index_times(repo: Repo, paths: Sequence[str]) -> dict[str, str]:
    """Git records a file's time in the index when it writes the file or finds it unchanged. Until then it is 0:0."""
    return dict(_INDEX_TIME.findall(repo.run("ls-files", "--debug", "-z", "--", *store_pathspec(paths))))


def _blobs_on_disk(repo: Repo, paths: Iterable[str]) -> dict[str, str]:
    places = {path: _place(repo, path) for path in paths if "\n" not in path}
    readable = [path for path, place in places.items() if os.path.isfile(place) and os.access(place, os.R_OK)]
    if not readable:
        return {}
    blobs = repo.run("hash-object", "--stdin-paths", stdin=join_lines(readable)).split()
    return dict(zip(readable, blobs, strict=True))


def _old_code(repo: Repo) -> list[str]:
    """The code files that have unstaged changes, and yet are a version that git knows."""
    modified = split_nul(repo.run("diff", "--name-only", "--diff-filter=M", "--no-ext-diff", "-z"))
    blobs = _blobs_on_disk(repo, [path for path in modified if not path.startswith(STORE + "/")][:_COMPARED_FILES])
    if not blobs:
        return []
    return [path for path, is_known in zip(blobs, repo.lookup(list(blobs.values())), strict=True) if is_known]


def _old_memory(
    repo: Repo, earlier: dict[str, str], committed: dict[str, str | None], *, is_any_missing: bool
) -> list[str]:
    """A person may take off the newest bullets, or put deleted text back, but hardly does both to several files."""

    def items_in(path: str, blob: str | None) -> frozenset[str]:
        return items.items_of(path, repo.read(blob)) if blob else frozenset()

    def has_lost_text(path: str) -> bool:
        return not items_in(path, committed[path]) <= items_in(path, earlier[path])

    def has_regained_text(path: str) -> bool:
        if committed[path]:
            return not items_in(path, earlier[path]) <= items_in(path, committed[path])
        return earlier[path] not in committed.values()  # Otherwise it was moved back.

    if len(earlier) < 2 or not (is_any_missing or any(map(has_lost_text, earlier))):
        return []
    return list(itertools.islice(filter(has_regained_text, earlier), _COMPARED_FILES))


def _may_have_changed_at(place: str, times: set[float]) -> bool:
    """A missing file went when its folder changed, or at any time before if something has been saved there since."""
    changed = os.path.getmtime(place)
    if any(abs(changed - time) < _SAME_COMMAND for time in times):
        return True
    if not os.path.isdir(place) or all(time > changed for time in times):
        return False
    with os.scandir(place) as entries:
        return any(entry.stat(follow_symlinks=False).st_mtime > changed - _SAME_COMMAND for entry in entries)


def _nearest_existing(place: str) -> str:
    while not os.path.exists(place):
        place = os.path.dirname(place)
    return place


def _place(repo: Repo, path: str) -> str:
    return os.path.join(repo.checkout.root, path)
