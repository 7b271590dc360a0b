"""The five steps of sync, on real remotes."""

import os
import subprocess

import pytest

from kcpgit import KcpgitError, Store
from tests.git.conftest import Clone, Remote
from tests.world import write

MEMORY_BRANCH = "refs/heads/kcpgit/memory"
TOKEN = "ghp_" + "a1B2" * 9


def test_additions_edits_and_deletions_travel_around_dirty_code(team):
    remote, ana, ben = team
    for clone in (ana, ben):
        clone.git("add", write(clone.path / "staged.py", "staged\n"))
        write(clone.path / "app.py", "dirty\n")
    kept, dropped = ana.store.add("Port is 5433"), ana.store.add("Zebras are striped")
    assert [item.id for item in ana.sync().sent] == [kept.id, dropped.id]  # They were committed earlier.
    ben.store.add("Ben was here")
    assert len(ben.sync().received) == 2
    ben.store.update(kept.id, "Port is 6000")
    ben.store.delete(dropped.id)
    ben.sync()
    ana.sync()
    assert sorted(memory.content for memory in ana.store.recent()) == ["Ben was here", "Port is 6000"]
    assert remote.refs() == ["refs/heads/main"]
    assert ana.git("status", "--porcelain", "agent-memory") == ""
    assert ana.sync().lines() == ["Nothing to take in from origin, and nothing to send."]


def test_unpushed_code_stays_home_and_the_memory_goes_by_its_own_branch(team):
    remote, ana, ben = team
    ana.code("unpushed.py")
    ana.store.add("Learned on unpushed code")
    report = ana.sync()
    assert report.sent_to == MEMORY_BRANCH and "code that is not pushed" in report.notices[0]
    assert "unpushed.py" not in remote.everything()
    ben.sync()
    assert "Learned on unpushed code" in remote.text("main")


def test_code_that_was_added_and_removed_again_is_not_pushed(team):
    remote, ana, _ = team
    ana.code("secret_plan.py")
    ana.git("revert", "--no-edit", "HEAD")
    ana.store.add("A fact")
    ana.sync()
    assert "secret_plan.py" not in remote.everything()


def test_only_the_memory_is_taken_when_the_upstream_has_code_too(team):
    _, ana, ben = team
    ana.store.add("Came with code")
    ana.code()
    ana.git("push")
    head = ben.git("rev-parse", "HEAD")
    ben.sync(background=True)
    assert ben.git("rev-parse", "HEAD") == head and ben.found("came") == [("reviewed", "")]
    assert ben.sync().notices[0].endswith("git pull --rebase")
    assert ben.git("rev-parse", "HEAD^") == head and not (ben.path / "feature.py").exists()
    ben.git("pull", "--rebase")
    assert ben.git("rev-parse", "HEAD") == ana.git("rev-parse", "HEAD")


def test_a_protected_branch_gets_a_pull_request_that_stays_current(world, team):
    remote, ana, ben = team
    world.protect(remote.path)
    ana.store.add("First")
    assert "gh pr create --base main --head kcpgit/memory" in ana.sync().notices[-1]
    old = remote.git("rev-parse", MEMORY_BRANCH)
    ben.code()
    remote.git("fetch", ben.path, "main:main")
    ana.store.add("Second")
    ana.sync()
    for ancestor in (old, "main"):
        remote.git("merge-base", "--is-ancestor", ancestor, MEMORY_BRANCH)
    assert all(
        path.startswith("agent-memory/") for path in remote.git("diff", "--name-only", "main", MEMORY_BRANCH).split()
    )
    assert len(ben.sync().received) == 2
    assert ana.git("worktree", "list").count("\n") == 0


