"""Memory commits follow the repository's rules, and never get in the way of the user's own."""

import json

import pytest

from kcpgit import Store
from kcpgit.git import messages
from kcpgit.git.messages import CommitKind
from tests.world import WITHOUT_ROOTS_POWERS, write

ADD_CHANGE_ID = 'git interpret-trailers --in-place --trailer "Change-Id: I$(git hash-object "$1")" "$1"'


def script(path, body):
    write(path, f"#!/bin/sh\n{body}\n").chmod(0o755)


def last_message(clone):
    return clone.git("log", "-1", "--format=%B")


def test_the_settings_give_the_form_and_the_commit_is_still_known_as_ours(solo):
    solo.store.configure("message.prefix", "chore(memory): ")
    solo.store.configure("message.trailers", ["Signed-off-by", "Team: platform"])
    solo.store.add("A fact")
    message = last_message(solo)
    assert message.startswith('chore(memory): add "A fact"\n')
    assert message.endswith("\nSigned-off-by: Dev <dev@example.invalid>\nTeam: platform")
    assert messages.kind_of(message, 1) is CommitKind.WRITE
    assert messages.kind_of(f"Add the importer (#4)\n\n* {message}", 1) is CommitKind.SQUASH
    assert "commit staged" in solo.kcp("guard", "git commit --amend", check=False).stdout


def test_init_takes_the_form_from_the_repositorys_habits(world):
    root = world.repository()
    for subject in ("fix(api): retry", "feat!: drop Python 2"):
        world.git(root, "commit", "--allow-empty", "--signoff", "-m", subject)
    assert "commit staged" in world.kcp(root, "init").stderr
    message = world.git(root, "log", "-1", "--format=%B")
    assert message.startswith("chore(memory): start the store") and "Signed-off-by: Dev" in message
    assert Store.open(root).settings.problems == []


def test_what_commit_msg_adds_is_in_every_commit_that_is_pushed(team):
    remote, ana, _ = team
    before = remote.git("rev-parse", "main")
    script(ana.path / ".git/hooks/commit-msg", f'sed -i "1s/^/[PAY-1] /" "$1"\n{ADD_CHANGE_ID}')
    ana.store.add("A fact")
    assert messages.kind_of(last_message(ana), 1) is CommitKind.WRITE
    ana.store.save_digest("s1", "What happened")
    ana.sync()
    pushed = remote.git("log", "-z", "--format=%B", "--all", f"^{before}").strip("\0").split("\0")
    assert len(pushed) == 2 and all(text.startswith("[PAY-1] memory:") and "\nChange-Id: I" in text for text in pushed)


def test_a_commit_msg_hook_that_refuses_costs_no_commit_and_the_setting_is_named(solo):
    script(solo.path / ".git/hooks/commit-msg", 'echo spoilt >"$1"; echo "type must be feat or fix" >&2; exit 1')
    [notice] = solo.store.add("A fact").notices
    assert "type must be feat or fix" in notice and "message.prefix" in notice
    assert last_message(solo).startswith('memory: add "A fact"')


@pytest.mark.parametrize(
    ("hooks_path", "shim", "runs"),
    [
        (".githooks", "", False),
        (".git/hooks", 'exec "$(git rev-parse --show-toplevel)/.githooks/commit-msg" "$1"', False),
        (".git/hooks", 'touch ../ran # pre-commit\nexec python3 -m pre_commit "$1"', False),
        (".git/hooks", f"touch ../ran\n{ADD_CHANGE_ID}", True),
    ],
)
def test_a_commit_that_a_hook_starts_runs_no_commit_msg_that_came_through_git(world, solo, hooks_path, shim, runs):
    script(solo.path / ".githooks/commit-msg", "touch ../ran")
    world.commit_all(solo.path)
    script(solo.path / ".git/hooks/commit-msg", shim)
    solo.git("config", "core.hooksPath", hooks_path)
    solo.write("memories/note.md", "Typed by hand\n")
    assert solo.store.commit(automatic=True).commit
    assert (world.root / "ran").exists() == runs


@pytest.mark.parametrize("options", [(), ("--all",), ("app.py",)])
def test_kcpgit_in_a_pre_commit_hook_leaves_the_users_commit_alone(solo, options):
    script(solo.path / ".git/hooks/pre-commit", "kcpgit commit")
    solo.write("memories/note.md", "Typed by hand\n")
    solo.git("add", write(solo.path / "app.py", "x = 1\n"))
    solo.git("commit", "-m", "Code", *options)
    assert solo.git("log", "-2", "--format=%s").splitlines() == ["Code", "memory: start the store"]
    assert solo.has("memories/note.md")
    assert ("note.md" in solo.git("show", "--stat")) == (not options)


def test_with_a_read_only_git_folder_a_write_is_kept_and_committed_later(world, solo):
    old, gone = solo.store.add("Port is 5432"), solo.store.add("Deploy on Fridays")

    def sandboxed(*argv):
        done = world.run(solo.path, *WITHOUT_ROOTS_POWERS, "kcpgit", *argv)
        return done.stdout + done.stderr

    world.run(solo.path, "chmod", "-R", "a-w", ".git")
    assert ".git cannot be written to" in sandboxed("add", "Redis runs on 6380")
    sandboxed("update", old.id, "--content", "Port is 5433")
    sandboxed("delete", gone.id)
    assert "6380" in sandboxed("search", "redis")
    assert "Start" in sandboxed("why", "app.py:1")
    world.run(solo.path, "chmod", "-R", "u+w", ".git")

    solo.kcp("hook", "claude-code", stdin=json.dumps({"hook_event_name": "Stop", "cwd": str(solo.path)}))
    assert solo.git("status", "--porcelain") == ""
    assert sorted(memory.content for memory in solo.store.at("HEAD").recent()) == ["Port is 5433", "Redis runs on 6380"]
