"""A sync of ten changes each way, beside a plain `git pull` and `git push` of the same changes.

    python -m benchmarks.sync [MEMORIES [COMMITS]]        # 10000 and 5000 by default

Both are timed as whole processes, in turn. The CPU time, which counts git's children, is steadier under load.
"""

import argparse
import resource
import subprocess
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.stores import Prose, scratch_world
from kcpgit import Store, files
from kcpgit.memory import layout, write
from tests.world import World

ROUNDS = 7


def grow_history(world: World, root: Path, memories: int, commits: int) -> list[str]:
    """Commits that add the memories over two years; one in ten also adds a bullet to one page."""
    stream, paths, page = [], [], b"# Reviewer\n\n## Patterns\n"
    batch = -(-memories // commits)
    for number, memory in enumerate(Prose().memories(memories)):
        if number % batch == 0:
            parent = b"from refs/heads/main^0\n" if number == 0 else b""
            when = 1_700_000_000 + number
            stream.append(
                b"commit refs/heads/main\ncommitter Dev <d@example.invalid> %d +0000\ndata 3\nAdd\n%s" % (when, parent)
            )
        paths.append(layout.new_path(memory["id"], memory["text"], memory["created"]))
        files = {paths[-1]: write.render({key: memory[key] for key in memory if key != "text"}, memory["text"])}
        if number % (10 * batch) == 0:
            lines = page.splitlines(keepends=True)
            files[layout.page_path("reviewer")] = page = b"".join(
                [*lines[:3], *lines[3:][-60:], b"- Note %d\n" % number]
            )
        stream += [b"M 644 inline %s\ndata %d\n%s\n" % (path.encode(), len(data), data) for path, data in files.items()]
    subprocess.run(["git", "fast-import", "--quiet"], input=b"".join(stream), cwd=root, env=world.env, check=True)
    world.git(root, "reset", "-q", "--hard")
    world.git(root, "gc", "-q")
    return paths


def ten_changes(store: Store, unused: list[str], label: str) -> None:
    for number in range(6):
        files.replace(
            store.root / f"agent-memory/memories/new/{label}-{number}.md", f"Fact {label} {number}\n".encode()
        )
        store.commit()
    for path in (store.root / unused.pop(), store.root / unused.pop()):
        path.write_bytes(path.read_bytes() + b"\nEdited.\n")
        store.commit()
    (store.root / unused.pop()).unlink()
    store.commit()
    store.note("reviewer", f"Note {label}")


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def cpu_of_children() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cost(world: World, root: Path, *commands: list[str]) -> Cost:
    started, cpu_before = time.perf_counter(), cpu_of_children()
    for command in commands:
        subprocess.run(command, cwd=root, env=world.env, check=True, capture_output=True)
    return Cost(time.perf_counter() - started, cpu_of_children() - cpu_before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memories", type=int, nargs="?", default=10_000)
    parser.add_argument("commits", type=int, nargs="?", default=5_000)
    size = parser.parse_args()
    plain, ours = [["git", "pull", "-q", "--no-rebase"], ["git", "push", "-q"]], [["kcpgit", "sync"]]
    with scratch_world() as world:
        remote, (theirs,) = world.team(1)
        unused = grow_history(world, theirs, size.memories, size.commits)
        world.git(theirs, "push", "-q")
        mine = world.clone(remote, "mine")
        stores = [Store.open(theirs), Store.open(mine)]
        first = cost(world, mine, *ours)
        times: dict[str, list[Cost]] = {"plain": [], "ours": []}
        for number in range(ROUNDS):
            for name, commands in (("plain", plain), ("ours", ours)):
                world.git(theirs, "pull", "-q", "--no-rebase")
                for side, store in enumerate(stores):
                    ten_changes(store, unused, f"{name}{number}x{side}")
                world.git(theirs, "push", "-q")
                times[name].append(cost(world, mine, *commands))
                assert world.git(mine, "rev-parse", "HEAD") == world.git(remote, "rev-parse", "main")
    git, sync = (Cost(*map(median, zip(*times[name], strict=True))) for name in ("plain", "ours"))
    print(f"git pull and git push  {git.seconds:.2f} s, CPU {git.cpu_seconds:.2f} s")
    print(f"kcpgit sync            {sync.seconds:.2f} s, CPU {sync.cpu_seconds:.2f} s")
    print(f"ratio (target 2)       {sync.seconds / git.seconds:.2f}, CPU {sync.cpu_seconds / git.cpu_seconds:.2f}")
    print(f"a clone's first sync   {first.seconds:.2f} s, CPU {first.cpu_seconds:.2f} s")


if __name__ == "__main__":
    main()
