"""Memory in pull requests: the review, the check, and the workflow that runs both."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from kcpgit import files, places
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout
from kcpgit.memory.model import MAX_BYTES
from kcpgit.store.reading import Reading

if TYPE_CHECKING:
    from kcpgit.git.review import Review
    from kcpgit.problems import Problem

WORKFLOW = ".github/workflows/kcpgit.yml"
_COMPARED = 300


class Reviewing(Reading):
    def review(self, base: str | None = None) -> "Review":
        """What the commits since HEAD parted from `base` (by default, the default branch) do to the memory."""
        from kcpgit.git import refs, review
        from kcpgit.memory.citations import covers

        self._require_store()
        tip = self.repo.commit_named(base) if base else refs.default_tip(self.repo, self.settings)
        head = self.repo.commit_named("HEAD")
        fork = self.repo.merge_base(head, tip)
        if fork is None:
            raise KcpgitError(
                "HEAD shares no history with the base here; in a shallow clone, run `git fetch --unshallow`."
            )
        found = review.compare(self._trees, fork, head)
        with self.unchanging():
            for number, stub in enumerate(found.superseded):
                with contextlib.suppress(KcpgitError):
                    found.superseded[number] = self.get(stub.id)
            paired = set()
            for new in [memory for memory in found.added + found.changed if memory.kind == "memory"][:_COMPARED]:
                paired.add(new.id)
                alike = [*self.same_as(new.content), *self.look_alikes(new.content)]
                found.near_duplicates += [(new, old) for old in alike if old.id not in paired and not old.superseded_by]
            code = review.changed_code(self._trees, fork)
            citing = self._read_own(lambda catalog: list(catalog.select(catalog.pool.having("paths")))) if code else []
            found.stale = [m for m in citing if m.stale and any(covers(c, file) for c in m.paths for file in code)]
        return found

    def check(self) -> "list[Problem]":
        """Everything that is wrong with the store's files as they are on disk."""
        from kcpgit.git import worktree
        from kcpgit.guard.team_rules import TeamRules
        from kcpgit.manifests import catalogue
        from kcpgit.memory.lint import lint
        from kcpgit.problems import Problem

        self._require_store()
        problems = []

        def contents() -> Iterator[tuple[str, bytes]]:
            for path in worktree.all_files(self.repo):
                try:
                    yield path, worktree.read(self.repo, path, MAX_BYTES + 1) or b""
                except (KcpgitError, OSError):
                    problems.append(Problem(path, 1, "broken", "is a symlink, or cannot be opened; replace it"))

        def exists_elsewhere(id: str) -> bool:
            with contextlib.suppress(KcpgitError):
                return self.get(id).source == "remote"
            return False

        problems += lint(contents(), exists_elsewhere)
        for text in [*self.settings.problems, *map(str, catalogue.load_catalogue(self.checkout).problems)]:
            path, _, message = text.removeprefix(self._checkout_.root + os.sep).partition(" ")
            if path.startswith(places.STORE):
                problems.append(Problem(path.rstrip(":").replace(os.sep, "/"), 1, "broken", message.rstrip(".")))
        own_rules = [rule for rule in self.rules() if rule.source == "project"]
        for text in TeamRules(self.settings, own_rules).problems():
            path = next((rule.path for rule in own_rules if rule.id in text.partition(":")[0]), layout.CONFIG)
            problems.append(Problem(path, 1, "broken", text.rstrip(".")))
        return sorted(problems)

    def write_workflow(self) -> str:
        """Write the GitHub workflow, unless one is there, and return what to tell the user. It is not committed."""
        target = self.root / WORKFLOW
        if os.path.lexists(target) or not target.resolve().is_relative_to(self.root):
            return f"{WORKFLOW} is there already, or leads outside the repository, so it was left as it is."
        files.replace(target, Path(places.bundled("templates"), "github-workflow.yml").read_bytes())
        return f"Wrote {WORKFLOW}. Commit it, and set the repository variable KCPGIT_SOURCE to where you install from."
