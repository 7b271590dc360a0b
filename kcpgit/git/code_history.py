"""Questions about the history of the project's code. None uses the network, even in a partial clone."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from kcpgit.git.repo import GitError, Repo, join_lines

# A partial clone fetches what it lacks. Git knows the first variable since 2.39.4; the second stops an older one.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_FLUSH": "0"}
_LOG_OF_LISTED_COMMITS = (
    *("-c", "core.packedGitLimit=32m", "-c", "core.packedGitWindowSize=4m", "-c", "core.deltaBaseCacheLimit=32m"),
    *("log", "--no-walk=unsorted", "--stdin", "--root", "--no-mailmap", "--no-color", "--no-ext-diff", "--no-textconv"),
)
# Finding an edited file's old name takes blobs, and listing files takes trees. A partial clone may lack either.
_FILE_LISTINGS = (("--name-status", "-M", "-l200"), ("--name-status", "-M100%"), ("--no-patch",))
_BLAMED_LINE = re.compile(r"^([0-9a-f]{40,64}) \d+ \d+", re.MULTILINE)


class ChangedFile(NamedTuple):
    path: str
    old_path: str = ""
    """Set if the commit renamed the file."""


class LoggedCommit(NamedTuple):
    id: str
    time: int
    author: str
    subject: str
    body: str
    files: list[ChangedFile]


class Patch(NamedTuple):
    added: list[str]
    removed: list[str]


def reachable(
    repo: Repo, tips: Sequence[str], excluding: Sequence[str] = (), timeout: float | None = None
) -> list[str]:
    """The commits behind `tips` and not behind `excluding`, newest first and without merges."""
    if not tips:
        return []
    ranges = [*tips, *(f"^{commit}" for commit in excluding)]
    return repo.run("rev-list", "--no-merges", *ranges, "--", env=OFFLINE, timeout=timeout).split()


def has_more_than(repo: Repo, tips: Sequence[str], count: int) -> bool:
    """Whether more than `count` commits are behind `tips`. It does not walk any further."""
    return bool(tips and repo.run("rev-list", "--no-merges", f"--skip={count}", "-1", *tips, "--", env=OFFLINE))


def read(repo: Repo, commits: Sequence[str]) -> list[LoggedCommit]:
    """The messages of these commits, with as much about their files as this clone can tell."""

    def log(listing: Sequence[str]) -> list[LoggedCommit]:
        arguments = (*_LOG_OF_LISTED_COMMITS, *listing, "-z", "--format=%x00%H %at %P%n%an%n%B")
        output = repo.run(*arguments, stdin=join_lines(commits), env=OFFLINE)
        return [_parse_commit(repo, record) for record in output.strip("\0").split("\0\0")]

    for listing in _FILE_LISTINGS[:-1]:
        try:
            return log(listing)
        except GitError:
            if not _is_partial(repo):
                raise
    return log(_FILE_LISTINGS[-1])


def patches(repo: Repo, commits: Sequence[str], paths: Sequence[str], timeout: float) -> dict[str, Patch]:
    """The lines that each commit added to one file and removed from it. `paths` are the names that it has had."""
    arguments = (*_LOG_OF_LISTED_COMMITS, "--patch", "-U0", "-M", "--format=%x00%H", "--", *paths)
    output = repo.run(*arguments, stdin=join_lines(commits), env=OFFLINE, timeout=timeout)
    found = {}
    for record in output.split("\n\0"):
        commit, *lines = record.lstrip("\0").split("\n")
        found[commit] = _parse_patch(lines)
    return found


def committed_text(repo: Repo, path: str) -> str:
    """A file as HEAD has it."""
    return repo.run("cat-file", "blob", f"HEAD:{path}", env=OFFLINE)


def blame(repo: Repo, path: str, first: int, last: int, ignoring: Iterable[str]) -> Counter[str]:
    """How many of these lines each commit wrote. Changes of spacing, and the commits to ignore, are looked past."""
    with repo.scratch() as folder:
        ignored = f"{folder}/ignored"
        with open(ignored, "wb") as file:
            file.write(join_lines(ignoring))
        options = ("--porcelain", "-w", "--no-textconv", "--ignore-revs-file", ignored, f"-L{first},{last}")
        return Counter(_BLAMED_LINE.findall(repo.run("blame", *options, "--", path, env=OFFLINE)))


def _is_partial(repo: Repo) -> bool:
    return any(key.endswith((".promisor", ".partialclone")) for key in repo.config())


def _parse_commit(repo: Repo, record: str) -> LoggedCommit:
    header, *fields = record.split("\0")
    first_line, author, message = header.split("\n", 2)
    commit, time, parents = first_line.split(" ", 2)
    subject, _, body = message.replace("\r\n", "\n").strip().partition("\n")
    if not parents and repo.is_shallow():  # Where the history is cut off, a commit seems to have added every file.
        fields = []
    return LoggedCommit(commit, int(time or 0), author, subject.strip(), body, list(_parse_files(iter(fields))))


def _parse_files(fields: Iterator[str]) -> Iterator[ChangedFile]:
    for status in fields:
        old_path = next(fields) if status.lstrip().startswith("R") else ""
        yield ChangedFile(next(fields), old_path)


def _parse_patch(lines: list[str]) -> Patch:
    patch = Patch([], [])
    is_in_hunk = False
    for line in lines:
        if line.startswith(("@@", "diff ")):
            is_in_hunk = line.startswith("@@")
        elif is_in_hunk and line.startswith("+"):
            patch.added.append(line[1:])
        elif is_in_hunk and line.startswith("-"):
            patch.removed.append(line[1:])
    return patch
