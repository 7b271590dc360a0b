"""What a long history costs: `python -m benchmarks.commit_speed REPOSITORY`. It works in a clone of REPOSITORY.

Each figure is a ratio against a baseline in the same run, by the clock and in CPU time. On a busy machine, trust the
second. `--scale` also scans a tenth of the history, to show whether the time grows in step with it.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from benchmarks import cited_commits
from tests.world import World

FLOOR = [sys.executable, "-I", "-S", "-c", "pass"]
MOST_MEGABYTES = 200
BLAMED_FILES = 5


class Cost(NamedTuple):
    seconds: float
    cpu: float
    """Of the process and all its children."""
    megabytes: float
    """Of the largest of them."""


class Bench:
    def __init__(self, world: World, clone: Path) -> None:
        self.world, self.clone = world, clone
        self.missed = False

    def cost(self, *argv: str, stdin: str = "") -> Cost:
        start = time.perf_counter()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        with subprocess.Popen(argv, cwd=self.clone, env=self.world.env, **pipes) as process:
            process.stdin.write(stdin.encode())
            process.stdin.close()
            _, status, usage = os.wait4(process.pid, 0)
        if status or self.world.error_log():
            sys.exit(f"{' '.join(argv)} failed. {self.world.error_log()}")
        return Cost(time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)

    def report(self, name: str, costs: list[Cost], baselines: list[Cost], target: float | None) -> None:
        cost, baseline = median(costs), median(baselines)
        ratio = cost.seconds / baseline.seconds
        verdict = f"target {target}" if target else ""
        if target and ratio > target:
            verdict += "  MISSED"
            self.missed = True
        print(f"{name:58} {cost.seconds:7.3f} s {ratio:7.3f} x   CPU {cost.cpu / baseline.cpu:7.3f} x   {verdict}")


def median(costs: list[Cost]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def total(*costs: Cost) -> Cost:
    return Cost(*map(sum, zip(*costs, strict=True)))


def measure_scans(bench: Bench, scale: bool) -> None:
    commits = bench.world.git(bench.clone, "rev-list", "HEAD").split()
    log = bench.cost("git", "log", "--name-only")
    if scale:
        bench.world.git(bench.clone, "update-ref", "HEAD", commits[-len(commits) // 10])
        short_log, short_scan = bench.cost("git", "log", "--name-only"), bench.cost("kcpgit", "scan")
        bench.report("scan of the first tenth / its git log --name-only", [short_scan], [short_log], None)
        print(f"  in {short_scan.megabytes:.0f} MB")
        bench.world.git(bench.clone, "update-ref", "HEAD", commits[0])
    first = bench.cost("kcpgit", "scan", "--rebuild")
    bench.report(f"first scan of {len(commits):,} commits / git log --name-only", [first], [log], 2)
    print(f"  in {first.megabytes:.0f} MB, target {MOST_MEGABYTES}")
    bench.missed |= first.megabytes > MOST_MEGABYTES
    again = [bench.cost("kcpgit", "scan") for _ in range(5)]
    bench.report("scan with nothing new / first scan", again, [first], 0.01)
    bench.report("kcpgit --version / first scan", [bench.cost("kcpgit", "--version") for _ in range(5)], [first], None)


def measure_hooks(bench: Bench, rounds: int) -> None:
    """The prompts are the subjects of recent commits, so that most have candidates to judge."""
    bench.world.kcp(bench.clone, "install", "claude-code")
    settings = json.loads((bench.clone / ".claude/settings.local.json").read_text(encoding="utf-8"))
    command = settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]

    def hook(name: str, session: str, **fields: object) -> Cost:
        payload = {"hook_event_name": name, "session_id": session, "cwd": str(bench.clone), **fields}
        return bench.cost("sh", "-c", command, stdin=json.dumps(payload))

    def edit(file: str) -> Cost:
        """It only adds the file's first line, so there is nothing to tell."""
        lines = (bench.clone / file).read_text(encoding="utf-8", errors="replace").splitlines(keepends=True)
        change = {"old_string": "".join(lines[1:40]), "new_string": "".join(lines[:40])}
        return hook("PostToolUse", "s", tool_name="Edit", tool_input={"file_path": str(bench.clone / file), **change})

    file = busiest_files(bench.clone)[0]
    prompts = [entry.subject for entry in cited_commits.log(bench.clone, f"-{rounds + 1}")]
    costs: dict[str, list[Cost]] = {name: [] for name in ("floor", "prompt", "edit", "prompt, off", "edit, off")}
    for state, suffix in (("on", ""), ("off", ", off")):
        bench.world.kcp(bench.clone, "config", "history.recall", state, "--local")
        for prompt in prompts:
            costs["floor"].append(bench.cost(*FLOOR))
            costs[f"prompt{suffix}"].append(hook("UserPromptSubmit", prompt, prompt=prompt))
        hook("PostToolUse", "s", tool_name="Read", tool_input={"file_path": file})  # It rebuilds what prompts discard.
        for _ in prompts:
            costs["floor"].append(bench.cost(*FLOOR))
            costs[f"edit{suffix}"].append(edit(file))
    bench.report("prompt hook / floor", costs["prompt"], costs["floor"], 25)
    bench.report("  with history.recall off", costs["prompt, off"], costs["floor"], None)
    bench.report(f"hook after an edit of {file} / floor", costs["edit"], costs["floor"], None)
    bench.report("  the first time", costs["edit"][:1], costs["floor"], None)
    bench.report("  with history.recall off", costs["edit, off"], costs["floor"], None)


def measure_why(bench: Bench) -> None:
    """Start-up is what `kcpgit recent` takes in the same, empty store."""
    whys, allowances = [], []
    for file in busiest_files(bench.clone):
        blame = bench.cost("git", "blame", "-L60,90", "--", file)
        start_up = bench.cost("kcpgit", "recent")
        whys.append(bench.cost("kcpgit", "why", f"{file}:60-90"))
        allowances.append(total(Cost(*(1.5 * value for value in blame)), start_up))
    bench.report("why on 30 lines / (1.5 x git blame + start-up)", [total(*whys)], [total(*allowances)], 1)


def busiest_files(clone: Path) -> list[str]:
    """Without those whose syntax the hook checks, which would cost more than what is measured here."""
    changes = Counter(file for entry in cited_commits.log(clone, "-500") for file in entry.files)
    code = (file for file, _ in changes.most_common() if not file.endswith((".yml", ".yaml", ".json", ".toml")))
    long_enough = (file for file in code if line_count(clone / file) > 100)
    return list(islice(long_enough, BLAMED_FILES))


def line_count(path: Path) -> int:
    return path.read_bytes().count(b"\n") if path.is_file() else 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repository", type=Path)
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--scale", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        bench = Bench(world, world.clone(options.repository.resolve(), "clone", "--shared"))
        world.kcp(bench.clone, "config", "history.auto_scan", "off", "--user")
        measure_scans(bench, options.scale)
        world.kcp(bench.clone, "init")
        measure_hooks(bench, options.rounds)
        measure_why(bench)
    sys.exit(bench.missed)


if __name__ == "__main__":
    main()
