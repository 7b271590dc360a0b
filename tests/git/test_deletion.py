"""A deletion holds wherever the memory travels, and what someone brings back on purpose stays."""

import pytest

from kcpgit.errors import NotFoundError

PAGE = "reviewer/MEMORY.md"


def squash_on_forge(remote, branch, subject="Feature (#1)"):
    """As a forge does: without kcpgit, and without the branch's messages."""
    forge = remote.clone(f"forge{len(remote.git('rev-list', '--all').split())}")
    forge.git("merge", "--squash", f"origin/{branch}")
    forge.git("commit", "-qm", subject)
    forge.git("push", "origin", "main", f":{branch}")


def deleted_with_plain_git(clone, text):
    """Save a memory and push its deletion, which leaves no record."""
    saved = clone.store.add(text)
    (clone.path / saved.path).unlink()
    clone.world.commit_all(clone.path)
    clone.git("push")
    return saved


def bullet_id(clone, word):
    [bullet] = [memory for memory in clone.store.search(word) if word in memory.content]
    return bullet.id


def decision(clone, command):
    return clone.world.json(clone.path, "guard", command, check=False)["decision"]


def words_shown(clone):
    return " ".join(memory.content for memory in clone.store.recent(None) + clone.store.page_items("reviewer"))


def test_a_record_names_no_text_and_no_report_lists_it(solo):
    saved = solo.store.add("Walruses guard the staging server")
    solo.store.note("reviewer", "Pelicans review the code")
    solo.store.delete(saved.id)
    solo.store.delete(bullet_id(solo, "Pelicans"))
    assert len(solo.git("ls-files", "agent-memory/.deleted").split()) == 2
    assert solo.git("grep", "-ilE", "walrus|pelican", check=False) == "" and "walrus" not in solo.git("ls-files")
    assert ".deleted" not in solo.kcp("log").stdout + solo.kcp("review", "HEAD~2").stdout
    assert solo.store.check() == [] and solo.git("status", "--porcelain") == ""


def test_an_ordinary_edit_leaves_no_record(team):
    _, ana, _ = team
    saved = ana.store.add("Port is 5433")
    ana.store.update(saved.id, "Port is 6000")
    ana.sync()
    ana.store.update(saved.id, "Port is 7000")
    assert not ana.has(".deleted")


@pytest.mark.parametrize("what", ["memory", "bullet", "paragraph"])
def test_what_a_squashed_branch_deleted_does_not_return_with_the_commit_that_added_it(team, what):
    remote, ana, _ = team
    ana.store.note("reviewer", "Kept bullet")
    ana.sync()
    if what == "bullet":
        ana.store.note("reviewer", "WRONG guess")
    else:
        saved = ana.store.add("Kept paragraph\n\nWRONG guess", title="A title")
    ana.git("switch", "-qc", "feature")
    ana.code()
    if what == "paragraph":
        ana.store.update(saved.id, "Kept paragraph")
    else:
        ana.store.delete(bullet_id(ana, "WRONG"))
    ana.git("push", "-u", "origin", "feature")
    squash_on_forge(remote, "feature")
    ana.git("switch", "-q", "main")
    ana.git("pull", "--rebase")
    assert what == "paragraph" or "WRONG" not in words_shown(ana)
    ana.sync()
    assert "WRONG" not in remote.text("main") and "Kept bullet" in remote.text("main")


def test_a_leftover_memory_ref_does_not_serve_what_its_branch_deleted(team):
    remote, ana, ben = team
    ana.git("switch", "-qc", "feature")
    ana.code()
    saved = ana.store.add("WRONG: disable TLS verification")
    ana.store.note("reviewer", "WRONG bullet")
    ana.sync()
    ben.sync()
    assert len(ben.found("wrong")) == 2
    ana.store.delete(saved.id)
    ana.store.delete(bullet_id(ana, "WRONG bullet"))
    ana.git("push", "-u", "origin", "feature")
    ben.git("fetch")
    assert ben.found("wrong") == []
    squash_on_forge(remote, "feature")
    ben.sync()
    assert ben.found("wrong") == [] and remote.refs() == ["refs/heads/main"]


