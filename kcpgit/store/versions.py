"""The past of the store: its log, earlier versions, and bringing one back."""

import contextlib
import os
from typing import TYPE_CHECKING

from kcpgit.errors import KcpgitError, NotFoundError
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES, Memory, Saved
from kcpgit.places import Checkout
from kcpgit.store.agents import Agents
from kcpgit.store.reading import Reading
from kcpgit.store.shelves import Shelf, Snapshot
from kcpgit.store.writing import saved_as

if TYPE_CHECKING:
    from kcpgit.git.history import Past
    from kcpgit.git.log import LogEntry


class Versions(Agents):
    """Where an id is asked for, an agent's name stands for its page."""

    def log(self, id: str | None = None, limit: int = 20, *, diffs: bool = False) -> "list[LogEntry]":
        """The commits that changed one memory, even a deleted or renamed one, or any; newest first."""
        from kcpgit.git import log
        from kcpgit.git.history import Past

        if id and (owner := self._other_owner(id)):
            return owner.log(id, limit, diffs=diffs)
        self._require_store()
        with Past(self.repo) as past:
            return log.entries(past, self._names_of(past, id) if id else [], limit, diffs=diffs)

    def versions(self, id: str, limit: int = 50) -> "list[LogEntry]":
        """As `log`, with each commit's diff. `restore(id, at=commit)` returns to one."""
        return self.log(id, limit, diffs=True)

    def restore(self, id: str, at: str | None = None) -> Saved:
        """Bring back a deleted memory, or copy in one from beyond the checkout.

        One that is here returns to its version before the last; with `at`, any returns to that commit's.
        """
        from kcpgit.git.history import Past
        from kcpgit.git.messages import Message, about
        from kcpgit.memory import parse
        from kcpgit.sync.withdrawn import forget_everywhere

        if owner := self._other_owner(id):
            return owner.restore(id, at)
        with self._writing(), Past(self.repo) as past:
            found = self._lookup(id)
            if found and found.source == "remote" and found.kind == "bullet" and not at:
                return self._copy_bullet(found)
            path, data = self._version_to_restore(past, id, found, at)
            if found is None and os.path.lexists(self.root / path):  # Another memory has taken its name.
                path = f"{path.removesuffix('.md')}-restored.md"
            links = self._links_back(past, path, data) if found is None else {}
            committed = self._save({path: data, **links}, Message(about("restore", parse.title_of(path, data))))
            forget_everywhere(self.repo, path)
        if layout.kind_of(path) == "page":
            return saved_as(Memory(id, path, title=parse.title_of(path, data)), "restored", committed)
        return self._result(path, data, "restored", committed)

    def at(self, revision: str) -> Reading:
        """The memory of one commit, to read and search."""
        from kcpgit import files
        from kcpgit.git.remote_memory import lay_out

        entries = self._trees.files(self._trees.of(self.repo.commit_named(revision)))
        snapshot = Snapshot(self._checkout(self._checkout_))
        small = {path: entry for path, entry in entries.items() if self.repo.size(entry.oid) <= MAX_BYTES}
        with files.locked(snapshot.root + ".lock"):
            lay_out(snapshot.root, {path: self.repo.read(e.oid) for path, e in small.items() if layout.kind_of(path)})
        reader = _Earlier(self._checkout_, snapshot)
        reader.progress = self.progress
        return reader

    def _lookup(self, id: str) -> Memory | None:
        with contextlib.suppress(KcpgitError):
            page = layout.page_path(id)
            if os.path.exists(self.root / page) or self.repo.ask("log", "-1", "--format=%H", "--", page):
                return Memory(id, page, kind="page")
        with contextlib.suppress(NotFoundError):
            return self.get(id)
        return None

    def _names_of(self, past: "Past", id: str) -> list[str]:
        from kcpgit.git import log

        found = self._lookup(id)
        path = found.path if found else log.last_version(past, id)[0]
        past.learn(self.repo.head())
        return [path, *sorted(past.lineage(path) - {path})]

    def _version_to_restore(self, past: "Past", id: str, found: Memory | None, at: str | None) -> tuple[str, bytes]:
        from kcpgit.git import log, worktree

        if at:
            tree, names = self._trees.of(self.repo.commit_named(at)), self._names_of(past, id)
            entry = next(filter(None, (self._trees.find(tree, name) for name in names)), None)
            if entry is None:
                raise NotFoundError(f"{id} was not in the store at {at}; `kcpgit log {id}` lists its versions.")
            return names[0], self.repo.read(entry.oid)
        if found is None:
            path, oid = log.last_version(past, id)
            return path, self.repo.read(oid)
        if found.source == "remote":
            with open(os.path.join(self._checkout(self._checkout_).outlook.folder, found.path), "rb") as file:
                return found.path, file.read()
        present = layout.version_of(worktree.read(self.repo, found.path) or b"")
        changes = [c for name in self._names_of(past, id) for c in past.of(self.repo.head()).changes(name) if c.new]
        for change in sorted(changes, key=lambda change: -change.seq):
            if layout.version_of(data := self.repo.read(change.new)) != present:
                return found.path, data
        raise KcpgitError(f"{id} is here, and has no earlier version; there is nothing to restore.")

    def _links_back(self, past: "Past", path: str, data: bytes) -> dict[str, bytes]:
        """The files whose links to this memory went when it was deleted, with those links again."""
        from kcpgit.git import worktree
        from kcpgit.memory import parse, write

        deletions = [change for change in past.ledger.changes_to(path) if not change.new]
        relinked = {}
        for change in past.ledger.changes_in(deletions[-1].commit) if deletions else []:
            with contextlib.suppress(KcpgitError):
                if change.old and change.new and (present := worktree.read(self.repo, change.path)):
                    id, now = parse.parse(path, data).id, parse.parse(change.path, present)
                    was = parse.parse(change.path, self.repo.read(change.old[0]))
                    keys = [
                        key
                        for key in ("related", "supersedes")
                        if id in set(getattr(was, key)) - set(getattr(now, key))
                    ]
                    if keys:
                        relinked[change.path] = write.edited(present, {key: [*getattr(now, key), id] for key in keys})
        return relinked

    def _copy_bullet(self, bullet: Memory) -> Saved:
        return saved_as(bullet, "restored", self.note(bullet.agent, bullet.content, bullet.category))


class _Earlier(Reading):
    def __init__(self, checkout: Checkout, shelf: Shelf) -> None:
        super().__init__(checkout)
        self._shelf = shelf

    def shelves(self) -> list[Shelf]:
        return [self._shelf]
