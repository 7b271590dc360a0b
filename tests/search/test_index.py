import os
import shutil
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from kcpgit import Store
from kcpgit.search import background, changes, parts
from tests.search.notes import fill, ids, note
from tests.world import write


def cache_of(store):
    return Path(store.checkout.cache, "index")


def segments_of(store):
    return list(cache_of(store).glob("segments/*"))


@pytest.fixture(params=[0, 70, 320], ids=["pending", "in Whoosh", "watched"])
def indexed(request, store):
    """A store that has answered a few times, and holds the memory `a`."""
    fill(store, request.param)
    note(store, "a", "The colour is crimson.")
    for _ in range(4):
        assert ids(store.search("crimson")) == ["a"]
    return store


def test_an_edit_that_keeps_size_and_time_is_seen_at_once(indexed):
    path = indexed.root / "agent-memory/memories/a.md"
    before = path.stat()
    path.write_bytes(path.read_bytes().replace(b"crimson", b"magenta"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    for store in (indexed, Store.open(indexed.root)):
        assert (ids(store.search("magenta")), store.search("crimson")) == (["a"], [])


def test_moves_new_folders_and_deletions_are_seen_at_once(indexed):
    moved = indexed.root / "agent-memory/new/deep/b.md"
    moved.parent.mkdir(parents=True)
    (indexed.root / "agent-memory/memories/a.md").rename(moved)
    assert [(m.id, m.path) for m in indexed.search("crimson")] == [("a", "agent-memory/new/deep/b.md")]
    moved.unlink()
    assert indexed.search("crimson") == []


def test_a_git_checkout_is_seen(indexed, world):
    world.commit_all(indexed.root)
    world.git(indexed.root, "checkout", "-q", "HEAD~1")
    assert indexed.search("crimson") == []
    world.git(indexed.root, "checkout", "-q", "main")
    assert ids(indexed.search("crimson")) == ["a"]


@pytest.mark.skipif(sys.platform != "linux", reason="inotify")
def test_a_watch_names_the_files_that_changed(store):
    note(store, "a", "one")
    watch = changes.Watch()
    changes.scan(str(store.root), watch)
    assert watch.changed() == set()
    note(store, "a", "two")
    assert watch.changed() == {"agent-memory/memories/a.md"}
    note(store, "b", "three", folder="elsewhere")
    assert watch.changed() is None


@pytest.mark.parametrize("damage", [b"", b"garbage" * 100, None], ids=["emptied", "overwritten", "deleted"])
def test_each_damaged_file_is_built_again(store, damage):
    fill(store, 70)
    store.count()
    note(store, "a", "crimson")
    for pattern in ("pending", "segments/*/seal", "segments/*/table", "segments/*/*.trm", "segments/*/*.pst"):
        note(store, "a", f"crimson {pattern}")
        running = Store.open(store.root)
        running.count()
        (path,) = cache_of(store).glob(pattern)
        path.unlink() if damage is None else path.write_bytes(damage)
        for reader in (running, Store.open(store.root)):
            assert sorted(ids(reader.search("crimson 7"))) == ["a", "filler7"]


def test_a_missing_or_outdated_index_is_built_again(store, monkeypatch):
    fill(store, 70)
    store.count()
    shutil.rmtree(cache_of(store))
    assert ids(store.search("7")) == ["filler7"]
    (old,) = segments_of(store)
    monkeypatch.setattr(parts, "FORMAT", "newer")
    assert ids(Store.open(store.root).search("7")) == ["filler7"]
    assert not old.exists()


def test_an_index_that_cannot_be_saved_still_answers(store):
    fill(store, 70)
    shutil.rmtree(cache_of(store), ignore_errors=True)
    write(cache_of(store), "a file where the folder should be")
    assert ids(store.search("7")) == ["filler7"]


def test_many_small_changes_leave_few_segments_and_the_scores_of_a_fresh_index(store):
    for start in range(0, 1000, 40):
        fill(store, 50, start)
        store.count()
    scores = {memory.id: memory.score for memory in store.search("routine 7", None)}
    assert len(segments_of(store)) <= 4
    assert store.reindex() == len(scores) == 1010
    assert {memory.id: memory.score for memory in store.search("routine 7", None)} == scores


def test_one_large_file_does_not_stay_pending(store):
    write(store.root / "agent-memory/MEMORY.md", "".join(f"- Convention number {n}\n" for n in range(2000)))
    assert [memory.content for memory in store.search("1999")] == ["Convention number 1999"]
    assert segments_of(store)


def test_local_state_is_private(store):
    fill(store, 70)
    store.count()
    assert {path.stat().st_mode & 0o077 for path in cache_of(store).rglob("*")} == {0}


def test_links_are_never_followed_and_bad_files_stop_nothing(store, world):
    outside = write(world.root / "outside/secret.md", "crimson")
    memories = note(store, "good", "magenta").parent
    (memories / "link.md").symlink_to(outside)
    (memories / "folder").symlink_to(outside.parent)
    os.mkfifo(memories / "pipe.md")
    write(memories / "binary.md", b"\x89PNG\0\0\1crimson" * 9)
    write(memories / "huge.md", "crimson " * 200_000)
    write(memories / os.fsdecode(b"odd \xff\n name.md"), "turquoise")
    fill(store, 70)
    assert ids(store.search("crimson magenta")) == ["good"]
    assert [memory.content for memory in store.search("turquoise")] == ["turquoise"]
    assert [Path(path).name for path in store.problems()] == ["binary.md", "huge.md", "link.md", "pipe.md"]


def test_a_hurried_reader_gets_the_standing_memories_and_a_builder_does_the_rest(store, monkeypatch):
    monkeypatch.setattr(background, "_PEEKING_SECONDS", 60)
    monkeypatch.setattr(background, "_READING_SECONDS", -1)
    note(store, "aaa", "Never force-push.", pinned=True)
    fill(store, 100)
    store = Store.open(store.root, wait=False)
    assert ids(store.recent()) == ["aaa"]
    deadline = time.monotonic() + 120
    while (cache_of(store) / "building").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    assert segments_of(store)
    assert store.count() == 101


def test_readers_in_threads_and_processes_share_one_index(store, world):
    fill(store, 200)
    with ThreadPoolExecutor() as pool:
        processes = [pool.submit(world.json, store.root, "search", "7") for _ in range(2)]
        threads = [pool.submit(store.search, "7") for _ in range(4)]
    assert {job.result()[0]["id"] for job in processes} == {job.result()[0].id for job in threads} == {"filler7"}
    assert len(segments_of(store)) == 1


def test_a_search_of_an_unchanged_store_imports_nothing_heavy(store, world):
    fill(store, 70)
    world.kcp(store.root, "search", "routine")
    store.add("One more routine entry.")
    world.kcp(store.root, "search", "routine")
    log = world.run(store.root, sys.executable, "-X", "importtime", "-m", "kcpgit", "search", "routine").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "whoosh" in imported
    assert not imported & {"git", "yaml", "frontmatter", "filelock", "numpy", "sqlite3", "ssl"}
