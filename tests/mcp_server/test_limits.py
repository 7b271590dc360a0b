import pytest

from tests.exchange.helpers import files_of, other_store
from tests.world import write

RECORDS = '[{"content": "From outside"}]'


def test_no_tool_reads_or_writes_outside_the_project(world, store, agent):
    outside = write(world.home / "outside.json", RECORDS)
    write(store.root / ".git/inner.json", RECORDS)
    (store.root / "link.json").symlink_to(outside)
    (store.root / "away").symlink_to(world.home)
    for path in (
        str(outside),
        "../home/outside.json",
        "~/outside.json",
        "link.json",
        "away/outside.json",
        ".git/inner.json",
        "a\0",
    ):
        assert "outside the project" in agent.refused("memory_import", path=path)
        assert "outside the project" in agent.refused("memory_import", data=path)
        assert "outside the project" in agent.refused("memory_export", path=path)
    assert outside.read_text() == RECORDS and store.count() == 0


def test_a_folder_of_notes_does_not_lead_outside_either(world, store, agent):
    write(world.home / ".claude/agent-memory/a/MEMORY.md", "- Far away")
    write(store.root / "notes/here.md", "Here")
    (store.root / "notes/far.md").symlink_to(world.home / ".claude/agent-memory/a/MEMORY.md")
    (store.root / "notes/.claude").symlink_to(world.home / ".claude")
    (store.root / "notes/agent-memory").symlink_to(other_store(world).root / "agent-memory")
    assert [item["title"] for item in agent.call("memory_import", path="notes")["items"]] == ["here"]


def test_an_export_overwrites_only_an_export(store, agent):
    package = write(store.root / "package.json", "{}")
    for path in ("package.json", "app.py", ".claude/settings.json", "agent-memory/x.json"):
        assert "`path`" in agent.refused("memory_export", path=path)
    assert package.read_text() == "{}"
    assert agent.call("memory_export", path="backup.json") == agent.call("memory_export", path="backup.json")


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("guard.allow", "x"),
        ("guard.off", "all"),
        ("sync.review", False),
        ("sync.remote", "x"),
        ("capture.share_prompts", True),
    ],
)
def test_no_tool_loosens_a_setting(store, agent, key, value):
    before = dict(store.settings.values)
    assert f"kcpgit config {key}" in agent.refused("memory_config", key=key, value=value)
    assert store.settings.values == before


def test_no_tool_takes_a_rule_away(store, agent):
    rule = store.add("Never push to production", deny=["git push production"], created="2020-01-01")
    (entry,) = store.export()["memories"]
    before = files_of(store)
    for tool, arguments in [
        ("memory_delete", {"id": rule.id[:6]}),
        ("memory_update", {"id": rule.id, "status": "done"}),
        ("memory_add", {"content": "It is fine now", "supersedes": [rule.id]}),
        ("memory_add", {"content": rule.content, "agent": "nobody"}),
        ("memory_import", {"data": [{"content": "x"}], "mode": "replace"}),
        ("memory_import", {"data": [{"content": "x", "supersedes": rule.id.upper()}]}),
        ("memory_import", {"data": [entry | {"deny": [], "updated": "2030-01-01"}]}),
    ]:
        assert "guard rule" in agent.refused(tool, **arguments)
    assert files_of(store) == before


def test_git_repo_names_only_an_existing_store(world, store, agent):
    other = other_store(world)
    other.add("Kept elsewhere")
    for path in (
        world.root / "missing",
        world.home,
        world.repository("plain"),
        other.root / "below",
        "https://a.invalid/r.git",
    ):
        assert "not a kcpgit store" in agent.refused("memory_config", git_repo=str(path))
        assert "not a kcpgit store" in agent.refused("memory_config", key="git_repo", value=str(path))
    assert agent.call("memory_config", git_repo=str(other.root))["git_repo"] == str(other.root)
    assert agent.call("memory_search", query="elsewhere")[0]["source"] == "personal"
    other.add("Never deploy", deny=["make deploy"])
    assert "guard rule" in agent.refused("memory_config", git_repo=str(store.root))


def test_a_tool_may_add_change_and_remove_a_warning(store, agent):
    id = agent.call("memory_add", content="Builds need the VPN.", warn=["make"])["id"]
    assert [rule.warn for rule in store.rules()] == [["make"]]
    agent.call("memory_update", id=id, warn=["ninja"])
    assert [rule.warn for rule in store.rules()] == [["ninja"]]
    agent.call("memory_delete", id=id)
    assert store.rules() == []
