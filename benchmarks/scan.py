"""Scanning transcripts: `python -m benchmarks.scan [--megabytes 1000]`.

Writes Claude Code transcripts into a scratch HOME and times the real `kcpgit scan` on a tenth of them and on all.
As in recorded sessions, about 27% of the bytes are conversation and the rest is the client's bookkeeping. The text is
the standard library's source. Needs a POSIX system, for the peak memory of a child process.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import sysconfig
import tempfile
import time
import uuid
from pathlib import Path

from tests.world import World

SESSION_BYTES = 2_000_000
CONVERSATION_SHARE = 0.27
MEMORY_LIMIT_MB = 300
FACT = "The ledger export must use the quokka encoding"


class Writer:
    def __init__(self, project):
        self.project = str(project)
        self.random = random.Random(1)
        sources = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))
        self.corpus = "".join(path.read_text("utf-8", "replace") for path in sources)

    def text(self, most):
        start = self.random.randrange(len(self.corpus) - most)
        return self.corpus[start : start + self.random.randrange(most // 10, most)]

    def row(self, session, kind, content):
        row = {"type": kind, "message": {"role": kind, "content": content}, "uuid": str(uuid.uuid4())}
        where = {"timestamp": "2026-12-01T10:00:00.000Z", "cwd": self.project, "sessionId": session}
        return json.dumps(row | where, separators=(",", ":")) + "\n"

    def turn(self, session):
        rows = [self.row(session, "user", self.text(400))]
        for _ in range(8):
            call, failed = uuid.uuid4().hex, self.random.random() < 0.1
            use = {"type": "tool_use", "id": call, "name": "Bash", "input": {"command": f"pytest tests/{call[:6]}.py"}}
            output = "Exit code 1\n" * failed + self.text(5000)
            result = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
            rows += [self.row(session, "assistant", [use]), self.row(session, "user", [result])]
        rows.append(self.row(session, "assistant", [{"type": "text", "text": self.text(1500)}]))
        left = sum(map(len, rows)) * (1 / CONVERSATION_SHARE - 1)
        while left > 0:
            rows.append(self.row(session, self.random.choice(["attachment", "api-request-blob"]), self.text(8000)))
            left -= len(rows[-1])
        return "".join(rows)

    def fill(self, folder, size):
        folder.mkdir(parents=True, exist_ok=True)
        for _ in range(max(1, size // SESSION_BYTES)):
            session = str(uuid.uuid4())
            with open(folder / f"{session}.jsonl", "w", encoding="utf-8") as file:
                while file.tell() < SESSION_BYTES:
                    file.write(self.turn(session))
        return folder / f"{session}.jsonl"


def measured(world, project, *argv):
    """The JSON result of one kcpgit command, its seconds, and its peak memory in MB."""
    started = time.perf_counter()
    with subprocess.Popen(["kcpgit", *argv, "--json"], cwd=project, env=world.env, stdout=subprocess.PIPE) as child:
        output = child.stdout.read()
        _, _, usage = os.wait4(child.pid, 0)
    peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    return json.loads(output), time.perf_counter() - started, peak


def full_scan(world, project):
    report, seconds, peak = measured(world, project, "scan", "--rebuild")
    size = report["bytes"] / 1e6
    print(
        f"{size:6.0f} MB  {report['entries']:,} entries  {seconds:.1f} s  {size / seconds:.0f} MB/s  peak {peak:.0f} MB"
    )
    return size, seconds, peak


def run(world, size):
    project, folder = world.repository(), world.home / ".claude/projects/project"
    writer = Writer(project)
    writer.fill(folder, size // 10)
    small_size, small_seconds, _ = full_scan(world, project)
    last = writer.fill(folder, size - size // 10)
    large_size, seconds, peak = full_scan(world, project)
    idle = statistics.median(measured(world, project, "scan")[1] for _ in range(5))
    with open(last, "a", encoding="utf-8") as file:
        appended = file.write(writer.row(last.stem, "user", FACT))
    read = measured(world, project, "scan")[0]["bytes"]
    hits, search_seconds, _ = measured(
        world, project, "history", "search", "which encoding does the ledger export use?"
    )
    growth = (seconds / large_size) / (small_seconds / small_size)
    print(f"index {(project / '.git/kcpgit/history.db').stat().st_size / 1e6:.0f} MB")
    return {
        f"peak memory {peak:.0f} MB (under {MEMORY_LIMIT_MB})": peak < MEMORY_LIMIT_MB,
        f"time per byte at ten times the size: {growth:.2f} times (under 1.5)": growth < 1.5,
        f"nothing new: {idle:.2f} s, {idle / seconds:.2%} of a full scan (under 1%)": idle < seconds / 100,
        f"after {appended} bytes were appended, {read} were read": read == appended,
        f"a question finds the appended fact first, in {search_seconds:.2f} s": hits[0]["snippet"] == FACT,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000)
    size = parser.parse_args().megabytes * 1_000_000
    with tempfile.TemporaryDirectory() as scratch:
        targets = run(World(scratch), size)
    for target, met in targets.items():
        print("met   " if met else "MISSED", target)
    sys.exit(not all(targets.values()))


if __name__ == "__main__":
    main()
