"""The store's history: every known commit, and the commits behind some tips."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from typing import NamedTuple

from kcpgit.cache import stamp_of
from kcpgit.git import messages, records
from kcpgit.git.history_db import Change, HistoryDatabase
from kcpgit.git.item_state import ItemState, mark_key
from kcpgit.git.log_reader import LoggedCommit, read_commit, read_log
from kcpgit.git.moves import find_moves
from kcpgit.git.ref_names import FETCHED_SPACES
from kcpgit.git.repo import Repo, join_lines
from kcpgit.git.trees import Files, Trees
from kcpgit.memory import items, layout
from kcpgit.places import STORE

_RECENT_HEADS = 300
_FEW_TIPS = 4

Wordings = Mapping[str, str]
"""Items, each with the hash of its words alone."""


class Effect(NamedTuple):
    """What a change did to a file's items. Deleting the file leaves them untouched."""

    added: Wordings
    removed: Wordings
    carried: list[str]
    """The wordings among those that both versions hold: such an item was only rewrapped, re-marked or moved."""
    repeated: list[str]
    """The wordings that stand in several places of the new version."""


class HistoryCache:
    """Use it in a `with` block, for the length of one operation and in one thread."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.db = HistoryDatabase(repo.checkout)
        self.wordings = cache(self._wordings)
        self.wordings_of_text = lru_cache(maxsize=16)(items.wordings)
        self.effect = cache(self._effect)
        self.files_at = cache(self._files_at)
        self.moves = cache(self._moves)
        self.changes_to = cache(self.db.changes_to)
        self.marks = cache(self.db.marks)
        self.names_of = cache(self._names_of)
        self.everything: BranchHistory = _AllKnown(self, frozenset())
        self._histories: dict[frozenset[str], BranchHistory] = {}
        self._loaded: set[str] = set()
        self._has_everything = False

    def __enter__(self) -> "HistoryCache":
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        self.db.close(error)

    def load(self, *tips: str | None) -> None:
        """Read the commits behind `tips` that are not known yet."""
        wanted = {tip for tip in tips if tip} - self._loaded
        if not wanted:
            return
        with self.db.transaction():
            known = self._known_tips()
            if new := [tip for tip in sorted(wanted) if tip not in known and not self.db.has_commit(tip)]:
                self._read_commits(new, known)
        self._loaded |= wanted
        for answers in (self.changes_to, self.marks, self.names_of):
            answers.cache_clear()

    def load_trailers(self, commit: str) -> None:
        """Of a loaded commit that may have left the store as it was, in which case `load` passed over it."""
        logged = read_commit(self.repo, commit)
        with self.db.transaction():
            self._insert(logged)

    def load_everything(self) -> None:
        """Also read every branch, fetched or local, and where HEAD has lately been."""
        if not self._has_everything:
            refs = self.repo.refs("refs/heads", *FETCHED_SPACES)
            visited = self.repo.ask("rev-list", "--walk-reflogs", f"--max-count={_RECENT_HEADS}", "HEAD", "--") or ""
            self.load(*refs.values(), *visited.split())
            self._has_everything = True

    def for_tips(self, *tips: str | None) -> "BranchHistory":
        """The history behind commits that were loaded, or behind their ancestors."""
        key = frozenset(tip for tip in tips if tip)
        if key not in self._histories:
            self._histories[key] = BranchHistory(self, key)
        return self._histories[key]

    def unreachable_from(self, tips: Collection[str]) -> set[str]:
        if 1 < len(tips) <= _FEW_TIPS:  # A merge asks about each of its sides as well.
            return set.intersection(*(self.for_tips(tip).unreachable for tip in tips))
        revisions = [*(self.db.note("tips") or []), *(f"^{tip}" for tip in tips)]
        return set(self.repo.run("rev-list", "--stdin", stdin=join_lines(revisions)).split())

    def _known_tips(self) -> list[str]:
        """Deepening a shallow clone changes what its commits did, and `git gc` can remove them."""
        known: list[str] = self.db.note("tips") or []
        shallow = repr(stamp_of(f"{self.repo.checkout.common_dir}/shallow"))
        if self.db.note("shallow") == shallow and (self._loaded or all(self.repo.lookup(known))):
            return known
        self.db.clear()
        self.db.save_note("shallow", shallow)
        self.db.save_note("tips", [])
        return []

    def _read_commits(self, new: list[str], known: list[str]) -> None:
        revisions = [*new, *(f"^{tip}" for tip in known)]
        rows = self.repo.run("rev-list", "--parents", "--stdin", stdin=join_lines(revisions)).splitlines()
        if not rows:
            return
        for logged in read_log(self.repo, revisions, [STORE]):
            self._insert(logged)
        commits = {row.partition(" ")[0] for row in rows}
        parents = {parent for row in rows for parent in row.split()[1:]}
        tips = known + [tip for tip in new if tip in commits]
        self.db.save_note("tips", [tip for tip in tips if tip not in parents])

    def _insert(self, logged: LoggedCommit) -> None:
        marks = list(messages.marks_in(logged.message).items())
        seen = messages.merged_in(logged.message)
        for record, state in self._records_in(logged):
            marks += [(mark_key(record.id, item), state) for item in record.items]
            seen += record.versions
        self.db.insert(logged, messages.kind_of(logged.message, len(logged.parents)), marks, seen)

    def _records_in(self, logged: LoggedCommit) -> Iterator[tuple[records.Record, ItemState]]:
        """Adding a record marks its item. Taking a deletion's record away, as `git revert` does, restores the item."""
        for file in logged.files:
            if not (file.is_memory and records.is_record(file.path)):
                continue
            record = records.parse(self.repo.read(file.new or file.old[0]))
            if record and file.new:
                yield record, record.state
            elif record and record.state.is_deleted:
                yield record, record.state.restored()

    def _files_at(self, commit: str, paths: frozenset[str]) -> Files:
        found = Trees(self.repo).some_files(commit, sorted(paths))
        return {path: found[path] for path in paths if path in found}

    def _wordings(self, path: str, blob: str) -> Wordings:
        return self.wordings_of_text(path, self.repo.read(blob))

    def _effect(self, change: Change) -> Effect:
        if not change.new:
            return Effect({}, {}, [], [])
        old = change.old or self._blobs_before_move(change)
        beside = [] if change.old else self._blobs_moved_beside(change)
        name = " ".join([change.path.rpartition(".")[2], *old, change.new, *(f"+{blob}" for blob in beside)])
        name = name.encode("utf-8", "replace").decode()
        if saved := self.db.note(name):
            return Effect(*saved)
        before = {item: words for blob in old for item, words in self.wordings(change.path, blob).items()}
        after = self.wordings(change.path, change.new)
        added = {item: words for item, words in after.items() if item not in before}
        kept = set(after).union(*(self.wordings(change.path, blob) for blob in beside))
        removed = {item: words for item, words in before.items() if item not in kept}
        carried = {*added.values(), *removed.values()} & set(before.values()) & set(after.values())
        repeated = items.repeated_wordings(change.path, self.repo.read(change.new))
        effect = Effect(added, removed, sorted(carried), repeated)
        self.db.save_note(name, effect)
        return effect

    def _blobs_before_move(self, change: Change) -> tuple[str, ...]:
        source = self.moves(change.commit).get(change.path)
        if source is None:
            return ()
        return next(other.old for other in self.changes_to(source) if other.commit == change.commit)

    def _blobs_moved_beside(self, change: Change) -> list[str]:
        """A merge of two renames can turn one file into two. What either of them holds was not taken out."""
        moves = self.moves(change.commit)
        source = moves.get(change.path)
        others = [path for path in moves if moves[path] == source and path != change.path]
        return [other.new for path in others for other in self.changes_to(path) if other.commit == change.commit]

    def _moves(self, commit: str) -> dict[str, str]:
        """For each file that the commit moved, where it was before."""
        changes = [change for change in self.db.changes_in(commit) if not records.is_record(change.path)]
        deleted = {change.path: self.repo.read(change.old[0]) for change in changes if change.old and not change.new}
        if not deleted:
            return {}
        added = {change.path: self.repo.read(change.new) for change in changes if change.new and not change.old}
        return find_moves(deleted, added)

    def _names_of(self, path: str) -> frozenset[str]:
        """`path`, and the earlier names of its file. Any known commit may tell, since a squash forgets renames."""
        names = {path}
        unread = [path]
        while unread:
            name = unread.pop()
            additions = [change for change in self.changes_to(name) if not change.old]
            found = {self.moves(change.commit).get(name, name) for change in additions}
            found.update(self._copies_in_other_folders(name))
            unread += found - names
            names |= found
        return frozenset(names)

    def later_names(self, path: str) -> set[str]:
        """Where any known commit moved the file, and where it went from there."""
        names: set[str] = set()
        unread = [path]
        while unread:
            name = unread.pop()
            removals = [self.moves(change.commit) for change in self.changes_to(name) if not change.new]
            found = {target for moves in removals for target, source in moves.items() if source == name}
            unread += found - names
            names |= found
        return names

    def _copies_in_other_folders(self, path: str) -> set[str]:
        """When a folder was renamed, git's merges put a new file into the new one, and no commit shows that move."""
        if layout.kind_of(path) != "memory":
            return set()
        others = {change.path: change.new for change in self.db.changes_to_namesakes(path) if change.new}
        versions = self.everything.versions(path) if others else []
        id = records.written_id(path, self.repo.read(versions[-1])) if versions else ""
        return {other for other, blob in others.items() if id and records.written_id(other, self.repo.read(blob)) == id}


