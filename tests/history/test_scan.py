import json
import os
import sqlite3
import stat
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

from kcpgit.history import event_log
from kcpgit.history.index import database, json_lines, search, sessions
from kcpgit.history.index.scanning import scan
from tests.history.record import CLOSING, ERROR, FACT, PROMPT, RECORDINGS
from tests.history.samples import TOKEN, Transcript, install
from tests.world import write


def found(checkout, query, **options):
    scan(checkout)
    return [hit["snippet"] for hit in search.search(checkout, query, **options)]


@pytest.mark.parametrize(("recording", "host"), RECORDINGS.items())
def test_each_hosts_recorded_session(world, checkout, recording, host):
    install(world, recording)
    report = scan(checkout)
    assert (report.sessions, report.subagents, report.skipped_rows, report.problems) == (1, 1, 0, [])
    [session] = sessions.newest(checkout)
    assert (session["host"], session["title"], session["turns"]) == (host, f"{PROMPT} [[main]]", 1)
    entries = sessions.show(checkout, session["id"])["entries"]
    steps = [(entry["category"], entry["exit"]) for entry in entries[:5]]
    assert steps == [("prompt", None), ("command", 3), ("file_change", None), ("command", 0), ("tool", None)]
    assert ERROR in entries[1]["text"] and "+zone = UTC" in entries[2]["text"] and entries[-1]["text"] == CLOSING
    [hit] = search.search(checkout, "quokka")
    assert (hit["snippet"], hit["parent"]) == (f"cat notes.txt {FACT}", session["id"])
    assert hit["agent"] and hit["agent"] != session["agent"]
    assert search.search(checkout, "trimmed", category="prompt") == []
    assert (scan(checkout).files, scan(checkout).bytes) == (0, 0)


def test_only_what_was_appended_is_read(world, root, checkout):
    transcript = Transcript(world, root).user("first words").calls("Bash", command="make deploy")
    assert found(checkout, "deploy") == ["make deploy"]
    size = transcript.path.stat().st_size
    transcript.gets("fatal: no cluster", 2)
    report = scan(checkout)
    assert (report.bytes, report.entries) == (transcript.path.stat().st_size - size, 0)
    assert [(hit["cmd"], hit["exit"]) for hit in search.search(checkout, "cluster")] == [("make deploy", 2)]


def test_a_half_written_last_line_is_read_once_it_is_whole(world, root, checkout):
    transcript = Transcript(world, root).user("first words")
    line = transcript.line("user", "second thoughts")
    transcript.append(line[:40])
    assert (scan(checkout).skipped_rows, found(checkout, "first")) == (0, ["first words"])
    transcript.append(line[40:-1])
    assert found(checkout, "second") == ["second thoughts"]
    transcript.append(b"\n").user("third time")
    assert (scan(checkout).skipped_rows, sessions.newest(checkout)[0]["turns"]) == (0, 3)


def test_strange_rows_never_stop_a_scan(world, root, checkout, monkeypatch):
    monkeypatch.setattr(json_lines, "MAX_ROW_BYTES", 200_000)
    transcript = Transcript(world, root).user("before")
    strange = [b'{"type":"new-kind","message":{"role":"user"}}', b'{"type":"user","message":7}', b'["user"]', b'"user']
    transcript.append(b"\n".join([*strange, b'"user"\xff\x00', b'{"user":' + b"[" * 100_000, b"", b""]))
    transcript.user("huge " * 200_000).user([None]).user("when", timestamp={"a": 1}).user("lone \ud800 and \0 kept")
    transcript.calls("Bash", command=[1]).user("after")
    os.mkfifo(transcript.path.with_name("pipe.jsonl"))
    transcript.path.with_name("dangling.jsonl").symlink_to("nowhere")
    assert scan(checkout).skipped_rows == 8
    assert [entry["text"] for entry in sessions.show(checkout, "s1")["entries"]] == [
        "before",
        "lone ? and   kept",
        "after",
    ]


