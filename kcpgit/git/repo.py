"""Running git in one checkout, and plain questions about it."""

import os
import subprocess
import tempfile
import threading
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.git.ref_names import BACKUP_REF
from kcpgit.places import STORE, Checkout, os_path, private_folder

if TYPE_CHECKING:
    import git

# Git sets these for its own hooks. Inherited, they would aim our commands at another repository or index.
_DROPPED = (
    *("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX", "GIT_NAMESPACE"),
    *("GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_QUARANTINE_PATH"),
    *("GIT_GLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "GIT_NOGLOB_PATHSPECS"),
)
_ENVIRONMENT = {"LC_ALL": "C", "GIT_TERMINAL_PROMPT": "0", "GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
_CONFIG = (
    "core.fsmonitor=false",  # It can name a script in the repository.
    "user.useConfigOnly=true",  # Never an author that git made up from the host name.
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "log.follow=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
# Git keeps these as files, however it stores refs.
_OPERATION_FILES = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase or `git am`",
    "MERGE_HEAD": "a merge",
    "SQUASH_MSG": "a squash merge",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}
_OPERATION_REFS = {"CHERRY_PICK_HEAD": "a cherry-pick", "REVERT_HEAD": "a revert"}
_MOST_PATH_ARGUMENTS = 50
_MOST_RANGE_ARGUMENTS = 200
_SHA1_LENGTH = 40
SUBJECT_PREFIX = "memory: "
PREFIX_TRAILER = "Kcpgit-Prefix:"
"""It marks a commit of ours whose subject starts in another way."""


class GitError(KcpgitError):
    """Git itself failed."""

    def __init__(self, stderr: bytes) -> None:
        self.reason = reason_in(stderr.decode("utf-8", "replace"))
        super().__init__(f"Git failed ({self.reason}); `git status` or `git fsck` may say more.")


class Position(NamedTuple):
    """Where a checkout stands."""

    head: str | None
    """None before the first commit."""
    branch: str
    """Empty on a detached HEAD."""
    operation: str
    """What git is in the middle of, such as "a rebase"; empty if nothing."""
    backup: str | None
    """The tip of BACKUP_REF."""


def reason_in(stderr: str) -> str:
    """Git's first error, or else its last line."""
    lines = [line.strip() for line in stderr.splitlines() if line.strip()]
    errors = [line.partition(": ")[2] for line in lines if line.startswith(("fatal: ", "error: "))]
    for line in errors or lines[-1:]:
        return line.rstrip(".:")
    return "no reason given"


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _DROPPED} | _ENVIRONMENT


def command(*args: str, hooks: bool = False) -> list[str]:
    settings = _CONFIG if hooks else (*_CONFIG, f"core.hooksPath={os.devnull}")
    return ["git", *(word for setting in settings for word in ("-c", setting)), *map(os_path, args)]


def run_git(
    folder: str, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, timeout: float | None = None
) -> "subprocess.CompletedProcess[bytes]":
    try:
        return subprocess.run(
            command(*args),
            cwd=folder,
            env=environment() | (env or {}),
            input=stdin,
            capture_output=True,
            timeout=timeout,
            # In a session of its own, a ref update finishes and releases its lock even if we are killed.
            start_new_session="update-ref" in args or "fast-import" in args,
        )
    except FileNotFoundError:
        raise KcpgitError("Git was not found; install git 2.39 or newer.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"it gave no answer in {timeout} seconds".encode()) from None


def create_repository(folder: str) -> None:
    _output_of(run_git(private_folder(folder), "init", "-q"))


def _output_of(done: "subprocess.CompletedProcess[bytes]") -> bytes:
    if done.returncode:
        raise GitError(done.stderr)
    return done.stdout


def split_nul(output: str) -> list[str]:
    return [item for item in output.split("\0") if item]


def join_nul(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\0" for item in items)


def join_lines(items: Iterable[str]) -> bytes:
    return b"".join(os.fsencode(item) + b"\n" for item in items)


def store_pathspec(paths: Sequence[str]) -> Sequence[str]:
    """`paths` as arguments for git, or the whole store where they are too many for a command line."""
    if 0 < len(paths) <= _MOST_PATH_ARGUMENTS:
        return paths
    return [STORE]


class Repo:
    """Threads may share one."""

    def __init__(self, checkout: Checkout, cancelled: threading.Event | None = None) -> None:
        self.checkout = checkout
        self.cancelled = cancelled or threading.Event()
        """Set by another thread to end a fetch or a push, and to keep the next from starting."""
        self.is_unattended = False
        """Whether a hook started this work, and not a person."""
        self._reading = threading.Lock()
        self._overrides: tuple[str, ...] = ()
        self._merge_bases: dict[tuple[str, ...], str] = {}

    def run(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, timeout: float | None = None
    ) -> str:
        """A command's output, without its last line end."""
        done = run_git(self.checkout.root, *self._overrides, *args, stdin=stdin, env=env, timeout=timeout)
        return os.fsdecode(_output_of(done)).removesuffix("\n")

    def turn_off_filter(self, name: str) -> None:
        """From now on, git runs none of this filter's programs for us."""
        for setting in ("clean=", "smudge=", "process=", "required=false"):
            if f"filter.{name}.{setting}" not in self._overrides:
                self._overrides += ("-c", f"filter.{name}.{setting}")

    def ask(self, *args: str) -> str | None:
        """A command's output, or None where its failure simply means no."""
        try:
            return self.run(*args)
        except GitError:
            return None

    def read(self, blob: str) -> bytes:
        if len(blob) > _SHA1_LENGTH:  # GitPython reads only SHA-1 repositories.
            return _output_of(run_git(self.checkout.root, "cat-file", "blob", blob))
        try:
            with self._reading:
                return self._objects.get_object_data(blob)[3]
        except ValueError:
            raise self._missing(blob) from None

    def size(self, blob: str) -> int:
        if len(blob) > _SHA1_LENGTH:
            return int(self.run("cat-file", "-s", blob))
        try:
            with self._reading:
                return self._objects.get_object_header(blob)[2]
        except ValueError:
            raise self._missing(blob) from None

    def _missing(self, blob: str) -> GitError:
        with self._reading:  # In a partial clone, git exits over an object that it may not fetch.
            self._objects.clear_cache()
        return GitError(f"object {blob} is missing".encode())

    def lookup(self, names: Sequence[str]) -> list[str | None]:
        """The object that each name stands for, or None. One process answers them all."""
        if not names:
            return []
        lines = self.run("cat-file", "--batch-check=%(objectname)", stdin=join_lines(names)).split("\n")
        return [None if " " in line else line for line in lines]

    def write_blob(self, data: bytes, path: str = "") -> str:
        """Store `data` as it is, or with the conversions that `git add` applies to `path`."""
        conversion = f"--path={path}" if path else "--no-filters"
        return self.run("hash-object", "-w", conversion, "--stdin", stdin=data)

    def scratch(self) -> "tempfile.TemporaryDirectory[str]":
        """In .git, or where that is read-only, among the system's temporary files."""
        parent = private_folder(self.scratch_folder) if self.is_writable() else None
        return tempfile.TemporaryDirectory(dir=parent, ignore_cleanup_errors=True)

    @property
    def scratch_folder(self) -> str:
        return os.path.join(self.checkout.worktree_state, "scratch")

    def resolve(self, revision: str) -> str | None:
        """The commit that `revision` names, if any."""
        return self.ask("rev-parse", "-q", "--verify", "--end-of-options", f"{revision}^{{commit}}")

    def commit_named(self, revision: str) -> str:
        commit = self.resolve(revision)
        if commit is None:
            raise NotFoundError(f"There is no commit {revision!r}; `kcpgit log` lists those that changed memory.")
        return commit

    def branch(self) -> str:
        """The branch that is checked out, or "" on a detached HEAD."""
        return self.checkout.branch

    def head(self) -> str | None:
        return self.resolve("HEAD")

    def refs(self, *prefixes: str) -> dict[str, str]:
        """Ref names and their commits."""
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).splitlines()
        return dict(line.split(" ") for line in lines)

    def config(self) -> dict[str, str]:
        """Git's settings. Of a repeated key, the last value."""
        settings = {}
        for item in split_nul(self.run("config", "-z", "--list")):
            key, has_value, value = item.partition("\n")
            if (key, value) != ("core.hookspath", os.devnull):  # That one is our own.
                settings[key] = value if has_value else "true"
        return settings

    def is_ancestor(self, older: str, newer: str) -> bool:
        return self.merge_base(older, newer) == older

    def merge_base(self, *commits: str) -> str | None:
        """Where the first commit parted from the others. All are given by their ids."""
        if len(set(commits)) == 1:
            return commits[0]
        key = (commits[0], *sorted(commits[1:])) if len(commits) > 2 else tuple(sorted(commits))
        if key not in self._merge_bases and (found := self.ask("merge-base", *commits)):
            self._merge_bases[key] = found
        return self._merge_bases.get(key)

    def merge_bases(self, commit: str, others: Sequence[str]) -> list[str | None]:
        """Where `commit` parted from each of `others`, with one process for hundreds of them."""
        bases: dict[str, str] = {commit: commit}
        asked = [other for other in others if other != commit]
        for start in range(0, len(asked), _MOST_RANGE_ARGUMENTS):
            ranges = [f"{other}...{commit}" for other in asked[start : start + _MOST_RANGE_ARGUMENTS]]
            other = ""
            for line in self.run("rev-parse", *ranges).splitlines():  # Both ends, then each base with a caret.
                if line.startswith("^"):
                    bases.setdefault(other, line[1:])
                elif line != commit:
                    other = line
        return [bases.get(other) for other in others]

    def position(self) -> Position:
        head, backup, *stopped_at = self.lookup(["HEAD", BACKUP_REF, *_OPERATION_REFS])
        operations = [name for name, commit in zip(_OPERATION_REFS.values(), stopped_at, strict=True) if commit]
        for file, name in _OPERATION_FILES.items():
            if os.path.exists(os.path.join(self.checkout.git_dir, file)):
                return Position(head, self.branch(), name, backup)
        return Position(head, self.branch(), operations[0] if operations else "", backup)

    def is_shallow(self) -> bool:
        return self.run("rev-parse", "--is-shallow-repository") == "true"

    def is_writable(self) -> bool:
        """A sandbox may allow writing to the checkout and not to .git, whatever the permissions there say."""
        try:
            for folder in {self.checkout.git_dir, self.checkout.common_dir}:
                tempfile.TemporaryFile(dir=folder).close()
        except OSError:
            return False
        return True

    def require_usable(self) -> None:
        """Raise if git cannot work here, as when it distrusts the folder's owner."""
        self.run("rev-parse", "--git-dir")

    def remotes(self) -> list[str]:
        return self.run("remote").split()

    def has_ever_held(self, path: str) -> bool:
        """Whether any commit behind HEAD touched `path`."""
        return bool(self.ask("log", "-1", "--format=%H", "--", path))

    def tracked_files(self, *folders: str) -> list[str]:
        return list(dict.fromkeys(split_nul(self.run("ls-files", "-z", "--", *folders))))

    def worktrees(self) -> list[str]:
        """The root of each checkout of this repository."""
        fields = split_nul(self.run("worktree", "list", "--porcelain", "-z"))
        return [field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")]

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Those of `paths` that an ignore rule covers, tracked or not."""
        listing = join_nul(paths)
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses every kind of pathspec magic.
        done = run_git(self.checkout.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=listing, env=plain)
        return set(split_nul(os.fsdecode(done.stdout)))

    def is_ignored(self, path: str) -> bool:
        return bool(self.ignored([path]))

    def head_is_memory_commit(self) -> bool:
        shown = self.ask("log", "-1", "--format=%B", "--name-only", "--no-renames", "-z", "HEAD", "--") or ""
        message, *paths = split_nul(shown) or [""]
        is_ours = message.startswith(SUBJECT_PREFIX) or f"\n{PREFIX_TRAILER}" in message
        return is_ours and all(path.lstrip("\n").startswith(STORE + "/") for path in paths)

    @cached_property
    def _objects(self) -> "git.Git":
        """GitPython keeps one `git cat-file` running for all reads."""
        import git  # It takes longer to load than most commands take to run.

        reader = git.Git(self.checkout.root)
        reader.update_environment(GIT_DIR=self.checkout.git_dir, GIT_TERMINAL_PROMPT="0")
        return reader
