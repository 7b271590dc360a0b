"""The history rule: whether an item lives, judged by what commits have done to it.

An item's *age* counts its deliberate changes of state: 0 never seen, 1 added, 2 deleted, 3 brought back on purpose,
4 deleted again, and so on. Of several histories the greatest age wins, and an odd one means that the item lives.
An item that a merge, rebase or squash put back has not aged, so it is still dead.
"""

import hashlib
import os
import re
from collections.abc import Iterable, Mapping
from functools import cached_property

from kcpgit.git.history_cache import Change, Ledger
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Entry
from kcpgit.memory import similarity
from kcpgit.memory.items import HEADER

WHOLE_FILE = "file"
"""The item that stands for a file's existence."""

_ID_LINE = re.compile(rb"(?im)^id: *[\"']?([^\s\"']+)")
_COMPARED_FILES = 20


def mark_key(path: str, item: str) -> str:
    return hashlib.sha256(os.fsencode(f"{path}\0{item}")).hexdigest()[:12]


class Past:
    """The histories of one repository, for the length of one operation."""

    def __init__(self, repo: Repo, *, manual_commits: bool = False) -> None:
        self.repo = repo
        self.ledger = Ledger(repo)
        self.manual_commits = manual_commits
        """With `commit: off` nothing marks a deliberate return, so every return in a plain commit counts as one."""
        self._histories: dict[tuple[str, ...], History] = {}
        self._effects: dict[Change, tuple[frozenset[str], frozenset[str]]] = {}
        self._moves: dict[str, dict[str, str]] = {}
        self._lineages: dict[str, frozenset[str]] = {}

    def __enter__(self) -> "Past":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.ledger.close(error)

    def learn(self, *tips: str | None) -> None:
        self.ledger.learn([tip for tip in tips if tip])
        self._histories.clear()
        self._lineages.clear()

    def of(self, *tips: str | None) -> "History":
        """The history behind commits that `learn` has been given, or their ancestors."""
        key = tuple(sorted({tip for tip in tips if tip}))
        if key not in self._histories:
            self._histories[key] = History(self, key)
        return self._histories[key]

    def effect(self, change: Change) -> tuple[frozenset[str], frozenset[str]]:
        """The items that a change added and removed. Deleting a file leaves the items in it untouched."""
        if change not in self._effects:
            before = frozenset().union(*(self.ledger.items(change.path, oid) | {WHOLE_FILE} for oid in change.old))
            after = self.ledger.items(change.path, change.new) | {WHOLE_FILE} if change.new else before - {WHOLE_FILE}
            self._effects[change] = after - before, before - after
        return self._effects[change]

    def moves(self, commit: str) -> dict[str, str]:
        """For each file that the commit only moved, where it was before."""
        if commit not in self._moves:
            self._moves[commit] = self._find_moves(self.ledger.changes_in(commit))
        return self._moves[commit]

    def lineage(self, path: str) -> frozenset[str]:
        """`path`, and the earlier names of its file. Any known commit may tell, since a squash forgets renames."""
        if path not in self._lineages:
            names, unread = {path}, [path]
            while unread:
                added = [change for change in self.ledger.changes_to(unread.pop()) if not change.old]
                sources = {self.moves(change.commit).get(change.path) for change in added}
                unread += [source for source in sources if source and source not in names]
                names.update(unread)
            self._lineages[path] = frozenset(names)
        return self._lineages[path]

    def marks_for(self, head: str | None, changes: Mapping[str, tuple[Entry | None, Entry | None]]) -> dict[str, int]:
        """What a commit on top of `head` must record, so that its returns and deletions count as deliberate."""
        self.learn(head)
        history, marks = self.of(head), {}
        for path, (old, new) in changes.items():
            if not history.changes(path):
                continue
            change = Change(0, "", "ours", 0, path, (old.oid,) if old else (), new.oid if new else "")
            added, removed = self.effect(change)
            for item in added & history.held(path):
                age = history.age(path, item)
                if age % 2 == 0 or old or item == WHOLE_FILE:
                    marks[mark_key(path, item)] = age + 1 + age % 2
            for item in removed:
                if (age := history.age(path, item)) > 2:
                    marks[mark_key(path, item)] = age + age % 2
        return marks

    def _find_moves(self, changes: list[Change]) -> dict[str, str]:
        gone = {change.path: change.old[0] for change in changes if change.old and not change.new}
        if not gone:
            return {}
        by_identity = {name: path for path, oid in gone.items() for name in (oid, self._id_in(oid)) if name}
        moves = {}
        for change in (change for change in changes if not change.old):
            id = self._id_in(change.new)
            source = by_identity.get(change.new) or by_identity.get(id)
            if not source and not id and len(changes) <= _COMPARED_FILES:
                source = next((path for path, oid in gone.items() if self._alike(oid, change.new)), None)
            if source:
                moves[change.path] = source
        return moves

    def _id_in(self, oid: str) -> str:
        found = _ID_LINE.search(self.repo.read(oid)[:4096])
        return "id " + found[1].decode("latin-1") if found else ""

    def _alike(self, old: str, new: str) -> bool:
        texts = (self.repo.read(oid).decode("utf-8", "replace") for oid in (old, new))
        return not self._id_in(old) and similarity.similarity(*texts) >= 0.8


