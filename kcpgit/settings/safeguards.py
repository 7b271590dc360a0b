"""A team's change that loosens a safeguard waits until this machine's user accepts it."""

import contextlib
from typing import Any

from kcpgit import files
from kcpgit.places import Checkout
from kcpgit.settings.scopes import accepted_path
from kcpgit.settings.table import SETTINGS, Setting


def loosens(key: str, old: Any, new: Any) -> bool:
    """Whether changing a setting from `old` to `new` weakens a safeguard."""
    setting = SETTINGS[key]
    return bool(setting.safer) and _safest(setting, old, new) != new


def safeguarded(checkout: Checkout, team: dict[str, Any], own: dict[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """The team's values that count, and those that wait. `own` is what would hold without the team's file.

    What tightens a safeguard is accepted on sight. It then holds, even if the team's file drops it.
    """
    before = load_accepted(checkout)
    accepted = {}
    waiting = {}
    for key, setting in SETTINGS.items():
        if not setting.safer or (key not in team and key not in before):
            continue
        wanted = team.get(key, own[key])
        if setting.safer == "more":  # The team's rules add to the user's own.
            wanted = _safest(setting, own[key], wanted)
        allowed = _safest(setting, before.get(key, own[key]), wanted)
        if allowed != wanted:
            waiting[key] = wanted
        is_the_teams_value = key in team and key not in waiting
        if allowed != own[key] or is_the_teams_value:
            accepted[key] = allowed
    remembered = dict(accepted)
    if "links" in before:  # A branch that is older than a link lacks it, and that withdraws no acceptance.
        remembered["links"] = before["links"]
    if remembered != before:
        with contextlib.suppress(OSError):  # In a sandbox, .git may be read-only.
            save_accepted(checkout, remembered)
    counted = {key: value for key, value in team.items() if key not in waiting}
    return counted | accepted, waiting


def load_accepted(checkout: Checkout) -> dict[str, Any]:
    saved = files.load_json(accepted_path(checkout))
    return {key: value for key, value in saved.items() if key in SETTINGS}


def save_accepted(checkout: Checkout, values: dict[str, Any]) -> None:
    files.save_json(accepted_path(checkout), values)


def _safest(setting: Setting, old: Any, new: Any) -> Any:
    """As much of the change from `old` to `new` as loosens nothing."""
    match setting.safer:
        case "true":
            return old or new
        case "false":
            return old and new
        case "later":
            return max(old, new, key=setting.choices.index)
        case "more":
            return new + [item for item in old if item not in new]
        case "fewer":
            return [item for item in new if item in old]
        case _:
            return old
