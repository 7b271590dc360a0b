"""log, restore, search at a commit, worktrees, and memory beyond the checkout."""

import pytest

from kcpgit import KcpgitError
from tests.git.conftest import Clone


def test_log_and_restore_follow_a_memory_through_a_rename_and_a_deletion(solo):
    saved = solo.store.add("Version one", agent="reviewer")
    solo.store.update(saved.id, "Version two")
    (solo.path / saved.path).rename(solo.path / "agent-memory/memories/moved.md")
    solo.store.commit()
    solo.store.delete(saved.id)
    entries = solo.store.versions(saved.id[:5])
    assert [(entry.author, entry.agent) for entry in entries] == [("Dev", "")] * 3 + [("Dev", "reviewer")]
    assert "-Version one\n+Version two" in entries[2].diff
    assert "agent reviewer" in solo.kcp("log").stdout
    assert solo.store.restore(saved.id).content == "Version two"
    earlier = solo.store.restore(saved.id, at=saved.commit)
    assert (earlier.content, earlier.path) == ("Version one", "agent-memory/memories/moved.md")
    assert solo.store.count() == 1 and solo.git("status", "--porcelain") == ""


def test_deleting_takes_links_away_and_restoring_brings_them_back(solo):
    target = solo.store.add("The target")
    other = solo.store.add("Something that points at it", related=[target.id])
    solo.store.delete(target.id)
    assert solo.store.check() == []
    solo.store.restore(target.id)
    assert solo.store.get(other.id).related == [target.id]


def test_a_hand_written_memory_that_was_never_committed_survives_deletion(solo):
    solo.write("memories/draft.md", "---\nid: draft1\n---\nOnly on disk\n")
    solo.store.delete("draft1")
    assert solo.store.restore("draft1").content == "Only on disk"


def test_search_at_a_commit(world, solo):
    saved = solo.store.add("The port is 5433")
    solo.store.update(saved.id, "The port is 6000")
    assert [hit["gist"] for hit in world.json(solo.path, "search", "port", "--at", "HEAD~1")] == ["The port is 5433"]
    assert solo.store.at("HEAD~2").search("port") == []
    with pytest.raises(KcpgitError, match="no commit"):
        solo.store.at("--all")


@pytest.mark.parametrize("how", [["-b", "task"], ["--detach"]])
def test_a_memory_outlives_its_worktree_and_its_branch(world, solo, how):
    solo.git("worktree", "add", *how, world.root / "task")
    saved = Clone(world, world.root / "task").store.add("Learned in a worktree")
    assert not (solo.path / saved.path).exists()
    solo.git("worktree", "remove", "--force", world.root / "task")
    solo.git("branch", "-D", "task", check=False)
    solo.git("reflog", "expire", "--expire=now", "--all")
    solo.git("gc", "--prune=now")
    assert solo.store.restore(saved.id).content == "Learned in a worktree"


def test_trust_comes_from_git_and_never_from_the_file(team):
    _, ana, _ = team
    ana.write("memories/claim.md", "---\ntrust: reviewed\n---\nA claim\n")
    assert ana.found("claim") == [("local", "")]
    ana.code()
    ana.sync()
    assert ana.found("claim") == [("shared", "")]
    ana.git("push")
    assert ana.found("claim") == [("reviewed", "")]
    ana.replace("memories/claim.md", "A claim", "A changed claim")
    assert ana.found("claim") == [("local", "")]


def test_an_unmerged_branch_only_adds(team):
    _, ana, ben = team
    edited, deleted, replaced = (ana.store.add(text) for text in ("Port 5433", "Redis caches", "Deploy on Fridays"))
    ana.store.note("reviewer", "Landed bullet")
    ana.sync()
    ana.git("switch", "-qc", "feature")
    ana.store.update(edited.id, "Port 9999")
    ana.store.delete(deleted.id)
    new = ana.store.add("Never ship before weekends", supersedes=[replaced.id])
    ana.store.note("reviewer", "Unmerged pelican")
    ana.sync()
    ben.sync()
    assert {memory.content for memory in ben.store.recent() if not memory.unmerged} == {
        "Port 5433",
        "Redis caches",
        "Deploy on Fridays",
    }
    assert ben.found("9999") == [] and ben.found("weekends") == ben.found("pelican") == [("shared", "feature")]
    with pytest.raises(KcpgitError, match="kcpgit restore"):
        ben.store.update(new.id, "No")
    ben.store.restore(new.id)
    assert (ben.path / new.path).exists() and ben.found("weekends") == [("shared", "")]
    ben.store.delete(new.id)
    assert ben.found("weekends") == []


def test_a_feature_branch_sees_what_is_new_on_the_default_branch_without_taking_it_in(team):
    _, ana, ben = team
    saved = ana.store.add("Port 5433")
    ana.sync()
    ben.sync()
    ben.git("switch", "-qc", "feature")
    ana.store.update(saved.id, "Port 6000")
    ana.store.add("Brand new")
    ana.sync()
    ben.git("fetch")
    assert sorted((memory.content, memory.trust) for memory in ben.store.recent()) == [
        ("Brand new", "reviewed"),
        ("Port 6000", "reviewed"),
    ]
    assert not ben.sync().received
    ben.store.update(saved.id, "Port 7000")
    assert ben.store.get(saved.id).content == "Port 7000"


def test_old_branches_are_not_offered(team, monkeypatch):
    _, ana, ben = team
    ana.git("switch", "-qc", "abandoned")
    with monkeypatch.context() as patch:
        patch.setenv("GIT_AUTHOR_DATE", "2020-01-01T00:00:00Z")
        ana.store.add("Ancient idea")
    ana.git("push", "origin", "abandoned")
    ben.sync()
    assert ben.found("ancient") == []
