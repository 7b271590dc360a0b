import pytest

from kcpgit.history import recurring
from kcpgit.history.failures import error_line, signature
from kcpgit.history.index.scanning import scan
from tests.history.record import ERROR
from tests.history.samples import Transcript, install


@pytest.mark.parametrize(
    ("output", "line"),
    [
        ("Traceback (most recent call last):\n  File 'a.py'\n    x()\nKeyError: 'zone'\n", "KeyError: 'zone'"),
        ("E   assert 1 == 2\nFAILED t.py::test_sum - assert 1 == 2\n1 failed", "FAILED t.py::test_sum - assert 1 == 2"),
        (
            "warning: unused\n\x1b[31ma.c:5:1: error: no member\x1b[0m\nmake: *** [all] Error 1",
            "a.c:5:1: error: no member",
        ),
        ("x.BeanException: no bean\nCaused by: x.SqlException: refused", "Caused by: x.SqlException: refused"),
        ("Exit code 1\nthe frobnicator jammed", "the frobnicator jammed"),
        ("Exit code 1\n3 failed, 2 passed in 0.1s", ""),
    ],
)
def test_the_line_that_names_a_failure(output, line):
    assert error_line(output) == line


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("OSError: cannot open /tmp/pytest-3/a.db", r"OSError: cannot open C:\Temp\run\b.db"),
        (
            "2026-12-01T10:00:00Z refused on 127.0.0.1:5432 after 30ms",
            "2026-12-02 11:30:05 refused on 10.0.0.7:81 after 2.5s",
        ),
        (
            "lost job 3f2a9c1e-1111-4222-8333-abcdefabcdef at 0x7f3a",
            "lost job aaaaaaaa-bbbb-4ccc-8ddd-eeeeeeeeeeee at 0xff",
        ),
        ("main.c:5:1: error: no member", "src/util.c:90:12: error: no member"),
    ],
)
def test_one_error_through_changing_paths_numbers_and_times(one, other):
    assert signature(one) == signature(other) != ""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("No module named 'yaml'", "No module named 'jwt'"),
        ("FAILED tests/t.py::test_sum - assert 1 == 2", "FAILED tests/t.py::test_mean - assert 1 == 2"),
        ("error TS2322: bad type", "error TS2345: bad type"),
    ],
)
def test_different_errors_stay_apart(one, other):
    assert signature(one) != signature(other)


def test_an_error_recurs_only_across_sessions(checkout, capture):
    for session in ("s1", "s1", "s2"):
        assert recurring.problems(checkout) == []
        capture(session).command("ls /tmp/x", "ls: cannot access '/tmp/x': No such file or directory", 2)
        capture(session).command("make db", f"Error: port 54{session[1]} is already allocated", 2)
    [problem] = recurring.problems(checkout)
    assert (problem.sessions, problem.error, problem.fix) == (2, "Error: port 542 is already allocated", "")


def test_what_preceded_the_fix_is_shown_to_a_later_session_as_observed(checkout, capture):
    monday = capture("monday")
    monday.command("make db", "Error: port 5432 is already allocated", 2)
    monday.file_change(".env.test", None, "PORT=5433")
    assert recurring.last_fix(checkout, "Error: port 5432 is already allocated", "tuesday") == ""
    monday.command("make db", "", 0)
    monday.file_change("later.py", None, "x")
    note = recurring.last_fix(checkout, "Exit code 2\nError: port 6000 is already allocated", "tuesday")
    assert note.endswith("not established as the fix: the command passed after editing `.env.test`.")
    assert recurring.last_fix(checkout, "Error: port 6000 is already allocated", "monday") == ""
    assert recurring.last_fix(checkout, "Error: the disk is full", "tuesday") == ""


def test_a_pipe_that_hides_the_exit_code_is_no_pass(checkout, capture):
    capture().command("pytest", "KeyError: 'zone'", 1)
    capture().file_change("guess.py", None, "x")
    capture().command("pytest 2>&1 | tail -3", "1 failed in 0.2s", 0)
    assert recurring.last_fix(checkout, "KeyError: 'zone'", "later") == ""
    capture().command("ZONE=UTC pytest -q", "1 passed", 0)
    assert "running it as `ZONE=UTC pytest -q`" in recurring.last_fix(checkout, "KeyError: 'zone'", "later")


def test_problems_are_found_in_the_transcripts_of_several_hosts(world, checkout):
    for host in ("claude-code", "codex", "gemini"):
        install(world, host)
    for session in ("x1", "x2"):
        Transcript(world, world.root / "elsewhere", session).runs("make", "Error: another project's trouble", 1)
    scan(checkout, everywhere=True)
    [problem] = recurring.problems(checkout)
    assert problem.error.startswith(ERROR) and (problem.sessions, problem.fix) == (3, "editing `zone.ini`")
    assert "`zone.ini`" in recurring.last_fix(checkout, f"{ERROR} in /srv/app/zone.ini (pid 7)", "new")
