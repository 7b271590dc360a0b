"""A file that is missing or old because of git, or of a run that did not finish, was not edited."""

import itertools
import json
import os
import shutil

import pytest

from kcpgit import KcpgitError, Store
from tests import tools
from tests.git.conftest import Clone
from tests.git.killing import sync_killed_at
from tests.world import write

PAGE = "reviewer/MEMORY.md"


def use_recent_git(world, monkeypatch):
    world.env["PATH"] = f"{tools.require('recent-git')}:{world.env['PATH']}"
    monkeypatch.setenv("PATH", world.env["PATH"])


def end_turn(clone, event="Stop"):
    payload = {"hook_event_name": event, "session_id": "s", "cwd": str(clone.path)}
    clone.kcp("hook", "claude-code", stdin=json.dumps(payload))


@pytest.fixture
def moved_on(team):
    """Ana has added, changed and deleted memory since Ben last pulled."""
    _, ana, ben = team
    doomed = ana.store.add("WRONG: run migrations as root")
    ana.write(PAGE, "- old bullet\n")
    ana.sync()
    ben.sync()
    ana.store.delete(doomed.id)
    ana.store.add("The staging database is read-only")
    ana.store.note("reviewer", "NEW bullet")
    ana.code("app.py", "newer\n")
    ana.git("push")
    return team


def assert_nothing_was_undone(remote):
    text = remote.text("main") + remote.git("grep", "-h", "", "kcpgit/memory", check=False)
    assert "read-only" in text and "NEW bullet" in text and "WRONG" not in text


@pytest.mark.parametrize("mode", ["--mixed", "--soft"])
def test_a_reset_to_a_newer_commit_undoes_nothing(moved_on, mode):
    remote, _, ben = moved_on
    ben.git("fetch")
    ben.git("reset", mode, "origin/main")
    ben.git("switch", "-qc", "elsewhere")
    ben.git("switch", "-q", "main")
    assert not ben.store.commit(automatic=True).commit and not ben.store.commit().commit
    assert "git reset" in ben.store.status()["held"][f"agent-memory/{PAGE}"]
    ben.sync()
    assert_nothing_was_undone(remote)
    assert ben.git("status", "--porcelain", "agent-memory") == ""


@pytest.mark.parametrize("by_hand", [True, False])
def test_a_note_in_a_page_that_a_reset_left_behind_joins_the_newer_bullets(moved_on, by_hand):
    remote, _, ben = moved_on
    ben.git("fetch")
    ben.git("reset", "origin/main")
    if by_hand:
        ben.write(PAGE, "- old bullet\n- Ben's bullet\n")
    else:
        ben.store.note("reviewer", "Ben's bullet")
    ben.sync()
    assert_nothing_was_undone(remote)
    assert "Ben's bullet" in remote.text("main")


def test_after_a_hard_reset_a_deletion_by_hand_is_one(moved_on):
    remote, _, ben = moved_on
    ben.git("fetch")
    ben.git("reset", "--hard", "origin/main")
    [file] = ben.path.glob("agent-memory/memories/*/*.md")
    file.unlink()
    ben.write(PAGE, "- old bullet\n")
    ben.sync()
    assert "read-only" not in remote.text("main") and "NEW bullet" not in remote.text("main")


@pytest.mark.parametrize(
    "command",
    [["checkout", "OLD"], ["checkout", "--no-overlay", "OLD"], ["restore", "--source", "OLD"]],
    ids=" ".join,
)
def test_a_look_at_old_files_is_not_committed(moved_on, command):
    remote, ana, ben = moved_on
    ana.git("tag", "OLD", ben.git("rev-parse", "HEAD"))
    head = ana.git("rev-parse", "HEAD")
    ana.git(*command, "--", ".")
    end_turn(ana)
    ana.store.sync()
    assert ana.git("rev-parse", "HEAD") == head and "NEW" not in ana.read(PAGE)
    assert "older version" in ana.kcp("status").stdout
    assert_nothing_was_undone(remote)


