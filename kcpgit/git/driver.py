"""The merge driver that joins two edits of one memory file during `git pull` and `git rebase`.

`agent-memory/.gitattributes` names it. A clone in which it is not set up gets git's ordinary merge.
"""

import contextlib
import os
import shlex
import sys
from collections.abc import Mapping
from pathlib import Path

from kcpgit import cache
from kcpgit.git.repo import GitError, Repo

_KEY = "merge.kcpgit.driver"


def command() -> str:
    """If this Python is gone, or the file cannot be merged by item, git's own merge takes over."""
    python = shlex.quote(Path(sys.executable).as_posix())
    # -P keeps the checkout off the import path: what it holds must never run.
    ours = f"{python} -P -m kcpgit.git.driver %O %A %B %P 2>/dev/null"
    return f"{ours} || git merge-file -L ours -L base -L theirs %A %O %B"


def set_up(repo: Repo, config: Mapping[str, str]) -> None:
    if config.get(_KEY) != command():
        with contextlib.suppress(GitError):
            repo.run("config", "--local", _KEY, command())


def set_up_on_first_use(repo: Repo) -> None:
    """Whatever command a clone first runs. After that, git is asked only when its settings have changed."""

    def check(sources: cache.Sources) -> bool:
        if repo.ask("config", "--get", _KEY) is None:
            set_up(repo, {})
        sources.watch([os.path.join(repo.checkout.common_dir, "config")])
        return True

    cache.get(repo.checkout, "merge-driver", check)


def main(base: str, ours: str, theirs: str, path: str) -> int:
    # Every read imports this module, and only git's call needs these.
    from kcpgit.git.merge_text import merge_text
    from kcpgit.git.outcomes import announce_conflict, announce_undeleted

    merged = merge_text(path, *(Path(name).read_bytes() for name in (base, ours, theirs)))
    if merged is None:
        return 1
    Path(ours).write_bytes(merged.data)
    for conflict in merged.conflicts:  # The installed command drops stderr.
        print(f"kcpgit: {announce_conflict(conflict)}")
    if merged.undeleted:
        print(f"kcpgit: {announce_undeleted(path)}")
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
