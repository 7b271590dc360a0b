import pytest

from kcpgit import Store
from kcpgit.hooks import on_end
from tests.world import World, write


@pytest.fixture(autouse=True)
def _nothing_in_the_background(world, monkeypatch):
    write(world.home / ".config/kcpgit/config.yaml", "sync.auto: off\nhistory.auto_scan: off\n")
    monkeypatch.setattr(on_end, "_PATIENCE_SECONDS", 120)
    yield
    assert world.error_log() == ""


@pytest.fixture
def remote(world):
    """An empty repository, for a linked store."""
    world.git(world.root, "init", "-q", "--bare", "memory.git")
    return str(world.root / "memory.git")


@pytest.fixture
def api(world, remote):
    """A project that links `remote` as `platform`."""
    store = Store.open(world.project("api"))
    store.link("platform", remote)
    return store


@pytest.fixture
def billing(world, remote):
    """A repository with no store, which writes to the same link."""
    store = Store.open(world.repository("billing"))
    store.link("platform", remote, default=True)
    return store


@pytest.fixture
def ben(world, shortcuts):
    """Another machine."""
    return World(world.root / "ben", shortcuts)
