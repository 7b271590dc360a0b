"""Damaged local files, odd repositories and remotes: kcpgit carries on or says why not, and loses nothing."""

import errno
import os

import pytest

from kcpgit import KcpgitError, Store
from tests import tools
from tests.world import write


@pytest.mark.parametrize(
    "damage", [lambda data: b"\xff" * len(data), lambda data: data[:20]], ids=["overwritten", "cut"]
)
def test_damage_to_every_local_file_costs_no_memory_and_revives_none(team, damage):
    remote, ana, ben = team
    deleted = ana.store.add("The staging server is called walrus.")
    ana.sync()
    ben.sync()
    ana.store.delete(deleted.id)
    ana.sync()
    ben.store.add("Backups run at midnight.")
    ben.kcp("search", "walrus")
    for path in (ben.path / ".git/kcpgit").rglob("*"):
        if path.is_file():
            path.write_bytes(damage(path.read_bytes()))

    ben.kcp("sync")
    assert "midnight" in remote.text("main") and "walrus" not in remote.text("main")
    assert "midnight" in ben.kcp("search", "backups").stdout
    assert ben.kcp("restore", deleted.id).returncode == 0


def test_a_file_system_without_hard_links_commits_as_usual(solo, monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EPERM, "Operation not permitted")

    monkeypatch.setattr(os, "link", refuse)
    assert solo.store.add("Saved on a memory stick").commit
    assert solo.git("status", "--porcelain") == "" and not (solo.path / ".git/index.lock").exists()


def test_someone_elses_lock_on_the_branch_delays_the_commit_and_is_left_alone(solo):
    lock = write(solo.path / ".git/refs/heads/main.lock", "")
    saved = solo.store.add("Saved under a lock")
    assert not saved.commit and "lock" in " ".join(saved.notices) and lock.exists()
    lock.unlink()
    assert solo.store.commit().commit and solo.git("status", "--porcelain") == ""


def test_a_repository_inside_the_store_is_named_and_stops_no_other_commit(world, solo):
    world.git(solo.write("vendored/note.md", "Theirs\n").parent, "init", "-q")
    solo.write("notes/ours.md", "Ours\n")
    done = solo.kcp("commit", check=False)
    assert "vendored" in done.stdout + done.stderr
    assert solo.git("status", "--porcelain") == "?? agent-memory/vendored/"


def test_a_note_without_an_id_that_is_moved_and_edited_takes_a_teammates_edit_along(team):
    _, ana, ben = team
    steps = "".join(f"- Step {word} of the release is checked by its owner.\n" for word in "abcdefghijkl")
    ana.write("notes/release.md", f"# Release\n\n{steps}")
    ana.sync()
    ben.sync()
    ana.git("mv", "agent-memory/notes/release.md", "agent-memory/notes/shipping.md")
    ana.replace("notes/shipping.md", "# Release\n", "# Release\n\nOn Tuesdays.\n")
    ana.sync()
    ben.write("notes/release.md", f"# Release\n\n{steps}- Announce it.\n")
    ben.sync()
    assert not ben.has("notes/release.md")
    assert "On Tuesdays." in ben.read("notes/shipping.md") and "Announce it." in ben.read("notes/shipping.md")


def test_a_secret_in_a_commit_message_is_not_pushed(team):
    remote, ana, _ = team
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    ana.git("add", ana.write("notes/deploy.md", "Deploys need a token.\n"))
    ana.git("commit", "-qm", f"Note the token {token}")
    done = ana.kcp("sync", check=False)
    assert token not in remote.everything()
    assert "secret" in done.stdout + done.stderr


def test_sync_never_guesses_among_several_remotes(world, solo):
    for name in ("one", "two"):
        world.git(world.root, "init", "-q", "--bare", f"{name}.git")
        solo.git("remote", "add", name, world.root / f"{name}.git")
    solo.store.add("For one remote only")
    with pytest.raises(KcpgitError, match=r"sync\.remote"):
        solo.sync()
    solo.store.configure("sync.remote", "three")
    with pytest.raises(KcpgitError, match="three"):
        solo.sync()
    solo.store.configure("sync.remote", "two")
    solo.sync()
    assert world.git(world.root / "one.git", "for-each-ref") == ""
    assert "For one remote only" in world.git(world.root / "two.git", "log", "--all", "-p")


def test_status_shows_a_failed_background_sync_until_one_succeeds(world, team):
    remote, ana, _ = team
    ana.git("remote", "set-url", "origin", world.root / "gone.git")
    ana.kcp("sync", "--background", check=False)
    assert world.json(ana.path, "status")["sync_error"]
    ana.git("remote", "set-url", "origin", remote.path)
    ana.kcp("sync", "--background")
    assert world.json(ana.path, "status")["sync_error"] == ""


def test_without_git_a_command_says_so(world, project):
    without_git = {"PATH": world.env["PATH"].split(":")[0]}
    done = world.kcp(project, "sync", env=without_git, check=False, fresh=True)
    assert done.returncode == 1 and "install git" in done.stderr


def test_a_clone_with_its_refs_in_a_reftable_commits_syncs_and_sees_a_fetch(world, team, monkeypatch):
    remote, ana, _ = team
    world.env["PATH"] = f"{tools.require('recent-git')}:{world.env['PATH']}"
    monkeypatch.setenv("PATH", world.env["PATH"])
    carla = remote.clone("carla", "--ref-format=reftable")
    assert carla.store.add("Backups run at midnight.").commit
    assert carla.found("backups") == [("local", "")]
    carla.sync()
    assert carla.found("backups") == [("reviewed", "")]

    ana.store.add("Invoices are numbered by the ledger.")
    ana.sync()
    carla.git("fetch", "-q")
    assert len(Store.open(carla.path).search("invoices")) == 1
