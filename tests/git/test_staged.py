"""`commit: staged`: memory rides in the user's commits, and kcpgit makes none on the branch."""

import pytest

from kcpgit import Store

PAGE = "reviewer/MEMORY.md"


@pytest.fixture
def staging(team):
    """The team, of which Ana stages."""
    _, ana, _ = team
    ana.store.configure("commit", "staged", "local")
    return team


def contents(clone, **filters):
    return sorted(memory.content for memory in clone.store.recent(None, **filters))


def test_a_write_and_a_hand_edit_ride_in_the_users_next_commit(solo):
    solo.store.configure("commit", "staged")
    head = solo.git("rev-parse", "HEAD")
    saved = solo.store.add("Port is 5433")
    solo.write(PAGE, "- Check migrations\n")
    assert (saved.commit, saved.notices, solo.store.commit(automatic=True).commit) == ("", [], "")
    assert solo.git("rev-parse", "HEAD") == head
    assert "rides in your next commit" in solo.kcp("status").stdout

    solo.code()
    assert solo.git("show", "--name-only", "--format=").split() == [saved.path, f"agent-memory/{PAGE}", "feature.py"]
    assert solo.git("status", "--porcelain") == ""


def test_a_staged_write_survives_a_hard_reset(solo):
    solo.store.configure("commit", "staged")
    solo.store.add("Port is 5433")
    solo.git("reset", "--hard")
    [lost] = solo.store.status()["lost"]
    solo.store.restore(lost["version"])
    assert contents(solo) == ["Port is 5433"]


def test_the_personal_store_is_still_committed(solo):
    solo.store.configure("commit", "staged", "user")
    assert Store.personal().add("I prefer tabs").commit


@pytest.mark.parametrize("branch", ["main", "feature"])
def test_sync_shares_each_change_by_the_memory_ref_and_moves_no_branch(staging, branch):
    remote, ana, ben = staging
    ana.git("switch", "-C", branch)
    ben.store.add("From Ben")
    ben.sync()
    head, main = ana.git("rev-parse", "HEAD"), remote.git("rev-parse", "main")

    def what_ben_reads():
        assert ana.sync().conflicts == [] and ana.store.status()["to_send"] == 0
        assert (ana.git("rev-parse", "HEAD"), remote.git("rev-parse", "main")) == (head, main)
        ben.store.sync(dry_run=True)
        assert contents(ben) == contents(ana)
        return contents(ben)

    port = ana.store.add("Port is 5432")
    assert what_ben_reads() == ["From Ben", "Port is 5432"]
    ana.store.update(port.id, "Port is 5433")
    assert what_ben_reads() == ["From Ben", "Port is 5433"]
    ana.store.update(port.id, "Port is 5434")
    ana.store.delete(port.id)
    assert what_ben_reads() == ["From Ben"]
    assert len(remote.refs()) <= 2


def test_a_shared_bullet_can_be_reworded_and_a_stashed_one_is_not_taken_for_deleted(staging):
    remote, ana, _ = staging
    ana.kcp("agent", "note", "reviewer", "Check migrations")
    ana.kcp("agent", "note", "reviewer", "Reject floats")
    ana.sync()
    ana.store.update(ana.store.search("floats")[0].id, "Money is Decimal")
    ana.sync()
    ana.git("stash")
    ana.kcp("agent", "note", "reviewer", "Keep exports stable")
    ana.sync()
    page = remote.git("show", f"kcpgit/memory:agent-memory/{PAGE}")
    assert [text in page for text in ("migrations", "floats", "Decimal", "exports")] == [True, False, True, True]


def test_what_was_shared_and_then_corrected_in_the_users_commit_does_not_conflict(staging):
    _, ana, ben = staging
    port = ana.store.add("Port is 5432")
    ana.sync()
    ana.store.update(port.id, "Port is 5433")
    ana.code()
    ana.git("push")
    assert ana.sync().conflicts == []
    ben.git("pull")
    assert ben.sync().conflicts == [] and contents(ben) == ["Port is 5433"]


def note_twice_and_commit(clone):
    """Deleting the second bullet then gives a version that git has."""
    for text in ("Check migrations", "Reject floats"):
        clone.kcp("agent", "note", "reviewer", text)
        clone.git("commit", "-m", text)
    return clone.store.search("floats")[0].id


