"""Which of the store's files may enter git as they are on disk."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from kcpgit.errors import KcpgitError
from kcpgit.git import records, worktree
from kcpgit.git.repo import Repo
from kcpgit.git.trees import Files
from kcpgit.memory.commit_checks import screen
from kcpgit.memory.model import MAX_BYTES
from kcpgit.problems import Problem


@dataclass
class Screening:
    ready: dict[str, bytes | None] = field(default_factory=dict)
    """What to commit. None is a deletion."""
    held_back: list[Problem] = field(default_factory=list)
    masked: list[Problem] = field(default_factory=list)
    """Secrets in pages, which are `ready` without them."""

    def hold_ignored(self, repo: Repo, paths: list[str]) -> None:
        """A record is committed even where a rule ignores hidden files, since its deletion is."""
        paths = [path for path in paths if not records.is_record(path)]
        if not paths:
            return
        for path in sorted(repo.ignored(paths)):
            del self.ready[path]
            self.held_back.append(Problem(path, 0, "ignored", "git is told to ignore it; change that rule"))


def screen_files(repo: Repo, paths: Iterable[str], committed: Files) -> Screening:
    """`committed` has HEAD's version of those that it holds."""
    result = Screening()
    for path in paths:
        try:
            data = _read(repo, path)
        except KcpgitError as error:
            result.held_back.append(Problem(path, 0, "broken", str(error)))
            continue
        if data is None:
            result.ready[path] = None
            continue
        known = [committed[path].oid] if path in committed else []
        screened = screen(path, data, map(repo.read, known))
        if screened.data is None:
            result.held_back += screened.problems
        else:
            result.ready[path] = screened.data
            result.masked += screened.problems
    return result


def _read(repo: Repo, path: str) -> bytes | None:
    """Raises KcpgitError with the reason as a clause."""
    if path.endswith("/"):
        raise KcpgitError("it is a repository of its own; move it out of the store")
    try:
        return worktree.read(repo, path, MAX_BYTES + 1)
    except KcpgitError:
        reason = "it is a symlink, or has a name that is not safe everywhere; replace it with an ordinary file"
        raise KcpgitError(reason) from None
    except OSError as error:
        raise KcpgitError(f"it cannot be read ({error.strerror})") from None
