"""The history rule, and what git's own merges do to memory."""

import pytest

from kcpgit.git import worktree

PAGE = "reviewer/MEMORY.md"
NOTE = "memories/note.md"
TEXT = "---\nid: note1\ntags: [a, b]\nstatus: open\n---\nFirst paragraph here.\n\nSecond paragraph here.\n"


@pytest.fixture
def pair(team):
    _, ana, ben = team
    ana.write(PAGE, "# Reviewer\n\n## Bugs\n- one\n- two\n")
    ana.write(NOTE, TEXT)
    ana.sync()
    ben.sync()
    return ana, ben


def settle(ana, ben):
    reports = [clone.sync() for clone in (ana, ben, ana)]
    assert ana.git("rev-parse", "HEAD:agent-memory") == ben.git("rev-parse", "HEAD:agent-memory")
    return reports


def test_bullets_tags_keys_and_paragraphs_merge_one_by_one(pair):
    ana, ben = pair
    ana.replace(PAGE, "- two\n", "- two\n- from ana\n")
    ben.replace(PAGE, "- one\n- two\n", "- two\n- from ben\n")
    ana.write(NOTE, TEXT.replace("a, b", "b, c").replace("First", "Opening"))
    ben.write(NOTE, TEXT.replace("a, b", "a, b, d").replace("open", "done").replace("Second", "Closing"))
    settle(ana, ben)
    assert sorted(ana.read(PAGE).splitlines()[3:]) == ["- from ana", "- from ben", "- two"]
    merged = ana.store.get("note1")
    assert (sorted(merged.tags), merged.status) == (["b", "c", "d"], "done")
    assert merged.content == "Opening paragraph here.\n\nClosing paragraph here."
    assert ana.store.status()["conflicts"] == []


def test_two_rewrites_are_both_kept_and_listed_until_settled(pair):
    ana, ben = pair
    ana.replace(NOTE, "First paragraph", "Ana's words")
    ben.replace(NOTE, "First paragraph", "Ben's words")
    assert settle(ana, ben)[1].conflicts == [f"agent-memory/{NOTE}"]
    assert "Ana's words here.\n\nBen's words here." in ana.read(NOTE) and "<<<" not in ana.read(NOTE)
    assert NOTE in ana.kcp("status").stdout
    ana.replace(NOTE, "Ben's words here.\n\n", "")
    settle(ana, ben)
    assert ben.store.status()["conflicts"] == [] and "Ben's" not in ben.read(NOTE)


@pytest.mark.parametrize("editor_first", [True, False])
def test_an_edit_beats_a_deletion_and_a_later_deletion_holds(pair, editor_first):
    editor, deleter = pair
    editor.replace(NOTE, "Second", "Edited")
    deleter.store.delete("note1")
    settle(*(pair if editor_first else pair[::-1]))
    assert deleter.read(NOTE) == TEXT.replace("Second", "Edited")
    deleter.store.delete("note1")
    settle(deleter, editor)
    assert not editor.has(NOTE)


@pytest.mark.parametrize("text", [TEXT, "A plain file, with no id at all.\n\nSecond paragraph here.\n"])
def test_a_rename_meets_an_edit(pair, text):
    ana, ben = pair
    ana.write(NOTE, text)
    settle(ana, ben)
    (ana.path / "agent-memory" / NOTE).rename(ana.path / "agent-memory/memories/renamed.md")
    ben.replace(NOTE, "Second", "Edited")
    settle(ana, ben)
    assert not ben.has(NOTE) and ben.read("memories/renamed.md") == text.replace("Second", "Edited")


def test_a_value_can_go_back_and_forth(pair):
    ana, ben = pair
    for number, status in enumerate(["done", "open", "done", "open"]):
        ana.store.update("note1", status=status)
        ben.store.update("note1", tags=[f"t{number}"])
        settle(ana, ben)
        assert (ben.store.get("note1").status, ana.store.get("note1").tags) == (status, [f"t{number}"])


@pytest.mark.parametrize("way", ["revert", "restore", "hand"])
def test_a_deleted_item_returns_on_purpose(pair, way):
    ana, ben = pair
    page = ana.read(PAGE)
    ana.replace(PAGE, "- one\n", "")
    (ana.path / "agent-memory" / NOTE).unlink()
    settle(ana, ben)
    ben.code()  # From here on, his memory travels by the other route.
    if way == "revert":
        ben.git("revert", "--no-edit", "HEAD~1")
    elif way == "restore":
        ben.store.restore("note1")
        ben.store.restore("reviewer")
    else:
        ben.write(PAGE, page)
        ben.write(NOTE, TEXT)
    settle(ben, ana)
    assert (ana.read(PAGE), ana.read(NOTE)) == (page, TEXT)


