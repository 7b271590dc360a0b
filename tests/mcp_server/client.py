"""The official MCP client, behind plain calls."""

import contextlib
import json

from anyio.from_thread import start_blocking_portal
from mcp import Client, StdioServerParameters

from kcpgit.mcp.server import ToolServer


class Agent:
    def __init__(self, portal, client):
        self.portal, self.client = portal, client
        self.called = set()

    def tools(self):
        return self.portal.call(self.client.list_tools).tools

    def text(self, tool, **arguments):
        return self._result(tool, arguments, is_error=False)

    def call(self, tool, **arguments):
        return json.loads(self.text(tool, **arguments))

    def refused(self, tool, **arguments):
        return self._result(tool, arguments, is_error=True)

    def _result(self, tool, arguments, is_error):
        self.called.add(tool)
        result = self.portal.call(self.client.call_tool, tool, arguments)
        (content,) = result.content
        assert result.is_error == is_error and "An unexpected" not in content.text, content.text
        return content.text


@contextlib.contextmanager
def _connected(server, **options):
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(Client(server, **options)) as client:
        yield Agent(portal, client)


def over_stdio(world, cwd, *arguments, env=None, **options):
    server = StdioServerParameters(command="kcpgit", args=["mcp", *arguments], cwd=cwd, env=world.env | (env or {}))
    return _connected(server, **options)


def in_process(checkout, **options):
    return _connected(ToolServer(checkout).protocol, **options)
