import json
import os
import stat
import subprocess
import sys
from pathlib import Path

import pytest

import kcpgit
from kcpgit import places
from kcpgit.history import event_log, event_reader
from kcpgit.memory.redact import redact
from tests.history.samples import TOKEN

SECRETS = [
    f"gh auth login --with {TOKEN}",
    "export PASSWORD=" + "hunter2",
    "psql postgres://app:" + "pw9@db/main",
    "mysql -uroot -p" + "s3c",
    "curl -u me:" + "s3c example.invalid",
    "echo xox" + "b-1234567890",
    "echo AKI" + "A" + "ABCDEFGH12345678",
    "echo ya29" + "." + "a1" * 10,
    "echo eyJ" + "abcdefgh.eyJ" + "abcdefgh.abcdefgh",
    "contraseña: " + "abc123def",
    "say <PRIVATE>my plan</PRIVATE>",
    "-----BEGIN " + "PRIVATE KEY-----\nAAAA\n-----END " + "PRIVATE KEY-----",
]


def raw_log(checkout):
    return "".join(Path(path).read_text() for path in event_log.segments(checkout))


def test_a_command_is_one_line_with_the_keys_of_the_format(checkout, capture):
    capture(agent="builder").command(
        "make é", "a\nb\nbuilt\n", 0, filtered_lines=1, manifest="make", manifest_hash="f0"
    )
    event = json.loads(raw_log(checkout))
    assert event.pop("id") and event.pop("ts").endswith("Z")
    assert event.pop("ms") in range(1000)
    assert event == {
        **{"category": "command", "project": checkout.root, "session": "s1", "host": "claude-code", "agent": "builder"},
        **{"cmd": "make é", "exit": 0, "summary": "built", "original_lines": 3, "filtered_lines": 1},
        **{"manifest": "make", "manifest_hash": "f0"},
    }
    assert stat.S_IMODE(os.stat(event_log.segments(checkout)[0]).st_mode) == 0o600


@pytest.mark.parametrize("text", SECRETS)
def test_the_cheap_test_lets_no_secret_past_redaction(checkout, text):
    event_log.append(checkout, {"cmd": text})
    assert event_reader.read(checkout)[0]["cmd"] == redact(text).text != text


def test_a_cut_never_leaves_part_of_a_secret(checkout, capture):
    capture().command("x" * (event_log.MAX_TEXT - 12) + f" {TOKEN}", "y " * 94 + TOKEN, 1)
    capture().command("cat notes", "<private>\nthe merger is on\nError: the merger leaked", 1)
    assert TOKEN[:9] not in raw_log(checkout) and "merger" not in raw_log(checkout)


def test_an_everyday_command_loads_only_built_in_modules(world, root):
    script = f"""
import os, sys, time
sys.path.insert(0, {str(Path(kcpgit.__file__).parents[1])!r})
before = set(sys.modules)
from kcpgit import places
from kcpgit.history.capture import Capture
Capture(places.enclosing("."), {{"capture.commands": True}}, session="s1").command("git status -s", " M app.py", 0)
print(*[name for name in set(sys.modules) - before if not name.startswith("kcpgit")])
"""
    loaded = world.run(root, sys.executable, "-I", "-S", "-c", script).stdout.split()
    assert set(loaded) <= {*sys.builtin_module_names, "_json"}
    assert "git status -s" in raw_log(places.enclosing(str(root)))


def test_concurrent_writers_lose_nothing_while_the_log_rotates(world, root, checkout):
    script = """
import sys
from kcpgit import places
from kcpgit.history import event_log
event_log.SEGMENT_BYTES = 50_000
for n in range(200):
    event_log.append(places.enclosing("."), {"cmd": f"{sys.argv[1]}-{n}", "summary": "ab " * 2000})
"""
    writers = [subprocess.Popen([sys.executable, "-c", script, str(n)], cwd=root, env=world.env) for n in range(4)]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert len(event_log.segments(checkout)) > 10
    assert sorted(e["cmd"] for e in event_reader.read(checkout)) == sorted(
        f"{w}-{n}" for w in range(4) for n in range(200)
    )