@pytest.mark.parametrize("more", [0, 5])
def test_a_truncated_or_rewritten_file_is_read_again(world, root, checkout, more):
    Transcript(world, root).user("walrus one").user("walrus two")
    assert len(found(checkout, "walrus")) == 2
    transcript = Transcript(world, root).user("narwhal")
    for _ in range(more):
        transcript.says("padding")
    assert (found(checkout, "walrus"), found(checkout, "narwhal")) == ([], ["narwhal"])


def test_history_outlives_a_transcript_that_its_host_deleted(world, root, checkout):
    path = Transcript(world, root).user("walrus").path
    scan(checkout)
    path.unlink()
    assert found(checkout, "walrus") == ["walrus"]
    assert scan(checkout, rebuild=True).sessions == 0


def test_a_fork_does_not_repeat_the_rows_that_it_copied(world, root, checkout):
    copied = Transcript(world, root, "s1").user("walrus").path
    os.utime(copied, (1, 1))
    Transcript(world, root, "s2").append(copied.read_bytes().replace(b'"s1"', b'"s2"')).user("narwhal")
    scan(checkout)
    assert [hit["session"] for word in ("walrus", "narwhal") for hit in search.search(checkout, word)] == ["s1", "s2"]


def test_rows_that_no_person_typed_are_not_prompts(world, root, checkout):
    transcript = Transcript(world, root).user("real").user("meta", isMeta=True).user("so far", isCompactSummary=True)
    transcript.user("<command-name>/clear</command-name>").user("done", origin={"kind": "task-notification"})
    transcript.says("API Error: 429", isApiErrorMessage=True)
    scan(checkout)
    session = sessions.show(checkout, "s1")
    assert [entry["category"] for entry in session["entries"]] == ["prompt", "compaction_context", "turn_failed"]
    assert session["turns"] == 1


def test_a_scan_covers_the_project_and_its_worktrees(world, root, checkout, capture):
    world.git(root, "worktree", "add", "-q", "../tree")
    event_log.append(checkout, {"session": "logged", "cmd": "ls", "project": str(world.root / "removed")})
    others = [world.repository("project-two"), world.repository("project/vendor/nested")]
    for n, cwd in enumerate([root / "src", world.root / "tree", world.root / "removed", *others]):
        Transcript(world, cwd, f"s{n}").user(f"walrus {n}")
    assert sorted(found(checkout, "walrus", everywhere=True)) == ["walrus 0", "walrus 1", "walrus 2"]
    scan(checkout, everywhere=True)
    assert (len(found(checkout, "walrus")), len(found(checkout, "walrus", everywhere=True))) == (3, 5)
    for name in ("project-two", str(others[0])):
        assert found(checkout, "walrus", everywhere=True, project=name) == ["walrus 3"]


def test_the_index_is_private_redacted_and_outside_git(world, root, checkout):
    transcript = Transcript(world, root).user(f"use {TOKEN} <private>merger</private>").runs("env", f"GH={TOKEN}", 1)
    transcript.calls("Read", file_path=".env").gets("PIN=marmoset").calls("Bash", command=f"login {TOKEN}")
    assert scan(checkout).entries == 4
    kept = b"".join(path.read_bytes() for path in Path(checkout.state).glob("history.db*")).lower()
    assert b"login" in kept and not any(word.encode() in kept for word in (TOKEN[4:].lower(), "merger", "marmoset"))
    assert stat.S_IMODE(os.stat(database.path_of(checkout)).st_mode) == 0o600
    assert world.git(root, "status", "--porcelain") == ""


def test_a_damaged_index_is_built_again(world, root, checkout):
    Transcript(world, root).user("walrus")
    scan(checkout)
    write(Path(database.path_of(checkout)), "not a database " * 100)
    assert found(checkout, "walrus") == ["walrus"]


