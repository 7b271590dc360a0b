"""What an agent is told, and when."""

import json

import pytest

from kcpgit import Store, background
from kcpgit.hooks import entry
from kcpgit.operations import sources
from tests.search.notes import fill, note
from tests.world import write

BACKOFF = "Webhook retries use exponential backoff with jitter, capped at ninety seconds."
LONG_FIX = f"Logs return the wrong rows. {'We first suspected the fragments hash. ' * 20}FIX: join two clauses by OR."
QUESTION = "How does the webhook retries backoff work?"


def test_nothing_is_repeated_until_compaction(store, claude):
    store.add(BACKOFF)
    assert "ninety" in claude.start()
    assert claude.prompt(QUESTION) == claude.start("resume") == ""
    assert "ninety" in claude.start("compact")
    claude.send("PostCompact", compact_summary="We talked.")
    assert claude.prompt(QUESTION) == ""


@pytest.mark.parametrize("fields", [{}, {"category": "todo"}])
def test_a_gist_at_the_start_never_suppresses_the_full_text(store, claude, session_in, fields):
    store.add(LONG_FIX, triggers=["test_logs_fragments"], paths=["app.py"], **fields)
    for session, occasion in enumerate([
        lambda agent: agent.failed("pytest -q", "FAILED t.py::test_logs_fragments"),
        lambda agent: agent.read("app.py"),
        lambda agent: agent.prompt("Why do the logs return wrong rows with fragments?"),
    ]):  # fmt: skip
        agent = session_in(store.root, f"session{session}")
        opening = agent.start()
        assert "wrong rows" in opening and "by OR" not in opening
        assert "by OR" in occasion(agent)


@pytest.mark.parametrize("lessons", [100, 190])
def test_a_long_page_reaches_a_subagent_within_the_hosts_cap(store, claude, lessons):
    bullets = "".join(
        f"- Lesson {n}: look closely at how module number {n} handles its errors\n" for n in range(lessons)
    )
    write(store.root / "agent-memory/reviewer/MEMORY.md", f"## Discovered patterns\n{bullets}")
    store.note("reviewer", "NEWEST: never use EXISTS around UNION", "Recurring bugs")
    store.add("Never deploy on Fridays.", pinned=True)
    told = claude.told("SubagentStart", agent_id="a1", agent_type="reviewer")
    assert "NEWEST" in told and "Fridays" in told and len(told) < 10_000
    assert (bullets in told) == (lessons == 100)


def test_pins_that_a_page_left_no_room_for_come_with_the_first_prompt(store, claude):
    write(store.root / "agent-memory/MEMORY.md", "".join(f"- Fact {n} {'word ' * 17}\n" for n in range(94)))
    store.add(LONG_FIX, pinned=True)
    opening = claude.start()
    assert "Fact 0 " in opening and "Fact 93 " in opening and "by OR" not in opening
    assert "by OR" in claude.prompt("go on") and claude.prompt("go on") == ""


def test_a_resumed_session_hears_only_what_is_new(store, claude):
    store.add(BACKOFF)
    claude.start()
    store.add("Staging resets every Monday.")
    news = claude.start("resume")
    assert "Monday" in news and "ninety" not in news


def test_a_pin_that_a_fresh_clones_start_missed_comes_with_the_next_prompt(store, claude, monkeypatch):
    monkeypatch.setattr(sources, "_PREVIEWED_FILES", 55)
    monkeypatch.setattr(background, "start", lambda *arguments, cwd: None)
    note(store, "pin", "Never deploy on Fridays.", folder="memories/2001-01", pinned=True)
    fill(store, 60)
    opening = claude.start()
    assert "still being indexed" in opening and "Fridays" not in opening
    Store.open(store.root).count()
    assert "Fridays" in claude.prompt("ok, go on")
    assert claude.prompt("ok, go on") == ""


def test_a_prompt_gets_only_what_bears_on_it(store, claude):
    store.add(BACKOFF)
    assert claude.prompt("Rename this variable, please") == ""
    assert claude.prompt(f"<task-notification>{QUESTION}</task-notification>") == ""
    assert "ninety" in claude.prompt(QUESTION)


