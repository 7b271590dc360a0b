import errno
import os
import shutil
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import watchfiles
import whoosh.index
from whoosh.qparser import QueryParser

from kcpgit import Store, background
from kcpgit.operations.sources import CheckoutSource
from kcpgit.search import folder, index, storage
from tests.search.notes import fill, ids, note
from tests.world import write


def index_of(store, name="checkout"):
    return Path(store.checkout.cache, f"search-{index.FORMAT}", name)


def segments_of(store):
    return list(index_of(store).glob("*.seg"))


def found_by_whoosh(store, text, name="checkout"):
    saved = whoosh.index.open_dir(index_of(store, name))
    with saved.searcher() as searcher:
        return [hit["id"] for hit in searcher.search(QueryParser("content", saved.schema).parse(text))]


def no_notifications(*paths, **options):
    raise OSError("OS file watch limit reached")


@pytest.fixture(params=["scanned", "watched", "without notifications"])
def indexed(request, store, monkeypatch):
    """A store that has answered a few times, and holds the memory `a`."""
    if request.param != "scanned":
        monkeypatch.setattr(folder, "_ALWAYS_SCANNED", 0)
        monkeypatch.setattr(folder, "_UNWATCHED_PAUSE", 1e6)
    if request.param == "without notifications":
        monkeypatch.setattr(watchfiles, "watch", no_notifications)
    note(store, "a", "The colour is crimson.")
    for _ in range(6):
        assert ids(store.search("crimson")) == ["a"]
    return store


def test_plain_whoosh_opens_and_searches_the_index(store):
    store.add("Call getUserById after migrating.")
    note(store, "es", "Las configuraciones de los despliegues.")
    (saved,) = store.search("user")
    assert found_by_whoosh(store, "migrations") == found_by_whoosh(store, "user AND id") == [saved.id]
    assert found_by_whoosh(store, "configuración") == ["es"]


def test_a_commit_is_indexed_from_its_blobs_without_copies(store):
    saved = store.add("The port is 5432.")
    store.update(saved.id, "The port is 5433.")
    first, second = store.at("HEAD~1"), store.at("HEAD")
    for _ in range(2):  # They take turns with one index.
        assert [len(earlier.search("5432")) for earlier in (first, second)] == [1, 0]
    assert found_by_whoosh(store, "5433", "commit") == [saved.id]
    assert not list(Path(store.checkout.state).rglob("*.md"))


def test_an_edit_that_keeps_size_and_time_is_seen_at_once(indexed):
    path = indexed.root / "agent-memory/memories/a.md"
    for old, new in [("crimson", "magenta"), ("magenta", "emerald")]:
        before = path.stat()
        path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        if new == "magenta":
            assert ids(indexed.search(new)) == ["a"]
        assert indexed.search(old) == []
        assert ids(Store.open(indexed.root).search(new)) == ["a"]


def test_moves_new_folders_and_deletions_are_seen_at_once(indexed):
    moved = indexed.root / "agent-memory/new/deep/b.md"
    moved.parent.mkdir(parents=True)
    (indexed.root / "agent-memory/memories/a.md").rename(moved)
    assert [(m.id, m.path) for m in indexed.recent()] == [("a", "agent-memory/new/deep/b.md")]
    moved.unlink()
    assert indexed.recent() == []


def test_a_git_checkout_is_seen(indexed, world):
    world.git(indexed.root, "checkout", "-qb", "feature")  # The default branch's memory is found from anywhere.
    world.commit_all(indexed.root)
    world.git(indexed.root, "checkout", "-q", "main")
    assert indexed.count() == 0
    world.git(indexed.root, "checkout", "-q", "feature")
    assert indexed.count() == 1
    world.git(indexed.root, "checkout", "-q", "main")
    world.git(indexed.root, "checkout", "-q", "feature")
    assert indexed.count() == 1
    note(indexed, "a", "Edited in a folder that git made again.")
    assert ids(indexed.search("edited")) == ["a"]


@pytest.mark.parametrize("indexed", ["watched"], indirect=True)
def test_a_watched_store_sees_every_edit_without_a_scan_for_each(indexed, monkeypatch):
    scans, scan = [], folder.Folder.scan
    monkeypatch.setattr(folder.Folder, "scan", lambda self: scans.append(scan(self)))
    for number in range(20):
        note(indexed, "a", "x" * (number + 1))
        assert [memory.content for memory in indexed.recent()] == ["x" * (number + 1)]
    assert len(scans) < 10  # On a busy machine a notification can be so late that a scan makes sure.


