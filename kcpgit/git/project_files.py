"""Which files the project has, and which of them have changed. The store's own files are in `worktree`."""

from kcpgit.git.provenance import turn_off_tracked_filters
from kcpgit.git.repo import Repo, split_nul


def unignored(repo: Repo) -> list[str]:
    """The tracked files, and the new ones that git does not ignore."""
    listing = repo.ask("ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
    return list(dict.fromkeys(split_nul(listing)))


def folders_in(repo: Repo, commit: str) -> set[str]:
    return set(split_nul(repo.run("ls-tree", "-r", "-d", "-z", "--name-only", commit)))


def uncommitted(repo: Repo) -> dict[str, str]:
    """Each file that differs from HEAD, with git's letter for how."""
    turn_off_tracked_filters(repo)
    listing = repo.ask("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames") or ""
    letters = {}
    for entry in split_nul(listing):
        status, path = entry[:2].strip(), entry[3:]
        if not path.endswith("/"):  # Such an entry is a repository of its own.
            letters[path] = status[-1]
    return letters


def committed_since(repo: Repo, time: float) -> dict[str, str]:
    """Each file that this user has committed since then, on any branch, with git's letter for its last change."""
    identity = repo.ask("var", "GIT_COMMITTER_IDENT") or ""
    listing = repo.ask(
        *("log", "HEAD", "--branches", "--reverse", f"--since=@{int(time)}", "--no-merges"),
        *("--fixed-strings", f"--committer={identity.partition('>')[0]}"),
        *("--format=", "--name-status", "--no-renames", "-z", "--"),
    )
    fields = split_nul(listing or "")
    return {path: letter.strip() for letter, path in zip(fields[::2], fields[1::2], strict=True)}
