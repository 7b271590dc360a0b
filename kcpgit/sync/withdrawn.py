"""What someone took off the remote stays off.

When a ref that this clone has seen is deleted or rewritten, the changes that vanished with it are noted. They stay
in the checkout, but sync leaves them out of what it publishes.
"""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from kcpgit import files
from kcpgit.git import refs
from kcpgit.git.history_cache import BranchHistory, HistoryCache
from kcpgit.git.item_state import WHOLE_FILE
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Changes, Entry, Files, Trees
from kcpgit.memory.items import OPAQUE, without
from kcpgit.memory.merge import merge

_REMOVAL = "-"
_FORCED_UPDATES = 5


class _Step(NamedTuple):
    """A change to a file. An empty blob is no file."""

    path: str
    old: Sequence[str]
    new: str


class Withdrawn:
    def __init__(self, repo: Repo, remote: str) -> None:
        self.repo = repo
        self.remote = remote
        state = files.load_json(_state_path(repo)).get(remote, {})
        self.items: dict[str, list[str]] = state.get("items", {})
        """For each path, the items that were withdrawn; with a leading `-`, those whose removal was."""
        self.seen: dict[str, list[str]] = state.get("seen", {})
        """For each ref, the tips that it has had since the last comparison."""
        self._lost: dict[str, list[str]] = state.get("lost", {})
        """For each ref that was rewritten, the tips that it had before."""

    def save(self) -> None:
        state = {"items": self.items, "seen": self.seen, "lost": self._lost}
        everything = files.load_json(_state_path(self.repo))
        if everything.get(self.remote) != state:
            files.save_json(_state_path(self.repo), everything | {self.remote: state})

    def saw(self, watched: Iterable[str], tips: Mapping[str, str]) -> None:
        """Note where these refs stand before a fetch."""
        for ref in watched:
            if ref not in self.seen:
                self.seen[ref] = self._overwritten(ref) if ref in tips else []
            if ref in tips and tips[ref] not in self.seen[ref]:
                self.seen[ref].append(tips[ref])

    def pushed(self, ref: str, tip: str | None) -> None:
        self.seen[ref] = [tip] if tip else []
        self.save()

    def compare(
        self, trees: Trees, cache: HistoryCache, watched: Sequence[str], tips: Mapping[str, str], default: str | None
    ) -> None:
        """After a fetch: note what has vanished from these refs, and forget what is on the remote again."""
        for ref in watched:
            now = tips.get(ref)
            for old in self.seen.get(ref, []):
                if (now and self.repo.is_ancestor(old, now)) or not self.repo.resolve(old):
                    continue
                cache.load(old)
                self._note_loss(trees, cache, old, now or default, rewritten=bool(now))
                if now and old not in self._lost.setdefault(ref, []):
                    self._lost[ref].append(old)
            self.seen[ref] = [now] if now else []
        surviving = cache.for_tips(default, *(tips.get(ref) for ref in watched))
        for path in list(self.items):
            back = _ever_added(surviving, path)
            self.items[path] = [item for item in self.items[path] if item not in back]
            if not self.items[path]:
                del self.items[path]

    def holds_lost_commits(self, head: str, ref: str, tip: str) -> bool:
        """Whether `head` still descends from commits that were rewritten out of `ref`."""
        forks = [self.repo.merge_base(head, old) for old in self._lost.get(ref, [])]
        return any(fork and not self.repo.is_ancestor(fork, tip) for fork in forks)

    def bars(self, cache: HistoryCache, path: str, old: Sequence[str], new: str) -> set[str]:
        """What a change from the blobs `old` to `new` does that was withdrawn."""
        if path not in self.items:
            return set()
        added, removed = _effect(cache, _Step(path, old, new))
        return _signed(added, removed) & set(self.items[path])

    def left_out(self, cache: HistoryCache, outgoing: Files, there: Files) -> Changes:
        """The changes to `outgoing` that take out of it whatever was withdrawn."""
        changes: dict[str, Entry | None] = {}
        for path in self.items:
            ours, theirs = outgoing.get(path), there.get(path)
            barred = self.bars(cache, *_step(path, theirs, ours))
            if barred and ours and theirs:
                changes[path] = self._without(path, ours, theirs, barred)
            elif barred:
                changes[path] = theirs
        return changes

    def _without(self, path: str, ours: Entry, theirs: Entry, barred: set[str]) -> Entry:
        """Our version, less the barred items, and with those back whose removal is barred."""
        their_text = self.repo.read(theirs.oid)
        to_put_back = {item.removeprefix(_REMOVAL) for item in barred if item.startswith(_REMOVAL)}
        our_text = without(path, self.repo.read(ours.oid), barred)
        merged = merge(path, without(path, their_text, to_put_back), our_text, their_text)
        if merged is None or any(item.removeprefix(_REMOVAL).startswith(OPAQUE) for item in barred):
            return theirs
        return ours._replace(oid=self.repo.write_blob(merged.data))

    def _note_loss(self, trees: Trees, cache: HistoryCache, old: str, survivor: str | None, *, rewritten: bool) -> None:
        fork = survivor and self.repo.merge_base(old, survivor)
        steps = [_step(path, *difference) for path, difference in trees.diff(fork, old).items()]
        if rewritten:  # A purge is also after what was added and deleted again.
            for commit in cache.for_tips(survivor).unreachable - cache.for_tips(old).unreachable:
                steps += [_Step(change.path, change.old, change.new) for change in cache.db.changes_in(commit)]
        for step in steps:
            there = trees.files(survivor).get(step.path)
            if there and there.oid == step.new:
                continue
            added, removed = _effect(cache, step)
            still_there = _items(cache, step.path, there.oid) if there else set()
            self.items[step.path] = sorted({*self.items.get(step.path, []), *_signed(added, removed & still_there)})

    def _overwritten(self, ref: str) -> list[str]:
        """The user's own last fetch of `ref`, and the tips that theirs replaced by force before kcpgit ever looked."""
        tracking = refs.tracking_ref(self.remote, ref)
        actions = (self.repo.ask("log", "--walk-reflogs", "--format=%gs", tracking, "--") or "").splitlines()
        forced = [number for number, action in enumerate(actions) if action.endswith("forced-update")]
        before = [f"{tracking}@{{{number + 1}}}" for number in forced[:_FORCED_UPDATES]]
        return list(filter(None, map(self.repo.resolve, [tracking, *before])))


