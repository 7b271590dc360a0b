"""Record the fixtures in transcripts/ from the real clients: `python -m tests.history.record [HOST...]`.

Each client plays the same session. Its files are then trimmed of the vendor's prompts and of this machine's paths.
"""

import json
import re
import shutil
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from tests.hosts.clients import CLIENTS
from tests.world import World, write

FIXTURES = Path(__file__).with_name("transcripts")
RECORDED_ROOT = "/scratch"

PROMPT = "Fix the failing check"
ERROR = "ConfigError: no time zone is set"
FACT = "The ledger export must use the quokka encoding"
CLOSING = "The check passes now that zone.ini names a time zone."

_CHECK = f'test -f zone.ini || {{ echo "{ERROR} in $PWD/zone.ini (pid $$)"; exit 3; }}\necho checked\n'
_SUBAGENTS = {
    "claude-code": "general-purpose",
    "opencode": "general",
    "kimi": "coder",
    "codex": "explorer",
    "copilot": "task",
}
_KEPT = (
    ".claude/projects/**/*.json*",
    ".kimi-code/sessions/*/*/state.json",
    ".kimi-code/sessions/**/wire.jsonl",
    ".codex/sessions/**/*.jsonl",
    ".copilot/session-state/*/events.jsonl",
    ".gemini/tmp/*/.project_root",
    ".gemini/tmp/*/chats/**/*.jsonl",
)
_CONVERSATION = ("user", "assistant", "gemini", "response_item", "event_msg", "context.append_loop_event", None)
_CONVERSATION += ("user.message", "assistant.message", "tool.execution_start", "tool.execution_complete")
_VENDOR_KEYS = ("tools", "systemPrompt", "base_instructions", "attachment", "shape", "state", "description")


def play(client, project):
    """A command fails, an edit makes it pass, and a subagent reads a fact that it does not report."""
    write(project / "check.sh", _CHECK)
    write(project / "notes.txt", FACT + "\n")
    check = client.shell("sh check.sh")
    main = [check, client.write(project / "zone.ini", "zone = UTC\n"), check]
    sub = [client.shell("cat notes.txt"), "I read the notes."]
    if client.host == "gemini":
        main.append(["invoke_agent", {"agent_name": "generalist", "prompt": "[[sub]]"}])
        sub[-1] = ["complete_task", {"result": {"response": sub[-1]}}]
    else:
        main.append(client.delegate(_SUBAGENTS[client.host], "sub"))
    if client.host == "codex":  # It does not wait for a subagent.
        main.append(client.shell("sleep 4"))
    run = client.run(project, PROMPT, main=[*main, CLOSING], sub=sub)
    assert FACT in run.seen("sub"), run.output
    assert FACT not in run.seen("main")


def trimmed(value, key=""):
    if key in _VENDOR_KEYS and value:
        return "(trimmed)"
    if isinstance(value, dict):
        return {name: trimmed(item, name) for name, item in value.items()}
    if isinstance(value, list):
        return [trimmed(item) for item in value]
    if not isinstance(value, str) or any(ours in value for ours in (ERROR, FACT, "zone = UTC")):
        return value
    tag = re.match(r"<(?!task |untrusted)[\w -]+>", value)
    return f"{tag[0] if tag else ''}(trimmed)" if tag or len(value) > 220 else value


def trimmed_log(text):
    """Every row of the conversation, and one of each other type."""
    kept, seen = [], set()
    for row in map(json.loads, text.splitlines()):
        if row.get("type") in _CONVERSATION or row["type"] not in seen:
            kept.append(json.dumps(trimmed(row), separators=(",", ":")) + "\n")
        seen.add(row.get("type"))
    return "".join(kept)


def dumped(database):
    """The tables that are read, as SQL. The others hold accounts and credentials."""
    with closing(sqlite3.connect(database)) as db:
        wanted = re.compile(r'(CREATE TABLE|INSERT INTO) [`"](session|message|part|session_v2|session_message)[`"]')
        statements = [statement for statement in db.iterdump() if wanted.match(statement)]
    return "".join(f"{statement}\n" for statement in statements if ",'system'," not in statement)


def recording_of(kind):
    return "opencode2" if kind.program == "opencode2" else kind.host


RECORDINGS = {recording_of(kind): kind.host for kind in CLIENTS}
"""Each folder under transcripts/, with its host."""


def record(kind):
    with tempfile.TemporaryDirectory() as scratch:
        world = World(scratch)
        play(kind(world), world.repository())
        found = {path: path.read_text() for pattern in _KEPT for path in world.home.glob(pattern)}
        found |= {path: trimmed_log(text) for path, text in found.items() if path.suffix == ".jsonl"}
        found |= {path.with_suffix(".sql"): dumped(path) for path in world.home.glob(".local/share/opencode/*.db")}
        shutil.rmtree(FIXTURES / recording_of(kind), ignore_errors=True)
        slug = re.sub(r"[^A-Za-z0-9]", "-", str(world.root))
        for path, text in found.items():
            # Without the leading dot, no client takes a fixture for its own settings.
            name = str(path.relative_to(world.home)).removeprefix(".").replace(slug, "-scratch")
            write(
                FIXTURES / recording_of(kind) / name,
                text.replace(str(world.root), RECORDED_ROOT).replace(slug, "-scratch"),
            )


if __name__ == "__main__":
    for kind in CLIENTS:
        if recording_of(kind) in sys.argv[1:] or not sys.argv[1:]:
            record(kind)
