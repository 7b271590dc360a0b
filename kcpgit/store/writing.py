"""Adding, changing and deleting one memory. Each is one commit."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import fields as dataclass_fields
from typing import TYPE_CHECKING, Any, Self

from kcpgit.errors import ChangedError, KcpgitError, NotFoundError
from kcpgit.memory import layout
from kcpgit.memory.model import DEFAULT_CATEGORY, LIST_KEYS, Memory, Saved
from kcpgit.places import STORE
from kcpgit.store.committing import Committing

if TYPE_CHECKING:
    from kcpgit.git.commit import Committed

_LINKED_LOOK_ALIKES = 3


class Writing(Committing):
    """Fields are the keys of the file format: title, category, tags, project, paths, supersedes and so on."""

    def add(self, content: str, **fields: Any) -> Saved:
        """Save a memory. If the store says that already, the earlier memory is updated."""
        from kcpgit.memory.fields import Cleaner

        cleaner = Cleaner()
        content, fields = cleaner.content(content), {k: v for k, v in cleaner.fields(fields).items() if v}
        with self._writing():
            fields |= self._resolved(fields)
            earlier = next((memory for memory in self.same_as(content) if _is_repeat(memory, fields)), None)
            saved = self._repeat(earlier, fields) if earlier else self._create(content, fields)
        saved.notices[:0] = cleaner.notices
        return saved

    def update(self, id: str, content: str | None = None, *, expect_version: str | None = None, **fields: Any) -> Saved:
        """Change what is named, and leave the rest. With `expect_version`, refuse if the file has changed since."""
        from kcpgit.memory.fields import Cleaner

        cleaner = Cleaner()
        content, fields = None if content is None else cleaner.content(content), cleaner.fields(fields)
        if owner := self._other_owner(id):
            return owner.update(id, content, expect_version=expect_version, **fields)
        with self._writing():
            memory = self._editable(id, expect_version)
            saved = self._change(memory, fields | self._resolved(fields, memory), content)
        saved.notices[:0] = cleaner.notices
        return saved

    def delete(self, id: str, *, expect_version: str | None = None) -> Saved:
        """`restore` brings it back."""
        from kcpgit.git.messages import Message, about
        from kcpgit.memory.pages import with_block_replaced

        if owner := self._other_owner(id):
            return owner.delete(id, expect_version=expect_version)
        with self._writing():
            memory = self._editable(id, expect_version)
            rest = (
                with_block_replaced(memory.path, self._bytes(memory), memory.id, None)
                if memory.kind == "bullet"
                else None
            )
            unlinked = self._without_links_to(memory)
            committed = self._save({memory.path: rest, **unlinked}, Message(about("delete", memory.title)))
        return saved_as(memory, "deleted", committed)

    def save_digest(self, session: str, content: str, **fields: Any) -> Saved:
        """A session's one digest, written or brought up to date."""
        from kcpgit.memory.fields import Cleaner

        if self.is_personal:
            raise KcpgitError("The personal store takes no session digests; run `kcpgit init` in the project.")
        cleaner, id = Cleaner(), layout.derived_id("session", session)
        content = cleaner.content(content)
        fields = cleaner.fields({"category": "session_summary", **fields, "session": session})
        with self._writing():
            earlier = self._digest(id)
            if earlier is None:
                return self._write_new(id, content, fields, "session")
            return self._change(earlier, {key: value for key, value in fields.items() if key != "created"}, content)

    def edit(self, id: str, editor: Callable[[str], object]) -> Saved:
        """Call `editor` with the name of the memory's file, then commit what it left there."""
        from kcpgit.git import worktree

        if owner := self._other_owner(id):
            return owner.edit(id, editor)
        memory = self._editable(id, None)
        editor(worktree.on_disk(self.repo, memory.path))
        with self._writing():
            committed = self._commit_paths([memory.path], None, self.settings["commit"])
            if problem := self.problems().get(memory.path):
                committed.remarks.append(f"{memory.path} cannot be read now: {problem}.")
        return saved_as(memory, "updated", committed)

    def linked_personal(self) -> Self:
        """The personal store, sharing this one's indexes, so that a write to it is seen here at once."""
        personal = type(self).personal()
        personal._library = self._library
        return personal

    def _digest(self, id: str) -> Memory | None:
        """By its file's name first: a hook does not wait for the index, which may not hold it yet."""
        from kcpgit.git import worktree
        from kcpgit.memory import parse

        for file in self.root.glob(f"{STORE}/sessions/*/*{id}.md"):
            with contextlib.suppress(KcpgitError):
                path = file.relative_to(self.root).as_posix()
                return parse.parse(path, worktree.read(self.repo, path) or b"")
        with contextlib.suppress(NotFoundError):
            return self.own(id)
        return None

    def _create(self, content: str, fields: dict[str, Any]) -> Saved:
        replaced = fields.get("supersedes", [])
        alike = [memory for memory in self.look_alikes(content) if memory.id not in replaced][:_LINKED_LOOK_ALIKES]
        fields["related"] = list(dict.fromkeys([*fields.get("related", []), *(memory.id for memory in alike)]))
        saved = self._write_new(layout.new_id(), content, fields, "memory")
        for memory in alike:
            saved.notices.append(
                f'It looks like {memory.id} "{memory.title}" but differs, so both are kept, linked as related. '
                f"If it replaces that one: kcpgit update {saved.id} --supersedes {memory.id}"
            )
        return saved

    def _write_new(self, id: str, content: str, fields: dict[str, Any], kind: str) -> Saved:
        from kcpgit.git.messages import Message, about
        from kcpgit.memory import dates, parse, write

        fields = {
            "id": id,
            "category": DEFAULT_CATEGORY,
            "created": dates.now(),
            **{k: v for k, v in fields.items() if v},
        }
        if fields["category"] == "todo":
            fields.setdefault("status", "open")
        # A title or gist taken from the text is not written down, where it would outlive an edit of that text.
        title = fields.get("title") or parse.derive_title(content)
        path = layout.new_path(id, title, fields["created"], kind)
        summary = about("add" if kind == "memory" else "record session", title)
        message = Message(summary, agent=fields.get("agent", ""), cites=self._cited(fields.get("paths", []), kind))
        data = write.render(fields, content)
        committed = self._save({path: data}, message, fresh=[path] if kind == "memory" else [])
        return self._result(path, data, "added", committed)

    def _repeat(self, earlier: Memory, fields: dict[str, Any]) -> Saved:
        joined = {key: list(dict.fromkeys(getattr(earlier, key) + fields[key])) for key in LIST_KEYS if key in fields}
        fields = {key: value for key, value in (fields | joined).items() if key not in ("created", "session", "branch")}
        if fields.get("category") == "todo":
            fields.setdefault("status", "open")
        return self._change(earlier, fields, None, confirmed=True)

    def _change(self, memory: Memory, fields: dict[str, Any], content: str | None, confirmed: bool = False) -> Saved:
        from kcpgit.git.messages import Message, about
        from kcpgit.memory import dates, parse, write

        before = self._bytes(memory)
        if memory.kind == "bullet":
            return self._change_bullet(memory, before, fields, content)
        fields = {key: value for key, value in fields.items() if value != getattr(memory, key)}
        data = write.edited(before, fields, content)
        if (confirmed or data != before) and parse.parts_of(data).opening:  # A plain file stays plain.
            data = write.edited(data, {"updated": fields.get("updated") or dates.now()})
        cites = self._cited(fields.get("paths", memory.paths), memory.kind)
        message = Message(
            about("update", parse.title_of(memory.path, data)), agent=fields.get("agent", ""), cites=cites
        )
        return self._result(memory.path, data, "updated", self._save({memory.path: data}, message))

    def _change_bullet(self, bullet: Memory, page: bytes, fields: dict[str, Any], content: str | None) -> Saved:
        from kcpgit.git.messages import Message, about
        from kcpgit.memory import pages, parse

        if content is None or any(value and value != getattr(bullet, key) for key, value in fields.items()):
            raise KcpgitError(f"{bullet.id} is a line of {bullet.path}, so only its text can be changed.")
        data = pages.with_block_replaced(bullet.path, page, bullet.id, content)
        committed = self._save({bullet.path: data}, Message(about("update", content), agent=bullet.agent))
        known = {old.id for old in parse.bullets(bullet.path, page)}
        return saved_as(
            next((b for b in parse.bullets(bullet.path, data) if b.id not in known), bullet), "updated", committed
        )

    def _without_links_to(self, memory: Memory) -> dict[str, bytes]:
        """The files that link to `memory`, without those links, which would otherwise dangle."""
        from kcpgit.memory import write

        return {
            other.path: write.edited(
                self._bytes(other),
                {key: [id for id in getattr(other, key) if id != memory.id] for key in ("related", "supersedes")},
            )
            for other in self.referrers(memory.id)
            if other.source == memory.source and other.path != memory.path
        }

    def _resolved(self, fields: dict[str, Any], memory: Memory | None = None) -> dict[str, list[str]]:
        """Links as whole ids, and cited paths relative to the repository."""
        resolved: dict[str, list[str]] = {}
        for key in ("related", "supersedes"):
            if key in fields:
                kept = getattr(memory, key) if memory else []
                resolved[key] = list(dict.fromkeys(id if id in kept else self.get(id).id for id in fields[key]))
                if memory and memory.id in resolved[key]:
                    raise KcpgitError(f"A memory cannot name itself under {key}; give another memory's id.")
        if "paths" in fields:
            root = self.root.as_posix() + "/"
            resolved["paths"] = [
                path.replace(os.sep, "/").removeprefix(root).removeprefix("./") for path in fields["paths"]
            ]
        return resolved

    def _other_owner(self, id: str) -> Self | None:
        """The personal store, if that is where this memory is."""
        for find in () if self.is_personal else (self.own, self.get):
            with contextlib.suppress(NotFoundError):
                return self.linked_personal() if find(id).source == "personal" else None
        return None

    def _editable(self, id: str, expect_version: str | None) -> Memory:
        try:
            memory = self.own(id)
        except NotFoundError:
            found = self.get(id)
            where = found.unmerged or "the default branch"
            raise KcpgitError(
                f"{found.id} is on {where}, not here; `kcpgit restore {found.id}` copies it here."
            ) from None
        if expect_version and expect_version != memory.version:
            raise ChangedError(f"{memory.path} has changed since it was read; read it again, and redo the edit.")
        return memory

    def _bytes(self, memory: Memory) -> bytes:
        from kcpgit.git import worktree

        data = worktree.read(self.repo, memory.path)
        if data is None or layout.version_of(data) != memory.version:
            raise ChangedError(f"{memory.path} has just changed; try again.")
        return data

    def _cited(self, paths: list[str], kind: str) -> list[str]:
        return self._checkout(self._checkout_).staleness.versions(paths) if paths and kind == "memory" else []

    def _result(self, path: str, data: bytes, action: str, committed: "Committed") -> Saved:
        from kcpgit.memory import parse

        memory = parse.parse(path, data)
        memory.source = "personal" if self.is_personal else "project"
        return saved_as(memory, action, committed)


def _is_repeat(earlier: Memory, fields: dict[str, Any]) -> bool:
    """The same words are another fact in another project, under another title, or once they were superseded."""
    from kcpgit.memory.parse import derive_title
    from kcpgit.memory.similarity import fingerprint

    if earlier.kind != "memory" or earlier.superseded_by or earlier.id in fields.get("supersedes", []):
        return False
    titled = earlier.title != derive_title(earlier.content)
    if titled and "title" in fields and fingerprint(fields["title"]) != fingerprint(earlier.title):
        return False
    pairs = [(fields.get(key, ""), getattr(earlier, key)) for key in ("project", "agent")]
    return all(not new or not old or new.lower() == old.lower() for new, old in pairs)


def saved_as(memory: Memory, action: str, committed: "Committed") -> Saved:
    values = {field.name: getattr(memory, field.name) for field in dataclass_fields(Memory)}
    return Saved(**values, action=action, commit=committed.commit, notices=committed.notices)