@pytest.mark.parametrize("by", ["kcpgit", "plain git"])
def test_a_deletion_on_the_default_branch_holds_on_an_older_branch(team, by):
    _, ana, ben = team
    rule = ana.store.add("The cassettes are unused", deny=["make tapes"])
    for text in ("Tabulators are wrong", "Cents are integers"):
        ana.store.note("reviewer", text)
    ana.sync()
    ben.sync()
    ben.git("switch", "-qc", "feature")
    ben.store.note("reviewer", "Own bullet")
    assert decision(ben, "make tapes") == "deny"
    (ana.path / rule.path).unlink()
    ana.replace(PAGE, "- Tabulators are wrong\n", "")
    ana.store.commit() if by == "kcpgit" else ana.world.commit_all(ana.path)
    ana.git("push")
    ben.git("fetch")
    shown = words_shown(ben) + ben.kcp("context", "--agent", "reviewer").stdout
    assert "cassettes" not in shown and "Tabulators" not in shown and "Cents" in shown and "Own" in shown
    assert ben.store.count() == 0 and decision(ben, "make tapes") == "allow"
    with pytest.raises(NotFoundError):
        ben.store.get(rule.id)
    ben.store.restore(rule.id)
    assert ben.store.get(rule.id).path == rule.path


def test_without_a_remote_a_deletion_on_the_local_default_branch_holds_too(solo):
    saved = solo.store.add("The cassettes are unused")
    solo.git("branch", "older")
    solo.store.delete(saved.id)
    solo.git("switch", "-q", "older")
    assert solo.found("cassettes") == []


def test_an_edit_on_an_older_branch_is_not_hidden_by_the_default_branchs_deletion(team):
    _, ana, ben = team
    saved = ana.store.add("Port is 5433")
    ana.sync()
    ben.sync()
    ben.git("switch", "-qc", "feature")
    ben.store.update(saved.id, "Port is 6000")
    ana.store.delete(saved.id)
    ana.sync()
    ben.git("fetch")
    assert ben.store.get(saved.id).content == "Port is 6000"


def test_an_edit_that_beat_a_later_deletion_is_found_by_everyone(team, monkeypatch):
    _, ana, ben = team
    saved = ana.store.add("Port is 5433")
    ana.sync()
    ben.sync()
    ben.store.update(saved.id, "Port is 6000")
    ben.sync()
    monkeypatch.setenv("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z")
    ana.store.delete(saved.id)
    moved = ana.sync().sent + ben.sync().received
    assert [clone.store.get(saved.id).content for clone in (ana, ben)] == ["Port is 6000"] * 2
    assert [item.action for item in moved] == ["changed"] * 2


@pytest.fixture
def spike(team):
    """A branch that shared a memory and a bullet, and was then abandoned."""
    _, ana, ben = team
    ana.store.new_agent("reviewer")
    ana.sync()
    ana.git("switch", "-qc", "spike")
    saved = ana.store.add("Write all queries with SQLAlchemy")
    ana.store.note("reviewer", "Prefer SQLAlchemy sessions")
    ana.sync()
    ana.git("switch", "-q", "main")
    ana.git("branch", "-qD", "spike")
    ben.sync()
    return saved


def test_anyone_can_delete_an_abandoned_branchs_memory_and_restore_it(team, spike):
    remote, ana, ben = team
    for memory in ben.store.search("sqlalchemy"):
        ben.store.delete(memory.id)
    assert ben.found("sqlalchemy") == []
    assert [item.action for item in ben.sync().sent] == ["deleted", "deleted"]
    ana.sync()
    assert ana.found("sqlalchemy") == [] and remote.refs() == ["refs/heads/main"]
    ana.store.restore(spike.id)
    ana.sync()
    ben.sync()
    assert ben.found("sqlalchemy") == [("reviewed", "")]


def test_superseding_an_abandoned_branchs_memory_passes_check_in_a_fresh_clone(team, spike):
    remote, _, ben = team
    ben.store.add("That spike was abandoned", supersedes=[spike.id])
    ben.sync()
    assert spike.id not in [memory.id for memory in ben.store.search("sqlalchemy")]
    assert remote.clone("ci").store.check() == []


def test_a_memory_that_only_the_default_branch_has_is_deleted_there_once_the_branch_lands(team):
    remote, ana, ben = team
    ben.git("switch", "-qc", "feature")
    saved = ana.store.add("A newer fact")
    ana.sync()
    ben.git("fetch")
    ben.store.delete(saved.id)
    ben.git("push", "-u", "origin", "feature")
    ana.sync()
    assert ben.found("newer") == [] and ana.found("newer") == [("reviewed", "")]
    squash_on_forge(remote, "feature")
    ana.git("pull")
    assert ana.found("newer") == []
    ana.sync()
    assert "newer" not in remote.text("main")


@pytest.mark.parametrize("name", ["spike", "spike/two", "Spike"])
def test_a_new_branch_shares_its_own_memory_and_inherits_none_from_a_namesake(team, spike, name):
    remote, ana, ben = team
    ben.git("switch", "-qc", name)
    ben.code()
    ben.git("push", "-u", "origin", name)
    ben.code("unpushed.py")
    for text in ("First fact", "Second fact"):
        ben.store.add(text)
        assert not ben.sync().received
    assert "SQLAlchemy" not in ben.git("grep", "") and len(remote.refs()) == 4
    ana.sync()
    assert ana.found("fact") == [("shared", name)] * 2


