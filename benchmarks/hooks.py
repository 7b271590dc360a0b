"""What the installed hooks cost, as a multiple of the floor: `python -I -S -c pass`.

    python -m benchmarks.hooks [--rounds 60] [--memories 10000] [--fresh-clone]

Each round runs the floor and every case once, in a shuffled order. Hosts start a hook through `sh -c`, and that is
counted; the floor is started directly. With --fresh-clone, each case is the first call that a clone has had.
"""

import argparse
import json
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

from tests.world import World, write

FLOOR = [sys.executable, "-I", "-S", "-c", "pass"]
NOTHING_TO_SAY, WORKING, FIRST = 1.5, 5.0, 30.0
STATUS = "On branch main\nnothing to commit, working tree clean\n"
TESTS = "".join(f"tests/test_app.py::test_{n} PASSED [ 50%]\n" for n in range(400)) + "=== 400 passed in 1.20s ===\n"


class Case(NamedTuple):
    name: str
    payload: dict[str, Any]
    target: float
    expected: str = ""
    """A text in the reply, which shows that the hook did its work."""


def tool(event: str, name: str, arguments: dict[str, str], **fields: object) -> dict[str, Any]:
    return {"hook_event_name": event, "tool_name": name, "tool_input": arguments, **fields}


def before(command: str, **fields: object) -> dict[str, Any]:
    return tool("PreToolUse", "Bash", {"command": command}, **fields)


def after(command: str, stdout: str) -> dict[str, Any]:
    return tool("PostToolUse", "Bash", {"command": command}, tool_response={"stdout": stdout})


EDIT = {"file_path": "app.py", "old_string": "hello", "new_string": "goodbye"}
FAILURE = tool("PostToolUseFailure", "Bash", {"command": "make"}, error="Exit code 2\nmake: *** Error 1")
CASES = [
    Case("before `git status`", before("git status"), NOTHING_TO_SAY),
    Case("before `ls -la`", before("ls -la"), NOTHING_TO_SAY),
    Case("before `make`", before("make"), NOTHING_TO_SAY),
    Case("after `git status`", after("git status", STATUS), NOTHING_TO_SAY),
    Case("after `ls -la`", after("ls -la", "total 0\n"), NOTHING_TO_SAY),
    Case("before an edit", tool("PreToolUse", "Edit", EDIT), NOTHING_TO_SAY),
    Case("after a read", tool("PostToolUse", "Read", {"file_path": "app.py"}), NOTHING_TO_SAY),
    Case("after an edit", tool("PostToolUse", "Edit", EDIT), NOTHING_TO_SAY),
    Case("parse and allow", before("cd . && rm -rf node_modules"), WORKING),
    Case("parse and block", before("git push --force"), WORKING, '"deny"'),
    Case("parse for a hint", before("docker compose up", session_id="{round}"), WORKING, "hint"),
    Case("filter 400 lines", after("pytest -v", TESTS), WORKING, "lines cut"),
    Case("after a failure", FAILURE, WORKING),
]
FIRST_CASES = [
    Case("a session's start", {"hook_event_name": "SessionStart", "source": "startup"}, FIRST),
    Case("before `ls -la`", before("ls -la"), FIRST),
    Case("before a denied command", before("terraform apply"), FIRST, '"deny"'),
]


def filled_project(world: World, memories: int) -> Path:
    """Two years of memories, of which one in five cites a file and one in twenty names an error, and one rule."""
    project = world.project()
    for number in range(memories):
        fields = [f"id: m{number:07}"]
        if number % 5 == 0:
            fields.append(f"paths: [src/module{number}.py]")
        if number % 20 == 0:
            fields.append(f"triggers: [module{number} is not ready]")
        month = f"{2025 + number % 2}-{number // 2 % 12 + 1:02}"
        text = "\n".join(["---", *fields, "---", f"Fact {number} is about module{number}.\n"])
        write(project / f"agent-memory/memories/{month}/{number}.md", text)
    write(project / "agent-memory/memories/2025-01/rule.md", "---\ndeny: [terraform apply]\n---\nOnly CI applies.\n")
    world.commit_all(project)
    return project


