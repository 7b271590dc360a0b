"""Any text gets a decision, in bounded time. Every line here is only a string."""

import random

import pytest

from benchmarks.guard import as_the_hook_decides
from kcpgit.shell.commands import simple_commands
from kcpgit.shell.guess import guess_dialect
from tests.guard.cases import listed

MARKS = [*"'\"`\\$(){}[]<>|&;#=\n\r ~*,.:-@%^!/?\0é“–\ud800"]
PIECES = {
    "posix": [
        *("$(", "${", "((", "<<", "EOF", "$'\\0'", "$'\\ud800'", "for ", "in ", "do ", "done", "case ", "esac"),
        *("rm -r ", "git ", "psql ", "find ", "-exec ", "xargs ", "bash -c ", "eval ", "cd ", "printf ", "mkdir "),
        *("kcpgit config ", "pwsh -c ", "pwsh -e ", "cmd /c ", "ssh a ", "git branch -D ", "git clone ", "mv ", "C:"),
    ],
    "powershell": [
        *("$(", "@(", "@{", "@'\n", "\n'@", '@"\n', '\n"@', "<#", "#>", "--% ", "::", "$_", "$env:", "$a", "2>", "`\r"),
        *("if ", "foreach ", " in ", "while ", "[IO.Directory]::Delete(", ".FullName", "-Recurse ", "-Path:", "C:\\"),
        *("ri ", "gci ", "% ", "? ", "iex ", "cd ", "Join-Path ", "Start-Process ", "ni ", "sc ", "ren ", "mv "),
    ],
    "cmd": [
        *("if ", "not ", "exist ", "else ", "for ", "/r ", "/f ", "%d ", " in ", " do ", "set ", "call ", "rem "),
        *("rd ", "del ", "/s ", "start ", "cd ", "ren ", "format ", "robocopy ", "nul", "==", "C:\\", "%A%"),
    ],
}
EXAMPLES = {
    "posix": ("blocked.txt", "allowed.txt"),
    "powershell": ("powershell_blocked.txt", "powershell_allowed.txt"),
    "cmd": ("powershell_blocked.txt",),
}


def random_lines(dialect, count):
    """Half are made of pieces of the dialect, and half are real commands with a piece put in and a part cut out."""
    chance = random.Random(dialect)
    pieces = MARKS + 2 * PIECES[dialect]
    examples = [line for name in EXAMPLES[dialect] for _, line in listed(name)]
    for _ in range(count // 2):
        yield "".join(chance.choices(pieces, k=chance.randint(1, 25)))
        line = chance.choice(examples)
        start = chance.randint(0, len(line))
        yield line[:start] + chance.choice(pieces) + line[start + chance.choice([0, 1, 5, 100]) :]


@pytest.mark.timeout(120)
@pytest.mark.parametrize("dialect", PIECES)
def test_any_text_gets_a_decision_and_hides_no_command_before_it(dialect):
    for line in random_lines(dialect, 600):
        assert all(command.argv for command in simple_commands(line, dialect)), line
        assert guess_dialect(line) in PIECES, line
        assert as_the_hook_decides(f"git push -f\n{line}", dialect=dialect).rule == "force-push", line
        assert as_the_hook_decides(f"git push\n{line}", dialect=dialect).reason, line


@pytest.mark.timeout(120)
@pytest.mark.parametrize("dialect", PIECES)
def test_a_long_repetition_is_read_or_left_to_the_user(dialect):
    for piece in MARKS + PIECES[dialect]:
        decision = as_the_hook_decides(f"git push -f\n{piece * 400}", dialect=dialect)
        assert decision.rule in ("force-push", "unreadable"), piece
