"""What a shell line is for: looking around, editing files, running tests, and so on."""

import enum
import os
import re
import shlex
from functools import lru_cache
from typing import NamedTuple

from kcpgit.history.wording import word_set
from kcpgit.shell.commands import Command, simple_commands
from kcpgit.shell.options import GivenOptions


class Purpose(enum.Enum):
    LOOK = enum.auto()
    EDIT = enum.auto()
    """As `sed -i`, `mv` or `cat > FILE`."""
    VERSION_CONTROL = enum.auto()
    """As `git commit` or `git pull`. It may change files, but that is not the agent's own work."""
    TEST = enum.auto()
    CHECK = enum.auto()
    """A linter, a type checker or a compiler."""
    OTHER = enum.auto()


_PRINT_FILES = word_set("cat head tail less grep egrep rg ag sed awk jq yq diff nl bat journalctl json.tool")
_LOOK = _PRINT_FILES | word_set("""
    cd pushd popd ls find fd pwd echo printf which type wc tree stat file du df ps lsof test [ true false : sleep
    sort uniq cut tr xargs tee printenv env date whoami uname basename dirname realpath set man gh kcpgit
""")
_LOOKING_SUBCOMMANDS = word_set("status diff log logs show blame grep ls-files rev-parse ps list freeze describe get")
_HAVE_SUBCOMMANDS = word_set("git docker podman docker-compose kubectl pip conda brew npm systemctl helm")
_EDIT = word_set("cp mv rm rmdir mkdir touch ln chmod patch apply_patch")
_EDITING_GIT = word_set("apply am mv rm revert")
_INTERPRETERS = word_set("python pypy node deno ruby perl php bash sh zsh tsx ts-node")
_TEST_RUNNERS = word_set(
    "pytest py.test unittest nosetests tox nox jest vitest mocha ava rspec phpunit ctest prove bats"
)
_TASK_RUNNERS = word_set("""
    make just task rake npm pnpm yarn bun go cargo mvn mvnw gradle gradlew dotnet mix swift bazel sbt manage.py
""")
_MAVEN = dict.fromkeys(("mvn", "mvnw"), word_set("test verify package install"))
_GRADLE = dict.fromkeys(("gradle", "gradlew"), word_set("test check build"))
TASKS_THAT_TEST = _MAVEN | _GRADLE
"""For each build tool, the tasks that run all the tests on their way."""
_SKIPS_TESTS = re.compile(r"-D(?:skipTests|maven\.test\.skip)(?:=true)?|-x|--exclude-task")
_CHECKERS = word_set("mypy pyright flake pylint ruff eslint tsc shellcheck golangci-lint rubocop gcc g++ clang javac")
_TEST_SCRIPT = re.compile(r"(?:run[_-]?)?tests?(?:\.\w+)?")
_TEST_TASK = re.compile(r"tests?(?:[:_-].*)?")
_CHECK_TASK = re.compile(r"(?:lint|check|typecheck|vet|clippy|build|compile)(?:[:_-].*)?")
_REWRITES = re.compile(r"--fix\b.*|--write|-u|--update-?snapshots?|--snapshot-update|format|.*:fix", re.IGNORECASE)
_LOOKING_CMDLET = re.compile(r"(?i)(?:get|select|format|measure|where|sort|write|test)-[a-z]+$")
_IN_PLACE = re.compile(r"-\w{0,3}i|--in-place")
_ONLY_TELLS = word_set("--help --version --dry-run --collect-only --co --list")
_OPTIONS_WITH_VALUES = (
    "-k -m -t -run -c -C -n -p -o -W --grep --filter --testNamePattern --deselect --ignore --tb --config --settings"
    " -D --tests --test-name-pattern"
)
_NOWHERE = ("/dev/null", "/dev/stderr", "/dev/stdout")


class Invocation(NamedTuple):
    """One command of a line."""

    command: Command
    name: str
    """The program without its version, or the file name of the script that an interpreter runs."""
    options: GivenOptions
    purpose: Purpose

    @property
    def is_inline_code(self) -> bool:
        """As `python -c` or `node <<EOF`."""
        return self.name in _INTERPRETERS

    def __str__(self) -> str:
        """With its variables, and without the `cd`, the pipes and the redirections around it."""
        variables = [f"{name}={shlex.quote(value)}" for name, value in self.command.assigned.items()]
        return " ".join([*variables, shlex.join(self.command.words)])


@lru_cache(maxsize=1024)
def invocations(line: str) -> tuple[Invocation, ...]:
    return tuple(_invocation(command) for command in simple_commands(line))


