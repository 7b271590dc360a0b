"""The user runs git while kcpgit commits. Each test tries every moment: before each git command that kcpgit starts."""

import itertools
import shutil

from tests.world import write

WRAPPER = """#!/bin/sh
echo >> {calls}
if [ "$(wc -l < {calls})" -eq {moment} ]; then
    (cd {project} && env -i HOME="$HOME" PATH={path} sh -c '{action}' && touch {succeeded}) </dev/null >/dev/null 2>&1
fi
exec {git} "$@"
"""


def add_interrupted_by(world, action):
    """Yield each project in which the shell line `action` succeeded during `kcpgit add`. A lock may refuse it."""
    succeeded_once = False
    for moment in itertools.count(1):
        project = world.project(f"moment{moment}")
        write(project / "feature.py", "pass\n")
        calls, succeeded = world.root / f"calls{moment}", world.root / f"succeeded{moment}"
        names = {"calls": calls, "succeeded": succeeded, "project": project, "path": world.env["PATH"]}
        script = WRAPPER.format(moment=moment, action=action, git=shutil.which("git"), **names)
        write(world.root / "bin/git", script).chmod(0o755)
        world.kcp(project, "add", "Saved in a race", env={"PATH": f"{world.root}/bin:{world.env['PATH']}"})
        if calls.read_text().count("\n") < moment:
            break
        if succeeded.exists():
            succeeded_once = True
            yield project
    assert succeeded_once


def test_the_users_commit_and_the_memory_both_land(world):
    for project in add_interrupted_by(world, "git add feature.py && git commit -m Feature"):
        assert "Feature" in world.git(project, "log", "--format=%s").splitlines()
        assert world.git(project, "show", "HEAD:feature.py") == "pass"
        assert world.git(project, "grep", "-l", "Saved in a race", "HEAD")
        assert world.git(project, "status", "--porcelain") == ""


def test_what_the_user_stages_stays_staged_and_uncommitted(world):
    for project in add_interrupted_by(world, "git add feature.py"):
        assert world.git(project, "status", "--porcelain") == "A  feature.py"


def test_after_a_switch_of_branch_the_memory_is_on_the_new_one(world):
    for project in add_interrupted_by(world, "git switch -c other"):
        world.kcp(project, "commit")
        assert world.git(project, "grep", "-l", "Saved in a race", "other")
        assert world.git(project, "status", "--porcelain") == "?? feature.py"
