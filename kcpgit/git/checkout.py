"""Bringing the files, the index and the branch to a new commit, in a way that the next run can finish or undo.

Those are three steps, and a crash can come between any two. So a journal says what is under way. Without it, a file
that was half taken in would look like someone's edit.
"""

import contextlib
import os
import shutil
from collections.abc import Iterator, Mapping

from kcpgit import files
from kcpgit.cache import Stamp, stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.git import locks, worktree
from kcpgit.git.outcomes import Committed, RaceError
from kcpgit.git.repo import Position, Repo
from kcpgit.git.trees import Changes, Files, Trees

_STAGING_ATTEMPTS = 4


def advance_to_commit(repo: Repo, start: Position, commit: str, index: locks.IndexCopy) -> None:
    """For a commit of what is on disk already, and staged in `index`."""
    # The index goes first: a crash in between then leaves memory staged, not staged for deletion.
    with _journal(repo, start, commit, writes_files=False):
        index.install()
        locks.move_branch(repo, start.branch, commit, start.head, "commit memory")


def advance_with_files(
    trees: Trees, start: Position, commit: str, changes: Changes, seen: Mapping[str, Stamp], texts: Mapping[str, bytes]
) -> None:
    """For a commit that brings `changes`. See `check_out`."""
    repo = trees.repo
    try:
        with _journal(repo, start, commit, writes_files=True):
            check_out(repo, changes, seen, texts)
            locks.move_branch(repo, start.branch, commit, start.head, "sync memory")
    except (KcpgitError, OSError):
        with contextlib.suppress(KcpgitError, OSError):
            recover(trees)
        raise


def recover(trees: Trees) -> Committed:
    """Finish the commit, or undo the checkout, of a run that was killed or failed."""
    repo = trees.repo
    finished = Committed()
    if not os.path.exists(_journal_path(repo)):
        return finished
    journal = files.load_json(_journal_path(repo))
    old, new = journal.get("old"), journal.get("new", "")
    now = repo.position()
    if new and new != now.head and repo.resolve(new):
        if journal["writes_files"]:
            _undo(trees, old, new, now.head)
        elif (now.head, now.branch, now.operation) == (old, journal["branch"], ""):
            finished = _finish_commit(trees, now, new)
    os.unlink(_journal_path(repo))
    return finished


def check_out(repo: Repo, changes: Changes, seen: Mapping[str, Stamp], texts: Mapping[str, bytes]) -> None:
    """Put these versions on disk and in the index, provided that each file still has the stamp in `seen`.

    A path in `texts` gets those bytes on disk, in place of the version that the index gets.
    """
    if not changes:
        return
    locks.wait_for_index(repo)
    arriving = {path: entry for path, entry in changes.items() if entry}
    leaving = [path for path, entry in changes.items() if entry is None]
    in_the_way = _in_the_way(leaving, arriving)
    with repo.scratch() as folder:
        _export(repo, arriving, folder)
        for path, text in texts.items():
            files.replace(os.path.join(folder, path), text)
        if worktree.stamps(repo, changes) != {path: seen[path] for path in changes}:
            raise RaceError
        for path in in_the_way:
            worktree.put(repo, path, None)
        for path in arriving:
            _move_into_place(repo, os.path.join(folder, path), path, seen[path])
    # A moved file is staged under its new name before the old one goes, so that no `git commit -a` can lose it.
    _stage(repo, {**dict.fromkeys(in_the_way), **arriving}, texts)
    rest = [path for path in leaving if path not in in_the_way]
    for path in rest:
        if stamp_of(worktree.on_disk(repo, path)) not in (seen[path], None):
            raise RaceError
        worktree.put(repo, path, None)
    _stage(repo, dict.fromkeys(rest), texts)


def replace_with(repo: Repo, changes: Changes) -> None:
    """Check these versions out over files that are known to hold no edit."""
    check_out(repo, changes, worktree.stamps(repo, changes), {})


@contextlib.contextmanager
def changing_index(repo: Repo) -> Iterator[locks.IndexCopy]:
    with repo.scratch() as folder:
        index = locks.IndexCopy(repo, folder)
        yield index
        index.install()


@contextlib.contextmanager
def _journal(repo: Repo, start: Position, commit: str, *, writes_files: bool) -> Iterator[None]:
    """It stays if the block raises."""
    facts = {"branch": start.branch, "old": start.head, "new": commit, "writes_files": writes_files}
    files.save_json(_journal_path(repo), facts)
    yield
    os.unlink(_journal_path(repo))


def _journal_path(repo: Repo) -> str:
    return os.path.join(repo.checkout.worktree_state, "journal.json")


def _finish_commit(trees: Trees, now: Position, commit: str) -> Committed:
    """If the crash came before the index had the commit's files, they are ordinary edits, and nothing needs doing."""
    paths = list(trees.diff(now.head, commit))
    unstaged = trees.repo.run("diff-index", "--cached", "--name-only", "-z", commit, "--").split("\0")
    if set(paths).isdisjoint(unstaged):
        with contextlib.suppress(KcpgitError):
            locks.move_branch(trees.repo, now.branch, commit, now.head, "commit memory")
            return Committed(commit, paths)
    return Committed()


def _undo(trees: Trees, old: str | None, new: str, head: str | None) -> None:
    """Put HEAD's version back wherever the checkout had got to. A file that was edited since stays."""
    repo = trees.repo
    committed = trees.files(head)
    arrived = {}
    for path, (_, entry) in trees.diff(old, new).items():
        if entry != committed.get(path) and worktree.holds(repo, path, entry.oid if entry else None):
            arrived[path] = committed.get(path)
    replace_with(repo, arrived)


def _in_the_way(leaving: list[str], arriving: Files) -> list[str]:
    """Files that go and that an arriving one needs the place of: as a folder, or under a name in another case."""
    needed_files = {path.casefold() for path in arriving}
    needed_folders = {folder for path in needed_files for folder in _folders_of(path)}
    found = []
    for path in leaving:
        name = path.casefold()
        if name in needed_files or name in needed_folders or needed_files.intersection(_folders_of(name)):
            found.append(path)
    return found


def _folders_of(path: str) -> list[str]:
    parts = path.split("/")
    return ["/".join(parts[:end]) for end in range(1, len(parts))]


def _export(repo: Repo, entries: Files, folder: str) -> None:
    """Have git write the files into `folder`, so that line-end conversion applies as in any checkout."""
    if entries:
        index = locks.IndexCopy(repo, folder, empty=True)
        index.set(entries)
        repo.run("checkout-index", "--all", "--force", f"--prefix={folder}/", env=index.env)


def _move_into_place(repo: Repo, exported: str, path: str, seen: Stamp) -> None:
    target = worktree.on_disk(repo, path)
    if stamp_of(target) not in (seen, None):
        raise RaceError
    os.makedirs(os.path.dirname(target), exist_ok=True)
    shutil.move(exported, target)


def _stage(repo: Repo, changes: Changes, texts: Mapping[str, bytes]) -> None:
    """Setting an entry keeps its exact name and content. Adding the file afterwards tells git that the two agree."""
    if not changes:
        return
    for attempts_left in reversed(range(_STAGING_ATTEMPTS)):
        try:
            with changing_index(repo) as index:
                index.set(changes)
                index.add([path for path, entry in changes.items() if entry and path not in texts])
            return
        except RaceError:
            if not attempts_left:
                raise
