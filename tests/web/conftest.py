import pytest

from tests.web.viewer import serving


@pytest.fixture
def viewer(store):
    with serving(store.root) as viewer:
        yield viewer


@pytest.fixture
def remote(world, store):
    """A bare remote that has what `store` had when the test began."""
    path = world.root / "remote.git"
    world.git(world.root, "init", "-q", "--bare", path)
    world.git(store.root, "remote", "add", "origin", path)
    world.git(store.root, "push", "-qu", "origin", "main")
    return path