@pytest.mark.parametrize("body", ["", '* Try a cache\n\n* Revert "Try a cache"\n\nThis reverts commit 0123abc.'])
def test_what_a_squash_revives_is_deleted_again_and_reported(pair, body):
    ana, ben = pair
    ana.git("switch", "-qc", "feature")
    ana.code()
    for clone in (ana, ben):
        clone.write("memories/guess.md", "A wrong guess\n")
        clone.replace(PAGE, "- two\n", "- two\n- wrong guess\n")
        clone.store.commit()
    (ben.path / "agent-memory/memories/guess.md").unlink()
    ben.replace(PAGE, "- wrong guess\n", "")
    ben.sync()
    ben.git("fetch", ana.path, "feature")
    ben.git("merge", "--squash", "FETCH_HEAD")
    ben.git("commit", "-qm", "Feature (#2)", "-m", body)
    assert ben.has("memories/guess.md") and "wrong guess" in ben.read(PAGE)
    assert len(ben.sync().revived) == 2
    assert not ben.has("memories/guess.md") and "wrong guess" not in ben.read(PAGE)


def test_an_edit_undone_with_plain_git_is_no_revival(pair):
    ana, ben = pair
    for old, new in (("First", "Other"), ("Other", "Third"), ("Third", "First")):
        ana.replace(NOTE, old, new)
        ana.world.commit_all(ana.path)
        ana.git("push")
        ben.sync()
    assert ben.read(NOTE) == TEXT


@pytest.mark.parametrize("style", ["--rebase", "--no-rebase"])
def test_the_driver_joins_edits_during_git_pull(pair, style):
    ana, ben = pair
    for clone, name in ((ana, "ana"), (ben, "ben")):
        clone.replace(PAGE, "- two\n", f"- two\n- {name}\n")
        clone.store.commit()
    ana.git("push")
    ben.git("pull", style)
    assert ben.read(PAGE).endswith("- two\n- ana\n- ben\n")


def test_a_teammate_without_kcpgit_gets_the_ordinary_merge_and_markers_get_settled(team, pair):
    ana, _ = pair
    plain = team[0].clone("plain")
    ana.replace(PAGE, "- two\n", "- two\n- ana\n")
    ana.store.delete("note1")
    ana.sync()
    plain.replace(PAGE, "- two\n", "- two\n- plain\n")
    plain.replace(NOTE, "Second", "Edited")
    plain.world.commit_all(plain.path)
    plain.git("pull", "--no-rebase", check=False)
    assert "<<<<<<<" in plain.read(PAGE)
    assert len(plain.store.commit().settled) == 2
    plain.git("commit", "--no-edit")
    settle(plain, ana)
    assert ana.read(PAGE).endswith("- two\n- ana\n- plain\n") and "Edited" in ana.read(NOTE)
    assert "<<<<<<<" not in team[0].everything()


def test_markers_that_someone_else_committed_are_taken_out(pair):
    ana, ben = pair
    ana.replace(PAGE, "- two\n", "<<<<<<< HEAD\n- two\n=======\n- three\n>>>>>>> other\n")
    ana.world.commit_all(ana.path)
    ana.git("push")
    ben.sync()
    assert ben.read(PAGE).endswith("- one\n- two\n- three\n")


def test_notes_from_two_branches_seldom_conflict_without_the_driver(solo):
    solo.write(PAGE, "## Discovered patterns\n" + "".join(f"- old {n}\n" for n in range(12)))
    base, conflicts = solo.store.commit().commit, 0
    for attempt in range(12):
        tips = []
        for side in "ab":
            solo.git("reset", "--hard", base)
            tips.append(solo.store.note("reviewer", f"Note {attempt} from {side}").commit)
        merged = solo.world.run(
            solo.path,
            "git",
            "-c",
            "merge.kcpgit.driver=git merge-file %A %O %B",
            "merge-tree",
            "--write-tree",
            *tips,
            check=False,
        )
        conflicts += merged.returncode
    assert conflicts <= 3


