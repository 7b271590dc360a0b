"""Commands that other commands run: through xargs, find, ssh, a container, or a line of Python or JavaScript."""

from kcpgit.guard import inline_code, sql
from kcpgit.guard.git import GitCall
from kcpgit.shell.commands import Command, TooIntricateError, follow
from kcpgit.shell.expansion import joined
from kcpgit.shell.known_output import found_paths
from kcpgit.shell.options import Options
from kcpgit.shell.wrappers import is_python

_MAX_DEPTH = 8
_MAX_ITEMS = 200
_XARGS = "-I -n -P -L -d -s -E -a -j --max-args --max-procs --delimiter --arg-file --jobs"
_SSH = "-b -c -D -E -e -F -i -J -L -l -m -O -o -p -R -S -W -w"
_CONTAINER = """
    -e --env --env-file -u --user -w --workdir -v --volume --mount -p --publish --name --network --net --entrypoint
    --platform -l --label -m --memory --cpus -h --hostname --add-host --link --index --pull --gpus --volumes-from
"""


def all_commands(line: str, around: Command, depth: int = 0) -> list[Command]:
    """The commands of a line, each followed by those that it carries."""
    if depth > _MAX_DEPTH:
        raise TooIntricateError("This line nests too deeply to be read; split it into simpler commands.")
    found = []
    for command in follow(line, around):
        found.append(command)
        inside = command.copy()
        for text in dict.fromkeys(_carried_lines(command, inside)):
            inner = all_commands(text, inside, depth + 1)
            found += [each for each in inner if each.program in sql.PROGRAMS] if _is_disposable(command) else inner
    return found


def _carried_lines(command: Command, inside: Command) -> list[str]:
    """The lines that `command` runs. Their surroundings are noted on `inside`."""
    program, arguments = command.program, command.argv[1:]
    if program in ("xargs", "parallel"):
        inside.fed, inside.stdin = False, None
        return _xargs_lines(command)
    if program == "find":
        return _find_lines(arguments)
    if program in ("fd", "fdfind"):
        return _fd_lines(arguments)
    if program == "watch":
        return [" ".join(Options(arguments, "-n --interval", stop=True).operands)]
    if program == "git" and "foreach" in arguments and GitCall(command).verb == "submodule":
        return [" ".join(Options(arguments[arguments.index("foreach") + 1 :], stop=True).operands)]
    if is_python(program) or program in ("node", "perl", "ruby"):
        return inline_code.shell_lines(
            Options(arguments, "-c -e --eval").values("-c -e --eval") or [command.stdin or ""]
        )
    if not (line := _remote_line(command)):
        return []
    inside.remote, inside.writes = True, []
    return [line]


def _xargs_lines(command: Command) -> list[str]:
    options = Options(command.argv[1:], _XARGS, stop=True)
    words, items = options.operands, (command.stdin or "").split()
    if ":::" in words:
        words, items = words[: words.index(":::")], words[words.index(":::") + 1 :]
    if not items or len(items) > _MAX_ITEMS or options.has("-a --arg-file"):
        items = ["$INPUT"]
    marker = [*options.values("-I"), "{}"][0]
    if marker and any(marker in word for word in words):
        return [joined([word.replace(marker, item) for word in words]) for item in items]
    return [joined(words + items)] if words else []


def _find_lines(arguments: list[str]) -> list[str]:
    lines, found = [], found_paths(arguments)[:_MAX_ITEMS]
    for start, word in enumerate(arguments, 1):
        if word in ("-exec", "-execdir", "-ok", "-okdir"):
            end = next((at for at in range(start, len(arguments)) if arguments[at] in (";", "+")), None)
            for path in found:
                lines.append(joined([each.replace("{}", path) for each in arguments[start:end]]))
    return lines


def _fd_lines(arguments: list[str]) -> list[str]:
    start = next((at for at, word in enumerate(arguments) if word in ("-x", "-X", "--exec", "--exec-batch")), None)
    if start is None:
        return []
    options = Options(arguments[:start], "-t --type -e --extension -d --max-depth -E --exclude")
    pattern, *roots = options.operands or [""]
    names = [f"*.{extension}" for extension in options.values("-e --extension")] or [pattern.strip("^$")]
    found = [f"{root}/**/{name}" for root in roots or ["."] for name in names]
    return [joined([word for word in arguments[start + 1 :] if word != "{}"] + found)]


def _remote_line(command: Command) -> str:
    program, arguments = command.program, command.argv[1:]
    if program == "ssh":
        after_host = Options(arguments, _SSH, stop=True).operands[1:]
        return " ".join(Options(after_host, _SSH, stop=True).operands) or "sh"
    if program in ("kubectl", "oc") and "--" in arguments:
        return joined(arguments[arguments.index("--") + 1 :])
    if program in ("docker", "podman", "nerdctl", "docker-compose"):
        verb = next((at for at, word in enumerate(arguments, 1) if word in ("exec", "run")), len(arguments))
        return joined(Options(arguments[verb:], _CONTAINER, stop=True).operands[1:])
    return ""


def _is_disposable(command: Command) -> bool:
    """A new container with nothing mounted can harm only a database that it connects to."""
    mounted = any(word.startswith(("-v", "--volume", "--mount", "--privileged", "--device")) for word in command.argv)
    return command.program in ("docker", "podman", "nerdctl") and command.argv[1:2] == ["run"] and not mounted
