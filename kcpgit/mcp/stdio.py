"""The SDK's stdio transport, made to answer every request before it ends.

At the end of its input the SDK cancels what is still running, so calls that are piped in would lose their replies.
"""

from typing import Any

import anyio
from mcp import types
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from mcp.shared.message import SessionMessage

_LAST_REPLY_SECONDS = 120


async def run(server: Server[Any]) -> None:
    unanswered: set[object] = set()
    to_server, requests = anyio.create_memory_object_stream[SessionMessage | Exception]()
    replies, from_server = anyio.create_memory_object_stream[SessionMessage]()

    async with stdio_server() as (incoming, outgoing), anyio.create_task_group() as tasks:

        async def pass_requests() -> None:
            async with to_server, incoming:
                async for item in incoming:
                    message = item.message if isinstance(item, SessionMessage) else None
                    if isinstance(message, types.JSONRPCRequest) and message.method != "subscriptions/listen":
                        unanswered.add(message.id)
                    elif isinstance(message, types.JSONRPCNotification) and message.method.endswith("/cancelled"):
                        unanswered.difference_update([id for id in unanswered if id == _cancelled(message)])
                    await to_server.send(item)
                with anyio.move_on_after(_LAST_REPLY_SECONDS):
                    while unanswered:
                        await anyio.sleep(0.01)

        async def pass_replies() -> None:
            async with outgoing, from_server:
                async for item in from_server:
                    await outgoing.send(item)
                    if isinstance(item.message, types.JSONRPCResponse | types.JSONRPCError):
                        unanswered.discard(item.message.id)

        tasks.start_soon(pass_requests)
        tasks.start_soon(pass_replies)
        await server.run(requests, replies, server.create_initialization_options())


def _cancelled(notification: types.JSONRPCNotification) -> object:
    return (notification.params or {}).get("requestId")
