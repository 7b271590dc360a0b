"""`doctor` finds each way in which hooks are off without a word."""

import json
import os
import sys
from pathlib import Path

import pytest

from kcpgit import jsonc
from tests.hosts.installs import install, problems
from tests.world import write

LOCAL = "project/.claude/settings.local.json"


def set_json(path, keys, value):
    write(path, jsonc.put(path.read_text() if path.exists() else "{}", keys, value))


@pytest.mark.parametrize(
    ("host", "file", "keys", "value", "finding"),
    [
        ("claude-code", "home/.claude/settings.json", ["disableAllHooks"], True, "disableAllHooks"),
        ("claude-code", "project/.claude/settings.json", ["disableAllHooks"], True, "disableAllHooks"),
        ("claude-code", LOCAL, ["env", "CLAUDE_CODE_SIMPLE"], "1", "CLAUDE_CODE_SIMPLE"),
        ("claude-code", LOCAL, ["hooks", "PreToolUse"], [], "does not cover PreToolUse"),
        ("claude-code", LOCAL, ["hooks", "PreToolUse", 0, "matcher"], "Write", "does not cover PreToolUse"),
        ("claude-code", LOCAL, ["hooks"], {}, "hooks: missing"),
        ("claude-code", "home/.claude.json", ["projects"], {}, "MCP server: missing"),
        ("gemini", "home/.gemini/settings.json", ["hooksConfig", "enabled"], False, "hooksConfig.enabled"),
        ("gemini", "project/.gemini/settings.json", ["hooksConfig", "disabled"], ["kcpgit"], "hooksConfig.disabled"),
        ("copilot", "project/.github/copilot/settings.json", ["disableAllHooks"], True, "disableAllHooks"),
        ("copilot", "project/.claude/settings.json", ["disableAllHooks"], True, "disableAllHooks"),
        ("cursor", "home/.cursor/hooks.json", ["hooks"], {}, "hooks: missing"),
        ("opencode", "project/opencode.json", ["mcp", "kcpgit", "enabled"], False, '"enabled": false'),
    ],
)
def test_a_setting_that_turns_kcpgit_off_is_named(world, repo, host, file, keys, value, finding):
    install(repo, host)
    assert problems(repo, host) == []
    set_json(world.root / file, keys, value)
    assert finding in " ".join(problems(repo, host))


@pytest.mark.parametrize(
    ("host", "file", "addition", "finding"),
    [
        ("kimi", ".kimi-code/config.toml", '\n[[hooks]]\nevent = "Stop"\ncommand = "say"\nname = "x"\n', "key `name`"),
        ("codex", ".codex/config.toml", "\n[features]\nhooks = false\n", "features.hooks"),
        ("codex", ".codex/config.toml", "", "until they are approved"),
        ("gemini", ".gemini/settings.json", "}", "cannot be parsed"),
    ],
)
def test_a_fault_in_the_users_file_is_named(world, repo, host, file, addition, finding):
    install(repo, host)
    write(world.home / file, (world.home / file).read_text() + addition)
    assert finding in " ".join(problems(repo, host))


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE", "CLAUDE_CODE_RESTRICTED"])
def test_a_mode_of_claude_code_without_hooks_is_named(repo, monkeypatch, variable):
    install(repo, "claude-code")
    monkeypatch.setenv(variable, "Yes")
    assert variable in problems(repo)[0]


def test_hooks_that_git_clean_took_are_missed(world, repo):
    install(repo, "claude-code")
    world.git(world.root / "project", "clean", "-fdx", ".claude")
    assert "hooks: missing" in " ".join(problems(repo))


def test_a_comment_in_claude_codes_settings_is_named(world, repo):
    write(world.root / LOCAL, "// Mine\n{}\n")
    install(repo, "claude-code")
    assert "has a comment" in problems(repo)[0]


def test_a_stronger_setting_that_turns_hooks_back_on_counts(world, repo):
    install(repo, "claude-code")
    set_json(world.home / ".claude/settings.json", ["disableAllHooks"], True)
    set_json(world.root / LOCAL, ["disableAllHooks"], False)
    assert problems(repo) == []


@pytest.mark.parametrize(
    ("old", "new"), [("/bin/python", "/gone/python"), ("/kcpgit/hooks/", "/gone/kcpgit/hooks/"), (" -ESP ", " ' ")]
)
def test_the_installed_line_itself_is_run(world, repo, old, new):
    install(repo, "claude-code")
    local = world.root / LOCAL
    write(local, local.read_text().replace(old, new))
    done = world.kcp(repo, "doctor", check=False)
    assert done.returncode == 1 and "does not reach kcpgit" in done.stdout and "install claude-code" in done.stdout
    install(repo, "claude-code")
    assert problems(repo) == []


def test_the_teams_hooks_need_kcpgit_on_the_path(repo, monkeypatch):
    install(repo, "opencode", "gemini", scope="team")
    monkeypatch.setenv("PATH", os.environ["PATH"].replace(f"{Path(sys.executable).parent}:", ""))
    assert len([line for line in problems(repo) if "on the PATH" in line]) == 4


def test_a_command_that_came_through_git_is_not_run(world, repo):
    install(repo, "claude-code", scope="team")
    settings = repo / ".claude/settings.json"
    write(settings, settings.read_text().replace("; exit 0", "; touch ran"))
    world.commit_all(repo)
    assert "was not tried" in problems(repo)[0]
    assert not (repo / "ran").exists()


def test_the_last_releases_plugin_is_a_problem_only_with_opencode_2(world, repo, monkeypatch):
    install(repo, "opencode", scope="team")
    plugin = repo / ".opencode/plugins/kcpgit.js"
    write(plugin, plugin.read_text().replace("export default", "export const Kcpgit ="))
    monkeypatch.setenv("PATH", f"{world.root / 'bin'}:{os.environ['PATH']}")
    for version, count in [("1.19.5", 0), ("opencode v2.2.5", 1)]:
        write(world.root / "bin/opencode", f"#!/bin/sh\necho {version}\n").chmod(0o755)
        assert len([line for line in problems(repo) if "OpenCode 2 cannot load" in line]) == count


def test_a_repository_that_git_refuses_is_a_problem(repo):
    write(repo / ".git/config", "[core]\nrepositoryformatversion = 99\n")
    assert "refuses this repository" in problems(repo)[0]


def test_it_says_when_each_hook_last_fired_and_its_own_trial_does_not_count(world, repo):
    install(repo, "claude-code")
    world.kcp(repo, "hook", "claude-code", stdin=json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Bash"}))
    world.kcp(repo, "doctor")
    fired = [check["subject"] for check in world.json(repo, "doctor") if check["detail"].startswith("last fired")]
    assert fired == ["PreToolUse"]