def test_a_feature_branch_publishes_on_a_ref_without_code_or_digests_until_it_lands(team):
    remote, ana, ben = team
    inherited = ana.store.add("Inherited")
    ana.sync()
    ben.sync()
    ana.git("switch", "-qc", "feature/x")
    assert not ana.sync().sent and remote.refs() == ["refs/heads/main"]
    ana.code("pushed.py")
    ana.git("push", "-u", "origin", "feature/x")
    ana.code()
    ana.store.add("Found on the feature")
    ana.store.delete(inherited.id)
    ana.store.save_digest("s1", "What happened")
    ref = ana.sync().sent_to
    assert ref == "refs/kcpgit/branches/feature/x"
    assert not {"app.py", "feature.py", "sessions"} & set(
        remote.git("log", "--name-only", "--format=", ref).replace("/", " ").split()
    )
    ben.sync()
    assert ben.found("found") == [("shared", "feature/x")] and ben.found("inherited") == [("reviewed", "")]
    assert ben.git("log", "-S", "Found on", "--oneline") == ""
    ben.git("fetch")
    ben.git("switch", "-q", "feature/x")
    ben.sync()
    assert [memory.content for memory in ben.store.recent(kind="memory")] == ["Found on the feature"]
    ana.git("switch", "-q", "main")
    ana.git("merge", "--squash", "feature/x")
    ana.git("commit", "-qm", "Feature (#1)")
    ana.git("push", "origin", "main", ":feature/x")
    ana.sync()
    assert remote.refs() == ["refs/heads/main", "refs/kcpgit/sessions"]
    assert not ben.sync().withheld and remote.refs() == ["refs/heads/main", "refs/kcpgit/sessions"]


def test_a_pushed_feature_branch_carries_its_own_memory(team):
    remote, ana, _ = team
    ana.git("switch", "-qc", "feature")
    ana.code()
    ana.git("push", "-u", "origin", "feature")
    ana.store.add("On the branch")
    assert ana.sync().sent_to == "refs/heads/feature"
    assert remote.refs() == ["refs/heads/feature", "refs/heads/main"]


def test_a_branch_that_follows_the_default_branch_never_pushes_it(team):
    remote, ana, _ = team
    ana.git("switch", "-qc", "feature", "origin/main")
    ana.store.add("Not for main yet")
    assert ana.sync().sent_to == "refs/kcpgit/branches/feature"
    assert "Not for main" not in remote.text("main")


def test_other_names_for_the_remote_and_the_default_branch(world, solo):
    solo.git("branch", "-m", "stable")
    world.git(world.root, "init", "-q", "--bare", "-b", "stable", "hub.git")
    solo.git("remote", "add", "hub", world.root / "hub.git")
    solo.git("push", "-u", "hub", "stable", "stable:aaa", "stable:main")
    solo.git("branch", "-u", "hub/stable")
    world.protect(world.root / "hub.git", "refs/heads/stable")
    solo.store.add("A fact")
    report = solo.sync()
    assert report.sent_to == MEMORY_BRANCH and "--base stable" in report.notices[-1]


@pytest.mark.parametrize("key", ["remote.pushDefault", "branch.main.pushRemote"])
def test_with_a_fork_memory_goes_where_git_push_goes(world, solo, key):
    upstream, fork = (Remote(world, world.root / name) for name in ("upstream.git", "fork.git"))
    for name, remote in (("origin", upstream), ("fork", fork)):
        world.git(world.root, "init", "-q", "--bare", remote.path)
        solo.git("remote", "add", name, remote.path)
    solo.git("push", "fork", "main")
    solo.git("push", "-u", "origin", "main")
    solo.git("config", key, "fork")
    solo.store.add("Only for my fork")
    solo.sync()
    assert "Only for my fork" in fork.everything()
    assert "Only for my fork" not in upstream.everything()
    assert solo.git("config", "branch.main.remote") == "origin"


def test_an_empty_remote_gets_memory_and_no_code(world, solo):
    world.git(world.root, "init", "-q", "--bare", "empty.git")
    remote = Remote(world, world.root / "empty.git")
    solo.git("remote", "add", "origin", remote.path)
    solo.store.add("Before any push")
    solo.sync()
    assert "Before any push" in remote.everything() and "app.py" not in remote.everything()
    other = remote.clone("other")
    other.sync()
    assert other.store.search("push")
    solo.git("push", "-u", "origin", "main")
    solo.store.add("After the push")
    assert solo.sync().sent_to == "refs/heads/main"


def test_the_personal_store_joins_two_machines_that_started_apart(world, monkeypatch):
    world.git(world.root, "init", "-q", "--bare", "personal.git")
    machines = []
    for name in ("laptop", "desktop"):
        monkeypatch.setenv("XDG_DATA_HOME", str(world.root / name))
        store = Store.personal()
        store.add(f"Saved on the {name}")
        world.git(store.root, "remote", "add", "origin", world.root / "personal.git")
        assert store.sync().sent_to == "refs/heads/main"
        machines.append(store)
    machines[0].sync()
    assert [store.count() for store in machines] == [2, 2]


