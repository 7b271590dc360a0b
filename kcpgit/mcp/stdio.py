"""The SDK's stdio transport, made to answer every request before it ends.

At the end of its input the SDK cancels what is still running, so calls that are piped in would lose their replies.
"""

import asyncio
import signal
from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

from kcpgit import __version__

_LAST_REPLY_SECONDS = 120
_POLL_SECONDS = 0.01


class _Unanswered:
    """The client's requests that still await their reply."""

    def __init__(self) -> None:
        self._ids: set[str | int | None] = set()

    def note(self, item: SessionMessage | Exception) -> None:
        """For what the client sends."""
        if isinstance(item, Exception):
            return
        message = item.message
        if isinstance(message, types.JSONRPCRequest) and message.method != "subscriptions/listen":
            self._ids.add(message.id)
        elif isinstance(message, types.JSONRPCNotification) and message.method == "notifications/cancelled":
            cancelled = (message.params or {}).get("requestId")
            if isinstance(cancelled, str | int):
                self._ids.discard(cancelled)

    def settle(self, item: SessionMessage) -> None:
        """For what the server sends."""
        if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
            self._ids.discard(item.message.id)

    async def wait_for_none(self) -> None:
        with anyio.move_on_after(_LAST_REPLY_SECONDS):
            while self._ids:
                await anyio.sleep(_POLL_SECONDS)


async def run(server: Server[Any]) -> None:
    try:
        await _run(server)
    except* (BrokenPipeError, anyio.BrokenResourceError):
        pass  # The client has gone without waiting for its replies.


async def _run(server: Server[Any]) -> None:
    unanswered = _Unanswered()
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:

        async def pass_requests() -> None:
            async with to_server, incoming:
                async for item in incoming:
                    unanswered.note(item)
                    await to_server.send(item)
                await unanswered.wait_for_none()

        async def pass_replies() -> None:
            async with outgoing, from_server:
                async for item in from_server:
                    await outgoing.send(item)
                    unanswered.settle(item)

        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_replies)
        await server.run(requests, replies, server.create_initialization_options())


def serve_nothing() -> None:
    """For a project that kcpgit is not installed in. A server that simply exited would be reported as broken."""

    async def list_tools(_context: object, _params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[])

    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's own handler would wait for the thread that reads stdin.
    asyncio.run(run(Server("kcpgit", version=__version__, on_list_tools=list_tools)))
