"""The shortcuts that make tests quick must not change what a test sees."""

import pytest

from tests.world import World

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
