"""Pushing as a forge and the user's own hooks would have it."""

import os

import pytest

from kcpgit import KcpgitError, Store
from kcpgit.sync import forges
from tests import tools
from tests.git.conftest import Remote, script
from tests.world import write

MEMORY_BRANCH = "refs/heads/kcpgit/memory"


def notices(report):
    return "\n".join(report.notices)


@pytest.mark.parametrize("folder", [".git/hooks", ".git/elsewhere"])
def test_a_branch_that_pre_push_refuses_goes_by_its_memory_ref(team, folder):
    remote, ana, _ = team
    if folder != ".git/hooks":
        ana.git("config", "core.hooksPath", folder)
    script(ana.path / folder / "pre-push", "echo 'No pushes to main'; exit 1")
    ana.store.add("A guess")
    report = ana.sync()
    assert report.sent_to == MEMORY_BRANCH and "pre-push hook stopped main (No pushes to main)" in notices(report)
    assert "A guess" not in remote.text("main")


def test_a_pre_push_hook_that_hangs_does_not_keep_the_memory_home(team):
    _, ana, _ = team
    script(ana.path / ".git/hooks/pre-push", "sleep 60")
    ana.store.configure("sync.timeout", 2, "local")
    ana.store.add("A fact")
    assert ana.sync().sent_to == MEMORY_BRANCH


def test_a_pre_push_hook_may_itself_sync(team):
    _, ana, _ = team
    script(ana.path / ".git/hooks/pre-push", "kcpgit sync && touch .git/ran")
    ana.store.add("A fact")
    assert ana.sync().sent_to == "refs/heads/main" and (ana.path / ".git/ran").exists()


def test_a_sync_in_pre_push_does_not_make_the_users_own_push_fail(team):
    remote, ana, _ = team
    script(ana.path / ".git/hooks/pre-push", "kcpgit sync")
    ana.store.add("A fact")
    ana.write("reviewer/MEMORY.md", "- Typed by hand\n")
    ana.git("push")
    assert "A fact" in remote.text("main") and "Typed by hand" in remote.text(MEMORY_BRANCH)


def test_a_background_sync_neither_runs_pre_push_nor_gets_round_it(world):
    world.git(world.root, "init", "-q", "--bare", "personal.git")
    store = Store.personal()
    store.add("First")
    world.git(store.root, "remote", "add", "origin", world.root / "personal.git")
    assert store.sync(background=True).sent_to == "refs/heads/main"
    script(world.root / "hooks/pre-push", f"touch {world.root}/ran")
    world.git(store.root, "config", "core.hooksPath", world.root / "hooks")
    store.add("Second")
    assert store.sync(background=True).sent_to == MEMORY_BRANCH and not (world.root / "ran").exists()


def test_a_bypassed_rule_is_shown_and_the_branch_counts_as_protected(team):
    remote, ana, _ = team
    warning = "Bypassed rule violations for refs/heads/main:\\n\\n- Changes must be made through a pull request.\\n"
    script(remote.path / "hooks/pre-receive", f"grep -q ' refs/heads/main$' && printf '{warning}'; exit 0")
    ana.store.add("First")
    assert "Changes must be made through a pull request" in notices(ana.sync())
    ana.store.add("Second")
    report = ana.sync()
    assert report.sent_to == MEMORY_BRANCH and "open a pull request" in notices(report)
    ana.git("config", "--unset", "branch.main.kcpgitProtected")
    ana.sync()
    assert "Second" in remote.text("main")


def test_memory_is_not_pushed_onto_a_branch_that_is_only_being_reviewed(team):
    remote, ana, ben = team
    ana.git("switch", "-qc", "base")
    ana.code("base.py")
    ana.git("push", "origin", "base")
    ben.git("config", "user.email", "ben@example.invalid")
    ben.git("fetch")
    ben.git("switch", "-qc", "stacked", "origin/base")
    ben.code()
    ben.git("push", "-u", "origin", "stacked")
    ana.git("fetch")
    ana.git("switch", "-q", "stacked")
    ana.store.add("Not ready")
    assert ana.sync().sent_to == "refs/kcpgit/branches/stacked" and "Not ready" not in remote.text("stacked")
    ana.code("help.py")
    ana.git("push")
    ana.store.add("We both work here")
    assert ana.sync().sent_to == "refs/heads/stacked"


