"""Which hosts are in use here."""

import os
import shutil
from pathlib import Path

from kcpgit import hosts
from kcpgit.config_edits.text_pieces import is_untouched
from kcpgit.hosts import Host
from kcpgit.places import Checkout


def detected(checkout: Checkout | None) -> list[str]:
    """The hosts whose program is on the PATH, or that have a folder here or in the user's home."""
    found = []
    for host in hosts.load_all():
        is_on_this_machine = shutil.which(host.program) or os.path.isdir(host.user_folder())
        if is_on_this_machine or (checkout and _is_used(checkout, host)):
            found.append(host.name)
    return found


def _is_used(checkout: Checkout, host: Host) -> bool:
    """A folder with nothing in it but the definitions that we wrote is no sign of its host."""
    if host.project_sign:
        return Path(checkout.root, host.project_sign).exists()
    folder = os.path.join(checkout.root, host.folder)
    if not os.path.isdir(folder):
        return False
    only_ours = all(is_untouched(found.text) for found in host.agents().in_project(checkout))
    return not (only_ours and os.listdir(folder) == ["agents"])