def test_a_shallow_clone_is_deepened_as_far_as_the_merge_needs(world, team):
    remote, ana, _ = team
    doomed = ana.store.add("Doomed")
    ana.git("push", "origin", "main", f"main:{MEMORY_BRANCH}")
    ana.store.delete(doomed.id)
    ana.code()
    ana.git("push")
    shallow = remote.clone("shallow", "--depth=1")
    shallow.store.add("From the shallow end")
    shallow.sync()
    assert [memory.content for memory in shallow.store.recent()] == ["From the shallow end"]
    assert "shallow end" in remote.text("main") and "Doomed" not in remote.text(MEMORY_BRANCH)


def test_a_lost_race_is_run_again(world, team):
    remote, ana, ben = team
    ben.store.add("Ben wins the race")
    once = f"[ -e {world.root}/raced ] || {{ touch {world.root}/raced; git -C {ben.path} push -q >&2; }}"
    script = f'#!/bin/sh\n{once}\nexec git receive-pack "$@"\n'
    write(world.root / "slow", script).chmod(0o755)
    ana.git("config", "remote.origin.receivepack", world.root / "slow")
    ana.store.add("Ana comes second")
    ana.sync()
    assert "Ben wins" in remote.text("main") and "Ana comes" in remote.text("main")


def test_a_dry_run_changes_nothing_at_either_end(team):
    remote, ana, ben = team
    ben.store.add("Incoming")
    ben.sync()
    ana.store.add("Outgoing")
    ana.write("memories/pending.md", "Pending\n")
    before = ana.git("rev-parse", "HEAD"), ana.git("status", "--porcelain"), remote.git("show-ref")
    done = ana.kcp("sync", "--dry-run")
    assert all(word in done.stdout + done.stderr for word in ("Incoming", "Outgoing", "pending.md", "to origin (main)"))
    assert (ana.git("rev-parse", "HEAD"), ana.git("status", "--porcelain"), remote.git("show-ref")) == before


def test_with_review_only_reviewed_memory_and_your_own_counts(team):
    remote, ana, ben = team
    ana.store.configure("sync.review", "on")
    ana.store.new_agent("reviewer")
    ana.git("push")
    ben.sync()
    main = remote.git("rev-parse", "main")
    ana.store.add("Unreviewed claim")
    ana.store.note("reviewer", "Unreviewed bullet")
    assert "pull request" in ana.sync().notices[-1]
    ben.store.add("Bens own idea")
    assert not ben.sync().received
    assert remote.git("rev-parse", "main") == main
    assert len(ana.found("unreviewed")) == 2 and ben.found("unreviewed") == [] and ben.found("idea") == [("shared", "")]
    assert "Unreviewed" not in ben.kcp("context").stdout
    remote.git("update-ref", "refs/heads/main", MEMORY_BRANCH)
    ben.sync()
    assert ben.found("unreviewed") == [("reviewed", "")] * 2


def test_a_rejected_memory_is_not_published_again_unless_asked(world, team):
    remote, ana, ben = team
    kept = ana.store.add("Kept by the team")
    ana.store.note("reviewer", "Old bullet")
    ana.sync()
    world.protect(remote.path)
    rejected = ana.store.add("Rejected claim")
    ana.store.note("reviewer", "Rejected bullet")
    ana.store.delete(kept.id)
    ana.sync()
    ben.sync()
    remote.git("branch", "-D", "kcpgit/memory")
    ana.git("fetch", "--prune")
    ana.store.note("reviewer", "Later bullet")
    for clone in (ana, ben, ana):
        assert rejected.path in clone.sync().withheld
    published = remote.text(MEMORY_BRANCH)
    assert "Rejected" not in remote.everything() and "Later bullet" in published and "Kept by the team" in published
    assert rejected.path in ben.kcp("status").stdout and (ben.path / rejected.path).exists()
    ana.sync(republish=True)
    assert "Rejected claim" in remote.text(MEMORY_BRANCH) and not ben.sync().withheld


