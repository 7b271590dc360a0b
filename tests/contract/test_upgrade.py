"""A whole clone as release 0.1 left it carries on after an upgrade. scripts/freeze_clone.py tells its story.

These tests use only commands and installed lines, and nothing in them depends on today's date.
"""

import hashlib
import json
import re
import sys
from pathlib import Path

import pytest

from tests.contract.freezing import thaw
from tests.contract.surface import INSTALLATION
from tests.world import write

FROZEN = Path(__file__).parent / "clone_0_1"
IDS = json.loads((FROZEN / "ids.json").read_bytes())
PAGE = "agent-memory/reviewer/MEMORY.md"

# A word that only that memory holds.
KEPT = {"port": "postgres", "rule": "releases", "restored": "invoices", "bullet": "cents", "unsent": "wildcard"}
DELETED = {"deleted": "walrus", "deleted bullet": "tabulators"}


@pytest.fixture
def clone(world):
    """The upgrade went into the same environment, so the installed lines name today's code."""
    thaw(FROZEN, world, INSTALLATION | {"{bin}": str(Path(sys.executable).parent), "{root}": str(world.root)})
    world.git(world.root / "clone", "update-index", "-q", "--refresh")
    yield world.root / "clone"
    assert world.error_log() == ""


@pytest.fixture
def remote(world, clone):
    return world.root / "remote.git"


def found(world, clone, query, *options):
    return [memory["id"] for memory in world.json(clone, "search", query, *options)]


def text_at(world, repository, ref):
    return world.git(repository, "grep", "-h", "", ref).lower()


def decision(world, clone, command):
    return world.json(clone, "guard", command, check=False)["decision"]


def claude_code_hook(world, clone, event, **fields):
    """Run the line that is installed for the event, and return its reply."""
    hooks = json.loads((clone / ".claude/settings.local.json").read_bytes())["hooks"]
    payload = {"hook_event_name": event, "session_id": "upgraded", "cwd": str(clone), **fields}
    done = world.run(clone, "sh", "-c", hooks[event][-1]["hooks"][0]["command"], stdin=json.dumps(payload))
    assert done.stderr == ""
    return json.loads(done.stdout or "{}").get("hookSpecificOutput", {})


def test_the_clone_is_still_the_one_that_was_frozen():
    contents = sorted(path.read_bytes() for path in FROZEN.rglob("*") if path.is_file())
    assert hashlib.sha256(b"".join(contents)).hexdigest()[:16] == "957bb2189efd6fa3"


def test_it_thaws_with_the_commits_that_its_reflogs_and_state_name(world, clone, remote):
    world.git(clone, "fsck", "--full")
    for commit in re.findall(r"[0-9a-f]{40}", (clone / ".git/kcpgit/withdrawn.json").read_text()):
        world.git(remote, "cat-file", "-e", commit)


def test_everything_is_found_and_reading_changes_nothing(world, clone):
    before = world.git(clone, "status", "--porcelain"), world.git(clone, "for-each-ref", "refs/heads", "refs/remotes")
    for name, word in KEPT.items():
        assert found(world, clone, word) == [IDS[name]]
    for word in DELETED.values():
        assert found(world, clone, word) == []
    assert len(found(world, clone, "Garamond")) == 1
    assert found(world, clone, "short answers", "--global") == [IDS["personal"]]
    assert world.json(clone, "search", "postgres")[0]["trust"] == "reviewed"
    assert world.json(clone, "search", "wildcard")[0]["trust"] == "local"
    assert "Tokens refresh before they expire." in world.kcp(clone, "search", "tokens refresh").stdout
    assert world.json(clone, "check") == []
    after = world.git(clone, "status", "--porcelain"), world.git(clone, "for-each-ref", "refs/heads", "refs/remotes")
    assert after == before


