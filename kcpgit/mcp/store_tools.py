"""Tools on the store as a whole. A docstring here is sent to the model in every session, so each is short."""

import functools
import json
from typing import TYPE_CHECKING, Annotated, Any, Literal

from pydantic import WithJsonSchema

from kcpgit import files, settings
from kcpgit.errors import KcpgitError
from kcpgit.mcp import limits, results
from kcpgit.mcp.arguments import Json

if TYPE_CHECKING:
    from kcpgit.store import Store

# The importer names a bad record by its position, so none is refused here.
Records = list[Annotated[Any, WithJsonSchema({"type": "object"})]]

_INLINE_CHARS = 200_000


def memory_export(store: "Store", project: str | None = None, path: str | None = None) -> Json:
    """Export memory as JSON: in the reply, or to `path`, a new .json file in the project."""
    target = limits.export_target(store, path) if path else None
    document = store.export(project)
    text = json.dumps(document, ensure_ascii=False, indent=2) + "\n"
    if target:
        files.replace(target, text.encode("utf-8", "backslashreplace"))
        return {"path": str(target)} | {key: document[key] for key in ("count", "skipped", "redacted")}
    if len(text) > _INLINE_CHARS:
        raise KcpgitError(f"{document['count']} memories are too many for a reply; give `path`, such as backup.json.")
    return document


def memory_import(
    store: "Store",
    data: Records | Json | str | None = None,
    path: str | None = None,
    mode: Literal["merge", "replace"] = "merge",
    dry_run: bool = False,
) -> Json:
    """Import `data` (an export, or a list of {content}) or the notes at `path`. replace deletes all others."""
    has_data = data is not None
    if has_data == bool(path) or data == "":
        raise KcpgitError("Give either `data` or `path`.")
    check = functools.partial(limits.spare_rules_from_import, store)
    report = store.import_from(_importable(store, path or data), mode, dry_run, check=check).to_json()
    report["items"] = [item for item in report["items"] if item["action"] != "unchanged"]
    return results.shortened(report)


def memory_sync(store: "Store", dry_run: bool = False, personal: bool = False, repo: str | None = None) -> Json:
    """Exchange memory with the git remote. It never pushes or changes code."""
    if repo:
        personal = limits.is_personal_store(store, repo)
    home = store.linked_personal() if personal else store
    return results.shortened(home.sync(dry_run=dry_run).to_json())


def memory_config(
    store: "Store", key: str | None = None, value: str | bool | None = None, git_repo: str | None = None
) -> Json:
    """Show settings, or set `key` to `value` (never a guard). `git_repo` is the personal store's repository."""
    if key == "git_repo" and value is not None:
        git_repo, value = str(value), None
    if key is not None:
        settings.known(key)
    if value is not None:
        limits.allow_setting(key)

    if git_repo is not None:
        store.configure("git_repo", limits.personal_store(store, git_repo), "user")
    if key is None:
        folder = store.checkout.store if store.checkout and store.exists else None
        return {"store": folder} | store.settings.values
    if value is not None:
        store.configure(key, value, "local" if store.checkout else "user")
    return {key: store.settings[key]}


def memory_index_project(store: "Store", path: str | None = None, project: str | None = None) -> Json:
    """Describe each tracked file, so that memory_search with category "file" finds code."""
    if path and not limits.inside_project(store, path).is_dir():
        raise KcpgitError(f"{path!r} is not a folder; leave out `path` to describe the whole project.")
    counts = store.index_project(project)
    return counts | {"indexed": counts["files"], "path": str(store.root)}


def _importable(store: "Store", what: Records | Json | str | None) -> Any:
    """A string is JSON if it starts like JSON, and a path otherwise."""
    if not isinstance(what, str):
        return what
    if what.lstrip().startswith(("[", "{")):
        return what.encode("utf-8", "replace")
    return limits.inside_project(store, what)