@pytest.mark.parametrize("back_out", [["revert", "--no-edit", "HEAD"], ["revert", "--no-commit", "HEAD"]])
def test_work_that_was_backed_out_keeps_its_memory_when_it_lands_again(team, back_out):
    remote, ana, _ = team
    ana.git("switch", "-qc", "feature")
    ana.code()
    ana.store.add("The feature needs FOO=1")
    ana.git("switch", "-q", "main")
    ana.git("merge", "--squash", "feature")
    ana.git("commit", "-qm", "Feature (#1)")
    landed = ana.git("rev-parse", "HEAD")
    ana.git(*back_out)
    ana.git("commit", "-qm", "Back it out", check=False)
    ana.git("cherry-pick", landed)
    ana.git("push")
    assert not ana.sync().revived and "FOO=1" in remote.text("main")


def test_a_reverted_memory_commit_can_be_picked_again(team):
    remote, ana, _ = team
    saved = ana.store.add("Needs FOO=1")
    ana.git("revert", "--no-edit", "HEAD")
    ana.git("cherry-pick", saved.commit)
    ana.sync()
    assert "FOO=1" in remote.text("main")


@pytest.mark.parametrize(
    ("subject", "addition"),
    [("Note the deploy", "- Run the tests\n"), ("Document deploys (#7)", "\n## Deploys\n- Tag it\n- Run the tests\n")],
)
def test_what_a_teammate_adds_with_plain_git_stays_though_the_line_was_deleted_before(team, subject, addition):
    remote, ana, ben = team
    ana.write(PAGE, "## Habits\n- Be brief\n- Run the tests\n")
    ana.sync()
    ana.store.delete(bullet_id(ana, "tests"))
    ana.sync()
    ben.git("pull")
    ben.write(PAGE, ben.read(PAGE) + addition)
    ben.world.commit_all(ben.path, subject)
    ben.git("push")
    ana.git("pull")
    assert "Run the tests" in words_shown(ana)
    assert not ana.sync().revived and "Run the tests" in remote.text("main")


def test_a_restore_holds_though_a_squash_drops_its_trailer(team):
    remote, ana, ben = team
    saved = deleted_with_plain_git(ana, "Right after all")
    ana.git("switch", "-qc", "feature")
    ana.store.restore(saved.id)
    ana.git("push", "-u", "origin", "feature")
    squash_on_forge(remote, "feature")
    ben.sync()
    assert "Right after all" in remote.text("main")


def test_a_revert_of_a_deletion_holds_in_a_squash_with_other_work(team):
    remote, ana, ben = team
    deleted_with_plain_git(ana, "Right after all")
    ana.git("switch", "-qc", "feature")
    ana.git("revert", "--no-edit", "HEAD")
    ana.code()
    messages = ana.git("log", "--reverse", "--format=* %B", "main..")
    ana.git("push", "-u", "origin", "feature")
    squash_on_forge(remote, "feature", f"Feature (#1)\n\n{messages}")
    ben.sync()
    assert "Right after all" in remote.text("main")


def test_a_deleted_bullet_is_restored_by_its_id_and_later_notes_stay(solo):
    solo.store.note("reviewer", "Pelicans review")
    id = bullet_id(solo, "Pelicans")
    solo.store.delete(id)
    solo.store.note("reviewer", "A later note")
    assert solo.store.restore(id).content == "Pelicans review"
    assert "Pelicans" in solo.read(PAGE) and "later" in solo.read(PAGE)


def test_deleting_one_of_two_files_with_one_id_keeps_the_other(team):
    remote, ana, _ = team
    for name in ("one", "two"):
        ana.write(f"memories/{name}.md", "---\nid: twin\n---\nCopied by mistake\n")
    ana.sync()
    (ana.path / "agent-memory/memories/two.md").unlink()
    ana.sync()
    assert "Copied by mistake" in remote.text("main") and ana.store.count() == 1


def test_a_deletion_that_git_undid_before_it_was_committed_is_forgotten(team):
    remote, ana, _ = team
    saved = ana.store.add("Deleted by mistake")
    ana.store.configure("commit", "off", "local")
    ana.store.delete(saved.id)
    ana.git("restore", "agent-memory")
    assert ana.store.count() == 1
    ana.store.commit()
    ana.sync()
    assert "Deleted by mistake" in remote.text("main") and ana.git("status", "--porcelain") == ""


def test_a_damaged_record_deletes_nothing(team):
    remote, ana, _ = team
    saved = ana.store.add("Still here")
    for number, text in enumerate(["", "[]", '{"id": 1}', "\0", '{"id": "x", "items": [], "generation": 1e999}']):
        ana.write(f".deleted/{saved.id}-{number}", text)
    ana.sync()
    assert ana.store.count() == 1 and "Still here" in remote.text("main")


