"""Agents' pages over HTTP."""

from tests.web.samples import PAGE
from tests.world import write


def test_an_agents_context_is_exactly_what_the_command_prints(viewer, world, store):
    store.add("Money is kept in cents.", pinned=True)
    store.note("reviewer", "Check **migrations** first.")
    assert [agent["name"] for agent in viewer.get("agents")] == ["reviewer"]
    assert "<strong>migrations</strong>" in viewer.get("agents/reviewer")["html"]
    told = viewer.get("context?agent=reviewer")
    assert told["text"] + "\n" == world.kcp(store.root, "context", "--agent", "reviewer").stdout
    assert told["characters"] == len(told["text"]) and "cents" in told["text"]
    assert viewer.call("GET", "agents/nobody").status == 404
    store.note("reviewer", "A page comes on top of the usual budget. " * 170)
    told = viewer.get("context?agent=reviewer")
    assert 6000 < told["characters"] <= told["budget"]


def test_a_page_comes_as_entries_that_can_be_edited_and_shows_no_secret(viewer, store):
    text = "## Ports\n- Use postgres://app:s3cr3tpw@localhost/db.\n  - In CI too.\n\n| a | b |\n|---|---|\n| 1 | 2 |\n"
    file = write(store.root / PAGE, text)
    reply = viewer.call("GET", "agents/reviewer")
    assert "s3cr3tpw" not in reply.text
    heading, bullet, child, table = reply.json["entries"]
    assert (heading["section"], child["depth"], table["note"]) == ("Ports", 1, None) and "<td>2" in table["html"]
    base = bullet["note"]
    viewer.ok("PUT", f"memories/{base['id']}", {"content": base["content"].replace("Use", "Try"), "base": base})
    assert file.read_text() == text.replace("Use", "Try")


def test_a_note_is_called_added_only_if_it_was(viewer):
    note = {"content": "Look for nulls.", "section": "Checks"}
    assert viewer.ok("POST", "agents/reviewer/notes", note)["note"]["category"] == "checks"
    assert viewer.ok("POST", "agents/reviewer/notes", note)["note"] is None


def test_a_deleted_bullet_comes_back_with_its_sub_bullets(viewer, store):
    text = "## Never\n- Retry a payment:\n  - it bills twice.\n- Push on Fridays.\n"
    file = write(store.root / PAGE, text)
    id = store.page_items("reviewer")[0].id
    viewer.ok("DELETE", f"memories/{id}")
    viewer.ok("POST", f"memories/{id}/restore")
    assert file.read_text() == text
