"""The shell functions filter a failure, and otherwise cannot be told from the programs."""

import shutil
import time

import pytest

from kcpgit.filter import shell_functions
from tests import tools
from tests.filter.programs import NOISY, WAITING
from tests.hosts.clients import ClaudeCode
from tests.world import write

UNTIL_STARTED = "while [ ! -s started ]; do sleep 0.1; done"


@pytest.fixture(params=["bash", "zsh"])
def shell(request, bench, world):
    """Runs a line as Claude Code does: after the text of its environment file, with both streams in one."""
    program = shutil.which("bash") if request.param == "bash" else tools.require("zsh")
    bench.program("pytest", NOISY)
    bench.program("npm", WAITING)

    def shell(line, before=":", edit=str):
        env_file = world.root / "session env.sh"
        shell_functions.define(str(env_file), bench.checkout, bench.settings)
        functions = env_file.with_suffix(".sh.kcpgit")
        write(functions, edit(functions.read_text()))
        script = f"exec 2>&1; set -u; {before}\n{env_file.read_text()}\n{line}"
        return world.run(bench.root, program, "-c", script, env=bench.env, check=False)

    return shell


def switched_off(text):
    return ""


def test_a_function_filters_a_failure(shell):
    done = shell("cd . && FOO=1 pytest -v 2>&1")
    assert done.returncode == 3
    assert done.stdout.startswith("E   assert 80 == 90\n1 failed, 200 passed\n[kcpgit: 200 of 202")


def test_a_look_up_on_the_same_line_does_not_stop_the_filter(shell):
    assert "[kcpgit: " in shell("command -v pytest && (cd . && pytest)").stdout


@pytest.mark.parametrize(
    "line",
    [
        "pytest 2>&1 | wc -l",
        "pytest >out 2>&1; wc -l <out",
        "(pytest) >out 2>&1; wc -l <out",
        'echo "$(pytest 2>&1)" | wc -l',
        "pytest 2>err >out; cat err",
        "exec 3>&1 >out 2>&1; pytest; wc -l <out >&3",
        "(python3 -c 'exit(4)' >&-); echo $?",
        "command pytest",
        "command -v pytest; command -V pytest; command -pv pytest",
        "which pytest; type pytest; type -p pytest; type -a pytest type command",
        "command -v ./mvnw || echo absent",
        "echo 'FOUND=$(command -v pytest; which pytest)' > find.sh; . ./find.sh; echo $FOUND",
        "pytest() { echo mine; }; pytest; command -v pytest",
        "echo 'print(input())' > echo.py; echo typed > in; python3 echo.py < in; echo piped | python3 echo.py",
        "python3 - <<END\nprint('from a heredoc')\nEND",
        "python3 -c 'import sys; print(sys.argv)' '' 'a b' '*' -- -c",
        "X=1 python3 -c 'import os; print(sorted(os.environ.keys() - {\"_\"}))'",
        "python3 -c 'import sys; print(open(sys.argv[1]).read())' <(echo substituted)",
        "python3 -c 'raise SystemExit(42)'; echo $?",
        "{ python3 -c 'import os; os.kill(os.getpid(), 15)'; } 2>/dev/null; echo $?",
        "set -e; python3 -c pass >/dev/null; echo on; python3 -c 'exit(5)'; echo never",
        "ls /dev/fd",
        "set -x; python3 -c pass",
    ],
)
def test_a_line_gives_the_same_with_and_without_the_functions(shell, line):
    with_functions, without = shell(line), shell(line, edit=switched_off)
    assert (with_functions.stdout, with_functions.returncode) == (without.stdout, without.returncode)


def test_a_redirected_stderr_stays_redirected(shell):
    assert "assert" not in shell("pytest 2>/dev/null").stdout


@pytest.mark.parametrize("redirect", ["", ">log 2>&1"])
def test_a_background_job_is_the_program_itself(shell, redirect):
    line = f"npm start {redirect}& {UNTIL_STARTED}; [ $! = $(cat started) ] && echo same; kill -USR1 $!; wait $!"
    done = shell(line)
    assert "same" in done.stdout
    assert done.returncode == 7


def test_killing_the_background_job_of_a_sourced_script_ends_its_command(bench, shell):
    write(bench.root / "serve.sh", "npm start >log 2>&1 &")
    shell(f". ./serve.sh; {UNTIL_STARTED}; kill $!")
    while not (bench.root / "ended").exists():
        time.sleep(0.05)


def test_a_daemon_that_a_script_starts_does_not_hold_the_agents_output_open(bench, shell):
    bench.program("daemon", "(while [ ! -e go ]; do sleep 0.1; done) >/dev/null 2>&1 &")
    assert shell("daemon; echo returned").stdout == "returned\n"
    write(bench.root / "go", "")


def test_the_shells_command_line_names_no_program(shell):
    assert "pytest" not in shell("ps -ww -o args= -p $$; true").stdout.replace("/pytest-", "")


def test_the_users_own_function_and_a_missing_program_are_left_alone(shell):
    assert shell("pytest", before="pytest() { echo mine; }").stdout == "mine\n"
    assert shell("command -v sbt || echo absent", before="PATH=/nowhere").stdout == "absent\n"


def test_the_plain_command_runs_when_kcpgit_is_broken_or_gone(shell):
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


def test_functions_can_be_switched_off(bench, world):
    bench.configure("filter: {shell_functions: off}")
    shell_functions.define(str(world.root / "env.sh"), bench.checkout, bench.settings)
    assert list(world.root.glob("env.sh*")) == []


@pytest.mark.hosts
def test_in_claude_code_a_failure_is_filtered_and_paths_and_jobs_are_real(world, bench):
    project = bench.root
    bench.program("pytest", NOISY)
    bench.program("npm", WAITING)
    client = ClaudeCode(world)
    client.env["PATH"] = f"{world.root / 'bin'}:{client.env['PATH']}"
    world.kcp(project, "install", client.host)
    lines = [
        "pytest -v 2>&1",
        "pytest -v 2>&1 | tail -100",
        "readlink -f $(command -v pytest)",
        f"npm start >log 2>&1 & {UNTIL_STARTED}; kill -USR1 $!; wait $!; echo ended with $?",
    ]
    failure, piped, path, job = client.run(project, main=[*map(client.shell, lines), "Done."]).results()
    for shown in (failure, piped):
        assert "assert 80 == 90" in shown
        assert "PASSED" not in shown
    assert str(world.root / "bin/pytest") in path
    assert "ended with 7" in job