def test_settings_merge_by_key_and_other_files_keep_both(pair):
    ana, ben = pair
    ana.store.configure("sync.review", "off")
    ben.store.configure("sync.auto", "off")
    ben.store.configure("lang", "es")
    ana.write("diagram.png", b"\x89PNG\0ana")
    ben.write("diagram.png", b"\x89PNG\0ben")
    settle(ana, ben)
    assert {"sync.review", "sync.auto", "lang"} <= set(ana.store.settings.origins) | set(ben.store.settings.origins)
    assert ana.read("config.yaml").count("sync:") == 1 and "  auto: false" in ana.read("config.yaml")
    assert {path.read_bytes()[-3:] for path in ana.path.glob("agent-memory/diagram*")} == {b"ana", b"ben"}
    assert len(ana.store.status()["conflicts"]) == 1


def test_a_rename_alone_does_not_beat_a_deletion(pair):
    ana, ben = pair
    (ana.path / "agent-memory" / NOTE).rename(ana.path / "agent-memory/memories/renamed.md")
    ben.store.delete("note1")
    settle(ana, ben)
    assert ana.store.count() == 0
    ana.store.restore("note1")
    settle(ana, ben)
    assert ben.store.count() == 1


def test_an_edit_that_beats_a_deletion_is_kept_whole_and_announced(pair):
    ana, ben = pair
    ana.store.update("note1", "Opening paragraph here.\n\nSecond paragraph here.")
    ana.store.delete("note1")
    ben.replace(NOTE, "Second", "Closing")
    assert "the other edited" in settle(ana, ben)[1].notices[0]
    assert ana.store.get("note1").content == "First paragraph here.\n\nClosing paragraph here."


@pytest.mark.parametrize("route", ["branch", "memory branch"])
@pytest.mark.parametrize(
    ("base", "reformatted"),
    [
        ("## Bugs\n- one\n- WRONG\n", "## Known bugs\n- one\n- WRONG\n"),
        ("## D\n- On prod:\n  - read logs\n  - WRONG\n", "## D\n- In production:\n  - read logs\n  - WRONG\n"),
        ("## N\n* keep\n* a long WRONG bullet\n", "## N\n\n- keep\n- a long WRONG\n  bullet\n"),
        ("| svc | port |\n|---|---|\n| WRONG | 1 |\n", "| svc   | port |\n| ----- | ---- |\n| WRONG | 1    |\n"),
    ],
    ids=["heading", "parent", "wrapping", "table"],
)
def test_reformatting_does_not_revive_what_the_other_side_deleted(pair, base, reformatted, route):
    ana, ben = pair
    if route == "memory branch":
        ana.code()
        ben.code()
    ana.write(PAGE, base)
    settle(ana, ben)
    ana.write(PAGE, reformatted)
    ben.write(PAGE, "".join(line for line in base.splitlines(keepends=True) if "WRONG" not in line))
    settle(ana, ben)
    assert ana.read(PAGE) == reformatted[: reformatted.rindex("\n", 0, reformatted.index("WRONG")) + 1]


def test_edits_to_two_lines_of_one_code_block_merge_as_in_git_and_can_be_edited_further(pair):
    ana, ben = pair
    ana.write(NOTE, "```sh\nmake setup\nmake lint\nmake unit\nmake publish\n```\n")
    ben.code()  # So that his side gets copies, and git's merge base stays old.
    settle(ana, ben)
    ana.replace(NOTE, "setup", "bootstrap")
    ben.replace(NOTE, "publish", "release")
    ana.sync()
    ben.sync()
    ben.replace(NOTE, "bootstrap", "prepare")
    assert not any(report.conflicts for report in settle(ben, ana))
    assert ana.read(NOTE) == "```sh\nmake prepare\nmake lint\nmake unit\nmake release\n```\n"


def test_a_conflict_is_announced_when_git_pull_meets_it(pair):
    ana, ben = pair
    ana.store.update("note1", "Follow ten redirects.")
    ben.store.update("note1", "Never follow redirects.")
    ana.sync()
    assert f"{NOTE}:" in ben.git("pull", "--rebase")
    assert [problem.kind for problem in ben.store.check()] == ["conflict"]


def test_a_bullet_that_came_by_two_routes_is_kept_once(pair):
    ana, _ = pair
    ana.replace(PAGE, "- one\n- two\n", "- both\n- one\n- two\n- both\n")
    ana.world.commit_all(ana.path)
    ana.sync()
    assert ana.read(PAGE).endswith("- both\n- one\n- two\n")


