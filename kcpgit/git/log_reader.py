"""Commits and the files that they changed, from one `git log`."""

import os
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from kcpgit.git.repo import Repo, join_lines
from kcpgit.git.trees import is_memory_file

_WALK = ("--stdin", "--full-history", "--topo-order", "--reverse", "--root")
_RAW = ("--raw", "-c", "-z", "--no-renames", "--no-abbrev", "--no-color", "--no-relative", "--ignore-submodules=none")
_ROW = re.compile(r"\0\n?(:+)([0-9a-f ]+) [A-Z]+\0([^\0]*)")


class LoggedFile(NamedTuple):
    path: str
    old: tuple[str, ...]
    """Its blob in each parent that had it."""
    new: str
    """Empty for a deletion."""
    is_memory: bool


class LoggedCommit(NamedTuple):
    commit: str
    parents: list[str]
    time: int
    """When it was authored. A rebase keeps that."""
    message: str
    files: list[LoggedFile]
    """For a merge, those that differ from every parent."""


def read_log(
    repo: Repo, revisions: Sequence[str], paths: Sequence[str] = (), options: Sequence[str] = ()
) -> Iterator[LoggedCommit]:
    """The commits that `revisions` select, oldest first."""
    separator = os.urandom(8).hex()
    form = f"--format={separator}%H %at %P%n%B{separator}"
    output = repo.run("log", *_WALK, *_RAW, *options, form, "--", *paths, stdin=join_lines(revisions))
    pieces = output.split(separator)
    for head, raw in zip(pieces[1::2], pieces[2::2], strict=True):
        facts, _, message = head.partition("\n")
        commit, time, *parents = facts.split()
        files = [_file(len(colons), fields.split(), path) for colons, fields, path in _ROW.findall(raw)]
        yield LoggedCommit(commit, parents, int(time), message, files)


def read_commit(repo: Repo, commit: str) -> LoggedCommit:
    """With all that it changed, code too."""
    [logged] = read_log(repo, [commit], options=["--max-count=1"])
    return logged


def _file(parents: int, fields: list[str], path: str) -> LoggedFile:
    """`fields` are the modes and then the blobs: each parent's, and last the commit's. Zeros stand for no file."""
    modes = [mode for mode in fields[: parents + 1] if mode.strip("0")]
    *old, new = fields[parents + 1 :]
    return LoggedFile(
        path,
        old=tuple(blob for blob in old if blob.strip("0")),
        new=new if new.strip("0") else "",
        is_memory=all(is_memory_file(path, mode) for mode in set(modes)),
    )
