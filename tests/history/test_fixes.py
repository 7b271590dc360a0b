"""Which commands failed, and which later command shows that the failure is over."""

import pytest

from kcpgit.history import event_reader, failures, fixes, triggers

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


JEST = "FAIL test/cart.test.js\n  ● adds the tax\n\n    Expected: 21\n\nTests:       1 failed, 1 total"
GO = "--- FAIL: TestPut (0.00s)\nFAIL\nFAIL\tshop/cache\t0.004s\nok  \tshop/tax\t0.002s\nFAIL"
GO_BUILD = "# shop/cache\ncache/cache.go:2:11: undefined: newShard"
MAVEN = "[ERROR] shop.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!\n[INFO] BUILD FAILURE"
GRADLE = "CartTest > adds() FAILED\n\n> Task :test FAILED\nBUILD FAILED in 2s"
TAP = "not ok 2 - adds the tax\n  ---\n  duration_ms: 2.8\n  ...\n# pass 1\n# fail 1"
RUSTC = "error[E0425]: cannot find value `shard` in this scope"


@pytest.mark.parametrize(
    "output",
    [
        GO_BUILD,
        "# shop/cache\nvet: cache/cache.go:2:11: undefined: newShard",
        "# pass 60\n# fail 1\n# cancelled 0",
        "ℹ pass 60\nℹ fail 1\nℹ cancelled 0",
        'npm error Missing script: "e2e"\nnpm error',
        "CMake Error at CMakeLists.txt:4 (find_package):\n  No GeoKernel",
        "app: ring.c:2: main: Assertion `head < size' failed.",
    ],
)
def test_other_languages_failures_are_seen_behind_a_pipe(checkout, capture, output):
    capture().command("./check.sh 2>&1 | tail", output, 0)
    capture().command("./check.sh 2>&1 | tail", "    cache_test.go:9: warm\n# fail 0", 0)
    assert [event_reader.is_failure(event) for event in event_reader.read(checkout)] == [True, False]


@pytest.mark.parametrize(
    ("output", "test"),
    [
        (f"  ● Console\n\n{JEST}", "● adds the tax"),
        (f"not ok 1 - later # TODO\n{TAP}", "not ok 2 - adds the tax"),
        ("✖ failing tests:\n\n✖ adds the tax (1.35ms)", "✖ adds the tax"),
        (MAVEN, "[ERROR] shop.CartTest.adds -- Time elapsed"),
        (GRADLE, "CartTest > adds() FAILED"),
    ],
)
def test_each_runners_failing_tests_are_named(output, test):
    assert failures.failing_tests(output) == [test]


@pytest.mark.parametrize(
    ("failing", "output", "later", "is_a_pass"),
    [
        ("npm test", JEST, "npx jest test/cart.test.js", True),
        ("npm test", JEST, "npx jest cart -t 'the tax'", True),
        ("npm test", JEST, "npx jest test/user.test.js", False),
        ("npm test", f"{JEST}\nFAIL test/user.test.js", "npx jest test/cart.test.js", False),
        ("node --test", TAP, "npm test", True),
        ("go test ./...", GO, "go test ./cache/", True),
        ("go test ./...", GO, "go test ./tax", False),
        ("go test ./...", GO, "go test ./cache -run TestGet", False),
        ("go build ./...", GO_BUILD, "go test ./...", True),
        ("go build ./...", GO_BUILD, "go test ./tax", False),
        ("go vet ./...", GO_BUILD, "go build ./...", False),
        ("make", "main.c:3: error: no cbrt", "make -j2 check", True),
        ("make all", "main.c:3: error: no cbrt", "make test", True),
        ("make", "main.c:3: error: no cbrt", "make clean", False),
        ("make check", "main.c:3: error: no cbrt", "make", False),
        ("cargo check", RUSTC, "cargo test", True),
        ("cargo check", RUSTC, "cargo build", True),
        ("cargo build", RUSTC, "cargo clean", False),
        ("cargo build", RUSTC, "cargo --locked", False),
        ("cargo clippy", RUSTC, "cargo test", False),
        ("cargo test", RUSTC, "cargo build", False),
        ("mvn test", MAVEN, "./mvnw clean verify", True),
        ("mvn clean install", MAVEN, "mvn test -Dtest=CartTest#adds", True),
        ("mvn test", MAVEN, "mvn test -Dtest=UserTest", False),
        ("mvn install", MAVEN, "mvn install -DskipTests", False),
        ("./gradlew build", GRADLE, "./gradlew test --tests '*CartTest'", True),
        ("./gradlew build", GRADLE, "./gradlew build -x test", False),
    ],
)
def test_a_pass_is_known_in_other_languages_too(checkout, capture, failing, output, later, is_a_pass):
    capture().command(failing, output, 1)
    capture().command(later, "", 0)
    assert bool(attempts(checkout)[0].passed) == is_a_pass


@pytest.mark.parametrize(
    ("output", "trigger"),
    [
        ("--- FAIL: TestPut (0.00s)\npanic: SHARDS is not set [recovered]\nFAIL", "panic: SHARDS is not set"),
        ("test a ... FAILED\nthread 'a' (812) panicked at src/a.rs:1:4:\nno shard is free", "no shard is free"),
        ("test a_b ... FAILED\nthread 'a_b' panicked at a.rs:1:4:\nassertion failed: x", "test a_b ... FAILED"),
        (
            "main.c:(.text+0x5): undefined reference to `cbrt'\ncollect2: error: ld returned 1 exit status",
            "undefined reference to `cbrt'",
        ),
        ("● Test suite failed to run\n\nCannot find module 'left-pad'", "Cannot find module 'left-pad'"),
        ("==5992== Memcheck, a memory error detector\n==5992== Invalid write in grow", "Invalid write in grow"),
        ("[ERROR] /home/dev/a/A.java:[5,27] package shop.tax is sealed", "package shop.tax is sealed"),
        ("panic: assignment to entry in nil map", ""),
        ("error[E0308]: mismatched types", ""),
        ("A.java:1: error: cannot find symbol", ""),
        ("a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.", ""),
    ],
)
def test_a_trigger_is_this_errors_own_words_and_not_the_tools(output, trigger):
    assert triggers.from_error(failures.error_line(output)) == trigger
