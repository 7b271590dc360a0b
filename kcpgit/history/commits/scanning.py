"""Keeping the commit index in step with the checked-out branch. Each commit is read once."""

import contextlib
import os
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit import background, cache, files
from kcpgit.errors import KcpgitError
from kcpgit.git import code_history, refs
from kcpgit.git.repo import GitError, Repo
from kcpgit.history.commits import database, messages, reading
from kcpgit.history.commits.database import CommitIndex, DamagedCommitIndexError
from kcpgit.history.commits.reading import CommitRecord
from kcpgit.history.index.database import spaced
from kcpgit.places import Checkout
from kcpgit.progress import Progress, silent
from kcpgit.settings import Settings

_COMMITS_IN_A_QUICK_SCAN = 300
_SECONDS_FOR_A_QUICK_STEP = 1.0


class _State(NamedTuple):
    tips: str
    """The commits whose ancestors are `in_history`, with spaces between them."""
    shallow: str
    """The stamp of the file in which a shallow clone lists where its history ends."""
    is_complete: bool


class _TooMuchToScanError(KcpgitError):
    """For a quick scan."""


def scan(checkout: Checkout, settings: Settings, *, rebuild: bool = False, progress: Progress = silent) -> int:
    """Bring the index up to date, and return how many commits that added to what can be found."""
    if rebuild:
        with _locked(checkout, timeout=3600):
            database.remove(checkout)
    try:
        return _Scan(checkout, settings, progress=progress).run()
    except DamagedCommitIndexError:
        return _Scan(checkout, settings, progress=progress).run()


@contextlib.contextmanager
def current(checkout: Checkout, settings: Settings, progress: Progress = silent) -> Iterator[CommitIndex]:
    """The index, once it is up to date."""
    scan(checkout, settings, progress=progress)
    with database.opened(checkout) as index:
        yield index


def catch_up(checkout: Checkout, settings: Settings) -> bool:
    """For a caller that must not wait: scan if that is quick, or else in the background. Says if it is up to date."""
    try:
        _Scan(checkout, settings, is_quick=True).run()
    except (_TooMuchToScanError, DamagedCommitIndexError, GitError):
        if settings["history.auto_scan"]:
            background.start("kcpgit", "scan", cwd=checkout.root)
        return False
    except (KcpgitError, OSError):  # Another scan is at work, or nothing can be written.
        return False
    return True


class _Scan:
    def __init__(
        self, checkout: Checkout, settings: Settings, *, is_quick: bool = False, progress: Progress = silent
    ) -> None:
        self.checkout = checkout
        self.repo = Repo(checkout)
        self.settings = settings
        self.is_quick = is_quick
        self.progress = progress
        self.git_timeout = _SECONDS_FOR_A_QUICK_STEP if is_quick else None
        self.lock_timeout = 0.1 if is_quick else 3600
        self.shallow = cache.stamp_of(os.path.join(checkout.common_dir, "shallow"))

    def run(self) -> int:
        wanted = _State(" ".join(self._tips()), str(self.shallow), is_complete=True)
        with database.opened(self.checkout, self.lock_timeout) as index:
            if _state(index) == wanted:
                return 0
        with _locked(self.checkout, self.lock_timeout), database.opened(self.checkout, self.lock_timeout) as index:
            unread = self._mark_history(index, wanted)
            if self.is_quick and len(unread) > _COMMITS_IN_A_QUICK_SCAN:
                raise _TooMuchToScanError
            _save_state(index, wanted._replace(is_complete=False))
            added = self._add_all(index, unread)
            _save_state(index, wanted)
            return added

    def _tips(self) -> list[str]:
        """HEAD; or under `sync.review`, the newest commits that it shares with the default branch."""
        head = self.repo.head()
        if head is None:
            return []
        if not self.settings["sync.review"]:
            return [head]
        try:
            return self.repo.run("merge-base", "--all", head, refs.default_tip(self.repo, self.settings)).split()
        except KcpgitError:  # There is no default branch, or it has nothing in common with this one.
            return []

    def _mark_history(self, index: CommitIndex, wanted: _State) -> list[str]:
        """Set `in_history` of the commits that the index has, and return those that it lacks."""
        last = _state(index)
        if last and last.shallow != wanted.shallow:  # The commits at which the history ended were stored without files.
            index.clear()
        gone, gained = self._difference(last, wanted)
        if gone is None:
            index.connection.execute("UPDATE commits SET in_history = FALSE")
        for commit in gone or ():
            index.connection.execute("UPDATE commits SET in_history = FALSE WHERE id = ?", (commit,))
        mark = "UPDATE commits SET in_history = TRUE WHERE id = ?"
        return [commit for commit in gained if not index.connection.execute(mark, (commit,)).rowcount]

    def _difference(self, last: _State | None, wanted: _State) -> tuple[list[str] | None, list[str]]:
        """The commits that have left the history, or None for all; and those that have joined it."""
        tips = wanted.tips.split()
        if last and last.is_complete and last.shallow == wanted.shallow:
            with contextlib.suppress(GitError):  # Git may have pruned the old tips.
                gone = code_history.reachable(self.repo, last.tips.split(), tips, self.git_timeout)
                return gone, code_history.reachable(self.repo, tips, last.tips.split(), self.git_timeout)
        if self.is_quick and code_history.has_more_than(self.repo, tips, _COMMITS_IN_A_QUICK_SCAN):
            raise _TooMuchToScanError
        return None, code_history.reachable(self.repo, tips)

    def _add_all(self, index: CommitIndex, unread: list[str]) -> int:
        """Each batch is committed, so a scan that is killed goes on from where it was."""

        def added() -> Iterator[CommitRecord]:
            for batch in reading.batches(self.repo, unread[::-1]):
                _add(index, batch)
                yield from batch

        return sum(not record.noise for record in self.progress(added(), len(unread), "Reading commits"))


def _add(index: CommitIndex, batch: list[CommitRecord]) -> None:
    highest = index.column("SELECT coalesce(max(number), 0) FROM commits")[0]
    commits, changes, reverts, words = [], [], [], []
    for number, (id, time, file_count, changed, noise, author, subject, body) in enumerate(batch, highest + 1):
        commits.append((number, id, time, noise, file_count, author, subject, body))
        changes += [(path, number, old_path) for path, old_path in changed]
        reverts += [(target, number) for target in messages.revert_targets(subject, body)]
        if not noise:
            words.append((number, spaced(subject), spaced(body)))
    with index.connection as connection:
        connection.executemany("INSERT INTO commits VALUES (?, ?, TRUE, ?, ?, ?, ?, ?, ?)", commits)
        connection.executemany("INSERT OR IGNORE INTO changes VALUES (?, ?, ?, NULL)", changes)
        connection.executemany("INSERT INTO reverts VALUES (?, ?)", reverts)
        connection.executemany("INSERT INTO words (rowid, subject, body) VALUES (?, ?, ?)", words)


def _state(index: CommitIndex) -> _State | None:
    rows = index.rows("SELECT tips, shallow, is_complete FROM state")
    return _State(*rows[0]) if rows else None


def _save_state(index: CommitIndex, state: _State) -> None:
    index.connection.execute("DELETE FROM state")
    index.connection.execute("INSERT INTO state VALUES (?, ?, ?)", state)
    index.connection.commit()


def _locked(checkout: Checkout, timeout: float) -> contextlib.AbstractContextManager[None]:
    return files.locked(f"{database.path_of(checkout)}.lock", timeout)