@pytest.mark.parametrize("ref", ["main", "kcpgit/memory"])
def test_lfs_objects_go_along(world, team, monkeypatch, ref):
    remote, ana, _ = team
    world.env["PATH"] += f":{tools.require('recent-git/git-lfs').parent}"
    monkeypatch.setitem(os.environ, "PATH", world.env["PATH"])
    ana.git("remote", "set-url", "origin", f"file://{remote.path}")
    ana.git("lfs", "install", "--skip-repo")
    write(ana.path / ".gitattributes", "*.png filter=lfs -text\n")
    world.commit_all(ana.path)
    ana.git("push")
    (ana.path / ".git/hooks/pre-push").unlink(missing_ok=True)
    if ref != "main":
        ana.code()
    picture = "agent-memory/memories/plan.png"
    write(ana.path / picture, b"\x89PNG\0 a picture")
    ana.sync()
    assert (remote.clone("fresh", "-b", ref).path / picture).read_bytes() == (ana.path / picture).read_bytes()


@pytest.mark.parametrize(
    ("lines", "status", "reason"),
    [
        (
            ["Analyzing objects... (12/12) (8 ms)", "Storing packfile... done (115 ms)"],
            "TF401027: You need the Git 'CreateBranch' permission (Contribute).",
            "TF401027: You need the Git 'CreateBranch' permission (Contribute)",
        ),
        (
            ["error: GH013: Repository rule violations found.", "", "- PUSH PROTECTION", "  ———", "    - No secrets"],
            "push declined",
            "push declined; GH013: Repository rule violations found; PUSH PROTECTION; No secrets",
        ),
        (["\x1b[31mGitLab: Bad message\x1b[0m"], "pre-receive hook declined", "GitLab: Bad message"),
        ([], "pre-receive hook declined", "pre-receive hook declined"),
    ],
)
def test_a_refusal_gives_the_forges_own_reason(lines, status, reason):
    stderr = "".join(f"remote: {line}   \n" for line in lines) + "error: failed to push some refs\n"
    assert forges.reason_for_rejection(stderr, f"[remote rejected] ({status})") == reason


@pytest.mark.parametrize(
    ("url", "refusal", "advice"),
    [
        ("git@github.com:team/gitlab-tools.git", "", ": gh pr create --base main --head kcpgit/memory"),
        ("https://gitlab.example.com/team/app", "", "glab mr create --source-branch kcpgit/memory"),
        ("ssh://git@code.example.com:22/app", "GitLab: You are not allowed", "glab mr create"),
        ("https://team@dev.azure.com/team/app/_git/app", "", "az repos pr create"),
        ("https://me:secret@bitbucket.org/team/app.git", "", " https://bitbucket.org/team/app/pull-requests/new?"),
        ("git@codeberg.org:team/app.git", "", "https://codeberg.org/team/app/compare/main...kcpgit/memory"),
        ("/srv/app.git", "prohibited by Gerrit", "refs/for/main"),
    ],
)
def test_the_advice_fits_the_forge(url, refusal, advice):
    assert advice in forges.how_to_land(url, refusal, "kcpgit/memory", "main")


def test_http_403_is_a_refusal_with_the_servers_reason(team, http_remote):
    _, ana, _ = team
    ana.git("remote", "set-url", "origin", http_remote(lambda path, body: "receive-pack" in path and 403))
    ana.store.add("A fact")
    with pytest.raises(KcpgitError, match=r"refused the memory ref .*Not for you.*403"):
        ana.sync()
    ana.git("remote", "set-url", "origin", http_remote(lambda path, body: 403))
    with pytest.raises(KcpgitError, match=r"refused you \(Not for you"):
        ana.sync()


