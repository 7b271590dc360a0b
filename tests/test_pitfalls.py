"""Ways in which tools of this kind have failed their users, where no single part's tests would notice."""

import json
import shutil

import pytest

from kcpgit import KcpgitError, Store
from kcpgit.context import start
from kcpgit.hooks import entry
from tests.world import write

PASSWORD = "q7zk2" * 4
LEAK = f"Use postgres://app:{PASSWORD}@db/app <private>for zanzibar</private> here"


def hook(root, name, **fields):
    payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(root), **fields}
    return entry.answer("claude-code", json.dumps(payload).encode(), {})


def bash(command):
    return {"tool_name": "Bash", "tool_input": {"command": command}}


def leaks(world, root):
    """Where the secrets are, among git's objects and all local state."""
    kept = {"git": world.git(root, "cat-file", "--batch-all-objects", "--batch").encode()}
    kept |= {path: path.read_bytes() for path in (root / ".git/kcpgit").rglob("*") if path.is_file()}
    return [name for name, data in kept.items() if PASSWORD.encode() in data or b"zanzibar" in data]


def test_sync_pushes_a_commit_that_was_made_earlier_with_plain_git(world):
    remote, (clone,) = world.team(1)
    write(clone / "agent-memory/notes/early.md", "Committed yesterday.\n")
    world.commit_all(clone)
    Store.open(clone).sync()
    assert world.git(remote, "show", "main:agent-memory/notes/early.md") == "Committed yesterday."


def test_a_stale_index_is_never_written_over_newer_files(world, store):
    saved = store.add("The port is 5432")
    assert store.search("port")
    shutil.copytree(store.root / ".git/kcpgit", world.root / "stale")
    file = store.root / saved.path
    newer = write(file, file.read_bytes().replace(b"5432", b"5433")).read_bytes()
    world.commit_all(store.root, "A teammate's change")
    assert store.search("5433")
    shutil.copytree(world.root / "stale", store.root / ".git/kcpgit", dirs_exist_ok=True)

    store = Store.open(store.root)
    store.add("Something else")
    assert (file.read_bytes(), store.get(saved.id).content) == (newer, "The port is 5433")


def test_git_is_never_left_to_ask_for_credentials(world, store):
    """The remote's helper stands where git would prompt, and reports what it was allowed."""
    report = world.root / "report"
    script = f'#!/bin/sh\necho "prompt=$GIT_TERMINAL_PROMPT" > "{report}"\nexit 1\n'
    write(world.root / "bin/git-remote-locked", script).chmod(0o755)
    world.env["PATH"] += f":{world.root / 'bin'}"
    world.git(store.root, "remote", "add", "origin", "locked::somewhere")
    assert world.kcp(store.root, "sync", check=False).returncode == 1
    assert report.read_text() == "prompt=0\n"


def test_the_newest_pins_are_not_the_ones_that_a_full_context_cuts(store):
    for day in range(1, 29):
        text = f"---\nid: day{day}\npinned: true\ncreated: 2020-02-{day:02}\n---\nFact {day}. {'More words. ' * 10}"
        write(store.root / f"agent-memory/memories/{day}.md", text)
    built = start.build(store, budget=1200)
    assert built.omitted and built.ids == [f"day{28 - back}" for back in range(len(built.ids))] != []


def test_a_hook_never_runs_the_command_that_it_is_told_of(store):
    write(store.root / "deploy.sh", f'#!/bin/sh\ntouch "{store.root}/ran"\n').chmod(0o755)
    for command in ("./deploy.sh", f"{store.root}/deploy.sh --prod"):
        assert "allow" not in hook(store.root, "PreToolUse", **bash(command))
        hook(store.root, "PostToolUseFailure", error="Exit code 2\nunknown option --prod", **bash(command))
    assert "deploy.sh --prod" in (store.root / ".git/kcpgit/events.jsonl").read_text()
    assert not (store.root / "ran").exists()


