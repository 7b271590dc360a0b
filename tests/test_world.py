"""The fixtures themselves: their shortcuts must not change what a test sees."""

from pathlib import Path

import pytest

from tests.world import World, write

COMMANDS = {
    "success": (["--version"], ""),
    "usage error": (["search", "--no-such-flag"], ""),
    "expected error": (["get", "nothing"], ""),
    "hook": (["hook", "claude-code"], "{}"),
    "signal": (["run", "--", "sh", "-c", "kill -TERM $$"], ""),
    "surroundings": (["run", "--", "sh", "-c", "cat; pwd; env | sort | cksum; echo café >&2; exit 3"], "typed\n"),
    "more than a pipe holds": (["run", "--", "wc", "-c"], "x" * 500_000),
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_forked_command_ends_as_a_fresh_one_does(world, project, name):
    arguments, stdin = COMMANDS[name]

    def outcome(fresh):
        done = world.kcp(project, *arguments, stdin=stdin, env={"COLOUR": "teal"}, check=False, fresh=fresh)
        return done.returncode, done.stdout, done.stderr

    assert outcome(fresh=False) == outcome(fresh=True)


def test_an_option_for_python_gets_a_fresh_process(world):
    assert "kcpgit.cli" in world.kcp(world.root, "--version", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr


def test_a_copied_project_is_like_a_new_one(world, project):
    def state(path):
        return [world.git(path, *command.split()) for command in ("ls-files -s", "diff-files", "log --format=%s")]

    assert state(project) == state(World(world.root / "other").project())


def test_the_previous_release_runs_its_own_code_in_the_processes_that_it_starts(not_upgraded, previous_release_bin):
    root = not_upgraded.repository()
    not_upgraded.kcp(root, "init")
    python = not_upgraded.git(root, "config", "merge.kcpgit.driver").split()[0]
    imported = not_upgraded.run(root, python, "-EP", "-c", "import kcpgit; print(kcpgit.__file__)").stdout
    assert Path(imported).is_relative_to(previous_release_bin.parent)


@pytest.mark.parametrize(
    "source",
    ["def test_it(): pytest.skip('no tool')", "pytest.skip('no tool', allow_module_level=True)"],
    ids=["a test", "a module"],
)
def test_a_skip_fails_in_ci(world, source):
    write(world.root / "test_skipping.py", f"import pytest\n{source}\n")
    env = {"CI": "true", "PYTHONPATH": str(Path(__file__).parents[1]), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    options = ["-p", "tests.conftest", "--basetemp", "scratch"]
    done = world.run(world.root, "python", "-m", "pytest", *options, env=env, check=False)
    assert done.returncode != 0
    assert "Nothing may be skipped in CI. Skipped: no tool" in done.stdout
