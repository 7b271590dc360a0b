"""Writing the local event log: one redacted JSON line for each thing that an agent did.

The per-call hook imports this module, so it loads only built-in modules. `capture` builds the events, and
`event_reader` reads them back.

Every event has `id`, `ts` (UTC) with its `ms`, `category` and `project` (the checkout's root), and where
they are known `session`, `host`, `agent`, `agent_id` (inside a subagent) and `branch`. Its category adds:

    command             cmd, exit, summary, original_lines, filtered_lines, removed_chars, manifest, manifest_hash,
                        ref, via ("run" when `kcpgit run` logged it), and on failure error (the line that names it)
                        and signature (the same without its paths, numbers and times), and tests (those that failed)
    blocked             cmd, summary (the reason), rule, decision
    file_change         path, diff, added, removed, todos, tool, created (the file may be new)
    documentation       the same, for a markdown file
    tool                tool, path
    prompt              text, topic
    compaction_context  text, trigger
    turn_failed         text (why the turn failed)
    subagent_start      text (its task)
    subagent_stop       text (its report)
    turn_end            text (the agent's closing message), transcript
    session_start       source, pid
    session_end         reason
    injection           chars, source
    given               memories (their ids), why (start, prompt, file, error or command), about (which one)
    relevance           memories (those that the session was given), bore_on_the_work (some of them)
    lesson              summary (the line that asked the agent to save one)
    turn_start          nothing: the user has sent a prompt
    shell_edits         files (each that a command changed, with that command's id)
    digest              nothing: the session's digest is up to date
"""

import os
import time

from kcpgit import lean_json, places
from kcpgit.secrets.cues import may_hold_secret

LOG = "events.jsonl"
INDEX = "history.db"
SEGMENT_BYTES = 4 * 1024 * 1024
KEPT_BYTES = 64 * 1024 * 1024
MAX_TEXT = 8000

_FREE_TEXT = ("cmd", "summary", "error", "text", "diff", "todos", "path", "tests", "suites", "about")


def append(checkout: places.Checkout | None, event: dict[str, object]) -> None:
    """Log one event; without a `category` it is a command. A log that cannot be written is never worth a failure."""
    seconds, milliseconds = divmod(time.time_ns() // 1_000_000, 1000)
    record: dict[str, object] = {
        "id": os.urandom(6).hex(),
        "ts": time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds)),
        "ms": milliseconds,
        "category": "command",
        "project": checkout.root if checkout else "",
        **event,
    }
    for key in record.keys() & _FREE_TEXT:
        record[key] = _scrubbed_value(record[key])
    line = f"{lean_json.dumps(record)}\n".encode("ascii")
    try:
        size = _write(os.path.join(places.private_folder(folder(checkout)), LOG), line)
        if size > SEGMENT_BYTES:
            _rotate(checkout)
    except OSError:
        return


def folder(checkout: places.Checkout | None) -> str:
    """Where the activity of a repository is kept, or the activity outside any."""
    return checkout.state if checkout else places.user_state()


def segments(checkout: places.Checkout | None) -> list[str]:
    """The files of the log, oldest first."""
    try:
        names = os.listdir(folder(checkout))
    except OSError:
        return []
    logs = sorted(name for name in names if name.startswith("events") and name.endswith(".jsonl"))
    return [os.path.join(folder(checkout), name) for name in logs]


def scrubbed(text: str, limit: int = MAX_TEXT) -> str:
    """`text` redacted, and only then cut to `limit`: a cut could leave half a secret, which no pattern matches."""
    text = text[: limit + 4096]
    if may_hold_secret(text):
        from kcpgit.memory.redact import redact

        text = redact(text).text
    if len(text) > limit:
        return text[:limit] + "…"
    return text


def _scrubbed_value(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_scrubbed_value(item) for item in value]
    if value is None or isinstance(value, int):
        return value
    return scrubbed(str(value))


def _write(path: str, line: bytes) -> int:
    """Append with one system call, so that concurrent writers never interleave. Returns the log's size."""
    log = os.open(path, os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
    try:
        size = os.fstat(log).st_size
        os.lseek(log, max(0, size - 1), os.SEEK_SET)
        if size > 0 and os.read(log, 1) != b"\n":  # A crash has torn the last line.
            line = b"\n" + line
        return size + os.write(log, line)
    finally:
        os.close(log)


def _rotate(checkout: places.Checkout | None) -> None:
    """Set the log aside under a name of its own, so that two writers who both rotate lose nothing."""
    aside = f"events-{time.time_ns():020d}-{os.getpid()}.jsonl"
    os.rename(os.path.join(folder(checkout), LOG), os.path.join(folder(checkout), aside))
    kept = 0
    for path in reversed(segments(checkout)):
        kept += os.path.getsize(path)
        if kept > KEPT_BYTES:
            os.unlink(path)