@pytest.mark.parametrize("fetched_first", [False, True])
def test_purged_history_is_not_pushed_back(team, fetched_first):
    remote, ana, _ = team
    ana.store.add("Leaked codename")
    ana.sync()
    late = remote.clone("late")
    ana.git("reset", "--hard", "HEAD~1")
    ana.git("push", "--force")
    if fetched_first:
        late.git("fetch")
    late.store.add("Harmless")
    for clone in (late, ana, late):
        clone.sync()
    assert "Leaked" not in remote.everything() and "Harmless" in remote.text("main")


def test_a_secret_in_any_outgoing_commit_is_never_pushed(team):
    remote, ana, _ = team
    for text in (f"Token {TOKEN}\n", "Token is in the vault\n"):
        ana.write("memories/token.md", text)
        ana.world.commit_all(ana.path)
    ana.write("memories/still.md", f"Token {TOKEN}\n")
    ana.world.commit_all(ana.path)
    assert "holds a secret" in " ".join(ana.sync().notices)
    assert TOKEN not in remote.everything() and "in the vault" in remote.everything()


def test_a_remote_that_refuses_the_memory_ref_says_so(world, team):
    remote, ana, _ = team
    world.protect(remote.path, "*")
    ana.store.add("Nowhere to go")
    with pytest.raises(KcpgitError, match=r"refused the memory ref refs/heads/kcpgit/memory \(protected ref\)"):
        ana.sync()


def test_an_old_branch_or_a_reset_is_no_deletion(team):
    remote, ana, ben = team
    ana.git("branch", "old")
    ana.store.add("Newer than the old branch")
    ana.sync()
    ana.git("switch", "-q", "old")
    ana.sync()
    assert ana.found("newer") == [("reviewed", "")]
    ana.git("switch", "-q", "main")
    ana.git("reset", "--hard", "HEAD~1")
    assert len(ana.sync().received) == 1
    ben.git("fetch")
    ben.git("reset", "origin/main")  # The index moves on; the files do not.
    ben.sync()
    assert "Newer than" in remote.text("main") and ben.git("status", "--porcelain") == ""


def test_no_remote_is_one_sentence(solo):
    done = solo.kcp("sync", check=False)
    assert done.returncode == 1 and "git remote add" in done.stderr and done.stderr.count("\n") == 1


def test_line_end_conversion_leaves_the_tree_clean(team):
    remote, ana, _ = team
    windows = remote.clone("windows", "--config=core.autocrlf=true")
    saved = ana.store.add("Line one\nLine two")
    ana.sync()
    windows.sync()
    assert b"\r\n" in (windows.path / saved.path).read_bytes() and windows.found("line") == [("reviewed", "")]
    windows.store.update(saved.id, "Line one\nLine three")
    windows.sync()
    assert windows.git("status", "--porcelain") == "" and "\r" not in remote.text("main")


def test_a_submodule_has_a_store_of_its_own(world, team):
    remote, _, _ = team
    outer = world.repository("outer")
    world.git(outer, "-c", "protocol.file.allow=always", "submodule", "add", remote.path, "inner")
    inner = Clone(world, outer / "inner")
    inner.store.add("Inside a submodule")
    inner.sync()
    assert "Inside a submodule" in remote.text("main")


def test_auto_sync_is_on_for_the_personal_store_and_off_in_a_code_repository(world, team, monkeypatch):
    remote, ana, _ = team
    started, start = [], subprocess.Popen

    def recorded(argv, **options):
        process = start(argv, **options)
        started.extend([process] if "--background" in argv else [])
        return process

    def sync_in_background():
        ana.store.sync_in_background()
        assert [os.waitpid(started.pop().pid, 0)[1] for _ in list(started)] in ([0], [0, 0])

    monkeypatch.setattr(subprocess, "Popen", recorded)
    world.git(world.root, "init", "-q", "--bare", "personal.git")
    Store.personal().add("Personal habit")
    world.git(Store.personal().root, "remote", "add", "origin", world.root / "personal.git")
    ana.store.add("Project fact")
    sync_in_background()
    assert "Personal habit" in Remote(world, world.root / "personal.git").everything()
    assert "Project fact" not in remote.everything()
    ana.store.configure("sync.auto", "on")
    sync_in_background()
    assert "Project fact" in remote.everything()
