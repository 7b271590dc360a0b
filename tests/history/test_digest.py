import os
import subprocess
import sys
import time

import pytest

from kcpgit import settings
from kcpgit.history import event_log, event_reader
from kcpgit.history.digests import building, ended_sessions, reading
from kcpgit.history.digests.changed_files import SessionChanges
from kcpgit.memory.model import Memory
from tests.history.samples import Transcript
from tests.world import write

SOURCE = "def refresh():\n    # TODO: rotate the signing key\n    return 1\n"
FILE_CLOCK_LAG = 0.02  # The clock that stamps files is a few milliseconds behind the one that stamps events.


def built(checkout, session="s1"):
    return building.build(checkout, event_reader.of_session(checkout, session), settings.load(checkout))


def saved(checkout):
    content, fields = built(checkout)
    return Memory("d", "d.md", kind="session", content=content, triggers=fields["triggers"])


def told(digest, why, about=""):
    [note] = reading.as_notes([digest], why, about).values()
    return note.content


def edit(root, session, path, text):
    file = root / path
    before = file.read_text() if file.exists() else None
    time.sleep(FILE_CLOCK_LAG)
    session.file_change(str(write(file, text)), before, text, "Write")


def edit_as_the_user(file, text):
    """Clearly after the event before, and before the next."""
    time.sleep(FILE_CLOCK_LAG)
    write(file, text)
    time.sleep(0.002)


@pytest.fixture
def run(world, root, capture):
    """Really run a line, and log it as a hook would."""

    def run(line):
        time.sleep(FILE_CLOCK_LAG)
        done = world.run(root, "sh", "-c", line, check=False)
        time.sleep(0.002)
        capture().command(line, done.stdout, done.returncode)

    capture().session_start()
    return run


@pytest.fixture
def worked(root, capture):
    session = capture()
    session.session_start()
    session.prompt("Fix the refresh bug for the Initech account")
    session.command("pytest -q", "E   ModuleNotFoundError: No module named 'jwt'\n1 error", 2)
    session.command("pip install pyjwt", "ok", 0)
    session.command("pytest -q | tail", f"E   KeyError: 'exp' in {root}/src/auth.py\nFAILED t.py::test_expiry", 0)
    session.command("git diff", "", 0)
    edit(root, session, "src/auth.py", SOURCE)
    session.command("pytest 2>&1 | tail -5", "3 passed", 0)
    session.command("make lint", "fatal: no linter", 2)
    reviewer = capture(agent="reviewer", agent_id="a1")
    reviewer.subagent_start("Review the Initech change")
    edit(root, reviewer, "docs/auth.md", "# Auth\n")
    reviewer.subagent_stop("Great work! The expiry logic is sound.")
    session.turn_end(
        "Perfect! Tokens expired in the middle of an upload. The cause was a missing expiry claim. "
        "I added the expiry check to auth.py. All tests pass!"
    )
    session.turn_end("You're welcome!")


def test_a_digest_says_problem_cause_and_fix(checkout, worked):
    content, fields = built(checkout)
    assert fields == {
        "title": "Tokens expired in the middle of an upload",
        "category": "session_summary",
        "branch": "main",
        "created": event_reader.read(checkout)[-1]["ts"],
        "agent": "",
        "paths": ["src/auth.py", "docs/auth.md"],
        "triggers": ["KeyError: 'exp'", "FAILED t.py::test_expiry", "ModuleNotFoundError: No module named 'jwt'"],
    }
    assert content.splitlines() == [
        *["Problem: Tokens expired in the middle of an upload.", ""],
        *["Cause: A missing expiry claim.", ""],
        "Fix: Added the expiry check to auth.py.",
        *["", "## Files touched", ""],
        "- `src/auth.py` (+3 -0): added the expiry check to auth.py.",
        "- `docs/auth.md` (+1 -0): edited by the subagent reviewer",
        *["", "## Failures", ""],
        "- `pytest -q` failed with `ModuleNotFoundError: No module named 'jwt'`; "
        "it passed after running `pip install pyjwt`.",
        "- `pytest -q` failed with `KeyError: 'exp' in src/auth.py`; it passed after editing `src/auth.py`.",
        "- `make lint` failed with `fatal: no linter`; not seen to pass.",
        *["", "## TODOs left", ""],
        "- `src/auth.py:2` TODO: rotate the signing key",
        *["", "## Subagents", ""],
        "- reviewer: The expiry logic is sound.",
        *["", "## Session", ""],
        "- Tools used: Bash (6), Write (2)",
        "- Branch: `main`",
        "- Host: claude-code",
    ]


