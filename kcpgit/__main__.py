"""The `kcpgit` command."""

import gc
import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and {"-h", "--help"}.isdisjoint(sys.argv):
        # Past click, which is slow to load and exits 2 on a usage error: hosts take that as a block.
        from kcpgit.hooks import entry

        entry.main(sys.argv[2:])
    gc.set_threshold(100_000)  # Imports and indexes make many objects and little garbage.
    from kcpgit.cli import run

    try:
        run()
    finally:
        gc.freeze()  # Spares the interpreter a last walk over all of them.


if __name__ == "__main__":
    main()
