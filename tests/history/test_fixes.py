"""Which commands failed, and which later command shows that the failure is over."""

import pytest

from kcpgit.history import event_reader, failures, fixes

TEST_FAILED = "FAILED tests/test_log.py::test_status - AssertionError\n1 failed in 0.1s"
BROKEN_PTH = (
    "Error processing line 1 of /site/a-nspkg.pth:\n\n  Traceback (most recent call last):\n"
    "  AttributeError: 'NoneType' object has no attribute 'loader'\n\nRemainder of file ignored\n"
)


def attempts(checkout):
    return fixes.attempts(event_reader.read(checkout))


@pytest.mark.parametrize(
    ("line", "output", "exit_code", "failed"),
    [
        ("pytest -q 2>&1 | tail -20", TEST_FAILED, 0, True),
        ("cd api && python run.py | head", "Traceback (most recent call last):\nKeyError: 'zone'", 0, True),
        ("python run.py 2>&1 | tail -1", "KeyError: 'zone'\n", 0, True),
        ("make test || true", TEST_FAILED, 0, True),
        ("pytest > out.txt; tail out.txt", TEST_FAILED, 0, True),
        ("pytest", TEST_FAILED, None, True),
        ("pytest | tail", "ERROR: retrying\n3 passed in 0.1s", 0, False),
        ("python run.py 2>&1 | tail", f"{BROKEN_PTH}done", 0, False),
        ("cat ci.log | tail", TEST_FAILED, 0, False),
        ("docker logs api | tail", TEST_FAILED, 0, False),
        ("make lint; git diff | head", TEST_FAILED, 0, False),
        ("python -c 'import a; a.show_last_run()'", TEST_FAILED, 0, False),
    ],
)
def test_where_the_exit_code_is_hidden_the_output_decides(checkout, capture, line, output, exit_code, failed):
    capture().command(line, output, exit_code)
    [event] = event_reader.read(checkout)
    assert (event_reader.is_failure(event), event["exit"]) == (failed, exit_code)


@pytest.mark.parametrize("noise", [BROKEN_PTH, BROKEN_PTH.partition("\n")[2], BROKEN_PTH.partition("Remainder")[0]])
def test_an_error_that_python_ignored_does_not_name_a_failure_even_when_cut(noise):
    assert failures.error_line(noise + TEST_FAILED).startswith("FAILED tests/test_log.py::test_status")


@pytest.mark.parametrize(
    ("failing", "later", "is_a_pass"),
    [
        ("git apply t.patch && pytest -q -k status", "pytest -q -k status", True),
        ("pytest tests/test_log.py -x 2>&1 | tail", "uv run python3 -m pytest", True),
        ("pytest", "pytest tests/test_log.py::test_status -v", True),
        ("pytest", "cd tests && pytest test_log.py", True),
        ("pytest tests/test_log.py", "pytest -k status", True),
        ("pytest tests/test_log.py", "make test", True),
        ("make test", "pytest tests", True),
        ("pytest", "pytest tests/test_other.py", False),
        ("pytest", "pytest -k 'not status'", False),
        ("pytest", "pytest --deselect tests/test_log.py::test_status", False),
        ("pytest", "pytest --collect-only", False),
        ("pytest", "npm test", False),
        ("python tests/runtests.py log -v 2", "cd tests && python3.11 runtests.py log", True),
        ("python tests/runtests.py log", "python tests/runtests.py forms", False),
        ("python repro.py", "python3 ./repro.py", True),
        ("python -c 'import a'", "python -c 'import b'", False),
        ("make db", "make docs", False),
    ],
)
def test_a_test_that_passed_under_another_command_line_has_passed(checkout, capture, failing, later, is_a_pass):
    capture().command(failing, TEST_FAILED, 1)
    capture().command(later, "3 passed in 0.1s", 0)
    assert bool(attempts(checkout)[0].passed) == is_a_pass


def test_output_that_lost_its_verdict_shows_no_pass(checkout, capture):
    capture().command("pytest", TEST_FAILED, 1)
    capture().command("pytest -v | head -3", "collected 9 items", 0)
    assert not attempts(checkout)[0].passed


def test_each_error_on_the_way_gets_its_own_remedy(checkout, capture):
    session = capture()
    session.command("python run.py", "ImportError: No module named pathlib", 1)
    session.command("python3 run.py", "ModuleNotFoundError: No module named 'jwt'", 1)
    session.command("cd api && pip install pyjwt 2>&1 | tail -1", "Successfully installed pyjwt", 0)
    session.command("python3 run.py", "KeyError: 'exp'", 1)
    session.command("python3 -c 'import jwt' && git stash list", "", 0)
    session.command("echo 'import auth' > probe.py; python3 probe.py; python3 manage.py migrate", "", 0)
    session.file_change("auth.py", "a", "b")
    session.command("python3 run.py", "", 0)
    assert [attempt.remedy() for attempt in attempts(checkout)] == [
        "running it as `python3 run.py`",
        "running `pip install pyjwt`",
        "editing `auth.py` and running `python3 manage.py migrate`",
    ]
