"""Cursor, through payloads in the form that its documentation gives. The client itself is never run."""

import json

import pytest

from tests.hosts.installs import install

FORCE_PUSH = {"tool_name": "Shell", "tool_input": {"command": "git push --force"}}


@pytest.fixture
def cursor(world, store):
    """Sends an event to every hook that Cursor would load, from the folder of the user's settings."""
    store.configure("history.auto_scan", False, "local")
    install(store.root, "cursor", "claude-code")
    own = json.loads((world.home / ".cursor/hooks.json").read_text())
    borrowed = json.loads((store.root / ".claude/settings.local.json").read_text())["hooks"]["Stop"][0]["hooks"][0]
    assert own["version"] == 1

    def send(event, **fields):
        common = {"conversation_id": "c1", "cursor_version": "3.16.17", "workspace_roots": [str(store.root)]}
        payload = {"hook_event_name": event, **common, **fields}
        under_claudes_name = payload | {"hook_event_name": event[0].upper() + event[1:], "tool_name": "Bash"}
        assert world.run(store.root, "sh", "-c", borrowed["command"], stdin=json.dumps(under_claudes_name)).stdout == ""
        [handler] = own["hooks"][event]
        said = world.run(world.home / ".cursor", "sh", "-c", handler["command"], stdin=json.dumps(payload)).stdout
        return json.loads(said or "{}")

    yield send
    assert world.error_log() == ""


def test_a_session_gets_context_guards_and_notes_and_nothing_is_logged_twice(world, store, cursor):
    store.add("Deploys happen on Tuesdays.", pinned=True)
    assert "Tuesdays" in cursor("sessionStart", session_id="c1")["additional_context"]
    assert cursor("preToolUse", **FORCE_PUSH)["permission"] == "deny"
    assert cursor("postToolUseFailure", **FORCE_PUSH, failure_type="permission_denied") == {}

    store.add("Start the stack with POSTGRES_PORT=5433.", triggers=["port is already allocated"])
    start = {"tool_name": "Shell", "tool_input": {"command": "./start.sh"}}
    assert cursor("preToolUse", **start) == {}
    result = json.dumps({"exitCode": 1, "stdout": "Bind failed: port is already allocated"})
    assert "5433" in cursor("postToolUse", **start, tool_output=result)["additional_context"]

    events = world.json(store.root, "events")
    assert {event["host"] for event in events} == {"cursor"}
    assert sorted(event["cmd"] for event in events if "cmd" in event) == ["./start.sh", "git push --force"]


def test_the_context_returns_with_the_first_tool_after_a_compaction(store, cursor):
    store.add("Deploys happen on Tuesdays.", pinned=True)
    cursor("sessionStart", session_id="c1")
    assert cursor("postToolUse", tool_name="Grep") == cursor("preCompact", trigger="auto") == {}
    assert "Tuesdays" in cursor("postToolUse", tool_name="Grep")["additional_context"]
