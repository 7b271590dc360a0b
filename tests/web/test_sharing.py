"""History, restore, sync, export and what needs attention, over HTTP."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from kcpgit import Store
from tests.web.samples import replace_in
from tests.world import write


def test_history_has_diffs_and_any_version_can_be_restored(viewer, store):
    id = store.add("Retry twice.").id
    store.update(id, "Retry thrice.")
    changed, added = viewer.get(f"memories/{id}/history")
    assert (changed["action"], added["action"]) == ("changed", "added")
    assert "-Retry twice.\n+Retry thrice." in changed["diff"]
    assert viewer.ok("POST", f"memories/{id}/restore", {"at": added["commit"]})["content"] == "Retry twice."
    assert viewer.call("POST", f"memories/{id}/restore", {"at": "--all"}).status in (400, 404)


@pytest.mark.parametrize(("old", "new"), [("thrice", "for ever"), ("category: note", "category: bugfix")])
def test_a_hand_edit_is_in_the_history_before_and_after_a_restore_replaces_it(viewer, store, old, new):
    first = store.add("Retry twice.")
    store.update(first.id, "Retry thrice.")
    file = store.root / first.path
    replace_in(file, old, new)
    by_hand = file.read_text()
    (edit,) = viewer.get(f"memories/{first.id}/uncommitted")
    assert edit["is_on_disk"] and new in edit["diff"]
    viewer.ok("POST", f"memories/{first.id}/restore", {"at": first.commit})
    (kept,) = viewer.get(f"memories/{first.id}/uncommitted")
    assert not kept["is_on_disk"] and new in kept["diff"]
    viewer.ok("POST", f"memories/{first.id}/restore", {"at": kept["version"]})
    assert file.read_text() == by_hand


def test_a_deleted_memory_is_listed_until_it_is_restored(viewer, store):
    id = store.add("Retry twice.").id
    viewer.ok("DELETE", f"memories/{id}")
    assert [gone["id"] for gone in viewer.get("attention")["deleted"]["items"]] == [id]
    viewer.ok("POST", f"memories/{id}/restore")
    assert store.get(id).content == "Retry twice."
    assert viewer.get("attention")["deleted"]["total"] == 0


def test_undo_brings_back_a_hand_edit_that_was_never_committed(viewer, store):
    saved = store.add("Retry twice.")
    file = store.root / saved.path
    write(file, file.read_text().replace("twice", "thrice"))
    viewer.ok("DELETE", f"memories/{saved.id}")
    assert viewer.ok("POST", f"memories/{saved.id}/restore")["content"] == "Retry thrice."


def test_undo_brings_back_the_links_to_a_memory(viewer, store):
    target = store.add("Retry twice.")
    linking = store.add("The queue is in Postgres.", related=[target.id])
    viewer.ok("DELETE", f"memories/{target.id}")
    viewer.ok("POST", f"memories/{target.id}/restore")
    assert store.get(linking.id).related == [target.id]


def test_attention_names_each_kind_of_concern(viewer, world, store, remote):
    disputed = store.add("Deploys run on Friday.")
    store.sync()
    teammate = Store.open(world.clone(remote, "teammate"))
    teammate.update(disputed.id, "Deploys run on Monday.")
    teammate.sync()
    store.update(disputed.id, "Deploys run on Tuesday.")
    assert viewer.ok("POST", "sync")["conflicts"] == [disputed.path]
    stale = store.add("It greets.", paths=["app.py"])
    (store.root / "app.py").unlink()
    alike = [store.add(f"The provider allows {count} requests a second in live mode.").id for count in (25, 100)]
    write(store.root / "agent-memory/memories/broken.md", b"\0\0\0\1" * 20)

    found = viewer.get("attention")
    assert [conflict["memory"]["id"] for conflict in found["conflicts"]["items"]] == [disputed.id]
    assert [memory["id"] for memory in found["stale"]["items"]] == [stale.id]
    assert [[memory["id"] for memory in pair] for pair in found["duplicates"]["items"]] == [alike]
    assert {memory["id"] for memory in found["unreviewed"]["items"]} == {stale.id, *alike}
    assert [file["path"] for file in found["unusable"]["items"]] == ["agent-memory/memories/broken.md"]
    assert found["status"]["to_send"] == 3


def test_reads_are_answered_while_a_sync_is_held_up(viewer, world, store, remote):
    id = store.add("Retry twice.").id
    held, release = world.root / "held", world.root / "release"
    hook = f"#!/bin/sh\ntouch {held}\nwhile [ ! -e {release} ]; do sleep 0.05; done\n"
    write(remote / "hooks/pre-receive", hook).chmod(0o755)
    with ThreadPoolExecutor() as pool:
        syncing = pool.submit(viewer.ok, "POST", "sync")
        try:
            while not (held.exists() or syncing.done()):
                time.sleep(0.02)
            assert viewer.ids("memories?q=retry") == [id]
            assert viewer.get("attention")["status"]["to_send"] == 1
            assert not syncing.done()
        finally:
            release.touch()
    assert [sent["id"] for sent in syncing.result()["sent"]] == [id]
    assert viewer.get(f"memories/{id}")["trust"] == "reviewed"


def test_a_failed_sync_is_remembered_until_one_succeeds(viewer, store, remote):
    away = remote.rename(remote.with_name("away"))
    reason = viewer.call("POST", "sync").json["error"]
    assert viewer.get("status")["sync"]["error"] == reason
    away.rename(remote)
    store.sync()
    assert viewer.get("status")["sync"] is None


def test_a_sync_without_a_remote_says_so(viewer):
    reply = viewer.call("POST", "sync")
    assert reply.status == 400 and "remote" in reply.json["error"]


def test_the_export_can_be_imported(viewer, world, store):
    saved = store.add("Las facturas se guardan diez años.", tags=["legal"])
    other = Store.open(world.repository("other"))
    other.init()
    other.import_from(write(world.root / "export.json", viewer.call("GET", "export").text))
    assert other.get(saved.id).version == saved.version