def test_everyday_hooks_need_no_helper_process_and_leave_none(world, store):
    store.add("Builds need the cache warmed")
    watched = """import sys
from kcpgit.hooks import entry
STARTS = ("subprocess.Popen", "os.fork", "os.posix_spawn", "socket.connect")
sys.addaudithook(lambda name, args: name in STARTS and "git" != str(args[0])[-3:] and print(name, file=sys.stderr))
entry.main(["claude-code"])"""
    for name, fields in [("UserPromptSubmit", {"prompt": "Why is the build cache cold?"}), ("PreToolUse", bash("ls"))]:
        payload = {"hook_event_name": name, "session_id": "s1", "cwd": str(store.root), **fields}
        assert world.run(store.root, "python", "-c", watched, stdin=json.dumps(payload)).stderr == ""


def test_no_write_takes_a_secret_into_git_or_the_index(world, store):
    names = ("title", "gist", "category", "project", "author", "branch", "session", "tags", "paths", "triggers", "deny")
    saved = store.add(LEAK, **dict.fromkeys(names, LEAK))
    store.update(saved.id, f"Again: {LEAK}", title=f"Again: {LEAK}")
    store.note("reviewer", LEAK, section=LEAK)
    store.save_digest("s1", f"Digest: {LEAK}", title=LEAK)
    store.import_from(write(world.root / "in.json", json.dumps([{"content": f"Record: {LEAK}", "title": LEAK}])))
    store.import_from(write(world.root / "notes/note.md", f"---\nsource: {LEAK}\n---\nNote: {LEAK}").parent)
    assert len(store.search("postgres")) == 5
    assert leaks(world, store.root) == []


def test_a_secret_typed_by_hand_stays_in_its_file(world, store):
    note = write(store.root / "agent-memory/notes/db.md", f"---\nid: byhand\ntitle: {LEAK}\n---\n{LEAK}\n")
    write(store.root / "agent-memory/reviewer/MEMORY.md", f"- {LEAK}\n- Keep this\n")
    committed = store.commit()
    assert len(committed.held) == 1 and "Keep this" in world.git(store.root, "show")
    found = store.search("postgres")
    assert len(found) == 2 and all("[REDACTED]" in memory.content for memory in found)
    assert leaks(world, store.root) == [] and LEAK in note.read_text()


def test_no_event_takes_a_secret_into_the_log_or_a_digest(world, store):
    store.configure("history.auto_scan", False, "user")
    store.configure("capture.share_prompts", True, "user")
    root, text = store.root, f"# TODO: {LEAK}\nx = 1\n"
    hook(root, "UserPromptSubmit", prompt=f"Fix the bug, we decided: {LEAK}")
    hook(root, "PreToolUse", **bash(f"git reset --hard # {LEAK}"))
    hook(root, "PostToolUse", **bash(f"echo '{LEAK}'"), tool_response={"stdout": LEAK, "stderr": ""})
    hook(root, "PostToolUseFailure", **bash(f"psql '{LEAK}'"), error=f"Exit code 1\nError: {LEAK}")
    written = {"file_path": str(write(root / "db.py", text)), "content": text}
    hook(root, "PostToolUse", tool_name="Write", tool_input=written)
    hook(root, "SubagentStop", agent_id="a1", agent_type="reviewer", last_assistant_message=LEAK)
    hook(root, "PostCompact", compact_summary=LEAK, trigger="auto")
    hook(root, "Stop", last_assistant_message=f"Done. {LEAK}")
    hook(root, "SessionEnd", reason="other")
    world.kcp(root, "scan")
    assert "[REDACTED]" in world.git(root, "log", "-p", "refs/kcpgit/digests/own")
    assert leaks(world, root) == [] and world.error_log() == ""


@pytest.mark.parametrize(
    ("content", "fields", "limit"),
    [
        ("x" * (1024**2 + 1), {}, "1 MiB"),
        ("é" * (1024**2 // 2 + 1), {}, "1 MiB"),
        ("x", {"title": "t" * 2001}, "2000 characters"),
        ("x", {"tags": [f"t{number}" for number in range(501)]}, "500 entries"),
    ],
    ids=["characters", "bytes", "title", "tags"],
)
def test_a_write_over_a_limit_names_it_and_leaves_nothing(world, store, content, fields, limit):
    with pytest.raises(KcpgitError, match=limit):
        store.add(content, **fields)
    assert store.count() == 0 and world.git(store.root, "status", "--porcelain") == ""