def test_a_refusal_over_ssh_is_no_network_failure(world, team):
    _, ana, _ = team
    denied = "echo 'ERROR: Permission to team/app.git denied to ana.' >&2; exit 1"
    ana.git("config", "remote.origin.receivepack", script(world.root / "receive", denied))
    ana.store.add("A fact")
    with pytest.raises(KcpgitError, match=r"refused the memory ref .*Permission to team/app.git denied to ana"):
        ana.sync()


def test_a_protected_branch_on_gitlab_gets_a_merge_request(team):
    remote, ana, _ = team
    reason = "GitLab: You are not allowed to push code to protected branches on this project"
    script(remote.path / "hooks/pre-receive", f"! grep -q ' refs/heads/main$' || {{ echo '{reason}.'; exit 1; }}")
    ana.store.add("A fact")
    detour, advice = ana.sync().notices
    assert f"origin refused main ({reason})." in detour and "glab mr create" in advice


def test_a_branch_that_gets_403_goes_by_its_memory_ref(team, http_remote):
    _, ana, _ = team
    ana.git("remote", "set-url", "origin", http_remote(lambda path, body: b" refs/heads/main\0" in body and 403))
    ana.store.add("A fact")
    report = ana.sync()
    assert report.sent_to == MEMORY_BRANCH and "origin refused main (RPC failed; HTTP 403" in notices(report)


def test_an_ordinary_branch_stands_in_for_a_refused_memory_ref_until_that_is_allowed(world, team):
    remote, ana, ben = team
    world.protect(remote.path, "refs/kcpgit/*")
    ana.git("switch", "-qc", "feature")
    for fact in ("Zebra one", "Zebra two"):
        ana.store.add(fact)
        report = ana.sync()
        assert report.sent_to == "refs/heads/kcpgit/branches/feature" and "(protected ref)" in notices(report)
    ben.sync()
    assert ben.found("zebra") == [("shared", "feature")] * 2
    world.protect(remote.path, "nothing")
    ana.sync()
    assert remote.refs() == ["refs/heads/main", "refs/kcpgit/branches/feature"]
    assert not ana.sync().withheld


def test_a_stand_in_goes_once_its_memory_has_landed(world, team):
    remote, ana, _ = team
    world.protect(remote.path, "refs/kcpgit/*")
    ana.git("switch", "-qc", "feature")
    ana.store.add("A fact")
    ana.sync()
    ana.git("push", "origin", "feature:main")
    ana.sync()
    assert remote.refs() == ["refs/heads/main"]


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_a_separate_push_url_gets_the_memory_and_the_fetch_url_gives_the_teams(world, team, branch):
    remote, ana, ben = team
    world.clone(remote.path, "fork.git", "--bare")
    fork = Remote(world, world.root / "fork.git")
    ana.git("remote", "set-url", "--push", "origin", fork.path)
    ana.git("switch", "-qC", branch)
    ana.store.add("Zebra one")
    ana.git("push", "-u", "origin", branch)
    ben.store.add("From the team")
    ben.sync()
    for fact in ("Zebra two", "Zebra three"):
        ana.store.add(fact)
        report = ana.sync()
        assert fact in fork.text(report.sent_to) and not report.withheld
    assert not ana.sync().sent and "Zebra" not in remote.everything()
    assert ana.found("team") == [("reviewed", "")]


def test_another_address_of_the_same_repository_is_no_separate_push_url(team):
    remote, ana, _ = team
    ana.git("remote", "set-url", "--push", "origin", f"file://{remote.path}/")
    ana.store.add("A fact")
    assert ana.sync().sent_to == "refs/heads/main"
    assert forges.repository_at("git@GitHub.com:a/b.git") == forges.repository_at("https://me@github.com/a/b")
