"""The digests in a linked store that may not be sent, since the repository they came from has `sync.sessions` off.

Other repositories sync the same clone, and know nothing of that setting.
"""

import os

from kcpgit import files
from kcpgit.places import Checkout


def ids(checkout: Checkout) -> set[str]:
    return set(files.load_json(_path(checkout)).get("ids", []))


def add(checkout: Checkout, id: str) -> None:
    """The caller holds the write lock."""
    files.save_json(_path(checkout), {"ids": sorted({*ids(checkout), id})})


def _path(checkout: Checkout) -> str:
    return os.path.join(checkout.state, "kept-digests.json")
