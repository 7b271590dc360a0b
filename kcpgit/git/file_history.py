"""What git knows of the past of a repository's files."""

import re

from kcpgit.git.code_history import OFFLINE
from kcpgit.git.repo import GitError, Repo, split_nul
from kcpgit.places import text_of

_BLAMED_LINES = re.compile(r"^([0-9a-f]{40,}) \d+ (\d+) (\d+)$", re.MULTILINE)
_BLAME_SECONDS = 2


def first_commit_times(repo: Repo, folder: str) -> dict[str, int]:
    """When each file under `folder` was first committed, by its path in the repository."""
    options = ("--format=/%at", "--name-only", "--no-renames", "--diff-filter=A", "-z")
    times = {}
    time = 0
    for word in split_nul(repo.ask("log", *options, "--", folder) or ""):
        if word.startswith("/"):  # No path starts so.
            time = int(word[1:])
        else:
            times[word.removeprefix("\n")] = time
    return times


def lines_ever_in(repo: Repo, path: str) -> list[str]:
    """Each line that a commit has added to the file."""
    options = ("--format=", "--patch", "--unified=0", "--no-color", "--no-ext-diff", "--no-textconv")
    patches = repo.ask("log", *options, "--", path) or ""
    return [line[1:] for line in patches.split("\n") if line.startswith("+")]


def line_ages(repo: Repo, path: str) -> dict[str, int]:
    """For each stripped line of the committed file: 1 if the last commit to change the file wrote it, and so on back.

    It is empty where git cannot tell at once.
    """
    options = ("--incremental", "--no-textconv", "--ignore-revs-file=")
    try:
        lines = repo.run("cat-file", "blob", f"HEAD:{path}", env=OFFLINE).split("\n")
        blame = repo.run("blame", *options, "HEAD", "--", path, env=OFFLINE, timeout=_BLAME_SECONDS)
    except GitError:
        return {}
    commits: dict[str, int] = {}
    ages: dict[str, int] = {}
    for commit, first, count in _BLAMED_LINES.findall(blame):  # Git reports the newest commits first.
        age = commits.setdefault(commit, len(commits) + 1)
        for line in lines[int(first) - 1 :][: int(count)]:
            ages[text_of(line).strip()] = age
    return ages
