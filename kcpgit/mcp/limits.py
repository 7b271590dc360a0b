"""What no tool may do: reach outside the project, overwrite the user's files, or loosen a guard.

The guards and the parser are imported where they are used, so that listing the tools loads neither.
"""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout
from kcpgit.memory.model import Memory

if TYPE_CHECKING:
    from kcpgit.guard import MemoryRule
    from kcpgit.importers.plan import Plan
    from kcpgit.store import Store

# None of these weakens a guard or a review, picks a remote, or lets more leave this machine.
_AGENT_SETTINGS = ("lang", "context.budget", "hints.enabled", "filter.enabled")


def inside_project(store: Store, path: str) -> Path:
    """Where `path` leads, symlinks followed, provided that is in the checkout and not among git's own files."""
    if "\0" not in path:
        target = Path(os.path.realpath(store.root / os.path.expanduser(path)))
        if target.is_relative_to(store.root):
            names = [name.lower().rstrip(". ") for name in target.relative_to(store.root).parts]
            if ".git" not in names:
                return target
    raise KcpgitError(f"{path!r} is outside the project; name a path inside {store.root}, or ask the user to do this.")


def export_target(store: Store, path: str) -> Path:
    """A new JSON file, or an earlier export. Hidden names are left alone, as hosts keep their settings there."""
    target = inside_project(store, path)
    names = target.relative_to(store.root).parts
    is_hidden = any(name.startswith(".") for name in names)
    if target.suffix != ".json" or is_hidden or names[0].lower() == places.STORE:
        raise KcpgitError(f"`path` must be a .json file, not hidden and not in {places.STORE}/, such as backup.json.")
    if target.exists() and not _is_export(target):
        raise KcpgitError(f"{path} is already there and is not an export; choose another `path`.")
    return target


def allow_setting(key: str | None) -> None:
    if key not in _AGENT_SETTINGS:
        others = f"ask the user to run `kcpgit config {key or 'KEY'} VALUE` for any other"
        raise KcpgitError(f"A tool can set only the `key` {', '.join(_AGENT_SETTINGS)}; {others}.")


def is_personal_store(store: Store, path: str) -> bool:
    """Whether `path` names the personal store and not this project. It may name no third repository."""
    folder = _folder_named(store, path)
    checkout = places.enclosing(folder)
    if checkout and os.path.isdir(folder):
        if store.checkout and checkout.common_dir == store.checkout.common_dir:
            return False
        if checkout.root == str(store.personal().root):
            return True
    advice = "leave out `repo`, or first make it the personal store with memory_config's `git_repo`"
    raise KcpgitError(f"{path!r} is neither this project nor the personal store; {advice}.")


def personal_store(store: Store, path: str) -> str | None:
    """The root of the existing store that `path` names, if it may take the personal store's place.

    An empty `path` gives None, which means the usual place.
    """
    present = store.personal()
    if not path.strip():
        if present.exists and store.settings["git_repo"]:
            _spare(present.rules(), files=[str(present.root)])
        return None
    folder = _folder_named(store, path)
    checkout = places.enclosing(folder)
    if checkout is None or folder not in (checkout.root, checkout.store) or not _is_initialised(checkout):
        raise KcpgitError(f"{path!r} is not a kcpgit store; `git_repo` must name a repository where `kcpgit init` ran.")
    if present.exists and str(present.root) != checkout.root:
        _spare(present.rules(), files=[str(present.root)])
    return checkout.root


def spare_rules(store: Store, memories: list[Memory]) -> None:
    """Refuse to change, supersede or delete these memories if one of them denies a command."""
    if any(memory.deny for memory in memories):
        _spare(store.rules(), ids=[memory.id for memory in memories])


def spare_rules_from_import(store: Store, plan: Plan) -> None:
    """An import could delete a rule, rewrite it, supersede it, or hide one from elsewhere by taking its id."""
    from kcpgit.memory import parse

    ids = [item["id"] for item in plan.items if item["id"] and item["path"] in plan.changes]
    for path, data in plan.changes.items():
        if data is not None and layout.kind_of(path) in ("memory", "session"):
            ids += parse.parse(path, data).supersedes
    root = store.linked(store.writes_to).root if store.writes_to else store.root
    _spare(store.rules(), ids=ids, files=[str(root / path) for path in plan.changes])


def _spare(rules: list[MemoryRule], *, ids: Iterable[str] = (), files: Iterable[str] = ()) -> None:
    from kcpgit.guard import memory_rules

    if reason := memory_rules.refusal(rules, ids=ids, files=files):
        raise KcpgitError(reason)


def _folder_named(store: Store, path: str) -> str:
    start = store.checkout.root if store.checkout else os.getcwd()
    return os.path.realpath(os.path.join(start, os.path.expanduser(path.replace("\0", "?"))))


def _is_initialised(checkout: places.Checkout) -> bool:
    return checkout.has_store and os.path.isfile(os.path.join(checkout.store, "config.yaml"))


def _is_export(path: Path) -> bool:
    from kcpgit.memory.export_format import MARK

    with path.open("rb") as file:
        return f'"{MARK}"'.encode() in file.read(64)
