"""A sync carries each link, and no link holds up the rest."""

import os
import shutil
from pathlib import Path

import pytest

from kcpgit import Store, files
from kcpgit.operations import auto_sync, link_sync, sync
from tests.hosts.test_real_clients import eventually
from tests.world import write


def titles(world, project):
    return sorted(memory["title"] for memory in world.json(project, "recent"))


def test_two_machines_that_link_an_empty_remote_end_with_both_memories(world, api, ben, remote):
    theirs = ben.repository()
    ben.kcp(theirs, "link", "shared", remote, env={"GIT_AUTHOR_NAME": "Ben"})
    ben.kcp(theirs, "add", "--to", "shared", "Deploys happen on Tuesdays.")
    api.linked("platform").add("Staging resets every Monday.")
    assert "Link platform: Sent" in world.kcp(api.root, "sync").stdout
    ben.kcp(theirs, "sync")
    api.sync()
    both = ["Deploys happen on Tuesdays.", "Staging resets every Monday."]
    assert titles(world, api.root) == titles(ben, theirs) == both
    assert world.git(remote, "branch", "--format=%(refname:short)") == "main"
    assert api.status()["links"][0]["to_send"] == 0


def test_a_readme_that_changes_on_the_remote_does_not_part_the_clone_from_it(world, store, remote):
    by_hand = world.clone(remote, "by-hand")

    def publish_readme(text):
        write(by_hand / "README.md", text)
        world.commit_all(by_hand)
        world.git(by_hand, "push", "-q", "origin", "main")

    publish_readme("Our memory\n")
    world.git(remote, "symbolic-ref", "HEAD", "refs/heads/never-pushed")
    store.link("platform", remote)
    publish_readme("Our shared memory\n")
    saved = store.linked("platform").add("Staging resets every Monday.")
    store.sync()
    assert saved.path in world.git(remote, "ls-tree", "-r", "--name-only", "main")
    assert world.git(remote, "branch", "--format=%(refname:short)") == "main"


def test_an_unreachable_link_stops_nothing(world, remote):
    origin, [project] = world.team(1)
    world.kcp(project, "link", "platform", remote)
    world.kcp(project, "add", "--to", "platform", "Deploys happen on Tuesdays.")
    own = world.json(project, "add", "Staging resets every Monday.")
    shutil.rmtree(remote)
    assert "Link platform was not synced" in world.kcp(project, "sync").stderr
    assert own["path"] in world.git(origin, "ls-tree", "-r", "--name-only", "main")
    assert len(titles(world, project)) == 2
    assert "cannot be reached" in world.kcp(project, "status").stdout


def test_a_sync_fails_if_its_only_store_does(world, billing, remote):
    shutil.rmtree(remote)
    assert world.kcp(billing.root, "sync", check=False).returncode == 1
    assert world.kcp(billing.root, "status").stdout.count("cannot be reached") == 1


def test_a_silent_link_is_left_to_the_background(world, remote, monkeypatch):
    _, [project] = world.team(1)
    store = Store.open(project)
    store.link("platform", remote)
    world.git(store.linked("platform").root, "config", "remote.origin.uploadpack", "sleep 100; git-upload-pack")
    started = []
    monkeypatch.setattr(link_sync, "_SECONDS_FOR_LINKS", 0.1)
    monkeypatch.setattr(auto_sync, "start_job", started.append)
    store.add("Staging resets every Monday.")
    report = store.sync()
    assert report.sent and "background" in report.link_errors["platform"]
    assert [linked.link for linked in started] == ["platform"]

    monkeypatch.setattr(link_sync, "_SECONDS_FOR_LINKS", 600)
    linked = store.linked("platform")
    world.git(linked.root, "config", "--unset", "remote.origin.uploadpack")
    with files.locked(os.path.join(linked.checkout.state, "sync.lock")):  # As the job would hold it.
        assert "background" in store.sync().link_errors["platform"]
    assert len(started) == 1
    assert "background" in store.sync().link_errors["platform"]
    linked.sync(background=True)
    assert list(store.sync().links) == ["platform"]


def test_a_silent_link_is_waited_for_if_there_is_nothing_else(world, billing):
    linked = billing.linked("platform")
    world.git(linked.root, "config", "remote.origin.uploadpack", "sleep 100; git-upload-pack")
    billing.configure("sync.timeout", 1, "user")
    assert "no answer" in world.kcp(billing.root, "sync", check=False).stderr
    world.git(linked.root, "config", "--unset", "remote.origin.uploadpack")
    assert billing.sync().links["platform"].sent


def test_a_link_syncs_in_the_background_unless_that_is_off(world, billing, remote):
    saved = billing.add("Staging resets every Monday.")
    assert not auto_sync._syncs_by_itself(billing.linked("platform")._workspace)
    os.unlink(world.home / ".config/kcpgit/config.yaml")
    billing.sync_in_background()
    assert eventually(lambda: billing.links()[0]["last_sync"])
    assert saved.path in world.git(remote, "ls-tree", "-r", "--name-only", "main")


