"""What search, a write, the commands and the hooks cost as a store grows, each beside a baseline in the same run.

    python -m benchmarks.speed [SIZE...]        # 1000 and 10000 by default; 100000 takes some minutes

Times are medians of interleaved runs. The floor is `python -I -S -c pass`. Peak memory is read from Linux's /proc.
"""

import argparse
import compileall
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from statistics import mean, median
from unittest import mock

from benchmarks.peers import Fts5
from benchmarks.stores import Prose, filled_store, scratch_world
from kcpgit import Store, hooks
from tests.world import World, write

FLOOR = [sys.executable, "-I", "-S", "-c", "pass"]
HOOK = [sys.executable, "-ESP", str(Path(hooks.__file__).with_name("launch.py")), "claude-code"]
CLIENT = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "b", "version": "1"}}
Row = tuple[str, str]


def interleaved(rounds: int, **jobs: Callable[[int], object]) -> dict[str, list[float]]:
    """Milliseconds for each run of each job, which is given the round's number."""
    times: dict[str, list[float]] = {name: [] for name in jobs}
    for number in range(rounds):
        for name, job in jobs.items():
            started = time.perf_counter()
            job(number)
            times[name].append(1000 * (time.perf_counter() - started))
    return times


def ratio(ours: list[float], theirs: list[float], middle: Callable[[list[float]], float] = median) -> str:
    return f"{middle(ours) / middle(theirs):.2f} × ({middle(ours):.1f} ms)"


class Bench:
    def __init__(self, world: World, size: int) -> None:
        self.world, self.prose = world, Prose()
        memories = list(self.prose.memories(size))
        self.store = filled_store(world, f"store{size}", memories)
        self.fts5 = Fts5({memory["id"]: memory["text"] for memory in memories}, str(world.root / f"{size}.db"))

    def run(self, argv: list[str], stdin: str = "", cwd: Path | None = None) -> str:
        """Unlike `World.run` it sets no timeout, which would have it poll for the exit."""
        options = {"cwd": cwd or self.store.root, "env": self.world.env, "input": stdin, "encoding": "utf-8"}
        return subprocess.run(argv, capture_output=True, check=True, **options).stdout

    def hook(self, event: str, session: str, cwd: Path | None = None, **fields: str) -> str:
        payload = {"hook_event_name": event, "session_id": session, "cwd": str(cwd or self.store.root), **fields}
        return self.run(HOOK, json.dumps(payload), cwd)

    def indexing(self) -> Iterator[Row]:
        (took,) = interleaved(1, build=lambda _: self.run(["kcpgit", "reindex"]))["build"]
        yield "Building the index", f"{took / 1000:.1f} s"

    def searching(self) -> Iterator[Row]:
        yield from self._searching("`Store.search`", 200)
        with mock.patch("watchfiles.watch", side_effect=OSError("no file notifications")):
            yield from self._searching("The same without file notifications", 200)
            yield from self._searching("The same again, with a second's pause before each", 10, pause=1)

    def _searching(self, name: str, rounds: int, pause: float = 0) -> Iterator[Row]:
        store = Store.open(self.store.root)
        for _ in range(5):  # It opens the index, and starts to watch the files.
            store.count()
        questions = [self.prose.question() for _ in range(rounds)]
        times = interleaved(
            rounds,
            pause=lambda _: time.sleep(pause),
            ours=lambda n: store.search(questions[n]),
            fts=lambda n: self.fts5.search(questions[n]),
        )
        yield f"{name}, × FTS5", ratio(times["ours"], times["fts"])
        if not pause:
            yield f"{name}, by the mean", ratio(times["ours"], times["fts"], mean)

    def processes(self) -> Iterator[Row]:
        jobs: dict[str, Callable[[int], object]] = {
            "`kcpgit search`": lambda _: self.run(["kcpgit", "search", self.prose.question()]),
            "`kcpgit context`": lambda _: self.run(["kcpgit", "context"]),
            "Session-start hook": lambda n: self.hook("SessionStart", f"s{n}", source="startup"),
            "Prompt hook": lambda n: self.hook("UserPromptSubmit", f"s{n}", prompt=self.prose.question()),
            "`kcpgit --help`": lambda _: self.run(["kcpgit", "--help"]),
        }
        times = interleaved(12, floor=lambda _: self.run(FLOOR), **jobs)
        yield "The floor", f"{median(times['floor']):.1f} ms"
        for name in jobs:
            yield f"{name}, × floor", ratio(times[name], times["floor"])

    def listing_tools(self) -> Iterator[Row]:
        sdk = [sys.executable, "-c", "import mcp, os; os._exit(0)"]

        def start_and_list(_: int) -> None:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
            with subprocess.Popen(["kcpgit", "mcp"], cwd=self.store.root, env=self.world.env, **pipes) as server:
                _ask(server, "initialize", CLIENT)
                _ask(server, "tools/list", {})
                server.kill()

        times = interleaved(7, ours=start_and_list, sdk=lambda _: self.run(sdk))
        yield "Starting the MCP server and listing its tools, × importing the SDK", ratio(times["ours"], times["sdk"])

    def memory(self) -> Iterator[Row]:
        report = "import atexit; atexit.register(lambda: print(open('/proc/self/status').read()))"
        script = f"{report}\nfrom kcpgit.__main__ import main; main()"
        yield "Peak memory of `kcpgit search`", _peak(self.run([sys.executable, "-c", script, "search", "file name"]))
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen(["kcpgit", "mcp"], cwd=self.store.root, env=self.world.env, **pipes) as server:
            _ask(server, "initialize", CLIENT)
            print(json.dumps({"jsonrpc": "2.0", "method": "notifications/initialized"}), file=server.stdin, flush=True)
            for _ in range(100):
                _ask(server, "tools/call", {"name": "memory_search", "arguments": {"query": self.prose.question()}})
            yield "Peak memory of the MCP server", _peak(Path(f"/proc/{server.pid}/status").read_text(encoding="utf-8"))

    def first_hook(self) -> Iterator[Row]:
        clone = self.world.clone(self.store.root, f"{self.store.root.name}-clone")
        told: list[str] = []
        floor = interleaved(9, floor=lambda _: self.run(FLOOR))["floor"]
        times = interleaved(1, hook=lambda _: told.append(self.hook("SessionStart", "first", clone, source="startup")))
        assert "Project memory" in told[0], told
        yield "First hook in a fresh clone, × floor", ratio(times["hook"], floor)
        Store.open(clone).count()  # Waits for the builder, which would disturb the next figures.

    def writing(self, count: int) -> Iterator[Row]:
        twin = self.world.clone(self.store.root, f"{self.store.root.name}-twin")

        def with_git(number: int) -> None:
            path = write(twin / f"agent-memory/memories/{time.strftime('%Y-%m')}/{number}.md", self.prose.text())
            self.run(["git", "add", str(path)], cwd=twin)
            self.run(["git", "commit", "-qm", "Add"], cwd=twin)

        times = interleaved(count, ours=lambda _: self.store.add(self.prose.text()), git=with_git)
        yield "`Store.add`, × `git add` and `git commit`", ratio(times["ours"], times["git"])
        yield "`Store.add`, by the mean", ratio(times["ours"], times["git"], mean)

    def after_writes(self, count: int) -> Iterator[Row]:
        for _ in range(count):
            self.store.add(self.prose.text())
        stores = [Store.open(self.store.root), Store.open(self.world.clone(self.store.root, f"fresh{id(self)}"))]
        self.run(["git", "remote", "remove", "origin"], cwd=stores[1].root)
        questions = [self.prose.question() for _ in range(300)]
        times = interleaved(
            300, worn=lambda n: stores[0].search(questions[n]), new=lambda n: stores[1].search(questions[n])
        )
        yield f"Search after {count} single writes, × a fresh index", ratio(times["worn"], times["new"])


