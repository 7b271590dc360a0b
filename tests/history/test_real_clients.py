"""Transcripts made just now by the real clients, with no kcpgit installed in them."""

import asyncio
import json

import pytest
from mcp import Client, StdioServerParameters

from tests.history.record import FACT, play
from tests.hosts.clients import CLIENTS

pytestmark = pytest.mark.hosts


async def over_mcp(world, project):
    server = StdioServerParameters(command="kcpgit", args=["mcp"], cwd=project, env=world.env)
    async with Client(server) as client:
        found = await client.call_tool("history_search", {"query": "which encoding does the ledger export need?"})
        hit = json.loads(found.content[0].text)[0]
        return hit, (await client.call_tool("history_get", {"id": hit["id"]})).content[0].text


@pytest.mark.parametrize("kind", CLIENTS, ids=lambda kind: kind.program)
def test_a_fact_that_only_a_subagent_saw_is_found(world, project, kind):
    play(kind(world), project)
    [session] = world.json(project, "history", "list")
    [hit] = world.json(project, "history", "search", "quokka encoding")
    assert FACT in hit["snippet"] and (hit["host"], hit["parent"]) == (kind.host, session["id"])
    assert FACT not in world.kcp(project, "history", "show", session["id"], "--full").stdout
    same, subagent = asyncio.run(over_mcp(world, project))
    assert same["id"] == hit["id"] and FACT in subagent