def test_a_sync_clones_a_link_that_is_missing(api):
    saved = api.linked("platform").add("Staging resets every Monday.")
    api.sync()
    shutil.rmtree(api.linked("platform").root)
    store = Store.open(api.root)
    assert store.search("staging") == [] and "not been cloned" in store.links()[0]["problem"]
    store.sync()
    assert store.get(saved.id).link == "platform"


def test_the_projects_review_holds_in_a_link(world, api, remote):
    api.sync()
    teammate = world.clone(remote, "teammate")
    world.git(teammate, "switch", "-qc", "idea")
    world.git(teammate, "config", "user.email", "ben@example.invalid")
    Store.open(teammate).add("Staging resets every Monday.")
    world.git(teammate, "push", "-q", "origin", "idea")
    api.sync()
    assert [(hit.link, hit.unmerged) for hit in api.search("staging")] == [("platform", "idea")]
    api.configure("sync.review", True, "local")
    assert api.search("staging") == [] and api.count() == 0


@pytest.mark.parametrize("shares", [True, False])
def test_digests_go_to_the_default_link_as_the_project_allows(world, api, billing, remote, shares):
    billing.configure("sync.sessions", shares, "local")
    digest = billing.save_digest("s1", "Moved token refresh into auth.py.")
    assert (digest.link, digest.project) == ("platform", "billing")
    billing.sync()
    api.linked("platform").sync()  # It shares the link's clone.
    assert (digest.id in world.git(remote, "log", "--all", "--name-only")) is shares


def test_a_project_that_cannot_be_synced_stops_no_link(world, api, remote):
    world.git(api.root, "remote", "add", "origin", world.root / "missing.git")
    saved = api.linked("platform").add("Staging resets every Monday.")
    assert world.kcp(api.root, "sync", check=False).returncode == 1
    assert saved.path in world.git(remote, "ls-tree", "-r", "--name-only", "main")


def test_a_sync_does_not_wait_for_a_links_background_sync(world, remote, monkeypatch):
    _, [project] = world.team(1)
    store = Store.open(project)
    store.link("platform", remote)
    monkeypatch.setattr(sync, "_SECONDS_FOR_A_BUSY_LINK", 0)
    with files.locked(os.path.join(store.linked("platform").checkout.state, "sync.lock")):
        assert "still at work" in store.sync().link_errors["platform"]


def test_two_machines_that_name_an_empty_remotes_branch_differently_end_on_one(world, api, ben, remote):
    write(ben.home / ".gitconfig", (ben.home / ".gitconfig").read_text().replace("main", "master"))
    theirs = ben.repository()
    ben.git(theirs, "config", "--global", "protocol.version", "0")  # The remote then does not name an unborn HEAD.
    ben.kcp(theirs, "link", "shared", remote)
    saved = ben.json(theirs, "add", "--to", "shared", "Deploys happen on Tuesdays.")
    api.sync()
    ben.kcp(theirs, "sync")
    assert saved["path"] in world.git(remote, "ls-tree", "-r", "--name-only", "main")


def test_a_link_follows_a_renamed_default_branch(world, api, remote):
    api.sync()
    api.sync()
    world.git(remote, "branch", "--move", "main", "trunk")
    saved = api.linked("platform").add("Staging resets every Monday.")
    api.sync()
    assert saved.path in world.git(remote, "ls-tree", "-r", "--name-only", "trunk")
    assert world.git(remote, "for-each-ref", "--format=%(refname)") == "refs/heads/trunk"


def test_nothing_is_exchanged_with_a_newer_format(world, api, remote):
    linked = api.linked("platform")
    rule = linked.add("Only CI deploys.", deny=["make deploy"])
    api.sync()
    upgraded = world.clone(remote, "upgraded")
    write(upgraded / "agent-memory/config.yaml", "format: 2\n")
    world.commit_all(upgraded)
    world.git(upgraded, "push", "-q")
    before = world.git(remote, "for-each-ref")
    saved = linked.add("Staging resets every Monday.")
    assert "upgrade kcpgit" in world.kcp(api.root, "sync", check=False).stderr
    assert world.git(remote, "for-each-ref") == before
    assert [kept.id for kept in api.rules()] == [rule.id] and "upgrade kcpgit" in api.links()[0]["problem"]

    world.git(upgraded, "revert", "HEAD")
    world.git(upgraded, "push", "-q")
    assert [item.id for item in api.sync().links["platform"].sent] == [saved.id]


def test_advice_for_a_protected_link_says_where_to_follow_it(world, api, remote):
    api.sync()
    world.protect(Path(remote))
    linked = api.linked("platform")
    linked.add("Staging resets every Monday.")
    assert f"in the link's clone, {linked.root}" in world.kcp(api.root, "sync").stderr


def test_advice_on_credentials_is_for_the_link(world, api):
    refuse = "echo 'Permission denied (publickey).' >&2; false"
    world.git(api.linked("platform").root, "config", "remote.origin.uploadpack", refuse)
    said = world.kcp(api.root, "sync", check=False).stderr
    assert "`kcpgit link platform URL`" in said and "git fetch" not in said
