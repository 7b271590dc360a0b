"""Commands that other commands run: through xargs, find, ssh, a container, or a line of Python or JavaScript."""

import shlex
from itertools import takewhile

from kcpgit.guard import inline_code, sql
from kcpgit.guard.git import GitCall
from kcpgit.shell.commands import Command, TooIntricateError, follow
from kcpgit.shell.known_output import found_paths
from kcpgit.shell.options import GivenOptions
from kcpgit.shell.syntax import Dialect
from kcpgit.shell.wrappers import is_python

_MAX_DEPTH = 8
_MAX_ITEMS = 200
_MAX_COMMANDS = 50_000
_CONTAINER_TOOLS = ("docker", "podman", "nerdctl")
# The options of each program that take a value.
_XARGS = "-I -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_SSH = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w"
_CONTAINER = """
    -e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net --entrypoint
    --platform -l --label -m --memory --cpus -h --hostname --add-host --link --index --pull --gpus --volumes-from
"""


def all_commands(line: str, around: Command, depth: int = 0) -> list[Command]:
    """The commands of a line, each followed by those that it runs."""
    if depth > _MAX_DEPTH:
        raise TooIntricateError
    found = []
    for command in follow(line, around):
        found.append(command)
        found += _nested_in(command, depth)
        if len(found) > _MAX_COMMANDS:
            raise TooIntricateError
    return found


def _nested_in(command: Command, depth: int) -> list[Command]:
    inside = command.without_input() if command.program in ("xargs", "parallel") else command.copy()
    inside.dialect = Dialect.POSIX
    lines = _local_lines(command)
    if remote_line := _remote_line(command):
        lines = [remote_line]
        inside.remote = True
        inside.writes = []
    found = []
    for line in dict.fromkeys(lines):
        found += all_commands(line, inside, depth + 1)
        if len(found) > _MAX_COMMANDS:
            raise TooIntricateError
    if _is_disposable_container(command):
        return [nested for nested in found if nested.program in sql.PROGRAMS]
    return found


def _local_lines(command: Command) -> list[str]:
    program = command.program
    arguments = command.argv[1:]
    if program in ("xargs", "parallel"):
        return _xargs_lines(command)
    if program == "find":
        return _find_lines(arguments)
    if program in ("fd", "fdfind"):
        return _fd_lines(arguments)
    if program == "watch":
        return [" ".join(GivenOptions(arguments, "-n --interval", stop=True).operands)]
    if program == "git" and "foreach" in arguments and GitCall(command).verb == "submodule":
        return [" ".join(GivenOptions(_after(arguments, "foreach"), stop=True).operands)]
    if is_python(program) or program in ("node", "perl", "ruby"):
        inline = GivenOptions(arguments, "-c -e --eval").values("-c -e --eval")
        return inline_code.shell_lines("\n".join(inline) or command.stdin or "")
    return []


def _after(words: list[str], *marks: str) -> list[str]:
    """The words after the first of `marks`."""
    for index, word in enumerate(words):
        if word in marks:
            return words[index + 1 :]
    return []


def _before(words: list[str], *marks: str) -> list[str]:
    return list(takewhile(lambda word: word not in marks, words))


def _with_marker_replaced(words: list[str], marker: str, value: str) -> str:
    return shlex.join(word.replace(marker, value) for word in words)


def _xargs_lines(command: Command) -> list[str]:
    options = GivenOptions(command.argv[1:], _XARGS, stop=True)
    words = _before(options.operands, ":::")
    items = _after(options.operands, ":::") or (command.stdin or "").split()
    if not words:
        return []
    if not items or len(items) > _MAX_ITEMS or options.has("-a --arg-file"):
        items = ["$INPUT"]
    marker = "".join(options.values("-I")[:1]) or "{}"
    if any(marker in word for word in words):
        return [_with_marker_replaced(words, marker, item) for item in items]
    return [shlex.join(words + items)]


def _find_lines(arguments: list[str]) -> list[str]:
    lines = []
    found = found_paths(arguments)[:_MAX_ITEMS]
    rest = arguments
    while rest := _after(rest, "-exec", "-execdir", "-ok", "-okdir"):
        words = _before(rest, ";", "+")
        lines += [_with_marker_replaced(words, "{}", path) for path in found]
        rest = rest[len(words) :]
    return lines


def _fd_lines(arguments: list[str]) -> list[str]:
    runs = ("-x", "-X", "--exec", "--exec-batch")
    words = [word for word in _after(arguments, *runs) if word != "{}"]
    if not words:
        return []
    options = GivenOptions(_before(arguments, *runs), "-t --type -e --extension -d --max-depth -E --exclude")
    pattern, *roots = options.operands or [""]
    names = [f"*.{extension}" for extension in options.values("-e --extension")] or [pattern.strip("^$")]
    found = [f"{root}/**/{name}" for root in roots or ["."] for name in names]
    return [shlex.join(words + found)]


def _remote_line(command: Command) -> str:
    arguments = command.argv[1:]
    if command.program == "ssh":
        after_host = GivenOptions(arguments, _SSH, stop=True).operands[1:]
        return " ".join(GivenOptions(after_host, _SSH, stop=True).operands) or "sh"
    if command.program in ("kubectl", "oc"):
        return shlex.join(_after(arguments, "--"))
    if command.program in (*_CONTAINER_TOOLS, "docker-compose"):
        container_and_command = GivenOptions(_after(arguments, "exec", "run"), _CONTAINER, stop=True).operands
        return shlex.join(container_and_command[1:])
    return ""


def _is_disposable_container(command: Command) -> bool:
    """A new container with nothing mounted can harm only a database that it connects to."""
    if command.program not in _CONTAINER_TOOLS or command.argv[1:2] != ["run"]:
        return False
    return not any(word.startswith(("-v", "--volume", "--mount", "--privileged", "--device")) for word in command.argv)
