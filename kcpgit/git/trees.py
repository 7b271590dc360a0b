"""The store's files in a commit, as a plain mapping. Git lists, compares and builds the trees."""

import contextlib
import os
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kcpgit.git.repo import GitError, Repo, join_lines, split_nul, store_pathspec
from kcpgit.memory import layout
from kcpgit.places import STORE

FILE = "100644"

_SCRATCH_REF = "refs/kcpgit/scratch"
_COMMIT_HEADING = re.compile(r"(?<![^\0])[0-9a-f]{40,64}\0")
_LISTED_FILE = re.compile(r"\0(100\d+) blob (\w+)\t([^\0]*)")
_NEEDS_ESCAPE = re.compile(rb'["\\\n]')


class Entry(NamedTuple):
    mode: str
    oid: str


class Difference(NamedTuple):
    old: Entry | None
    new: Entry | None


Files = Mapping[str, Entry]
Changes = Mapping[str, Entry | None]
"""Each path's new entry, or None to delete it."""


def is_memory_file(path: str, mode: str) -> bool:
    """A regular file inside the store. Symlinks, submodules and paths that lead elsewhere count as code."""
    return mode.startswith("100") and layout.is_inside(path)


def differences(old: Files, new: Files) -> dict[str, Difference]:
    paths = sorted({path for path, _ in old.items() ^ new.items()})
    return {path: Difference(old.get(path), new.get(path)) for path in paths if layout.is_inside(path)}


def changes_between(old: Files, new: Files) -> Changes:
    return {path: difference.new for path, difference in differences(old, new).items()}


def with_changes(files: Files, changes: Changes) -> Files:
    changed = dict(files)
    for path, entry in changes.items():
        if entry:
            changed[path] = entry
        else:
            changed.pop(path, None)
    return changed


def parse_raw_diff(output: str) -> dict[str, Difference]:
    """The memory files in what `git diff --raw -z --no-renames` prints."""
    found = {}
    fields = split_nul(output)
    for facts, path in zip(fields[::2], fields[1::2], strict=True):
        old_mode, new_mode, old_oid, new_oid, _ = facts.removeprefix(":").split()
        difference = Difference(_file_or_none(old_mode, old_oid), _file_or_none(new_mode, new_oid))
        if any(difference) and layout.is_inside(path):
            found[path] = difference
    return found


def _file_or_none(mode: str, oid: str) -> Entry | None:
    """A symlink or a submodule counts as no file."""
    return Entry(mode, oid) if mode.startswith("100") else None


class Trees:
    """Where a commit is asked for, None stands for one without files. `files` and `code` remember their answers."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self.files = lru_cache(maxsize=8)(self._all_files)
        self.code = lru_cache(maxsize=8)(self._code)
        self._listed: tuple[str, Files] | None = None

    def some_files(self, commit: str | None, paths: Sequence[str]) -> Files:
        """At least these files and folders. In a large store that is much quicker than `files`."""
        if commit is None or not paths:
            return {}
        listing = self.repo.run("ls-tree", "-rz", commit, "--", *store_pathspec(paths))
        return {path: Entry(mode, oid) for mode, oid, path in _LISTED_FILE.findall("\0" + listing)}

    def diff(self, old: str | None, new: str | None) -> dict[str, Difference]:
        """The memory files that differ between two commits."""
        if old == new:
            return {}
        if old is None or new is None:
            return differences(self.files(old), self.files(new))
        return parse_raw_diff(self.repo.run("diff-tree", "-r", "-z", "--no-renames", old, new, "--", STORE))

    def diffs(self, pairs: Sequence[tuple[str | None, str]]) -> list[dict[str, Difference]]:
        """`diff` for each old and new commit. One process compares them all."""
        asked = list(dict.fromkeys((old, new) for old, new in pairs if old and old != new))
        found: dict[tuple[str | None, str], dict[str, Difference]] = {}
        if asked:
            options = ("--stdin", "--always", "-r", "-z", "--no-renames")
            lines = join_lines(f"{new} {old}" for old, new in asked)  # A commit, then what to take for its parent.
            output = self.repo.run("diff-tree", *options, "--", STORE, stdin=lines)
            found = dict(zip(asked, map(parse_raw_diff, _COMMIT_HEADING.split(output)[1:]), strict=True))
        return [found[pair] if pair in found else self.diff(*pair) for pair in pairs]

    def stores(self, commits: Sequence[str]) -> list[str | None]:
        """The tree of the store in each commit, if it has one."""
        return self.repo.lookup([f"{commit}:{STORE}" for commit in commits])

    def write(self, base: str | None, changes: Changes, also: bytes = b"") -> str:
        """Store the tree of the commit `base` with these changes, and return its id.

        `also` holds further commands for the same `git fast-import`.
        """
        commit = import_commit(_SCRATCH_REF, base, changes)
        # The commit is only a way to build a tree: resetting its ref keeps that from being written.
        answer = fast_import(self.repo, also + commit + f'ls ""\n\nreset {_SCRATCH_REF}\n\n'.encode())
        return answer.split()[2]

    def _all_files(self, commit: str | None) -> Files:
        """Only the first commit is listed. The others are compared with it, at a cost that follows the change."""
        if commit is None:
            return {}
        if self._listed:
            listed_commit, listed = self._listed
            with contextlib.suppress(GitError):  # `git gc` may have removed that commit since.
                return with_changes(listed, {path: new for path, (_, new) in self.diff(listed_commit, commit).items()})
        self._listed = commit, self.some_files(commit, [STORE])
        return self._listed[1]

    def _code(self, commit: str | None) -> list[str]:
        """Equal for two commits that differ only inside the store."""
        if commit is None:
            return []
        rows = split_nul(self.repo.run("ls-tree", "-z", commit))
        return [row for row in rows if not (row.startswith("040000") and row.endswith(f"\t{STORE}"))]


def import_commit(
    ref: str, parent: str | None, changes: Changes, *, message: str = "", time: int = 0, inherit: bool = True
) -> bytes:
    """One commit in the language of `git fast-import`. Unless it is to `inherit`, it holds only `changes`."""
    text = message.encode("utf-8", "replace")
    lines = [f"commit {ref}".encode(), b"committer kcpgit <kcpgit> %d +0000" % time, b"data %d" % len(text), text]
    if parent:
        lines.append(f"from {parent}".encode())
    if not inherit:
        lines.append(b"deleteall")
    # Deletions go first, since a file may give way to a folder of the same name.
    lines += [b"D " + _quoted(path) for path, entry in changes.items() if entry is None]
    lines += [f"M {entry.mode} {entry.oid} ".encode() + _quoted(path) for path, entry in changes.items() if entry]
    return b"\n".join(lines) + b"\n"


def fast_import(repo: Repo, commands: bytes) -> str:
    return repo.run("-c", "core.ignoreCase=false", "fast-import", "--quiet", "--done", stdin=commands + b"done\n")


def _quoted(path: str) -> bytes:
    escaped = _NEEDS_ESCAPE.sub(lambda found: b"\\%03o" % found[0][0], os.fsencode(path))
    return b'"' + escaped + b'"'
