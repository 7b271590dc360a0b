"""What a command will print, for the few commands where the line itself says so."""

from collections import deque
from collections.abc import Iterator

from kcpgit import places
from kcpgit.shell import paths
from kcpgit.shell.options import GivenOptions
from kcpgit.shell.posix import unescape
from kcpgit.shell.wrappers import program_name

_PASS_THROUGH = ("tee", "sort", "uniq", "head", "tail", "grep")
_FIND_OPTIONS = ("-H", "-L", "-P", "-E", "-x")
_FIND_NAME_TESTS = ("-name", "-iname", "-path", "-ipath", "-wholename")
_FIND_ACTIONS = ("-delete", "-print", "-print0", "-exec", "-execdir")


def printed(argv: list[str], stdin: str | None, cwd: str) -> str | None:
    """The command's output, or None if only running it would tell.

    A filter such as `grep` is taken to let every line through, and paths may hold wildcards.
    """
    if not argv:
        return None
    program = program_name(argv[0])
    arguments = argv[1:]
    if program == "echo":
        return _echo(arguments)
    if program == "printf" and arguments:
        return _printf(arguments)
    if program in _PASS_THROUGH or (program == "cat" and arguments in ([], ["-"])):
        return stdin
    if program == "pwd":
        return cwd or None
    if program == "mktemp":
        return "/tmp/tmp.XXXXXXXXXX"  # Wherever it is made, it is new and scratch.
    if program == "find":
        return "\n".join(found_paths(arguments))
    if program == "ls" and GivenOptions(arguments).has("-d"):
        return "\n".join(GivenOptions(arguments).operands) or "."
    if program == "which" or argv[:2] == ["command", "-v"]:
        return argv[-1]
    if argv == ["git", "rev-parse", "--show-toplevel"] and cwd:
        checkout = places.enclosing(cwd)
        return paths.portable(checkout.root) if checkout else cwd
    return None


def found_paths(arguments: list[str]) -> list[str]:
    """What `find` would name, as patterns: `src/**/*.pyc`, or `src/**` when no name narrows it."""
    rest = list(arguments)
    while rest and rest[0] in _FIND_OPTIONS:
        rest.pop(0)
    roots = []
    while rest and not rest[0].startswith(("-", "(", "!")):
        roots.append(rest.pop(0).rstrip("/"))
    endings = [f"/{name}" for name in _found_names(iter(rest))]
    return [f"{root}/**{ending}" for root in roots or ["."] for ending in endings or [""]]


def _found_names(expression: Iterator[str]) -> list[str]:
    """The name patterns in a `find` expression, up to a closing bracket. Empty if a file of any name can match."""
    alternatives: list[list[str]] = [[]]
    is_negated = False
    only_prunes = False
    for word in expression:
        names = []
        if word == ")":
            break
        if word in ("-o", "-or", ","):
            if only_prunes:
                alternatives.pop()
            alternatives.append([])
            only_prunes = False
        elif word == "(":
            names = _found_names(expression)
        elif word in _FIND_NAME_TESTS:
            names = [next(expression, "*").removeprefix("./")]
        elif word in ("-regex", "-iregex"):
            names = _as_wildcards(next(expression, ".*"))
        elif word == "-prune":
            only_prunes = True
        elif word in _FIND_ACTIONS:
            only_prunes = False
            while word.startswith("-exec") and next(expression, ";") not in (";", "+"):
                pass
        if names and not is_negated and not alternatives[-1]:
            alternatives[-1] = names
        is_negated = word in ("!", "-not")
    if not all(alternatives):
        return []
    return [name for names in alternatives for name in names]


def _as_wildcards(regex: str) -> list[str]:
    if "|" in regex:
        return []
    return [regex.replace(".*", "*").replace("\\", "").rstrip("$")]


def _echo(arguments: list[str]) -> str:
    flags = ""
    while arguments and arguments[0] in ("-n", "-e", "-E", "-ne", "-en"):
        flags += arguments[0]
        arguments = arguments[1:]
    text = " ".join(arguments)
    if "e" in flags:
        text = unescape(text)
    return text + "\n"


def _printf(arguments: list[str]) -> str:
    """Only `%s` and `%b` are filled in. As in printf, the format is used again while values are left."""
    if arguments[0] == "--" and len(arguments) > 1:
        arguments = arguments[1:]
    start, *after_each_value = unescape(arguments[0]).replace("%b", "%s").split("%s")
    if not after_each_value:
        return start
    values = deque(arguments[1:] or [""])
    pieces = []
    while values:
        pieces.append(start)
        for text in after_each_value:
            if values:
                pieces.append(values.popleft())
            pieces.append(text)
    return "".join(pieces)