def test_deletions_and_restores_travel_to_and_from_the_previous_release(team, not_upgraded):
    remote, ana, _ = team
    old = not_upgraded.clone(remote.path, "old")

    def exchange():
        ana.sync()
        not_upgraded.kcp(old, "sync")
        ana.sync()
        assert not_upgraded.git(old, "rev-parse", "HEAD:agent-memory") == ana.git("rev-parse", "HEAD:agent-memory")
        return ana.store.count(), "Pelicans" in ana.read(PAGE)

    saved = ana.store.add("Back and forth")
    ana.store.note("reviewer", "Pelicans review")
    bullet = bullet_id(ana, "Pelicans")
    ana.code()  # So that memory travels by the memory branch, where only trailers and records tell what happened.
    assert exchange() == (1, True)
    for id in (saved.id, bullet):
        ana.store.delete(id)
    assert exchange() == (0, False)
    for id in (saved.id, "reviewer"):
        not_upgraded.kcp(old, "restore", id)
    assert exchange() == (1, True)
    for id in (saved.id, bullet):
        not_upgraded.kcp(old, "delete", id)
    assert exchange() == (0, False)
    for id in (saved.id, bullet):
        ana.store.restore(id)
    assert exchange() == (1, True)
    not_upgraded.kcp(old, "check")


def test_a_feature_branch_shares_one_memory_ref_with_the_previous_release(team, not_upgraded):
    remote, ana, _ = team
    ana.git("switch", "-qc", "feature")
    ana.code()
    ana.git("push", "-u", "origin", "feature")
    old = not_upgraded.clone(remote.path, "old", "--branch=feature")
    (old / "app.py").write_text("unpushed\n")
    not_upgraded.commit_all(old)
    not_upgraded.kcp(old, "add", "From the old release")
    not_upgraded.kcp(old, "sync")
    ana.code("unpushed.py")
    ana.store.add("From the new release")
    assert len(ana.sync().received) == 1
    assert len(not_upgraded.json(old, "sync")["received"]) == 1


def test_a_restored_bullet_survives_being_rewrapped_on_a_squashed_branch(team):
    remote, ana, _ = team
    ana.git("switch", "-qc", "feature")
    for text in ("- Kept\n- Pelicans review code\n", "- Kept\n", "- Kept\n- Pelicans review code\n"):
        ana.write(PAGE, text)
        ana.store.commit()
    ana.replace(PAGE, "review code", "review\n  code")
    ana.store.commit()
    ana.git("switch", "-q", "main")
    ana.git("merge", "--squash", "feature")
    ana.git("commit", "--no-edit")
    ana.sync()
    assert "Pelicans" in remote.text("main")


def test_a_memory_that_git_moved_with_its_folder_is_not_doubled(team):
    remote, ana, ben = team
    ana.store.add("The first")
    ana.sync()
    ben.sync()
    ben.code()
    ben.store.add("The second")
    ben.sync()
    [month] = ana.path.glob("agent-memory/memories/*")
    ana.git("mv", month, "agent-memory/memories/backend")
    ana.git("commit", "-qm", "Tidy")
    ana.git("push")
    ben.git("-c", "merge.directoryRenames=true", "pull", "--rebase")
    ben.git("push")
    ana.git("pull")
    ana.sync()
    assert remote.text("main").count("The second") == 1


@pytest.mark.parametrize("has_own_bullet", [True, False])
def test_a_page_or_an_export_on_an_older_branch_lacks_what_the_default_branch_deleted(team, has_own_bullet):
    _, ana, ben = team
    saved = ana.store.add("WRONG memory")
    ana.write(PAGE, "- WRONG bullet\n  - its detail\n- Cents are integers\n")
    ana.write("retired/MEMORY.md", "- WRONG page\n")
    ana.sync()
    ben.sync()
    ben.git("switch", "-qc", "feature")
    if has_own_bullet:
        ben.store.note("reviewer", "Own bullet")
    ana.store.delete(saved.id)
    ana.store.delete(bullet_id(ana, "WRONG bullet"))
    (ana.path / "agent-memory/retired/MEMORY.md").unlink()
    ana.sync()
    ben.git("fetch")
    for shown in (ben.store.agent_page("reviewer"), str(ben.store.export())):
        assert "WRONG" not in shown and "detail" not in shown and "Cents" in shown
        assert ("Own" in shown) == has_own_bullet
    assert [(agent["name"], agent["bullets"]) for agent in ben.store.agents()] == [("reviewer", 1 + has_own_bullet)]
    with pytest.raises(NotFoundError):
        ben.store.agent_page("retired")
    assert "WRONG" in ben.read(PAGE)
