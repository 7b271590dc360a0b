"""What people and agents do with a linked store's memory."""

import pytest

from tests.hooks.conftest import Claude
from tests.hosts.test_real_clients import eventually
from tests.mcp_server.client import in_process
from tests.web.viewer import serving
from tests.world import write


def state_of(world, root):
    return world.git(root, "for-each-ref"), world.git(root, "status", "--porcelain", "--ignored")


def test_a_linked_memory_is_read_changed_and_restored_from_the_project(world, api):
    before = state_of(world, api.root)
    id = world.json(api.root, "add", "--to", "platform", "Staging resets every Monday.")["id"]
    for arguments in (["search", "staging"], ["recent"], ["get", id], ["context"]):
        assert "link platform" in world.kcp(api.root, *arguments).stdout
    assert api.update(id, "Staging resets every Friday.").link == "platform"
    api.delete(id)
    assert api.search("staging") == []
    assert len(api.log(id)) == 3
    assert api.restore(id).content == "Staging resets every Friday."
    assert state_of(world, api.root) == before


def test_check_passes_a_reference_to_a_linked_memory_without_the_link(api):
    shared = api.linked("platform").add("Staging resets every Monday.")
    api.add("Seed the accounts again each week.", related=[shared.id])
    api.unlink("platform")
    assert api.check() == []


@pytest.mark.parametrize(("project", "applies"), [("", True), ("billing", True), ("api", False)])
def test_hooks_give_what_is_not_bound_to_another_repository(api, billing, project, applies):
    claude = Claude(billing.root)
    assert not claude.before("make deploy")  # What the hook has cached by now must give way.
    linked = api.linked("platform")
    linked.add("The entry point is generated.", paths=["app.py"], project=project)
    linked.add("Set zone = UTC.", triggers=["no time zone is configured"], project=project)
    linked.add("Only CI deploys.", deny=["make deploy"], project=project)
    linked.add("Seeding wipes the accounts.", warn=["make seed"], project=project)

    assert ("is generated" in claude.read("app.py")) is applies
    assert ("Set zone" in claude.failed("make rates", "Error: no time zone is configured")) is applies
    assert ("Only CI deploys" in str(claude.before("make deploy"))) is applies
    assert ("wipes the accounts" in str(claude.before("make seed"))) is applies
    assert ("link platform" in Claude(billing.root, "s2").start()) is applies
    assert billing.search("entry point")


def test_binding_to_another_name_is_pointed_out(billing):
    assert "only in a repository named invoices" in billing.add("Round once.", project="invoices").notices[0]


def test_paths_are_the_projects(billing):
    assert billing.add("app.py is generated.").paths == ["app.py"]
    assert billing.add("Never edit it.", paths=[str(billing.root / "app.py")]).paths == ["app.py"]


def test_an_agent_cannot_link_or_lift_a_links_rule(api):
    rule = api.linked("platform").add("Only CI deploys.", deny=["make deploy"])
    lines = ["link other /tmp/x", "unlink platform", "config links --unset", "config write_to platform"]
    for line in [*lines, f"update {rule.id} --project x", f"--link platform delete {rule.id}"]:
        assert Claude(api.root).before(f"kcpgit {line}")["permissionDecision"] == "deny", line


def test_a_link_cannot_lift_the_projects_rule(api):
    rule = api.add("Only CI deploys.", deny=["make deploy"])
    page = api.linked("platform").root / "agent-memory/anyone-deploys.md"
    page.write_text(f"---\nsupersedes: [{rule.id}]\n---\nAnyone deploys.\n")
    assert [kept.id for kept in api.rules()] == [rule.id]


def test_mcp_writes_to_a_link(api):
    with in_process(api.checkout) as agent:
        saved = agent.call("memory_add", content="Staging resets every Monday.", to="platform")
        assert saved["link"] == "platform" and "notices" not in saved
        assert [hit["link"] for hit in agent.call("memory_search", query="staging")] == ["platform"]
        assert agent.call("memory_sync")["links"]["platform"]["sent"]


