import pytest

from kcpgit import places, settings
from kcpgit.history.capture import Capture


@pytest.fixture
def root(world):
    """A checkout with an empty store."""
    root = world.repository()
    (root / places.STORE).mkdir()
    return root


@pytest.fixture
def checkout(root):
    return places.enclosing(str(root))


@pytest.fixture
def capture(checkout):
    """`capture("s1")` logs as a hook of that session would."""

    def of_session(session="s1", **origin):
        return Capture(checkout, settings.load(checkout), session=session, **{"host": "claude-code"} | origin)

    return of_session