def test_caches_that_were_up_to_date_at_the_upgrade_hide_no_change(world, clone, not_upgraded):
    """Thawing gives every file a new time, so the old release first refreshes its caches."""
    payload = {"session_id": "old", "cwd": str(clone), "tool_name": "Bash", "tool_input": {"command": "ls"}}
    not_upgraded.kcp(clone, "hook", "claude-code", stdin=json.dumps(payload | {"hook_event_name": "PreToolUse"}))
    assert found(not_upgraded, clone, "postgres") == [IDS["port"]]

    rule = world.json(clone, "add", "The archive is read-only.", "--deny", "make purge")["id"]
    assert found(world, clone, "archive") == [rule]
    assert found(world, clone, "postgres") == [IDS["port"]]
    reply = claude_code_hook(world, clone, "PreToolUse", tool_name="Bash", tool_input={"command": "make purge"})
    assert reply["permissionDecision"] == "deny"


def test_sync_sends_and_takes_what_was_waiting_and_revives_nothing(world, clone, remote):
    world.kcp(clone, "sync")
    for text in (text_at(world, remote, "main"), text_at(world, clone, "HEAD")):
        for word in (*KEPT.values(), "garamond", "midnight"):
            assert word in text
        for word in (*DELETED.values(), "axolotl", "memcached", "parquet"):
            assert word not in text
    again = world.json(clone, "sync")
    assert (again["sent"], again["received"]) == ([], [])


@pytest.mark.parametrize("release", ["world", "not_upgraded"])
def test_the_deleted_stay_deleted_when_a_teammate_who_still_has_them_syncs(request, world, clone, remote, release):
    teammate = request.getfixturevalue(release)
    behind = world.clone(remote, "behind")
    world.git(behind, "reset", "-q", "--hard", "origin/before-the-deletions")
    teammate.kcp(behind, "agent", "note", "reviewer", "Prefer early returns.")
    world.kcp(clone, "sync")
    teammate.kcp(behind, "sync")
    world.kcp(clone, "sync")
    for repository in (clone, behind, remote):
        text = text_at(world, repository, "main")
        assert "early returns" in text and "invoices" in text
        assert "walrus" not in text and "tabulators" not in text


@pytest.mark.parametrize(
    ("name", "argument", "word"),
    [
        ("deleted", IDS["deleted"], "walrus"),
        ("deleted bullet", "reviewer", "tabulators"),  # It returns with the earlier version of its page.
        ("reset away", IDS["reset away"], "axolotl"),
    ],
    ids=["deleted", "deleted bullet", "reset away"],
)
def test_what_was_deleted_or_reset_away_can_be_restored_for_good(world, clone, remote, name, argument, word):
    world.kcp(clone, "restore", argument)
    world.kcp(clone, "sync")
    world.kcp(clone, "sync")
    assert found(world, clone, word) == [IDS[name]]
    assert word in text_at(world, remote, "main")


def test_earlier_versions_are_in_the_log(world, clone):
    shown = world.kcp(clone, "log", IDS["port"], "--diff").stdout
    assert "port 5432" in shown and "port 5433" in shown


def test_a_branch_goes_on_sharing_by_its_memory_ref_without_its_code(world, clone, remote):
    world.git(clone, "switch", "-q", "feature")
    world.kcp(clone, "add", "The exporter compresses with zstandard.")
    world.kcp(clone, "sync")
    teammate = world.clone(remote, "teammate")
    world.kcp(teammate, "sync")
    assert len(found(world, teammate, "zstandard")) == 1
    assert found(world, teammate, "parquet") == [IDS["on a branch"]]
    assert "export.py" not in world.git(remote, "log", "--all", "--name-only")


def test_what_was_taken_off_the_remote_stays_off_until_it_is_republished(world, clone, remote):
    world.git(clone, "switch", "-q", "experiment")
    world.kcp(clone, "sync")
    assert "memcached" not in world.git(remote, "log", "--all", "-p")
    assert found(world, clone, "memcached") == [IDS["withdrawn"]]
    world.kcp(clone, "sync", "--republish")
    assert "memcached" in world.git(remote, "log", "--all", "-p")


def test_settings_hold_and_a_loosening_that_was_not_accepted_still_waits(world, clone):
    assert world.json(clone, "status")["unaccepted_settings"] == {"guard.allow": ["make deploy"]}
    assert decision(world, clone, "make deploy") == "deny"
    assert decision(world, clone, "psql -c 'DROP TABLE users'") == "allow"
    assert world.kcp(clone, "config", "context.budget").stdout.strip() == "5000"


