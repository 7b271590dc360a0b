"""Whatever was acknowledged or typed can be listed and restored."""

import pytest

from tests.git.conftest import Clone

PAGE = "reviewer/MEMORY.md"
PRIVATE = "---\nid: vpn\n---\nUse the VPN.\n<private>The profile is in the okapi safe.</private>\n"


def lost_version(clone, word):
    [version] = [lost["version"] for lost in clone.world.json(clone.path, "log", "--lost") if word in lost["text"]]
    return version


@pytest.fixture
def rebasing(solo):
    solo.write(PAGE, "- first\n")
    solo.store.commit()
    solo.git("switch", "-qc", "feature")
    solo.code("app.py", "feature\n")
    solo.git("switch", "-q", "main")
    solo.code("app.py", "main\n")
    solo.store.note("reviewer", "from main")
    solo.git("switch", "-q", "feature")
    solo.git("rebase", "main", check=False)
    return solo


@pytest.mark.parametrize("ending", ["--continue", "--abort"])
def test_notes_during_a_rebase_do_not_block_it_and_outlast_it(rebasing, ending):
    for text in ("Keep both sides", "Then run the tests"):
        assert "rebase" in rebasing.store.note("reviewer", text).notices[0]
    assert rebasing.found("sides") == rebasing.found("tests") == [("local", "")]
    assert rebasing.store.status()["postponed"] == [f"agent-memory/{PAGE}"]
    rebasing.git("checkout", "--theirs", "app.py")
    rebasing.git("add", "app.py")
    rebasing.git("rebase", ending)
    assert "sides" not in rebasing.git("log", "-p")
    assert rebasing.store.commit(automatic=True).commit
    page = rebasing.read(PAGE)
    assert "sides" in page and "tests" in page and ("from main" in page) == (ending == "--continue")
    assert rebasing.git("status", "--porcelain") == "" and rebasing.store.status()["lost"] == []


def test_a_note_does_not_block_a_rebase_that_has_yet_to_bring_its_page(solo):
    solo.code("app.py", "base\n")
    solo.git("switch", "-qc", "feature")
    solo.code("app.py", "feature\n")
    solo.store.note("reviewer", "From the branch")
    solo.git("switch", "-q", "main")
    solo.code("app.py", "main\n")
    solo.git("rebase", "main", "feature", check=False)
    for text in ("Keep both sides", "Then run the tests"):
        solo.store.note("reviewer", text)
    assert solo.found("sides") and "tests" in solo.store.agent_page("reviewer")
    solo.git("rebase", "--skip")
    assert solo.store.commit(automatic=True).commit
    page = solo.read(PAGE)
    assert [page.count(words) for words in ("branch", "sides", "tests", "# reviewer", "patterns")] == [1] * 5


def test_writes_do_not_block_a_bisect_at_a_commit_older_than_the_store(solo):
    solo.store.note("reviewer", "From main")
    solo.git("bisect", "start")
    solo.git("checkout", "-q", solo.git("rev-list", "--max-parents=0", "HEAD"))
    solo.kcp("add", "The bug is older than the store")
    solo.kcp("agent", "note", "reviewer", "Bisect first")
    solo.git("bisect", "reset")
    assert solo.store.commit(automatic=True).commit and solo.git("status", "--porcelain") == ""
    assert solo.found("bug") and "From main" in solo.read(PAGE) and "Bisect first" in solo.read(PAGE)


def test_a_deletion_during_a_rebase_hides_the_bullet_at_once(rebasing):
    rebasing.store.delete(rebasing.store.search("first")[0].id)
    assert rebasing.found("first") == []
    rebasing.git("rebase", "--abort")
    rebasing.store.commit()
    assert "first" not in rebasing.read(PAGE)


@pytest.mark.parametrize("how", [["-b", "task"], ["--detach"]])
def test_what_a_removed_worktree_saved_is_listed_and_restored(world, solo, how):
    solo.store.note("reviewer", "Old bullet")
    solo.git("worktree", "add", *how, world.root / "task")
    task = Clone(world, world.root / "task")
    task.store.add("Orphan fact")
    task.store.note("reviewer", "Orphan bullet")
    task.store.note("tester", "Orphan page")
    assert solo.store.lost() == []
    solo.git("worktree", "remove", "--force", task.path)
    solo.git("branch", "-D", "task", check=False)
    assert solo.kcp("status").stdout.count("Orphan") == 3

    solo.store.note("reviewer", "Later bullet")
    solo.kcp("restore", lost_version(solo, "Orphan bullet"))
    solo.kcp("restore", lost_version(solo, "Orphan fact"))
    solo.kcp("restore", "tester")
    assert len(solo.found("orphan")) == 3 and len(solo.found("bullet")) == 3
    assert "is on a branch" in solo.kcp("log", "--lost").stdout


@pytest.mark.parametrize("replace", ["update", "restore", "delete"])
def test_a_hand_edit_that_a_command_replaced_is_listed_and_restored(solo, replace):
    saved = solo.store.add("Committed text")
    file = solo.path / saved.path
    file.write_text(file.read_text().replace("Committed", "Typed"))
    solo.kcp(replace, saved.id, *(["--content", "Other text"] if replace == "update" else []))
    assert solo.found("typed") == []
    solo.kcp("restore", lost_version(solo, "Typed"))
    assert solo.store.get(saved.id).content == "Typed text"


def test_a_file_that_cannot_enter_git_is_kept_outside_it_before_it_is_deleted(solo):
    solo.write("memories/vpn.md", PRIVATE)
    solo.store.delete("vpn")
    assert "okapi" not in solo.kcp("log", "--lost").stdout + solo.kcp("status").stdout
    solo.store.restore("vpn")
    assert solo.read("memories/vpn.md") == PRIVATE
    assert "okapi" not in solo.git("cat-file", "--batch-all-objects", "--batch")


def test_a_page_keeps_its_private_lines_while_notes_go_both_ways(team):
    remote, ana, ben = team
    ana.write(PAGE, "- old\n- <private>the okapi safe</private>\n")
    ana.store.note("reviewer", "from ana")
    ana.sync()
    ben.sync()
    ben.store.note("reviewer", "from ben")
    ben.sync()
    ana.sync()
    assert all(words in ana.read(PAGE) for words in ("okapi", "from ana", "from ben"))
    assert "okapi" not in remote.everything() + ana.git("cat-file", "--batch-all-objects", "--batch")


def test_what_was_deleted_or_rewritten_on_a_squashed_branch_is_not_called_lost(solo):
    solo.git("switch", "-qc", "feature")
    solo.store.delete(solo.store.add("A wrong guess").id)
    solo.store.update(solo.store.add("A first draft").id, "The final text")
    solo.git("switch", "-q", "main")
    solo.git("merge", "--squash", "feature")
    solo.git("commit", "-qm", "Feature (#1)")
    solo.git("branch", "-D", "feature")
    assert solo.store.status()["lost"] == [] and len(solo.store.lost()) == 2
