"""The `kcpgit` command."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] and {"-h", "--help"}.isdisjoint(sys.argv):
        # Past click, which is slow to load and exits 2 on a usage error: hosts take that as a block.
        from kcpgit.hooks import entry

        entry.main(sys.argv[2:])
    from kcpgit.cli import run

    run()


if __name__ == "__main__":
    main()
