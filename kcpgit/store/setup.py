"""Settings, and the state of the store."""

import contextlib
from collections import Counter
from typing import Any

from kcpgit import files, settings
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES
from kcpgit.store.agents import Agents


class Setup(Agents):
    def configure(self, key: str, value: object, scope: str | None = None) -> list[str]:
        """Set a setting, or unset it with None, and return what to tell the user.

        `scope` is `team`, `user` or `local`; by default the team's where the team may set it, else the user's.
        A team value counts as accepted on this machine: a caller that is not the user must not loosen a safeguard.
        """
        from kcpgit.git.messages import Message

        scope = scope or self.default_scope(key)
        if scope != "team":
            files.replace(
                settings.path_of(scope, self.checkout), settings.change(self.checkout, scope, key, value), private=True
            )
            return []
        with self._writing():
            data = settings.change(self.checkout, scope, key, value)
            message = Message(f"unset {key}" if value is None else f"set {key}")
            committed = self._save({layout.CONFIG: data}, message)
            settings.accept(self._checkout_, [key])
        return committed.notices

    def default_scope(self, key: str) -> str:
        if key == "sync.remote" and self.checkout:
            return "local"
        return "team" if settings.known(key).team and self.exists else "user"

    def status(self) -> dict[str, Any]:
        """What the store holds, where it stands with the remote as last fetched, and what needs attention."""
        from kcpgit.git import commit, worktree
        from kcpgit.sync import status

        self._require_store()
        states = worktree.changed(self.repo)
        held = {path: reason for path in states if (reason := self._reason_to_hold(path))}
        memories = self._read_own(lambda catalog: [catalog.pool.column("kind")[n] for n in catalog.pool.live()])
        return {
            "store": self._checkout_.store,
            "format": self.settings.format,
            "memories": memories.count("memory"),
            "sessions": memories.count("session"),
            "agents": [agent["name"] for agent in self.agents()],
            "beyond": self.beyond(),
            "branch": self.repo.branch(),
            "uncommitted": [path for path in states if path not in held],
            "waiting": commit.obstacle(self._trees) if states else "",
            "held": held,
            "unreadable": self.problems(),
            "conflicts": self._unsettled(),
            "unaccepted_settings": self.settings.unaccepted,
            "settings_problems": self.settings.problems,
            **status.describe(self._trees, self.settings),
        }

    def beyond(self) -> dict[str, int]:
        """How much memory that the checkout lacks each fetched branch lends to search. The default branch is ""."""
        branches = Counter(branch for _, branch in self._checkout(self._checkout_).outlook.beyond().values())
        return {
            branch: count for branch, count in branches.most_common() if not (branch and self.settings["sync.review"])
        }

    def _unsettled(self) -> list[str]:
        """The files that hold both sides of a merge."""
        from kcpgit.git import worktree
        from kcpgit.memory.merge import is_rival_copy, unsettled

        found = []
        for path in worktree.all_files(self.repo):
            with contextlib.suppress(KcpgitError, OSError):
                if is_rival_copy(path) or unsettled(worktree.read(self.repo, path, MAX_BYTES) or b""):
                    found.append(path)
        return found
