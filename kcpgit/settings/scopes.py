"""Where each scope's settings are kept."""

import os

from kcpgit import places
from kcpgit.errors import KcpgitError
from kcpgit.places import Checkout

SCOPES = ("user", "team", "local")
"""From weakest to strongest."""


def path_of(scope: str, checkout: Checkout | None) -> str:
    if scope == "user":
        return os.path.join(places.user_config(), "config.yaml")
    if checkout is None:
        raise KcpgitError("This is not a git repository; add --user to change your own settings.")
    folder = checkout.store if scope == "team" else checkout.state
    return os.path.join(folder, "config.yaml")


def accepted_path(checkout: Checkout) -> str:
    """The file that holds the team's safeguards as this machine's user last accepted them."""
    return os.path.join(checkout.state, "accepted-settings.json")


def sources(checkout: Checkout | None) -> list[str]:
    """Every file that the settings in force depend on."""
    if checkout is None:
        return [path_of("user", None)]
    return [*(path_of(scope, checkout) for scope in SCOPES), accepted_path(checkout)]
