import json

import pytest

from kcpgit import places
from tests.exchange.helpers import TOKEN
from tests.mcp_server.client import in_process
from tests.world import write


def test_schemas_are_small_and_add_and_search_load_up_front(agent):
    tools = agent.tools()
    wire = json.dumps([tool.model_dump(by_alias=True, exclude_none=True) for tool in tools], separators=(",", ":"))
    assert len(wire) < 2500 * 3.2  # Tokenizers take about four characters of such JSON to a token.
    assert {tool.name for tool in tools if (tool.meta or {}).get("anthropic/alwaysLoad")} == {
        "memory_add",
        "memory_search",
    }
    kimi = (
        "content category project tags related_ids query limit since before after id ids window data mode path git_repo"
    )
    assert {name for tool in tools for name in tool.input_schema["properties"]} >= set(kimi.split())


def test_each_tool_says_what_it_does_to_the_world(agent):
    hints = {tool.name: tool.annotations for tool in agent.tools()}
    writers = {name: hint for name, hint in hints.items() if not hint.read_only_hint}
    harmless = {name for name, hint in writers.items() if hint.destructive_hint is False}
    assert harmless == {"memory_add", "agent_memory", "memory_index_project"}
    assert all(hints[name].destructive_hint for name in writers.keys() - harmless) and "memory_delete" in writers
    assert [name for name, hint in writers.items() if hint.open_world_hint is not False] == ["memory_sync"]


def test_get_gives_the_good_ids_among_unknown_ones_and_names_relations_both_ways(agent, store):
    cause = store.add("The proxy buffers.").id
    remedy = store.add("Send a heartbeat.", related=[cause]).id
    first, second = agent.call("memory_get", ids=[cause, 999, remedy])
    assert first["related"] == [{"id": remedy, "title": "Send a heartbeat."}] and second["related_ids"] == [cause]
    assert "'999'" in second["notices"][0]


def test_index_project_takes_kimi_memorys_path_and_project(agent, store):
    assert agent.call("memory_index_project", path=str(store.root), project="shop")["indexed"] == 1
    assert agent.call("memory_index_project", path=".")["unchanged"] == 1
    assert [hit["title"] for hit in agent.call("memory_search", query="app", project="shop")] == ["app.py"]
    assert agent.call("memory_search", query="app", project="other") == []
    assert "outside the project" in agent.refused("memory_index_project", path="..")
    assert "not a folder" in agent.refused("memory_index_project", path="app.py")


def test_sync_takes_this_project_or_the_personal_store_as_its_repo(world):
    remote, (ana, _) = world.team()
    world.git(world.root, "clone", "-q", "--bare", world.project("first-notes"), "notes.git")
    notes = world.clone(world.root / "notes.git", "notes")
    with in_process(places.enclosing(str(ana))) as agent:
        agent.call("memory_add", content="For the team")
        agent.call("memory_sync", repo=str(ana))
        assert "For the team" in world.git(remote, "log", "-1", "--format=%s")
        assert "git_repo" in agent.refused("memory_sync", repo=str(notes))

        agent.call("memory_config", git_repo=str(notes))
        agent.call("memory_add", content="For me", personal=True)
        agent.call("memory_sync", repo=str(notes))
        assert "For me" in world.git(world.root / "notes.git", "log", "-1", "--format=%s")
        assert agent.call("memory_config", git_repo="")["git_repo"] == ""


def test_every_argument_has_a_type_as_some_hosts_require(agent):
    for tool in agent.tools():
        for name, schema in tool.input_schema["properties"].items():
            assert all("type" in choice for choice in schema.get("anyOf", [schema])), (tool.name, name)


def test_search_gives_gists_and_get_gives_the_text(agent):
    content = "The scheduler deadlocks on shutdown. " + "More detail follows here. " * 40 + "The end."
    id = agent.call("memory_add", content=content)["id"]
    (hit,) = agent.call("memory_search", query="why a deadlock?")
    assert hit["id"] == id and hit["trust"] == "local" and "The end." not in json.dumps(hit)
    assert agent.call("memory_get", ids=[id])[0]["content"] == content


def test_an_update_leaves_alone_what_it_does_not_name(agent):
    other = agent.call("memory_add", content="Other")["id"]
    id = agent.call("memory_add", content="One", category="todo", project="api", tags=["a"], related_ids=[other])["id"]
    agent.call("memory_update", id=id, content="Two", tags=None)
    (found,) = agent.call("memory_get", id=id)
    assert [found[key] for key in ("content", "category", "project", "tags", "related_ids")] == [
        "Two",
        "todo",
        "api",
        ["a"],
        [other],
    ]
    agent.call("memory_update", id=id, tags=[], status="done")
    assert [agent.call("memory_get", id=id)[0][key] for key in ("content", "tags", "status")] == ["Two", [], "done"]


def test_filters_and_an_empty_query(agent, store):
    old = store.add("Old port", created="2020-01-01", tags=["db"]).id
    new = store.add("New port number", project="api").id
    for filters, expected in (
        ({"after": "7d"}, new),
        ({"before": "1y"}, old),
        ({"tags": "#DB"}, old),
        ({"project": "api"}, new),
    ):
        assert [hit["id"] for hit in agent.call("memory_search", query="port", **filters)] == [expected]
    assert [hit["id"] for hit in agent.call("memory_search", query="", limit="1")] == [new]