def _ask(server: "subprocess.Popen[str]", method: str, params: dict[str, object]) -> None:
    assert server.stdout
    print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}), file=server.stdin, flush=True)
    reply = json.loads(server.stdout.readline())
    assert not reply["result"].get("isError"), reply


def _peak(status: str) -> str:
    return f"{int(status.rpartition('VmHWM:')[2].split()[0]) / 1000:.0f} MB"


def beside_much_code(world: World, files: int) -> Iterator[Row]:
    """A store of 1,000 memories, before and after the repository gets that many source files."""
    bench = Bench(world, 1000)
    small = [*bench.writing(15), *bench.processes()]
    for number in range(files):
        write(bench.store.root / f"src/{number % 500}/{number}.py", f"value = {number}\n")
    world.commit_all(bench.store.root)
    os.rename(world.root / "store1000-twin", world.root / "earlier-twin")
    for (name, before), (_, after) in zip(small, [*bench.writing(15), *bench.processes()], strict=True):
        yield name, f"{before} | {after}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sizes", metavar="SIZE", nargs="*", type=int, default=[1000, 10_000])
    parser.add_argument("--writes", type=int, default=0, help="also search after this many single writes")
    parser.add_argument("--source-files", type=int, default=0, help="instead, measure beside this many source files")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(hooks.__file__).parents[1], quiet=1)  # As an installation does.
    table: dict[str, list[str]] = {}
    with scratch_world() as world:
        if arguments.source_files:
            print(f"| 1,000 memories | 1 source file | {arguments.source_files:,} source files |\n|---|---|---|")
            print(
                *(f"| {name} | {cells} |" for name, cells in beside_much_code(world, arguments.source_files)), sep="\n"
            )
            return
        for size in arguments.sizes:
            bench = Bench(world, size)
            steps = [bench.indexing(), bench.searching(), bench.processes(), bench.memory(), bench.first_hook()]
            steps.append(bench.listing_tools())
            steps += [bench.writing(70), *([bench.after_writes(arguments.writes)] if arguments.writes else [])]
            for name, figure in (row for step in steps for row in step):
                table.setdefault(name, []).append(figure)
    print(f"| Memories | {' | '.join(f'{size:,}' for size in arguments.sizes)} |\n|---|{'---|' * len(arguments.sizes)}")
    print(*(f"| {name} | {' | '.join(figures)} |" for name, figures in table.items()), sep="\n")


if __name__ == "__main__":
    main()
