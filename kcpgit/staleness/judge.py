"""The one judgement of staleness, for reads, `review` and `tidy`."""

import os
import sqlite3
from functools import cached_property, partial

from kcpgit import cache
from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo
from kcpgit.memory import layout
from kcpgit.memory.model import Memory
from kcpgit.memory.settlements import Settlements
from kcpgit.progress import Progress, silent
from kcpgit.staleness import allowance, cited, code_index, mentions, named
from kcpgit.staleness.allowance import AllowanceSpentError
from kcpgit.staleness.code import Code, head_stamps
from kcpgit.staleness.code_index import CodeIndex
from kcpgit.staleness.verdict import Edited, Gone, Moved, Verdict

_MOST_REMEMBERED = 50_000


class Judge:
    def __init__(self, repo: Repo, progress: Progress = silent) -> None:
        self._repo = repo
        self._patience = 0.0
        self._progress = progress
        self._index: CodeIndex | None = None
        self._code: Code | None = None
        self._stamps: object = None
        self._named: dict[tuple[str, str], tuple[Gone, ...]] = {}

    @property
    def is_behind(self) -> bool:
        """Whether this read gave up on the index, which a background job should finish."""
        return self._code is not None and self._code.is_behind

    def look_again(self, patience: float) -> None:
        """Call it before each read, with one of the sizes in `allowance`; or with 0, to get no verdicts."""
        self._patience = patience
        self._code = None

    def catch_up(self, *, may_fetch: bool = False) -> Code:
        """Make the index current however long that takes. In a partial clone, git `may_fetch` what it needs."""
        try:
            return self._open(allowance.UNLIMITED, may_fetch=may_fetch)
        except (sqlite3.Error, OSError) as error:
            raise KcpgitError(f"The index of the code cannot be saved ({error}); free some disk space.") from None

    def code(self) -> Code:
        """As far as the caller's patience goes."""
        return self._code or self._open(self._patience)

    def verdict(self, memory: Memory, settlements: Settlements | None = None) -> Verdict:
        """Where it cannot be told in time, or at all, nothing is held against the memory.

        `settlements` are those of the memory's store, if that is another repository than the code's.
        """
        if not (self._code or self._patience) or not can_go_stale(memory):
            return Verdict()
        try:
            return self._verdict(memory, settlements)
        except (AllowanceSpentError, KcpgitError, OSError):
            return Verdict()
        except sqlite3.Error as error:
            self._discard_if_damaged(error)
            return Verdict()

    @cached_property
    def settlements(self) -> Settlements:
        return Settlements(self._repo.checkout)

    def _open(self, patience: float, *, may_fetch: bool = False) -> Code:
        checkout = self._repo.checkout
        stamps = head_stamps(checkout), cache.stamp_of_files(os.path.join(checkout.root, layout.SETTLED))
        if stamps != self._stamps or may_fetch or len(self._named) > _MOST_REMEMBERED:
            self._named.clear()
            vars(self).pop("settlements", None)
        try:
            code = self._caught_up(patience, may_fetch)
        except sqlite3.Error as error:
            self._discard_if_damaged(error)
            code = self._caught_up(patience, may_fetch)
        self._stamps = None if code.is_behind else stamps
        return code

    def _caught_up(self, patience: float, may_fetch: bool) -> Code:
        if self._index is None or not self._index.is_on_disk():
            self._index = CodeIndex(self._repo.checkout)
        self._code = Code(self._repo, self._index, patience, may_fetch=may_fetch)
        self._code.catch_up(self._progress)
        return self._code

    def _discard_if_damaged(self, error: sqlite3.Error) -> None:
        if not isinstance(error, sqlite3.OperationalError):
            self._index = self._code = None
            code_index.discard(self._repo.checkout)

    def _verdict(self, memory: Memory, settlements: Settlements | None) -> Verdict:
        if not (self._code or memory.paths or any(mentions.mentions_in(memory))):
            return Verdict()
        code = self.code()
        if not code.head:
            return Verdict()
        key = memory.id, memory.version
        if key not in self._named:
            self._named[key] = tuple(named.gone_names(code, memory))
        if not (memory.paths or self._named[key]):
            return Verdict()
        found = [item for path in memory.paths for item in cited.findings(code, memory, path)]
        gone = _each_once([*(item for item in found if isinstance(item, Gone)), *self._named[key]])
        edited = [item for item in found if isinstance(item, Edited)]
        states = partial((settlements or self.settlements).states, [memory.id])
        return Verdict(
            gone=tuple(item for item in gone if not _was_confirmed(code, item, states(item.name))),
            edited=tuple(item for item in edited if item.fingerprint not in states(item.citation)),
            moved=tuple(item for item in found if isinstance(item, Moved)),
        )


def _was_confirmed(code: Code, gone: Gone, commits: set[str]) -> bool:
    """A confirmed removal that this history lacks was rebased. If it has an earlier one, the name came back."""
    return gone.commit in commits or any(not code.index.contains(commit) for commit in commits)


def can_go_stale(memory: Memory) -> bool:
    """Digests and finished todos tell of the past."""
    return memory.kind in ("memory", "bullet") and memory.status != "done"


def _each_once(gone: list[Gone]) -> list[Gone]:
    """A file or a symbol is often both cited and named in the text."""
    once: dict[str, Gone] = {}
    for item in gone:
        once.setdefault(item.path if item.is_a_path else item.name, item)
    return list(once.values())
