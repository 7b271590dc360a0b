"""Where things are: the repository, its store, and local state.

The per-call hook imports this module, so it imports only `os` and `sys`.
"""

import os

from kcpgit.errors import KcpgitError

STORE = "agent-memory"
NO_LAZY_FETCH = "GIT_NO_LAZY_FETCH"
"""While this variable is set, a partial clone does not go to its remote for an object that it lacks."""


class Checkout:
    """One checkout of a git repository, which may or may not hold a store."""

    def __init__(self, root: str, git_dir: str) -> None:
        self.root = root
        self.git_dir = git_dir
        self.common_dir = _follow(os.path.join(git_dir, "commondir")) or git_dir
        self.store = os.path.join(root, STORE)
        self.state = os.path.join(self.common_dir, "kcpgit")
        """What cannot be rebuilt, shared by all worktrees: events, locks, accepted settings."""
        self.cache = os.path.join(git_dir, "kcpgit", "cache")
        """What can be rebuilt, for this worktree."""
        self.shared_cache = os.path.join(self.common_dir, "kcpgit", "cache")
        """What can be rebuilt, and is the same for all worktrees."""
        self.worktree_state = os.path.join(git_dir, "kcpgit", "worktree")
        """What cannot be rebuilt, for this worktree alone."""

    @property
    def has_store(self) -> bool:
        """A symlink does not count: one that arrived through git could lead anywhere."""
        return os.path.isdir(self.store) and not os.path.islink(self.store)

    @property
    def branch(self) -> str:
        """The branch that is checked out, or "" on a detached HEAD."""
        ref = _first_line(os.path.join(self.git_dir, "HEAD")).removeprefix("ref: ")
        if ref == "refs/heads/.invalid":  # What the file says when refs are kept in a reftable, which only git reads.
            import subprocess

            asked = subprocess.run(
                ["git", "--git-dir", self.git_dir, "symbolic-ref", "-q", "HEAD"], capture_output=True
            )
            ref = os.fsdecode(asked.stdout).strip()
        return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else ""


def enclosing(path: str) -> Checkout | None:
    """The checkout that holds `path`, if any."""
    folder = os.path.realpath(path)
    while True:
        dot_git = os.path.join(folder, ".git")
        git_dir = dot_git if os.path.isdir(dot_git) else _follow(dot_git, "gitdir: ")
        if git_dir and os.path.isfile(os.path.join(git_dir, "HEAD")):
            return Checkout(folder, git_dir)
        folder, below = os.path.split(folder)
        if not below:
            return None


def locate(cwd: str, store: str | None = None) -> Checkout | None:
    """The checkout named by `store`, else by KCPGIT_STORE, else the one that holds `cwd`."""
    named = store or os.environ.get("KCPGIT_STORE")
    if not named:
        return enclosing(cwd)
    path = os.path.normpath(os.path.join(cwd, os.path.expanduser(named)))
    checkout = enclosing(path)
    if checkout is None or os.path.realpath(path) not in (checkout.root, os.path.realpath(checkout.store)):
        raise KcpgitError(f"{named} is not a store; name the root of a git repository, or the {STORE}/ folder there.")
    return checkout


def user_config() -> str:
    """The folder of the user's own settings and manifests."""
    return _user_folder("XDG_CONFIG_HOME", "APPDATA", ".config")


def user_data() -> str:
    """The folder that holds the personal store, unless the setting `git_repo` names another."""
    return _user_folder("XDG_DATA_HOME", "APPDATA", ".local/share")


def linked_stores() -> str:
    """The folder that holds a clone of each linked store."""
    return os.path.realpath(os.path.join(user_data(), "links"))


def user_state() -> str:
    """The folder of local state that belongs to no repository."""
    return _user_folder("XDG_STATE_HOME", "LOCALAPPDATA", ".local/state")


def bundled(name: str) -> str:
    """The shipped `templates` or `manifests` folder: inside the package in a wheel, beside it in a checkout."""
    package = os.path.dirname(os.path.abspath(__file__))
    inside = os.path.join(package, "bundled", name)
    return inside if os.path.isdir(inside) else os.path.join(os.path.dirname(package), name)


def private_folder(path: str) -> str:
    """Make `path`, with every folder that is missing above it readable by its owner only."""
    if not os.path.isdir(path):
        private_folder(os.path.dirname(os.path.abspath(path)))
        os.makedirs(path, mode=0o700, exist_ok=True)
    return path


def private_file(path: str) -> None:
    """Make an empty file that only its owner can read, unless one is there."""
    private_folder(os.path.dirname(path))
    os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it, by their names alone."""
    return os.path.join(path, "").startswith(os.path.join(folder, ""))


def text_of(name: str) -> str:
    """The text in a file name or an argument. Git and the hosts spell these in UTF-8, whatever the locale is.

    Python decodes them by the locale. That reading stands only for bytes that are not UTF-8.
    """
    try:
        return os.fsencode(name).decode()
    except UnicodeError:
        return name


def os_path(text: str) -> str:
    """The path that Python must be given, under this locale, to reach the file whose name is `text` in UTF-8."""
    try:
        return os.fsdecode(text_of(text).encode())
    except UnicodeError:
        return text


def _user_folder(xdg: str, windows: str, fallback: str) -> str:
    base = os.environ.get(xdg) or (os.environ.get(windows) if os.name == "nt" else None)
    return os.path.join(base or os.path.join(os.path.expanduser("~"), fallback), "kcpgit")


def _follow(pointer: str, prefix: str = "") -> str:
    """The folder that one of git's pointer files names."""
    line = _first_line(pointer)
    if not line or not line.startswith(prefix):
        return ""
    return os.path.realpath(os.path.join(os.path.dirname(pointer), line.removeprefix(prefix)))


def _first_line(path: str) -> str:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.readline(4096).rstrip(b"\r\n"))
    except OSError:
        return ""
