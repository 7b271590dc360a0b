"""The store's files on disk: reading and replacing them, and what git says has changed."""

import contextlib
import os
import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from kcpgit import files
from kcpgit.cache import Stamp, stamp_of
from kcpgit.errors import KcpgitError
from kcpgit.git.repo import Repo, split_nul, store_pathspec
from kcpgit.memory import layout
from kcpgit.places import STORE

_HIDDEN = re.compile(r"/(?!\.git(?:attributes|ignore|keep)$)[.#]")
_BACKUP = re.compile(r"(?:~|\.(?:tmp|bak|orig|rej|sw[op])|/Thumbs\.db)$")
_STATUS_OPTIONS = ("--porcelain=v2", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules")


class Uncommitted(NamedTuple):
    """A path at which HEAD, the index and the disk do not all agree."""

    committed: str | None = None
    """Its blob in HEAD."""
    staged: str | None = None
    """Its blob in the index."""
    is_unmerged: bool = False


def changed(repo: Repo, paths: Sequence[str] = ()) -> dict[str, Uncommitted]:
    """What is uncommitted among `paths`, or in the whole store. Editors' swap and backup files do not count."""
    found: dict[str, Uncommitted] = {}
    for row in split_nul(repo.run("status", *_STATUS_OPTIONS, "--", *store_pathspec(paths))):
        if row.startswith("1 "):
            *_, committed, staged, path = row.split(" ", 8)
            found[path] = Uncommitted(_blob_or_none(committed), _blob_or_none(staged))
        elif row.startswith("u "):
            found[row.split(" ", 10)[-1]] = Uncommitted(is_unmerged=True)
        elif row.startswith("? ") and not _is_debris(row[2:]):
            found.setdefault(row[2:], Uncommitted())
    if paths:
        return {path: found[path] for path in paths if path in found}
    return found


def all_files(repo: Repo) -> list[str]:
    """Every file in the store, committed or not, without going through a symlink."""
    paths = []
    for folder, _, names in os.walk(repo.checkout.store):
        prefix = os.path.relpath(folder, repo.checkout.root).replace(os.sep, "/")
        paths += [f"{prefix}/{name}" for name in names]
    return sorted(path for path in paths if not _is_debris(path))


def files_holding(repo: Repo, texts: Sequence[str]) -> list[str]:
    """The files in the store, committed or not, that hold one of these ASCII texts."""
    patterns = [f"-e{text}" for text in texts]
    listing = repo.ask("grep", "-lzF", "--no-color", "--untracked", "--no-exclude-standard", *patterns, "--", STORE)
    return [path for path in split_nul(listing or "") if not _is_debris(path)]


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


def holds(repo: Repo, path: str, blob: str | None) -> bool:
    """Whether the file on disk is this version, line ends aside. For None, whether there is no file."""
    try:
        data = read(repo, path)
    except (KcpgitError, OSError):
        return False
    if data is None or blob is None:
        return data is None and blob is None
    return layout.blob_id(data) == blob or layout.version_of(data) == layout.version_of(repo.read(blob))


def put(repo: Repo, path: str, data: bytes | None, *, durable: bool = True) -> None:
    """Replace a store file atomically, or delete it with the folders that this empties."""
    full = on_disk(repo, path)
    if data is not None:
        files.replace(full, data, durable=durable, staging=repo.scratch_folder if repo.is_writable() else "")
        return
    with contextlib.suppress(FileNotFoundError):
        os.unlink(full)
    folder = os.path.dirname(full)
    with contextlib.suppress(OSError):
        while folder != repo.checkout.store:
            os.rmdir(folder)
            folder = os.path.dirname(folder)


def ignores_case(repo: Repo) -> bool:
    """Whether the checkout's file system does."""
    return os.path.exists(os.path.join(repo.checkout.root, ".GIT"))


def stamps(repo: Repo, paths: Iterable[str]) -> dict[str, Stamp]:
    return {path: stamp_of(os.path.join(repo.checkout.root, path)) for path in paths}


def _blob_or_none(oid: str) -> str | None:
    return oid if oid.strip("0") else None


def _is_debris(path: str) -> bool:
    below_our_own = path.removeprefix(layout.RECORDS).removeprefix(layout.SETTLED)
    return bool(_BACKUP.search(path) or _HIDDEN.search(below_our_own))
