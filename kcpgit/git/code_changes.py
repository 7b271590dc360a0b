"""What commits did to the project's files, read as streams so that a tree of any size fits in memory."""

import contextlib
import os
import subprocess
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import IO, NamedTuple

from kcpgit.git.code_history import OFFLINE
from kcpgit.git.messages import cites_in
from kcpgit.git.repo import GitError, Repo, command, environment, join_lines, split_nul
from kcpgit.places import STORE, os_path

_SMALL_CACHES = (
    *("-c", "core.packedGitLimit=64m"),
    *("-c", "core.packedGitWindowSize=8m"),
    *("-c", "core.deltaBaseCacheLimit=48m"),
)
_RAW_DIFF = ("-r", "-z", "--raw", "--no-abbrev")
_OUTSIDE_THE_STORE = ("--", f":(exclude){STORE}")
_CHUNK = 64 * 1024


class CodeCommit(NamedTuple):
    id: str
    time: int
    """The author's, which a rebase keeps."""
    subject: str


class FileChange(NamedTuple):
    """A side on which there is no file has an empty path. A link or a submodule has a path and no blob."""

    old_path: str
    new_path: str
    old_blob: str
    new_blob: str


class CodeReader:
    def __init__(self, repo: Repo, *, may_fetch: bool) -> None:
        """Without `may_fetch`, nothing here uses the network."""
        self._repo = repo
        self._may_fetch = may_fetch
        self._env = {"GIT_LITERAL_PATHSPECS": "0", "GIT_FLUSH": "0"}
        if not may_fetch:
            self._env |= OFFLINE

    def newest_commits(self, head: str, skip: int, count: int) -> list[CodeCommit]:
        """Newest first, without merges."""
        return [commit for _, commit in self._commits(f"--skip={skip}", f"--max-count={count}", head)]

    def commits_between(self, old: str, new: str) -> tuple[list[CodeCommit], list[CodeCommit]]:
        """Those that only `old` contains, and those that only `new` does."""
        commits = self._commits("--left-right", f"{old}...{new}")
        left = [commit for side, commit in commits if side == "<"]
        right = [commit for side, commit in commits if side != "<"]
        return left, right

    def any_has_a_store(self, commits: Iterable[CodeCommit]) -> bool:
        with contextlib.suppress(GitError):  # A partial clone may lack the trees.
            names = join_lines(f"{commit.id}:{STORE}" for commit in commits)
            return "tree" in self._run("cat-file", "--batch-check=%(objecttype)", stdin=names).split("\n")
        return False

    def contains(self, commit: str, ancestor: str) -> bool:
        return self._succeeds("merge-base", "--is-ancestor", ancestor, commit)

    def tree_changes(self, old: str | None, new: str) -> Iterator[FileChange]:
        """From one commit to another, outside the store. From None, every file is new."""
        old = old or self._run("hash-object", "-t", "tree", "--stdin")
        with self._stream("diff-tree", *_RAW_DIFF, "--no-renames", old, new, *_OUTSIDE_THE_STORE) as output:
            fields = _fields(output)
            for status in fields:
                yield _file_change(status, fields)

    def commit_changes(self, commits: Sequence[str], *, exact_renames: bool) -> Iterator[tuple[str, list[FileChange]]]:
        """Each commit with its changes. Only `exact_renames` can be found without the files' contents."""
        renames = "-M100%" if exact_renames else "-M"
        arguments = ("diff-tree", "--stdin", "--always", "--root", *_RAW_DIFF, renames, "-l1000")
        commit = ""
        changes: list[FileChange] = []
        with self._stream(*arguments, stdin=join_lines(commits)) as output:
            fields = _fields(output)
            for field in fields:
                if field.startswith(":"):
                    changes.append(_file_change(field, fields))
                    continue
                if commit:
                    yield commit, changes
                commit, changes = field, []
        if commit:
            yield commit, changes

    def uncommitted_removals(self) -> dict[str, str]:
        """Each file that was deleted or renamed and not yet committed, with its new path if it has one.

        It reads no file's contents, for which git might run a filter that came with the repository.
        """
        removals = {}
        with self._stream("diff-index", "--cached", *_RAW_DIFF, "-M", "--diff-filter=DR", "HEAD", "--") as output:
            fields = _fields(output)
            for status in fields:
                change = _file_change(status, fields)
                removals[change.old_path] = change.new_path
        return removals | dict.fromkeys(split_nul(as_text(self._run("ls-files", "-z", "--deleted"))), "")

    def cited_versions(self, commit: str) -> list[str]:
        """The blobs that a commit of ours says the memory's writer saw."""
        versions = cites_in(self._run("log", "-1", "--format=%B", commit, "--"))
        return [version for version in versions if version.isalnum()]

    def contents(self, blobs: Sequence[str], largest: int) -> Iterator[bytes | None]:
        """Each blob in turn; None if this clone cannot get it. One that is over `largest` reads as a binary file."""
        missing = self._unobtainable(blobs)
        wanted = join_lines(blob for blob in blobs if blob not in missing)
        if not wanted:
            yield from [None] * len(blobs)
            return
        with self._stream("cat-file", "--batch=%(objectsize)", "--buffer", stdin=wanted) as output:
            for blob in blobs:
                yield None if blob in missing else _read_blob(output, largest)

    def file_at(self, name: str) -> bytes | None:
        """A blob, by its id or as COMMIT:PATH."""
        with contextlib.suppress(GitError):
            return os.fsencode(self._run("cat-file", "blob", os_path(name)))
        return None

    def patch(self, *revisions: str) -> str:
        """Without context, and outside the store. With one revision, from there to the working tree."""
        options = ("-U0", "--no-color", "--no-ext-diff", "--no-textconv")
        plumbing = "diff-index" if len(revisions) == 1 else "diff-tree"
        return self._run(plumbing, "--patch", *options, *revisions, *_OUTSIDE_THE_STORE)

    def files_with_word(self, word: str, commit: str = "") -> list[str]:
        """In a commit, or else in the working tree; outside the store."""
        where = [commit] if commit else ["--untracked"]
        with contextlib.suppress(GitError):  # As when it finds nothing.
            listing = self._run("grep", "-lzIwF", "--no-color", "-e", word, *where, *_OUTSIDE_THE_STORE)
            return [path.removeprefix(f"{commit}:") for path in split_nul(listing)]
        return []

    def has_path(self, commit: str, path: str) -> bool:
        return bool(self._run("ls-tree", commit, "--", os_path(path)))

    def _commits(self, *arguments: str) -> list[tuple[str, CodeCommit]]:
        options = ("--no-merges", "--no-commit-header", "--format=%m %H %at %s")
        commits = []
        for line in filter(None, self._run("rev-list", *options, *arguments, "--").split("\n")):
            side, id, time, subject = line.split(" ", 3)
            commits.append((side, CodeCommit(id, int(time or 0), as_text(subject))))
        return commits

    @cached_property
    def _promisor(self) -> str:
        """The remote that has what a partial clone lacks; empty in a complete clone."""
        config = self._repo.config()
        for key, value in config.items():
            if key.startswith("remote.") and key.endswith(".promisor") and value == "true":
                return key.removeprefix("remote.").removesuffix(".promisor")
        return config.get("extensions.partialclone", "")

    def _unobtainable(self, blobs: Sequence[str]) -> set[str]:
        """Left to itself, git would fetch missing blobs one by one, or offline stop at the first."""
        if not blobs or not self._promisor:
            return set()
        listing = ("rev-list", "--objects", "--no-walk", "--missing=print", "--ignore-missing", "--stdin")
        missing = set(blobs) - set(self._repo.run(*listing, stdin=join_lines(blobs), env=OFFLINE).split())
        if missing and self._may_fetch:
            options = ("--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin")
            fetch = ("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--end-of-options", self._promisor)
            if self._succeeds(*fetch, stdin=join_lines(missing)):
                return set()
        return missing

    def _run(self, *arguments: str, stdin: bytes = b"") -> str:
        return self._repo.run(*arguments, stdin=stdin, env=self._env)

    def _succeeds(self, *arguments: str, stdin: bytes = b"") -> bool:
        try:
            self._run(*arguments, stdin=stdin)
        except GitError:
            return False
        return True

    @contextlib.contextmanager
    def _stream(self, *arguments: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
        """Git's output. If the reader stops early, git is stopped too."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(stdin)
            given.seek(0)
            with subprocess.Popen(
                command(*_SMALL_CACHES, *arguments),
                cwd=self._repo.checkout.root,
                env=environment() | self._env,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=errors,
            ) as git:
                assert git.stdout
                try:
                    yield git.stdout
                except EOFError:
                    pass  # Git has failed, and says why below.
                except BaseException:
                    git.kill()
                    raise
            if git.returncode:
                errors.seek(0)
                raise GitError(errors.read())


def as_text(text: str) -> str:
    """Git's bytes as text that can be stored and shown, whatever their encoding."""
    return os.fsencode(text).decode("utf-8", "replace")


def _fields(output: IO[bytes]) -> Iterator[str]:
    rest = b""
    while chunk := output.read(_CHUNK):
        *fields, rest = (rest + chunk).split(b"\0")
        for field in fields:
            yield field.decode("utf-8", "replace")


def _file_change(status: str, fields: Iterator[str]) -> FileChange:
    """`status` is the start of a raw diff's record, and its one or two paths are next in `fields`."""
    old_mode, new_mode, old_id, new_id, letter = status.removeprefix(":").split(" ")
    old_path = new_path = next(fields, "")
    if letter.startswith("R"):
        new_path = next(fields, "")
    elif letter == "A":
        old_path = ""
    elif letter == "D":
        new_path = ""
    return FileChange(old_path, new_path, _blob(old_mode, old_id), _blob(new_mode, new_id))


def _blob(mode: str, id: str) -> str:
    return id if mode.startswith("100") else ""


def _read_blob(output: IO[bytes], largest: int) -> bytes | None:
    header = output.readline()
    if not header:
        raise EOFError
    if not header.strip().isdigit():
        return None
    size = int(header)
    if size <= largest:
        return output.read(size + 1)[:size]
    for start in range(0, size + 1, _CHUNK):
        output.read(min(_CHUNK, size + 1 - start))
    return b"\0"
