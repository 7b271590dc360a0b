import pytest

from kcpgit import places, settings
from kcpgit.activity.capture import Capture


@pytest.fixture
def root(world):
    """A checkout with an empty store."""
    root = world.repository()
    (root / places.STORE).mkdir()
    return root


@pytest.fixture
def place(root):
    return places.enclosing(str(root))


@pytest.fixture
def capture(place):
    """`capture("s1")` logs as a hook of that session would."""

    def of_session(session="s1", **origin):
        return Capture(place, settings.load(place), session=session, **{"host": "claude-code"} | origin)

    return of_session