def test_a_test_that_was_written_first_is_no_problem_and_a_missing_program_no_loose_end(root, checkout, capture):
    session = capture()
    edit(root, session, "tests/test_many.py", "def test_many(): ...\n")
    session.command("pytest", "E   AttributeError: no option many\nFAILED tests/test_many.py::test_many", 1)
    edit(root, session, "src/options.py", "many = False\n")
    session.command("pytest", "1 passed", 0)
    session.command("flake8 src", "bash: line 1: flake8: command not found", 127)
    session.turn_end("Added a `many` option to `Meta`.")
    digest = saved(checkout)
    assert reading.summary_of(digest) == "Added a `many` option to `Meta`."
    assert reading.unresolved_failures(digest) == []


def test_an_error_brings_the_remedy_that_ended_it(checkout, worked):
    digest = saved(checkout)
    of_the_install = told(digest, "error", "ModuleNotFoundError: No module named 'jwt'")
    assert of_the_install.endswith("running `pip install pyjwt`.") and "Tokens" not in of_the_install
    assert "Fix: Added the expiry check" in told(digest, "error", "FAILED t.py::test_expiry")


def test_only_the_user_can_put_prompts_in_a_digest(world, root, checkout, worked):
    write(root / "agent-memory/config.yaml", "capture.share_prompts: on\n")
    assert "Initech" not in built(checkout).content
    write(world.home / ".config/kcpgit/config.yaml", "capture.share_prompts: on\n")
    assert "- Fix the refresh bug for the Initech account" in built(checkout).content


def test_digests_can_be_switched_off(root, checkout, worked):
    write(root / "agent-memory/config.yaml", "capture.digests: off\n")
    assert built(checkout) is None


def test_a_session_that_changed_nothing_leaves_none(world, root, checkout, capture):
    session = capture()
    for command in ("ls", "pytest -q", "black --check .", "./bench", "git commit -m 'The work of the user'"):
        session.command(command, "", 0)
    edit(root, session, "agent-memory/reviewer/MEMORY.md", "- A note\n")
    edit(world.root, session, "scratch.txt", "outside the project")
    write(root / ".git/info/exclude", "notes.txt\n")
    edit(root, session, "notes.txt", "ignored")
    session.turn_end("Honestly, this pull request is not ready.")
    assert built(checkout) is None


def test_an_edit_that_was_taken_back_is_no_change(root, checkout, capture, run):
    time.sleep(1.01)  # Git's dates have whole seconds, and the project's first commit is not this session's.
    capture("s2").session_start()
    edit(root, capture("s2"), "app.py", "debug = True\n")
    assert built(checkout, "s2").fields["paths"] == ["app.py"]
    run("git checkout app.py")
    assert built(checkout, "s2") is None


def test_scratch_files_and_their_errors_are_left_out(root, checkout, capture, run):
    edit(root, capture(), "tools/probe.py", "x = (")
    capture().command("python tools/probe.py", "NameError: name 'quokka' is not defined", 1)
    edit(root, capture(), "tools/probe.py", "x = 1")
    capture().command("python tools/probe.py", "", 0)
    edit(root, capture(), "test_forgotten.py", "x = 1")
    edit(root, capture(), "app.py", "fixed = True")
    run("rm tools/probe.py")
    content, fields = built(checkout)
    assert (fields["paths"], fields["triggers"]) == (["app.py"], []) and "probe" not in content


@pytest.mark.parametrize(
    ("line", "paths"),
    [
        ("sed -i s/hello/bye/ app.py", ["app.py"]),
        ("""python3 -c "open('app' + '.py', 'w').write('x')" """, ["app.py"]),
        ("sed -i s/hello/bye/ app.py && git commit -qam Fix", ["app.py"]),
        ("mkdir lib && cat > lib/new.go <<EOF\npackage lib\nEOF", ["lib/new.go"]),
        ("git mv app.py main.py", ["main.py"]),
        ("rm app.py", []),
    ],
)
def test_files_changed_through_the_shell_count(checkout, run, line, paths):
    run(line)
    assert built(checkout).fields["paths"] == paths


