"""A team's change that loosens a safeguard waits until this machine's user accepts it."""

import os
from typing import Any

from kcpgit import files
from kcpgit.places import Checkout
from kcpgit.settings.table import SETTINGS, Setting


def loosens(key: str, old: Any, new: Any) -> bool:
    """Whether changing a setting from `old` to `new` weakens a safeguard."""
    return bool(SETTINGS[key].safer) and _safest(SETTINGS[key], old, new) != new


def safeguarded(checkout: Checkout, team: dict[str, Any], own: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The team's values that count, and those that wait. What tightens is accepted on sight, and then holds."""
    before = load_accepted(checkout)
    accepted, waiting = dict(before), {}
    for key, setting in SETTINGS.items():
        if setting.safer and (key in team or key in before):
            wanted = team.get(key, own[key])
            if key in team and setting.safer == "more":
                wanted = _safest(setting, own[key], wanted)
            accepted[key] = _safest(setting, before.get(key, own[key]), wanted)
            if accepted[key] != wanted:
                waiting[key] = wanted
            if accepted[key] == own[key] and (key not in team or key in waiting):
                del accepted[key]
    if accepted != before:
        keep_accepted(checkout, accepted)
    return {key: value for key, value in team.items() if key not in waiting} | accepted, waiting


def _safest(setting: Setting, old: Any, new: Any) -> Any:
    """As much of the change from `old` to `new` as loosens nothing."""
    if setting.safer in ("true", "false"):
        return new if new is (setting.safer == "true") else old
    if setting.safer == "later" and isinstance(old, dict):
        names = {**old, **new}
        return {name: _safest(setting, old.get(name, names[name]), names[name]) for name in names}
    if setting.safer == "later":
        return max(old, new, key=setting.choices.index)
    if setting.safer == "more":
        return {**new, **old} if isinstance(old, dict) else new + [item for item in old if item not in new]
    if setting.safer == "fewer" and isinstance(old, dict):
        return {name: value for name, value in new.items() if old.get(name) == value}
    return [item for item in new if item in old] if setting.safer == "fewer" else old


def accepted_path(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "accepted-settings.json")


def load_accepted(checkout: Checkout) -> dict[str, Any]:
    return {key: value for key, value in files.load_json(accepted_path(checkout)).items() if key in SETTINGS}


def keep_accepted(checkout: Checkout, values: dict[str, Any]) -> None:
    files.save_json(accepted_path(checkout), values)
