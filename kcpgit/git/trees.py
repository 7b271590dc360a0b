"""Reading, comparing and editing git trees without an index, at a cost that follows the change."""

import hashlib
import os
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from kcpgit.git.repo import Repo
from kcpgit.memory import layout
from kcpgit.places import STORE

FILE, FOLDER = "100644", "40000"

_Rows = dict[bytes, bytes]
"""Each name (with a slash after a folder's, which gives git's order) and its row of the tree object."""


class Entry(NamedTuple):
    mode: str
    oid: str


def is_memory_file(path: str, mode: str) -> bool:
    """A regular file inside the store. Symlinks, submodules and paths that lead elsewhere count as code."""
    return mode.startswith("100") and layout.is_inside(path)


class Trees:
    """None stands for the empty tree throughout."""

    def __init__(self, repo: Repo) -> None:
        self.repo = repo
        self._rows = lru_cache(maxsize=128)(self._read_rows)
        self._written: dict[str, _Rows] = {}

    def of(self, commit: str | None) -> str | None:
        return self.repo.read(commit)[5:].split(b"\n", 1)[0].decode() if commit else None

    def find(self, tree: str | None, path: str) -> Entry | None:
        """The file at `path`."""
        *folders, name = os.fsencode(path).split(b"/")
        for folder in folders:
            tree = self._folder(tree, folder)
        row = self._rows(tree).get(name)
        return _entry(row) if row else None

    def memory(self, tree: str | None) -> str | None:
        """The tree of the store."""
        return self._folder(tree, STORE.encode())

    def code(self, tree: str | None) -> list[bytes]:
        """Equal for two trees that differ only inside the store."""
        return [row for name, row in self._rows(tree).items() if name != STORE.encode() + b"/"]

    def diff(self, old: str | None, new: str | None) -> dict[str, tuple[Entry | None, Entry | None]]:
        """The memory files that differ between two root trees, with their old and new entries."""
        found: dict[str, tuple[Entry | None, Entry | None]] = {}
        self._diff(self.memory(old), self.memory(new), STORE + "/", found)
        return found

    def files(self, tree: str | None) -> dict[str, Entry]:
        """Every memory file of a root tree."""
        return {path: entry for path, (_, entry) in self.diff(None, tree).items() if entry}

    def edit(self, tree: str | None, changes: Mapping[str, Entry | None]) -> str:
        """Store `tree` with these paths set or removed, and return its id."""
        if tree and not changes:
            return tree
        objects: list[bytes] = []
        self._written.clear()
        root = self._edit(tree, {os.fsencode(path): entry for path, entry in changes.items()}, objects)
        self.repo.write("tree", objects if root else [b""])
        return root or self._id(b"")

    def graft(self, code: str | None, memory: str | None) -> str:
        """The root tree `code`, with the memory files of the root tree `memory`."""
        return self.edit(code, {path: new for path, (_, new) in self.diff(code, memory).items()})

    def only_memory(self, tree: str | None, without: str) -> str:
        """A root tree that holds only the store, without the folder `without` in it."""
        store = self.memory(tree)
        rows = {name: row for name, row in self._rows(store).items() if name != f"{without}/".encode()}
        entries = {f"{STORE}/{os.fsdecode(name).rstrip('/')}": _entry(row) for name, row in rows.items()}
        return self.edit(None, entries)

    def _folder(self, tree: str | None, name: bytes) -> str | None:
        row = self._rows(tree).get(name + b"/")
        return _entry(row).oid if row else None

    def _read_rows(self, tree: str | None) -> _Rows:
        if tree is None or tree in self._written:
            return self._written.get(tree or "", {})
        pattern = rb"(?s)((\d+) ([^\0]*)\0.{%d})" % (len(tree) // 2)
        rows = re.findall(pattern, self.repo.read(tree))
        return {name + b"/" if mode.endswith(b"40000") else name: row for row, mode, name in rows if b"/" not in name}

    def _diff(
        self, old: str | None, new: str | None, prefix: str, found: dict[str, tuple[Entry | None, Entry | None]]
    ) -> None:
        if old == new or prefix.count("/") > 64:
            return
        before, after = self._rows(old), self._rows(new)
        for name in sorted({name for name, _ in before.items() ^ after.items()}):
            path = prefix + os.fsdecode(name)
            was, now = (_entry(rows[name]) if name in rows else None for rows in (before, after))
            if path.endswith("/"):
                self._diff(was.oid if was else None, now.oid if now else None, path, found)
            elif all(is_memory_file(path, entry.mode) for entry in (was, now) if entry):
                found[path] = (was, now)

    def _edit(self, tree: str | None, changes: Mapping[bytes, Entry | None], objects: list[bytes]) -> str | None:
        rows = dict(self._rows(tree))
        below: dict[bytes, dict[bytes, Entry | None]] = {}
        for path, entry in changes.items():
            name, slash, rest = path.partition(b"/")
            if slash:
                below.setdefault(name, {})[rest] = entry
            else:
                _put(rows, name, name, entry)
        for name, inner in below.items():
            oid = self._edit(self._folder(tree, name), inner, objects)
            _put(rows, name + b"/", name, Entry(FOLDER, oid) if oid else None)
        if not rows:
            return None
        rows = {name: rows[name] for name in sorted(rows)}
        objects.append(b"".join(rows.values()))
        oid = self._id(objects[-1])
        self._written[oid] = rows
        return oid

    def _id(self, content: bytes) -> str:
        return hashlib.new(self.repo.hash_name, b"tree %d\0%s" % (len(content), content)).hexdigest()


def _put(rows: _Rows, key: bytes, name: bytes, entry: Entry | None) -> None:
    rows.pop(key, None)
    if entry:
        rows.pop(name, None)  # A name is a file or a folder, never both.
        rows.pop(name + b"/", None)
        rows[name + b"/" if entry.mode == FOLDER else name] = b"%s %s\0%s" % (
            entry.mode.encode(),
            name,
            bytes.fromhex(entry.oid),
        )


def _entry(row: bytes) -> Entry:
    head, _, oid = row.partition(b"\0")
    return Entry(head.partition(b" ")[0].decode(), oid.hex())
