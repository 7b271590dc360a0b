import os
import subprocess
import sys

import pytest

from kcpgit import settings
from kcpgit.history import digest, ended_sessions, event_log, event_reader
from kcpgit.memory.model import Memory
from tests.history.samples import Transcript
from tests.world import write

SOURCE = "def refresh():\n    # TODO: rotate the signing key\n    return 1\n"


def built(checkout, session="s1"):
    return digest.build(checkout, session, settings.load(checkout))


def edit(root, session, path, text):
    session.file_change(str(write(root / path, text)), None, text, "Write")


@pytest.fixture
def worked(root, capture):
    session = capture()
    session.session_start()
    session.prompt("Fix the refresh bug for the Initech account")
    session.command("pytest -q", f"E   KeyError: 'exp' in {root}/src/auth.py\n1 failed", 1)
    session.command("git diff", "", 0)
    edit(root, session, "src/auth.py", SOURCE)
    session.command("pip install pyjwt", "ok", 0)
    session.command("pytest 2>&1 | tail -5", "3 passed", 0)
    session.command("make lint", "fatal: no linter", 2)
    reviewer = capture(agent="reviewer", agent_id="a1")
    reviewer.subagent_start("Review the Initech change")
    edit(root, reviewer, "docs/auth.md", "# Auth\n")
    reviewer.subagent_stop("No problems found.")
    session.turn_end("## Summary\nTokens now refresh before they expire. I added the expiry check to auth.py.")
    session.turn_end("You're welcome!")


def test_a_digest_says_what_the_session_did(checkout, worked):
    content, fields = built(checkout)
    assert fields.pop("created") == event_reader.read(checkout)[-1]["ts"]
    assert fields == {"title": "Tokens now refresh before they expire", "category": "session_summary", "branch": "main"}
    assert content.splitlines() == [
        "**Summary**",
        "Tokens now refresh before they expire. I added the expiry check to auth.py.",
        "",
        "You're welcome!",
        *["", "## Files touched", ""],
        "- `src/auth.py` (+3 -0): I added the expiry check to auth.py.",
        "- `docs/auth.md` (+1 -0): edited by the subagent reviewer",
        *["", "## Failures", ""],
        "- `pytest -q` failed with `KeyError: 'exp' in src/auth.py`; "
        "it passed after editing `src/auth.py` and running `pip install pyjwt`.",
        "- `make lint` failed with `fatal: no linter`; not seen to pass.",
        *["", "## TODOs left", ""],
        "- `src/auth.py:2` TODO: rotate the signing key",
        *["", "## Subagents", ""],
        "- reviewer: No problems found.",
        *["", "## Session", ""],
        "- Tools used: Bash (5), Write (2)",
        "- Branch: `main`",
        "- Host: claude-code",
    ]


def test_only_the_user_can_put_prompts_in_a_digest(world, root, checkout, worked):
    write(root / "agent-memory/config.yaml", "capture.share_prompts: on\n")
    assert "Initech" not in built(checkout).content
    write(world.home / ".config/kcpgit/config.yaml", "capture.share_prompts: on\n")
    assert "- Fix the refresh bug for the Initech account" in built(checkout).content


def test_digests_can_be_switched_off(root, checkout, worked):
    write(root / "agent-memory/config.yaml", "capture.digests: off\n")
    assert built(checkout) is None


def test_a_session_that_only_looked_around_leaves_none(world, root, checkout, capture):
    session = capture()
    for command in ("ls", "git status", "cat app.py | head", "grep -r x ."):
        session.command(command, "", 0)
    edit(root, session, "agent-memory/reviewer/MEMORY.md", "- A note\n")
    edit(world.root, session, "scratch.txt", "outside the project")
    session.turn_end("It prints hello.")
    assert built(checkout) is None


def test_a_session_that_was_killed_gets_a_plain_summary(root, checkout, capture):
    edit(root, capture(), "a.py", "x = 1\n")
    assert built(checkout).content.startswith("Changed a.py.\n")


def test_the_transcript_gives_what_no_hook_reports(world, root, checkout, capture):
    transcript = Transcript(world, root).user("The Initech plan").says("The parser needs a size limit:")
    transcript.calls("Write", file_path=str(root / "a.py"), content="x").gets("ok").says("Large uploads are refused.")
    edit(root, capture(), "a.py", "x")
    capture().turn_end("", str(transcript.path))
    content = built(checkout).content
    assert content.startswith("Large uploads are refused.") and "(+1 -0): The parser needs a size limit\n" in content


def test_earlier_turns_are_kept_in_brief(root, checkout, capture):
    edit(root, capture(), "a.py", "x")
    capture().turn_end("Added the parser.")
    capture().turn_end("Added the limit, so that uploads of more than ten megabytes are now refused.")
    content = built(checkout).content
    assert content.startswith("Added the limit") and "## Earlier turns\n\n- Added the parser.\n" in content


def test_todos_are_followed_as_their_files_change(root, checkout, worked):
    memory = Memory("d", "d.md", content=built(checkout).content)
    write(root / "src/auth.py", "import os\r\n\r\n" + SOURCE)
    assert [str(todo) for todo in digest.remaining_todos(checkout, memory)] == [
        "src/auth.py:4 TODO: rotate the signing key"
    ]
    write(root / "src/auth.py", "def refresh(): ...\n")
    assert digest.remaining_todos(checkout, memory) == []
    assert "TODO" not in built(checkout).content


def test_a_digest_from_git_cannot_lead_a_read_outside_the_checkout(world, root, checkout):
    outside = write(world.root / "outside.py", "# TODO: x\n")
    (root / "link.py").symlink_to(outside)
    write(root / "inside.py", "# TODO: x\n")
    bullets = "".join(f"- `{path}:1` TODO: x\n" for path in ("../outside.py", outside, "link.py", "inside.py"))
    found = digest.remaining_todos(checkout, Memory("d", "d.md", content=f"## TODOs left\n\n{bullets}"))
    assert [todo.path for todo in found] == ["inside.py"]


def test_which_sessions_still_need_a_digest(checkout, capture):
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        gone.wait()
    for name, pid in {"idle": os.getpid(), "killed": gone.pid, "stopped": None, "busy": None, "current": None}.items():
        capture(name).session_start(pid=pid)
        capture(name).command("make", "", 0)
    for name in ("idle", "stopped", "current"):
        capture(name).turn_end("Done")
    capture("stopped", agent="reviewer").subagent_stop("Late")
    event_log.append(checkout, {"session": "quiet", "cmd": "make", "ts": "2020-01-01T00:00:00Z"})
    assert sorted(ended_sessions.sessions(checkout, "current")) == ["killed", "quiet", "stopped"]
    ended_sessions.mark_done(checkout, "killed")
    ended_sessions.mark_done(checkout, "stopped")
    capture("stopped").turn_end("Resumed, and done again")
    assert sorted(ended_sessions.sessions(checkout, "current")) == ["quiet", "stopped"]
