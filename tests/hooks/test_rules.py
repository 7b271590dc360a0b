"""A rule counts from the next command, whichever file holds it and however it arrived. No command here is run."""

import json
import os

import pytest

from kcpgit import Store, cache
from kcpgit.history import event_reader
from kcpgit.hooks import cache as hook_cache
from kcpgit.hooks import cache_build
from kcpgit.hosts.target import Target
from tests import tools
from tests.world import WITHOUT_ROOTS_POWERS, write

RULE = "---\nid: oldrule1\ndeny: [terraform apply]\n---\nOnly the pipeline applies.\n"
OLD_FILE = "agent-memory/memories/2020-01/0.md"
MANY = 2 * hook_cache._SMALL_STORE


def reason(reply):
    return reply.get("permissionDecisionReason", "")


def blocks(claude, line="terraform apply"):
    return claude.before(line).get("permissionDecision") == "deny"


def fill(root, count=MANY):
    for number in range(count):
        write(root / f"agent-memory/memories/2020-{number % 12 + 1:02}/{number}.md", f"Fact {number}.\n")


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (OLD_FILE, RULE),
        (OLD_FILE, RULE.encode("utf-16")),
        (OLD_FILE, RULE.replace("deny:", '"Deny" :').replace("\n", "\r\n")),
        ("agent-memory/reviewer/MEMORY.md", RULE.replace("Only", "- Only")),
        ("agent-memory/sessions/2020-01/digest.md", RULE),
        ("agent-memory/top.markdown", RULE),
    ],
    ids=["memory", "utf-16", "spelling", "page", "digest", "top"],
)
def test_an_edit_in_place_of_any_file_counts_from_the_next_command(store, claude, name, text):
    file = write(store.root / name, "Nothing yet.\n")
    fill(store.root)
    assert not blocks(claude)
    before = file.stat()
    write(file, text)
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))  # As `cp -p` would leave it.
    assert "Only the pipeline" in reason(claude.before("terraform apply"))
    write(file, "Nothing again.\n")
    assert not blocks(claude)


def test_a_rule_counts_once_it_is_added_or_set(store, claude):
    assert not blocks(claude)
    store.add("Only CI applies plans.", deny=["terraform apply"])
    assert "Only CI" in reason(claude.before("terraform apply"))
    write(store.root / "agent-memory/config.yaml", "format: 1\nguard:\n  deny: [wipe-cache]\n")
    assert blocks(claude, "wipe-cache")


def test_a_rule_against_reading_counts_at_once_in_a_small_store(store, claude):
    file = write(store.root / OLD_FILE, "Nothing yet.\n")
    assert not blocks(claude, "cat .env")
    write(file, RULE.replace("terraform apply", "cat .env"))
    assert blocks(claude, "cat .env")


def test_in_a_large_store_only_an_edit_in_place_waits_for_a_command_that_acts(store, claude):
    fill(store.root)
    assert not blocks(claude, "cat .env")
    write(store.root / "agent-memory/memories/2020-02/new.md", "---\ndeny: [cat new]\n---\nNo.\n")
    assert blocks(claude, "cat new")
    claude.wrote("agent-memory/memories/2020-02/1.md", "---\ndeny: [cat own]\n---\nNo.\n")
    assert blocks(claude, "cat own")
    write(store.root / OLD_FILE, RULE.replace("terraform apply", "cat .env"))
    assert not blocks(claude, "cat .env")
    claude.before("make")
    assert blocks(claude, "cat .env")


def test_a_command_that_acts_waits_for_a_store_too_large_to_read_at_once(store, claude, monkeypatch):
    started = []
    monkeypatch.setattr(cache_build, "_FILES_IN_A_QUICK_SCAN", 10)
    monkeypatch.setattr(cache_build.background, "start", lambda *job, cwd: started.append(job))
    fill(store.root)
    write(store.root / OLD_FILE, RULE)
    assert claude.before("ls") == {}
    assert started == [("kcpgit.hooks.read_rules",)]
    assert blocks(claude)


def test_a_failure_to_read_the_rules_is_not_remembered(world, store, session_in, monkeypatch):
    write(store.root / OLD_FILE, RULE)
    claude = session_in(store.root)
    with monkeypatch.context() as broken:
        broken.setattr(Store, "rules", None)
        assert blocks(claude, "git push -f")
    assert "TypeError" in world.error_log()
    assert blocks(claude)


