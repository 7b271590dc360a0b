"""Changing git's index and refs so that, after a crash, our locks can be told from anyone else's."""

import contextlib
import filecmp
import glob
import os
import shutil
import tempfile
import time
from collections.abc import Iterator, Sequence

from kcpgit import files
from kcpgit.git.outcomes import Cause, ObstacleError, RaceError
from kcpgit.git.ref_names import BACKUP_REF
from kcpgit.git.repo import GitError, Repo, join_nul
from kcpgit.git.trees import Changes
from kcpgit.memory import layout

_PATIENCE = 1.0
"""Seconds to wait for a lock. An editor's `git status` holds one for less."""
_POLL = 0.02
_ABANDONED = 24 * 3600
_CHECKSUM_BYTES = 32


@contextlib.contextmanager
def writing(repo: Repo) -> Iterator[None]:
    """Be the only kcpgit that writes to this repository, and first clear the locks that a killed one left."""
    with files.locked(os.path.join(repo.checkout.state, "write.lock")):
        _clear_index_lock(repo)
        _clear_ref_locks(repo)
        _clear_backup_lock(repo)
        yield


def writing_outside_git(repo: Repo) -> contextlib.AbstractContextManager[None]:
    """For writers that cannot write to .git. A sandbox that forbids that still allows the temporary folder."""
    name = layout.derived_id(repo.checkout.common_dir, os.path.expanduser("~"))
    return files.locked(os.path.join(tempfile.gettempdir(), f"kcpgit-{name}.lock"))


class IndexCopy:
    """A private copy of git's index. The real one is locked only for the instant in which the copy replaces it."""

    def __init__(self, repo: Repo, folder: str, *, empty: bool = False) -> None:
        self.repo = repo
        self._real = os.path.join(repo.checkout.git_dir, "index")
        self._path = os.path.join(folder, "index")
        self.env = {"GIT_INDEX_FILE": self._path}
        if not empty and os.path.exists(self._real):
            try:
                os.link(self._real, self._path)  # Git never writes an index in place.
            except OSError:
                shutil.copy2(self._real, self._path)
        self._original = _identity(self._path)

    def add(self, paths: Sequence[str]) -> None:
        """Stage files as they are on disk, whether or not git is told to ignore them."""
        if paths:
            options = ("--add", "--remove", "--replace", "-z", "--stdin")
            self.repo.run("update-index", *options, stdin=join_nul(paths), env=self.env)

    def set(self, changes: Changes) -> None:
        """Stage these entries, whatever is on disk."""
        if removed := [path for path, entry in changes.items() if entry is None]:
            self.repo.run("update-index", "--force-remove", "-z", "--stdin", stdin=join_nul(removed), env=self.env)
        if rows := [f"{entry.mode} {entry.oid}\t{path}" for path, entry in changes.items() if entry]:
            self.repo.run("update-index", "-z", "--index-info", stdin=join_nul(rows), env=self.env)

    def install(self) -> None:
        if _identity(self._path) == self._original:
            return
        lock = self._real + ".lock"
        wait_for_index(self.repo)
        if not self._take(lock):
            raise RaceError
        try:
            if _identity(self._real) != self._original:
                raise RaceError
            files.move_over(lock, self._real)
        except BaseException:
            os.unlink(lock)
            raise

    def _take(self, lock: str) -> bool:
        try:
            os.link(self._path, lock)
        except FileExistsError:
            return False
        except OSError:  # A file system without hard links.
            try:
                open(lock, "xb").close()
            except FileExistsError:
                return False
            shutil.copyfile(self._path, lock)
        return True


def wait_for_index(repo: Repo) -> None:
    lock = os.path.join(repo.checkout.git_dir, "index.lock")
    if not _goes_away(lock):
        raise ObstacleError(Cause.LOCKED, lock)


def move_branch(repo: Repo, branch: str, new: str, old: str | None, reason: str) -> None:
    """Move the branch if it is still at `old`. A note of that lets `writing` recognise git's locks after a crash."""
    ref = f"refs/heads/{branch}"
    locks = [os.path.join(repo.checkout.common_dir, ref + ".lock"), os.path.join(repo.checkout.git_dir, "HEAD.lock")]
    free = [lock for lock in locks if not os.path.exists(lock)]
    files.replace(_note_path(repo), os.fsencode("\n".join([new, *free])), private=True, durable=False)
    try:
        repo.run("update-ref", "-m", f"kcpgit: {reason}", ref, new, old or "")
    except GitError as error:
        if repo.resolve(ref) != old:
            raise RaceError from error
        if held := [lock for lock in locks if os.path.exists(lock)]:
            raise ObstacleError(Cause.LOCKED, held[0]) from None
        raise
    finally:
        os.unlink(_note_path(repo))


def _note_path(repo: Repo) -> str:
    return os.path.join(repo.checkout.state, "moving-ref")


def _goes_away(lock: str) -> bool:
    deadline = time.monotonic() + _PATIENCE
    while os.path.exists(lock):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL)
    return True


def _identity(path: str) -> tuple[int, int, bytes] | None:
    """An index ends with its checksum."""
    try:
        with open(path, "rb") as file:
            found = os.fstat(file.fileno())
            file.seek(max(0, found.st_size - _CHECKSUM_BYTES))
            return found.st_mtime_ns, found.st_size, file.read()
    except FileNotFoundError:
        return None


def _clear_index_lock(repo: Repo) -> None:
    """Our lock on the index is the same bytes as a copy in our scratch folder."""
    lock = os.path.join(repo.checkout.git_dir, "index.lock")
    for folder in glob.glob(os.path.join(glob.escape(repo.scratch_folder), "*")):
        copy = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            if os.path.exists(copy) and os.path.exists(lock) and filecmp.cmp(copy, lock):
                os.unlink(lock)
            if os.path.exists(copy) or time.time() - os.path.getmtime(folder) > _ABANDONED:
                shutil.rmtree(folder, ignore_errors=True)


def _clear_ref_locks(repo: Repo) -> None:
    """Our lock on a branch holds the commit in the note. The one on HEAD is empty, and was made along with it."""
    try:
        with open(_note_path(repo), "rb") as file:
            began = os.fstat(file.fileno()).st_mtime
            new, *locks = os.fsdecode(file.read()).split("\n")
    except FileNotFoundError:
        return
    is_ours = False
    for lock in locks:
        if _goes_away(lock):  # The killed run's git may have been alive, and about to finish.
            continue
        with contextlib.suppress(FileNotFoundError):
            with open(lock, "rb") as file:
                content = file.read().strip()
                made_just_after = 0 <= os.fstat(file.fileno()).st_mtime - began < 0.1
            is_ours = content == new.encode() or (not content and (is_ours or made_just_after))
            if is_ours:
                os.unlink(lock)
    os.unlink(_note_path(repo))


def _clear_backup_lock(repo: Repo) -> None:
    """Only kcpgit moves that ref, and only under the write lock."""
    lock = os.path.join(repo.checkout.common_dir, BACKUP_REF + ".lock")
    if not _goes_away(lock):
        os.unlink(lock)
