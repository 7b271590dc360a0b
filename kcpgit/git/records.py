"""Deletion records: small files in the store that say that something was deleted, or restored, on purpose.

A trailer says the same, but a squash drops trailers and keeps files. A record is one line of JSON that names hashes and
never text. Its name comes from its content and it is never edited, so two records cannot conflict.
"""

import hashlib
import json
import os
import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from kcpgit.files import read_folder
from kcpgit.git.item_state import ADDED, ItemState
from kcpgit.git.trees import Files
from kcpgit.memory import layout
from kcpgit.places import Checkout

VERSION_LENGTH = 12

_LARGEST = 1024 * 1024
_PLAIN_ID = re.compile(r"[a-z0-9]{1,32}")
_FRONTMATTER_ID = re.compile(rb"""(?i)\A\W{0,8}?---[ \t]*\r?\n(?:(?!---).*\n)*?id: *["']?([^\r\n"'#]*[^\s"'#])""")


class Record(NamedTuple):
    id: str
    """The id of the file that it is about: see `id_of`."""
    items: tuple[str, ...]
    """WHOLE_FILE, or one item's hash and the hash of its wording."""
    state: ItemState
    versions: tuple[str, ...] = ()
    """For a deleted file, the start of each blob id that the deleter knew it by."""

    @property
    def data(self) -> bytes:
        facts = {"id": self.id, "items": self.items, **self.state._asdict(), "versions": self.versions}
        return json.dumps(facts).encode() + b"\n"

    @property
    def path(self) -> str:
        return f"{layout.RECORDS}/{self.id}-{hashlib.sha256(self.data).hexdigest()[:8]}"


def link_to(id: str) -> Record:
    """It deletes nothing. It tells `check`, in a clone without that branch, that a link names an unmerged memory."""
    return Record(plain_id(id), ("linked",), ADDED)


def is_record(path: str) -> bool:
    return path.startswith(layout.RECORDS + "/")


def parse(data: bytes) -> Record | None:
    """None for anything that is not a record."""
    try:
        facts = json.loads(data)
        alive = bool(facts["alive"])
        items = tuple(map(str, facts["items"]))
        generation = int(facts["generation"])
        versions = tuple(map(str, facts["versions"]))
        id = str(facts["id"])
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError):
        return None
    if not (items and 0 <= generation < 100_000 and id.isascii() and "".join(items + versions).isascii()):
        return None
    return Record(id, items, ItemState(generation, alive), versions)


def on_disk(checkout: Checkout, id: str = "") -> dict[str, Record]:
    """The checkout's records by path, committed or not; with an `id`, only those about that file."""
    folder = os.path.join(checkout.root, layout.RECORDS)
    found = {}
    for name, data in read_folder(folder, _LARGEST, prefix=id).items():
        if record := parse(data):
            found[f"{layout.RECORDS}/{name}"] = record
    return found


def deleted_paths(records: Iterable[Record], files: Files) -> list[str]:
    """Those of `files` that are at a version which one of these records deletes."""
    versions = {version for record in records if record.state.is_deleted for version in record.versions}
    if not versions:
        return []
    return [path for path, entry in files.items() if entry.oid[:VERSION_LENGTH] in versions]


def paths_named(records: Collection[Record], files: Files) -> set[str]:
    """Those of `files` that these records of deletions may be about, as far as their names and versions tell."""
    ids = {record.id for record in records if record.state.is_deleted}
    if not ids:
        return set()
    pages = [path for path in files if path.endswith(("/MEMORY.md", "/memory.md"))]
    by_name = [path for path in files if path[path.rfind("-") + 1 : -len(".md")] in ids]
    return {*deleted_paths(records, files), *by_name, *(page for page in pages if layout.derived_id(page) in ids)}


def id_of(path: str, data: bytes) -> str:
    """What records call a file: the id in its frontmatter, or else one that is made from its path."""
    return written_id(path, data) or layout.derived_id(path)


def written_id(path: str, data: bytes) -> str:
    """The id in a memory's frontmatter, if any. Without YAML this is quick enough for a whole store."""
    found = _FRONTMATTER_ID.match(data[:8192])
    if not found or layout.kind_of(path) not in ("memory", "session"):
        return ""
    return plain_id(found[1].decode("utf-8", "replace"))


def plain_id(id: str) -> str:
    """A hand-written id can be any text, so it is hashed unless it is safe in a file's name."""
    return id if _PLAIN_ID.fullmatch(id) else layout.derived_id(id)