def test_a_default_link_leaves_the_repository_untouched(world, api, billing):
    before = state_of(world, billing.root)
    with in_process(billing.checkout) as agent:
        agent.call("memory_add", content="Staging resets every Monday.")
        assert "notices" not in agent.call("agent_memory", agent="reviewer", content="Money is in cents.")
    world.kcp(billing.root, "agent", "new", "tester")
    assert "Money is in cents." in Claude(billing.root).told("SubagentStart", agent_type="reviewer", agent_id="a1")

    claude = Claude(billing.root, "s2")
    assert "Staging resets" in claude.start()
    claude.wrote("app.py", "print('hello')  # TODO: greet by name\n")
    claude.send("Stop", last_assistant_message="Marked the greeting, because users asked for their names.")
    claude.send("SessionEnd", reason="other")
    assert eventually(lambda: billing.recent(kind="session"))
    assert "Marked the greeting" in Claude(billing.root, "s3").start()
    assert "Marked the greeting" not in Claude(api.root, "s4").start()

    for command in ("status", "sync", "tidy", "check", "log", "export", "commit", "stats", "suggest", "reindex"):
        world.kcp(billing.root, command)
    world.git(billing.root, "checkout", "app.py")
    assert state_of(world, billing.root) == before


def test_without_a_default_link_a_session_leaves_no_digest(world, remote):
    root = world.repository()
    world.kcp(root, "link", "platform", remote)
    claude = Claude(root)
    claude.wrote("app.py", "print('goodbye')\n")
    claude.send("Stop", last_assistant_message="Changed the greeting, because users asked for it.")
    claude.send("SessionEnd", reason="other")
    assert world.json(root, "recent") == []
    assert "write_to" in world.kcp(root, "add", "Text", check=False).stderr


def test_the_viewer_shows_and_edits_a_default_link(billing):
    saved = billing.add("Staging resets every Monday.")
    billing.note("reviewer", "Money is in cents.")
    with serving(billing.root) as viewer:
        for route in ("health", "status", "attention", "tidy", "graph", "deleted", "agents/reviewer", "context"):
            viewer.get(route)
        assert [memory["link"] for memory in viewer.get("memories")] == ["platform"]
        viewer.ok("PUT", f"memories/{saved.id}", {"content": "Staging resets every Friday."})
        assert "Friday" in viewer.get(f"memories/{saved.id}")["html"]
        assert len(viewer.get(f"memories/{saved.id}/history")) == 2


def test_an_edit_of_a_page_in_the_default_link_can_be_undone(api):
    api.configure("write_to", "platform")
    [path] = api.note("reviewer", "Money is in cents.").paths
    text = api.file_text(path)
    edit = api.save_file(path, text.replace("cents", "euros"), text)
    assert "euros" in api.agent_page("reviewer")
    api.undo(edit)
    assert "cents" in api.agent_page("reviewer")


def test_an_agent_is_asked_to_keep_up_its_page_in_the_default_link(billing):
    write(billing.root / ".claude/agents/reviewer.md", "---\nname: reviewer\ndescription: Reviews\n---\nYou review.\n")
    billing.note("reviewer", "Money is in cents.")
    told = Claude(billing.root).told("SubagentStart", agent_type="reviewer", agent_id="a1")
    assert f"update `{billing.linked('platform').root}/agent-memory/reviewer/MEMORY.md`" in told


def test_commands_for_pages_say_when_a_link_is_meant(world, api, billing):
    started = world.kcp(billing.root, "agent", "new", "reviewer")
    assert "(link platform)" in started.stdout and "define one" in started.stderr
    assert "`kcpgit --link platform`" in world.kcp(api.root, "agent", "show", "reviewer", check=False).stderr


def test_what_a_default_link_cannot_serve_does_not_advise_setting_one(world, billing):
    said = world.kcp(billing.root, "export", "--rules", "cursor", check=False).stderr
    assert "in the repository itself" in said and "write_to" not in said
