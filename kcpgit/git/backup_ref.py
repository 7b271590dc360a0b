"""Every version saved in this clone, under a private ref, so that a reset or a removed worktree loses nothing.

Each commit there holds only the files of one write. Sync never pushes the ref.
"""

from collections.abc import Iterator, Mapping

from kcpgit.git import locks
from kcpgit.git.history_cache import read_log
from kcpgit.git.repo import GitError, Repo
from kcpgit.git.trees import Entry, Trees

REF = "refs/kcpgit/saved"
_NOBODY = {f"GIT_{who}_{what}": "kcpgit" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")}


def keep(trees: Trees, entries: Mapping[str, Entry | None], message: str) -> None:
    repo = trees.repo
    present = {path: entry for path, entry in entries.items() if entry}
    if not present:
        return
    tree, tip = trees.edit(None, present), repo.resolve(REF)
    if tree == trees.of(tip):
        return
    arguments, text = ["commit-tree", tree, *(["-p", tip] if tip else [])], message.encode("utf-8", "replace")
    try:
        commit = repo.run(*arguments, stdin=text)
    except GitError:  # This must work before the user has told git who they are.
        commit = repo.run(*arguments, stdin=text, env=_NOBODY)
    locks.move_ref(repo, REF, commit, tip, "keep saved versions")


def versions(repo: Repo) -> Iterator[tuple[str, str, int]]:
    """Each saved version as (path, blob, time), newest first."""
    if repo.resolve(REF):
        for logged in reversed(list(read_log(repo, [REF]))):
            yield from ((path, oids[-1], logged.time) for path, _, oids in logged.rows if oids[-1])
