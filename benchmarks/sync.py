"""A sync of ten changes each way, beside a plain `git pull` and `git push` of the same changes.

    python -m benchmarks.sync [MEMORIES [COMMITS]]        # 10000 and 5000 by default

Start-up is the time that Python takes to start and to import what a sync needs.
"""

import argparse
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from benchmarks.stores import Prose, scratch_world
from kcpgit import Store, files
from kcpgit.memory import layout, write
from tests.world import World

ROUNDS = 5
START_UP = [
    sys.executable,
    "-c",
    "import kcpgit.cli.sharing, kcpgit.store, kcpgit.git.sync, filelock, frontmatter, git",
]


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


def seconds(world: World, root: Path, *commands: list[str]) -> float:
    started = time.perf_counter()
    for command in commands:
        subprocess.run(command, cwd=root, env=world.env, check=True, capture_output=True)
    return time.perf_counter() - started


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
        first = seconds(world, mine, *ours)
        times: dict[str, list[float]] = {"plain": [], "ours": [], "start": []}
        for number in range(ROUNDS):
            for name, commands in (("plain", plain), ("ours", ours)):
                world.git(theirs, "pull", "-q", "--no-rebase")
                for side, store in enumerate(stores):
                    ten_changes(store, unused, f"{name}{number}x{side}")
                world.git(theirs, "push", "-q")
                times[name].append(seconds(world, mine, *commands))
                assert world.git(mine, "rev-parse", "HEAD") == world.git(remote, "rev-parse", "main")
            times["start"].append(seconds(world, mine, START_UP))
    git, sync, start = (median(times[name]) for name in ("plain", "ours", "start"))
    print(f"git pull and git push  {git:.2f} s")
    print(f"kcpgit sync            {sync:.2f} s, of which start-up {start:.2f} s")
    print(f"without start-up       {(sync - start) / git:.2f} × (target 3)")
    print(f"a clone's first sync   {first:.2f} s")


if __name__ == "__main__":
    main()
