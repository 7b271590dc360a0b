"""Linked memory that is bound to one repository goes stale by that repository's code."""

import pytest

from kcpgit import Store
from tests.world import write

NOTE = "Send overdue bills with `fax_invoice`."
EARLIER = "2020-01-01T00:00:00Z"


@pytest.fixture(params=["api", "billing"])
def here(request, world):
    """A project with a store of its own, and one without, each with a function that is about to go."""
    store = request.getfixturevalue(request.param)
    write(store.root / "fax.py", "def fax_invoice():\n    pass\n")
    world.commit_all(store.root)
    return store


def saved_earlier(store, name, frontmatter, text=NOTE):
    linked = store.linked("platform")
    write(linked.root / f"agent-memory/{name}.md", f"---\nid: {name}\ncreated: {EARLIER}\n{frontmatter}\n---\n{text}\n")
    linked.commit()
    return name


def remove_the_function(world, store):
    (store.root / "fax.py").unlink()
    world.commit_all(store.root, "Stop faxing")
    return Store.open(store.root)


def stale_ids(store):
    return [concern.ids[0] for concern in store.tidy() if concern.kind == "stale"]


def test_only_what_is_bound_here_and_older_than_the_removal_is_stale(world, here):
    bound = f"project: {here.root.name}"
    naming = saved_earlier(here, "naming11", bound)
    citing = saved_earlier(here, "citing11", f"{bound}\npaths: [fax.py]", "The line is slow.")
    saved_earlier(here, "anywhere", "paths: [fax.py]")
    saved_earlier(here, "others11", "project: other")
    store = remove_the_function(world, here)
    store.linked("platform").add("Old logs still show `fax_invoice`.", project=here.root.name)

    assert sorted(memory.id for memory in store.recent() if memory.stale) == [citing, naming]
    assert stale_ids(store) == [citing, naming]
    assert store.status()["to_tidy"] == len(store.tidy())


def test_settling_it_changes_the_link_alone(world, here):
    id = saved_earlier(here, "naming11", f"project: {here.root.name}")
    store = remove_the_function(world, here)
    head = world.git(store.root, "rev-parse", "HEAD")
    [concern] = store.tidy()
    for action in concern.actions:
        settled = store.settle(action)
        assert stale_ids(store) == []
        store.undo(settled)
        assert stale_ids(store) == [id]
    world.kcp(store.root, "update", id, "--confirm")
    assert stale_ids(store) == [] and not store.get(id).stale
    assert world.git(store.root, "rev-parse", "HEAD") == head


def test_a_lesson_saved_before_its_removal_is_committed_is_not_stale(world, here):
    (here.root / "fax.py").unlink()
    here.linked("platform").add("Old logs still show `fax_invoice`.", project=here.root.name)
    tomorrow = {"GIT_COMMITTER_DATE": "2090-01-01T00:00:00Z", "GIT_AUTHOR_DATE": "2090-01-01T00:00:00Z"}
    world.git(here.root, "commit", "-qam", "Stop faxing", env=tomorrow)
    assert stale_ids(Store.open(here.root)) == []