def installed_hook(world: World, project: Path) -> list[str]:
    world.kcp(project, "install", "claude-code")
    settings = json.loads((project / ".claude/settings.local.json").read_text(encoding="utf-8"))
    return ["sh", "-c", settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"]]


def timed(world: World, project: Path, argv: list[str], case: Case | None, number: int) -> float:
    payload = {"session_id": "s", "cwd": str(project), **case.payload} if case else {}
    stdin = json.dumps(payload).replace("{round}", str(number)).encode()
    start = time.perf_counter()
    done = subprocess.run(argv, input=stdin, cwd=project, env=world.env, capture_output=True, check=True)
    seconds = time.perf_counter() - start
    if done.stderr or world.error_log() or (case and case.expected.encode() not in done.stdout):
        sys.exit(f"The hook did not do its work: {done.stdout!r} {done.stderr!r} {world.error_log()}")
    return seconds


def measure(world: World, project: Path, hook: list[str], rounds: int) -> dict[str, list[float]]:
    times: dict[str, list[float]] = {}
    for number in range(rounds + 1):
        for case in random.sample([None, *CASES], len(CASES) + 1):
            seconds = timed(world, project, hook if case else FLOOR, case, number)
            if number:  # The first round fills the caches.
                times.setdefault(case.name if case else "floor", []).append(seconds)
    return times


def measure_first_calls(world: World, project: Path, hook: list[str], rounds: int) -> dict[str, list[float]]:
    """The user's own caches are warm, as after `kcpgit install`. One checkout of the files serves every clone."""
    timed(world, project, hook, CASES[0], 0)
    clone = world.clone(project, "clone", "--no-local")
    git_dir = shutil.copytree(clone / ".git", world.root / "as-cloned.git")
    times: dict[str, list[float]] = {}
    for number in range(rounds):
        for case in FIRST_CASES:
            wait_for_background_jobs(clone)
            shutil.rmtree(clone / ".git")
            shutil.copytree(git_dir, clone / ".git")
            times.setdefault("floor", []).extend(timed(world, clone, FLOOR, None, number) for _ in range(5))
            times.setdefault(case.name, []).append(timed(world, clone, hook, case, number))
    wait_for_background_jobs(clone)
    return times


def wait_for_background_jobs(clone: Path) -> None:
    """A hook leaves jobs that index the store and read its rules. They run in the clone, which Linux can tell."""
    while str(clone) in map(folder_of, Path("/proc").glob("[0-9]*")):
        time.sleep(0.5)


def folder_of(process: Path) -> str:
    try:
        return os.readlink(process / "cwd")
    except OSError:  # It has just ended, or is another user's.
        return ""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--rounds", type=int, help="60, or 3 with --fresh-clone")
    parser.add_argument("--memories", type=int, default=10_000)
    parser.add_argument("--fresh-clone", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        hook = installed_hook(world, world.project("installed"))
        project = filled_project(world, options.memories)
        if options.fresh_clone:
            cases = FIRST_CASES
            times = measure_first_calls(world, project, hook, options.rounds or 3)
        else:
            cases = CASES
            world.kcp(project, "reindex")
            times = measure(world, project, hook, options.rounds or 60)
    sys.exit(not report(cases, times))


def report(cases: list[Case], times: dict[str, list[float]]) -> bool:
    """Print the medians, and return whether every target was met."""
    floor = statistics.median(times["floor"])
    print(f"floor {floor * 1000:.1f} ms")
    all_met = True
    for case in cases:
        median = statistics.median(times[case.name])
        line = f"{case.name:24} {median * 1000:7.1f} ms {median / floor:6.2f} x   target {case.target}"
        if median / floor > case.target:
            all_met = False
            line += "  MISSED"
        print(line)
    return all_met


if __name__ == "__main__":
    main()
