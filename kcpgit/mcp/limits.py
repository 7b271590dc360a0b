"""What no tool may do: reach outside the project, overwrite the user's files, or loosen a guard."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout, parse
from kcpgit.memory.export_format import MARK

if TYPE_CHECKING:
    from kcpgit.importers.plan import Plan
    from kcpgit.memory.model import Memory
    from kcpgit.store import Store

# None of these weakens a guard or a review, picks a remote, or lets more leave this machine.
_AGENT_SETTINGS = ("lang", "context.budget", "hints.enabled", "filter.enabled")


def inside_project(store: "Store", path: str) -> Path:
    """Where `path` leads, symlinks followed, provided that is in the checkout and not among git's own files."""
    if "\0" not in path:
        target = Path(os.path.realpath(store.root / os.path.expanduser(path)))
        inside = target.is_relative_to(store.root)
        if inside and not any(part.lower().rstrip(". ") == ".git" for part in target.relative_to(store.root).parts):
            return target
    raise KcpgitError(f"{path!r} is outside the project; name a path inside {store.root}, or ask the user to do this.")


def export_target(store: "Store", path: str) -> Path:
    """A new JSON file, or an earlier export. Hidden names are left alone, as hosts keep their settings there."""
    target = inside_project(store, path)
    parts = target.relative_to(store.root).parts
    if target.suffix != ".json" or parts[0].lower() == places.STORE or any(part.startswith(".") for part in parts):
        raise KcpgitError(f"`path` must be a .json file, not hidden and not in {places.STORE}/, such as backup.json.")
    if target.exists():
        with target.open("rb") as file:
            if f'"{MARK}"'.encode() not in file.read(64):
                raise KcpgitError(f"{path} is already there and is not an export; choose another `path`.")
    return target


def allow_setting(key: str | None) -> None:
    if key not in _AGENT_SETTINGS:
        others = f"ask the user to run `kcpgit config {key or 'KEY'} VALUE` for any other"
        raise KcpgitError(f"A tool can set only the `key` {', '.join(_AGENT_SETTINGS)}; {others}.")


def personal_store(store: "Store", path: str) -> str:
    """The root of the existing store that `path` names, if it may take the personal store's place."""
    start = store.checkout.root if store.checkout else os.getcwd()
    folder = os.path.realpath(os.path.join(start, os.path.expanduser(path.replace("\0", "?"))))
    checkout = places.enclosing(folder)
    is_named = checkout is not None and folder in (checkout.root, checkout.store)
    if not (
        checkout and is_named and checkout.has_store and os.path.isfile(os.path.join(checkout.store, "config.yaml"))
    ):
        raise KcpgitError(f"{path!r} is not a kcpgit store; `git_repo` must name a repository where `kcpgit init` ran.")
    if (present := store.personal()).exists and str(present.root) != checkout.root:
        spare_rules(present.rules())
    return checkout.root


def spare_rules(memories: Iterable["Memory"]) -> None:
    """Refuse to change, supersede or delete these if one of them denies a command."""
    for memory in memories:
        if memory.deny:
            raise KcpgitError(
                f"{memory.id} holds a guard rule, which no tool may change, supersede or remove; ask the user to do it."
            )


def spare_rules_from_import(store: "Store", plan: "Plan") -> None:
    """An import could delete a rule, rewrite it, supersede it, or hide one from elsewhere by taking its id."""
    touched = [item["id"] for item in plan.items if item["id"] and item["path"] in plan.changes]
    for path, data in plan.changes.items():
        if data is not None and layout.kind_of(path) in ("memory", "session"):
            touched += parse.parse(path, data).supersedes
    names = {name.lower() for name in touched}
    rules = store.rules() if store.exists else []
    spare_rules(rule for rule in rules if rule.path in plan.changes or rule.id.lower() in names)
