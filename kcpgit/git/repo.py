"""Running git in one checkout, and plain questions about it."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from kcpgit.errors import KcpgitError, NotFoundError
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
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",  # It can name a script in the repository.
    "user.useConfigOnly=true",  # Never an author that git made up from the host name.
    "i18n.commitEncoding=UTF-8",
    "i18n.logOutputEncoding=UTF-8",
    "log.showSignature=false",
    "log.follow=false",
    "gc.auto=0",
    "maintenance.auto=false",
)
_OPERATIONS = {
    "rebase-merge": "a rebase",
    "rebase-apply": "a rebase or `git am`",
    "MERGE_HEAD": "a merge",
    "SQUASH_MSG": "a squash merge",
    "CHERRY_PICK_HEAD": "a cherry-pick",
    "REVERT_HEAD": "a revert",
    "sequencer": "a cherry-pick or revert",
    "BISECT_LOG": "a bisect",
}
SUBJECT_PREFIX = "memory: "


class GitError(KcpgitError):
    """Git itself failed."""

    def __init__(self, stderr: bytes) -> None:
        lines = [line.strip() for line in stderr.decode("utf-8", "replace").splitlines() if line.strip()]
        first = next((line for line in lines if line.startswith(("fatal:", "error:"))), lines[-1] if lines else "")
        self.reason = first.removeprefix("fatal: ").removeprefix("error: ").rstrip(".:") or "no reason given"
        super().__init__(f"Git failed ({self.reason}); put that right and try again.")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in _DROPPED} | _ENVIRONMENT


def command(*args: str) -> list[str]:
    return ["git", *(word for setting in _CONFIG for word in ("-c", setting)), *map(os_path, args)]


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
            start_new_session=args[0] == "update-ref",
        )
    except FileNotFoundError:
        raise KcpgitError("Git was not found; install git 2.39 or newer.") from None
    except subprocess.TimeoutExpired:
        raise GitError(f"`git {args[0]}` gave no answer in {timeout} seconds".encode()) from None


def create_repository(folder: str) -> None:
    done = run_git(private_folder(folder), "init", "-q")
    if done.returncode:
        raise GitError(done.stderr)


def split_nul(output: str) -> list[str]:
    return [item for item in output.split("\0") if item]


class Repo:
    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout

    def run(
        self, *args: str, stdin: bytes = b"", env: dict[str, str] | None = None, timeout: float | None = None
    ) -> str:
        """A command's output, without its last line end."""
        done = run_git(self.checkout.root, *args, stdin=stdin, env=env, timeout=timeout)
        if done.returncode:
            raise GitError(done.stderr)
        return os.fsdecode(done.stdout).removesuffix("\n")

    def ask(self, *args: str) -> str | None:
        """A command's output, or None where its failure simply means no."""
        try:
            return self.run(*args)
        except GitError:
            return None

    def read(self, oid: str) -> bytes:
        """An object's content."""
        if self.hash_name != "sha1":  # GitPython reads only SHA-1 repositories.
            return run_git(self.checkout.root, "cat-file", self.run("cat-file", "-t", oid), oid).stdout
        try:
            return self._objects.get_object_data(oid)[3]
        except ValueError:
            raise GitError(f"object {oid} is missing".encode()) from None

    def has(self, oid: str) -> bool:
        if self.hash_name != "sha1":
            return self.ask("cat-file", "-e", oid) is not None
        try:
            return bool(self._objects.get_object_header(oid))
        except ValueError:
            return False

    def size(self, oid: str) -> int:
        return self._objects.get_object_header(oid)[2] if self.hash_name == "sha1" else len(self.read(oid))

    def write(self, kind: str, contents: Sequence[bytes]) -> list[str]:
        """Store objects exactly as given, and return their ids."""
        if len(contents) < 2:
            return [self.run("hash-object", "-w", "--no-filters", "-t", kind, "--stdin", stdin=c) for c in contents]
        with self.scratch() as folder:
            names = [os.path.join(folder, str(number)) for number in range(len(contents))]
            for name, content in zip(names, contents, strict=True):
                with open(name, "wb") as file:
                    file.write(content)
            listing = os.fsencode("\n".join(names))
            return self.run("hash-object", "-w", "--no-filters", "-t", kind, "--stdin-paths", stdin=listing).split()

    def scratch(self) -> "tempfile.TemporaryDirectory[str]":
        return tempfile.TemporaryDirectory(dir=private_folder(self.scratch_folder), ignore_cleanup_errors=True)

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
        if self.checkout.branch != ".invalid":  # What the HEAD file says when refs are kept in a reftable.
            return self.checkout.branch
        return (self.ask("symbolic-ref", "-q", "HEAD") or "").removeprefix("refs/heads/")

    def head(self) -> str | None:
        return self.resolve("HEAD")

    def refs(self, *prefixes: str) -> dict[str, str]:
        """Ref names and their commits."""
        lines = self.run("for-each-ref", "--format=%(refname) %(objectname)", *prefixes).splitlines()
        return dict(line.split(" ") for line in lines)

    def config(self) -> dict[str, str]:
        """Git's settings. Of a repeated key, the last value."""
        pairs = (item.partition("\n") for item in split_nul(self.run("config", "-z", "--list")))
        return {key: value if found else "true" for key, found, value in pairs}

    def is_ancestor(self, older: str, newer: str) -> bool:
        return older == newer or self.ask("merge-base", "--is-ancestor", older, newer) is not None

    def merge_base(self, first: str, second: str) -> str | None:
        return first if first == second else self.ask("merge-base", first, second)

    def operation(self) -> str:
        """What git is in the middle of, if anything."""
        names = (
            name for file, name in _OPERATIONS.items() if os.path.exists(os.path.join(self.checkout.git_dir, file))
        )
        return next(names, "")

    def require_usable(self) -> None:
        """Raise if git cannot work here, as when it distrusts the folder's owner."""
        self.run("rev-parse", "--git-dir")

    def remotes(self) -> list[str]:
        return self.run("remote").split()

    def has_ever_held(self, path: str) -> bool:
        """Whether any commit behind HEAD touched `path`."""
        return bool(self.ask("log", "-1", "--format=%H", "--", path))

    def tracked_files(self) -> list[str]:
        return list(dict.fromkeys(split_nul(self.run("ls-files", "-z"))))

    def worktrees(self) -> list[str]:
        """The root of each checkout of this repository."""
        fields = split_nul(self.run("worktree", "list", "--porcelain", "-z"))
        return [field.removeprefix("worktree ") for field in fields if field.startswith("worktree ")]

    def ignored(self, paths: Sequence[str]) -> set[str]:
        """Those of `paths` that an ignore rule covers, tracked or not."""
        listing = os.fsencode("\0".join(paths))
        plain = {"GIT_LITERAL_PATHSPECS": "0"}  # check-ignore refuses every kind of pathspec magic.
        done = run_git(self.checkout.root, "check-ignore", "--no-index", "-z", "--stdin", stdin=listing, env=plain)
        return set(split_nul(os.fsdecode(done.stdout)))

    def is_ignored(self, path: str) -> bool:
        return bool(self.ignored([path]))

    def head_is_memory_commit(self) -> bool:
        shown = self.ask("log", "-1", "--format=%s", "--name-only", "--no-renames", "-z", "HEAD", "--") or ""
        subject, *paths = split_nul(shown) or [""]
        return subject.startswith(SUBJECT_PREFIX) and all(path.lstrip("\n").startswith(STORE + "/") for path in paths)

    @cached_property
    def hash_name(self) -> str:
        return self.run("rev-parse", "--show-object-format")

    @cached_property
    def _objects(self) -> "git.Git":
        """GitPython keeps one `git cat-file` running for all reads."""
        import git

        reader = git.Git(self.checkout.root)
        reader.update_environment(GIT_DIR=self.checkout.git_dir, GIT_TERMINAL_PROMPT="0")
        return reader
