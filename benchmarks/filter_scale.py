"""Time and peak memory of `kcpgit filter` on huge outputs, at a tenth of the size and at the whole. Needs Linux.

    python -m benchmarks.filter_scale [MEGABYTES]

Each output has one fault in its middle and a count at its end, and both must survive.
"""

import os
import random
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

FAULT, COUNT = b"ledger.py:88: KeyError: 'tier'", b"1 failed, 9000 passed"
MEMORY_LIMIT_MB = 100
WORDS = ["".join(random.Random(seed).choices("bcdghjkmpqvwyz", k=7)) for seed in range(2000)]

KINDS: dict[str, tuple[str, Callable[[int], str]]] = {
    "passing tests": ("pytest -v", lambda n: f"tests/test_shop.py::test_case_{n} PASSED{' ' * 30}[ 50%]\n"),
    "alike errors": (
        "./job",
        lambda n: f"2026-01-01 10:00:00,{n % 1000:03} ERROR request {n} was refused by the pool\n",
    ),
    "no two alike": ("./job", lambda n: " ".join(random.choices(WORDS, k=12)) + "\n"),
    "short lines": ("./job", lambda n: f"{n}\n"),
    "one line": ("./job", lambda n: "x" * 1000),
}


def write_output(path: Path, line: Callable[[int], str], megabytes: int) -> None:
    number = 0
    with path.open("wb") as file:
        for share, ending in ((0.5, FAULT), (1, COUNT)):
            while file.tell() < megabytes * share * 1e6:
                file.write("".join(map(line, range(number, number + 100))).encode())
                number += 100
            file.write(ending + (b"\n" if line(0).endswith("\n") else b""))


def measure(command: str, path: Path) -> tuple[float, float, bytes]:
    """CPU seconds, peak megabytes, and the result."""
    argv = [sys.executable, "-m", "kcpgit", "filter", "--command", command, "--exit-code", "1"]
    with path.open("rb") as stdin:
        child = subprocess.Popen(argv, stdin=stdin, stdout=subprocess.PIPE, cwd=path.parent, env={"HOME": path.parent})
    result = child.stdout.read()
    usage = os.wait4(child.pid, 0)[2]
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, result


def main() -> int:
    megabytes, failures = int(sys.argv[1]) if sys.argv[1:] else 100, 0
    print(f"{'output':14} {f'{megabytes // 10} MB':>8} {f'{megabytes} MB':>8} {'ratio':>6} {'memory':>7} {'result':>9}")
    for kind, (command, line) in KINDS.items():
        with tempfile.TemporaryDirectory() as home:
            path = Path(home) / "output"
            write_output(path, line, megabytes // 10)
            small = measure(command, path)[0]
            write_output(path, line, megabytes)
            large, memory, result = measure(command, path)
        is_sound = FAULT in result and COUNT in result and memory < MEMORY_LIMIT_MB
        failures += not is_sound
        figures = f"{small:6.1f} s {large:6.1f} s {large / small:6.1f} {memory:4.0f} MB {len(result):7} B"
        print(f"{kind:14} {figures}{'' if is_sound else '  FAILED'}", flush=True)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
