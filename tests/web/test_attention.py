"""What needs settling, over HTTP."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event

from kcpgit.operations import tidy
from tests.web.samples import PAGE, give_every_concern, plant, plant_conflict


def test_the_lists_are_exactly_those_of_tidy_and_suggest(viewer, world, store):
    give_every_concern(world, store)
    listed = [item["command"] for group in viewer.get("tidy") for item in group["items"]]
    assert listed == [item["command"] for item in world.json(store.root, "tidy")]
    assert viewer.ids("suggestions") == [item["id"] for item in world.json(store.root, "suggest")]

    suggestion = viewer.ids("suggestions")[0]
    for step, body in [("dismiss", None), ("save", {"content": "In quite other words."})]:
        before = store.count()
        done = viewer.ok("POST", f"suggestions/{suggestion}/{step}", body)
        assert suggestion not in viewer.ids("suggestions")
        viewer.ok("DELETE", f"settled/{done['undo']}")
        assert suggestion in viewer.ids("suggestions") and store.count() == before
        assert viewer.call("DELETE", f"settled/{done['undo']}").status == 404


def test_a_memory_that_changed_after_it_was_shown_is_not_settled(viewer, store):
    seen = store.add("Retry twice.")
    store.update(seen.id, "Retry twice, but never a payment.")
    action = {"verb": "delete", "targets": [seen.id]}
    assert viewer.call("POST", "settled", action | {"versions": {seen.id: seen.version}}).status == 409
    for wrong in ({}, {"verb": "burn", "targets": [seen.id]}, {"verb": "delete", "targets": seen.id}):
        assert viewer.call("POST", "settled", wrong).status == 400
    assert store.count() == 1


def test_a_conflict_is_shown_whole_on_its_memory_and_on_its_page(viewer, store):
    long = "word " * 40
    plant_conflict(store, "agent-memory/vat.md", "---\nid: vat\ntitle: {}\n---\nRounded.\n", "A", "B", "C")
    plant_conflict(store, PAGE, f"- {long}{{}}.\n", "one", "two", "three")
    assert viewer.get("memories/vat")["conflicts"][0]["versions"] == ["B", "C"]
    assert viewer.get("agents/reviewer")["conflicts"][0]["versions"] == [f"{long}three.", f"{long}two."]


def test_reads_and_writes_are_answered_while_tidy_is_at_work(viewer, store, monkeypatch):
    plant(store, "alpha111")
    started, release = Event(), Event()

    def slowly(inspection):
        started.set()
        release.wait(60)
        return []

    monkeypatch.setattr(tidy.Inspection, "concerns", slowly)
    with ThreadPoolExecutor() as pool:
        tidying = pool.submit(viewer.get, "tidy")
        try:
            assert started.wait(60)
            viewer.ok("PUT", "memories/alpha111", {"content": "Retry twice."})
            assert viewer.ids("memories?q=retry") == ["alpha111"]
            assert not tidying.done()
        finally:
            release.set()


def test_a_digest_without_a_file_can_be_read_and_its_pruning_undone(viewer, store):
    id = store.save_digest("old", "Fixed the login page.", created="2020-02-01").id
    assert viewer.get(f"memories/{id}")["conflicts"] == []
    (group,) = viewer.get("tidy")
    settled = viewer.ok("POST", "settled", group["items"][0]["actions"][0])
    assert viewer.get("tidy") == []
    viewer.ok("DELETE", f"settled/{settled['undo']}")
    assert store.get(id).content == "Fixed the login page."