@pytest.mark.parametrize(
    "commands",
    [[["restore", "--source", "OLD", "agent-memory"]], [["checkout", "OLD", "--", f"agent-memory/{PAGE}"], ["reset"]]],
    ids=["restored", "checked out and unstaged"],
)
def test_old_memory_is_not_committed_though_no_old_code_came_with_it(moved_on, commands):
    remote, ana, ben = moved_on
    ana.git("tag", "OLD", ben.git("rev-parse", "HEAD"))
    for command in commands:
        ana.git(*command)
    assert not ana.store.commit(automatic=True).commit
    ana.store.note("reviewer", "Later bullet")
    ana.store.sync()
    assert_nothing_was_undone(remote)
    assert "Later bullet" in remote.text("main")


@pytest.mark.parametrize("next_step", ["a memory is saved", "the code is restored"])
def test_files_that_git_restore_took_away_are_not_taken_for_deleted_later(moved_on, next_step):
    remote, ana, ben = moved_on
    ana.git("restore", "--source", ben.git("rev-parse", "HEAD"), ".")
    for file in [ana.path / "app.py", ana.path / "agent-memory", *(ana.path / "agent-memory").rglob("*")]:
        os.utime(file, (1e9, 1e9))
    if next_step == "a memory is saved":
        ana.store.add("The old code had no bug")
    else:
        assert not ana.store.commit(automatic=True).commit
        ana.git("restore", "app.py", f"agent-memory/{PAGE}")
    ana.store.sync()
    assert_nothing_was_undone(remote)

    ana.git("restore", ".")
    ana.git("clean", "-qf")
    next(ana.path.glob("agent-memory/memories/*/the-staging*")).unlink()
    assert ana.store.commit().commit


def test_taking_the_newest_bullet_off_two_pages_is_an_edit(solo):
    pages = [PAGE, "tester/MEMORY.md"]
    for text in ("- old\n", "- old\n- new\n", "- old\n"):
        for page in pages:
            solo.write(page, text)
        assert solo.store.commit(automatic=True).commit


def test_a_reftable_clone_knows_of_a_reset_and_of_a_stopped_cherry_pick(world, team, monkeypatch):
    remote, ana, _ = team
    use_recent_git(world, monkeypatch)
    carla = remote.clone("carla", "--ref-format=reftable")
    ana.store.add("A teammate's fact")
    ana.sync()
    carla.git("fetch")
    carla.git("reset", "origin/main")
    carla.sync()
    assert "teammate's fact" in remote.text("main")

    carla.git("switch", "-qc", "side")
    carla.code("app.py", "side\n")
    carla.git("switch", "-q", "main")
    carla.code("app.py", "main\n")
    carla.git("cherry-pick", "side", check=False)
    assert "cherry-pick" in carla.store.add("Saved meanwhile").notices[0]


def test_a_sparse_checkout_is_told_how_to_get_the_store_and_changes_nothing(team):
    remote, ana, _ = team
    ana.code("service/main.py")
    ana.store.note("reviewer", "Team bullet")
    ana.git("push")
    sparse = remote.clone("sparse", "--sparse")
    sparse.git("sparse-checkout", "set", "service")
    for command in (["init"], ["search", "bullet"], ["agent", "note", "reviewer", "Mine"], ["sync"]):
        assert "git sparse-checkout add agent-memory" in sparse.kcp(*command, check=False).stderr
    sparse.git("sparse-checkout", "add", "agent-memory/memories")
    assert "sparse-checkout add" in sparse.kcp("agent", "note", "reviewer", "Mine", check=False).stderr
    assert sparse.store.add("A new memory is fine").commit
    ana.store.note("reviewer", "Second bullet")
    ana.sync()
    sparse.sync()
    assert all(words in remote.text("main") for words in ("Team bullet", "Second bullet", "is fine"))


