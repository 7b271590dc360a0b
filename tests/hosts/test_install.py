"""Install, uninstall and doctor, on files as users keep them."""

import json
import sys
import tomllib
from pathlib import Path

import pytest

from kcpgit import hosts, jsonc, places
from kcpgit.errors import KcpgitError
from kcpgit.hosts.target import Target
from kcpgit.install import installing
from kcpgit.install.doctor import examine
from kcpgit.memory import frontmatter
from tests.world import write

OWN_HOOK = {"matcher": "Bash", "hooks": [{"type": "command", "command": "./audit.sh"}]}
REVIEWER = "---\nname: reviewer\ndescription: Reviews code\ntools: Read, Grep\nhooks:\n  Stop: []\n---\nBe strict."
USERS_FILES = {
    "project/.claude/settings.local.json": json.dumps({"hooks": {"PreToolUse": [OWN_HOOK], "Stop": []}}, indent=4),
    "project/.claude/settings.json": '{"permissions": {"deny": ["Bash(curl *)"]}, "hooks": {}}',
    "project/.claude/agents/strict.md": REVIEWER,
    "project/.mcp.json": "{}\n",
    "project/opencode.jsonc": '// Ours\n{\n\t"mcp": {\n\t\t"db": {"type": "local"}, // keep\n\t},\n}\n',
    "project/.gemini/settings.json": b'\xef\xbb\xbf{\r\n  "theme": "\xc3\xa9" // mine\r\n}\r\n',
    "project/.codex/config.toml": '# Models\nmodel = "m"\n\n[mcp_servers.db]\ncommand = "db"\n# The end',
    "project/AGENTS.md": "# Rules\n\nNo tabs.",
    "project/CLAUDE.md": "# Reglas\r\n\r\nAñade pruebas.\r\n".encode("utf-16"),
    "project/GEMINI.md": "",
    "home/.kimi-code/config.toml": '[[hooks]] # mine\nevent = "Stop"\ncommand = "say"\n\n# Later\n[models.m]\n',
    "home/.claude.json": '{\n  "numStartups": 3\n}',
}


@pytest.fixture
def repo(world):
    root = world.repository()
    write(root / "agent-memory/reviewer/MEMORY.md", "## Project conventions\n- Be kind.\n")
    return root


def target_in(repo, scope="project"):
    return Target(scope, None if scope == "user" else places.enclosing(str(repo)))


def snapshot(world):
    paths = [path for path in world.root.rglob("*") if not {".local", "objects"} & set(path.parts)]
    return {str(path.relative_to(world.root)): path.is_file() and path.read_bytes() for path in paths}


def problems(repo):
    return [check for check in examine(places.enclosing(str(repo)), []) if check.status == "problem"]


@pytest.mark.parametrize("scope", ["project", "team", "user"])
@pytest.mark.parametrize("existing", [{}, USERS_FILES], ids=["bare", "lived-in"])
def test_install_is_repeatable_and_uninstall_gives_back_every_byte(world, repo, scope, existing):
    for name, content in existing.items():
        write(world.root / name, content)
    (world.home / ".codex").mkdir()
    target, before = target_in(repo, scope), snapshot(world)

    planned = installing.install(hosts.NAMES, target, dry_run=True)
    assert snapshot(world) == before
    assert installing.install(hosts.NAMES, target) == planned != []
    assert installing.install(hosts.NAMES, target) == []
    assert problems(repo) == []

    installing.uninstall(hosts.NAMES, target)
    assert snapshot(world) == before


def test_git_add_takes_no_path_of_this_machine_and_all_of_the_teams_files(world, repo):
    def staged_with(text):
        world.git(repo, "add", "-A")
        return set(world.git(repo, "grep", "--cached", "-lF", text, check=False).splitlines())

    installing.install(hosts.NAMES, target_in(repo))
    assert str(Path(sys.executable).parent) in (repo / ".mcp.json").read_text()
    assert staged_with(str(Path(sys.executable).parent)) == set()

    installing.install(hosts.NAMES, target_in(repo, "team"))
    assert {".mcp.json", "opencode.json", ".opencode/plugins/kcpgit.js"} <= staged_with("kcpgit")
    assert staged_with(str(Path(sys.executable).parent)) == set()


def test_a_file_that_the_user_had_is_not_ignored_but_warned_of(world, repo):
    write(repo / ".mcp.json", '{"mcpServers": {"db": {"command": "db"}}}')
    said = world.kcp(repo, "install", "claude-code").stderr
    assert "Do not commit kcpgit's entry in .mcp.json:" in said
    assert "Git ignores what names paths on this machine: .claude/settings.local.json." in said
    assert "?? .mcp.json" in world.git(repo, "status", "--porcelain")


