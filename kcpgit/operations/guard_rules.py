"""The memories that are rules: those with `deny` or `warn`.

They are read from the files and not from the search index, so that a rule counts while the index is still being built,
or cannot be written. What each folder held is handed back, and a later scan reads only the folders that have changed.
"""

import contextlib
import os
import re
import zlib
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit import cache, settings
from kcpgit.errors import KcpgitError
from kcpgit.git import digest_ref
from kcpgit.git.trust import fetched_ref_files, sibling_files
from kcpgit.guard.memory_rules import MemoryRule
from kcpgit.memory import layout, parse
from kcpgit.memory.model import Memory
from kcpgit.memory.redact import redact
from kcpgit.operations.projects import is_this_project
from kcpgit.operations.sources import CheckoutSource, DigestSource
from kcpgit.operations.workspace import Workspace
from kcpgit.places import STORE, Checkout
from kcpgit.search.source import Source

_RULE_KEY = re.compile(rb"""(?:deny|warn)["'\s]*+:""")
_FRONTMATTER_BYTES = 64 * 1024


class FolderScan(NamedTuple):
    """What one folder held, apart from the folders below it."""

    listing: cache.Stamp = None
    """The folder's own stamp, which changes when a file is added, removed or replaced."""
    contents: int | None = None
    """`cache.stamp_of_files`, which also changes when a file is edited in place. None if the folder was not read."""
    size: int = 0
    subfolders: tuple[str, ...] = ()
    rule_files: tuple[str, ...] = ()
    superseding_files: tuple[str, ...] = ()


class RuleScan:
    """One look at every source. `earlier` is the `folders` of the one before.

    With `most_files`, no more files than that are read or stamped. Folders beyond it keep what the earlier scan found.
    """

    def __init__(
        self, watched: cache.Sources, earlier: dict[str, FolderScan] | None = None, most_files: float = float("inf")
    ) -> None:
        self.folders: dict[str, FolderScan] = {}
        """By absolute path. A source of git's blobs counts as one folder."""
        self.file_stamps: dict[str, int | None] = {}
        """The `contents` of each folder on disk."""
        self._only_reviewed = False
        self._watched = watched
        self._earlier = earlier or {}
        self._files_left = most_files
        self._may_stamp_all = sum(folder.size for folder in self._earlier.values()) <= most_files

    def rules(self, workspace: Workspace) -> list[MemoryRule]:
        """The rules that a reader may see: none that is hidden, superseded or not admitted."""
        self._only_reviewed = not workspace.admits_all
        found: list[tuple[Source, Memory]] = []
        superseding: list[tuple[Source, str]] = []
        for source in self._sources(workspace):
            rule_files, superseding_files = self._files_of(source)
            found += [(source, memory) for memory in self._admitted(source, rule_files) if memory.deny or memory.warn]
            superseding += [(source, name) for name in superseding_files]
        memories = [memory for _, memory in found]
        replacements = list(self._replacements(memories, superseding))
        rules = []
        for source, memory in found:
            if memory.link and not is_this_project(workspace, memory.project):
                continue
            if memory.source == "personal" and not is_this_project(workspace, memory.project):
                memory.warn = []  # A `deny` holds in every project: no guard is lifted over how a name is spelt.
            if (memory.deny or memory.warn) and not any(_supersedes(other, memory) for other in replacements):
                rules.append(_as_rule(source, memory))
        self._watched.watch(rule.file for rule in rules if rule.file)
        return rules

    def _sources(self, workspace: Workspace) -> list[Source]:
        personal = workspace.personal()
        self._watched.watch([personal.checkout.store])
        if workspace.optional_checkout:
            self._watch_checkout(workspace.checkout)
        for linked in workspace.links():
            self._watch_checkout(linked.checkout)
            self._watched.watch(settings.sources(linked.checkout))
        try:
            return [source for source in workspace.sources() if not isinstance(source, DigestSource)]
        except KcpgitError:  # There is no store, or git cannot say what was fetched. Any files on disk still count.
            return workspace.local_sources() + personal.local_sources()

    def _watch_checkout(self, checkout: Checkout) -> None:
        """A fetch, or a change of branch, changes which rules only the fetched refs have."""
        head_files = [os.path.join(checkout.git_dir, name) for name in ("HEAD", "reftable")]
        self._watched.watch([checkout.store, *head_files, *fetched_ref_files(checkout), *sibling_files(checkout)])
        self._watched.watch(digest_ref.ref_files(checkout))  # The hooks' triggers last as long as this scan does.

    def _files_of(self, source: Source) -> tuple[list[str], list[str]]:
        """The names of the files that may hold a rule, and of those that may supersede one."""
        if not isinstance(source, CheckoutSource):
            blobs = self._scan_blobs(source)
            return list(blobs.rule_files), list(blobs.superseding_files)
        rule_files: list[str] = []
        superseding_files: list[str] = []
        waiting = [STORE]
        while waiting:
            folder = self._scan_folder(source, waiting.pop())
            rule_files += folder.rule_files
            superseding_files += folder.superseding_files
            waiting += folder.subfolders
        return sorted(rule_files), superseding_files

    def _scan_folder(self, source: CheckoutSource, name: str) -> FolderScan:
        path = os.path.join(source.checkout.root, *name.split("/"))
        self._watched.watch([path])
        scan = self._earlier.get(path, FolderScan())
        if not self._still_holds(scan, path):
            scan = self._read_folder(source, name, path) or scan._replace(contents=None)
        self.folders[path] = scan
        self.file_stamps[path] = scan.contents
        return scan

    def _scan_blobs(self, source: Source) -> FolderScan:
        blobs = source.files()
        contents = zlib.crc32(ascii(blobs).encode())
        name = os.path.join(source.cache, source.name)
        scan = self._earlier.get(name, FolderScan())
        if scan.contents != contents:
            rule_files, superseding_files = _sort_files(source, list(blobs))
            scan = FolderScan(contents=contents, rule_files=rule_files, superseding_files=superseding_files)
        self.folders[name] = scan
        return scan

    def _still_holds(self, scan: FolderScan, path: str) -> bool:
        if scan.contents is None or scan.listing != cache.stamp_of(path):
            return False
        return not self._may_stamp_all or scan.contents == cache.stamp_of_files(path)

    def _read_folder(self, source: CheckoutSource, name: str, path: str) -> FolderScan | None:
        """None if the folder has more files than may still be read."""
        if self._files_left < 0:
            return None
        listing = cache.stamp_of(path)
        subfolders = []
        names = []
        with contextlib.suppress(OSError), os.scandir(path) as entries:
            for entry in entries:
                if entry.is_file(follow_symlinks=False):
                    names.append(f"{name}/{entry.name}")
                elif not entry.is_dir(follow_symlinks=False):
                    continue
                elif entry.name.startswith("."):  # It holds no memories, but a record there can hide one.
                    self._watched.watch([entry.path])
                else:
                    subfolders.append(f"{name}/{entry.name}")
        self._files_left -= len(names)
        if self._files_left < 0:
            return None
        contents = cache.stamp_of_files(path)
        rule_files, superseding_files = _sort_files(source, names)
        return FolderScan(listing, contents, len(names), tuple(sorted(subfolders)), rule_files, superseding_files)

    def _admitted(self, source: Source, names: list[str]) -> Iterator[Memory]:
        """A page is read as one memory here, since its rules stand in its frontmatter and not in a bullet."""
        for name in filter(layout.kind_of, names):
            try:
                memory = parse.parse(name, source.read(name))
            except (OSError, KcpgitError):  # `check` names a file that cannot be read.
                continue
            if isinstance(source, CheckoutSource) and not self._only_reviewed:
                memory.source = source.source  # Its trust does not matter, and is slow to work out in a large store.
                memory.link = source.link
            else:
                source.label(memory)
            is_hidden = memory.path in source.hidden or memory.id in source.hidden
            if not is_hidden and source.admits(memory):
                yield memory

    def _replacements(self, rules: list[Memory], files: list[tuple[Source, str]]) -> Iterator[Memory]:
        """The memories that may supersede one of `rules`. One on an unmerged branch supersedes nothing."""
        if not rules:
            return
        links = {rule.id[: layout.SHORTEST_LINK].lower().encode() for rule in rules}
        for source, name in files:
            text = _searchable(source, name)
            if any(link in text for link in links):
                yield from (memory for memory in self._admitted(source, [name]) if not memory.unmerged)


