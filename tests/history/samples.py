"""Transcripts for tests: the recorded ones, and Claude Code rows made to order."""

import json
import sqlite3
import uuid
from contextlib import closing

from tests.history.record import FIXTURES, RECORDED_ROOT
from tests.world import write

TOKEN = "ghp" + "_" + "a1B2c3D4" * 5


def install(world, host):
    """Put a host's recorded session where the host keeps it, as if it had run in `world.root / "project"`."""
    for path in (FIXTURES / host).rglob("*"):
        if path.is_file():
            text = path.read_text(encoding="utf-8").replace(RECORDED_ROOT, str(world.root))
            target = write(world.home / f".{path.relative_to(FIXTURES / host)}", text)
            if path.suffix == ".sql":
                with closing(sqlite3.connect(target.with_suffix(".db"))) as db:
                    db.executescript(f"PRAGMA journal_mode = WAL; {text}")


class Transcript:
    def __init__(self, world, cwd, session="s1", ts="2026-11-20T10:00:00.000Z"):
        self.path = write(world.home / f".claude/projects/any/{session}.jsonl", "")
        self.common = {"cwd": str(cwd), "sessionId": session, "timestamp": ts}

    def line(self, kind, content, **extra):
        row = {"type": kind, "uuid": str(uuid.uuid4()), "message": {"role": kind, "content": content}}
        return json.dumps(row | self.common | extra).encode() + b"\n"

    def append(self, data):
        with open(self.path, "ab") as file:
            file.write(data)
        return self

    def user(self, text, **extra):
        return self.append(self.line("user", text, **extra))

    def says(self, text, **extra):
        return self.append(self.line("assistant", [{"type": "text", "text": text}], **extra))

    def calls(self, tool, **arguments):
        self.call = uuid.uuid4().hex
        use = {"type": "tool_use", "id": self.call, "name": tool, "input": arguments}
        return self.append(self.line("assistant", [use]))

    def gets(self, output, code=0):
        output = f"Exit code {code}\n{output}" if code else output
        return self.user([{"type": "tool_result", "tool_use_id": self.call, "content": output, "is_error": bool(code)}])

    def runs(self, command, output="", code=0):
        return self.calls("Bash", command=command).gets(output, code)