def test_an_edit_and_the_pass_may_be_on_one_line(checkout, capture, run):
    capture().command("python3 app.py", "KeyError: 'zone'", 1)
    run("sed -i s/hello/bye/ app.py && python3 app.py")
    assert built(checkout).fields["triggers"] == ["KeyError: 'zone'"]


def test_what_others_changed_meanwhile_does_not(root, checkout, capture, run):
    edit_as_the_user(root / "app.py", "edited between two turns")
    capture().prompt("Look again")
    run("""python3 -c "open('report.xml', 'w'); open('uv.lock', 'w')" """)
    edit_as_the_user(root / "app.py", "edited while the tests ran")
    capture().command("pytest", "3 passed", 0)
    edit(root, capture("another"), "other.py", "x = 1")
    run("python3 -c pass")
    assert built(checkout) is None


def test_a_shell_edit_is_remembered_after_the_file_is_edited_again(root, checkout, run):
    run("""python3 -c "open('app' + '.py', 'w').write('x')" """)
    SessionChanges(checkout, event_reader.of_session(checkout, "s1")).record_shell_edits()
    time.sleep(0.02)
    write(root / "app.py", "the user went on")
    assert built(checkout).fields["paths"] == ["app.py"]


def test_a_session_that_was_killed_gets_a_plain_summary(root, checkout, capture):
    edit(root, capture(), "a.py", "x = 1\n")
    assert built(checkout).content.startswith("Changed `a.py`.\n")


def test_where_the_agent_says_nothing_the_failure_is_the_problem(root, checkout, capture):
    capture().command("pytest", "KeyError: 'zone'", 1)
    edit(root, capture(), "a.py", "x = 1\n")
    capture().command("pytest", "1 passed", 0)
    capture().turn_end("Done!")
    content, fields = built(checkout)
    assert content.startswith("Problem: `pytest` failed with `KeyError: 'zone'`.\n\nFix: Changed `a.py`.\n")
    assert fields["title"] == "Fixed a.py for KeyError: 'zone'"


def test_the_transcript_gives_what_no_hook_reports(world, root, checkout, capture):
    transcript = Transcript(world, root).user("The Initech plan").says("The cause is a slow disk.")
    transcript.says("The real cause is an unbounded read. The parser needs a size limit:")
    transcript.calls("Write", file_path=str(root / "a.py"), content="x").gets("ok").says("Large uploads are refused.")
    transcript.user("Thanks").says("You're welcome!")
    edit(root, capture(), "a.py", "x")
    capture().turn_end("", str(transcript.path))
    capture().turn_end("", str(transcript.path))
    content = built(checkout).content
    assert content.startswith("Cause: An unbounded read.\n\nFix: Large uploads are refused.\n")
    assert "(+1 -0): The parser needs a size limit\n" in content


@pytest.mark.parametrize(
    ("before", "closing", "after", "start"),
    [
        (
            "Hi! The retry loop never slept, because `delay` was in milliseconds. Shall I fix it?",
            "Done, I converted `delay` to seconds.",
            "Committed. You're welcome!",
            "Problem: The retry loop never slept",
        ),
        (
            "¡Hola! ¿En qué te ayudo?",
            "Listo, ya está.",
            "Claro. La causa era que `delay` venía en milisegundos. ¡De nada!",
            "Cause: `delay` venía en milisegundos.",
        ),
        (
            "The cause of the slow review was that Initech's team is careless.",
            "I converted `delay` to seconds.",
            "Sure: the capital of Peru is Lima.",
            "Converted `delay` to seconds.\n\n## Files",
        ),
    ],
)
def test_other_turns_add_only_the_explanation_of_this_work(root, checkout, capture, before, closing, after, start):
    capture().turn_end(before)
    edit(root, capture(), "retry.py", "delay /= 1000\n")
    capture().turn_end(closing)
    capture().turn_end(after)
    assert built(checkout).content.startswith(start)