def test_init_brings_back_a_store_that_git_has(solo):
    solo.store.configure("sync.review", "on")
    solo.store.add("Kept")
    head = solo.git("rev-parse", "HEAD")
    shutil.rmtree(solo.path / "agent-memory")
    solo.kcp("init")
    assert solo.git("rev-parse", "HEAD") == head and solo.git("status", "--porcelain") == ""


def test_init_on_a_branch_older_than_the_store_takes_the_teams_settings(team):
    _, ana, _ = team
    ana.store.configure("sync.review", "on")
    ana.git("push")
    ana.git("switch", "-qc", "old", ana.git("rev-list", "--max-parents=0", "HEAD"))
    ana.kcp("init")
    assert ana.git("diff", "main") == ""


@pytest.mark.parametrize("name", ["server.py", "README.md"])
def test_no_hook_commits_in_a_folder_that_only_has_the_stores_name(world, name):
    foreign = Clone(world, world.repository())
    foreign.write(name, "first\n")
    world.commit_all(foreign.path)
    foreign.write(name, "half done\n")
    for event in ("Stop", "SessionEnd"):
        end_turn(foreign, event)
    assert foreign.git("status", "--porcelain") == f"M agent-memory/{name}" and world.error_log() == ""


def test_no_command_takes_a_folder_of_source_code_for_a_store(world):
    foreign = Clone(world, world.repository())
    foreign.write("server.py", "pass\n")
    for command in (["init"], ["commit"], ["sync"], ["add", "A fact"]):
        assert "holds source code" in foreign.kcp(*command, check=False).stderr
    assert foreign.git("rev-list", "--count", "--all") == "1"


@pytest.fixture
def tidied(team):
    """Ana has moved three memories and edited a page, and Ben has a note to send."""
    _, ana, ben = team
    for number in range(3):
        ana.write(f"memories/inbox/m{number}.md", f"---\nid: m{number}\n---\nFact number {number}.\n")
    ana.write(PAGE, "- old\n")
    ana.sync()
    ben.sync()
    ana.git("mv", "agent-memory/memories/inbox", "agent-memory/memories/backend")
    ana.write(PAGE, "- from ana\n- old\n")
    ana.world.commit_all(ana.path)
    ana.git("push")
    ben.write(PAGE, "- old\n- from ben\n")
    return team


def assert_all_is_there(clone):
    assert clone.git("status", "--porcelain") == ""
    assert clone.git("rev-parse", "HEAD") == clone.git("ls-remote", "origin", "main").split()[0]
    assert clone.git("ls-files", "agent-memory/memories").count("backend/") == clone.store.count() == 3
    assert clone.read(PAGE) == "- from ana\n- old\n- from ben\n"


def test_a_sync_that_is_killed_at_any_step_is_finished_by_the_next(world, tidied):
    remote, _, ben = tidied
    for step in itertools.count(1):
        there = shutil.copytree(remote.path, world.root / f"remote{step}.git")
        clone = Clone(world, shutil.copytree(ben.path, world.root / f"ben{step}"))
        clone.git("remote", "set-url", "origin", there)
        was_killed = sync_killed_at(clone.path, step)
        clone.store.sync()
        assert_all_is_there(clone)
        if not was_killed:
            break
    assert step > 15


def test_a_sync_that_cannot_write_a_file_deletes_nothing(tidied, monkeypatch):
    _, _, ben = tidied
    move = shutil.move

    def refuse_the_last(source, target):
        if target.endswith("backend/m2.md"):
            raise PermissionError(13, os.strerror(13), target)
        move(source, target)

    with monkeypatch.context() as patch, pytest.raises(PermissionError):
        patch.setattr(shutil, "move", refuse_the_last)
        ben.store.sync()
    assert ben.git("status", "--porcelain") == ""
    ben.sync()
    assert_all_is_there(ben)


