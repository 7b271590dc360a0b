"""What goes on after a hook has returned, and turns that end badly."""

import json
import os
import shutil
import signal
import subprocess
import time

from kcpgit.history.digests import ended_sessions
from tests.world import write


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "the background job never did its work"
        time.sleep(0.2)


def test_a_host_that_exits_without_a_word_gets_its_digest_once_it_is_gone(world, store):
    """Kimi Code, when it runs without its terminal interface."""
    store.configure("history.auto_scan", False, "user")

    def digests():
        return [digest.content for digest in store.recent(category="session_summary")]

    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as host:

        def send(name, **fields):
            payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(store.root), **fields}
            world.kcp(store.root, "hook", "kimi", "--pid", host.pid, stdin=json.dumps(payload))

        send("SessionStart", source="startup")
        file = write(store.root / "importer.py", "pass\n")
        send("PostToolUse", tool_name="Write", tool_input={"path": str(file), "content": "pass\n"}, tool_output="")
        send("Stop")
        assert digests() == []

    wait_for(digests)
    assert len(digests()) == 1 and "importer.py" in digests()[0]
    assert world.error_log() == ""


def test_a_failed_turn_is_logged_and_its_notes_are_committed(world, store, claude):
    claude.wrote("agent-memory/reviewer/MEMORY.md", "- Check migrations.\n")
    assert claude.send("StopFailure", error="rate_limit") == {}
    assert "rate_limit" in world.kcp(store.root, "events", "--json").stdout
    assert world.git(store.root, "status", "--porcelain") == ""


def test_a_subagent_gets_its_own_page_and_what_it_adds_is_committed_when_it_stops(world, store, claude):
    store.note("reviewer", "Money is an integer of cents.")
    subagent = {"agent_id": "a1", "agent_type": "reviewer"}
    assert "integer of cents" in claude.told("SubagentStart", **subagent)
    write(store.root / "agent-memory/reviewer/MEMORY.md", "- Check migrations.\n")
    assert claude.send("SubagentStop", last_assistant_message="Reviewed.", **subagent) == {}
    assert world.git(store.root, "status", "--porcelain") == ""


def test_a_page_written_in_another_worktree_outlives_it_though_no_turn_ends_there(world, store, claude):
    folder = ".claude/worktrees/spike"
    world.git(store.root, "worktree", "add", "-q", folder)
    head = world.git(store.root, "rev-parse", "HEAD")
    claude.wrote(f"{folder}/agent-memory/reviewer/MEMORY.md", "- Check migrations.\n")
    assert world.git(store.root, "rev-parse", "main", "spike").split() == [head, head]
    world.git(store.root, "worktree", "remove", "--force", folder)
    world.git(store.root, "branch", "-D", "spike")
    assert [memory.unmerged for memory in store.search("migrations")] == ["spike"]


def test_a_signer_that_waits_holds_up_neither_a_turn_nor_the_end(world, store, claude):
    touched = world.root / "touched"
    script = f"""#!/bin/sh
        cat >/dev/null
        while [ ! -e {touched} ]; do sleep 0.1; done
        printf '\\n[GNUPG:] SIG_CREATED \\n' >&2; echo signature
    """
    write(world.root / "signer", script).chmod(0o755)
    world.git(store.root, "config", "gpg.program", world.root / "signer")
    world.git(store.root, "config", "commit.gpgsign", "true")
    head = world.git(store.root, "rev-parse", "HEAD")
    claude.wrote("agent-memory/reviewer/MEMORY.md", "- Check migrations.\n")
    claude.wrote("app.py", "x = 1\n")
    try:
        claude.send("Stop", last_assistant_message="Added the importer.")
        claude.send("SessionEnd")
        assert world.git(store.root, "rev-parse", "HEAD") == head
    finally:
        touched.touch()
    wait_for(lambda: not ended_sessions.owed_a_digest(store.checkout))
    assert world.git(store.root, "status", "--porcelain", "agent-memory") == ""
    assert store.count(kind="session") == 1


def test_the_digest_is_written_though_the_host_kills_its_hook(world, store, claude):
    claude.wrote("app.py", "x = 1\n")
    payload = {"hook_event_name": "SessionEnd", "session_id": "s1", "cwd": str(store.root)}
    started = world.root / "started"
    slow_git = f'#!/bin/sh\ncase "$*" in *status*) touch {started}; sleep 1;; esac\nexec {shutil.which("git")} "$@"\n'
    write(world.root / "bin/git", slow_git).chmod(0o755)
    env = world.env | {"PATH": f"{world.root / 'bin'}:{world.env['PATH']}"}
    argv = ["kcpgit", "hook", "claude-code"]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, env=env, text=True, start_new_session=True) as hook:
        hook.stdin.write(json.dumps(payload))
        hook.stdin.close()
        wait_for(started.exists)
        os.killpg(hook.pid, signal.SIGKILL)
    wait_for(lambda: store.count(kind="session"))
