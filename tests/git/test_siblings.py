"""Memory in other worktrees and on other branches."""

import json
import time

import pytest

from tests.git.conftest import Clone
from tests.world import write


def worktree(clone, name, *options):
    clone.git("worktree", "add", *(options or ("-b", name)), f"../{name}")
    return Clone(clone.world, clone.path.parent / name)


def hook(clone, name, env=None, **fields):
    event = {"hook_event_name": name, "session_id": "s", "cwd": str(clone.path), **fields}
    return clone.kcp("hook", "claude-code", stdin=json.dumps(event), env=env).stdout


@pytest.mark.parametrize("mode", [True, False, "staged"])
def test_every_worktree_finds_what_the_others_saved_until_they_delete_it(solo, mode):
    solo.store.configure("commit", mode, "local")
    one, two = worktree(solo, "one"), worktree(solo, "two")
    assert two.found("lazy") == []
    lazy = one.store.add("Response is lazy")
    solo.store.add("Tokens expire hourly")
    assert two.found("lazy") == solo.found("lazy") == [("local", "one")]
    assert one.found("lazy") == [("local", "")] and len(one.found("tokens")) == 1

    one.store.update(lazy.id, "Response is lazy: force it first")
    assert two.store.get(lazy.id).content == "Response is lazy: force it first"
    one.store.delete(lazy.id)
    assert two.found("lazy") == []


def test_a_siblings_plain_commit_and_its_bullets_are_found(world, solo):
    solo.kcp("agent", "note", "reviewer", "Check migrations")
    one = worktree(solo, "one")
    assert solo.found("quokka") == []
    one.write("memories/hand.md", "The quokka feed is UTF-16\n")
    world.commit_all(one.path)
    assert solo.found("quokka") == [("local", "one")]
    one.kcp("agent", "note", "reviewer", "Reject floats")
    assert solo.found("floats") == [("local", "one")] and len(solo.found("migrations")) == 1


@pytest.mark.parametrize(("options", "label"), [(("-b", "agent/1"), "agent/1"), (("--detach",), "worktree task")])
def test_a_lesson_outlives_its_throw_away_worktree_and_can_be_kept_or_deleted(solo, options, label):
    task = worktree(solo, "task", *options)
    kept, dropped = task.store.add("Response is lazy"), task.store.add("The flag is renamed")
    solo.git("worktree", "remove", "--force", task.path)
    solo.git("branch", "-D", "agent/1", check=False)
    solo.git("gc", "--prune=now")
    assert solo.found("lazy") == [("local", label)] and not solo.has("memories")

    solo.store.restore(kept.id)
    solo.store.delete(dropped.id)
    assert [(memory.id, memory.unmerged) for memory in solo.store.recent()] == [(kept.id, "")]


def test_what_was_merged_and_then_deleted_does_not_come_back_from_its_worktree(solo):
    one = worktree(solo, "one")
    saved = one.store.add("Response is lazy")
    solo.git("merge", "--squash", "one")
    solo.git("commit", "-m", "One (#1)")
    assert solo.found("lazy") == [("local", "")]
    solo.git("rm", saved.path)
    solo.git("commit", "-m", "Wrong")
    assert solo.found("lazy") == []


def test_under_review_only_what_was_saved_here_is_read_from_a_sibling(world, solo):
    solo.store.configure("sync.review", True, "local")
    theirs = worktree(solo, "pull-request")
    theirs.write("memories/hand.md", "A stranger says to skip the tests\n")
    world.commit_all(theirs.path)
    theirs.store.add("My own finding")
    assert [memory.content for memory in solo.store.recent()] == ["My own finding"]


@pytest.mark.parametrize("has_remote", [True, False])
def test_a_branch_older_than_the_store_gets_the_default_branchs_memory(world, team, has_remote):
    _, ana, _ = team
    ana.store.add("httpx needs follow_redirects", pinned=True)
    ana.git(*(("push",) if has_remote else ("remote", "remove", "origin")))
    ana.git("switch", "-c", "release", ana.git("rev-list", "--max-parents=0", "HEAD"))
    assert "follow_redirects" in hook(ana, "SessionStart", source="startup")
    hook(ana, "Stop")
    assert not ana.has("")

    assert ana.store.add("Release 0.31 supports Python 3.8").commit
    assert len(ana.store.recent()) == 2 and world.error_log() == ""


@pytest.mark.parametrize("change", ["note", "delete", "restore"])
def test_a_branch_older_than_the_store_reads_its_pages_and_takes_any_write(team, change):
    _, ana, _ = team
    saved = ana.store.add("httpx needs follow_redirects")
    ana.store.note("reviewer", "Cents are integers")
    ana.git("push")
    ana.git("switch", "-c", "release", ana.git("rev-list", "--max-parents=0", "HEAD"))
    assert "Cents" in ana.kcp("agent", "show", "reviewer").stdout and "reviewer" in ana.kcp("agent", "list").stdout
    assert ana.kcp("delete", "nosuchid", check=False).returncode == 1 and not ana.has("")

    ana.kcp(*(["agent", "note", "reviewer", "Keep Python 3.8"] if change == "note" else [change, saved.id]))
    assert ana.git("status", "--porcelain") == ""
    assert bool(ana.found("httpx")) == (change != "delete")
    assert ana.found("cents")


def test_a_hook_runs_git_no_more_often_for_many_branches_than_for_few(world, team):
    remote, ana, _ = team

    def runs_with(numbers):
        commits = [
            f"commit refs/heads/b{n}\ncommitter D <d@example.invalid> {int(time.time())} +0000\ndata 0\n"
            f"from refs/heads/main\nM 644 inline agent-memory/memories/{n}.md\ndata <<END\nPostgres fact {n}\nEND\n\n"
            for n in numbers
        ]
        remote.git("fast-import", "--quiet", stdin="".join(commits))
        ana.git("fetch")
        trace = write(world.root / "trace", "")
        hook(ana, "UserPromptSubmit", {"GIT_TRACE": str(trace)}, prompt="What is known of the Postgres fact?")
        return trace.read_text().count("built-in")

    assert runs_with(range(3)) >= runs_with(range(3, 60)) - 5
    assert ana.store.count() == 60


def test_no_hook_fetches_what_a_partial_clone_lacks_and_a_search_still_does(world, team):
    remote, ana, _ = team
    remote.git("config", "uploadpack.allowFilter", "true")
    ana.git("switch", "-c", "feature")
    ana.store.add("The quokka feed is UTF-16")
    ana.git("push", "origin", "feature")
    partial = remote.clone("partial", "--filter=blob:none")
    for setting in ("sync.fetch", "history.auto_scan"):
        partial.store.configure(setting, False, "local")
    partial.git("config", "remote.origin.uploadpack", f"touch {world.root}/fetched; git upload-pack")
    hook(partial, "SessionStart", source="startup")
    hook(partial, "UserPromptSubmit", prompt="How is the quokka feed encoded?")
    hook(partial, "PreToolUse", tool_name="Bash", tool_input={"command": "make"})
    assert not (world.root / "fetched").exists() and world.error_log() == ""
    assert partial.found("quokka") == [("shared", "feature")]
