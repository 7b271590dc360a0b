"""`why`: the memories, digests and commits behind a file, or behind some of its lines."""

import contextlib
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from kcpgit import operations
from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git import code_history
from kcpgit.git.repo import GitError
from kcpgit.history.commits import messages, scanning, search
from kcpgit.history.commits.database import BULK, Commit, CommitIndex
from kcpgit.history.commits.noise import Noise
from kcpgit.memory.model import Memory
from kcpgit.operations.workspace import Workspace

_LINES = re.compile(r"(.+?)(?::|#L)(\d{1,9})(?:[-,]L?(\d{1,9}))?")
_IGNORED_REVISIONS = ".git-blame-ignore-revs"


class Place(NamedTuple):
    path: str
    """From the repository's root."""
    lines: tuple[int, int] | None


@dataclass
class Background:
    """What `why` found."""

    path: str
    lines: tuple[int, int] | None
    memories: list[Memory]
    digests: list[Memory]
    commits: list[dict[str, Any]] = field(default_factory=list)
    """Newest first, as a search gives them. For a range, each has the number of its `lines` there."""
    more_commits: int = 0
    notices: list[str] = field(default_factory=list)

    def to_json(self) -> dict[str, Any]:
        memories = [memory.to_json() for memory in self.memories]
        return vars(self) | {"memories": memories, "digests": [digest.to_json() for digest in self.digests]}


def why(workspace: Workspace, target: str, limit: int) -> Background:
    place = _place_named(workspace, target)
    with scanning.current(workspace.checkout, workspace.settings, workspace.options.progress) as index:
        numbers = index.changing(place.path)
        if not numbers and not (workspace.root / place.path).exists():
            raise NotFoundError(f"There is no file {place.path} here or in the history; check the path.")
        notes = _notes_on(workspace, index.names_of(place.path))
        memories = [note for note in notes if note.kind != "session"]
        found = Background(*place, memories, [note for note in notes if note.kind == "session"][:limit])

        ignored = _ignored_revisions(workspace)
        ignored.update(commit.id for commit in index.numbered(numbers, f"noise = '{Noise.COSMETIC}'"))
        blamed = _blame(workspace, place, ignored, found.notices)
        if blamed is None:
            commits = [commit for commit in index.numbered(numbers, "noise = ''") if commit.id not in ignored]
        else:
            commits = _most_lines_first(index, blamed, ignored)
        for commit in _most_telling(commits, limit):
            found.commits.append(_described(index, commit, blamed))
        found.more_commits = len(commits) - len(found.commits)
    return found


def _place_named(workspace: Workspace, target: str) -> Place:
    """A file whose own name ends in `:12` is taken for itself."""
    numbered = _LINES.fullmatch(target)
    if not numbered or os.path.lexists(workspace.root / target):
        return Place(search.path_in(workspace.checkout, target), None)
    path = search.path_in(workspace.checkout, numbered[1])
    first = int(numbered[2])
    last = int(numbered[3] or first)
    if not 1 <= first <= last:
        raise KcpgitError(f"Lines are counted from 1, and the first comes first; write them as in {path}:10-20.")
    if not (workspace.root / path).is_file():
        raise NotFoundError(f"There is no file {path} here; check the path, or leave out the lines.")
    with open(workspace.root / path, "rb") as file:
        length = sum(1 for _ in islice(file, last))
    if length < first:
        raise KcpgitError(f"{path} ends at line {length}; give lines that it has.")
    return Place(path, (first, min(last, length)))


def _notes_on(workspace: Workspace, names: list[str]) -> list[Memory]:
    if not workspace.has_memory:
        return []
    notes = {note.id: note for name in names for note in operations.read.covering(workspace, name)}
    return list(notes.values())


def _ignored_revisions(workspace: Workspace) -> set[str]:
    """The commits that the project itself lists as reformatting."""
    if (workspace.root / _IGNORED_REVISIONS).exists():
        with contextlib.suppress(GitError):
            listing = code_history.committed_text(workspace.repo, _IGNORED_REVISIONS)
            return set(re.findall(r"^(?:[0-9a-f]{64}|[0-9a-f]{40})\b", listing, re.MULTILINE))
    return set()


def _blame(workspace: Workspace, place: Place, ignored: set[str], notices: list[str]) -> Counter[str] | None:
    """None where the answer is for the whole file."""
    if place.lines is None:
        return None
    try:
        return code_history.blame(workspace.repo, place.path, *place.lines, ignored)
    except GitError as error:
        notices.append(f"Git cannot trace these lines ({error.reason}), so this is for the whole file.")
        return None


def _most_lines_first(index: CommitIndex, blamed: Counter[str], ignored: set[str]) -> list[Commit]:
    """Git blames the commit at which a shallow clone ends for all older lines. The index has no files for that one."""
    commits = [commit for id, _ in blamed.most_common() for commit in index.with_prefix(id) if commit.file_count]
    return [commit for commit in commits if commit.id not in ignored] or commits


def _most_telling(commits: list[Commit], limit: int) -> list[Commit]:
    """The first that give a reason, and then if there is room the first of the others. A bulk change comes last."""
    limit = min(limit, len(commits))
    focused = [commit for commit in commits if commit.file_count <= BULK]
    explained = (commit for commit in focused if messages.has_reason(commit.subject, commit.body))
    preferred = dict.fromkeys([*islice(explained, limit), *focused, *commits])
    return sorted(islice(preferred, limit), key=lambda commit: commit.order, reverse=True)


def _described(index: CommitIndex, commit: Commit, blamed: Counter[str] | None) -> dict[str, Any]:
    record = search.describe(index, commit)
    if blamed:
        record["lines"] = blamed[commit.id]
    return record
