"""Getting files into the store and into git: the path that every write takes."""

import contextlib
import os
import threading
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.memory.model import MAX_BYTES
from kcpgit.places import STORE
from kcpgit.store.reading import Reading

if TYPE_CHECKING:
    from kcpgit.git.commit import Committed
    from kcpgit.git.messages import Message

_STARTING_FILES = {"README.md": "README.md", "config.yaml": "config.yaml", ".gitattributes": "gitattributes"}


class Committing(Reading):
    _holds_lock = False

    def init(self, lang: str | None = None) -> "Committed":
        """Start a store, or adopt a hand-made one: what is there stays as it is, and what is missing is added."""
        from kcpgit.git import driver, repo, worktree
        from kcpgit.git.messages import Message

        checkout = self._checkout_
        if self.is_personal and not os.path.exists(os.path.join(checkout.git_dir, "HEAD")):
            repo.create_repository(checkout.root)
        if os.path.lexists(checkout.store) and not checkout.has_store:
            raise KcpgitError(f"{STORE} is a file or a symlink; move it away, then run `kcpgit init` again.")
        self.repo.hash_name  # noqa: B018 - fails before anything is written if git cannot be used here
        os.makedirs(checkout.store, exist_ok=True)
        with self._writing():
            for name, template in _STARTING_FILES.items():
                if not os.path.lexists(os.path.join(checkout.store, name)):
                    data = Path(places.bundled("templates"), "store", template).read_bytes()
                    data += f"lang: {lang}\n".encode() if lang and name == "config.yaml" else b""
                    worktree.put(self.repo, f"{STORE}/{name}", data)
            driver.set_up(self.repo, self.repo.config())
            first = not self._trees.memory(self._trees.of(self.repo.head()))
            return self._commit_edits(Message("start the store") if first else None, self.settings["commit"])

    def commit(self, *, agent: str = "", automatic: bool = False) -> "Committed":
        """Commit what was edited by hand, as one commit. An `automatic` commit respects `commit: off`."""
        with self._writing():
            return self._commit_edits(None, self.settings["commit"] or not automatic, agent)

    def write_files(self, contents: Mapping[str, bytes | None], subject: str) -> "Committed":
        """Write many files (None deletes one), as one commit. The caller has taken the secrets out."""
        from kcpgit.git.messages import Message
        from kcpgit.git.repo import SUBJECT_PREFIX

        with self._writing():
            return self._save(contents, Message(subject.removeprefix(SUBJECT_PREFIX)))

    @cached_property
    def _thread_lock(self) -> threading.RLock:
        return threading.RLock()

    @contextlib.contextmanager
    def _writing(self, *, needs_store: bool = True) -> Iterator[None]:
        """Be the only writer, among threads and processes, and see the files as they are."""
        from kcpgit.git import locks, worktree

        with self._thread_lock:
            if self._holds_lock:
                yield
                return
            if self.is_personal and not self.exists:
                self.init()
            if needs_store:
                self._require_store()
            self.settings  # noqa: B018 - refuses a newer format
            with locks.writing(self.repo):
                self._holds_lock = True
                try:
                    with contextlib.suppress(KcpgitError):
                        worktree.catch_up_after_reset(self._trees)
                    yield
                finally:
                    self._holds_lock = False

    def _save(
        self, contents: Mapping[str, bytes | None], message: "Message", fresh: Collection[str] = ()
    ) -> "Committed":
        from kcpgit.git import worktree

        for path, data in contents.items():
            worktree.on_disk(self.repo, path)
            if data and len(data) > MAX_BYTES:
                raise KcpgitError("That is over the limit of 1 MiB for one memory; save a summary, or split it.")
        worktree.keep_uncommitted(self._trees, [path for path in contents if path not in fresh])
        enabled = self.settings["commit"]  # As it was: the write that turns it off is itself committed.
        steps = self.progress(contents, len(contents), "Writing") if self.progress else contents
        for path in steps:
            worktree.put(self.repo, path, contents[path], durable=len(contents) < 100)
        self.noticed(contents)
        return self._commit_paths(list(contents), message, enabled or self.settings["commit"], fresh)

    def _commit_edits(self, message: "Message | None", enabled: bool, agent: str = "") -> "Committed":
        from kcpgit.git import worktree

        states = worktree.changed(self.repo)
        settled = worktree.settle_conflicts(self.repo, states)
        if settled:
            states = worktree.changed(self.repo)
        committed = self._commit_paths(list(states), message, enabled, agent=agent)
        committed.settled = settled
        return committed

    def _commit_paths(
        self,
        paths: Sequence[str],
        message: "Message | None",
        enabled: bool,
        fresh: Collection[str] = (),
        agent: str = "",
    ) -> "Committed":
        from kcpgit.git.commit import Committed, commit_files, describe_edits

        held = {path: reason for path in paths if (reason := self._reason_to_hold(path))}
        tree = self._trees.of(self.repo.head())
        new = [path for path in paths if path not in held and not self._trees.find(tree, path)]
        held |= dict.fromkeys(self.repo.ignored(new) if new else (), "git is told to ignore it; change that rule")
        ready = [path for path in paths if path not in held]
        if not ready:
            return Committed(held=held)
        message = message or describe_edits(self._trees, tree, ready)._replace(agent=agent)
        committed = commit_files(self._trees, ready, message, fresh=fresh, enabled=enabled)
        committed.held = held
        return committed

    def _reason_to_hold(self, path: str) -> str:
        from kcpgit.git import worktree
        from kcpgit.memory.commit_checks import hazards

        if path.endswith("/"):
            return "it is a repository of its own; move it out of the store"
        try:
            data = worktree.read(self.repo, path, MAX_BYTES + 1)
        except KcpgitError:
            return "it is a symlink, or has a name that is not safe everywhere; replace it with an ordinary file"
        except OSError as error:
            return f"it cannot be read ({error.strerror})"
        return next((hazard.reason for hazard in hazards(data or b"")), "")
