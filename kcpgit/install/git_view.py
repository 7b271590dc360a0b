"""What git would make of the files that an installation touches."""

import functools
import os
from pathlib import Path

from kcpgit.git.repo import Repo, run_git
from kcpgit.places import Checkout


class GitView:
    """What git tracks and ignores in one worktree. Symlinks are followed, as an edit follows them."""

    def __init__(self, checkout: Checkout) -> None:
        self.checkout = checkout
        self._repo = Repo(checkout)

    def name_of(self, path: Path) -> str | None:
        """The path from the worktree's root; None for a file that is not in the worktree."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.checkout.root) or real.is_relative_to(self.checkout.common_dir):
            return None
        return real.relative_to(self.checkout.root).as_posix()

    def is_tracked(self, path: Path) -> bool:
        return self.name_of(path) in self._tracked

    def has_committed_ours(self, path: Path) -> bool:
        """Whether the last commit's version of the file has something of kcpgit's in it."""
        if not self.is_tracked(path):
            return False
        committed = self._repo.ask("cat-file", "blob", f"HEAD:{self.name_of(path)}") or ""
        return "kcpgit" in committed

    def can_hide(self, path: Path) -> bool:
        """Whether a rule in `info/exclude` would keep the file out of `git status`. A `!` in .gitignore outranks it."""
        name = self.name_of(path)
        if name is None:
            return True
        if name in self._tracked:
            return False
        arguments = ("check-ignore", "--verbose", "-z", "--stdin")
        done = run_git(self.checkout.root, *arguments, stdin=os.fsencode(name), env={"GIT_LITERAL_PATHSPECS": "0"})
        if done.returncode != 0:
            return done.returncode == 1  # No rule matches it. Any other code means that it is in a submodule.
        _source, _line, pattern, *_ = done.stdout.split(b"\0")
        return not pattern.startswith(b"!")

    def is_committed_link_out(self, path: Path) -> bool:
        """A link that arrived through git must not lead a write out of the worktree, or into git's own folder."""
        if not path.is_relative_to(self.checkout.root) or path == Path(os.path.realpath(path)) or self.name_of(path):
            return False
        name = path.relative_to(self.checkout.root)
        return any(step.as_posix() in self._tracked for step in (name, *name.parents))

    @functools.cached_property
    def _tracked(self) -> set[str]:
        return set(self._repo.tracked_files())
