"""Whether a file came through git. A hook runs no program that did."""

import os
import re
from collections.abc import Iterator, Mapping

from kcpgit import places
from kcpgit.git.repo import Repo, run_git
from kcpgit.places import STORE

# Where the file system ignores case, a committed `Node_Modules` is the folder `node_modules`.
_IGNORING_CASE = {"GIT_LITERAL_PATHSPECS": "0"}
_RUNS_PROJECT_CODE = re.compile(
    r"\b(?:pre[-_]commit|prek|husky|lefthook|overcommit|commitlint|npx|npm|pnpm|yarn|bunx?|uv|poetry|make|just)\b"
)
_PROGRAM_SETTING = re.compile(r"filter\.(?P<filter>.+)\.(?:clean|smudge|process)|gpg\.(?:\w+\.)?program")
_TRANSPORT_SETTING = re.compile(
    r"core\.(?:sshcommand|gitproxy)|credential\.(?:.+\.)?helper|remote\..+\.(?:uploadpack|receivepack)|lfs\..+\.path"
)


def is_tracked(path: str) -> bool:
    """Whether any repository tracks this file, or a file in this folder. For a link, what it leads to counts too."""
    folder, name = os.path.split(os.path.abspath(path))
    itself = os.path.join(os.path.realpath(folder), name)
    return any(map(_is_in_index, {itself, os.path.realpath(path)}))


def tracked_program_in_use(repo: Repo) -> str | None:
    """A tracked program that git would run to commit the store: a signer, or a filter on the store's files.

    A tracked filter for other files is turned off in `repo`, since git may run it on them whenever it writes the index.
    """
    for filter_name, command in _tracked_programs(repo):
        if not filter_name or _filters_the_store(repo, filter_name):
            return command
        repo.turn_off_filter(filter_name)
    return None


def tracked_transport_program(repo: Repo) -> str | None:
    """A tracked program that git would run to reach a remote, such as a credential helper or a wrapper of ssh."""
    for key, command in repo.config().items():
        if _TRANSPORT_SETTING.fullmatch(key) and _names_a_tracked_file(repo, command.removeprefix("!")):
            return command
    return None


def turn_off_tracked_filters(repo: Repo) -> None:
    """For a reader: `git diff` runs a file's filter to compare it with a commit."""
    for filter_name, _ in _tracked_programs(repo):
        if filter_name:
            repo.turn_off_filter(filter_name)


def _tracked_programs(repo: Repo) -> Iterator[tuple[str | None, str]]:
    """Each command in git's settings that names a tracked file, with its filter's name, or None for a signer."""
    for key, command in repo.config().items():
        setting = _PROGRAM_SETTING.fullmatch(key)
        if setting and _names_a_tracked_file(repo, command):
            yield setting["filter"], command


def _names_a_tracked_file(repo: Repo, command: str) -> bool:
    files = [os.path.join(repo.checkout.root, word) for word in re.findall(r"""[^\s"';|&]+""", command)]
    return any(os.path.isfile(file) and is_tracked(file) for file in files)


def _filters_the_store(repo: Repo, name: str) -> bool:
    paths = repo.run("ls-files", "--cached", "--others", "-z", "--", STORE)
    answers = repo.run("check-attr", "--stdin", "-z", "filter", stdin=os.fsencode(paths))
    return f"\0filter\0{name}\0" in answers


def hook_path(repo: Repo, config: Mapping[str, str], name: str) -> str:
    """Where git looks for one of its hooks."""
    folder = config.get("core.hookspath") or os.path.join(repo.checkout.common_dir, "hooks")
    return os.path.join(repo.checkout.root, os.path.expanduser(folder), name)


def hook_came_through_git(repo: Repo, hook: str) -> bool:
    """Whether one of git's hooks is tracked, or as far as its text shows, hands over to something that is."""
    root, real = repo.checkout.root, os.path.realpath(hook)
    is_in_git_dir = real.startswith(repo.checkout.common_dir + os.sep)
    if (real.startswith(root + os.sep) and not is_in_git_dir) or is_tracked(hook):
        return True
    with open(hook, "rb") as file:
        script = re.sub(r"(?m)^\s*#.*", "", os.fsdecode(file.read()))
    if _RUNS_PROJECT_CODE.search(script):
        return True
    for word in set(re.findall(r"[\w./-]+", script)):
        parts = word.split("/")  # Its start may be a variable that holds the root.
        files = [os.path.join(root, *parts[start:]) for start in range(len(parts))]
        if any(os.path.isfile(file) and is_tracked(file) for file in files):
            return True
    return False


def _is_in_index(path: str) -> bool:
    checkout = places.enclosing(path if os.path.isdir(path) and not os.path.islink(path) else os.path.dirname(path))
    if checkout is None:
        return False
    pathspec = f":(literal,icase){os.path.relpath(path, checkout.root)}"
    listed = run_git(checkout.root, "ls-files", "--", pathspec, env=_IGNORING_CASE)
    return bool(listed.stdout) or listed.returncode != 0  # What git cannot tell is not trusted.
