"""Decisions that depend on what is on disk. Every command here is only a string."""

import pytest

from kcpgit import settings
from kcpgit.guard import triggers
from kcpgit.shell.prefilter import may_matter, only_reads
from tests.world import write


def test_a_project_or_home_in_a_temporary_folder_is_no_scratch(guarded, world):
    kept = ["rm -rf src", "rm -rf ~", "rm -rf ~/notes", "rm -rf ../other", f"rm -rf {world.root}", "rm -rf .git"]
    assert guarded.blocked(*kept, "rm -rf /tmp/some-scratch", "rm -rf build") == kept


def test_a_link_is_judged_by_where_it_leads(guarded, world):
    (guarded.root / "build").symlink_to(world.home)
    assert guarded.blocked("rm -rf build", "rm -rf build/", "rm -rf build/*") == ["rm -rf build/", "rm -rf build/*"]


def test_one_file_is_no_tree_and_a_dotted_folder_is_one(guarded):
    write(guarded.root / "Makefile", "")
    write(guarded.root / "conf.d/a", "")
    assert guarded.blocked("rm -rf Makefile app.py", "rm -rf conf.d") == ["rm -rf conf.d"]


def test_a_pattern_is_as_safe_as_what_it_matches(guarded):
    write(guarded.root / "build/a", "")
    assert guarded.blocked("rm -rf build*") == []
    write(guarded.root / "build-scripts/a", "")
    assert guarded.blocked("rm -rf build*")


def test_git_says_whether_bin_is_output(guarded):
    write(guarded.root / "bin/tool", "")
    assert guarded.blocked("rm -rf bin")
    write(guarded.root / ".gitignore", "bin/\n")
    assert not guarded.blocked("rm -rf bin")


def test_discarding_is_blocked_on_a_clean_tree_too(guarded, world):
    world.commit_all(guarded.root)
    assert guarded.decide("git reset --hard").rule == "discard"


@pytest.mark.parametrize(
    ("line", "on_top", "rule"),
    [
        ("git commit --amend --no-edit", True, "memory-commit"),
        ("git add . && git commit -a --amen -m x", True, "memory-commit"),
        ("git reset HEAD~1", True, "memory-commit"),
        ("git commit --amend", False, ""),
        ("git commit -m x && git commit --amend", True, ""),
        ("kcpgit add fact && git commit --amend", False, "memory-commit"),
        ("git -C /elsewhere commit --amend", True, ""),
        ("git reset --soft HEAD~1", True, ""),
        ("git reset HEAD~1 app.py", True, ""),
    ],
)
def test_a_memory_commit_is_not_the_agents_own(world, guarded, line, on_top, rule):
    world.commit_all(guarded.root, "memory: start" if on_top else "Work")
    assert guarded.decide(line).rule == rule


def test_sql_files_are_read(guarded):
    write(guarded.root / "drop.sql", "-- tidy\r\nDROP TABLE t;".encode("utf-16"))
    write(guarded.root / "report.sql", "SELECT 1;")
    guarded.configure("guard: {sql: read-only}")
    for form in ("psql -f {}", "mysql shop < {}", "cat {} | sqlite3 app.db"):
        assert guarded.blocked(form.format("drop.sql"), form.format("report.sql")) == [form.format("drop.sql")]


def test_everyday_commands_need_no_parse(guarded):
    words = triggers(settings.load(guarded.checkout), [])
    lines = ["ls -la /home/dev/project", "git status", "git commit -m 'Add a form'", "npm run dev 2>/dev/null"]
    assert [line for line in [*lines, "pytest -q", "git add .", "npm run format"] if may_matter(line, words)] == []


def test_only_plain_reads_count_as_reading():
    reading = ["ls -la", "cd src && grep -rn x . 2>/dev/null | head", "git status; git diff", "Get-ChildItem src"]
    acting = ["make", "ls; make", "ls > a", "ls $(make)", "find . -delete", "git push", "cat a | sh", "ls & make"]
    assert [line for line in reading + acting if only_reads(line)] == reading
