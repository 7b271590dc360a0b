"""How far a write goes into git."""

import os
from enum import Enum

from kcpgit.places import Checkout


class CommitMode(Enum):
    """The values are those of the setting `commit`. In every mode, each version is also kept under the backup ref."""

    ON = True
    STAGED = "staged"
    OFF = False


def is_inside_git_commit(checkout: Checkout) -> bool:
    """Whether a hook of this checkout's `git commit` is running us. That commit would die if HEAD moved under it."""
    index = os.environ.get("GIT_INDEX_FILE")
    if not index or "GIT_AUTHOR_DATE" not in os.environ:
        return False
    folder = os.path.dirname(os.path.join(checkout.root, index))
    return os.path.realpath(folder) == os.path.realpath(checkout.git_dir)