class BranchHistory:
    """The commits behind some tips. `commit in history` tells whether a known commit is one of them."""

    def __init__(self, cache: HistoryCache, tips: frozenset[str]) -> None:
        self.cache = cache
        self.tips = tips
        self._unreachable: set[str] = set()
        self._last_seq = -1

    def __contains__(self, commit: str) -> bool:
        return commit not in self.unreachable

    @property
    def unreachable(self) -> set[str]:
        """The known commits that it lacks."""
        if self._last_seq != self.cache.db.last_seq:
            self._unreachable = self.cache.unreachable_from(self.tips)
            self._last_seq = self.cache.db.last_seq
        return self._unreachable

    def changes(self, path: str) -> list[Change]:
        """Oldest first."""
        return [change for change in self.cache.changes_to(path) if change.commit in self]

    def changes_across_renames(self, names: Iterable[str]) -> list[Change]:
        """The changes to a file under all these names, oldest first."""
        return sorted(change for name in names for change in self.changes(name))

    def has_file(self, path: str) -> bool:
        """Whether its last change left it there."""
        return any(change.new for change in self.changes(path)[-1:])

    def versions(self, path: str) -> list[str]:
        """The blobs that the file has had, oldest first."""
        return [change.new for change in self.changes(path) if change.new]


class _AllKnown(BranchHistory):
    @property
    def unreachable(self) -> set[str]:
        return set()
