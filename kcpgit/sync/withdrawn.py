"""What someone took off the remote stays off.

When a ref that this clone has seen is deleted or rewritten, the changes that vanished with it are noted. They stay
in the checkout, but sync leaves them out of what it publishes.
"""

import contextlib
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from kcpgit import files
from kcpgit.git import refs
from kcpgit.git.history import WHOLE_FILE, Past
from kcpgit.git.history_cache import Change
from kcpgit.git.repo import Repo
from kcpgit.git.trees import FILE, Entry, Trees
from kcpgit.memory.items import without
from kcpgit.memory.merge import merge

_REMOVAL = "-"


class Withdrawn:
    def __init__(self, repo: Repo, remote: str) -> None:
        self.repo = repo
        self.remote = remote
        self._path = _state_path(repo)
        state = files.load_json(self._path).get(remote, {})
        self.items: dict[str, list[str]] = state.get("items", {})
        """For each path, the items that were withdrawn; with a leading `-`, those whose removal was."""
        self._seen: dict[str, list[str]] = state.get("seen", {})
        self._lost: dict[str, list[str]] = state.get("lost", {})
        """For each ref that was rewritten, the tips that it had before."""

    def save(self) -> None:
        state = {"items": self.items, "seen": self._seen, "lost": self._lost}
        everything = files.load_json(self._path)
        if everything.get(self.remote) != state:
            files.save_json(self._path, everything | {self.remote: state})

    def saw(self, refs: Iterable[str], tips: Mapping[str, str]) -> None:
        """Note where these refs stand, before a fetch or after a push."""
        for ref in refs:
            self._seen[ref] = list(
                dict.fromkeys([*self._seen.get(ref, []), *self._overwritten(ref), *filter(None, [tips.get(ref)])])
            )

    def pushed(self, ref: str, tip: str | None) -> None:
        self._seen[ref] = [tip] if tip else []
        self.save()

    def compare(
        self, past: Past, trees: Trees, refs: Iterable[str], tips: Mapping[str, str], default: str | None
    ) -> None:
        """After a fetch: note what has vanished from `refs`, and forget what is on the remote again."""
        surviving = [default, *(tips.get(ref) for ref in refs)]
        for ref in refs:
            now = tips.get(ref)
            for old in self._seen.get(ref, []):
                if self.repo.has(old) and not (now and self.repo.is_ancestor(old, now)):
                    past.learn(old, *surviving)
                    self._note_loss(past, trees, old, now or default, rewritten=bool(now))
                    self._lost[ref] = list(dict.fromkeys([*self._lost.get(ref, []), *([old] if now else [])]))
            self._seen[ref] = [now] if now else []
        history = past.of(*surviving)
        for path, items in list(self.items.items()):
            self.items[path] = [item for item in items if item[0] == _REMOVAL or not history.has_held(path, item)]
            if not self.items[path]:
                del self.items[path]

    def holds_lost_commits(self, head: str, ref: str, tip: str) -> bool:
        """Whether `head` still descends from commits that were rewritten out of `ref`."""
        bases = (self.repo.merge_base(head, old) for old in self._lost.get(ref, []) if self.repo.has(old))
        return any(base and not self.repo.is_ancestor(base, tip) for base in bases)

    def is_in(self, past: Past, change: Change) -> bool:
        if change.path not in self.items:
            return False
        return bool(_signed(*past.effect(change)) & set(self.items[change.path]))

    def left_out(self, past: Past, trees: Trees, outgoing: str | None, remote: str | None) -> dict[str, Entry | None]:
        """The changes to the tree `outgoing` that take out of it whatever was withdrawn."""
        changes: dict[str, Entry | None] = {}
        for path, items in self.items.items():
            ours, theirs = trees.find(outgoing, path), trees.find(remote, path)
            added, removed = past.effect(_change(path, theirs, ours))
            barred = _signed(added, removed) & set(items)
            if barred and ours and theirs:
                theirs_data = self.repo.read(theirs.oid)
                base = without(path, theirs_data, {item[1:] for item in barred if item[0] == _REMOVAL})
                merged = merge(path, base, without(path, self.repo.read(ours.oid), barred), theirs_data)
                changes[path] = theirs if merged is None else Entry(FILE, self.repo.write("blob", [merged.data])[0])
            elif barred:
                changes[path] = theirs
        return changes

    def _note_loss(self, past: Past, trees: Trees, old: str, survivor: str | None, rewritten: bool) -> None:
        fork = survivor and self.repo.merge_base(old, survivor)
        changes = [_change(path, was, now) for path, (was, now) in trees.diff(trees.of(fork), trees.of(old)).items()]
        if rewritten:  # A purge is also after what was added and deleted again.
            for commit in past.of(survivor).outside - past.of(old).outside:
                changes += past.ledger.changes_in(commit)
        for change in changes:
            added, removed = past.effect(change)
            there = trees.find(trees.of(survivor), change.path)
            if there and there.oid == change.new:
                continue
            removed &= past.ledger.items(change.path, there.oid) | {WHOLE_FILE} if there else frozenset()
            self.items[change.path] = sorted({*self.items.get(change.path, []), *_signed(added, removed)})

    def _overwritten(self, ref: str) -> list[str]:
        """The tips that the user's own `git fetch` replaced by force, before kcpgit ever looked."""
        with contextlib.suppress(OSError):
            if ref not in self._seen:
                log = Path(self.repo.checkout.common_dir, "logs", refs.tracking_ref(self.remote, ref)).read_bytes()
                return [line.split()[0].decode() for line in log.splitlines() if line.endswith(b"forced-update")][-5:]
        return []


def forget_everywhere(repo: Repo, path: str) -> None:
    """The user has asked for this file, so it may be published again."""
    for remote in files.load_json(_state_path(repo)):
        withdrawn = Withdrawn(repo, remote)
        if withdrawn.items.pop(path, None):
            withdrawn.save()


def _state_path(repo: Repo) -> str:
    return os.path.join(repo.checkout.state, "withdrawn.json")


def _change(path: str, old: Entry | None, new: Entry | None) -> Change:
    return Change(0, "", "other", 0, path, (old.oid,) if old else (), new.oid if new else "")


def _signed(added: Iterable[str], removed: Iterable[str]) -> set[str]:
    return {*added, *(_REMOVAL + item for item in removed)}