def test_the_users_entries_and_comments_stay_also_when_added_later(world, repo):
    for name, content in USERS_FILES.items():
        write(world.root / name, content)
    installing.install(hosts.NAMES, target_in(repo))
    settings = repo / ".claude/settings.local.json"
    assert json.loads(settings.read_text())["hooks"]["PreToolUse"][0] == OWN_HOOK
    assert '"db": {"type": "local"}, // keep\n' in (repo / "opencode.jsonc").read_text()

    changed = json.loads(settings.read_text())
    changed["hooks"]["SessionEnd"][0]["hooks"] += OWN_HOOK["hooks"]
    write(settings, json.dumps(changed))
    codex = repo / ".codex/config.toml"
    write(codex, codex.read_text() + "\n# Added later\n[features]\nplugins = false\n")
    installing.uninstall(hosts.NAMES, target_in(repo))

    kept = {"PreToolUse": [OWN_HOOK], "Stop": [], "SessionEnd": [{"hooks": OWN_HOOK["hooks"]}]}
    assert json.loads(settings.read_text()) == {"hooks": kept}
    assert "# Added later" in codex.read_text()
    assert tomllib.loads(codex.read_text()).keys() == {"model", "mcp_servers", "features"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("project/.claude/settings.local.json", '{"hooks": {'),
        ("project/.claude/settings.local.json", '{"hooks": {},}'),
        ("project/.claude/settings.local.json", '{"hooks": {"Stop": {}}}'),
        ("project/.mcp.json", "[]"),
        ("project/opencode.json", b"\x00\x01\x02\xff" * 9),
        ("project/AGENTS.md", "<!-- kcpgit:begin -->\nMy own words\n"),
        ("project/.codex/config.toml", "model = "),
        ("home/.kimi-code/config.toml", "hooks = 3"),
    ],
)
def test_a_config_that_cannot_be_parsed_is_refused_and_nothing_changes(world, repo, name, content):
    path = write(world.root / name, content)
    before = snapshot(world)
    with pytest.raises(KcpgitError, match=path.name):
        installing.install(hosts.NAMES, target_in(repo))
    assert snapshot(world) == before


def test_team_files_name_no_path_of_this_machine_and_a_plain_install_leaves_them(world, repo):
    installing.install(["claude-code", "opencode", "codex", "gemini"], target_in(repo, "team"))
    world.commit_all(repo)
    assert not world.git(repo, "grep", "-lE", r"launch\.py|/bin/", check=False)

    installing.install(["claude-code", "opencode", "codex", "gemini"], target_in(repo))
    assert world.git(repo, "status", "--porcelain") == ""
    assert problems(repo) == []


def test_no_hooks_is_only_the_server_and_the_skill(repo):
    changes = installing.install(["claude-code"], target_in(repo), hooks=False)
    assert {change.path for change in changes} == {".mcp.json", ".git/info/exclude", ".claude/skills/kcpgit/SKILL.md"}
    assert problems(repo) == []


def test_what_another_host_or_project_uses_outlives_an_uninstall(world, repo):
    other = world.repository("other")
    installing.install(["kimi", "opencode"], target_in(repo))
    installing.install(["kimi"], target_in(other))

    installing.uninstall(["kimi"], target_in(repo))
    assert (repo / "AGENTS.md").exists() and (repo / ".agents/skills/kcpgit/SKILL.md").exists()
    assert problems(other) == problems(repo) == []
    installing.uninstall(["kimi"], target_in(other))
    assert not (world.home / ".kimi-code").exists()


def test_kimis_inline_list_of_hooks_is_extended(world, repo):
    config = write(world.home / ".kimi-code/config.toml", 'hooks = []\ndefault_model = "m"\n')
    installing.install(["kimi"], target_in(repo))
    assert {frozenset(hook) - {"matcher"} for hook in tomllib.loads(config.read_text())["hooks"]} == {
        frozenset({"event", "command"})
    }
    installing.uninstall(["kimi"], target_in(repo))
    assert config.read_text() == 'hooks = []\ndefault_model = "m"\n'


def test_an_agent_is_defined_in_each_dialect_and_an_existing_one_gets_only_a_section(repo):
    own = write(repo / ".claude/agents/strict.md", REVIEWER)
    installing.install(hosts.NAMES, target_in(repo))

    assert own.read_text().startswith(REVIEWER) and "agent-memory/reviewer/MEMORY.md" in own.read_text()
    assert not (repo / ".claude/agents/reviewer.md").exists()
    parts = frontmatter.split((repo / ".opencode/agents/reviewer.md").read_text())
    assert frontmatter.load(parts.header) == {"description": "Reviews code", "mode": "all"}
    assert parts.body.count("Be strict.") == parts.body.count("## Your memory") == 1
    assert "Be strict." in tomllib.loads((repo / ".codex/agents/reviewer.toml").read_text())["developer_instructions"]


