"""Bringing the code index up to HEAD: first the tree, then the commits from the newest back."""

import contextlib
import itertools
import posixpath
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from kcpgit.errors import KcpgitError
from kcpgit.git.code_changes import CodeCommit, CodeReader, FileChange
from kcpgit.git.repo import GitError
from kcpgit.memory import dates
from kcpgit.places import STORE
from kcpgit.progress import Progress
from kcpgit.staleness import allowance, mentions, words
from kcpgit.staleness.allowance import Allowance
from kcpgit.staleness.code_index import PARTLY_READ, READ, UNREAD, CodeIndex

_COMMITS_LISTED_AT_ONCE = 1000
_COMMITS_READ_AT_ONCE = 100
_FILES_READ_AT_ONCE = 5000
_MOST_WORDS_HELD = 400_000
_DAY = 86400
_UNKNOWN_TIME = 0
_IMPORT = re.compile(r"\bimport from .*\)$")
_OWN_DATE = re.compile(r"(?m)^(?:created|updated): *['\"]?([\d:TZ-]+)")


class Indexer:
    def __init__(self, index: CodeIndex, reader: CodeReader, allowed: Allowance, progress: Progress) -> None:
        self._index = index
        self._db = index.db
        self._reader = reader
        self._allowed = allowed
        self._progress = progress

    def move_to(self, head: str, depth: object) -> None:
        """Count HEAD's words and paths, and list its commits. It is all or nothing.

        `depth` changes when a shallow clone gets more of its history, or less.
        """
        with self._transaction():
            if self._index.fact("depth") != str(depth):
                self._clear()
            old = self._index.fact("head")
            try:
                self._move(old, head)
            except GitError:
                if old is None:
                    raise
                self._clear()  # The old commit was rewritten, and git has dropped it.
                self._move(None, head)
            self._index.set_fact("depth", str(depth))

    def read_commits(self, progress: str) -> None:
        """Read the commits that have got this far. What was read is kept even if the allowance runs out."""
        rows = self._db.execute(
            "select number, id, time, subject from commits where progress = ? and in_head order by number desc",
            (progress,),
        ).fetchall()
        shown = iter(self._progress(rows, len(rows), "Reading commits"))
        while batch := list(itertools.islice(shown, _COMMITS_READ_AT_ONCE)):
            self._allowed.spend(allowance.COMMIT * len(batch))
            with self._transaction():
                self._read_batch({id: (number, CodeCommit(id, time, subject)) for number, id, time, subject in batch})

    @contextlib.contextmanager
    def _transaction(self) -> Iterator[None]:
        self._db.execute("begin immediate")
        with self._db:
            yield

    def _clear(self) -> None:
        for (table,) in self._db.execute("select name from sqlite_master where type = 'table'").fetchall():
            self._db.execute(f"delete from {table}")

    # The tree

    def _move(self, old: str | None, head: str) -> None:
        if old == head:
            return
        changes = []
        for change in self._reader.tree_changes(old, head):
            self._allowed.spend(allowance.FILE)
            changes.append(change)
        self._count_paths(changes)
        self._count_words([change for change in changes if words.is_code(change.new_path or change.old_path)])
        if old is None:
            self._add_commits(self._commits_worth_reading(head))
        else:
            left, gained = self._reader.commits_between(old, head)
            self._db.executemany("update commits set in_head = 0 where id = ?", [(commit.id,) for commit in left])
            self._add_commits(gained)
        self._index.set_fact("head", head)

    def _count_paths(self, changes: list[FileChange]) -> None:
        counts: Counter[str] = Counter()
        for change in changes:
            counts.subtract(_with_folders(change.old_path))
            counts.update(_with_folders(change.new_path))
        self._db.executemany(
            "insert into paths values (?, ?, ?) on conflict do update set files = files + excluded.files",
            ((path, posixpath.basename(path), count) for path, count in counts.items() if count),
        )

    def _count_words(self, changes: list[FileChange]) -> None:
        lacking = {path for (path,) in self._db.execute("select path from lacking")}
        counts: Counter[bytes] = Counter()
        for change, old, new in self._progress(self._both_sides(changes), len(changes), "Reading the code"):
            path = change.new_path or change.old_path
            if path in lacking:
                self._db.execute("delete from lacking where path = ?", (path,))
            elif old:
                counts.subtract(words.words_in(path, old))
            if new is None:
                self._db.execute("insert into lacking values (?)", (path,))
            else:
                counts.update(words.words_in(path, new))
            if len(counts) > _MOST_WORDS_HELD:
                self._save_counts(counts)
                counts.clear()
        self._save_counts(counts)

    def _save_counts(self, counts: Counter[bytes]) -> None:
        self._db.executemany(
            "insert into words values (?, ?) on conflict do update set files = files + excluded.files",
            ((word, counts[word]) for word in sorted(counts) if counts[word] and words.is_worth_indexing(word)),
        )

    def _both_sides(self, changes: Sequence[FileChange]) -> Iterator[tuple[FileChange, bytes | None, bytes | None]]:
        """Each change with its old and new contents: empty where there is no file, None where this clone lacks it."""
        for start in range(0, len(changes), _FILES_READ_AT_ONCE):
            some = changes[start : start + _FILES_READ_AT_ONCE]
            blobs = [blob for change in some for blob in (change.old_blob, change.new_blob) if blob]
            contents = self._reader.contents(blobs, words.LARGEST_FILE)
            for change in some:
                old = next(contents) if change.old_blob else b""
                new = next(contents) if change.new_blob else b""
                self._allowed.spend(len(old or b"") + len(new or b""))
                yield change, old, new

    # The commits

    def _commits_worth_reading(self, head: str) -> list[CodeCommit]:
        """Those since the store began, and a thousand more: imported notes are older than the store."""
        commits: list[CodeCommit] = []
        while True:
            some = self._reader.newest_commits(head, len(commits), _COMMITS_LISTED_AT_ONCE)
            commits += some
            if len(some) < _COMMITS_LISTED_AT_ONCE or not self._reader.any_has_a_store(some):
                return commits
            self._allowed.spend(allowance.COMMIT * len(some))

    def _add_commits(self, newest_first: list[CodeCommit]) -> None:
        self._db.executemany(
            """insert into commits(id, time, subject, in_head, progress) values (?, ?, ?, 1, ?)
            on conflict do update set in_head = 1""",
            [(*commit, UNREAD) for commit in reversed(newest_first)],
        )

    def _read_batch(self, commits: dict[str, tuple[int, CodeCommit]]) -> None:
        changes, lacking = self._changes_of(list(commits))
        edits = []
        for id, changed in changes.items():
            self._allowed.spend(allowance.FILE * len(changed) // 4)
            self._record_paths(commits[id][0], changed, renames_are_known=id not in lacking)
            if any(_is_project_code(change.new_path or change.old_path) for change in changed):
                self._db.execute("update commits set changes_code = 1 where id = ?", (id,))
            edits += [(id, change) for change in changed if _tells_something(change)]
        contents = self._both_sides([change for _, change in edits])
        for (id, _), (change, old, new) in zip(edits, contents, strict=True):
            number, commit = commits[id]
            if _is_note(change.new_path) and new:
                self._record_lines(number, commit, old or b"", new)
            if old is None or new is None:
                lacking.add(id)
            elif not _is_note(change.new_path):
                self._record_words(number, change.old_path, words.words_taken_out(change.old_path, old, new))
        self._db.executemany(
            "update commits set progress = ? where id = ?",
            [(PARTLY_READ if id in lacking else READ, id) for id in commits],
        )

    def _changes_of(self, commits: list[str]) -> tuple[dict[str, list[FileChange]], set[str]]:
        """What each commit changed, and the commits of which a partial clone can tell only some of that."""
        changes: dict[str, list[FileChange]] = {}
        with contextlib.suppress(GitError):
            changes.update(self._reader.commit_changes(commits, exact_renames=False))
        lacking = [commit for commit in commits if commit not in changes]
        if lacking:
            with contextlib.suppress(GitError):
                changes.update(self._reader.commit_changes(lacking, exact_renames=True))
        return changes, set(lacking)

    def _record_paths(self, number: int, changes: list[FileChange], *, renames_are_known: bool) -> None:
        changes = [change for change in changes if not change.old_path.startswith(f"{STORE}/")]
        successors = _successors(change.new_path for change in changes if not change.old_path)
        new_paths: dict[str, str] = {}
        for old_path, new_path, _, _ in changes:
            if not old_path or old_path == new_path:
                continue
            stem = posixpath.splitext(old_path)[0]
            new_path = new_path or successors.get(stem) or successors.get(posixpath.basename(old_path), "")
            if not new_path and successors and not renames_are_known:
                continue
            for path in _with_folders(old_path):
                new_paths[path] = new_paths.get(path) or _new_place(path, old_path, new_path)
        self._db.executemany(
            "insert or replace into removed_paths values (?, ?, ?, ?)",
            [(posixpath.basename(path), path, number, new_path) for path, new_path in new_paths.items()],
        )

    def _record_words(self, number: int, path: str, removed: dict[bytes, bool]) -> None:
        self._db.executemany(
            "insert or ignore into removed_words values (?, ?, ?, ?)",
            [(word, number, path, was_defined) for word, was_defined in removed.items()],
        )

    def _record_lines(self, number: int, commit: CodeCommit, old: bytes, new: bytes) -> None:
        time = commit.time if old else _time_of_new_note(commit, new)
        added = set(new.splitlines()) - set(old.splitlines())
        keys = {mentions.line_key(line.decode("utf-8", "replace")) for line in added}
        self._db.executemany(
            "insert or ignore into written_lines values (?, ?, ?)", [(key, number, time) for key in keys if key]
        )


def _with_folders(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _is_note(path: str) -> bool:
    """Any markdown, since memories are often copied or imported from elsewhere in the repository."""
    return path.lower().endswith((".md", ".mdc", ".markdown"))


def _tells_something(change: FileChange) -> bool:
    """Whether it can have written a line of a note, or taken a word out of the code."""
    if change.old_blob == change.new_blob:
        return False
    if _is_note(change.new_path):
        return True
    return bool(change.old_blob) and _is_project_code(change.old_path)


def _is_project_code(path: str) -> bool:
    return words.is_code(path) and not path.startswith(f"{STORE}/")


def _successors(added: Iterable[str]) -> dict[str, str]:
    """Git sees no rename in a file that was also rewritten. Its new name often shows it all the same.

    The keys are what a deleted file may share with its successor: its name (it moved), or its path less the
    extension (`api.js` became `api.ts`, or was split into `api/`).
    """
    successors = {}
    for path in added:
        successors[posixpath.basename(path)] = path
        successors[posixpath.splitext(path)[0]] = path
        successors[posixpath.dirname(path)] = posixpath.dirname(path)
    return successors


def _new_place(path: str, old_file: str, new_file: str) -> str:
    """Where `path` went, which is the file that moved or a folder above it."""
    below = old_file.removeprefix(path)
    if new_file.endswith(below):
        return new_file.removesuffix(below)
    return posixpath.dirname(new_file) or new_file


def _time_of_new_note(commit: CodeCommit, note: bytes) -> int:
    """A note may say that it is older than its commit. An import dates one by its file, which may be a fresh copy."""
    time = min(commit.time, _own_date(note) or commit.time)
    if _IMPORT.search(commit.subject) and commit.time - time < _DAY:
        return _UNKNOWN_TIME
    return time


def _own_date(note: bytes) -> int | None:
    """The latest date in a note's frontmatter."""
    times = []
    for date in _OWN_DATE.findall(note[:4000].decode("utf-8", "replace")):
        with contextlib.suppress(KcpgitError):
            times.append(dates.to_unix(dates.parse_date(date)))
    return max(times, default=None)
