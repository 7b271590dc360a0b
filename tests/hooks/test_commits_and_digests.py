"""Commits at the end of a turn, and digests at the end of a session."""

import os

from kcpgit.git.digest_ref import OWN_REF
from tests.world import write

PAGE = "agent-memory/reviewer/MEMORY.md"


def digest_commits(world, store):
    return len(world.git(store.root, "log", "--format=%h", OWN_REF).split())


def test_edits_are_committed_in_silence_and_the_agent_hears_of_it_next(world, store, claude):
    claude.wrote(PAGE, "- Check migrations.\n")
    claude.wrote("app.py", "print('changed')\n")
    code = world.code_state(store.root)
    assert claude.send("Stop", last_assistant_message="Done.") == {}

    assert world.git(store.root, "status", "--porcelain", "agent-memory") == "" and world.code_state(store.root) == code
    assert world.git(store.root, "rev-parse", "--short=8", "HEAD") in claude.prompt("Go on")
    assert claude.prompt("Go on") == ""
    assert claude.before("git commit --amend --no-edit")["permissionDecision"] == "deny"


def test_with_commit_off_a_turn_commits_nothing(world, store, claude):
    store.configure("commit", False, "local")
    write(store.root / PAGE, "- Check migrations.\n")
    claude.send("Stop")
    assert world.git(store.root, "status", "--porcelain") != ""


def test_a_session_of_many_turns_leaves_one_digest_and_an_idle_one_none(world, store, claude, session_in):
    claude.start()
    for turn in range(3):
        claude.wrote(f"part{turn}.py", "x = 1\n")
        claude.send("Stop", last_assistant_message=f"Added part {turn} of the importer.")
    claude.send("SessionEnd", reason="other")

    idle = session_in(store.root, "s2")
    assert "part 2 of the importer" in idle.start()
    idle.send("Stop", last_assistant_message="Hello.")
    idle.send("SessionEnd", reason="other")
    assert digest_commits(world, store) == 1


def test_the_next_start_writes_the_digest_of_a_host_that_died_but_not_of_a_live_one(world, store, claude, session_in):
    gone = int(world.run(store.root, "sh", "-c", "echo $$").stdout)
    for name, pid in (("died", gone), ("lives", os.getpid())):
        other = session_in(store.root, name, pid=pid)
        other.start()
        other.wrote(f"{name}.py", "x = 1\n")
        other.send("Stop", last_assistant_message=f"Wrote the module that {name}.")
    told = claude.start()
    assert "module that died" in told and "module that lives" not in told
    assert digest_commits(world, store) == 1


def test_a_digest_of_uncommitted_work_is_not_marked_as_changed_since(store, claude, session_in):
    claude.wrote("app.py", "x = 1\n")
    claude.send("Stop", last_assistant_message="The importer skips blank lines.")
    claude.send("SessionEnd")
    assert session_in(store.root, "s2").read("app.py").endswith("blank lines. (observed in a session, local)")


def test_a_resumed_session_brings_its_digest_up_to_date(store, claude):
    for file, closing in (
        ("draft.py", "Drafted the importer."),
        ("app.py", "The cause was a blank line at the end of the supplier feed."),
    ):
        (store.root / "draft.py").unlink(missing_ok=True)
        claude.wrote(file, "x = 1\n")
        claude.send("Stop", last_assistant_message=closing)
        claude.send("SessionEnd")
    [digest] = store.recent(kind="session")
    assert (digest.title, digest.paths, digest.stale) == ("Blank line at the end of the supplier feed", ["app.py"], "")
