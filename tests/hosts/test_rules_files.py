"""Every rules file that reached the model before an install still does."""

import itertools

import pytest

from kcpgit import hosts
from kcpgit.config_edits.text_pieces import marked
from tests.hosts.installs import SCOPES, install, uninstall
from tests.world import write

# In some host, each of these hides another, or is hidden by one.
IN_PROJECT = ["AGENTS.md", "CLAUDE.md", ".claude/CLAUDE.md", "CLAUDE.local.md", "AGENTS.override.md", "GEMINI.md"]
IN_HOME = [".claude/CLAUDE.md", ".config/opencode/AGENTS.md", ".codex/AGENTS.md", ".codex/AGENTS.override.md"]


@pytest.mark.parametrize("scope", SCOPES)
def test_no_host_creates_a_rules_file_or_loses_a_word_of_one(world, repo, scope):
    candidates = [repo / name for name in IN_PROJECT] + [world.home / name for name in IN_HOME]
    layouts = [[], [repo / "AGENTS.md"], [repo / "CLAUDE.md", world.home / ".claude/CLAUDE.md"]]
    for existing, names in itertools.product(layouts, [hosts.NAMES, ["opencode"], ["codex", "claude-code"]]):
        for path in existing:
            write(path, "Never edit generated/.\n")
        install(repo, *names, scope=scope)
        assert [path for path in candidates if path.exists()] == existing
        assert all(path.read_text().startswith("Never edit generated/.\n") for path in existing)
        uninstall(repo, scope=scope)
        for path in existing:
            path.unlink()


def test_the_teams_instructions_join_the_file_that_each_host_reads(repo):
    claude = write(repo / "CLAUDE.md", "Rules.\n")
    install(repo, "opencode", "codex", scope="team")
    assert "memory_search" in claude.read_text()


def test_the_claude_md_that_the_last_release_created_is_taken_back(world, repo):
    write(repo / "AGENTS.md", "Rules.\n")
    write(repo / "CLAUDE.md", marked("Search the memory.\n"))
    world.commit_all(repo)
    install(repo, "claude-code", scope="team")
    assert not (repo / "CLAUDE.md").exists()
    assert "memory_search" in (repo / ".claude/rules/kcpgit.md").read_text()
