"""Add what the product now offers to the contract's snapshots: `python -m scripts.refresh_contract`.

A line that is gone is a broken promise. It is listed, and stays in its snapshot unless --allow-removals is given.
A hook line that new installs no longer write stays too, since the tests run it.
"""

import argparse
import contextlib
import sys

from benchmarks.stores import scratch_world
from tests.contract.surface import AREAS, SNAPSHOTS, snapshot


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--allow-removals", action="store_true", help="drop the lines that no longer hold")
    allow_removals = parser.parse_args().allow_removals
    broken = False
    for name, read in AREAS.items():
        with scratch_world() as world, contextlib.chdir(world.root):
            offered, promised = set(read(world)), snapshot(name)
        offered |= {line for line in promised if line.startswith("hook ")}
        lines = offered if allow_removals else offered | promised
        (SNAPSHOTS / f"{name}.txt").write_text("".join(f"{line}\n" for line in sorted(lines)), "utf-8", newline="\n")
        print(f"{name}: {len(offered - promised)} added, {len(promised - offered)} gone")
        for line in sorted(promised - offered):
            print(f"  gone: {line}")
        broken |= lines != offered
    sys.exit(broken)


if __name__ == "__main__":
    main()
