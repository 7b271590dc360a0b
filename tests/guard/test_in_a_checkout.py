"""Decisions that depend on what is on disk. Every command here is only a string."""

import pytest

from kcpgit import settings
from kcpgit.shell.guard import triggers
from kcpgit.shell.lean import may_matter
from tests.world import write


def test_a_project_or_home_in_a_temporary_folder_is_no_scratch(checkout, world):
    kept = ["rm -rf src", "rm -rf ~", "rm -rf ~/notes", "rm -rf ../other", f"rm -rf {world.root}", "rm -rf .git"]
    assert checkout.blocked(*kept, "rm -rf /tmp/some-scratch", "rm -rf build") == kept


def test_a_link_is_judged_by_where_it_leads(checkout, world):
    (checkout.root / "build").symlink_to(world.home)
    assert checkout.blocked("rm -rf build", "rm -rf build/", "rm -rf build/*") == ["rm -rf build/", "rm -rf build/*"]


def test_one_file_is_no_tree_and_a_dotted_folder_is_one(checkout):
    write(checkout.root / "Makefile", "")
    write(checkout.root / "conf.d/a", "")
    assert checkout.blocked("rm -rf Makefile app.py", "rm -rf conf.d") == ["rm -rf conf.d"]


def test_a_pattern_is_as_safe_as_what_it_matches(checkout):
    write(checkout.root / "build/a", "")
    assert checkout.blocked("rm -rf build*") == []
    write(checkout.root / "build-scripts/a", "")
    assert checkout.blocked("rm -rf build*")


def test_git_says_whether_bin_is_output(checkout):
    write(checkout.root / "bin/tool", "")
    assert checkout.blocked("rm -rf bin")
    write(checkout.root / ".gitignore", "bin/\n")
    assert not checkout.blocked("rm -rf bin")


@pytest.mark.parametrize("packed", [False, True])
def test_checkout_tells_a_branch_from_a_path(checkout, world, packed):
    for folder in ("docs", "lib"):
        write(checkout.root / folder / "a", "")
    for branch in ("docs", "upgrade-next.js"):
        world.git(checkout.root, "branch", branch)
    if packed:
        world.git(checkout.root, "pack-refs", "--all")
    lines = ["git checkout docs", "git checkout upgrade-next.js", "git checkout lib"]
    assert checkout.blocked(*lines) == ["git checkout lib"]


def test_discarding_is_blocked_on_a_clean_tree_too(checkout, world):
    world.commit_all(checkout.root)
    assert checkout.decide("git reset --hard").rule == "discard"


def test_a_leased_push_depends_on_the_branch(checkout, world):
    assert checkout.blocked("git push --force-with-lease")
    world.git(checkout.root, "switch", "-qc", "stable")
    assert not checkout.blocked("git push --force-with-lease")
    world.git(checkout.root, "symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/stable")
    assert checkout.blocked("git push --force-with-lease")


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
def test_a_memory_commit_is_not_the_agents_own(checkout, line, on_top, rule):
    assert checkout.decide(line, memory_commit_on_top=lambda: on_top).rule == rule


def test_sql_files_are_read(checkout):
    write(checkout.root / "drop.sql", "-- tidy\r\nDROP TABLE t;".encode("utf-16"))
    write(checkout.root / "report.sql", "SELECT 1;")
    checkout.configure("guard: {sql: read-only}")
    for form in ("psql -f {}", "mysql shop < {}", "cat {} | sqlite3 app.db"):
        assert checkout.blocked(form.format("drop.sql"), form.format("report.sql")) == [form.format("drop.sql")]


def test_everyday_commands_need_no_parse(checkout):
    words = triggers(settings.load(checkout.place), [])
    lines = ["ls -la /home/dev/project", "git status", "git commit -m 'Add a form'", "npm run dev 2>/dev/null"]
    assert [line for line in [*lines, "pytest -q", "git add .", "npm run format"] if may_matter(line, words)] == []
