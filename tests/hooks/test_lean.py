"""The installed hook as a process: what it imports, and that it fails open."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from kcpgit import hosts, places
from kcpgit.hooks import entry
from kcpgit.hosts.target import Target
from tests.world import write

BUILT_IN = {"os", "os.path", "posixpath", "genericpath", "stat", "_stat", "errno", "gc", "_collections_abc", "_json"}
OURS = {
    *(".secrets", ".secrets.cues"),
    *("", ".errors", ".places", ".shell", ".shell.prefilter", ".history", ".history.capture", ".history.event_log"),
    *(".hosts", ".hosts.event", ".hosts.claude_code", ".hosts.claude_code.hook", ".lean_json"),
    *(
        ".hooks",
        ".hooks.imports",
        ".hooks.entry",
        ".hooks.call",
        ".hooks.session",
        ".hooks.cache",
        ".cache",
        ".hooks.on_shell",
    ),
}


def payload(root, name, command, **fields):
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return json.dumps({"hook_event_name": name, "session_id": "s", "cwd": str(root), **call, **fields})


def imports(world, root, arguments, stdin):
    python = Target("user").hook_argv("claude-code")[0]
    report = world.run(root, python, "-X", "importtime", *arguments, stdin=stdin).stderr
    return {line.rpartition("|")[2].strip() for line in report.splitlines()}


@pytest.mark.parametrize("command", ["git status", "ls -la src"])
@pytest.mark.parametrize("name", ["PreToolUse", "PostToolUse"])
def test_an_everyday_command_loads_only_these_modules(world, store, name, command):
    store.add("Only CI applies plans.", deny=["terraform apply"], paths=["app.py"], triggers=["no such host"])
    arguments = Target("user").hook_argv("claude-code")[1:]
    stdin = payload(store.root, name, command, tool_response={"stdout": "one line\n"})
    assert "kcpgit.hooks.cache_build" in imports(world, store.root, arguments, stdin)

    loaded = imports(world, store.root, arguments, stdin) - imports(world, store.root, ["-ESP", "-c", "pass"], "")
    assert "kcpgit.hooks.on_shell" in loaded
    assert ("kcpgit.history.capture" in loaded) == (name == "PostToolUse")
    assert loaded - BUILT_IN - {f"kcpgit{module}" for module in OURS} == set()


@pytest.mark.parametrize("host", hosts.NAMES)
@pytest.mark.parametrize(
    "data", [b"", b"{", b"[]", b"\xff\xfe\0", b"[" * 99_999, b'{"hook_event_name": 3, "hook": []}']
)
def test_a_malformed_payload_gets_no_reply(host, data):
    assert entry.answer(host, data, {}) == ""


def test_bad_input_to_the_command_is_never_exit_2(world):
    wrong_types = '{"hook_event_name": "UserPromptSubmit", "prompt": 7, "cwd": "\\u0000"}'
    assert world.kcp(world.root, "hook", "kimi", "--unknown", stdin=wrong_types).stdout == ""
    assert world.kcp(world.root, "hook", "vim", check=False).returncode == 1


def test_a_broken_store_and_broken_state_leave_the_guards_in_force(world, store):
    write(store.root / "agent-memory/config.yaml", "format: 99\nguard: [")
    write(store.root / "agent-memory/memories/bad.md", b"---\n\0\xff")
    shutil.rmtree(store.checkout.state)
    write(store.root / ".git/kcpgit", "a file, where a folder should be")
    command = Target("user").hook_command("claude-code")

    def reply(name, line):
        done = world.run(store.root, "sh", "-c", command, stdin=payload(store.root, name, line))
        assert done.stderr == ""
        return done.stdout

    assert '"deny"' in reply("PreToolUse", "git push --force")
    assert reply("PreToolUse", "ls") == reply("Stop", "") == ""


def test_a_per_user_hook_acts_only_in_the_projects_that_it_lists(world, store):
    listed = write(world.root / "listed", "/elsewhere/.git\n")
    data = payload(store.root, "PreToolUse", "git push --force").encode()
    options = {"--scope": "user", "--only-in": str(listed)}
    assert entry.answer("kimi", data, options) == ""
    write(listed, f"{store.checkout.common_dir}\n")
    assert '"deny"' in entry.answer("kimi", data, options)


def test_the_hook_runs_a_modules_source_once_that_has_changed(world):
    package = shutil.copytree(Path(entry.__file__).parents[1], world.root / "installed/kcpgit")
    (package.parent / "manifests").symlink_to(places.bundled("manifests"))

    def reply():
        argv = [sys.executable, "-ESP", package / "hooks/launch.py", "claude-code"]
        return world.run(world.root, *argv, stdin=payload(world.root, "PreToolUse", "git push -f")).stdout

    assert "kcpgit guard:" in reply()
    module = package / "hooks/guarding.py"
    module.write_text(module.read_text().replace("kcpgit guard:", "upgraded:"))
    assert "upgraded:" in reply()