def test_rotation_drops_the_oldest_events_past_the_cap(checkout, monkeypatch):
    monkeypatch.setattr(event_log, "SEGMENT_BYTES", 1000)
    monkeypatch.setattr(event_log, "KEPT_BYTES", 5000)
    for n in range(200):
        event_log.append(checkout, {"cmd": str(n)})
    kept = [int(event["cmd"]) for event in event_reader.read(checkout)]
    assert len(raw_log(checkout)) < 6200 and kept == list(range(kept[0], 200))


def test_a_torn_or_strange_line_costs_no_other_event(checkout):
    event_log.append(checkout, {"cmd": "first"})
    with open(event_log.segments(checkout)[0], "ab") as log:
        log.write(b'[1]\n\xff\xfe\n{"ts": 5, "cmd": 7, "added": "x"}\n{"id": "to')
    event_log.append(checkout, {"cmd": "last"})
    assert [event["cmd"] for event in event_reader.read(checkout)] == ["first", "7", "last"]


def test_outside_a_repository_events_go_to_the_user_state(world):
    event_log.append(None, {"cmd": "ls"})
    assert (world.home / ".local/state/kcpgit/events.jsonl").is_file()
    assert [event["cmd"] for event in world.json(world.root, "events")] == ["ls"]


def test_a_call_that_both_the_runner_and_a_hook_logged_is_one_event(checkout, capture):
    capture().command("pytest -q", "x\n" * 500, 1, filtered_lines=9, removed_chars=900, manifest="pytest", via="run")
    capture("other").command("pytest -q", "", 0)
    capture().command("cd api && pytest -q", "x\n" * 9, 1)
    other, call = event_reader.read(checkout)
    assert (call["cmd"], call["original_lines"], call["filtered_lines"]) == ("cd api && pytest -q", 500, 9)
    assert (call["manifest"], other["manifest"]) == ("pytest", "")


def test_events_lists_and_filters(world, root, capture):
    capture().command("make", "Error: no rule", 2)
    capture().injected("a note")
    capture("s2").prompt("Fix the login bug")
    assert [event["category"] for event in world.json(root, "events")] == ["command", "prompt"]
    assert [event["session"] for event in world.json(root, "events", "--category", "prompt")] == ["s2"]
    assert "exit 2: make | Error: no rule" in world.kcp(root, "events", "--session", "s1").stdout


def test_following_shows_each_new_event_once_across_a_rotation(world, root, checkout, monkeypatch):
    event_log.append(checkout, {"cmd": "old"})
    monkeypatch.setattr(event_log, "SEGMENT_BYTES", 300)
    argv = ["kcpgit", "events", "--follow", "--json"]
    with subprocess.Popen(argv, cwd=root, env=world.env, stdout=subprocess.PIPE) as follower:
        try:
            assert json.loads(follower.stdout.readline())["cmd"] == "old"
            for n in range(5):
                event_log.append(checkout, {"cmd": str(n)})
                assert json.loads(follower.stdout.readline())["cmd"] == str(n)
        finally:
            follower.terminate()
    assert len(event_log.segments(checkout)) > 1


def test_a_failed_turn_still_answers_to_its_old_name(world, root, checkout, capture):
    event_log.append(checkout, {"category": "bugfix", "session": "s1", "text": "overloaded on Monday"})
    capture().failed_turn("overloaded on Tuesday")

    def categories(*command):
        return [found["category"] for found in world.json(root, *command)]

    for command in (["events"], ["history", "search", "overloaded"]):
        assert categories(*command, "--category", "turn_failed") == ["turn_failed"] * 2
        assert categories(*command, "--category", "bugfix") == categories(*command) == ["bugfix"] * 2
        assert world.kcp(root, *command).stdout.count("turn_failed") == 2
