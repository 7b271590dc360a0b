from pathlib import Path

import pytest

from tests.exchange.helpers import TOKEN
from tests.world import write


@pytest.fixture
def indexed(world, store):
    write(
        store.root / "src/auth.py", f'"""Rotates expired credentials, such as {TOKEN}."""\ndef refresh_session(): ...\n'
    )
    write(store.root / "web/cart.ts", "// Totals a basket.\nexport function applyDiscount() {}\n")
    write(store.root / "vendor/lib.py", '"""Vendored credentials."""')
    write(store.root / ".env", "# Production credentials\n")
    write(store.root / "logo.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\1\0\0\0\1")
    (store.root / "link.py").symlink_to(write(world.root / "outside.py", '"""Outside credentials."""'))
    world.commit_all(store.root)
    write(store.root / ".git/info/exclude", "vendor/\n")
    write(store.root / "untracked.py", '"""Untracked credentials."""')
    store.index_project()
    return store


def paths(found):
    return [memory.path for memory in found]


def test_a_file_is_found_by_its_comment_symbols_or_name(world, indexed):
    assert paths(indexed.search("where do we rotate a credential?")) == ["src/auth.py"]
    assert paths(indexed.search("discounts")) == paths(indexed.search("cart")) == ["web/cart.ts"]
    (hit,) = world.json(indexed.root, "search", "refresh_session")
    assert (hit["path"], hit["category"]) == ("src/auth.py", "file")
    assert "refresh_session" in indexed.get(hit["id"]).content


@pytest.mark.parametrize("query", ['"', "NOT (", "", "*", "c++ a/b", "\udcff"])
def test_any_text_is_a_query(indexed, query):
    assert indexed.search(query) == []


def test_descriptions_stay_local_and_redacted(world, indexed):
    assert world.git(indexed.root, "status", "--porcelain") == "?? untracked.py"
    assert indexed.search(TOKEN) == []
    assert TOKEN not in indexed.search("credentials")[0].content
    assert indexed.recent() == [] and indexed.export()["memories"] == []


def test_files_never_crowd_memories_out(indexed):
    saved = indexed.add("A long note that mentions credentials once among many other words", tags=["x"])
    query = "rotates expired credentials"
    assert paths(indexed.search(query)) == [saved.path, "src/auth.py"]
    assert paths(indexed.search(query, limit=1)) == paths(indexed.search(query, tag="x")) == [saved.path]
    assert paths(indexed.search(query, category="file")) == ["src/auth.py"]


def test_files_take_no_room_in_the_context(world, indexed):
    assert "auth.py" not in world.kcp(indexed.root, "context", "--query", "credentials").stdout


def test_only_what_changed_is_read_again(world, indexed):
    assert indexed.index_project() == {"files": 3, "read": 0, "unchanged": 4, "removed": 0}
    write(indexed.root / "src/auth.py", '"""Hashes passphrases."""')
    world.git(indexed.root, "rm", "-q", "web/cart.ts")
    assert indexed.search("basket") == []
    assert world.json(indexed.root, "index-project") == {"files": 2, "read": 1, "unchanged": 2, "removed": 1}
    assert (indexed.search("credentials"), paths(indexed.search("passphrase"))) == ([], ["src/auth.py"])


def test_a_damaged_index_is_built_again(indexed):
    (segment,) = Path(indexed.checkout.cache).glob("search-*/project-files/*.seg")
    segment.write_bytes(b"rubbish" * 1000)
    assert paths(indexed.search("basket")) == ["web/cart.ts"]


def test_files_that_the_previous_release_described_are_still_found(world, store):
    write(store.root / "cart.ts", "// Totals a basket.")
    world.commit_all(store.root)
    write(Path(store.checkout.worktree_state, "index/pending"), "old")
    write(Path(store.checkout.worktree_state, "project-files.db"), "old")
    assert paths(store.search("basket")) == ["cart.ts"]
