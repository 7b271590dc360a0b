"""Changing git's index and refs so that, after a crash, our locks can be told from anyone else's."""

import contextlib
import filecmp
import glob
import os
import shutil
import time
from collections.abc import Iterator, Sequence

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.git.repo import GitError, Repo, split_nul
from kcpgit.git.trees import Entry
from kcpgit.places import STORE

_PATIENCE = 1.0  # Seconds. An editor's `git status` holds the lock for less.
_ABANDONED = 24 * 3600


class LockedError(KcpgitError):
    """Someone else holds one of git's locks."""

    def __init__(self, lock: str) -> None:
        self.reason = f"git is locked ({lock})"
        super().__init__(f"Git is locked ({lock}); try again once the other git command has finished.")


class RaceError(KcpgitError):
    """The index, the branch or a file changed under us. Starting again is safe."""

    def __init__(self) -> None:
        super().__init__("The repository kept changing under kcpgit; try again in a moment.")


@contextlib.contextmanager
def writing(repo: Repo) -> Iterator[None]:
    """Be the only kcpgit that writes to this repository, and first clear what a killed one left."""
    with files.locked(os.path.join(repo.checkout.state, "write.lock")):
        _clear_index_lock(repo)
        _clear_ref_locks(repo)
        yield


class IndexCopy:
    """A private copy of git's index. The real one is locked only for the instant in which the copy replaces it."""

    def __init__(self, repo: Repo, folder: str) -> None:
        self.repo = repo
        self._real = os.path.join(repo.checkout.git_dir, "index")
        self._path = os.path.join(folder, "index")
        self.env = {"GIT_INDEX_FILE": self._path}
        with contextlib.suppress(FileNotFoundError):
            try:
                os.link(self._real, self._path)  # Git never writes an index in place.
            except OSError:
                shutil.copy2(self._real, self._path)
        self._original = _identity(self._path)

    def add(self, paths: Sequence[str]) -> dict[str, Entry | None]:
        """Stage files as `git add` would, and return what was staged."""
        listing = b"".join(os.fsencode(path) + b"\0" for path in paths)
        self.repo.run("update-index", "--add", "--remove", "--replace", "-z", "--stdin", stdin=listing, env=self.env)
        staged = {}
        for row in split_nul(
            self.repo.run("ls-files", "-sz", "--", *(paths if len(paths) < 50 else [STORE]), env=self.env)
        ):
            facts, _, path = row.partition("\t")
            staged[path] = Entry(*facts.split()[:2])
        return {path: staged.get(path) for path in paths}

    def install(self) -> None:
        if _identity(self._path) == self._original:
            return
        lock = self._real + ".lock"
        deadline = time.monotonic() + _PATIENCE
        while not self._take(lock):
            if time.monotonic() > deadline:
                raise LockedError(lock)
            time.sleep(0.02)
        try:
            if _identity(self._real) != self._original:
                raise RaceError
            os.replace(lock, self._real)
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
    deadline = time.monotonic() + _PATIENCE
    while os.path.exists(lock):
        if time.monotonic() > deadline:
            raise LockedError(lock)
        time.sleep(0.02)


def move_ref(repo: Repo, ref: str, new: str, old: str | None, reason: str) -> None:
    """Move `ref` if it is still at `old`. A note of the intent lets `writing` recognise the lock after a crash."""
    checkout = repo.checkout
    locks = [os.path.join(checkout.common_dir, ref + ".lock")]
    if ref == f"refs/heads/{repo.branch()}":
        locks.append(os.path.join(checkout.git_dir, "HEAD.lock"))
    note = "\n".join([new, *(lock for lock in locks if not os.path.exists(lock))])
    files.replace(_intent(repo), os.fsencode(note), private=True, durable=False)
    try:
        repo.run("update-ref", "-m", f"kcpgit: {reason}", ref, new, old or "")
    except GitError as error:
        if repo.resolve(ref) != old:
            raise RaceError from error
        held = [lock for lock in locks if os.path.exists(lock)]
        raise LockedError(held[0]) if held else error from None
    finally:
        os.unlink(_intent(repo))


def _intent(repo: Repo) -> str:
    return os.path.join(repo.checkout.state, "moving-ref")


def _identity(path: str) -> tuple[int, int, bytes] | None:
    """An index ends with its checksum."""
    try:
        with open(path, "rb") as file:
            found = os.fstat(file.fileno())
            file.seek(max(0, found.st_size - 32))
            return found.st_mtime_ns, found.st_size, file.read()
    except FileNotFoundError:
        return None


def _clear_index_lock(repo: Repo) -> None:
    lock = os.path.join(repo.checkout.git_dir, "index.lock")
    for folder in glob.glob(os.path.join(glob.escape(repo.scratch_folder), "*")):
        copy = os.path.join(folder, "index")
        with contextlib.suppress(FileNotFoundError):
            if os.path.exists(copy) and os.path.exists(lock) and filecmp.cmp(copy, lock):
                os.unlink(lock)
            if os.path.exists(copy) or time.time() - os.path.getmtime(folder) > _ABANDONED:
                shutil.rmtree(folder, ignore_errors=True)


def _clear_ref_locks(repo: Repo) -> None:
    try:
        with open(_intent(repo), "rb") as file:
            began = os.fstat(file.fileno()).st_mtime
            new, *locks = os.fsdecode(file.read()).split("\n")
    except FileNotFoundError:
        return
    # The killed run's git may be alive, and about to finish.
    time.sleep(min(_PATIENCE, max(0, began + _PATIENCE - time.time())) if any(map(os.path.exists, locks)) else 0)
    ours = False
    for lock in locks:
        with contextlib.suppress(FileNotFoundError):
            with open(lock, "rb") as file:
                content, made = file.read().strip(), os.fstat(file.fileno()).st_mtime
            ours = content == new.encode() or (not content and (ours or 0 <= made - began < 0.1))
            if ours:
                os.unlink(lock)
    os.unlink(_intent(repo))
