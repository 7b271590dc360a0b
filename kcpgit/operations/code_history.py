"""The project's own commits: searching them, reading one, and having them scanned."""

from collections.abc import Sequence
from typing import Any

from kcpgit import background, hosts, settings
from kcpgit.errors import KcpgitError
from kcpgit.history.commits import scanning, search
from kcpgit.history.suggestions import from_commits
from kcpgit.operations.workspace import Workspace

_FILTERS = ("since", "before")


def search_commits(
    workspace: Workspace, query: str, paths: Sequence[str], limit: int, filters: dict[str, Any]
) -> list[dict[str, Any]]:
    given = {name: value for name, value in filters.items() if value}
    if others := sorted(given.keys() - _FILTERS):
        raise KcpgitError(f"Commits have no {others[0]}; leave that filter out, or search sessions.")
    paths = [search.path_in(workspace.checkout, path) for path in paths]
    with scanning.current(workspace.checkout, workspace.settings, workspace.options.progress) as index:
        return search.search(index, query, paths, limit, **given)


def commit_details(workspace: Workspace, id: str) -> dict[str, Any]:
    with scanning.current(workspace.checkout, workspace.settings, workspace.options.progress) as index:
        commit = search.named(index, id)
        return search.describe(index, commit) | {"text": commit.body}


def commit_as_memory(workspace: Workspace, id: str) -> tuple[str, dict[str, Any]]:
    with scanning.current(workspace.checkout, workspace.settings, workspace.options.progress) as index:
        return from_commits.of_commit(index, workspace.checkout.root, search.named(index, id))


def scan_in_background(workspace: Workspace) -> None:
    """A short history is scanned at once, so a process is started only where there is work for it."""
    checkout = workspace.optional_checkout
    if checkout is None or workspace.is_personal:
        return
    in_force = settings.load(checkout)
    if not in_force["history.auto_scan"]:
        return
    transcripts = (path for reader in hosts.readers().values() for path in reader.files())
    is_done = scanning.catch_up(checkout, in_force)  # If not, it has started the whole scan.
    if is_done and any(transcripts):
        background.start("kcpgit", "scan", cwd=checkout.root)