@pytest.mark.parametrize("tags", ["a, b", '["a", "b"]', ["a", "b"]])
def test_a_list_can_come_as_a_string(agent, store, tags):
    assert store.get(agent.call("memory_add", content="x", tags=tags)["id"]).tags == ["a", "b"]


def test_bad_arguments_say_what_to_change(agent):
    for tool, arguments, expected in [
        ("memory_add", {}, "add `content`"),
        ("memory_add", {"content": "x", "colour": 1}, "leave out `colour` (the arguments are content, title"),
        ("memory_add", {"content": ["x"]}, "`content` should be a valid string"),
        ("memory_add", {"content": " "}, "text"),
        ("memory_add", {"content": "x", "related_ids": [12]}, "12"),
        ("memory_search", {"query": "x", "limit": -1}, "`limit` should be greater"),
        ("memory_search", {"query": "x", "since": "soon"}, "7d"),
        ("memory_get", {"ids": []}, "`ids`"),
        ("memory_get", {"ids": ["nosuchid"]}, "nosuchid"),
        ("memory_update", {"id": "nosuchid"}, "Name what to change"),
        ("memory_import", {"data": [], "mode": "all"}, "'merge' or 'replace'"),
        ("memory_import", {}, "`data` or `path`"),
        ("memory_config", {"key": "colour"}, "no setting"),
        ("agent_memory", {"content": "x"}, "`agent`"),
        ("agent_memory", {"agent": "../up", "content": "x"}, "cannot name an agent"),
        ("history_get", {"id": "nosuchid"}, "nosuchid"),
    ]:
        assert expected in agent.refused(tool, **arguments)
    assert agent.call("memory_recent") == []


def test_a_secret_is_redacted_with_a_notice(agent, store):
    saved = agent.call("memory_add", content=f"Use {TOKEN}")
    assert TOKEN not in store.get(saved["id"]).content and "token" in saved["notices"][0]


def test_a_page_is_read_without_the_secrets_of_a_hand_edit(agent, store):
    write(store.root / "agent-memory/reviewer/MEMORY.md", f"- Use {TOKEN}\n- Be kind\n")
    page = agent.text("agent_memory", agent="reviewer")
    assert "- Be kind" in page and TOKEN not in page


def test_personal_memory_is_found_changed_and_deleted_from_a_project(agent, store):
    id = agent.call("memory_add", content="I prefer tabs", personal=True)["id"]
    assert agent.call("memory_search", query="tabs")[0]["source"] == "personal"
    agent.call("memory_update", id=id, content="I prefer spaces")
    assert store.personal().get(id).content == "I prefer spaces" and store.export()["count"] == 0
    agent.call("memory_delete", id=id)
    assert agent.call("memory_recent") == []


def test_an_export_goes_back_in_as_data_text_or_path(agent, store):
    store.add("One")
    document = agent.call("memory_export")
    assert agent.call("memory_export", path="out/backup.json")["count"] == 1
    for arguments in (
        {"data": document},
        {"data": json.dumps(document)},
        {"data": document["memories"]},
        {"data": "out/backup.json"},
    ):
        assert agent.call("memory_import", **arguments)["unchanged"] == 1


def test_large_results_do_not_flood_the_context(agent):
    report = agent.call("memory_import", data=[{"content": f"Fact {n}. " + "words " * 1000} for n in range(40)])
    assert (report["added"], report["items"][-1]) == (40, "and 20 more")
    assert "`path`" in agent.refused("memory_export")


def test_without_a_store_a_write_names_init_and_works_after_it(world):
    root = world.repository()
    with in_process(places.enclosing(str(root))) as agent:
        assert "kcpgit init" in agent.refused("memory_add", content="x")
        assert not (root / "agent-memory").exists()
        world.kcp(root, "init")
        write(root / "agent-memory/notes/a.md", "By hand")
        assert agent.call("memory_search", query="hand")[0]["title"] == "By hand"


def test_outside_a_repository_every_tool_answers(world):
    with in_process(None) as agent:
        for tool in ("memory_recent", "memory_export", "memory_sync", "memory_index_project", "agent_memory"):
            assert "git" in agent.refused(tool)
        assert agent.call("memory_config")["store"] is None
        assert agent.call("history_stats")["sessions"] == 0


def test_a_stale_memory_comes_with_advice_and_even_a_rule_can_be_confirmed(agent, store):
    rule = store.add("Never drop the cache.", paths=["app.py"], deny=["redis-cli flushall"], pinned=True)
    pin = store.add("Deploy on Mondays.", pinned=True)
    (store.root / "app.py").unlink()
    assert "confirm" in agent.call("memory_search", query="cache")[0]["advice"]
    agent.call("memory_update", id=rule.id, confirm=True)
    assert "stale" not in agent.call("memory_get", id=rule.id)[0]
    assert "guard rule" in agent.refused("memory_update", id=rule.id, confirm=True, content="Drop it.")
    assert "the pin" in agent.call("memory_add", content="Ship any day.", supersedes=[pin.id])["notices"][0]
