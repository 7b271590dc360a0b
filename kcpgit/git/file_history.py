"""What git knows of the past of the project's own files."""

from kcpgit.git.repo import Repo, split_nul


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
