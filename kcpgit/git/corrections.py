"""Which memories a branch that is not merged yet would reword or delete."""

import contextlib
from collections.abc import Mapping

from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Difference
from kcpgit.memory import layout, parse
from kcpgit.memory.model import MAX_BYTES, Memory

_MOST_FILES = 200
"""A branch that changes more is a reformatting or an import, and reading them all would hold a hook up."""

Corrections = dict[str, dict[str, str]]
"""For each path: the blob of a memory, or the id of a bullet, with the branch that corrects it."""


def find(repo: Repo, changes_by_branch: Mapping[str, Mapping[str, Difference]]) -> Corrections:
    """The changes are those since each branch parted from the default one.

    A correction names the text that it replaces, so it lapses by itself once it has landed, by a squash too.
    """
    found: Corrections = {}
    for branch, changes in changes_by_branch.items():
        replaced = {path: (old.oid, new) for path, (old, new) in changes.items() if old and layout.kind_of(path)}
        if len(replaced) > _MOST_FILES:
            continue
        moved = {new.oid for old, new in changes.values() if new and not old}
        for path, (old, new) in replaced.items():
            if old in moved:
                continue
            with contextlib.suppress(KcpgitError):
                for name in _corrected(repo, path, old, new.oid if new else None):
                    found.setdefault(path, {}).setdefault(name, branch)
    return found


def _corrected(repo: Repo, path: str, old: str, new: str | None) -> list[str]:
    """Another tag, another link or another wrapping corrects nothing."""
    still_said = {_statement(memory) for memory in _memories(repo, path, new)}
    gone = [memory for memory in _memories(repo, path, old) if _statement(memory) not in still_said]
    return [memory.id if memory.kind == "bullet" else old for memory in gone]


def _memories(repo: Repo, path: str, blob: str | None) -> list[Memory]:
    if blob is None or repo.size(blob) > MAX_BYTES:
        return []
    return parse.read_all(path, repo.read(blob))


def _statement(memory: Memory) -> str:
    return " ".join(memory.content.split())
