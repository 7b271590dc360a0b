"""What the installed hooks cost, as a multiple of the floor: `python -I -S -c pass`.

    python -m benchmarks.hooks [--rounds 60] [--memories 1000]

Each round runs the floor and every case once, in a shuffled order. Hosts start a hook through `sh -c`, and that is
counted; the floor is started directly.
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.world import World, write

EVERYDAY, WORKING = 1.5, 5.0
STATUS = "On branch main\nnothing to commit, working tree clean\n"
TESTS = "".join(f"tests/test_app.py::test_{n} PASSED [ 50%]\n" for n in range(400)) + "=== 400 passed in 1.20s ===\n"

# Name -> event, command, further fields, target, and a text that shows that the hook did its work.
CASES = {
    "before `git status`": ("PreToolUse", "git status", {}, EVERYDAY, ""),
    "after `git status`": ("PostToolUse", "git status", {"tool_response": {"stdout": STATUS}}, EVERYDAY, ""),
    "before `ls -la`": ("PreToolUse", "ls -la", {}, EVERYDAY, ""),
    "after `ls -la`": ("PostToolUse", "ls -la", {"tool_response": {"stdout": "total 0\n"}}, EVERYDAY, ""),
    "parse and allow": ("PreToolUse", "cd . && rm -rf node_modules", {}, WORKING, ""),
    "parse and block": ("PreToolUse", "git push --force", {}, WORKING, '"deny"'),
    "parse for a hint": ("PreToolUse", "docker compose up", {"session_id": "{round}"}, WORKING, "hint"),
    "filter 400 lines": ("PostToolUse", "pytest -v", {"tool_response": {"stdout": TESTS}}, WORKING, "lines cut"),
    "after a failure": ("PostToolUseFailure", "make", {"error": "Exit code 2\nmake: *** Error 1"}, WORKING, ""),
}


def installed_project(world: World, memories: int) -> tuple[Path, str]:
    """A project with memories and a rule, and the hook command that `install` wrote there."""
    project = world.project()
    for n in range(memories):
        write(project / f"agent-memory/memories/2026-{n % 12 + 1:02}/{n}.md", f"Fact {n} is about module{n}.\n")
    write(project / "agent-memory/memories/rule.md", "---\ndeny: [terraform apply]\n---\nOnly CI applies plans.\n")
    world.commit_all(project)
    world.kcp(project, "reindex")
    world.kcp(project, "install", "claude-code")
    settings = json.loads((project / ".claude/settings.local.json").read_text(encoding="utf-8"))
    return project, settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]


def timed(argv: list[str], stdin: str, expected: str, project: Path, world: World) -> float:
    start = time.perf_counter()
    done = subprocess.run(argv, input=stdin.encode(), cwd=project, env=world.env, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    if done.stderr or expected.encode() not in done.stdout:
        sys.exit(f"The hook did not do its work: {done.stdout!r} {done.stderr!r} {world.error_log()}")
    return seconds


def measure(world: World, rounds: int, memories: int) -> dict[str, float]:
    project, command = installed_project(world, memories)
    runs = {"floor": ([sys.executable, "-I", "-S", "-c", "pass"], "", "")}
    for name, (event, line, fields, _, expected) in CASES.items():
        payload = {"hook_event_name": event, "session_id": "s", "cwd": str(project), "tool_name": "Bash"}
        runs[name] = ["sh", "-c", command], json.dumps(payload | {"tool_input": {"command": line}} | fields), expected
    times: dict[str, list[float]] = {name: [] for name in runs}
    for number in range(rounds + 1):
        for name in random.sample(list(runs), len(runs)):
            argv, stdin, expected = runs[name]
            times[name].append(timed(argv, stdin.replace("{round}", str(number)), expected, project, world))
    if world.error_log():
        sys.exit(world.error_log())
    return {name: statistics.median(seconds[1:]) for name, seconds in times.items()}  # The first round fills caches.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, default=60)
    parser.add_argument("--memories", type=int, default=1000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        medians = measure(World(scratch), options.rounds, options.memories)
    floor, missed = medians["floor"], False
    print(f"floor {floor * 1000:.1f} ms; {options.memories} memories; medians of {options.rounds} rounds")
    for name, (*_, target, _) in CASES.items():
        ratio = medians[name] / floor
        missed |= ratio > target
        verdict = "  MISSED" if ratio > target else ""
        print(f"{name:22} {medians[name] * 1000:6.1f} ms {ratio:5.2f} x   target {target}{verdict}")
    sys.exit(missed)


if __name__ == "__main__":
    main()
