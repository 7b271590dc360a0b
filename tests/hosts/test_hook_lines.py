"""One installed line, in each shell that a host starts it with."""

import json
import sys
from pathlib import Path

import pytest

from kcpgit.hosts import target
from kcpgit.hosts.target import Target
from tests import tools
from tests.world import write


def shell_named(name):
    if name == "pwsh":
        return [tools.require("pwsh"), "-NoProfile", "-NonInteractive", "-Command"]
    return [tools.require("zsh") if name == "zsh" else name, "-c"]


def answer(world, repo, shell, line, **options):
    call = {"tool_name": "Bash", "tool_input": {"command": "git push --force # año"}}
    payload = json.dumps({"hook_event_name": "PreToolUse", "cwd": str(repo), **call}, ensure_ascii=False)
    return world.run(repo, *shell_named(shell), line, stdin=payload, **options).stdout


@pytest.mark.parametrize("shell", ["sh", "zsh", "pwsh"])
def test_a_line_with_awkward_paths_reaches_the_guards_and_blocks_nothing_once_they_are_gone(
    world, repo, shell, monkeypatch
):
    folder = world.root / "Ana O'Neil & $co (x86), ñ"
    listed = write(folder / "projects", "*\n")
    (folder / "env").symlink_to(sys.prefix)
    (folder / "kcpgit").symlink_to(target.LAUNCHER.parents[1])
    monkeypatch.setattr(sys, "executable", str(folder / "env" / Path(sys.executable).relative_to(sys.prefix)))
    monkeypatch.setattr(target, "LAUNCHER", folder / "kcpgit/hooks/launch.py")
    line = Target("user", only_in=listed).hook_command("claude-code")

    assert '"deny"' in answer(world, repo, shell, line)
    (folder / "kcpgit").unlink()
    assert answer(world, repo, shell, line) == ""


@pytest.mark.parametrize("shell", ["sh", "pwsh"])
def test_the_teams_line_works_and_blocks_nothing_for_someone_without_kcpgit(world, repo, shell):
    line = Target("team").hook_command("claude-code")
    assert '"deny"' in answer(world, repo, shell, line)
    assert answer(world, repo, shell, line, env={"PATH": "/usr/bin:/bin"}) == ""
