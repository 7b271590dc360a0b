"""How long `kcpgit tidy` takes in a large project, the first time and after a commit, and how much memory it needs.

    python -m benchmarks.tidy [--memories 10000] [--files 25000 100000]

The source files are pieces of Python's own library, each with names of its own. Needs a POSIX system.
"""

import argparse
import json
import os
import random
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.stores import Prose, filled_store, scratch_world
from tests.world import World

PIECE_LINES = 120
NAMES_IN_A_FILE = 10


class Run(NamedTuple):
    seconds: float
    cpu_seconds: float
    """With git's."""
    megabytes: float
    """Of the largest process."""
    output: Any


def path_of(number: int) -> str:
    return f"src/area{number // 1000}/part{number // 50}/module{number}.py"


def source_files(count: int) -> Iterator[tuple[str, bytes]]:
    library = b"".join(path.read_bytes() for path in sorted(Path(sysconfig.get_path("stdlib")).glob("*.py")))
    lines = library.splitlines(keepends=True)
    chance = random.Random(0)
    for number in range(count):
        start = chance.randrange(len(lines) - PIECE_LINES)
        own = [f"def handle_{number}_step{step}(order): ...\n".encode() for step in range(NAMES_IN_A_FILE)]
        yield path_of(number), b"".join(own + lines[start : start + PIECE_LINES])


def memories(count: int, files: int) -> Iterator[dict[str, Any]]:
    """Each names a function. A third cite its file, a tenth of those the function too, and 1% are todos."""
    for number, memory in enumerate(Prose().memories(count)):
        file = number * files // count
        memory["text"] += f" See `handle_{file}_step0`."
        if number % 3 == 0:
            memory["paths"] = [path_of(file) + (f"::handle_{file}_step0" if number % 30 == 0 else "")]
        if number % 100 == 1:
            memory["category"] = "todo"
        yield memory


def commit_source(world: World, root: Path, count: int) -> int:
    """As one pack, which is what a clone has. Returns the size of the files."""
    size = 0
    with tempfile.TemporaryFile() as stream:
        stream.write(b"commit refs/heads/main\ncommitter Dev <dev@example.invalid> now\ndata 4\nCode\n")
        stream.write(b"from refs/heads/main^0\n")
        for path, data in source_files(count):
            stream.write(b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data))
            size += len(data)
        stream.seek(0)
        subprocess.run(["git", "fast-import", "--quiet", "--date-format=now"], cwd=root, stdin=stream, check=True)
    world.git(root, "reset", "-q", "--hard")
    return size


def measured(root: Path, *argv: str) -> Run:
    started = time.perf_counter()
    with subprocess.Popen(["kcpgit", *argv, "--json"], cwd=root, stdout=subprocess.PIPE) as process:
        output = json.load(process.stdout)
        _, _, usage = os.wait4(process.pid, 0)
    return Run(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def show(what: str, run: Run, first: Run) -> None:
    share = f"1/{first.cpu_seconds / run.cpu_seconds:.0f} of the first" if run is not first else ""
    print(f"| {what} | {run.seconds:.1f} s | {run.cpu_seconds:.1f} s | {run.megabytes:.0f} MB | {share} |", flush=True)


def benchmark(world: World, memory_count: int, file_count: int) -> None:
    root = filled_store(world, f"project{file_count}", memories(memory_count, file_count)).root
    size = commit_source(world, root, file_count)
    world.kcp(root, "reindex")
    print(f"\n{memory_count:,} memories, with their search index built; {file_count:,} files of {size >> 20} MiB\n")
    print("| Run | Time | CPU | Peak memory | CPU as a share |\n|---|---|---|---|---|")
    first = measured(root, "tidy")
    show("The first tidy", first, first)

    for number in range(20):
        file = root / path_of(number * file_count // memory_count)
        file.write_bytes(file.read_bytes().replace(b"_step0", b"_first"))
    world.git(root, "commit", "-qam", "Rename twenty functions")
    second = measured(root, "tidy")
    show("After a commit that edits 20 files", second, first)
    assert sum(item["kind"] == "stale" for item in second.output) == 20

    world.kcp(root, "add", "Retries of `handle_77_step3` are capped at five.")
    show("After a new memory", measured(root, "tidy"), first)
    show("`status`", measured(root, "status"), first)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--files", type=int, nargs="+", default=[25_000, 100_000])
    options = parser.parse_args()
    for file_count in options.files:
        with scratch_world() as world:
            benchmark(world, options.memories, file_count)


if __name__ == "__main__":
    main()
