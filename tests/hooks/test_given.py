"""The record of which memories were given, to whom and why."""

import pytest

from kcpgit.history import given


@pytest.fixture
def memories(store, claude):
    saved = {
        "file": store.add("Keep the pool small.", paths=["app.py"]),
        "error": store.add("Another stack holds the port.", triggers=["port is already allocated"]),
        "prompt": store.add("Webhook retries use exponential backoff with jitter, capped at ninety seconds."),
    }
    claude.prompt("How does the webhook retries backoff work?")
    claude.failed("./start-stack", "Error: port is already allocated")
    read = {"tool_name": "Read", "tool_input": {"file_path": "app.py"}}
    claude.send("PostToolUse", agent_type="reviewer", agent_id="a1", **read)
    return {why: memory.id for why, memory in saved.items()}


def test_stats_and_history_show_say_what_was_given_to_whom_and_why(world, store, memories):
    counts = world.json(store.root, "stats")["given"]
    assert (counts["by_reason"], counts["by_agent"]) == (dict.fromkeys(memories, 1), {"main": 2, "reviewer": 1})
    assert "Memories given   3" in world.kcp(store.root, "stats").stdout
    assert (
        f"error: port is already allocated  {memories['error']}"
        in world.kcp(store.root, "history", "show", "s1").stdout
    )
    [to_reviewer] = world.json(store.root, "history", "show", "a1")["given"]
    assert (to_reviewer["why"], to_reviewer["about"], to_reviewer["memories"]) == ("file", "app.py", [memories["file"]])


def test_at_a_sessions_end_it_is_known_which_bore_on_the_work(store, claude, session_in, memories):
    claude.wrote("app.py", "POOL = 5\n")
    claude.passed("./start-stack", "Up")
    claude.send("SessionEnd")
    session_in(store.root, "s2").read("app.py")

    uses = given.use_by_memory(store.checkout)
    found = {
        why: (uses[id].times_given, uses[id].sessions_judged, uses[id].sessions_it_bore_on)
        for why, id in memories.items()
    }
    assert found == {"file": (3, 1, 1), "error": (1, 1, 1), "prompt": (1, 1, 0)}
    assert uses[memories["file"]].last_given.endswith("Z")
