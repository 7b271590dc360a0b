"""`check`: everything that is wrong with the store's files as they are on disk."""

import contextlib
import os
from collections.abc import Iterator

from kcpgit.errors import KcpgitError
from kcpgit.git import records, worktree
from kcpgit.guard.team_rules import TeamRules
from kcpgit.manifests.catalogue import load_catalogue
from kcpgit.memory.lint import lint
from kcpgit.memory.model import MAX_BYTES
from kcpgit.operations import guard_rules, read, rule_files
from kcpgit.operations.workspace import Workspace
from kcpgit.problems import Problem


def check(workspace: Workspace) -> list[Problem]:
    workspace.require_store()
    in_store = [*_in_files(workspace), *_in_settings_and_manifests(workspace), *_in_rules(workspace)]
    return sorted([*in_store, *rule_files.problems(workspace)])


def _in_files(workspace: Workspace) -> list[Problem]:
    unopened = []

    def contents() -> Iterator[tuple[str, bytes]]:
        for path in worktree.all_files(workspace.repo):
            try:
                yield path, worktree.read(workspace.repo, path, MAX_BYTES + 1) or b""
            except (KcpgitError, OSError):
                unopened.append(Problem(path, 1, "broken", "is a symlink, or cannot be opened; replace it"))

    def exists_elsewhere(id: str) -> bool:
        if records.link_to(id).path in records.on_disk(workspace.checkout, records.plain_id(id)):
            return True
        with contextlib.suppress(KcpgitError):
            return read.get(workspace, id).source == "remote"
        return False

    return lint(contents(), exists_elsewhere) + unopened


def _in_settings_and_manifests(workspace: Workspace) -> Iterator[Problem]:
    """Only the team's: the user's own files are no business of a pull request."""
    checkout = workspace.checkout
    for problem in workspace.settings.problems + load_catalogue(checkout).problems:
        if problem.path.startswith(checkout.store + os.sep):
            yield problem._replace(path=os.path.relpath(problem.path, checkout.root).replace(os.sep, "/"))


def _in_rules(workspace: Workspace) -> list[Problem]:
    own_rules = [rule for rule in guard_rules.rules(workspace) if rule.source == "project"]
    return TeamRules(workspace.settings, own_rules).problems()
