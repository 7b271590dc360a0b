import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

from tests.filter.programs import NOISY, WAITING
from tests.world import write

RUN_WITHOUT_PROC = """
from kcpgit.filter import streams
from kcpgit.hooks import runner

streams._PROC = "/no-such-folder"
runner.from_command_line(["pytest"], None)
"""


def start(bench, *argv):
    return subprocess.Popen(argv, cwd=bench.root, env=os.environ | bench.env, stdout=subprocess.PIPE, text=True)


@pytest.fixture
def run(bench, world):
    return lambda *argv, **options: world.kcp(bench.root, "run", "--", *argv, env=bench.env, check=False, **options)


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


@pytest.mark.parametrize("has_proc", [True, False], ids=["with /proc", "without /proc"])
@pytest.mark.parametrize(
    "line",
    [
        "RUN | wc -l",
        "RUN > out; wc -l < out",
        "(exec RUN > out); wc -l < out",
        "bash -c 'RUN; true' > out; wc -l < out",
        "bash -c 'RUN; true' | wc -l",
        'echo "$(RUN)" | wc -l',
    ],
)
def test_run_leaves_pipes_and_redirects_untouched(bench, world, line, has_proc):
    bench.program("pytest", NOISY)
    run = "kcpgit run -- pytest" if has_proc else f"python {write(world.root / 'run.py', RUN_WITHOUT_PROC)}"
    assert world.run(bench.root, "bash", "-c", line.replace("RUN", run), env=bench.env).stdout.split() == ["201"]


def test_without_proc_run_filters_for_the_program_that_started_it(bench, world):
    bench.program("pytest", NOISY)
    assert "[kcpgit: " in world.run(bench.root, "python", "-c", RUN_WITHOUT_PROC, env=bench.env, check=False).stdout


def test_run_filters_into_the_file_that_claude_code_reads(bench, world):
    bench.program("pytest", NOISY)
    with (world.root / "shown").open("w") as shown:
        line = "kcpgit run -- pytest; kcpgit run -- pytest > out; true"
        environment = os.environ | bench.env | {"CLAUDECODE": "1"}
        subprocess.run(["bash", "-c", line], cwd=bench.root, env=environment, stdout=shown, stderr=shown, check=True)
    assert ("[kcpgit: " in (world.root / "shown").read_text()) == os.path.isdir("/proc/self")
    assert (bench.root / "out").read_text().count("\n") == 201


def test_a_prompt_after_long_output_is_shown(bench):
    bench.program("setup", "seq 30; printf 'Go on? '; exec sleep 99")
    with start(bench, "kcpgit", "run", "--", "setup") as running:
        assert any("Go on?" in line for line in running.stdout)
        running.terminate()