def test_a_generated_definition_that_the_user_edited_loses_only_its_section(repo):
    installing.install(["claude-code", "opencode"], target_in(repo))
    assert len(installing.define_agent(places.enclosing(str(repo)), "planner")) == 2
    edited = repo / ".opencode/agents/planner.md"
    write(edited, edited.read_text().replace("You are this project's planner agent.", "Plan in small steps."))

    installing.uninstall(hosts.NAMES, target_in(repo))
    assert edited.read_text() == (
        '---\ndescription: "The planner agent, which keeps its own memory of this project."\nmode: all\n---\n'
        "Plan in small steps.\n"
    )
    assert not (repo / ".claude").exists()


def test_an_agent_made_before_any_install_is_no_sign_of_a_host_and_outlives_uninstall(world, repo):
    checkout = places.enclosing(str(repo))
    assert len(installing.define_agent(checkout, "reviewer")) == 3
    assert installing.detected(checkout) == []
    before = snapshot(world)
    installing.install(hosts.NAMES, target_in(repo))
    installing.uninstall(hosts.NAMES, target_in(repo))
    assert snapshot(world) == before


def test_links_are_edited_through_unless_a_committed_one_leads_outside(world, repo):
    write(repo / "AGENTS.md", "# Rules\n")
    (repo / "CLAUDE.md").symlink_to("AGENTS.md")
    installing.install(["claude-code", "opencode"], target_in(repo))
    assert (repo / "CLAUDE.md").is_symlink() and (repo / "AGENTS.md").read_text().count("kcpgit:begin") == 1

    outside = write(world.root / "notes.txt", "mine\n")
    (repo / "GEMINI.md").symlink_to(outside)
    world.commit_all(repo)
    with pytest.raises(KcpgitError, match="symlink"):
        installing.install(["gemini"], target_in(repo))
    assert outside.read_text() == "mine\n"


def test_the_commands_detect_hosts_and_doctor_finds_a_moved_environment(world, repo):
    assert "name yours" in world.kcp(repo, "install", check=False).stderr
    (repo / ".claude").mkdir()
    assert world.json(repo, "install")["hosts"] == ["claude-code"]
    assert "settings.local.json" not in world.git(repo, "status", "--porcelain", "-uall")
    world.kcp(repo, "hook", "claude-code", stdin='{"hook_event_name": "PreToolUse", "tool_name": "Bash"}')
    details = {check["subject"]: check["detail"] for check in world.json(repo, "doctor")}
    assert details["PreToolUse"].startswith("last fired") and details["Stop"].startswith("never")

    settings = repo / ".claude/settings.local.json"
    write(settings, settings.read_text().replace("/bin/python", "/gone/python"))
    done = world.kcp(repo, "doctor", check=False)
    assert done.returncode == 1 and "kcpgit install claude-code" in done.stdout
    world.kcp(repo, "install")
    assert "/gone/" not in settings.read_text()


@pytest.mark.parametrize(
    "text",
    [
        "{}",
        '{"a": 1}',
        '{"a": "// no comment", }',
        "{ /* only a comment */\n}",
        '{\n  "a": [1, 2] // why\n  // and more\n}',
        '{"a": 1 // why\n}',
        '{\n  "a": 1, /* x */\n  "b": {},\n}\n',
    ],
)
def test_a_json_edit_is_undone_exactly(text):
    edited = jsonc.put(text, ["new", "list", 0], {"k": "é"})
    assert jsonc.parse(edited).value == jsonc.parse(text).value | {"new": {"list": [{"k": "é"}]}}
    assert jsonc.delete(edited, ["new"]) == text


@pytest.mark.parametrize("is_the_users", [False, True])
def test_a_schema_line_keeps_a_file_only_if_it_was_there_before(repo, is_the_users):
    config, schema = repo / "opencode.json", {"$schema": "https://opencode.ai/config.json"}
    if is_the_users:
        write(config, json.dumps(schema))
    installing.install(["opencode"], target_in(repo))
    write(config, json.dumps(schema | json.loads(config.read_text())))  # As OpenCode does.
    installing.uninstall(["opencode"], target_in(repo))
    assert (config.exists() and json.loads(config.read_text())) == (is_the_users and schema)
