"""Committing memory files, and nothing else, whatever is staged or dirty around them."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from kcpgit.errors import KcpgitError
from kcpgit.git import backup_ref, driver, locks, worktree
from kcpgit.git.messages import LISTED, Message, about
from kcpgit.git.repo import GitError
from kcpgit.git.trees import Trees
from kcpgit.memory import layout
from kcpgit.memory.frontmatter import as_bool
from kcpgit.memory.parse import title_of
from kcpgit.places import STORE

if TYPE_CHECKING:
    from kcpgit.git.history import Past

NO_IDENTITY = "git does not know who you are"
_IDENTIFY = 'run `git config --global user.name "NAME"` and `git config --global user.email ADDRESS`'
_SIGNING_SECONDS = 60
_ATTEMPTS = 5


class IdentityError(KcpgitError):
    def __init__(self) -> None:
        self.reason = NO_IDENTITY
        super().__init__(f"Git does not know who you are; {_IDENTIFY}, then try again.")


@dataclass
class Committed:
    commit: str = ""
    """Empty when there was nothing to commit, or when the commit waits."""
    paths: list[str] = field(default_factory=list)
    waiting: str = ""
    """Why the commit waits."""
    held: dict[str, str] = field(default_factory=dict)
    """Files left uncommitted, each with its reason."""
    settled: list[str] = field(default_factory=list)
    """Files whose merge conflict was settled."""
    remarks: list[str] = field(default_factory=list)

    @property
    def notices(self) -> list[str]:
        lines = self.remarks + [f"{path} is left uncommitted: {reason}." for path, reason in self.held.items()]
        lines += [f"Settled the conflict in {path}, keeping every edit." for path in self.settled]
        if self.waiting == NO_IDENTITY:
            lines.append(f"Saved, but not committed: {NO_IDENTITY}; {_IDENTIFY}, then `kcpgit commit`.")
        elif self.waiting:
            lines.append(f"Saved, but the commit waits: {self.waiting}. Afterwards, `kcpgit commit` makes it.")
        return lines


def obstacle(trees: Trees) -> str:
    """Why no commit may be made just now, if so."""
    if operation := trees.repo.operation():
        return f"{operation} is in progress"
    return "" if trees.repo.branch() else "HEAD is detached"


def commit_files(
    trees: Trees, paths: Sequence[str], message: Message, *, fresh: Collection[str] = (), enabled: bool = True
) -> Committed:
    """Commit these files as they are on disk. `fresh` are names that no commit can have held.

    The caller holds `locks.writing`. If not `enabled`, the versions are only kept under the private ref.
    """
    try:
        for _ in range(_ATTEMPTS):
            try:
                return _attempt(trees, paths, message, fresh, enabled)
            except locks.RaceError:
                continue
        return Committed(waiting="another git command keeps changing the repository")
    except (GitError, IdentityError, locks.LockedError) as error:
        return Committed(waiting=error.reason)


def describe_edits(trees: Trees, tree: str | None, paths: Sequence[str]) -> Message:
    """A message for files that differ from `tree` because someone edited them."""

    def line(path: str) -> str:
        old, data = trees.find(tree, path), worktree.read(trees.repo, path)
        verb = "delete" if data is None else "update" if old else "add"
        if layout.kind_of(path) not in ("memory", "session"):
            return f"{verb} {path.removeprefix(STORE + '/')}"
        return about(verb, title_of(path, trees.repo.read(old.oid) if old and data is None else data or b""))

    lines = [*map(line, paths[:LISTED]), *paths[LISTED:]]
    return Message(lines[0]) if len(lines) == 1 else Message(f"{lines[0]} and {len(lines) - 1} more", lines)


def create(trees: Trees, tree: str, parents: Sequence[str | None], text: str, config: Mapping[str, str]) -> str:
    """A commit by the user's own identity, signed if theirs are. It moves no ref and runs no hook."""
    options = [word for parent in dict.fromkeys(parents) if parent for word in ("-p", parent)]
    if as_bool(config.get("commit.gpgsign")):  # commit-tree itself ignores this setting.
        options.append("-S")
    try:
        message = text.encode("utf-8", "replace")
        return trees.repo.run("commit-tree", tree, *options, stdin=message, timeout=_SIGNING_SECONDS)
    except GitError as error:
        if any(words in error.reason for words in ("auto-detect", "empty ident")):
            raise IdentityError from None
        raise


def _past(trees: Trees) -> "Past":
    from kcpgit.git.history import Past

    return Past(trees.repo)


def _attempt(trees: Trees, paths: Sequence[str], message: Message, fresh: Collection[str], enabled: bool) -> Committed:
    repo = trees.repo
    config, branch, head = repo.config(), repo.branch(), repo.head()
    driver.set_up(repo, config)
    with repo.scratch() as folder:
        index = locks.IndexCopy(repo, folder)
        entries = index.add(paths)
        backup_ref.keep(trees, entries, message.text({}))
        if not enabled:
            return Committed()
        if waiting := obstacle(trees):
            return Committed(waiting=waiting)
        base = trees.of(head)
        changes = {path: (old, new) for path, new in entries.items() if (old := trees.find(base, path)) != new}
        if not changes:
            index.install()
            return Committed()
        marks = {}
        if head and any(path not in fresh for path in changes):
            with _past(trees) as past:
                marks = past.marks_for(head, changes)
        tree = trees.edit(base, {path: new for path, (_, new) in changes.items()})
        commit = create(trees, tree, [head], message.text(marks), config)
        if repo.branch() != branch:
            raise locks.RaceError
        # The index goes first: a crash in between then leaves memory staged, not staged for deletion.
        index.install()
    locks.move_ref(repo, f"refs/heads/{branch}", commit, head, "commit memory")
    if len(changes) > 1 and any(new is None for _, new in changes.values()):
        with _past(trees) as past:  # It may hold a rename, which must stay known after this branch is squashed.
            past.learn(commit)
    return Committed(commit, list(changes))