@pytest.mark.parametrize("indexed", ["without notifications"], indirect=True)
def test_without_notifications_a_list_sees_an_edit_after_the_pause(indexed, monkeypatch):
    note(indexed, "a", "magenta", category="decision")
    monkeypatch.setattr(folder, "_UNWATCHED_PAUSE", 0)
    assert indexed.count(category="decision") == 1


def test_an_edit_behind_a_link_is_never_seen(indexed, world):
    outside = write(world.root / "outside/secret.md", "private")
    (indexed.root / "agent-memory/linked").symlink_to(outside.parent)
    for _ in range(3):
        write(outside, "still private")
        assert ids(indexed.recent()) == ["a"]


def test_a_write_saves_no_index_and_the_next_search_does(store):
    store.count()
    saved = [store.add(f"The {colour} one.") for colour in ("crimson", "magenta")]
    assert store.add("The crimson one.").id == saved[0].id
    assert found_by_whoosh(store, "magenta") == []
    assert ids(store.search("magenta")) == found_by_whoosh(store, "magenta") == [saved[1].id]


def blank_the_middle(path):
    data = path.read_bytes()
    path.write_bytes(data[:20] + bytes(len(data) // 2) + data[20 + len(data) // 2 :])


@pytest.mark.parametrize("pattern", ["*.seg", "*.toc"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda path: path.write_bytes(b""),
        lambda path: path.write_bytes(b"garbage" * 100),
        Path.unlink,
        blank_the_middle,
    ],
    ids=["emptied", "overwritten", "deleted", "blanked"],
)
def test_a_damaged_index_is_built_again(store, pattern, damage):
    fill(store, 10)
    for reader in (store, Store.open(store.root)):
        store.count()
        damage(next(index_of(store).glob(pattern)))
        assert ids(reader.search("7")) == ["filler7"]
        assert storage.open_segments(str(index_of(store)))


def test_damage_that_shows_only_in_a_read_is_mended_inside_a_snapshot(store):
    fill(store, 10)
    store.count()
    (segment,) = segments_of(store)
    before = segment.stat()
    segment.write_bytes(segment.read_bytes().replace(b"W3Bl", b"????"))
    os.utime(segment, ns=(before.st_atime_ns, before.st_mtime_ns))
    reader = Store.open(store.root)
    with reader.snapshot():
        assert ids(reader.search("7")) == ids(reader.search("widget7"))[:1] == ["filler7"]


def test_a_missing_or_outdated_index_is_built_again(store, monkeypatch):
    fill(store, 10)
    store.count()
    shutil.rmtree(store.checkout.cache)
    assert ids(store.search("7")) == ["filler7"]
    old = index_of(store)
    monkeypatch.setattr(index, "FORMAT", "newer")
    assert ids(Store.open(store.root).search("7")) == ["filler7"]
    assert (old.exists(), index_of(store).exists()) == (False, True)


def test_what_the_previous_release_left_is_cleaned_away(store):
    state = Path(store.checkout.worktree_state)
    leftovers = ["index/pending", "beyond/agent-memory/a.md", "beyond.lock", "snapshot-index/pending", "trust.cache"]
    for name in [*leftovers, "../vectors/model/file"]:
        write(state / name, "old")
    kept = write(state.parent / "withdrawn.json", "{}")
    Store.open(store.root).search("anything")
    assert not [name for name in [*leftovers, "../vectors"] if (state / name).exists()]
    assert kept.exists()


@pytest.mark.parametrize("saved", [0, 5])
def test_an_index_that_cannot_be_saved_still_answers(store, monkeypatch, saved):
    def read_only(path):
        raise PermissionError(path)

    fill(store, saved)
    store.count()
    monkeypatch.setattr(storage, "private_folder", read_only)
    note(store, "filler0", "Now about gadgets.")
    fill(store, 60, start=1)
    assert ids(store.search("7")) == ["filler7"]
    assert (ids(store.search("gadgets")), store.count()) == (["filler0"], 61)
    assert "filler0" not in ids(store.search("routine", None))


def test_many_small_changes_leave_few_segments_and_the_ranking_of_a_fresh_clone(store, world):
    for start in range(0, 200, 8):
        fill(store, 10, start)
        write(store.root / f"agent-memory/undated{start}.md", "Routine")
        store.count()
    assert len(segments_of(store)) <= 4
    world.commit_all(store.root)
    clone = Store.open(world.clone(store.root, "clone"))
    ours, theirs = ([(m.id, m.score) for m in each.search("routine 7", None)] for each in (store, clone))
    assert ours == theirs
    assert store.reindex() == len(ours) == 227


def test_local_state_is_private(store):
    store.count()
    assert index_of(store).stat().st_mode & 0o077 == 0


def test_links_are_never_followed_and_bad_files_stop_nothing(store, world):
    outside = write(world.root / "outside/secret.md", "crimson")
    memories = note(store, "good", "magenta").parent
    (memories / "link.md").symlink_to(outside)
    (memories / "folder").symlink_to(outside.parent)
    os.mkfifo(memories / "pipe.md")
    write(memories / "binary.md", b"\x89PNG\0\0\1crimson" * 9)
    write(memories / "huge.md", "crimson " * 200_000)
    write(memories / os.fsdecode(b"odd \xff\n name.md"), "turquoise")
    assert ids(store.search("crimson magenta")) == ["good"]
    assert [memory.content for memory in store.search("turquoise")] == ["turquoise"]
    assert [Path(path).name for path in store.problems()] == ["binary.md", "huge.md", "link.md", "pipe.md"]


def test_a_file_that_could_not_be_read_for_a_moment_is_tried_again(store, monkeypatch):
    def busy(self, name):
        raise OSError(errno.EIO, "Input/output error")

    note(store, "a", "crimson")
    with monkeypatch.context() as patched:
        patched.setattr(CheckoutSource, "read", busy)
        assert store.search("crimson") == []
    assert ids(Store.open(store.root).search("crimson")) == ["a"]


def test_a_reader_that_cannot_wait_gets_pins_and_pages_and_a_job_does_the_rest(store):
    note(store, "aaa", "Never force-push.", pinned=True, created="2001-01-01")
    write(store.root / "agent-memory/reviewer/MEMORY.md", "- Use tabs\n")
    fill(store, 100)
    hurried = Store.open(store.root, wait=False)
    with hurried.snapshot():
        assert (ids(hurried.recent(pinned=True)), len(hurried.page_items("reviewer"))) == (["aaa"], 1)
        assert not hurried.is_indexed()
    while not hurried.is_indexed():
        time.sleep(0.1)
    assert hurried.count() == 101


def test_a_reader_that_cannot_wait_sees_all_of_a_small_store_and_leaves_saving_to_a_job(store, monkeypatch):
    jobs = []
    monkeypatch.setattr(background, "start", lambda *arguments, cwd: jobs.append(arguments))
    fill(store, 30)
    hurried = Store.open(store.root, wait=False)
    assert (hurried.is_indexed(), hurried.count(), ids(hurried.search("7"))) == (True, 30, ["filler7"])
    assert jobs and not segments_of(store)


def test_a_reader_that_cannot_wait_answers_while_another_writes(store):
    store.count()
    note(store, "a", "crimson")
    with storage.write_lock(str(index_of(store)), wait=False):
        assert ids(Store.open(store.root, wait=False).search("crimson")) == ["a"]


def test_readers_in_threads_and_processes_share_one_index(store, world):
    fill(store, 200)
    with ThreadPoolExecutor() as pool:
        processes = [pool.submit(world.json, store.root, "search", "7") for _ in range(2)]
        threads = [pool.submit(store.search, "7") for _ in range(4)]
    assert {job.result()[0]["id"] for job in processes} == {job.result()[0].id for job in threads} == {"filler7"}
    assert found_by_whoosh(store, "7") == ["filler7"]


@pytest.mark.parametrize("step", ["whoosh.writing.SegmentWriter.add_document", "os.rename", "whoosh.index.clean_files"])
def test_a_writer_that_is_killed_leaves_an_index_that_works(store, world, step):
    fill(store, 5)
    store.count()
    fill(store, 10)
    script = (
        "import os, kcpgit, unittest.mock\n"
        f"with unittest.mock.patch({step!r}, lambda *a, **k: os.kill(os.getpid(), 9)):\n"
        "    kcpgit.Store.open('.').count()"
    )
    assert subprocess.run([sys.executable, "-c", script], cwd=store.root, env=world.env).returncode == -signal.SIGKILL
    assert store.count() == 10
    assert found_by_whoosh(store, "3") == ["filler3"]


def test_a_search_of_an_unchanged_store_loads_nothing_that_only_writes_need(store, world):
    store.add("One routine entry.")
    world.kcp(store.root, "search", "routine")
    log = world.run(store.root, sys.executable, "-X", "importtime", "-m", "kcpgit", "search", "routine").stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert not imported & {"git", "yaml", "filelock", "numpy", "watchfiles", "kcpgit.git.commit"}
