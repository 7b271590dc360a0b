"""The detached process that `background.start_builder` runs."""

import os
import sys

from kcpgit.search.index import Index


def main(root: str, cache: str, marker: str) -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    Index(root, cache).refresh()
    os.unlink(marker)  # After a failure it stays, and holds off the next attempt for a while.


if __name__ == "__main__":
    main(*sys.argv[1:])
