import pytest

from tests.world import write


@pytest.fixture
def repo(world):
    """A clean repository in which the agent `reviewer` has a page."""
    root = world.repository()
    write(root / "agent-memory/reviewer/MEMORY.md", "## Project conventions\n- Be kind.\n")
    world.commit_all(root)
    return root
