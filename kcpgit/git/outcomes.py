"""What came of a commit, as data, and the sentences that tell a user so."""

from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple

from kcpgit.errors import KcpgitError
from kcpgit.memory.commit_checks import held_because
from kcpgit.problems import Problem

_IDENTIFY = 'run `git config --global user.name "NAME"` and `git config --global user.email ADDRESS`'


class Cause(Enum):
    """Why no commit can be made just now."""

    OPERATION = "{} is in progress"
    DETACHED = "HEAD is detached"
    NO_IDENTITY = "git does not know who you are"
    LOCKED = "git is locked ({})"
    RACE = "another git command keeps changing the repository"
    GIT_FAILED = "git failed ({})"
    READ_ONLY = ".git cannot be written to"
    IN_GIT_COMMIT = "`git commit` is running"
    TRACKED_PROGRAM = "git would run {}, which came with the repository"


class Obstacle(NamedTuple):
    cause: Cause
    detail: str = ""

    def __str__(self) -> str:
        return self.cause.value.format(self.detail)


class ObstacleError(KcpgitError):
    def __init__(self, cause: Cause, detail: str = "") -> None:
        self.obstacle = Obstacle(cause, detail)
        clause = str(self.obstacle)
        advice = f"{_IDENTIFY}, then try again" if cause is Cause.NO_IDENTITY else "try again afterwards"
        super().__init__(f"{clause[0].upper()}{clause[1:]}; {advice}.")


class RaceError(ObstacleError):
    """The index, the branch or a file changed under us. Starting again is safe."""

    def __init__(self) -> None:
        super().__init__(Cause.RACE)


@dataclass
class Committed:
    commit: str = ""
    """Empty when there was nothing to commit, or when there was an obstacle."""
    paths: list[str] = field(default_factory=list)
    obstacle: Obstacle | None = None
    held_back: list[Problem] = field(default_factory=list)
    """Why files were left uncommitted."""
    masked: list[Problem] = field(default_factory=list)
    """Lines of pages that were committed without their secret."""
    postponed: list[str] = field(default_factory=list)
    """Files that will only be changed once git's operation is over."""
    settled: list[str] = field(default_factory=list)
    """Files whose merge conflict was settled."""
    conflicts: list[Problem] = field(default_factory=list)
    """Where a merge kept both sides."""
    remarks: list[str] = field(default_factory=list)
    """What the caller wants to tell the user besides."""

    @property
    def waiting(self) -> str:
        return str(self.obstacle or "")

    @property
    def held(self) -> dict[str, str]:
        return reasons_by_path(self.held_back)

    @property
    def notices(self) -> list[str]:
        lines = list(self.remarks)
        lines += [f"{path} is left uncommitted: {reason}." for path, reason in self.held.items()]
        for path, reason in reasons_by_path(self.masked).items():
            lines.append(f"Part of {path} stays on this machine: {reason}.")
        lines += [f"Settled the conflict in {path}, keeping every edit." for path in self.settled]
        lines += map(announce_conflict, self.conflicts)
        if self.obstacle:
            lines.append(self._not_committed(self.obstacle))
        return lines

    def after(self, earlier: "Committed") -> "Committed":
        """This outcome, taking in what an `earlier` commit of the same command did."""
        self.commit = self.commit or earlier.commit
        self.paths = list(dict.fromkeys(earlier.paths + self.paths))
        self.conflicts = earlier.conflicts + self.conflicts
        return self

    def require_identity(self) -> None:
        """Most obstacles pass by themselves. This one is an error, since the user has to act."""
        if self.obstacle and self.obstacle.cause is Cause.NO_IDENTITY:
            raise ObstacleError(Cause.NO_IDENTITY)

    def to_json(self) -> dict[str, Any]:
        return {
            "commit": self.commit,
            "paths": self.paths,
            "waiting": self.waiting,
            "held": self.held,
            "settled": self.settled,
            "remarks": self.remarks + [announce_conflict(conflict) for conflict in self.conflicts],
        }

    def _not_committed(self, obstacle: Obstacle) -> str:
        if self.postponed:
            return (
                f"Saved. As {obstacle}, {', '.join(self.postponed)} is left alone for now; "
                "afterwards, `kcpgit commit` or any other write applies the change."
            )
        if obstacle.cause is Cause.IN_GIT_COMMIT:
            return f"Saved, with no commit of its own: {obstacle}."
        if obstacle.cause is Cause.NO_IDENTITY:
            return f"Saved, but not committed: {obstacle}; {_IDENTIFY}, then `kcpgit commit`."
        return f"Saved, but not committed: {obstacle}. Run `kcpgit commit` afterwards."


def reasons_by_path(problems: list[Problem]) -> dict[str, str]:
    """The first reason for each file, as a clause that follows its name. Line 0 stands for the whole file."""
    reasons: dict[str, str] = {}
    for problem in problems:
        reasons.setdefault(problem.path, held_because(problem) if problem.line else problem.message)
    return reasons


def announce_refused_message(reason: str) -> str:
    return (
        f"The commit-msg hook refused kcpgit's message ({reason}), so the commit was made without it. "
        "Set message.prefix or message.trailers to suit it, or run `kcpgit config commit staged`."
    )


def announce_conflict(conflict: Problem) -> str:
    return f"{conflict.path}:{conflict.line}: {conflict.message}."


def announce_undeleted(path: str) -> str:
    return f"{path}: one side deleted what the other edited, so it stays."
