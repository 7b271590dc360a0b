import pytest

from tests.mcp_server.client import in_process


@pytest.fixture
def agent(store):
    """A client of the `store` fixture's tools."""
    with in_process(store.checkout) as agent:
        yield agent