def test_no_automatic_commit_runs_a_filter_that_came_through_git(solo):
    write(solo.path / "clean.sh", "#!/bin/sh\ntouch .git/ran\ncat\n").chmod(0o755)
    write(solo.path / ".gitattributes", "*.py filter=tidy\n")
    solo.world.commit_all(solo.path)
    solo.git("config", "filter.tidy.clean", "./clean.sh")
    write(solo.path / "app.py", "print('other')\n")
    solo.write(PAGE, "- one\n")
    assert solo.store.commit(automatic=True).commit

    write(solo.path / ".gitattributes", "*.md filter=tidy\n")
    solo.write(PAGE, "- two\n")
    assert "clean.sh" in Store.open(solo.path).commit(automatic=True).waiting
    assert not (solo.path / ".git/ran").exists()


def test_a_branch_that_cannot_be_stored_here_does_not_stop_a_sync(team):
    remote, ana, ben = team
    ben.git("push", "origin", "main:fix")
    write(ana.path / ".git/refs/kcpgit/fetched/origin/fix.lock", "")  # Git says the same of `Fix` beside `fix/x`.
    ana.store.add("Sent all the same")
    ana.sync()
    assert "all the same" in remote.text("main")

    ben.sync()
    ben.store.add("Cannot be fetched")
    ben.sync()
    write(ana.path / ".git/refs/kcpgit/fetched/origin/main.lock", "")
    with pytest.raises(KcpgitError, match="could not store"):
        ana.sync()


def test_a_reset_keeps_the_revert_of_a_deletion_that_was_shared(world, team):
    remote, ana, _ = team
    world.protect(remote.path)
    ana.write("reviewer/MEMORY.md", "- Check migrations\n- Reject floats\n")
    ana.sync()
    ana.store.delete(ana.store.search("floats")[0].id)
    ana.sync()
    ana.git("revert", "--no-edit", "HEAD")
    ana.git("reset", "--soft", "origin/main")
    ana.sync()
    assert "floats" in ana.read("reviewer/MEMORY.md")


@pytest.mark.parametrize("mode", ["--soft", "--mixed"])
@pytest.mark.parametrize("what", ["bullet", "memory"])
def test_a_reset_onto_a_teammates_revert_is_not_taken_for_a_deletion(team, what, mode):
    remote, ana, ben = team
    ana.store.note("reviewer", "Check migrations")
    if what == "bullet":
        ana.store.note("reviewer", "Reject floats")
    else:
        ana.store.add("Reject floats")
    ana.store.delete(ana.store.search("floats")[0].id)
    ana.sync()
    ben.sync()
    ana.git("revert", "--no-edit", "HEAD")
    ana.sync()
    ben.git("fetch")
    ben.git("reset", mode, "origin/main")
    ben.sync()
    assert "floats" in remote.text("main") and ben.found("floats") == [("reviewed", "")]


def test_an_edit_that_a_reset_dropped_follows_a_teammates_rename(team):
    remote, ana, ben = team
    ana.write("memories/old.md", "---\nid: ports\n---\nPostgres is on 5433\n")
    ana.sync()
    ben.sync()
    ben.replace("memories/old.md", "5433\n", "5433\n\nRedis is on 6380\n")
    ben.store.commit()
    ana.git("mv", "agent-memory/memories/old.md", "agent-memory/memories/new.md")
    ana.sync()
    ben.git("fetch")
    ben.git("reset", "--soft", "origin/main")
    ben.sync()
    assert "Redis" in ben.read("memories/new.md") and not ben.has("memories/old.md")
    assert remote.text("main").count("Postgres is on 5433") == 1


def test_a_page_that_was_cut_to_nothing_keeps_its_bullets(team):
    remote, ana, _ = team
    ana.store.note("reviewer", "Check migrations")
    ana.sync()
    ana.write("reviewer/MEMORY.md", "")
    assert "it is empty" in " ".join(ana.sync().notices)
    ana.store.note("reviewer", "Reject floats")
    ana.sync()
    assert "Check migrations" in remote.text("main") and "Reject floats" in remote.text("main")
    assert ana.git("status", "--porcelain") == ""
