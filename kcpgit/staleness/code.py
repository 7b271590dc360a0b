"""The project's code as one read sees it: the index, made current if that is quick, and questions for git."""

import contextlib
import json
import os
import sqlite3
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from kcpgit import cache
from kcpgit.git.repo import Repo
from kcpgit.places import Checkout, os_path
from kcpgit.progress import Progress, silent
from kcpgit.staleness import allowance, words
from kcpgit.staleness.allowance import Allowance, AllowanceSpentError
from kcpgit.staleness.code_index import PARTLY_READ, UNREAD, CodeIndex

if TYPE_CHECKING:
    from kcpgit.git.code_changes import CodeReader

_MILLISECONDS_FOR_THE_LOCK = {allowance.HURRIED: 0, allowance.PATIENT: 1000, allowance.UNLIMITED: 3_600_000}


def head_stamps(checkout: Checkout) -> str:
    """It changes whenever HEAD names another commit."""
    shared = (f"refs/heads/{checkout.branch}", "packed-refs", "reftable", "shallow")
    paths = [os.path.join(checkout.git_dir, name) for name in ("HEAD", "reftable")]
    paths += [os.path.join(checkout.common_dir, name) for name in shared]
    return json.dumps([cache.stamp_of(path) for path in paths])


class Code:
    def __init__(self, repo: Repo, index: CodeIndex, patience: float, *, may_fetch: bool = False) -> None:
        """`patience` is one of the sizes in `allowance`."""
        self.index = index
        self.root = repo.checkout.root
        self.head = ""
        """The commit that the index describes; empty if that is not HEAD, and nothing can be judged."""
        self.is_behind = False
        """Whether there is work left for a background job."""
        self._repo = repo
        self._may_fetch = may_fetch
        self._allowed = Allowance(patience)

    @cached_property
    def git(self) -> "CodeReader":
        from kcpgit.git.code_changes import CodeReader  # A read runs no git until HEAD has moved.

        return CodeReader(self._repo, may_fetch=self._may_fetch)

    def catch_up(self, progress: Progress = silent) -> None:
        stamps = head_stamps(self._repo.checkout)
        self.index.db.execute(f"pragma busy_timeout = {_MILLISECONDS_FOR_THE_LOCK[self._allowed.size]}")
        if self.index.fact("read up to") == stamps and not self._has_more_to_fetch():
            self.head = self.index.fact("head")
            return
        head = self._repo.head()
        if head is None:
            return
        try:
            self._index_up_to(head, progress)
            self.index.set_fact("read up to", stamps)
        except AllowanceSpentError:
            self.is_behind = True
            self._note("too much", [head, self._allowed.size])
        except sqlite3.OperationalError:  # Another process is at it.
            if self._allowed.size == allowance.UNLIMITED:
                raise
            self.is_behind = True
        if self.index.fact("head") == head:
            self.head = head

    def answer(self, question: str, ask: "Callable[[CodeReader], Any]") -> Any:
        """Git's answer to a question that only names commits, and so is asked once. It may be too much to ask."""
        known = self.index.fact(question)
        if known is None:
            self._allowed.spend(allowance.QUESTION)
            known = ask(self.git)
            self._note(question, known)
        return known

    def contains(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self.answer(f"{ancestor}..{commit}", lambda git: git.contains(commit, ancestor))

    @cached_property
    def uncommitted(self) -> dict[str, str]:
        """The files that were deleted or renamed and not yet committed, each with its new path if it has one."""
        return self.git.uncommitted_removals()

    def is_on_disk(self, path: str) -> bool:
        return os.path.lexists(self._full(path))

    def has_file(self, path: str) -> bool:
        """Whether the disk has a file at this path, or directly in it. A deleted folder often leaves an empty shell."""
        full = self._full(path)
        if not os.path.isdir(full):
            return os.path.lexists(full)
        with os.scandir(full) as entries:
            return any(entry.is_file() and not entry.name.startswith(".") for entry in entries)

    def read(self, path: str) -> bytes | None:
        return read_inside(self._repo.checkout, path)

    def file_holds(self, path: str, symbol: str) -> bool:
        """Whether the file on disk has the last name of `symbol`, outside its comments."""
        return words.holds(self.read(path) or b"", symbol)

    def _full(self, path: str) -> str:
        return os.path.join(self.root, os_path(path))

    def _has_more_to_fetch(self) -> bool:
        return self._may_fetch and self.index.count_commits(PARTLY_READ) > 0

    def _index_up_to(self, head: str, progress: Progress) -> None:
        from kcpgit.staleness.indexing import Indexer  # As for `git`.

        tried_head, tried_patience = self.index.fact("too much") or ("", 0)
        is_unfinished = self.index.fact("head") != head or self.index.count_commits(UNREAD)
        if is_unfinished and tried_head == head and tried_patience >= self._allowed.size:
            raise AllowanceSpentError
        indexer = Indexer(self.index, self.git, self._allowed, progress)
        indexer.move_to(head, cache.stamp_of(os.path.join(self._repo.checkout.common_dir, "shallow")))
        if self._may_fetch:
            indexer.read_commits(PARTLY_READ)
        indexer.read_commits(UNREAD)

    def _note(self, key: str, value: object) -> None:
        with contextlib.suppress(sqlite3.OperationalError):  # While another process writes, it is not worth a wait.
            self.index.set_fact(key, value)


def read_inside(checkout: Checkout, path: str) -> bytes | None:
    """A file in the working tree. A citation arrives through git, so it may not lead outside the repository."""
    with contextlib.suppress(OSError, ValueError):
        full = os.path.realpath(os.path.join(checkout.root, os_path(path)))
        is_inside = full.startswith(checkout.root + os.sep)
        if is_inside and os.path.isfile(full) and os.path.getsize(full) <= words.LARGEST_FILE:
            with open(full, "rb") as file:
                return file.read()
    return None
