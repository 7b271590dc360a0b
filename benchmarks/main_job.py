"""The main job on real input: `python -m benchmarks.main_job GITBUGS_FOLDER`.

Imports the folder's corpus.jsonl with the real command, syncs it to a second clone through a bare remote, and there
looks for each report by the title of its duplicate (queries.jsonl). Needs a POSIX system, for a child's peak memory.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from benchmarks.stores import scratch_world
from kcpgit import Store
from tests.world import World

# A child starts with its parent's peak memory, so a small process of its own starts and measures the command.
_MEASURE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""


def step(world: World, clone: Path, label: str, *arguments: object) -> Any:
    """Run one command, print its row of the table, and give its JSON."""
    done = world.run(clone, sys.executable, "-IS", "-c", _MEASURE, "kcpgit", *arguments, "--json")
    seconds, processor, peak = map(float, done.stderr.splitlines()[-1].split())
    megabytes = peak / (1024**2 if sys.platform == "darwin" else 1024)
    print(f"| {label} | {seconds:.2f} | {processor:.2f} | {megabytes:.0f} |", flush=True)
    return json.loads(done.stdout)


def read_lines(path: Path) -> list[dict[str, Any]]:
    with path.open(encoding="utf-8") as file:
        return [json.loads(line) for line in file]


def run(world: World, folder: Path) -> dict[str, bool]:
    """Each claim, and whether it held."""
    corpus, queries = folder / "corpus.jsonl", read_lines(folder / "queries.jsonl")
    reports = {report["id"] for report in read_lines(corpus)}
    _, (first, second) = world.team()
    start = world.git(first, "rev-parse", "HEAD")

    print("| Step | Seconds | CPU seconds | Peak MB |\n|---|---|---|---|")
    step(world, first, f"Import {len(reports):,} reports", "import", corpus)
    again = step(world, first, "Import them again", "import", corpus)
    commits = world.git(first, "rev-list", "--count", f"{start}..HEAD")
    step(world, first, "Sync to the remote", "sync")
    step(world, second, "Sync in the second clone", "sync")
    step(world, second, "First search there, which builds the index", "search", queries[0]["query"])
    step(world, second, "Next search", "search", queries[1]["query"])
    exported = step(world, second, "Export", "export")

    store = Store.open(second)
    found = sum(any(hit.id in query["relevant"] for hit in store.search(query["query"])) for query in queries)
    print(f"\nThe duplicate's title found its report in the first 10 for {found} of {len(queries)} queries.")
    return {
        "The import is one commit": commits == "1",
        "A second import adds nothing": again["unchanged"] == len(reports),
        "Every report is in the second clone": {memory["id"] for memory in exported["memories"]} == reports,
        "Both clones are clean": not any(world.git(clone, "status", "--porcelain") for clone in (first, second)),
        "Most reports are found": 2 * found > len(queries),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="GitBugs, as corpus.jsonl and queries.jsonl")
    folder = parser.parse_args().folder.resolve()
    with scratch_world() as world:
        claims = run(world, folder)
    for claim, held in claims.items():
        print(f"{claim}: {'yes' if held else 'NO'}")
    sys.exit(not all(claims.values()))


if __name__ == "__main__":
    main()
