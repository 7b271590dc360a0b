import json
import signal
import subprocess
import time

from tests.mcp_server.client import over_stdio
from tests.mcp_server.transcript import write_subagent_transcript

HANDSHAKE = [
    {"id": 0, "method": "initialize"}
    | {"params": {"protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": {"name": "t", "version": "1"}}},
    {"method": "notifications/initialized"},
]


def lines(*messages):
    return "".join(json.dumps({"jsonrpc": "2.0"} | message) + "\n" for message in messages)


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
    _, (first, second) = world.team()
    path = world.json(first, "add", "From a teammate")["path"]
    world.kcp(first, "sync")
    world.kcp(second, "config", "sync.auto", "on", "--local")
    with over_stdio(world, second):
        deadline = time.monotonic() + 120
        while not (second / path).exists() and time.monotonic() < deadline:
            time.sleep(0.1)
    assert (second / path).exists()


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
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(["kcpgit", "mcp"], cwd=project, env=world.env, text=True, **pipes) as server:
        server.stdin.write(lines(*HANDSHAKE))
        server.stdin.flush()
        assert "serverInfo" in server.stdout.readline()
        server.send_signal(signal.SIGINT)
        assert server.wait(30) == 0
        assert server.stderr.read() == ""