def test_opencode_is_read_while_it_writes(world, checkout):
    install(world, "opencode")
    scan(checkout)
    with closing(sqlite3.connect(world.home / ".local/share/opencode/opencode.db")) as db:
        db.execute("UPDATE part SET data = replace(data, 'check passes', 'walrus sings'), time_updated = 2e12")
        db.commit()
        assert len(found(checkout, "walrus")) == 1 and found(checkout, '"check passes"') == []


def test_a_broken_opencode_database_is_reported_and_the_rest_is_read(world, root, checkout):
    write(world.home / ".local/share/opencode/opencode.db", "not a database " * 100)
    Transcript(world, root).user("walrus")
    report = scan(checkout)
    assert report.entries == 1 and "opencode.db was skipped" in report.problems[0]


def test_both_formats_of_kcp_commands_log(world, root, checkout):
    rows = [
        {"ts": "2026-03-01T10:00:00+01:00", "cmd": f"mvn test -Dkey={TOKEN}", "project": "project", "exit": 1},
        {"ts": "2026-03-02T10:00:00Z", "session_id": "k1", "project_dir": str(root), "command": "mvn verify"},
        {"ts": 1772500000, "session_id": "k2", "project_dir": "/elsewhere", "command": "mvn deploy"},
    ]
    write(world.home / ".kcp/events.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    assert sorted(found(checkout, "mvn")) == ["mvn test -Dkey=[REDACTED]", "mvn verify"]
    assert search.search(checkout, "test")[0]["ts"] == "2026-03-01T09:00:00Z"
    assert scan(checkout, everywhere=True).entries == 1


def test_a_rotated_event_log_is_indexed_once(checkout, capture, monkeypatch):
    monkeypatch.setattr(event_log, "SEGMENT_BYTES", 700)
    for n in range(10):
        capture().command(f"make part{n}", "", 0)
        assert scan(checkout).entries == 1
    assert sessions.newest(checkout)[0]["tool_calls"] == 10


def test_scans_at_the_same_time_index_each_row_once(world, root, checkout):
    transcript = Transcript(world, root)
    for n in range(300):
        transcript.user(f"prompt {n}")
    argv = ["kcpgit", "scan", "--json"]
    scans = [subprocess.Popen(argv, cwd=root, env=world.env, stdout=subprocess.PIPE) for _ in range(3)]
    assert sorted(json.loads(scan.communicate()[0])["entries"] for scan in scans) == [0, 0, 300]


def test_the_progress_bar_runs_to_its_end(world, root, checkout):
    Transcript(world, root).user("word " * 20_000).user("word " * 20_000)
    bars = []
    scan(checkout, progress=lambda ticks, total, label: bars.append((len(list(ticks)), total)) or ())
    assert bars == [(12, 12)]


def test_a_damaged_index_is_kept_until_a_rebuild(checkout):
    write(Path(database.path_of(checkout)), "not a database " * 100)
    [problem] = scan(checkout).problems
    damaged = Path(checkout.state, "history.db.damaged")
    assert str(damaged) in problem and damaged.read_text().startswith("not a database")
    scan(checkout, rebuild=True)
    assert not damaged.exists()


def test_a_migration_keeps_what_only_the_index_holds(world, root, checkout):
    path = Transcript(world, root).says("API Error: walrus", isApiErrorMessage=True).path
    scan(checkout)
    path.unlink()
    with closing(sqlite3.connect(database.path_of(checkout))) as as_the_last_release_left_it:
        as_the_last_release_left_it.executescript("DROP TABLE migrations; UPDATE entries SET category = 'bugfix'")
    assert [hit["category"] for hit in search.search(checkout, "walrus")] == ["turn_failed"]


def test_the_last_release_can_open_a_migrated_index_without_deleting_it(world, not_upgraded, root, checkout):
    path = Transcript(world, root).user("walrus").path
    scan(checkout)
    path.unlink()
    assert len(not_upgraded.json(root, "history", "search", "walrus")) == 1
