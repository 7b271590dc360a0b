"""The detached job that builds the index for a reader that cannot wait."""

import os
import sys

from kcpgit import places
from kcpgit.operations import read
from kcpgit.operations.workspace import Options, Workspace


def main(root: str, marker: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    read.unreadable(Workspace(places.enclosing(root), Options()))
    os.unlink(marker)  # After a failure it stays, and holds off the next attempt for a while.


if __name__ == "__main__":
    main(*sys.argv[1:])