def purposes(line: str) -> set[Purpose]:
    return {invocation.purpose for invocation in invocations(line)}


def runs(line: str) -> list[Invocation]:
    """The commands of a line that can pass or fail in a way that is worth knowing."""
    return [one for one in invocations(line) if one.purpose in (Purpose.TEST, Purpose.CHECK, Purpose.OTHER)]


def only_looks(line: str) -> bool:
    return purposes(line) <= {Purpose.LOOK}


def may_edit_files(line: str) -> bool:
    return not purposes(line).isdisjoint({Purpose.EDIT, Purpose.OTHER})


def hides_exit_code(line: str) -> bool:
    """Whether a run could fail and the line still exit with 0, as in `pytest | tail` and `make || true`."""
    every = invocations(line)
    goes_on_after_failure = re.search(r";|\|\||\n", line)
    return any(run.command.piped or (goes_on_after_failure and run is not every[-1]) for run in runs(line))


def prints_other_files(line: str) -> bool:
    """Whether the output may hold a file's contents, other than what a run on this line has just written there."""
    if any(run.command.redirected for run in runs(line)):
        return False
    for one in invocations(line):
        prints_files = one.name in _PRINT_FILES or one.name in _HAVE_SUBCOMMANDS
        if one.purpose is Purpose.LOOK and prints_files and not one.command.fed:
            return True
    return False


def may_hide_verdict(line: str) -> bool:
    """Whether a pipe may have dropped the end of a run's output, where its verdict is."""
    for one in invocations(line):
        selects_lines = one.name in ("grep", "egrep", "rg") and not one.options.has("-v")
        if one.command.fed and (selects_lines or one.name in ("head", "wc")):
            return True
    return False


def _program(command: Command) -> str:
    return command.program.rstrip("0123456789.") or command.program


def _invocation(command: Command) -> Invocation:
    name = _program(command)
    arguments = command.argv[1:]
    if name in _INTERPRETERS and "--test" not in arguments[:1]:
        own = GivenOptions(arguments, "-c -e -W -X", stop=True)
        if own.operands and own.operands[0] != "-" and not own.has("-c -e"):
            name = os.path.basename(own.operands[0])
            arguments = own.operands[1:]
    options = GivenOptions(arguments, _OPTIONS_WITH_VALUES)
    return Invocation(command, name, options, _purpose(command, name, options))


def _purpose(command: Command, name: str, options: GivenOptions) -> Purpose:
    arguments = command.argv[1:]
    subcommands = options.operands[:2]
    if name in _EDIT or _edits_in_place(command, options):
        return Purpose.EDIT
    if name == "test" and command.argv[0] != name:  # `bin/test` is not the shell's own `test`.
        return Purpose.TEST
    if (
        name in _LOOK
        or _LOOKING_CMDLET.match(name)
        or (name in _HAVE_SUBCOMMANDS and _LOOKING_SUBCOMMANDS.intersection(subcommands))
    ):
        is_saved = any(target not in _NOWHERE for target in command.writes)
        return Purpose.EDIT if is_saved else Purpose.LOOK
    if name == "git":
        return Purpose.EDIT if _EDITING_GIT.intersection(subcommands[:1]) else Purpose.VERSION_CONTROL
    if _ONLY_TELLS.intersection(arguments):
        return Purpose.LOOK
    if any(map(_REWRITES.fullmatch, arguments)) and "--check" not in arguments:
        return Purpose.OTHER

    tasks = options.operands if name in _TASK_RUNNERS else []
    if name in TASKS_THAT_TEST and any(map(_SKIPS_TESTS.fullmatch, arguments)):
        return Purpose.CHECK
    if any(task in TASKS_THAT_TEST.get(name, ()) for task in tasks) or (name == "node" and "--test" in arguments):
        return Purpose.TEST
    if name in _TEST_RUNNERS or _TEST_SCRIPT.fullmatch(name) or any(map(_TEST_TASK.fullmatch, tasks)):
        return Purpose.TEST
    if name in _CHECKERS or "--check" in arguments or any(map(_CHECK_TASK.fullmatch, tasks)):
        return Purpose.CHECK
    return Purpose.OTHER


def _edits_in_place(command: Command, options: GivenOptions) -> bool:
    if command.program == "tee":  # Unless the line spells out the text, it only keeps a log.
        return bool(options.operands) and command.stdin is not None
    return command.program in ("sed", "perl") and any(map(_IN_PLACE.match, command.argv))
