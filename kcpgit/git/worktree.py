"""The store's files on disk: what has changed, and replacing them without overwriting an edit."""

import contextlib
import os
import re
import shutil
from collections.abc import Mapping, Sequence

from kcpgit import files
from kcpgit.cache import stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.git import backup_ref, locks
from kcpgit.git.messages import Message
from kcpgit.git.repo import Repo, split_nul
from kcpgit.git.trees import FILE, Entry, Trees
from kcpgit.memory import layout
from kcpgit.memory.commit_checks import hazards
from kcpgit.memory.markers import has_conflict_markers
from kcpgit.memory.merge import merge
from kcpgit.memory.model import MAX_BYTES
from kcpgit.places import STORE

_UNMERGED = ("DD", "AU", "UD", "UA", "DU", "AA", "UU")
_DEBRIS = re.compile(r"/(?!\.git(?:attributes|ignore|keep)$)[.#]|(?:~|\.(?:tmp|bak|orig|rej|sw[op])|/Thumbs\.db)$")


def changed(repo: Repo, paths: Sequence[str] = ()) -> dict[str, str]:
    """Each uncommitted path with git's two-letter state. Editors' swap and backup files do not count."""
    options = ("--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")
    rows = [
        (row[:2], row[3:])
        for row in split_nul(repo.run("status", *options, "--", *(paths if 0 < len(paths) < 50 else [STORE])))
    ]
    return {path: state for state, path in rows if state != "??" or not _DEBRIS.search(path)}


def all_files(repo: Repo) -> list[str]:
    """Every file in the store, committed or not, without going through a symlink."""
    root = repo.checkout.root
    found = (
        f"{os.path.relpath(folder, root).replace(os.sep, '/')}/{name}"
        for folder, _, names in os.walk(repo.checkout.store)
        for name in names
    )
    return sorted(path for path in found if not _DEBRIS.search(path))


def on_disk(repo: Repo, path: str) -> str:
    """The full name of a store file, which no symlink may lead elsewhere."""
    full = os.path.join(repo.checkout.root, *path.split("/"))
    if not layout.is_inside(path) or os.path.normcase(os.path.realpath(full)) != os.path.normcase(full):
        raise KcpgitError(f"{path} is a symlink or leads outside {STORE}/; replace it with an ordinary file or folder.")
    return full


def read(repo: Repo, path: str, limit: int = -1) -> bytes | None:
    try:
        with open(on_disk(repo, path), "rb") as file:
            return file.read(limit)
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError):
        return None


def put(repo: Repo, path: str, data: bytes | None, *, durable: bool = True) -> None:
    """Replace a store file atomically, or delete it with the folders that this empties."""
    full = on_disk(repo, path)
    if data is not None:
        files.replace(full, data, durable=durable, staging=repo.scratch_folder)
        return
    with contextlib.suppress(FileNotFoundError):
        os.unlink(full)
    with contextlib.suppress(OSError):
        while (full := os.path.dirname(full)) != repo.checkout.store:
            os.rmdir(full)


def keep_uncommitted(trees: Trees, paths: list[str]) -> None:
    """Before kcpgit replaces or deletes files, put any version that git has never seen under the private ref."""
    present = {path: data for path in paths if (data := read(trees.repo, path, MAX_BYTES + 1))}
    unseen = {
        p: data for p, data in present.items() if not trees.repo.has(layout.version_of(data)) and not hazards(data)
    }
    entries = [Entry(FILE, oid) for oid in trees.repo.write("blob", list(unseen.values()))]
    with contextlib.suppress(KcpgitError):
        backup_ref.keep(trees, dict(zip(unseen, entries, strict=True)), Message("keep edits made by hand").text({}))


def stamps(repo: Repo, paths: Mapping[str, object]) -> dict[str, object]:
    return {path: stamp_of(os.path.join(repo.checkout.root, path)) for path in paths}


