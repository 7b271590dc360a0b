import json

from kcpgit import Store
from kcpgit.history import event_log, manifest_stats
from kcpgit.history.index.scanning import scan
from tests.history.samples import Transcript, install
from tests.world import write


def log(checkout, minute, cmd, manifest="", session="s1", **more):
    event = {"ts": f"2026-12-01T10:{minute:02}:00Z", "session": session, "cmd": cmd, "exit": 0, "manifest": manifest}
    event_log.append(checkout, event | more)


def test_stats_counts_each_thing_once(world, root, capture):
    store = Store.open(root)
    store.init()
    store.add("We use Postgres.", category="decision", agent="architect")
    store.add("The port is 5433.")
    install(world, "codex")
    Transcript(world, root).user("go").runs("pytest", "ok").user("again")
    capture().command("pytest", "x\n" * 100, 0, filtered_lines=4, removed_chars=192, via="run")
    capture().command("pytest", "x\n" * 4, 0)
    capture().injected("twelve chars")
    found = world.json(root, "stats")
    assert found["memories"] == {"total": 2, "by_category": {"decision": 1, "note": 1}, "by_agent": {"architect": 1}}
    assert [found[key] for key in ("sessions", "subagents", "turns", "commands")] == [2, 1, 3, 1]
    assert found["top_tools"] == {"exec_command": 5, "Bash": 1, "spawn_agent": 1}
    assert [found[key] for key in ("lines_removed", "chars_removed", "chars_injected")] == [96, 192, 12]
    assert "Filter removed   192 characters, 96 lines" in world.kcp(root, "stats").stdout


def test_stats_and_analyze_need_no_store_and_no_history(world):
    root = world.repository()
    assert world.json(root, "stats")["sessions"] == world.json(root, "analyze")["calls"] == 0


def test_analyze_rates_each_manifest(world, root, checkout):
    log(checkout, 0, "mvn test", "mvn", exit=1, manifest_hash="old", ref="r1")
    log(checkout, 1, "kcpgit output r1 --grep ERROR")
    log(checkout, 2, "mvn --help")
    log(checkout, 3, "mvn test 2>&1", "mvn", manifest_hash="old")
    log(checkout, 3, "mvn test", "mvn", session="another", manifest_hash="new")
    log(checkout, 30, "mvn test", "mvn", manifest_hash="new")
    log(checkout, 31, "tar --help")
    log(checkout, 32, "cargo build", "cargo")
    found = world.json(root, "analyze")
    assert (found["calls"], found["covered"], found["coverage"]) == (8, 5, 0.625)
    mvn, cargo = found["manifests"]
    rates = ("retry_rate", "error_rate", "help_rate", "raw_output_rate")
    assert ([mvn[rate] for rate in rates], [cargo[rate] for rate in rates]) == ([0.25] * 4, [0] * 4)
    versions = manifest_stats.analyze(checkout, by_version=True)["manifests"][1:]
    assert [(row["version"], row["calls"], row["errors"]) for row in versions] == [("old", 2, 1), ("new", 2, 0)]
    assert "mvn old        2         50%" in world.kcp(root, "analyze", "--by-version").stdout


def test_analyze_reads_kcp_commands_log(world, root, checkout):
    row = {"ts": "2026-03-02T10:00:00Z", "session_id": "k1", "project_dir": str(root), "tool": "Bash"}
    row |= {"command": "mvn test", "manifest_key": "mvn", "manifest_version": "v1", "exit_code_hint": 1}
    write(world.home / ".kcp/events.jsonl", f"{json.dumps(row)}\n" * 2)
    scan(checkout)
    [mvn] = manifest_stats.analyze(checkout, by_version=True)["manifests"]
    assert [mvn[key] for key in ("version", "calls", "errors", "retries")] == ["v1", 2, 2, 1]