def forget_everywhere(repo: Repo, path: str) -> None:
    """The user has asked for this file, so it may be published again."""
    for remote in files.load_json(_state_path(repo)):
        withdrawn = Withdrawn(repo, remote)
        if withdrawn.items.pop(path, None):
            withdrawn.save()


def _state_path(repo: Repo) -> str:
    return os.path.join(repo.checkout.state, "withdrawn.json")


def _step(path: str, old: Entry | None, new: Entry | None) -> _Step:
    return _Step(path, [old.oid] if old else [], new.oid if new else "")


def _items(cache: HistoryCache, path: str, blob: str) -> set[str]:
    return {WHOLE_FILE, *cache.wordings(path, blob)}


def _effect(cache: HistoryCache, step: _Step) -> tuple[set[str], set[str]]:
    """The items that it adds and removes. Deleting a file leaves the items in it untouched."""
    if not step.new:
        return set(), {WHOLE_FILE} if step.old else set()
    before = {item for blob in step.old for item in _items(cache, step.path, blob)}
    after = _items(cache, step.path, step.new)
    return after - before, before - after


def _ever_added(history: BranchHistory, path: str) -> set[str]:
    changes = history.changes(path)
    if not changes:
        return set()
    return {WHOLE_FILE}.union(*(history.cache.effect(change).added for change in changes))


def _signed(added: Iterable[str], removed: Iterable[str]) -> set[str]:
    return {*added, *(_REMOVAL + item for item in removed)}
