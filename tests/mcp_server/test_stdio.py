import contextlib
import copy
import json
import signal
import subprocess
import sys
import time

from tests.mcp_server.client import over_stdio
from tests.mcp_server.transcript import write_subagent_transcript
from tests.world import write

HANDSHAKE = [
    {"id": 0, "method": "initialize"}
    | {"params": {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}},
    {"method": "notifications/initialized"},
]


def lines(*messages):
    return "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)


def call(id, tool, **arguments):
    return {"id": id, "method": "tools/call", "params": {"name": tool, "arguments": arguments}}


def send(server, *messages):
    server.stdin.write(lines(*messages))
    server.stdin.flush()


@contextlib.contextmanager
def started(world, project):
    """A server that has answered the handshake. Leaving the block closes its input, and waits for it to end."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["kcpgit", "mcp"], cwd=project, env=world.env, text=True, **pipes) as server:
        send(server, *HANDSHAKE)
        assert "serverInfo" in server.stdout.readline()
        yield server


def test_the_official_client_calls_every_tool(world):
    _, (first, second) = world.team()
    write_subagent_transcript(world, first, "The zeppelin cache needs flushing.")
    with over_stdio(world, first) as agent:
        id = agent.call("memory_add", content="El puerto de Postgres es 5433 ✓", category="decision")["id"]
        gone = agent.call("memory_add", content="A wrong guess")["id"]
        assert agent.call("memory_search", query="puerto")[0]["id"] == id
        assert agent.call("memory_get", ids=[id])[0]["content"].endswith("✓")
        assert {memory["id"] for memory in agent.call("memory_timeline", id=id, window=1)} == {id, gone}
        assert agent.call("memory_update", id=id, pinned=True)["action"] == "updated"
        assert agent.call("memory_delete", id=gone)["action"] == "deleted"
        assert [memory["id"] for memory in agent.call("memory_recent")] == [id]
        agent.call("agent_memory", agent="reviewer", content="Check nulls", section="Recurring bugs")
        assert "- Check nulls" in agent.text("agent_memory", agent="reviewer")
        context = agent.text("memory_context", agent="reviewer")
        assert "Check nulls" in context and "5433" in context
        assert agent.call("memory_import", data=[{"content": "Imported"}])["added"] == 1
        assert agent.call("memory_export")["count"] == 2
        assert agent.call("memory_config", key="lang", value="es") == {"lang": "es"}
        assert agent.call("memory_index_project")["files"] == 1
        (hit,) = agent.call("history_search", query="zeppelin")
        assert "zeppelin" in agent.call("history_get", id=hit["id"])["entries"][0]["text"]
        assert agent.call("history_stats")["memories"]["total"] == 2
        agent.call("memory_sync")
        assert agent.called == {tool.name for tool in agent.tools()}
    world.kcp(second, "sync")
    assert world.json(second, "search", "puerto")[0]["id"] == id


def test_the_server_syncs_in_the_background_when_it_starts(world):
    remote, (clone,) = world.team(1)
    world.kcp(clone, "add", "For the team")
    world.kcp(clone, "config", "sync.auto", "on", "--local")
    with over_stdio(world, clone):
        deadline = time.monotonic() + 120
        while not world.git(remote, "branch", "--list", "kcpgit/memory") and time.monotonic() < deadline:
            time.sleep(0.1)
    assert "For the team" in world.git(remote, "grep", "-h", "", "kcpgit/memory")


def test_calls_piped_in_are_all_answered_and_stdout_holds_nothing_else(world, project):
    add = {"id": 1, "method": "tools/call", "params": {"name": "memory_add", "arguments": {"content": "Señal"}}}
    unknown = {"id": 2, "method": "tools/call", "params": {"name": "nothing"}}
    stdin = lines(*HANDSHAKE) + "not JSON\n" + lines(add, unknown)
    done = world.kcp(project, "mcp", stdin=stdin, env={"LANG": "C"})
    replies = {reply.get("id"): reply for reply in map(json.loads, done.stdout.splitlines())}
    assert replies[0]["result"]["serverInfo"]["name"] == "kcpgit"
    assert json.loads(replies[1]["result"]["content"][0]["text"])["action"] == "added"
    assert replies[2]["error"]["code"] == -32602 and "Traceback" not in done.stderr


def test_sigint_ends_the_server_quietly_while_stdin_is_open(world, project):
    with started(world, project) as server:
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
        assert server.stderr.read() == ""


def test_a_cancelled_sync_neither_pushes_nor_holds_up_the_next_call(world):
    remote, (ana, _) = world.team()
    began, go_on = world.root / "began", world.root / "go-on"
    script = f'#!/bin/sh\ntouch {began}; until [ -e {go_on} ]; do sleep .1; done; exec git upload-pack "$@"\n'
    write(world.root / "slow-fetch", script).chmod(0o755)
    world.git(ana, "config", "remote.origin.uploadpack", world.root / "slow-fetch")
    world.kcp(ana, "config", "sync.timeout", "300", "--local")
    world.kcp(ana, "add", "A fact")
    with started(world, ana) as server:
        send(server, call(1, "memory_sync"))
        while not began.exists():
            time.sleep(0.05)
        send(server, {"method": "notifications/cancelled", "params": {"requestId": 1}}, call(2, "memory_recent"))
        reply = json.loads(server.stdout.readline())
        assert reply["id"] == 2 and "A fact" in reply["result"]["content"][0]["text"]
        go_on.touch()
    assert "A fact" not in world.git(remote, "log", "--all", "--format=%s")


def test_a_client_that_never_gives_its_roots_is_still_served(world, project):
    handshake = copy.deepcopy(HANDSHAKE)
    handshake[0]["params"]["capabilities"] = {"roots": {}}
    stdin = lines(*handshake, call(1, "memory_add", content="One"), call(2, "memory_recent"))
    replies = [json.loads(line) for line in world.kcp(project, "mcp", stdin=stdin).stdout.splitlines()]
    assert [reply.get("method") for reply in replies].count("roots/list") == 1
    assert "One" in replies[-1]["result"]["content"][0]["text"]


def test_listing_the_tools_loads_nothing_of_the_store(world):
    code = "import sys, kcpgit.mcp.server; print(*sys.modules)"
    loaded = world.run(world.root, sys.executable, "-c", code).stdout.split()
    assert not {"kcpgit.store", "kcpgit.guard", "yaml", "whoosh", "git", "sqlite3"} & set(loaded)


def test_a_client_that_goes_away_is_no_error(world, project):
    with started(world, project) as server:
        server.stdout.close()
        send(server, {"id": 1, "method": "tools/list"})
    assert world.error_log() == ""