def test_the_background_job_reads_every_rule(world, store):
    write(store.root / OLD_FILE, RULE)
    world.run(store.root, "python", "-m", "kcpgit.hooks.read_rules")
    assert "terraform" in (store.root / cache.folder(store.checkout) / hook_cache.COMMANDS).read_text("latin-1")


def test_a_personal_rule_counts_with_or_without_a_store(world, claude, session_in):
    sessions = [claude, session_in(world.repository("plain")), session_in(world.home)]
    assert not any(map(blocks, sessions))
    personal = Store.personal()
    note = personal.add("Only the pipeline applies.")
    assert not any(map(blocks, sessions))
    write(personal.root / note.path, RULE)
    assert all(map(blocks, sessions))
    assert blocks(claude, f"rm {personal.root / note.path}")
    assert blocks(claude, "kcpgit config git_repo /elsewhere")


@pytest.mark.parametrize("ref_format", ["files", "reftable"])
def test_a_rule_counts_after_a_fetch_a_pull_and_a_checkout(world, session_in, monkeypatch, ref_format):
    remote, (author,) = world.team(1)
    fill(author, 12)
    world.commit_all(author)
    world.git(author, "push", "-q")
    if ref_format == "reftable":
        world.env["PATH"] = f"{tools.require('recent-git')}:{world.env['PATH']}"
        monkeypatch.setenv("PATH", world.env["PATH"])
    reader = world.clone(remote, "reader", *(["--ref-format=reftable"] if ref_format == "reftable" else []))
    claude = session_in(reader)
    assert not blocks(claude)

    write(author / OLD_FILE, RULE)
    world.commit_all(author)
    world.git(author, "push", "-q")
    world.git(reader, "fetch", "-q")
    assert blocks(claude)
    world.git(reader, "pull", "-q")
    assert blocks(claude)

    world.git(reader, "switch", "-qc", "stricter")
    write(reader / OLD_FILE, RULE.replace("terraform apply", "cat .env"))
    world.commit_all(reader)
    world.git(reader, "switch", "-q", "main")
    assert not blocks(claude, "cat .env")
    world.git(reader, "switch", "-q", "stricter")
    assert blocks(claude, "cat .env")
    assert world.error_log() == ""


def test_under_review_a_rule_on_an_unmerged_branch_does_not_count(world, session_in):
    _, (author, reader) = world.team()
    world.git(author, "switch", "-qc", "proposal")
    write(author / OLD_FILE, RULE)
    world.commit_all(author)
    world.git(author, "push", "-q", "origin", "proposal")
    world.git(reader, "fetch", "-q")
    assert blocks(session_in(reader))
    Store.open(reader).configure("sync.review", True, "local")
    assert not blocks(session_in(reader))


def test_a_rule_that_the_default_branch_deleted_stops_counting_on_an_old_branch(world, session_in):
    _, (author, reader) = world.team()
    rule = Store.open(author).add("Only the pipeline applies.", deny=["terraform apply"])
    world.git(author, "push", "-q")
    world.git(reader, "pull", "-q")
    world.git(reader, "switch", "-qc", "old")
    assert blocks(session_in(reader))
    Store.open(author).delete(rule.id)
    world.git(author, "push", "-q")
    world.git(reader, "fetch", "-q")
    assert not blocks(session_in(reader))


def test_clearing_a_page_lifts_no_rule(world, store, claude):
    write(store.root / "agent-memory/reviewer/MEMORY.md", RULE.replace("Only", "- Only"))
    world.commit_all(store.root)
    world.kcp(store.root, "agent", "clear", "reviewer", stdin="y\n")
    assert blocks(claude)


def test_a_superseded_rule_stops_counting(store, claude):
    write(store.root / OLD_FILE, RULE)
    assert blocks(claude)
    store.add("Anyone may apply.", supersedes=["oldrule1"])
    assert not blocks(claude)