def test_events_and_history_are_readable(world, clone):
    commands = world.json(clone, "events", "--category", "command", "--session", "ended")
    assert sorted((event["cmd"], event["exit"]) for event in commands) == [("pytest -q", 0), ("pytest -q", 1)]
    assert {session["id"] for session in world.json(clone, "history", "list")} == {"ended", "killed", "forgotten"}
    hits = world.json(clone, "history", "search", "KeyError", "--category", "command")
    assert sorted(hit["session"] for hit in hits) == ["ended", "killed"]


def test_a_transcript_that_its_host_has_deleted_is_still_in_the_history(world, clone):
    world.kcp(clone, "scan")
    assert [hit["session"] for hit in world.json(clone, "history", "search", "zeppelin")] == ["forgotten"]


def test_the_hooks_of_claude_code_tell_guard_and_log(world, clone):
    assert "5433" in claude_code_hook(world, clone, "SessionStart", source="startup")["additionalContext"]
    reply = claude_code_hook(world, clone, "PreToolUse", tool_name="Bash", tool_input={"command": "make deploy"})
    assert reply["permissionDecision"] == "deny"
    call = {"tool_name": "Bash", "tool_input": {"command": "make docs"}, "tool_response": {"stdout": "", "stderr": ""}}
    claude_code_hook(world, clone, "PostToolUse", **call)
    commands = world.json(clone, "events", "--category", "command", "--session", "upgraded")
    assert [event["cmd"] for event in commands] == ["make docs"]


def test_a_session_that_was_killed_gets_its_digest_and_the_other_gets_no_second_one(world, clone):
    claude_code_hook(world, clone, "SessionStart", source="startup")
    digests = world.json(clone, "search", "pytest", "--category", "session_summary")
    assert sorted(digest["session"] for digest in digests) == ["ended", "killed"]


def test_the_plugin_of_opencode_is_still_understood(world, clone):
    plugin = (clone / ".opencode/plugins/kcpgit.js").read_text()
    command = json.loads(re.search(r"const COMMAND = (\[.*\])", plugin)[1])

    def send(hook, **details):
        payload = {"hook": hook, "cwd": str(clone), "session_id": "ses_1", "agent_type": "build", **details}
        return json.loads(world.run(clone, *command, "--pid", "1", stdin=json.dumps(payload)).stdout)

    assert "5433" in send("session.start", source="startup")["context"]
    call = {"input": {"tool": "bash", "sessionID": "ses_1"}, "output": {"args": {"command": "make deploy"}}}
    assert "Releases go through CI" in send("tool.execute.before", **call)["deny"]


def test_the_merge_driver_joins_two_notes_in_one_place(world, clone):
    page = (clone / PAGE).read_text()
    for branch, bullet in [("theirs", "- From them.\n"), ("ours", "- From us.\n")]:
        world.git(clone, "switch", "-qc", branch, "main")
        write(clone / PAGE, page + bullet)
        world.git(clone, "commit", "-qm", "Add a note", PAGE)
    world.git(clone, "merge", "theirs")
    assert {"- From them.", "- From us."} <= set((clone / PAGE).read_text().splitlines())


@pytest.mark.parametrize("reinstalled", [False, True], ids=["as it was", "installed again"])
def test_uninstall_removes_the_old_install_and_keeps_what_is_the_users(world, clone, reinstalled):
    if reinstalled:
        world.kcp(clone, "install", "claude-code", "opencode")
        hooks = json.loads((clone / ".claude/settings.local.json").read_bytes())["hooks"]
        assert json.dumps(hooks["SessionStart"]).count("claude-code") == 1
    world.kcp(clone, "uninstall")

    left = world.git(clone, "ls-files", "--others", "--modified").splitlines()
    assert left == [".claude/settings.local.json", "agent-memory/notes/by-hand.md", "retry.py", "tokens.py"]
    assert json.loads((clone / ".claude/settings.local.json").read_bytes()) == {
        "permissions": {"allow": ["Bash(make test)"]},
        "hooks": {"Stop": [{"hooks": [{"type": "command", "command": "echo done"}]}]},
    }
    assert "kcpgit" not in (clone / ".git/info/exclude").read_text()
