import pytest

from kcpgit import Store
from tests.commits.histories import History
from tests.hooks.conftest import Claude


@pytest.fixture
def history(world, store):
    return History(world, store.root)


@pytest.fixture
def claude(world, store):
    store.configure("history.auto_scan", False, "user")
    yield Claude(store.root)
    assert world.error_log() == ""


@pytest.fixture
def found(store):
    """The hashes of the commits that a search finds."""

    def search(query, root=None, **options):
        searched = Store.open(root) if root else store
        return [commit["id"] for commit in searched.search_commits(query, **options)]

    return search