def test_a_clone_that_ignores_case_joins_pages_and_renames_other_twins(pair, monkeypatch):
    ana, ben = pair
    ana.write("Reviewer/MEMORY.md", "# Reviewer\n\n## Bugs\n- three\n")
    ana.write("memories/Note.md", "Another note\n")
    ana.sync()
    with monkeypatch.context() as patch:
        patch.setattr(worktree, "ignores_case", lambda repo: True)
        ben.sync()
    ana.sync()
    paths = ana.git("ls-files").lower().split()
    assert len(paths) == len(set(paths))
    assert len(ana.store.page_items("Reviewer")) == 3 and ana.store.count() == 2


def test_a_paragraph_that_both_sides_got_in_different_places_is_kept_once(pair):
    ana, ben = pair
    ana.replace(NOTE, "First", "Shared.\n\nOn CI:\n\nRun it.\n\nFirst")
    ben.write(NOTE, f"{TEXT}\nShared.\n\nOn a laptop:\n\nRun it.\n")
    settle(ana, ben)
    assert (ana.read(NOTE).count("Shared."), ana.read(NOTE).count("Run it.")) == (1, 2)


def test_a_bullet_that_merges_moved_to_and_fro_stays(pair):
    ana, ben = pair
    for bugs, tests in [("", "- two\n"), ("- two\n", "- two\n"), ("- two\n", "")]:
        ana.write(PAGE, f"# Reviewer\n\n## Bugs\n- one\n{bugs}\n## Tests\n- three\n{tests}")
        ana.git("commit", "-am", "memory: take in 1 change from origin\n\nSaved-by: kcpgit")
    settle(ana, ben)
    assert ben.read(PAGE).count("- two") == 1
    ben.store.delete(ben.store.search("two")[0].id)
    settle(ben, ana)
    assert "two" not in ana.read(PAGE)


def test_a_rebased_rename_of_an_old_version_takes_nothing_from_the_other_rename(pair):
    ana, ben = pair
    ana.git("mv", f"agent-memory/{NOTE}", "agent-memory/memories/anas.md")
    ana.store.commit()
    ben.write(NOTE, f"{TEXT}\nFrom Ben.\n")
    ben.sync()
    ben.git("mv", f"agent-memory/{NOTE}", "agent-memory/memories/bens.md")
    ben.sync()
    ana.git("fetch")
    ana.git("reset", "--hard", "origin/main")
    ana.git("add", ana.write("memories/anas.md", TEXT))
    ana.git("commit", "-m", "What a rebase makes of that rename")
    settle(ana, ben)
    assert [memory.content.count("From Ben") for memory in ben.store.recent()] == [1]


def test_one_file_that_became_two_loses_nothing_when_they_are_joined(pair):
    ana, ben = pair
    ana.write(NOTE, f"{TEXT}\nFrom Ana.\n")
    ana.store.commit()
    ana.git("mv", f"agent-memory/{NOTE}", "agent-memory/memories/whole.md")
    ana.git("add", ana.write("memories/early.md", TEXT))
    ana.git("commit", "-m", "Keep both renames")
    settle(ana, ben)
    assert [memory.content.count("From Ana") for memory in ben.store.recent()] == [1]


def test_a_squash_that_replays_a_deletion_does_not_undo_its_restore(pair):
    ana, ben = pair
    two = ana.store.search("two")[0].id
    ana.store.delete(two)
    ana.sync()
    ben.git("switch", "-c", "feature")
    ben.git("pull", "origin", "main")
    ben.code()
    ben.git("switch", "main")
    ben.git("merge", "--squash", "feature")
    ben.git("commit", "--no-edit")
    ana.store.restore(two)
    ana.replace(PAGE, "# Reviewer\n", "# Reviewer\n\nReads every migration.\n")
    ana.sync()
    ben.store.sync(dry_run=True)
    assert len(ben.store.search("two")) == 1
    ben.git("pull", "--rebase")
    settle(ben, ana)
    assert "- two" in ana.read(PAGE)


def test_a_file_that_a_branch_holds_under_two_names_keeps_the_text_of_both(pair):
    ana, ben = pair
    header = "---\nid: ports\n---\nPostgres is on 5433\n"
    ana.write("memories/old.md", f"{header}\nRedis is on 6380\n")
    ana.sync()
    ana.git("mv", "agent-memory/memories/old.md", "agent-memory/memories/new.md")
    ana.sync()
    ben.git("pull")
    ben.write("memories/old.md", f"{header}\nKafka is on 9093\n")  # As from a branch that never saw Redis.
    ben.world.commit_all(ben.path, "Feature (#3)")
    settle(ben, ana)
    assert all(word in ana.read("memories/new.md") for word in ("Postgres", "Redis", "Kafka"))
    assert not ana.has("memories/old.md")