def rules(workspace: Workspace, scan: RuleScan | None = None) -> list[MemoryRule]:
    with workspace.thread_lock:
        return (scan or RuleScan(cache.Sources())).rules(workspace)


def _sort_files(source: Source, names: list[str]) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Of these files, those with the key `deny` or `warn`, and those that name `supersedes`. Neither is parsed yet."""
    rule_files = []
    superseding_files = []
    for name in names:
        text = _searchable(source, name)
        if (b"deny" in text or b"warn" in text) and _RULE_KEY.search(text):
            rule_files.append(name)
        if b"supersedes" in text:
            superseding_files.append(name)
    return tuple(rule_files), tuple(superseding_files)


def _searchable(source: Source, name: str) -> bytes:
    """A file's bytes in lower case. Without the NULs, ASCII words can be found in UTF-16 too."""
    try:
        if isinstance(source, CheckoutSource):
            data = _beginning_of(f"{source.checkout.root}/{name}")
        else:
            data = source.read(name)
    except (OSError, KcpgitError):
        return b""
    return data.replace(b"\0", b"").lower()


def _beginning_of(path: str) -> bytes:
    """Every file of a store passes through here, so it does without the buffers of `open`."""
    descriptor = os.open(path, os.O_RDONLY | getattr(os, "O_BINARY", 0))
    try:
        return os.read(descriptor, _FRONTMATTER_BYTES)
    finally:
        os.close(descriptor)


def _supersedes(newer: Memory, older: Memory) -> bool:
    """Of two that name each other, the later one stays. A linked store can lift no other store's rule."""
    if not _names(newer, older) or newer.link not in ("", older.link):
        return False
    return not _names(older, newer) or (newer.created, newer.id) > (older.created, older.id)


def _names(memory: Memory, other: Memory) -> bool:
    return any(name in memory.supersedes for name in layout.link_names(other.id))


def _as_rule(source: Source, memory: Memory) -> MemoryRule:
    file = os.path.join(source.checkout.root, *memory.path.split("/")) if isinstance(source, CheckoutSource) else ""
    text = redact(memory.content or memory.title).text
    return MemoryRule(memory.id, memory.path, file, memory.source, text, memory.deny, memory.warn, memory.link)
