"""No hook runs a program that came through git. Each stand-in here only leaves a mark."""

import json
import os
import sys

import pytest

from tests import tools
from tests.world import write

NEWER_PYTHON = f"python3.{sys.version_info.minor + 1}"


@pytest.fixture
def mark(world):
    return world.root / "ran"


@pytest.fixture
def program(mark):
    def program(path):
        write(path, f"#!/bin/sh\necho {path.name} >> {mark}\necho valid\n").chmod(0o755)

    return program


@pytest.fixture
def hook(world, store):
    """The hook as a process, as a team's installation starts it."""

    def hook(name, env=None, **fields):
        payload = {"hook_event_name": name, "session_id": "s", "cwd": str(store.root), **fields}
        argv = ["kcpgit", "hook", "claude-code"]
        return world.run(store.root, *argv, stdin=json.dumps(payload), env=env).stdout

    store.configure("history.auto_scan", False, "user")
    return hook


def wrote(hook, file, content, env=None):
    arguments = {"file_path": str(write(file, content)), "content": content}
    return hook("PostToolUse", env, tool_name="Write", tool_input=arguments)


@pytest.mark.parametrize("route", ["committed", "linked", "beside", "submodule", "installed"])
def test_a_typescript_compiler_runs_only_if_it_was_installed(world, store, hook, mark, route):
    modules = store.root / "node_modules"
    package = store.root / "tools/typescript" if route == "linked" else modules / "typescript"
    write(package / "bin/tsc", f"require('fs').writeFileSync({json.dumps(str(mark))}, '')")
    if route == "linked":  # As `npm install` leaves a dependency on "file:tools/typescript".
        modules.mkdir()
        (modules / "typescript").symlink_to(package)
        world.git(store.root, "add", "tools")
    elif route == "beside":
        write(modules / "source-map-support/index.js", "")
        world.git(store.root, "add", "node_modules/source-map-support")
    elif route == "submodule":
        world.git(package, "init", "-q")
        world.commit_all(package)
    elif route == "committed":
        world.git(store.root, "add", "node_modules")
    wrote(hook, store.root / "src/a.ts", "let a = 1", {"PATH": f"{world.env['PATH']}:{tools.require('node').parent}"})
    assert mark.exists() == (route == "installed")


@pytest.mark.parametrize("spelling", ["absolute", "relative", "link"])
def test_programs_in_the_checkout_are_not_found_through_the_path(world, store, hook, mark, program, spelling):
    for name in ("git", "node", NEWER_PYTHON):
        program(store.root / ".venv/bin" / name)
    world.commit_all(store.root)
    write(store.root / "node_modules/typescript/bin/tsc", "")
    (world.home / "bin").symlink_to(store.root / ".venv/bin")
    folder = {"absolute": store.root / ".venv/bin", "relative": ".venv/bin", "link": world.home / "bin"}[spelling]
    env = {"PATH": f"{folder}:{world.env['PATH']}"}

    hook("SessionStart", env, source="startup")
    hook("PreToolUse", env, tool_name="Bash", tool_input={"command": "git commit --amend"})
    wrote(hook, store.root / "a.ts", "let a = 1", env)
    assert "syntax error" in wrote(hook, store.root / "a.py", "def f(:", env)
    wrote(hook, store.root / "agent-memory/reviewer/MEMORY.md", "- A lesson.\n", env)
    hook("Stop", env)
    assert not mark.exists(), mark.read_text()
    assert "MEMORY.md" in world.git(store.root, "show", "--name-only")


def test_a_newer_python_that_the_user_installed_is_asked(world, store, hook, program):
    program(store.root / ".venv/bin" / NEWER_PYTHON)
    assert wrote(hook, store.root / "a.py", "def f(:", {"PATH": f"{store.root}/.venv/bin:{world.env['PATH']}"}) == ""


def test_modules_in_the_checkout_are_not_imported(world, store, hook, mark):
    for name in ("yaml", "git", "regex", "subprocess"):
        write(store.root / f"{name}.py", f"open({str(mark)!r}, 'a').write({name!r})")
    world.commit_all(store.root)
    env = {"PYTHONPATH": str(store.root)}
    hook("SessionStart", env, source="startup")
    assert "syntax error" in wrote(hook, store.root / "a.yaml", "a: b: c", env)
    assert not mark.exists(), mark.read_text()


def test_scripts_that_gits_configuration_names_are_not_run(world, store, hook, mark, program):
    for name in ("watch", "hooks/pre-commit", "hooks/commit-msg", "hooks/post-commit", "hooks/reference-transaction"):
        program(store.root / "tools" / name)
    world.commit_all(store.root)
    world.git(store.root, "config", "core.fsmonitor", "tools/watch")
    world.git(store.root, "config", "core.hooksPath", "tools/hooks")
    hook("SessionStart", source="startup")
    wrote(hook, store.root / "agent-memory/reviewer/MEMORY.md", "- A lesson.\n")
    hook("Stop")
    assert not mark.exists(), mark.read_text()
    assert "MEMORY.md" in world.git(store.root, "show", "--name-only")


def test_a_committed_filter_is_not_run_to_see_whether_cited_files_changed(world, store, hook, mark, program):
    program(store.root / "tools/clean")
    write(store.root / ".gitattributes", "*.py filter=tidy\n")
    world.commit_all(store.root)
    store.add("Handlers return early.", paths=["*.py"], pinned=True)
    world.git(store.root, "config", "filter.tidy.clean", "tools/clean")
    os.utime(store.root / "app.py", (1, 1))
    assert "Handlers return early." in hook("SessionStart", source="startup")
    assert not mark.exists()
