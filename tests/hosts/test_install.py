"""Install and uninstall, on files as users keep them."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from kcpgit import hosts, places
from kcpgit.errors import KcpgitError
from kcpgit.install import installing
from tests.hosts.installs import SCOPES, install, problems, snapshot, status, target_in, uninstall
from tests.world import write

OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit.sh"}]}
PROJECT_FILES = {
    ".claude/settings.json": '{"permissions": {"deny": ["Bash(curl *)"]}, "hooks": { }}',
    ".claude/agents/strict.md": "---\nname: reviewer\ndescription: Reviews code\ntools: Read, Grep\n---\nBe strict.",
    ".mcp.json": "{\n}\n",
    "opencode.jsonc": '// Ours\n{\n\t"mcp": {\n\t\t"db": {"type": "local"}, // keep\n\t},\n}\n',
    ".gemini/settings.json": b'\xef\xbb\xbf{\r\n  "theme": "\xc3\xa9" // mine\r\n}\r\n',
    ".codex/config.toml": '# Models\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n# The end',
    ".cursor/hooks.json": '{"version": 1, "hooks": {"stop": [\n]}}',
    ".cursor/mcp.json": "",
    "AGENTS.md": "# Rules\n\nNo tabs.",
    "CLAUDE.md": "# Reglas\r\n\r\nAñade pruebas.\r\n".encode("utf-16"),
    "GEMINI.md": "Be brief.\n\n\n",
}
HOME_FILES = {
    ".kimi-code/config.toml": '[[hooks]] # mine\nevent = "Stop"\ncommand = "say"\n\n# Later\n[models.m]\n',
    ".claude.json": '{\n  "numStartups": 3,\n  "projects": {}\n}',
    ".config/opencode/opencode.json": '{"$schema": "https://opencode.ai/config.json"}',
    ".gemini/settings.json": " \n",
    ".codex/AGENTS.md": "Mine",
}


def live_in(world, repo):
    for name, content in PROJECT_FILES.items():
        write(repo / name, content)
    world.commit_all(repo)
    write(repo / ".claude/settings.local.json", json.dumps({"hooks": {"PreToolUse": [OWN_HOOK], "Stop": []}}, indent=4))
    write(repo / ".git/info/exclude", ".claude/settings.local.json")
    for name, content in HOME_FILES.items():
        write(world.home / name, content)


def hook_says(world, folder, settings_file, event="PreToolUse"):
    """What the installed line answers to a forced push."""
    [handler] = json.loads(settings_file.read_text())["hooks"][event][-1]["hooks"]
    call = {"tool_name": "Bash", "tool_input": {"command": "git push --force"}}
    payload = {"hook_event_name": event, "session_id": folder.name, "cwd": str(folder), **call}
    return world.run(folder, "sh", "-c", handler["command"], stdin=json.dumps(payload)).stdout


def tools_offered(world, folder, *argv):
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "0"}}
    messages = [
        {"id": 1, "method": "initialize", "params": hello},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/list"},
    ]
    stdin = "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
    answer = world.run(folder, *argv, stdin=stdin).stdout.splitlines()[-1]
    return [tool["name"] for tool in json.loads(answer)["result"]["tools"]]


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("is_lived_in", [False, True], ids=["bare", "lived-in"])
def test_install_is_repeatable_and_uninstall_gives_back_every_byte(world, repo, scope, is_lived_in):
    if is_lived_in:
        live_in(world, repo)
    (world.home / ".copilot").mkdir()
    before = snapshot(world)

    planned = installing.install(hosts.NAMES, target_in(repo, scope)).changes()
    assert snapshot(world) == before
    assert install(repo, scope=scope).changes() == planned != []
    assert install(repo, scope=scope).changes() == []
    assert problems(repo) == []

    uninstall(repo, scope=scope)
    assert snapshot(world) == before
    assert not list(world.home.glob(".local/state/kcpgit/install-*"))


@pytest.mark.parametrize("removal", [SCOPES, SCOPES[::-1]], ids=" ".join)
def test_every_scope_together_is_removed_in_any_order(world, repo, removal):
    live_in(world, repo)
    before = snapshot(world)
    for scope in SCOPES:
        install(repo, scope=scope)
    for scope in removal:
        uninstall(repo, scope=scope)
        assert problems(repo) == []
    assert snapshot(world) == before


GAP = st.sampled_from(["", " ", "\n", "\r\n", "\n\t", " /* why */ ", " // why\n"])


@settings(max_examples=40, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(
        ["{~}~", '~{~"hooks":~{~}~}~', '{"hooks":~{~"AfterTool":~[~]~},~"mcpServers":~{~}~}', '{~"a":~1~}']
    ),
    st.data(),
)
def test_json_in_any_layout_comes_back_as_it_was(world, repo, shape, data):
    text = "".join(data.draw(GAP) if letter == "~" else letter for letter in shape)
    config = write(world.home / ".gemini/settings.json", text)
    install(repo, "gemini", scope="user")
    uninstall(repo, "gemini", scope="user")
    assert config.read_bytes() == text.encode()


@pytest.mark.parametrize("is_lived_in", [False, True], ids=["bare", "lived-in"])
def test_git_sees_nothing_of_a_plain_install(world, repo, is_lived_in):
    if is_lived_in:
        live_in(world, repo)
    install(repo)
    assert status(world, repo) == ""


def test_what_git_cannot_be_told_to_ignore_is_left_out_or_goes_to_the_users_settings(world, repo):
    write(repo / ".gitignore", "!.claude/skills/**\n")
    write(repo / ".claude/settings.local.json", "{}\n")
    world.commit_all(repo)
    edits = install(repo, "claude-code")
    assert status(world, repo) == ""
    assert ".claude/skills/kcpgit/SKILL.md was left out" in " ".join(edits.remarks)
    assert '"deny"' in hook_says(world, repo, world.home / ".claude/settings.json")


@pytest.mark.parametrize("pull", [["--ff-only"], ["--rebase"], ["--no-rebase"]], ids=" ".join)
def test_a_pull_of_the_teams_files_is_not_blocked_and_a_plain_uninstall_leaves_them(world, pull):
    _, (mine, theirs) = world.team()
    install(mine)
    if pull != ["--ff-only"]:
        write(mine / "mine.py", "x = 1\n")
        world.commit_all(mine)
    install(theirs, "claude-code", "opencode", "codex", "gemini", "copilot", "cursor", scope="team")
    write(theirs / "CLAUDE.md", "Our rules.\n")
    world.commit_all(theirs)
    world.git(theirs, "push")
    assert not world.git(theirs, "grep", "-lF", str(Path(sys.executable).parent), check=False)

    world.git(mine, "pull", *pull)
    install(mine)
    assert (status(world, mine), problems(mine)) == ("", [])
    assert "uninstall --team" in uninstall(mine).remarks[0]
    assert status(world, mine) == ""


def test_a_team_install_after_a_plain_one_can_be_committed_whole(world, repo):
    install(repo)
    install(repo, scope="team")
    world.commit_all(repo)
    committed = set(world.git(repo, "ls-files").splitlines())
    assert {".mcp.json", ".opencode/plugins/kcpgit.js", ".claude/skills/kcpgit/SKILL.md"} <= committed
    assert not world.git(repo, "grep", "-lF", str(Path(sys.executable).parent), check=False)


def test_taking_back_a_team_install_leaves_the_clones_own_whole_and_hidden(world, repo):
    names = ("claude-code", "opencode", "codex")
    install(repo, *names)
    before = {path: path.read_bytes() for path in repo.glob(".[ac]*/**/*.*")}
    install(repo, "claude-code", "opencode", scope="team")
    uninstall(repo, "claude-code", "opencode", scope="team")
    assert {path: path.read_bytes() for path in repo.glob(".[ac]*/**/*.*")} == before
    assert status(world, repo) == ""


@pytest.mark.parametrize("scope", SCOPES)
@pytest.mark.parametrize("is_reinstalled", [False, True], ids=["as it was", "installed again"])
def test_what_the_last_release_installed_is_removed_too(world, repo, not_upgraded, scope, is_reinstalled):
    names = ("claude-code", "opencode", "kimi", "codex", "gemini")
    write(repo / "AGENTS.md", "# Rules\n\nNo tabs.")
    write(repo / "opencode.json", '{"mcp": {}, "theme": "dark"}')
    write(repo / ".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nBe strict.\n")
    world.commit_all(repo)
    before = snapshot(world)
    not_upgraded.run(repo, "kcpgit", "install", *names, *([] if scope == "project" else [f"--{scope}"]))
    if is_reinstalled:
        install(repo, *names, scope=scope)
        assert not (repo / "CLAUDE.md").exists() and not (world.home / ".config/opencode/AGENTS.md").exists()
        assert scope == "team" or status(world, repo) == ""
        assert problems(repo) == []
    uninstall(repo, scope=scope)
    assert snapshot(world) == before


@pytest.mark.parametrize("names", [("claude-code", "copilot"), ("copilot", "claude-code")], ids=" ".join)
def test_the_server_entry_that_two_hosts_share_goes_with_the_last(repo, names):
    install(repo, *names, scope="team")
    for name, is_left in zip(names, [True, False], strict=True):
        uninstall(repo, name, scope="team")
        assert (repo / ".mcp.json").exists() == is_left
        assert problems(repo) == []


def test_a_later_worktree_has_hooks_and_tools_and_another_project_has_neither(world, repo):
    install(repo, "codex")
    world.git(repo, "worktree", "add", "-q", "../later")
    server = tomllib.loads((world.home / ".codex/config.toml").read_text())["mcp_servers"]["kcpgit"]
    for folder, is_served in [(world.root / "later", True), (world.repository("other"), False)]:
        assert ('"deny"' in hook_says(world, folder, world.home / ".codex/hooks.json")) == is_served
        assert ("memory_add" in tools_offered(world, folder, server["command"], *server["args"])) == is_served


def test_installing_in_one_worktree_serves_all_and_uninstalling_in_another_cleans_all(world, repo):
    world.git(repo, "worktree", "add", "-q", "../second")
    second, before = world.root / "second", snapshot(world)
    install(second)
    assert status(world, repo) == status(world, second) == ""
    assert problems(repo, "claude-code", "opencode", "kimi", "gemini", "copilot", "cursor") == []
    uninstall(repo)
    assert snapshot(world) == before


def test_the_worktrees_of_a_bare_repository_are_served(world, repo):
    bare = world.clone(repo, "bare.git", "--bare")
    for name in ("one", "two"):
        world.git(bare, "worktree", "add", "-q", f"../{name}")
    install(world.root / "one", "claude-code")
    assert '"deny"' in hook_says(world, world.root / "two", world.home / ".claude/settings.json")


def test_the_users_entries_and_comments_stay_also_when_added_later(world, repo):
    live_in(world, repo)
    install(repo)
    install(repo, "opencode", "codex", scope="team")
    local = repo / ".claude/settings.local.json"
    assert json.loads(local.read_text())["hooks"]["PreToolUse"][0] == OWN_HOOK
    assert '"db": {"type": "local"}, // keep\n' in (repo / "opencode.jsonc").read_text()

    changed = json.loads(local.read_text())
    changed["hooks"]["SessionEnd"][0]["hooks"] += OWN_HOOK["hooks"]
    write(local, json.dumps(changed))
    codex = repo / ".codex/config.toml"
    write(codex, codex.read_text() + "\n# Added later\n[features]\nplugins = false\n")
    uninstall(repo)

    kept = {"PreToolUse": [OWN_HOOK], "SessionEnd": [{"hooks": OWN_HOOK["hooks"]}]}
    assert json.loads(local.read_text()) == {"hooks": kept}
    assert "# Added later" in codex.read_text()
    assert tomllib.loads(codex.read_text()).keys() == {"model", "mcp_servers", "features"}
    assert "kcpgit" not in codex.read_text()


@pytest.mark.parametrize(
    ("name", "content", "scope"),
    [
        ("project/.claude/settings.local.json", '{"hooks": {', "project"),
        ("project/.claude/settings.local.json", '{"hooks": {},}', "project"),
        ("project/.claude/settings.local.json", '{"hooks": {"Stop": {}}}', "project"),
        ("home/.kimi-code/config.toml", "hooks = 3", "project"),
        ("project/.mcp.json", "[]", "team"),
        ("project/opencode.json", b"\x00\x01\x02\xff" * 9, "team"),
        ("project/AGENTS.md", "<!-- kcpgit:begin -->\nMy own words\n", "team"),
        ("project/.codex/config.toml", "model = ", "team"),
    ],
)
def test_a_config_that_cannot_be_parsed_is_refused_and_nothing_changes(world, repo, name, content, scope):
    path = write(world.root / name, content)
    before = snapshot(world)
    with pytest.raises(KcpgitError, match=path.name):
        install(repo, scope=scope)
    assert snapshot(world) == before


def test_a_file_that_its_host_rewrites_meanwhile_is_not_overwritten(world, repo):
    edits = installing.install(["claude-code"], target_in(repo))
    state = write(world.home / ".claude.json", '{"numStartups": 4}')
    with pytest.raises(KcpgitError, match="run this again"):
        edits.save()
    assert state.read_text() == '{"numStartups": 4}'


def test_no_hooks_is_only_the_server_and_the_skills_even_where_another_project_has_hooks(world, repo):
    changes = install(repo, "claude-code", hooks=False).changes()
    assert {label for change in changes for label in change.pieces} == {"MCP server", "skill", "ignore rule"}
    install(world.repository("other"), "codex")
    install(repo, "codex", hooks=False)
    assert hook_says(world, repo, world.home / ".codex/hooks.json") == ""
    assert problems(repo) == []


def test_what_another_host_or_project_uses_outlives_an_uninstall(world, repo):
    other, deleted = world.repository("other"), world.repository("deleted")
    install(repo, "kimi", "opencode")
    for project in (other, deleted):
        install(project, "kimi")
    shutil.rmtree(deleted)

    uninstall(repo, "kimi")
    assert (repo / ".agents/skills/kcpgit/SKILL.md").exists() and status(world, repo) == ""
    assert problems(other, "kimi") == problems(repo, "opencode") == []
    uninstall(other, "kimi")
    assert not (world.home / ".kimi-code").exists()


def test_a_plain_install_does_not_narrow_the_last_releases_user_install(world, repo):
    install(repo, "codex", scope="user")
    hooks = world.home / ".codex/hooks.json"
    write(hooks, hooks.read_text().replace(f" --only-in {world.home}/.codex/kcpgit-projects", ""))
    (world.home / ".codex/kcpgit-projects").unlink()
    install(repo, "codex")
    uninstall(repo, "codex")
    assert '"deny"' in hook_says(world, world.repository("other"), hooks)


def test_every_skill_among_the_templates_is_installed(world, repo, monkeypatch):
    templates = shutil.copytree(places.bundled("templates"), world.root / "templates")
    write(templates / "skills/another/SKILL.md", "---\nname: another\ndescription: Another\n---\nText.\n")
    monkeypatch.setattr(places, "bundled", lambda name: str(templates))
    install(repo, "claude-code")
    assert {"kcpgit", "another"} <= {path.parent.name for path in repo.glob(".claude/skills/*/SKILL.md")}
    uninstall(repo)
    assert not (repo / ".claude").exists()


def test_beside_the_plugin_the_skills_are_not_listed_twice(world, repo):
    install(repo, "claude-code")
    write(world.home / ".claude/settings.json", '{"enabledPlugins": {"kcpgit@kcpgit": true}}')
    install(repo, "claude-code")
    assert not (repo / ".claude/skills").exists()


def test_kimis_inline_list_of_hooks_is_extended(world, repo):
    config = write(world.home / ".kimi-code/config.toml", 'hooks = [ ]\ndefault_model = "m"\n')
    install(repo, "kimi")
    for hook in tomllib.loads(config.read_text())["hooks"]:
        assert hook.keys() - {"matcher"} == {"event", "command"}
    uninstall(repo, "kimi")
    assert config.read_text() == 'hooks = [ ]\ndefault_model = "m"\n'


def test_codex_asks_before_a_tool_deletes_or_pushes_and_waits_for_the_sessions_end(world, repo):
    old_entry = '[mcp_servers.kcpgit]\ncommand = "kcpgit"\nargs = ["mcp"]\ndefault_tools_approval_mode = "approve"\n'
    config = write(repo / ".codex/config.toml", old_entry)
    install(repo, "codex", scope="team")
    server = tomllib.loads(config.read_text())["mcp_servers"]["kcpgit"]
    assert "default_tools_approval_mode" not in server
    assert "memory_add" in server["tools"]
    assert server["tools"].keys().isdisjoint({"memory_sync", "memory_delete", "memory_import", "memory_config"})
    assert json.loads((repo / ".codex/hooks.json").read_text())["hooks"]["SessionEnd"][0]["hooks"][0]["timeout"] == 3


def test_links_are_edited_through_unless_a_committed_one_leads_outside(world, repo):
    write(repo / "AGENTS.md", "# Rules\n")
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    install(repo, "claude-code", "opencode", scope="team")
    assert (repo / "CLAUDE.md").is_symlink() and (repo / "AGENTS.md").read_text().count("kcpgit:begin") == 1

    outside = write(world.root / "notes.txt", "mine\n")
    (repo / "GEMINI.md").symlink_to(outside)
    world.commit_all(repo)
    with pytest.raises(KcpgitError, match="symlink"):
        install(repo, "gemini", scope="team")
    assert outside.read_text() == "mine\n"


def test_a_skills_folder_that_is_a_link_stays_clean(world, repo):
    write(repo / ".agents/skills/ours/SKILL.md", "Ours.\n")
    (repo / ".claude").mkdir()
    (repo / ".claude/skills").symlink_to("../.agents/skills")
    world.commit_all(repo)
    install(repo, "claude-code", "opencode")
    uninstall(repo, "claude-code")
    assert (repo / ".agents/skills/kcpgit/SKILL.md").exists() and status(world, repo) == ""


def test_a_settings_file_of_ours_goes_though_opencode_has_added_its_schema(repo):
    install(repo, "opencode", scope="team")
    config = repo / "opencode.json"
    write(config, json.dumps({"$schema": "https://opencode.ai/config.json"} | json.loads(config.read_text())))
    uninstall(repo, "opencode")
    assert not config.exists()


def test_the_command_finds_the_hosts_in_use(world, repo):
    write(repo / ".github/workflows/test.yml", "")
    assert "name yours" in world.kcp(repo, "install", check=False).stderr
    (repo / ".claude").mkdir()
    assert world.json(repo, "install")["hosts"] == ["claude-code"]
