import json
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

from kcpgit.filter.shell_functions import shell_functions
from tests import tools
from tests.world import write

NOISY = """
i=0; while [ $i -lt 200 ]; do echo "tests/test_a.py::test_$i PASSED [ 10%]"; i=$((i+1)); done
echo "E   assert 80 == 90" >&2; echo "1 failed, 200 passed"; exit 3
"""
WAITING = (
    "trap 'echo ended > ended; exit 7' TERM INT; echo listening > started; echo listening; while :; do sleep 0.1; done"
)


def start(bench, *argv):
    return subprocess.Popen(argv, cwd=bench.root, env=os.environ | bench.env, stdout=subprocess.PIPE, text=True)


def wait_for(path):
    deadline = time.monotonic() + 60
    while not path.exists():
        assert time.monotonic() < deadline, f"{path.name} never appeared"
        time.sleep(0.05)


@pytest.fixture
def run(bench, world):
    return lambda *argv, **options: world.kcp(bench.root, "run", "--", *argv, env=bench.env, check=False, **options)


@pytest.fixture(params=["bash", "zsh"])
def shell(request, bench, world):
    """Runs a line as Claude Code does: after the functions, with both streams in one."""
    program = shutil.which(request.param) or tools.require(request.param)
    bench.program("pytest", NOISY)

    def shell(line, before=":", edit=str):
        functions = write(world.root / "functions.sh", edit(shell_functions(bench.checkout, bench.settings)))
        script = f"exec 2>&1; set -u; {before}; source {functions}; {line}"
        return world.run(bench.root, program, "-c", script, env=bench.env, check=False)

    return shell


def test_a_failure_is_filtered_logged_and_keeps_its_exit_code(bench, run):
    bench.program("pytest", NOISY)
    done = run("pytest", "-v")
    assert done.returncode == 3
    assert "assert 80 == 90" in done.stdout
    assert "PASSED" not in done.stdout
    event = json.loads(Path(bench.checkout.state, "events.jsonl").read_text())
    assert (event["cmd"], event["exit"], event["original_lines"], event["manifest"]) == ("pytest -v", 3, 202, "pytest")


def test_a_manifest_can_keep_a_command_out_of_the_log(bench, run):
    bench.manifest("command: 'true'\nphase_c: {log: false}")
    assert run("true").returncode == 0
    assert not Path(bench.checkout.state, "events.jsonl").exists()


def test_short_output_keeps_stdin_and_its_two_streams(run):
    done = run("sh", "-c", "cat; echo careful >&2", stdin="hello")
    assert (done.stdout, done.stderr) == ("hello", "careful\n")


def test_commands_that_cannot_start_end_as_in_a_shell(bench, run):
    assert run("no-such-program").returncode == 127
    assert run("./app.py").returncode == 126
    write(bench.root / "bare", "echo ran").chmod(0o755)
    assert run("./bare").stdout == "ran\n"


def test_death_by_a_signal_is_passed_on(run):
    assert run("sh", "-c", "kill -TERM $$").returncode == -signal.SIGTERM


def test_a_never_ending_command_shows_its_output_and_gets_our_signals(bench):
    bench.program("server", WAITING)
    with start(bench, "kcpgit", "run", "--", "server") as running:
        assert running.stdout.readline() == "listening\n"
        running.terminate()
        assert running.wait() == 7


def test_a_command_that_prints_only_noise_shows_that_it_is_alive(bench):
    bench.program("mvn", "while :; do seq 30 | sed 's/^/Downloading from central: /'; sleep 0.2; done")
    with start(bench, "kcpgit", "run", "--", "mvn") as running:
        assert running.stdout.readline().startswith("[still running")
        running.terminate()
        running.stdout.read()


def test_what_a_command_leaves_running_neither_holds_us_nor_dies(bench):
    bench.program("daemon", "(while [ ! -e go ]; do sleep 0.1; done; echo late) & echo early")
    with start(bench, "kcpgit", "run", "--", "daemon") as running:
        assert running.wait() == 0
        write(bench.root / "go", "")
        assert running.stdout.read() == "early\nlate\n"


def test_a_crash_of_the_filter_loses_nothing(bench, world):
    bench.program("pytest", NOISY)
    code = "from kcpgit.hooks import runner; runner.Filtering.finish = None; runner.run(['pytest'], take_stderr=False)"
    done = world.run(bench.root, "python", "-c", code, env=bench.env, check=False)
    assert (done.returncode, done.stdout.count("\n")) == (3, 201)
    assert "TypeError" in world.error_log()


@pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="only Linux tells")
def test_run_leaves_a_shells_pipe_and_redirect_untouched(bench, world):
    bench.program("pytest", NOISY)
    line = "kcpgit run -- pytest | wc -l; kcpgit run -- pytest > out; wc -l < out"
    assert world.run(bench.root, "bash", "-c", line, env=bench.env).stdout.split() == ["201", "201"]


def test_a_function_filters_a_failure(shell):
    done = shell("cd . && FOO=1 pytest -v")
    assert done.returncode == 3
    assert done.stdout.startswith("E   assert 80 == 90\n1 failed, 200 passed\n[kcpgit: 200 of 202")


def test_functions_leave_pipes_and_redirects_untouched(shell):
    line = (
        'pytest 2>&1 | wc -l; pytest >out 2>&1; wc -l <out; echo "$(pytest 2>&1)" | wc -l; pytest 2>err >out; cat err'
    )
    assert shell(line).stdout.split("\n", 3) == ["202", "202", "202", "E   assert 80 == 90\n"]
    assert "assert" not in shell("pytest 2>/dev/null").stdout


def test_the_users_own_function_and_a_missing_program_are_left_alone(shell):
    assert shell("pytest", before="pytest() { echo mine; }").stdout == "mine\n"
    assert shell("command -v sbt || echo absent", before="PATH=/nowhere").stdout == "absent\n"


def test_killing_a_background_job_ends_its_command(bench, shell):
    bench.program("npm", WAITING)
    shell("npm start >log 2>&1 & while [ ! -e started ]; do sleep 0.1; done; kill $!")
    wait_for(bench.root / "ended")


def test_the_plain_command_runs_when_kcpgit_is_broken_or_gone(shell):
    assert "[kcpgit: " in shell("pytest").stdout
    broken = shell("pytest", edit=lambda text: text.replace("kcpgit.hooks.runner", "kcpgit.gone"))
    gone = shell("pytest", edit=lambda text: text.replace("/bin/python", "/bin/gone"))
    assert [(done.returncode, done.stdout.count("\n")) for done in (broken, gone)] == [(3, 202), (3, 202)]


def test_a_teams_manifest_gets_a_function_and_cannot_smuggle_in_code(bench, shell):
    bench.manifest(
        "- {command: 'x; touch hacked', phase_b: {filter: general}}\n- {command: cd|if, phase_b: {max_lines: 1}}"
    )
    bench.manifest("command: 'shipit.*'\nphase_b: {filter: keep_matching, patterns: [failed]}", "shipit.yaml")
    bench.program("shipit", NOISY)
    assert "PASSED" not in shell("cd . && shipit").stdout
    assert not (bench.root / "hacked").exists()


def test_functions_can_be_switched_off(bench):
    bench.configure("filter: {shell_functions: off}")
    assert shell_functions(bench.checkout, bench.settings) == ""


def test_a_prompt_after_long_output_is_shown(bench):
    bench.program("setup", "seq 30; printf 'Go on? '; exec sleep 99")
    with start(bench, "kcpgit", "run", "--", "setup") as running:
        assert any("Go on?" in line for line in running.stdout)
        running.terminate()
