"""Whether the code that a memory cites is gone, or has been edited since the memory was."""

import os
from collections.abc import Callable
from functools import cached_property
from itertools import takewhile
from typing import TYPE_CHECKING, Any, TypeVar

from kcpgit import files
from kcpgit.cache import stamp_of
from kcpgit.memory import citations, layout
from kcpgit.memory.model import Memory
from kcpgit.places import Checkout

if TYPE_CHECKING:
    from kcpgit.git.repo import Repo

_LARGEST_FILE = 8 * 1024**2
_KEPT_ANSWERS = 5000

T = TypeVar("T")

Verdict = tuple[str, str]
"""`stale`, `changed` or "", and the reason."""


class Staleness:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._cache = os.path.join(checkout.worktree_state, "staleness.cache")

    def of(self, memory: Memory) -> Verdict:
        """The gravest verdict among the memory's citations."""
        verdicts = [self._cached(memory, citation) for citation in memory.paths]
        return max(verdicts, key=lambda verdict: (verdict[0], bool(verdict[1])), default=("", ""))

    def versions(self, paths: list[str]) -> list[str]:
        """The present version of each cited file."""
        contents = (self._read(citations.split_citation(citation)[0]) for citation in paths)
        return [layout.version_of(data) for data in contents if data is not None]

    @cached_property
    def _repo(self) -> "Repo":
        from kcpgit.git.repo import Repo

        return Repo(self.checkout)

    @cached_property
    def _answers(self) -> dict[tuple[str, ...], tuple[object, Any]]:
        return files.load_cache(self._cache, 2) or {}

    def _remembered(self, key: tuple[str, ...], stamp: object, work_out: Callable[[], T]) -> T:
        if key not in self._answers or self._answers[key][0] != stamp:
            if len(self._answers) > _KEPT_ANSWERS:
                self._answers.clear()
            self._answers[key] = stamp, work_out()
            files.save_cache(self._cache, 2, self._answers)
        answer: T = self._answers[key][1]
        return answer

    def _cached(self, memory: Memory, citation: str) -> Verdict:
        """The verdict on a file that is there holds until the file or the memory changes."""
        path = os.path.join(self.checkout.root, citations.split_citation(citation)[0])
        if not os.path.isfile(path):
            return self._judge(memory, citation)
        key = ("verdict", memory.path, memory.version, citation)
        return self._remembered(key, stamp_of(path), lambda: self._judge(memory, citation))

    def _until_git_moves(self, key: tuple[str, ...], work_out: Callable[[], T]) -> T:
        """Every commit, checkout and `git mv` rewrites the index."""
        return self._remembered(key, stamp_of(os.path.join(self.checkout.git_dir, "index")), work_out)

    def _judge(self, memory: Memory, citation: str) -> Verdict:
        path, symbol = citations.split_citation(citation)
        full = self._inside(path)
        if full is None:
            return "", ""
        key = ("anchor", memory.path, memory.version)
        anchor, seen = self._remembered(key, None, lambda: self._anchor(memory))
        if not anchor:  # It may have been committed since.
            anchor, seen = self._until_git_moves((*key, "later"), lambda: self._anchor(memory))
        if os.path.isdir(full) or (citations.is_glob(path) and not os.path.exists(full)):
            return self._judge_many(path, anchor)
        now = path if os.path.exists(full) else self._renamed(path, anchor)
        if now is None:
            return "stale", f"{path} is gone"
        data, moved = self._read(now), f" (now {now})" if now != path else ""
        if symbol and data is not None and _definition(data, symbol) is None:
            return "stale", f"{symbol} is gone from {path}{moved}"
        if data is not None and anchor and layout.version_of(data)[:12] not in seen:
            before = self._repo.ask("cat-file", "blob", f"{anchor}:{path}")
            if _differs(os.fsencode(before), data, symbol) if before is not None else bool(seen):
                return "changed", f"{citation}{moved} was edited"
        return "", f"{path} is now {now}" if moved else ""

    def _judge_many(self, pattern: str, anchor: str) -> Verdict:
        folder = "/".join(takewhile(lambda part: not citations.is_glob(part), pattern.split("/")))

        def listed(*args: str) -> list[str]:
            output = self._repo.ask(*args, "--", folder or ".") or ""
            return [path for path in output.split("\0") if path and citations.covers(pattern, path)]

        candidates = listed("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        if not any(os.path.exists(os.path.join(self.checkout.root, path)) for path in candidates):
            was = listed("ls-tree", "-rz", "--name-only", anchor)[:1] if anchor else []
            now = self._renamed(was[0], anchor) if was else None
            if os.path.isdir(os.path.join(self.checkout.root, pattern)) or now:
                return "", f"{was[0]} is now {now}" if now else ""
            return "stale", f"nothing matches {pattern}"
        from kcpgit.git.provenance import turn_off_tracked_filters

        turn_off_tracked_filters(self._repo)
        edited = listed("diff", "--name-only", "--no-renames", "--diff-filter=MD", "-z", anchor) if anchor else []
        return ("changed", f"{edited[0]} was edited") if edited else ("", "")

    def _anchor(self, memory: Memory) -> tuple[str, list[str]]:
        """The commit that gave the memory its present text, and the versions of the cited files that it records."""
        from kcpgit.git.messages import cites_in

        logged = self._repo.ask(
            "log", "-1", "--follow", "-M100%", "--diff-filter=AM", "--format=%H%n%B", "--", memory.path
        )
        commit, _, message = (logged or "").partition("\n")
        committed = self._repo.ask("cat-file", "blob", f"HEAD:{memory.path}")
        if committed is None or _differs(os.fsencode(committed), self._read(memory.path) or b"", ""):
            return "", []
        return commit, cites_in(message)

    def _renamed(self, path: str, anchor: str) -> str | None:
        """Where a missing file went."""
        now = self._until_git_moves(("renamed", path, anchor), lambda: self._last_name(path, anchor))
        return now if os.path.exists(os.path.join(self.checkout.root, now)) else None

    def _last_name(self, path: str, anchor: str) -> str:
        """Through each rename since `anchor`, staged ones too."""
        options = ("-M", "--diff-filter=R", "--name-status", "-z")
        committed = self._repo.ask("log", "--reverse", "--format=", *options, f"{anchor}..HEAD") if anchor else ""
        staged = self._repo.ask("diff", "--cached", *options)
        fields = [field for listing in (committed, staged) for field in (listing or "").split("\0") if field.strip()]
        for old, new in zip(fields[1::3], fields[2::3], strict=False):
            path = new if path == old else path
        return path

    def _inside(self, path: str) -> str | None:
        """A citation arrives through git, so it may not lead a read outside the repository."""
        full = (
            os.path.realpath(os.path.join(self.checkout.root, path)) if "\0" not in path and "://" not in path else ""
        )
        return full if full.startswith(self.checkout.root + os.sep) else None

    def _read(self, path: str) -> bytes | None:
        full = self._inside(path)
        if not full or not os.path.isfile(full) or os.path.getsize(full) > _LARGEST_FILE:
            return None
        with open(full, "rb") as file:
            return file.read()


def _definition(data: bytes, symbol: str) -> str | None:
    return citations.definition(data.decode("utf-8", "replace"), symbol)


def _differs(before: bytes, now: bytes, symbol: str) -> bool:
    if symbol:
        return _definition(before, symbol) != _definition(now, symbol)
    return before.replace(b"\r\n", b"\n").rstrip() != now.replace(b"\r\n", b"\n").rstrip()