def test_a_file_brings_the_memories_that_cite_it_once_in_each_conversation(store, claude):
    assert claude.read("src/db/pool.py") == ""
    store.add("The pool must stay below twenty connections.", paths=["src/db/*.py"])
    assert claude.read("src/web.py") == ""
    assert "twenty" in claude.read("src/db/pool.py")
    assert claude.wrote("src/db/pool.py", "SIZE = 10\n") == ""
    call = {"tool_name": "Read", "tool_input": {"file_path": "src/db/pool.py"}}
    assert "twenty" in claude.told("PostToolUse", agent_id="a1", agent_type="Explore", **call)


def test_a_failure_brings_its_memory_and_what_worked_last_time(store, claude, session_in):
    store.add("Use POSTGRES_PORT=5433.", triggers=["Port is already allocated"])
    error = "Error: Bind for 0.0.0.0:5432 failed: port is already allocated"
    assert claude.passed("cat notes.txt", error) == {}
    assert "5433" in claude.failed("./start-stack", error)
    claude.wrote("compose.yml", "port: 5433\n")
    claude.passed("./start-stack", "Up")

    again = session_in(store.root, "s2").failed("./start-stack", error)
    assert "compose.yml" in again and "not established" in again


def test_context_stays_under_the_cap_as_javascript_counts_it(store, claude):
    store.configure("context.budget", 50_000, "local")
    for number in range(40):
        write(store.root / f"agent-memory/memories/{number}.md", f"---\npinned: true\n---\n{number} " + "🙂" * 400)
    assert 5000 < len(claude.start().encode("utf-16-le")) // 2 <= 10_000


def test_without_a_store_no_memory_is_read_or_written(world, session_in):
    Store.personal().add(BACKOFF)
    root = world.repository()
    claude = session_in(root)
    assert claude.start() == claude.prompt(QUESTION) == claude.wrote("a.py", "x = 1\n") == ""
    claude.send("Stop", last_assistant_message="Wrote a.py.")
    claude.send("SessionEnd")
    assert world.git(root, "status", "--porcelain") == "?? a.py" and Store.personal().count() == 1
    assert world.error_log() == ""


def test_kimi_gets_everything_with_a_prompt(store):
    def send(name, **fields):
        payload = {"hook_event_name": name, "session_id": "k", "cwd": str(store.root), **fields}
        return entry.answer("kimi", json.dumps(payload).encode(), {})

    def prompt():
        return send("UserPromptSubmit", prompt=[{"type": "text", "text": "hello"}])

    store.add(BACKOFF)
    assert send("SessionStart", source="startup") == ""
    assert "ninety" in json.loads(prompt())["message"]
    assert prompt() == ""
    write(store.root / "bad.json", "{")
    assert send("PostToolUse", tool_name="Write", tool_input={"path": "bad.json", "content": "{"}) == ""
    assert "bad.json has a syntax error" in prompt()
    send("PostCompact", trigger="auto")
    assert "ninety" in prompt()


def test_a_trigger_fires_behind_a_pipe_unless_the_run_says_that_it_passed(store, claude):
    store.add("Use follow_redirects=True.", triggers=["301 Moved Permanently"])
    assert claude.passed("pytest | tail", "error page: 301 Moved Permanently\n3 passed in 1s") == {}
    assert claude.passed("cat errors.log | tail", "error page: 301 Moved Permanently") == {}
    assert (
        "follow_redirects" in claude.passed("./fetch | tail", "error page: 301 Moved Permanently")["additionalContext"]
    )


@pytest.mark.parametrize(("project", "is_stopped"), [("project", True), ("llm", False)])
def test_a_personal_warning_for_one_project_stays_there(store, claude, project, is_stopped):
    Store.personal().add("Seeding wipes my local data.", project=project, warn=["make seed"])
    assert ("wipes" in claude.before("make seed").get("permissionDecisionReason", "")) == is_stopped
