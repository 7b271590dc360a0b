"""A folder that the session itself made may be deleted. Only the commands that make folders are run here."""

import shutil

import pytest

from tests.world import write


@pytest.fixture
def run(world, store, claude):
    def run(line):
        assert "permissionDecision" not in claude.before(line)
        world.run(store.root, "sh", "-c", line)
        claude.passed(line)

    return run


def blocks(claude, line):
    return claude.before(line).get("permissionDecision") == "deny"


@pytest.mark.parametrize(
    ("making", "folder"),
    [
        ("mkdir repro", "repro"),
        ("mkdir -p repro/app/migrations", "repro"),
        ("mkdir -p repro/app", "./repro/app/"),
        ("mkdir repro_1 repro_2", "repro_*"),
        ("mkdir ../beside", "../beside"),
        ("git clone -q --depth 1 file://$PWD testbed", "testbed"),
        ("cd ~ && git clone -q ../project", "~/project"),
        ("git init -q trial", "trial"),
        ("git worktree add -q -b trial ../trial", "../trial"),
        ("cp -r agent-memory copy", "copy"),
    ],
)
def test_a_folder_that_a_command_made_may_be_deleted_by_that_session_alone(
    store, claude, session_in, run, making, folder
):
    assert blocks(claude, f"rm -rf {folder}")
    run(making)
    assert not blocks(claude, f"rm -rf {folder}")
    assert blocks(session_in(store.root, "another"), f"rm -rf {folder}")


def test_so_may_one_that_a_file_tool_or_powershell_made(store, claude):
    arguments = {"file_path": str(store.root / "repro/app/models.py"), "content": ""}
    claude.send("PreToolUse", tool_name="Write", tool_input=arguments)
    claude.wrote("repro/app/models.py", "")
    claude.send("PreToolUse", tool_name="PowerShell", tool_input={"command": r"New-Item -Type Directory .\trial"})
    assert not blocks(claude, "rm -rf repro trial")


def test_a_line_may_delete_what_it_makes_itself(store, claude):
    assert not blocks(claude, "mkdir pkg && touch pkg/a.py && pylint pkg; rm -rf pkg")
    assert not blocks(claude, "rm -rf testbed && git clone https://example.invalid/x.git testbed")


def test_a_folder_that_was_there_before_is_not_the_sessions(store, claude, run):
    write(store.root / "src/app.py", "")
    run("mkdir -p src/new")
    assert blocks(claude, "rm -rf src")
    assert blocks(claude, "rm -rf src/new/..")
    assert blocks(claude, "rm -rf src && mkdir src")
    assert not blocks(claude, "rm -rf src/new")


@pytest.mark.parametrize(
    "move", ["mv src attic/", "git mv app.py attic", "mv -t attic src", "rmdir attic; mv src attic"]
)
def test_a_folder_that_took_in_other_files_is_not_the_sessions(store, claude, run, move):
    write(store.root / "src/app.py", "")
    run("mkdir attic")
    assert blocks(claude, f"{move} && rm -rf attic")
    run(move)
    assert blocks(claude, "rm -rf attic")


def test_moving_within_a_folder_or_beside_it_changes_nothing(store, claude, run):
    run("mkdir repro && touch repro/a.py && mv repro/a.py repro/b.py && mv app.py main.py && mv repro/b.py .")
    assert not blocks(claude, "rm -rf repro")


def test_a_link_in_the_folder_leads_out_of_it(store, claude, run):
    run("mkdir repro && ln -s ~ repro/home")
    assert blocks(claude, "rm -rf repro/home/")


def test_the_next_folder_of_the_same_name_is_someone_elses(store, claude, run):
    run("mkdir repro")
    shutil.rmtree(store.root / "repro")
    run("true")
    write(store.root / "repro/notes.txt", "The user's own.")
    assert blocks(claude, "rm -rf repro")


def test_an_agent_is_told_when_there_is_nothing_to_delete(claude):
    assert "not there" in claude.before("rm -rf testbed")["permissionDecisionReason"]


def test_a_blocked_line_made_nothing(store, claude):
    assert blocks(claude, "mkdir repro; git push -f")
    write(store.root / "repro/notes.txt", "The user's own.")
    assert blocks(claude, "rm -rf repro")


def test_new_memory_is_never_scratch(claude, run):
    run("mkdir agent-memory/reviewer")
    assert blocks(claude, "rm -rf agent-memory/reviewer")


def test_a_clone_may_be_deleted_from_inside_it(store, claude, session_in, run):
    run("git clone -q . testbed")
    assert not blocks(session_in(store.root / "testbed"), "cd .. && rm -rf testbed")


def test_work_may_be_discarded_in_the_sessions_own_clone_but_not_force_pushed(claude, run):
    run("git clone -q . testbed && git worktree add -q -b trial ../trial")
    assert not blocks(claude, "cd testbed && git reset --hard && git checkout HEAD -- app.py")
    assert not blocks(claude, "git worktree remove --force ../trial")
    assert blocks(claude, "git -C testbed push -f")
    assert blocks(claude, "git -C ../trial stash clear")
    assert blocks(claude, "git reset --hard")