def test_a_staged_deletion_is_not_taken_for_an_old_checkout(solo):
    solo.store.configure("commit", "staged")
    port = solo.store.add("Port is 5433")
    floats = note_twice_and_commit(solo)
    solo.store.delete(port.id)
    solo.store.delete(floats)
    solo.git("stash")
    solo.git("stash", "pop")
    assert solo.store.commit(automatic=True).held_back == []
    solo.kcp("agent", "note", "reviewer", "Keep exports stable")
    assert "floats" not in solo.read(PAGE) and solo.git("diff", "--name-only") == ""


def test_undoing_the_users_commit_keeps_the_deletion_in_it(solo):
    solo.store.configure("commit", "staged")
    floats = note_twice_and_commit(solo)
    solo.kcp("agent", "note", "reviewer", "Keep exports stable")
    solo.store.delete(floats)
    solo.code()
    solo.store.add("Port is 5433")
    solo.git("reset", "HEAD~1")
    solo.store.commit(automatic=True)
    assert "floats" not in solo.read(PAGE)


def test_deleting_what_was_only_fetched_holds_when_a_pull_brings_it(staging):
    _, ana, ben = staging
    port = ben.store.add("Port is 5432")
    ben.kcp("agent", "note", "reviewer", "Reject floats")
    ben.sync()
    ana.sync()
    ana.store.delete(port.id)
    ana.store.delete(ana.store.search("floats")[0].id)
    ana.git("pull", "--autostash")
    ana.kcp("agent", "note", "reviewer", "Log in JSON")
    assert ana.store.search("port floats") == []
    assert len(ana.sync().revived) == 2
    assert not (ana.path / port.path).exists() and "floats" not in ana.read(PAGE)
    assert "JSON" in ana.read(PAGE) and ana.git("diff", "--name-only") == ""


def test_a_staged_memory_that_a_teammate_deleted_stays_deleted(staging):
    _, ana, ben = staging
    port = ana.store.add("Port is 5432")
    ana.sync()
    ben.store.sync(dry_run=True)
    ben.store.delete(port.id)
    ben.sync()
    ana.sync()
    assert contents(ana) == []
    ana.code()
    ana.git("pull", "--rebase")
    assert ana.sync().revived == [port.path]
    assert ana.git("status", "--porcelain").split() == ["D", port.path]
    ana.store.restore(port.id)
    ana.sync()
    assert contents(ana) == ["Port is 5432"]


def test_a_shared_bullet_is_found_once(staging):
    _, ana, _ = staging
    note_twice_and_commit(ana)
    ana.kcp("agent", "note", "reviewer", "Keep exports stable")
    ana.sync()
    ana.kcp("agent", "note", "reviewer", "Log in JSON")
    assert len(ana.store.search("exports")) == 1


@pytest.mark.parametrize("by_hand", [False, True])
def test_going_back_to_an_earlier_wording_is_shared_whole(staging, by_hand):
    remote, ana, _ = staging
    port = ana.store.add("Port is 5432")
    ana.git("commit", "-m", "Note the port")
    ana.store.update(port.id, "Port is 5433")
    ana.git("commit", "-m", "Correct it")
    ana.git("push")
    if by_hand:
        ana.replace(port.path.removeprefix("agent-memory/"), "Port is 5433", "Port is 5432")
        ana.git("add", "-A")
    else:
        ana.store.restore(port.id, at="HEAD~1")
    assert ana.sync().revived == [] and ana.sync().sent == []
    assert "Port is 5432" in remote.git("show", f"kcpgit/memory:{port.path}")
    ana.code()
    assert ana.sync().revived == [] and contents(ana) == ["Port is 5432"]


def test_an_old_checkout_is_not_shared_though_git_staged_it(staging):
    _, ana, _ = staging
    note_twice_and_commit(ana)
    ana.git("push")
    ana.git("checkout", "HEAD~1", "--", ".")
    assert ana.sync().sent == []


def test_what_is_merged_on_the_memory_ref_is_announced_once(staging):
    remote, ana, ben = staging
    port, host = ben.store.add("Port is 5432"), ben.store.add("Host is db1")
    ben.sync()
    ana.git("pull")
    ben.store.update(port.id, "Port is 5433")
    ben.store.update(host.id, "Host is db2")
    ben.sync()
    ana.store.update(port.id, "Port is 5434")
    ana.store.delete(host.id)
    report = ana.sync()
    assert (report.conflicts, report.undeleted) == ([port.path], [host.path])
    assert f"Both versions of {port.path} are on kcpgit/memory" in " ".join(report.notices)
    assert all(text in remote.text("kcpgit/memory") for text in ("5433", "5434", "db2"))
    ana.store.add("Log in JSON")
    report = ana.sync()
    assert (report.conflicts, report.undeleted) == ([], [])


