"""What a command will print, for the few commands where the line itself says so."""

from __future__ import annotations

from kcpgit import places
from kcpgit.shell.options import Options
from kcpgit.shell.scanner import unescape

TYPE_CHECKING = False
if TYPE_CHECKING:
    from kcpgit.shell.commands import Command

_PASS_THROUGH = ("tee", "sort", "uniq", "head", "tail", "grep")
_FIND_OPTIONS = ("-H", "-L", "-P", "-E", "-x")


def printed(command: Command) -> str | None:
    """The output, or more than it; None if only running the command would tell. Paths may hold wildcards."""
    program, arguments = command.program, command.argv[1:]
    if program == "echo":
        return _echo(arguments)
    if program == "printf" and arguments:
        return _printf(arguments[1:] if arguments[0] == "--" and arguments[1:] else arguments)
    if program in _PASS_THROUGH or (program == "cat" and arguments in ([], ["-"])):
        return command.stdin
    if program == "pwd":
        return command.cwd or None
    if program == "mktemp":
        return "/tmp/tmp.XXXXXXXXXX"  # Wherever it is made, it is new and scratch.
    if program == "find":
        return "\n".join(found_paths(arguments))
    if program == "ls" and Options(arguments).has("-d"):
        return "\n".join(Options(arguments).operands) or "."
    if program == "which" or command.argv[:2] == ["command", "-v"]:
        return command.argv[-1]
    if command.argv == ["git", "rev-parse", "--show-toplevel"] and command.cwd:
        checkout = places.enclosing(command.cwd)
        return checkout.root if checkout else command.cwd
    return None


def found_paths(arguments: list[str]) -> list[str]:
    """What `find` would name, as patterns: `src/**/*.pyc`, or `src/**` when no name narrows it."""
    while arguments and arguments[0] in _FIND_OPTIONS:
        arguments = arguments[1:]
    count = next((n for n, word in enumerate(arguments) if word.startswith(("-", "(", "!"))), len(arguments))
    names = _found_names(arguments[count:][::-1])
    roots = arguments[:count] or ["."]
    return [f"{root.rstrip('/')}/**{name and '/' + name}" for root in roots for name in names or [""]]


def _found_names(rest: list[str]) -> list[str]:
    """Patterns of which each match fits one, or none if a match can have any name. Reads `rest` from its end."""
    branches: list[list[str]] = [[]]
    negated = pruned = False
    while rest and (word := rest.pop()) != ")":
        names = []
        if word in ("-o", "-or", ","):
            branches = [*(branches[:-1] if pruned else branches), []]
            pruned = False
        elif word == "(":
            names = _found_names(rest)
        elif word in ("-name", "-iname", "-path", "-ipath", "-wholename") and rest:
            names = [rest.pop().removeprefix("./")]
        elif word in ("-regex", "-iregex") and rest:
            names = [] if "|" in (regex := rest.pop()) else [regex.replace(".*", "*").replace("\\", "").rstrip("$")]
        elif word in ("-prune", "-delete", "-print", "-print0", "-exec", "-execdir"):
            pruned = word == "-prune"
            while word.startswith("-exec") and rest and rest.pop() not in (";", "+"):
                pass
        if names and not negated:
            branches[-1] = branches[-1] or names
        negated = word in ("!", "-not")
    return [name for branch in branches for name in branch] if all(branches) else []


def _echo(arguments: list[str]) -> str:
    flags = ""
    while arguments and arguments[0] in ("-n", "-e", "-E", "-ne", "-en"):
        flags, arguments = flags + arguments[0], arguments[1:]
    text = " ".join(arguments)
    return (unescape(text) if "e" in flags else text) + "\n"


def _printf(arguments: list[str]) -> str:
    first, *after = unescape(arguments[0]).replace("%b", "%s").split("%s")
    if not after:
        return first
    values = arguments[1:] or [""]
    rounds = [values[start : start + len(after)] + [""] * len(after) for start in range(0, len(values), len(after))]
    return "".join(first + "".join(map("".join, zip(taken, after, strict=False))) for taken in rounds)