class History:
    """The commits behind some tips."""

    def __init__(self, past: Past, tips: tuple[str, ...]) -> None:
        self.past = past
        self.tips = tips
        self._changes: dict[str, list[Change]] = {}
        self._events: dict[str, dict[str, list[tuple[Change, bool]]]] = {}

    @cached_property
    def outside(self) -> set[str]:
        """The known commits that it lacks."""
        return self.past.ledger.outside(self.tips)

    def changes(self, path: str) -> list[Change]:
        if path not in self._changes:
            self._changes[path] = [c for c in self.past.ledger.changes_to(path) if c.commit not in self.outside]
        return self._changes[path]

    def story(self, path: str) -> list[Change]:
        """The changes to a file under all its names, oldest first."""
        return sorted(change for name in self.past.lineage(path) for change in self.changes(name))

    def versions(self, path: str) -> set[str]:
        return {change.new for change in self.changes(path) if change.new}

    def held(self, path: str) -> set[str]:
        """Every item that the file has ever held."""
        return set(self._events_of(path))

    def has_held(self, path: str, item: str) -> bool:
        return item in self._events_of(path)

    def replaced_by(self, path: str, item: str) -> set[str]:
        """What the commits that added `item` took out."""
        events = self._events_of(path).get(item, [])
        return {gone for change, added in events if added for gone in self.past.effect(change)[1]}

    def file_age(self, path: str) -> int:
        """The age of WHOLE_FILE, without reading any version of the file."""
        events = [(change, not change.old) for change in self.changes(path) if not change.old or not change.new]
        return self._age([path], WHOLE_FILE, events)

    def age(self, path: str, item: str) -> int:
        return (
            self.file_age(path)
            if item == WHOLE_FILE
            else self._age(self.past.lineage(path), item, self._events_of(path).get(item, []))
        )

    def _events_of(self, path: str) -> dict[str, list[tuple[Change, bool]]]:
        """For each item, the changes that added (True) or removed it."""
        if path not in self._events:
            events = self._events[path] = {}
            for change in self.story(path):
                added, removed = self.past.effect(change)
                for item in added | removed:
                    events.setdefault(item, []).append((change, item in added))
        return self._events[path]

    def _age(self, names: Iterable[str], item: str, events: Iterable[tuple[Change, bool]]) -> int:
        marks = sorted(mark for name in names for mark in self.past.ledger.marks(mark_key(name, item)))
        ages = {commit: age for _, commit, age in marks if commit not in self.outside}
        for change, added in events:
            if change.commit in ages:
                continue
            age = 1 if added else 2
            if change.kind in ("other", "revert") and max(ages.values(), default=0) > age:
                lacks = self.past.of(change.commit).outside
                before = max((age for commit, age in ages.items() if commit not in lacks), default=0)
                if not added:
                    age = max(2, before + before % 2)
                # A squash drops the mark of a deliberate return, but the branch that it came from still has it.
                elif any(marked == before + 1 for _, _, marked in marks) or self._on_purpose(change, item):
                    age = before | 1
            ages[change.commit] = age
        return max(ages.values(), default=0)

    def _on_purpose(self, change: Change, item: str) -> bool:
        """Whether a commit that kcpgit did not make brings `item` back in a way that git never does by itself."""
        past = self.past
        if change.kind == "revert" or past.manual_commits or change.seq < past.ledger.first_of_ours():
            return True
        if item == WHOLE_FILE:
            return change.path in past.moves(change.commit)
        heirs = {item}  # The item, and whatever took its place: taking one of them out again undoes an edit.
        for earlier in self.story(change.path):
            added, removed = past.effect(earlier)
            if earlier.seq < change.seq and removed & heirs:
                heirs |= {heir for heir in added if not heir.startswith(HEADER)}
        return item.startswith(HEADER) or bool(past.effect(change)[1] & heirs)
