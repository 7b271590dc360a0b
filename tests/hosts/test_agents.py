"""Agent definitions: ours take no other's place, and give no agent more than it had."""

import json
import tomllib

import pytest

from kcpgit import hosts, places
from kcpgit.install.detection import detected
from kcpgit.memory import frontmatter
from tests.hosts.installs import define_agent, install, problems, snapshot, status, uninstall
from tests.world import write

TOLD_TO_WRITE = "At the end, update"


def definition(fields=""):
    return f"---\nname: reviewer\ndescription: Reviews code\n{fields}---\nBe strict.\n"


def definitions_in(repo):
    return sorted(path.relative_to(repo).as_posix() for path in repo.glob(".*/agents/*"))


def test_an_agent_is_copied_to_each_host_and_the_original_gets_only_a_section(repo):
    own = write(repo / ".claude/agents/strict.md", definition("model: sonnet\n"))
    install(repo, scope="team")

    assert own.read_text().startswith(definition("model: sonnet\n")) and TOLD_TO_WRITE in own.read_text()
    parts = frontmatter.split((repo / ".opencode/agents/reviewer.md").read_text())
    assert frontmatter.load(parts.header) == {"description": "Reviews code", "mode": "all"}
    assert parts.body.count("Be strict.") == parts.body.count("## Your memory") == 1
    assert "Be strict." in tomllib.loads((repo / ".codex/agents/reviewer.toml").read_text())["developer_instructions"]
    # Copilot and Cursor read Claude Code's definitions.
    assert [path.split("/")[0] for path in definitions_in(repo)] == [
        ".claude",
        ".codex",
        ".gemini",
        ".kimi-code",
        ".opencode",
    ]


@pytest.mark.parametrize("scope", ["project", "team"])
@pytest.mark.parametrize(
    ("path", "text"),
    [
        (".claude/agents/mine.md", definition()),
        (".claude/plugins/cache/market/kit/1.0/agents/reviewer.md", definition()),
        (".config/opencode/agent/reviewer.md", "---\ndescription: Reviews\n---\nText.\n"),
        (".config/opencode/opencode.json", '{"agent": {"reviewer": {"tools": {"write": false}}}}'),
        (".codex/config.toml", '[agents.reviewer]\nconfig_file = "reviewer.toml"\n'),
        (".agents/agents/reviewer.md", definition()),
    ],
)
def test_the_users_own_and_a_plugins_agent_are_not_shadowed(world, repo, path, text, scope):
    write(world.home / path, text)
    install(repo, scope=scope)
    assert "No new definition of reviewer" in define_agent(repo, "reviewer").remarks[0]
    assert definitions_in(repo) == []


@pytest.mark.parametrize("name", ["Explore", "plan", "build", "coder", "worker", "generalist"])
def test_a_built_in_agent_is_not_shadowed(repo, name):
    write(repo / f"agent-memory/{name}/MEMORY.md", "- Handlers live in api/.\n")
    install(repo)
    assert not list(repo.glob(f".*/agents/{name}.*"))


def test_a_name_that_is_built_into_a_host_that_nobody_uses_is_free(repo):
    install(repo, "claude-code")
    define_agent(repo, "research")
    assert (repo / ".claude/agents/research.md").exists()


def test_a_page_alone_is_defined_for_this_clone_but_not_for_the_team(world, repo):
    install(repo, "claude-code", scope="team")
    assert definitions_in(repo) == []
    world.commit_all(repo)
    install(repo, "claude-code")
    assert (definitions_in(repo), status(world, repo)) == ([".claude/agents/reviewer.md"], "")


@pytest.mark.parametrize(
    ("path", "fields"),
    [
        (".claude/agents/reviewer.md", "tools: Read, Grep, Glob\n"),
        (".claude/agents/reviewer.md", "tools: [Read, 'Bash(git diff *)']\n"),
        (".claude/agents/reviewer.md", "disallowedTools: Write, Edit\n"),
        (".claude/agents/reviewer.md", "permissionMode: plan\n"),
        (".opencode/agents/reviewer.md", "tools:\n  write: false\n  edit: false\n"),
        (".opencode/agents/reviewer.md", "permission:\n  edit: deny\n"),
        (".opencode/agents/reviewer.md", "permissions:\n  - {action: edit, resource: '*', effect: deny}\n"),
        (".gemini/agents/reviewer.md", "tools:\n  - read_file\n"),
        (".github/agents/reviewer.agent.md", "tools: ['read', 'search']\n"),
        (".cursor/agents/reviewer.md", "readonly: true\n"),
    ],
)
def test_a_read_only_agent_is_not_told_to_write_and_is_not_copied_without_its_limits(repo, path, fields):
    own = write(repo / path, definition(fields))
    install(repo, scope="team")
    assert "agent-memory/reviewer/MEMORY.md" in own.read_text() and TOLD_TO_WRITE not in own.read_text()
    assert definitions_in(repo) == [path]


@pytest.mark.parametrize(("tools", "is_told"), [("Read, Edit", True), ("Read", False)])
def test_where_a_committed_definition_is_left_alone_the_hook_asks_for_the_update(world, repo, tools, is_told):
    write(repo / ".claude/agents/reviewer.md", definition(f"tools: {tools}\n"))
    world.commit_all(repo)
    install(repo, "claude-code")
    start = {"hook_event_name": "SubagentStart", "session_id": "s", "agent_type": "reviewer", "agent_id": "a"}
    told = world.kcp(repo, "hook", "claude-code", stdin=json.dumps(start)).stdout
    assert "Be kind." in told and (TOLD_TO_WRITE in told) == is_told


def test_a_definition_of_ours_gives_way_to_one_that_the_user_writes_later(world, repo):
    install(repo, "claude-code")
    write(world.home / ".claude/agents/reviewer.md", definition("tools: Read\n"))
    assert "hides or widens" in problems(repo)[0]
    install(repo, "claude-code")
    assert definitions_in(repo) == problems(repo) == []


def test_a_generated_definition_that_the_user_edited_loses_only_its_section(repo):
    install(repo, "claude-code", "opencode")
    assert len(define_agent(repo, "planner").changes()) == 2
    edited = repo / ".opencode/agents/planner.md"
    write(edited, edited.read_text().replace("You are this project's planner agent.", "Plan in small steps."))

    uninstall(repo)
    assert edited.read_text() == (
        '---\ndescription: "The planner agent, which keeps its own memory of this project."\nmode: "all"\n---\n'
        "Plan in small steps.\n"
    )
    assert not (repo / ".claude").exists()


def test_an_agent_made_before_any_install_is_no_sign_of_a_host_and_outlives_uninstall(world, repo):
    assert len(define_agent(repo, "reviewer").changes()) == 3
    assert detected(places.enclosing(str(repo))) == []
    before = snapshot(world)
    install(repo, *hosts.NAMES)
    uninstall(repo)
    assert snapshot(world) == before
