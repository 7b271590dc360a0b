import pytest

from benchmarks import filter as benchmark
from kcpgit.verdicts import reports_failure


@pytest.mark.parametrize(
    "output",
    [
        "=== 2 failed, 7 passed in 0.3s ===",
        "Ran 4 tests in 0.1s\n\nFAILED (errors=1)",
        "\x1b[31mFAIL\x1b[0m\tshop/cart\t0.01s",
        "Tests run: 9, Failures: 2, Errors: 0",
        "make: *** [Makefile:3: all] Error 1",
        "cart.c:3:5: error: unknown type name",
        "Traceback (most recent call last):\n  File \"a.py\", line 1\nKeyError: 'SE'",
    ],
)
def test_a_failed_run_is_told_from_its_output(output):
    assert reports_failure(output)


@pytest.mark.parametrize(
    "output",
    [
        "",
        "=== 7 passed, 2 xfailed, 1 warning in 0.3s ===",
        "test result: ok. 5 passed; 0 failed",
        "Tests run: 9, Failures: 0, Errors: 0",
        "tests/test_a.py::test_status[FAILED] PASSED [ 10%]",
        "  ✓ reports 2 errors",
        "Traceback (most recent call last):\nKeyError: 'logged by a test'\nRan 4 tests in 0.1s\n\nOK",
    ],
)
def test_words_of_failure_in_a_passing_run_are_no_verdict(output):
    assert not reports_failure(output)


def test_no_recorded_run_that_passed_is_taken_for_a_failure():
    cases = [case for folder in benchmark.SETS for case in benchmark.read_cases(folder)]
    assert [case.name for case in cases if case.exit_code == 0 and reports_failure(case.output)] == []
