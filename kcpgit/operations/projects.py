"""Keeping a personal or linked memory that names a `project` to that project."""

import os
import re
from typing import TYPE_CHECKING

from kcpgit.settings.links import without_credentials

if TYPE_CHECKING:
    from kcpgit.operations.workspace import Workspace
    from kcpgit.search.catalog import Catalog


def is_this_project(workspace: "Workspace", project: str) -> bool:
    """Whether `project` is the name of this clone's folder, or that of a remote's repository, as `llm` or `org/llm`.

    An empty name stands for every project, and any other store by itself is in all of them.
    """
    checkout = workspace.optional_checkout
    if not project or workspace.label:
        return True
    if checkout is None:
        return False
    wanted = _plain(project)
    main_worktree = checkout.common_dir.removesuffix(os.sep + ".git")
    if any(_ends_with(folder, wanted) for folder in (checkout.root, main_worktree)):
        return True
    return any(_ends_with(url, wanted) for url in workspace.remote_urls)


def is_bound_to(workspace: "Workspace", project: str) -> bool:
    """Whether a memory with this `project` is about this repository alone."""
    return bool(project) and is_this_project(workspace, project)


def applying_here(workspace: "Workspace", catalog: "Catalog", numbers: list[int]) -> list[int]:
    """Those of these memories of another store that name no other project."""
    if not numbers:
        return []
    project_of = catalog.column("project")
    names = {project_of[number] for number in numbers}
    applying = {name for name in names if is_this_project(workspace, name)}
    return [number for number in numbers if project_of[number] in applying]


def name_of(workspace: "Workspace") -> str:
    """A name that `is_this_project` takes. That of a remote's repository holds in every clone."""
    main_worktree = workspace.checkout.common_dir.removesuffix(os.sep + ".git")
    address = next(iter(workspace.remote_urls), main_worktree)
    return _plain(without_credentials(address)).rpartition("/")[2]


def _ends_with(address: str, project: str) -> bool:
    return f"/{_plain(address)}".endswith(f"/{project.removeprefix('/')}")


def _plain(name: str) -> str:
    """Hosts, folders and people spell one name with other separators and in another case."""
    name = re.sub(r"[\\:]", "/", name.strip().casefold()).rstrip("/").removesuffix(".git")
    return re.sub(r"[ _]", "-", name)
