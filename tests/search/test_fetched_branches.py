"""Reads that pool the checkout with memory on fetched branches."""

import pytest

from kcpgit import Store
from tests.search.notes import ids, note


@pytest.fixture
def pair(world):
    """Two clones that both hold the memory `port`."""
    _, clones = world.team()
    theirs, ours = map(Store.open, clones)
    note(theirs, "port", "The port is 5432.")
    publish(world, theirs, ours, "main")
    world.git(ours.root, "merge", "-q", "origin/main")
    return theirs, ours


def publish(world, theirs, ours, branch):
    world.commit_all(theirs.root)
    world.git(theirs.root, "push", "-q", "origin", f"HEAD:refs/heads/{branch}")
    world.git(ours.root, "fetch", "-q")


def test_the_default_branch_replaces_the_checkouts_version(pair, world):
    theirs, ours = pair
    assert [m.content for m in ours.search("port")] == ["The port is 5432."]
    note(theirs, "port", "The port is 5433.")
    publish(world, theirs, ours, "main")
    assert [(m.content, m.source, m.trust) for m in ours.search("port")] == [
        ("The port is 5433.", "remote", "reviewed")
    ]
    assert "The port is 5432." in (ours.root / ours.get("port").path).read_text()


def test_an_unmerged_memory_supersedes_nothing(pair, world):
    theirs, ours = pair
    note(theirs, "guess", "The port is 9999.", supersedes=["port"])
    publish(world, theirs, ours, "feature")
    assert {m.id: m.unmerged for m in ours.search("port")} == {"port": "", "guess": "feature"}
    world.git(theirs.root, "push", "-q", "origin", "main")
    world.git(ours.root, "fetch", "-q")
    assert ids(ours.search("port")) == ["guess"]


def test_review_hides_what_others_have_only_shared(pair, world):
    theirs, ours = pair
    note(theirs, "guess", "The port is 9999.", tags=["db"])
    publish(world, theirs, ours, "feature")
    assert ours.count() == 2
    ours.configure("sync.review", True, "local")
    assert (ids(ours.search("port")), ours.count(), ours.facets()["tag"]) == (["port"], 1, {})