def check_out(repo: Repo, changes: Mapping[str, Entry | None], seen: Mapping[str, object]) -> None:
    """Put these versions on disk and in the index, provided that each file still has the stamp in `seen`."""
    if not changes:
        return
    locks.wait_for_index(repo)
    with repo.scratch() as folder:
        _export(repo, {path: entry for path, entry in changes.items() if entry}, folder)
        if stamps(repo, changes) != {path: seen[path] for path in changes}:
            raise locks.RaceError
        for path, entry in sorted(changes.items(), key=lambda change: change[1] is not None):
            if stamp_of(on_disk(repo, path)) != seen[path]:
                raise locks.RaceError
            if entry:
                os.makedirs(os.path.dirname(on_disk(repo, path)), exist_ok=True)
                shutil.move(os.path.join(folder, path), on_disk(repo, path))
            else:
                put(repo, path, None)
    stage(repo, list(changes))


def stage(repo: Repo, paths: list[str]) -> None:
    for last_try in (False, False, False, True):
        with repo.scratch() as folder:
            index = locks.IndexCopy(repo, folder)
            index.add(paths)
            try:
                return index.install()
            except locks.RaceError:
                if last_try:
                    raise
    return None


def settle_conflicts(repo: Repo, states: Mapping[str, str]) -> list[str]:
    """Finish what git's merge left open in the store. An edit beats a deletion; a user's own resolution stands."""
    settled = []
    for path in [path for path, state in states.items() if state in _UNMERGED and layout.is_inside(path)]:
        rows = [row.partition("\t")[0].split() for row in split_nul(repo.run("ls-files", "-uz", "--", path))]
        if not all(mode.startswith("100") for mode, _, _ in rows):
            continue
        stages = {int(stage): repo.read(oid) for _, oid, stage in rows}
        present = read(repo, path)
        if present and has_conflict_markers(present, in_code_too=True):
            merged = merge(path, stages.get(1, b""), stages[2], stages[3]) if {2, 3} <= set(stages) else None
            if merged is None:
                continue
            put(repo, path, merged.data)
        settled.append(path)
    if settled:
        stage(repo, settled)
    return settled


def catch_up_after_reset(trees: Trees) -> None:
    """After `git reset` to a newer commit, the files are still the older ones. That is no edit, and no deletion."""
    repo = trees.repo
    log = os.path.join(repo.checkout.git_dir, "logs", "HEAD")
    try:
        with open(log, "rb") as file:
            file.seek(max(0, os.path.getsize(log) - 4096))
            last, when = file.read().decode("utf-8", "replace").splitlines()[-1], os.stat(log).st_mtime_ns
    except (OSError, IndexError):
        return
    old, new, *_ = [*last.split(" "), ""]
    if "\treset: " not in last or not repo.has(old) or repo.is_ancestor(new, old):
        return
    dirty, behind = changed(repo), {}
    for path, (was, now) in trees.diff(trees.of(old), trees.of(new)).items():
        data = read(repo, path) if path in dirty else None
        untouched = _modified(on_disk(repo, path)) <= when if path in dirty else False
        if untouched and (data and layout.version_of(data)) == (was and layout.version_of(repo.read(was.oid))):
            behind[path] = now
    # A file that only the older commit had may be a memory that was never shared: it stays.
    behind = {path: entry for path, entry in behind.items() if entry}
    check_out(repo, behind, stamps(repo, behind))


def _modified(path: str) -> int:
    """When a file last changed; for a missing one, when its nearest folder did."""
    return os.stat(path).st_mtime_ns if os.path.exists(path) else _modified(os.path.dirname(path))


def _export(repo: Repo, entries: Mapping[str, Entry], folder: str) -> None:
    """Have git write the files into `folder`, so that line-end conversion applies as in any checkout."""
    env = {"GIT_INDEX_FILE": os.path.join(folder, "exported")}
    listing = b"".join(os.fsencode(f"{entry.mode} {entry.oid}\t{path}\0") for path, entry in entries.items())
    if listing:
        repo.run("update-index", "--no-split-index", "-z", "--index-info", stdin=listing, env=env)
        repo.run("checkout-index", "--all", "--force", f"--prefix={folder}/", env=env)