def test_each_piece_of_work_answers_for_its_own_files(root, checkout, capture):
    edit(root, capture(), "cart.py", "x")
    capture().turn_end("Empty carts could be paid, because the total was never checked. I added a check.")
    edit(root, capture(), "tests/test_cart.py", "x")
    capture().turn_end("I added a regression test for empty carts.")
    edit(root, capture(), "logo.css", "x")
    capture().turn_end("The logo is now centred.")
    digest = saved(checkout)
    assert built(checkout).fields["title"].startswith("Empty carts could be paid")
    assert told(digest, "file", "cart.py").startswith("Problem: Empty carts")
    assert told(digest, "file", "logo.css") == "The logo is now centred."
    assert "Empty carts" in told(digest, "prompt") and "logo" in told(digest, "prompt")


def test_todos_are_followed_as_their_files_change(root, checkout, worked):
    memory = Memory("d", "d.md", content=built(checkout).content)
    write(root / "src/auth.py", "import os\r\n\r\n" + SOURCE)
    assert [str(todo) for todo in reading.remaining_todos(checkout, memory)] == [
        "src/auth.py:4 TODO: rotate the signing key"
    ]
    write(root / "src/auth.py", "def refresh(): ...\n")
    assert reading.remaining_todos(checkout, memory) == []
    assert "TODO" not in built(checkout).content


def test_a_digest_from_git_cannot_lead_a_read_outside_the_checkout(world, root, checkout):
    outside = write(world.root / "outside.py", "# TODO: x\n")
    (root / "link.py").symlink_to(outside)
    write(root / "inside.py", "# TODO: x\n")
    bullets = "".join(f"- `{path}:1` TODO: x\n" for path in ("../outside.py", outside, "link.py", "inside.py"))
    found = reading.remaining_todos(checkout, Memory("d", "d.md", content=f"## TODOs left\n\n{bullets}"))
    assert [todo.path for todo in found] == ["inside.py"]


def test_which_sessions_still_need_a_digest(checkout, capture):
    with subprocess.Popen([sys.executable, "-c", ""]) as gone:
        gone.wait()
    for name, pid in {"idle": os.getpid(), "killed": gone.pid, "stopped": None, "busy": None, "current": None}.items():
        capture(name).session_start(pid=pid)
        capture(name).command("make", "", 0)
    for name in ("idle", "stopped", "current"):
        capture(name).turn_end("Done")
    capture("stopped", agent="reviewer").subagent_stop("Late")
    event_log.append(checkout, {"session": "quiet", "cmd": "make", "ts": "2020-01-01T00:00:00Z"})
    assert sorted(ended_sessions.owed_a_digest(checkout, "current")) == ["killed", "quiet", "stopped"]
    ended_sessions.mark_done(checkout, "killed")
    ended_sessions.mark_done(checkout, "stopped")
    capture("stopped").turn_end("Resumed, and done again")
    assert sorted(ended_sessions.owed_a_digest(checkout, "current")) == ["quiet", "stopped"]


def test_a_committed_filter_is_not_run_to_see_what_changed(world, root, checkout, capture):
    mark = world.root / "ran"
    write(root / "tools/clean", f"#!/bin/sh\ntouch {mark}; cat\n").chmod(0o755)
    write(root / ".gitattributes", "*.py filter=tidy\n")
    world.commit_all(root)
    world.git(root, "config", "filter.tidy.clean", "tools/clean")
    edit(root, capture(), "app.py", "print('howdy')\n")  # Of the same size, so git has to read it.
    assert built(checkout).fields["paths"] == ["app.py"] and not mark.exists()


def test_a_digest_is_shown_with_a_path_only_if_it_has_a_file(world, store):
    write(store.root / "agent-memory/sessions/2020-01/old.md", "---\nid: old\n---\nFixed the login page.\n")
    assert "path: agent-memory/sessions/2020-01/old.md" in world.kcp(store.root, "get", "old").stdout
    id = store.save_digest("mine", "Fixed the rounding.").id
    for command in (["get", id], ["update", id, "--tag", "money"], ["delete", id]):
        shown = world.kcp(store.root, *command).stdout
        assert id in shown and "agent-memory/" not in shown


def test_a_failing_tests_name_brings_the_remedy_of_its_error(root, checkout, capture):
    session = capture()
    session.command("go test ./...", "--- FAIL: TestPut (0.00s)\npanic: assignment to entry in nil map", 1)
    session.command("make generate", "", 0)
    session.command("go test ./...", "ok", 0)
    edit(root, session, "README.md", "Reworded.\n")
    assert "it passed after running `make generate`" in told(saved(checkout), "error", "--- FAIL: TestPut (0.01s)")