def test_an_edit_that_lifts_a_rule_is_blocked(store, claude):
    rule = store.add("Only CI applies plans.", deny=["terraform apply"], warn=["terraform plan"])

    def edit(old, new):
        arguments = {"file_path": str(store.root / rule.path), "old_string": old, "new_string": new}
        return claude.send("PreToolUse", tool_name="Edit", tool_input=arguments).get("permissionDecision")

    assert edit("plans", "the plans") is None
    assert edit("terraform plan", "nothing") is None
    assert edit("terraform apply", "nothing") == "deny"


# warn


def test_a_warning_stops_a_command_once_in_a_session(world, store, claude, session_in):
    world.kcp(store.root, "add", "Migrations lock the orders table.", "--warn", "alembic upgrade")
    assert claude.before("echo alembic upgrade") == {}
    first = claude.before("cd api && alembic upgrade head")
    assert first["permissionDecision"] == "deny"
    assert "lock the orders table" in reason(first) and "run it again" in reason(first)
    assert claude.before("cd api && alembic upgrade head") == claude.before("alembic upgrade +1") == {}
    claude.start("compact")
    assert claude.before("alembic upgrade head") == {}
    assert blocks(session_in(store.root, "another"), "alembic upgrade head")
    assert "warn" in [event.get("decision") for event in event_reader.read(store.checkout)]
    assert world.json(store.root, "guard", "alembic upgrade head")["decision"] == "warn"


def test_one_stop_gives_every_warning_of_a_line(store, claude):
    store.add("Builds need the VPN.", warn=["make"])
    store.add("Deploys page the on-call.", warn=["fly deploy"])
    first = reason(claude.before("make && fly deploy"))
    assert "VPN" in first and "on-call" in first
    assert claude.before("make && fly deploy") == {}


def test_a_warning_neither_weakens_a_block_nor_is_used_up_by_one(store, claude):
    store.add("Pushes start a slow pipeline.", warn=["git push"])
    assert "force-push" in reason(claude.before("git push -f"))
    assert "force-push" in reason(claude.before("git push -f"))
    assert "slow pipeline" in reason(claude.before("git push"))


def test_a_warning_can_be_changed_and_cleared_by_an_agent(world, store, claude):
    note = store.add("Builds need the VPN.", warn=["make"])
    assert claude.before(f"kcpgit update {note.id} --warn ninja") == claude.before(f"kcpgit delete {note.id}") == {}
    world.kcp(store.root, "update", note.id, "--warn", "ninja")
    assert (blocks(claude, "make"), blocks(claude, "ninja")) == (False, True)
    world.kcp(store.root, "update", note.id, "--warn", "")
    assert store.rules() == []


# A sandbox


@pytest.mark.parametrize("home_is_read_only", [False, True])
def test_the_hooks_work_where_git_is_read_only(world, home_is_read_only):
    remote, (author,) = world.team(1)
    write(author / OLD_FILE, RULE)
    write(author / "agent-memory/memories/warn.md", "---\nwarn: [make]\n---\nBuilds need the VPN.\n")
    write(author / "agent-memory/config.yaml", "format: 1\nguard:\n  deny: [wipe-cache]\n")
    world.commit_all(author)
    world.git(author, "push", "-q")
    clone = world.clone(remote, "sandboxed")
    world.run(world.root, "chmod", "-R", "a-w", clone / ".git", *([world.home] if home_is_read_only else []))

    def send(name, line, **fields):
        payload = {"hook_event_name": name, "session_id": "s", "cwd": str(clone), "tool_name": "Bash", **fields}
        argv = [*WITHOUT_ROOTS_POWERS, *Target("user").hook_argv("claude-code")]
        done = world.run(clone, *argv, stdin=json.dumps(payload | {"tool_input": {"command": line}}))
        assert done.stderr == ""
        return done.stdout

    for line in ("terraform apply", "wipe-cache", "git reset --hard"):
        assert '"deny"' in send("PreToolUse", line)
    assert "VPN" in send("PreToolUse", "make")
    assert '"deny"' not in send("PreToolUse", "make")
    noise = (
        "".join(f"test_a.py::test_{number} PASSED [ 50%]\n" for number in range(3000)) + "=== 3000 passed in 1s ===\n"
    )
    assert "updatedToolOutput" in send("PostToolUse", "pytest -v", tool_response={"stdout": noise})
    assert not (clone / ".git/kcpgit").exists()
    assert world.error_log() == ""
