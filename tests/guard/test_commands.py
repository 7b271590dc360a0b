"""Reading shell lines. Bash itself says what is right, on lines whose only command prints its arguments."""

import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.guard import as_the_hook_decides
from kcpgit.shell.commands import simple_commands

RECORDER = "p() { printf '%s\\037' \"$@\" >&9; printf '\\036' >&9; }; exec 9>&1 >/dev/null\n"
WORDS = [
    *("a", "'b c'", '"d e"', "f\\ g", "''", '"it\'s"', "'\"'", '"\\""', '"\\a\\$"', "$'h\\ti\\x41\\101'", "j\\\nk"),
    *("$V", '"$V"', "x${V}y", '"${V:-z}"', "{l,m}n", "o{p,{q,r}}", "'{s,t}'", "{}", "u#v", "~/w", "'~'", "a=b"),
    *("'$(p no)'", '"$(echo sub)"', "`echo back`", "\\;", "'|'", "done", "2>/dev/null"),
]
FORMS = [
    *("A; B", "A && B", "A\nB", "A # p no\nB", "{ A; }; B", "(A); B", "if A; then B; fi", "X=1 A;B", "A >/dev/null; B"),
    *("for i in 1 2; do A; done; B", "case x in (x|y) A;; esac; B", "A <<'E'\np no\nE\nB", "A <<E; B\np no\nE"),
    *("A <<-E\n\tp no\n\tE\nB", "A <<E <<F\n1\nE\n2\nF\nB", "Y=$(A); B", "A &&\nB", "A\n\\B", "[[ a < b ]] && A; B"),
    *("(( 1 << 2 )); A\nB", "A <<< 'p no'; B"),
]
commands = st.lists(st.sampled_from(WORDS), min_size=1, max_size=4).map(lambda words: " ".join(["p", *words]))


@given(st.sampled_from(FORMS), commands, commands)
@settings(max_examples=250, deadline=None, derandomize=True, database=None)
def test_arguments_are_those_that_bash_passes(form, first, second):
    line = "V='1 2'; " + form.replace("A", "{0}").replace("B", "{1}").replace("{0}", first).replace("{1}", second)
    printed = subprocess.run(["bash", "-c", RECORDER + line], capture_output=True, text=True, check=True).stdout
    by_bash = [call.split("\x1f")[:-1] for call in printed.split("\x1e")[:-1]]
    assert [command.argv[1:] or [""] for command in simple_commands(line) if command.program == "p"] == by_bash


@pytest.mark.parametrize(
    ("line", "argv"),
    [
        ("cd x && FOO=1 uv run --with a pytest -q", ["pytest", "-q"]),
        ("python3.12 -X dev -m pytest -k a", ["pytest", "-k", "a"]),
        ("python script.py -m x", ["python", "script.py", "-m", "x"]),
        ("sudo -u app timeout 60 env A=1 ./mvnw test", ["./mvnw", "test"]),
        ("npx -y tsc@5 --noEmit", ["tsc", "--noEmit"]),
        ("bundle exec rspec spec", ["rspec", "spec"]),
        ("bash -lc 'go test ./...'", ["go", "test", "./..."]),
        ("env", ["env"]),
    ],
)
def test_wrappers_and_runners_are_taken_off(line, argv):
    assert simple_commands(line)[-1].argv == argv


def test_pipes_and_redirects_belong_to_the_right_command():
    found = simple_commands("a && b 2>&1 | c >out; d 2>err; { e; } >f; g $(h)")
    assert [command.program for command in found if command.piped] == ["b", "h"]
    assert [command.program for command in found if command.redirected] == ["c", "e"]


@pytest.mark.parametrize(
    "line",
    [
        "$(" * 5000,
        "for a in 1 2 3 4 5 6 7 8 9; do " * 12 + "ls",
        "E='eval $E'; eval $E",
        "ssh a " * 50 + "ls",
    ],
    ids=["nested", "loops", "eval", "carried"],
)
def test_a_line_too_intricate_to_follow_is_left_to_the_user(line):
    assert as_the_hook_decides(f"git push; {line}").verdict == "ask"


@pytest.mark.parametrize("line", ["A=x; " + "A=$A$A; " * 60, "echo " + "{a,b}" * 60 + ";"], ids=["doubling", "braces"])
def test_expansions_that_explode_hide_nothing(line):
    assert as_the_hook_decides(f"{line} git push -f").rule == "force-push"