def test_a_shared_file_that_is_renamed_before_any_commit_stays_one_file(staging):
    _, ana, ben = staging
    port = ana.store.add("Port is 5432")
    ana.sync()
    ana.git("mv", port.path, "agent-memory/memories/ports.md")
    ana.sync()
    ben.sync()
    assert [path.name for path in (ben.path / "agent-memory/memories").rglob("*.md")] == ["ports.md"]


def test_a_shared_bullet_is_found_once_after_its_heading_is_reworded(staging):
    _, ana, _ = staging
    note_twice_and_commit(ana)
    ana.kcp("agent", "note", "reviewer", "Keep exports stable")
    ana.sync()
    ana.replace(PAGE, "Discovered patterns", "Habits")
    assert len(ana.store.search("exports")) == 1


def test_a_file_can_be_deleted_by_hand_after_a_stash_unstaged_it(solo):
    port = solo.store.add("Port is 5432")
    solo.store.configure("commit", "staged", "local")
    solo.store.update(port.id, "Port is 5433")
    solo.git("stash")
    solo.git("stash", "pop")
    (solo.path / port.path).unlink()
    assert solo.store.commit(automatic=True).held_back == []
    assert solo.git("ls-files", port.path) == ""


@pytest.mark.parametrize("is_restored", [False, True])
def test_a_deletion_that_was_sent_outlives_a_discard_until_it_is_restored(staging, is_restored):
    _, ana, ben = staging
    port = ben.store.add("Port is 5432")
    ben.sync()
    ana.git("pull")
    ana.store.delete(port.id)
    ana.sync()
    ana.git("reset", "--hard")
    if is_restored:
        ana.store.delete(port.id)
        ana.store.restore(port.id)
    ana.sync()
    ben.sync()
    assert contents(ben) == ["Port is 5432"] * is_restored


def test_a_restore_undoes_a_shared_deletion_though_no_commit_changes_the_file(staging):
    _, ana, ben = staging
    port = ben.store.add("Port is 5432")
    ben.sync()
    ana.git("pull")
    ana.store.delete(port.id)
    ana.sync()
    ben.sync()
    ana.store.restore(port.id)
    ana.code()
    ana.sync()
    ben.sync()
    assert contents(ben) == ["Port is 5432"]


def test_two_renames_that_a_pull_kept_are_joined(staging):
    _, ana, ben = staging
    port = ben.store.add("Port is 5432")
    ben.sync()
    ana.git("pull")
    for clone, name in [(ana, "anas"), (ben, "bens")]:
        clone.git("mv", port.path, f"agent-memory/memories/{name}.md")
        clone.git("commit", "-m", "Rename")
    ben.sync()
    ana.git("pull", "--no-rebase", check=False)
    ana.git("commit", "-am", "Keep both")
    assert ana.has("memories/anas.md") and ana.has("memories/bens.md")
    ana.sync()
    assert ana.has("memories/anas.md") != ana.has("memories/bens.md")


def test_a_staged_deletion_that_is_rebased_past_a_restore_does_not_undo_it(staging):
    _, ana, ben = staging
    ben.store.note("reviewer", "Pelicans review")
    [bullet] = ben.store.search("pelicans")
    ben.sync()
    ana.git("pull")
    ana.store.delete(bullet.id)
    ana.store.note("reviewer", "Her own note", "bugs")
    ana.code()
    ben.store.delete(bullet.id)
    ben.store.restore(bullet.id)
    ben.sync()
    ana.git("pull", "--rebase")
    ben.store.note("reviewer", "A later note")
    ben.sync()
    ana.sync()
    assert ana.found("pelicans") == [("reviewed", "")]
    ben.sync()
    assert "Pelicans" in ben.read(PAGE)


def test_a_correction_replaces_what_was_shared_though_it_is_committed_before_the_next_sync(staging):
    _, ana, ben = staging
    saved = ana.store.add("The database\n\nIts port is 5433", title="Database")
    ana.sync()
    ana.replace(saved.path.removeprefix("agent-memory/"), "5433", "6000")
    ana.git("commit", "-am", "Move the port")
    assert ana.sync().conflicts == []
    ben.sync()
    assert contents(ben) == ["The database\n\nIts port is 6000"]
