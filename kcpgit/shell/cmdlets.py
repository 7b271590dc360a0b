"""PowerShell's and cmd's own commands, spelled as the POSIX commands that have the same effect on files.

`Remove-Item -Rec .\\src` and `rd /s /q src` both become `rm -r -- src`, so each guard is written once.
Parameter names are in lower case here, since PowerShell ignores case.
"""

import posixpath
import re
from collections.abc import Callable
from typing import NamedTuple

from kcpgit.shell import cmd, paths
from kcpgit.shell.scripts import windows_command_line
from kcpgit.shell.syntax import ITEM_SEPARATOR, Dialect, text_of
from kcpgit.shell.wrappers import program_name

_ALIASES = {
    "remove-item": "ri rm rmdir rd del erase",
    "get-childitem": "gci ls dir",
    "get-item": "gi resolve-path rvpa convert-path",
    "get-content": "gc cat type",
    "set-content": "sc out-file tee-object tee",
    "add-content": "ac",
    "clear-content": "clc",
    "new-item": "ni",
    "mkdir": "md",
    "move-item": "mi mv move",
    "copy-item": "cpi cp copy",
    "rename-item": "rni ren rename",
    "set-location": "sl cd chdir",
    "push-location": "pushd",
    "pop-location": "popd",
    "get-location": "gl pwd",
    "write-output": "echo write",
    "where-object": "where ?",
    "foreach-object": "foreach %",
    "select-object": "select sort-object sort out-string",
    "invoke-expression": "iex",
    "start-process": "saps start",
}
_NAMES = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split()}
_COMMON_SWITCHES = "force whatif confirm verbose debug passthru"
_COMMON_VALUED = """
    erroraction ea warningaction wa informationaction progressaction errorvariable ev warningvariable outvariable ov
    pipelinevariable credential encoding
"""
_PATH = "path literalpath lp pspath filepath"
_NOT_FILES = ("env:", "alias:", "function:", "variable:")
_CMD_SWITCHES = re.compile(r"(?:/{1,2}-?[a-z?](?::[-a-z]+)?)+", re.IGNORECASE)
_NAME_TEST = re.compile(r"""\$\(\$(?:_|psitem)\.(name|extension) +-(?:eq|like) +(['"])([^'"]+)\2\)""", re.IGNORECASE)
_UNKNOWN_INPUT = "$input"


class Equivalent(NamedTuple):
    argv: list[str]
    stdin: str | None = None
    """What it reads, where that is not what the original is fed."""


class _Parameters:
    """Arguments as a cmdlet binds them. A name may be cut short, and a value may be a list."""

    def __init__(self, arguments: list[str], stdin: str | None, switches: str = "", valued: str = "") -> None:
        self.positional: list[list[str]] = []
        self.unknown: list[str] = []
        """Parameters that the cmdlet does not have."""
        self._stdin = stdin
        self._named: dict[str, list[str]] = {}
        switch_names = f"{switches} {_COMMON_SWITCHES}".split()
        names = switch_names + f"{_PATH} {valued} {_COMMON_VALUED}".split()
        rest = iter(_with_tables_spread(arguments))
        for word in rest:
            if word == "--":
                self.positional += [later.split(ITEM_SEPARATOR) for later in rest]
            elif not re.match(r"--?[a-zA-Z][\w-]*(:|$)", word):
                self.positional.append(word.split(ITEM_SEPARATOR))
            else:
                given, colon, value = word[1:].partition(":")
                name = _full_name(given.lower(), names)
                if not name:
                    self.unknown.append(word)
                    continue
                if not colon and name not in switch_names:
                    value = next(rest, "")
                self._named.setdefault(name, []).extend(value.split(ITEM_SEPARATOR))

    def has(self, name: str) -> bool:
        return name in self._named and self._named[name][0].lower() not in ("$false", "0")

    def named(self, names: str) -> list[str]:
        return [value for name in names.split() for value in self._named.get(name, [])]

    def take(self, names: str) -> list[str]:
        """The values of a parameter that may also be given by position. Call it in the order of the positions."""
        if values := self.named(names):
            return values
        return self.positional.pop(0) if self.positional else []

    def take_paths(self, names: str = _PATH) -> list[str]:
        return [_as_path(value) for value in self.take(names)]

    def take_remaining_paths(self) -> list[str]:
        """Every value that was given by position and has not been taken."""
        remaining, self.positional = self.positional, []
        return [_as_path(value) for values in remaining for value in values]

    def take_paths_or_input(self) -> list[str]:
        """The paths that it is given, or else those that are piped to it."""
        if given := self.take_paths():
            return given
        return (self._stdin or _UNKNOWN_INPUT).splitlines()


def cmdlet_name(word: str) -> str:
    """The full name, in lower case, of a command that may be an alias or have its module's name in front."""
    if word.startswith("["):
        return word.lower().replace("[system.", "[")
    name = program_name(word).lower()
    is_program = name != word.lower() and "-" not in name  # `sc.exe` is not the alias `sc`.
    return name if is_program else _NAMES.get(name, name)


def is_translated(name: str) -> bool:
    return name in _TRANSLATIONS or name in _RENAMED


def equivalent(words: list[str], stdin: str | None, dialect: Dialect) -> Equivalent:
    """The POSIX command for one of PowerShell or cmd. Any other program keeps its arguments."""
    if words[0].lower().startswith(("cd..", "cd\\")):
        words = ["cd", words[0][2:]]
    name = cmdlet_name(words[0])
    arguments = words[1:]
    if name == "robocopy":
        return _robocopy(arguments)
    has_cmd_switch = name == "remove-item" and any(_CMD_SWITCHES.fullmatch(word) for word in arguments)
    if dialect == Dialect.CMD or (has_cmd_switch and "/s" in "".join(arguments).lower()):
        return _cmd_built_in(words, stdin) or _program(words)
    if name in _RENAMED:
        return Equivalent([*_RENAMED[name], *_Parameters(arguments, stdin, valued="stackname").take_paths()])
    if name in _TRANSLATIONS:
        return _TRANSLATIONS[name](arguments, stdin) or _program(words)
    return _program(words)


def _program(words: list[str]) -> Equivalent:
    first, *arguments = ITEM_SEPARATOR.join(words).split(ITEM_SEPARATOR)
    if program_name(first) == first:
        first = first.lower()
    return Equivalent([_as_path(first), *map(_with_forward_slashes, arguments)])


def _with_forward_slashes(argument: str) -> str:
    """A program's argument, if it may be a path. psql's `\\dt` and a line of SQL are none."""
    if argument.startswith("\\") or any(char.isspace() for char in argument):
        return argument
    return argument.replace("\\", "/")


def _as_path(value: str) -> str:
    """A cmdlet spells out `~` itself, in quotes too."""
    if value.startswith("\\\\"):
        return value
    path = value.replace("\\", "/")
    if path == "~" or path.startswith("~/"):
        return paths.home() + path[1:]
    return path


def _full_name(given: str, names: list[str]) -> str:
    if given in names:
        return given
    return next((name for name in names if name.startswith(given)), "")


def _with_tables_spread(arguments: list[str]) -> list[str]:
    """`@table` arrives as one list of `-Key:VALUE`."""
    spread = []
    for argument in arguments:
        spread += re.split(f"{ITEM_SEPARATOR}(?=-\\w+:)", argument)
    return spread


def _names_printed(names: list[str]) -> Equivalent:
    return Equivalent(["ls", "-d", "--", *names])


def _below(folders: list[str], names: list[str], *, recursive: bool) -> list[str]:
    """Patterns for what has one of `names` in or below one of `folders`."""
    between = "/**/" if recursive else "/"
    return [folder.removesuffix("/*").rstrip("/") + between + name for folder in folders for name in names]


# PowerShell. Each returns None if the arguments are not the cmdlet's, since `rm` and `ls` are programs outside Windows.


def _remove_item(arguments: list[str], stdin: str | None) -> Equivalent:
    given = _Parameters(arguments, stdin, "recurse", "filter include exclude stream")
    if given.has("whatif"):
        return Equivalent(["true"])
    targets = given.take_paths_or_input()
    targets += given.take_remaining_paths()  # The cmdlet would refuse more, but the program `rm` would not.
    targets = [target for target in targets if not target.lower().startswith(_NOT_FILES)]
    if names := given.named("filter include"):
        targets = _below([target.removesuffix("*") or "." for target in targets], names, recursive=given.has("recurse"))
    flags = ["-r"] if given.has("recurse") else []
    return Equivalent(["rm", *flags, *given.unknown, "--", *targets])


def _get_childitem(arguments: list[str], stdin: str | None) -> Equivalent | None:
    switches = "recurse file directory hidden name readonly system followsymlink"
    given = _Parameters(arguments, stdin, switches, "filter include exclude depth attributes")
    if given.unknown:
        return None
    recursive = given.has("recurse") or bool(given.named("depth"))
    roots = given.take_paths() or (stdin or ".").splitlines()
    names = given.take("filter") or given.named("include")
    found = []
    for root in roots:
        folder, last = posixpath.split(root)
        if names or "*" not in last:
            found += _below([root.removesuffix("*") or "."], names or ["*"], recursive=recursive)
        else:
            found += _below([folder or "."], [last], recursive=recursive)
    return _names_printed(found)


def _where_object(arguments: list[str], stdin: str | None) -> Equivalent:
    """Only a test of the name narrows the paths that pass. After any other, they all might."""
    text = " ".join(arguments)
    if len(arguments) == 3:
        text = "$($_.{} {} '{}')".format(*arguments)
    test = _NAME_TEST.fullmatch(text)
    if not test or not stdin:
        return Equivalent(["cat"])
    name = test[3] if test[1].lower() == "name" else f"*{test[3]}"
    narrowed = [line.removesuffix("*") + name if line.endswith("/*") else line for line in stdin.splitlines()]
    return _names_printed(narrowed)


def _printed_values(arguments: list[str], stdin: str | None) -> Equivalent:
    """A script block arrives as its output, so this serves `ForEach-Object {...}` too."""
    values = ITEM_SEPARATOR.join(arguments).split(ITEM_SEPARATOR)
    return Equivalent(["printf", "%s\\n", *values])


def _join_path(arguments: list[str], stdin: str | None) -> Equivalent:
    given = _Parameters(arguments, stdin, "resolve", "childpath additionalchildpath")
    folders = given.take_paths_or_input()
    below = given.take_paths("childpath") + given.take_paths("additionalchildpath") + given.take_remaining_paths()
    return _names_printed(["/".join([folder.rstrip("/"), *below]) for folder in folders])


def _write_file(arguments: list[str], stdin: str | None, *flags: str) -> Equivalent:
    given = _Parameters(arguments, stdin, "append nonewline noclobber", "value inputobject width variable")
    if given.has("whatif"):
        return Equivalent(["true"])
    targets = given.take_paths()
    lines = given.take("value inputobject")
    if given.has("append") or "-a" in given.unknown:
        flags = ("-a",)
    return Equivalent(["tee", *flags, "--", *targets], "\n".join(lines) + "\n" if lines else None)


def _new_item(arguments: list[str], stdin: str | None) -> Equivalent:
    given = _Parameters(arguments, stdin, valued="itemtype type name value target")
    targets = given.take_paths()
    if names := given.named("name"):
        targets = _below(targets or ["."], names, recursive=False)
    kind = "".join(given.named("itemtype type")).lower() or "file"
    if "directory".startswith(kind):
        return Equivalent(["mkdir", "--", *targets])
    if given.has("force"):  # It replaces a file that is there.
        return Equivalent(["tee", "--", *targets], "\n".join(given.named("value")))
    return Equivalent(["touch", "--", *targets])


def _mkdir(arguments: list[str], stdin: str | None) -> Equivalent:
    given = _Parameters(arguments, stdin)
    targets = given.take_paths() + given.take_remaining_paths()
    return Equivalent(["mkdir", "--", *targets])


def _transfer(program: str, arguments: list[str], stdin: str | None) -> Equivalent | None:
    given = _Parameters(arguments, stdin, "recurse container", "destination filter include exclude")
    if given.has("whatif"):
        return Equivalent(["true"])
    if given.unknown:
        return None
    sources = given.take_paths_or_input()
    target = given.take_paths("destination") or ["."]
    flags = ["-r"] if given.has("recurse") else []
    return Equivalent([program, *flags, "--", *sources, *target])


def _rename_item(arguments: list[str], stdin: str | None) -> Equivalent:
    given = _Parameters(arguments, stdin, valued="newname")
    source = "".join(given.take_paths_or_input()[:1])
    name = "".join(given.take_paths("newname"))
    return Equivalent(["mv", "--", source, posixpath.join(posixpath.dirname(source), name)])


def _invoke_expression(arguments: list[str], stdin: str | None) -> Equivalent | None:
    text = "\n".join(_Parameters(arguments, stdin, valued="command").take("command")) or stdin
    return Equivalent(["eval", text]) if text else None


def _start_process(arguments: list[str], stdin: str | None) -> Equivalent | None:
    valued = "argumentlist args workingdirectory windowstyle verb redirectstandardoutput redirectstandarderror"
    given = _Parameters(arguments, stdin, "wait nonewwindow", valued)
    program = given.take_paths()
    if not program:
        return None
    line = " ".join(given.take("argumentlist args"))
    argv = _program([program[0], *map(text_of, cmd.words(line))]).argv
    folders = [f"--chdir={_as_path(folder)}" for folder in given.named("workingdirectory")]
    return Equivalent(["env", *folders, *argv])


def _invoke_sqlcmd(arguments: list[str], stdin: str | None) -> Equivalent:
    valued = "query inputfile serverinstance database username password connectionstring variable querytimeout"
    given = _Parameters(arguments, stdin, valued=valued)
    argv = ["sqlcmd"]
    for name in given.named("inputfile"):
        argv += ["-i", _as_path(name)]
    for query in given.take("query"):
        argv += ["-Q", query]
    return Equivalent(argv)


def _delete_directory(arguments: list[str], stdin: str | None) -> Equivalent:
    flags = ["-r"] if arguments[1:] and arguments[1].lower() != "$false" else []
    return Equivalent(["rm", *flags, "--", *map(_as_path, arguments[:1])])


_RENAMED = {
    "set-location": ["cd", "--"],
    "push-location": ["pushd", "--"],
    "pop-location": ["popd"],
    "get-location": ["pwd"],
    "get-item": ["ls", "-d", "--"],
    "get-content": ["cat"],
    "clear-content": ["truncate", "--"],
    "[io.file]::delete": ["rm", "--"],
    "[io.directory]::createdirectory": ["mkdir", "--"],
    "[io.path]::gettemppath": ["ls", "-d", "/tmp"],
    "new-temporaryfile": ["mktemp"],
}
_TRANSLATIONS: dict[str, Callable[[list[str], str | None], Equivalent | None]] = {
    "remove-item": _remove_item,
    "get-childitem": _get_childitem,
    "where-object": _where_object,
    "select-object": lambda arguments, stdin: Equivalent(["cat"]),
    "foreach-object": _printed_values,
    "write-output": _printed_values,
    "join-path": _join_path,
    "set-content": _write_file,
    "add-content": lambda arguments, stdin: _write_file(arguments, stdin, "-a"),
    "new-item": _new_item,
    "mkdir": _mkdir,
    "move-item": lambda arguments, stdin: _transfer("mv", arguments, stdin),
    "copy-item": lambda arguments, stdin: _transfer("cp", arguments, stdin),
    "rename-item": _rename_item,
    "invoke-expression": _invoke_expression,
    "start-process": _start_process,
    "invoke-sqlcmd": _invoke_sqlcmd,
    "[io.directory]::delete": _delete_directory,
    "[io.file]::writealltext": _write_file,
    "[io.path]::combine": _join_path,
}


# cmd


_CMD_RENAMED = {
    "mkdir": "mkdir",
    "set-location": "cd",
    "push-location": "pushd",
    "move-item": "mv",
    "copy-item": "cp",
    "get-content": "cat",
}


def _cmd_built_in(words: list[str], stdin: str | None) -> Equivalent | None:
    name = words[0].lower()
    switches, operands = _cmd_switches(words[1:])
    if name in ("rd", "rmdir"):
        return Equivalent(["rm", "-r", "--", *operands] if "s" in switches else ["rmdir", "--", *operands])
    if name in ("del", "erase"):
        if "s" in switches:
            operands = [_at_every_depth(operand) for operand in operands]
        return Equivalent(["rm", "--", *operands])
    if name in ("ren", "rename"):
        return _rename_item(operands, stdin)
    if name == "start":
        return _cmd_start(words[1:])
    if cmdlet_name(name) in _CMD_RENAMED:
        return Equivalent([_CMD_RENAMED[cmdlet_name(name)], "--", *operands])
    return None


def _cmd_switches(arguments: list[str]) -> tuple[set[str], list[str]]:
    """The letters of the switches, and the paths."""
    letters: set[str] = set()
    operands = []
    for word in arguments:
        if _CMD_SWITCHES.fullmatch(word):
            letters.update(switch[0].lower() for switch in word.split("/") if switch)
        else:
            operands += [_as_path(name) for name in re.split(f"[,;{ITEM_SEPARATOR}]", word) if name]
    return letters, operands


def _at_every_depth(target: str) -> str:
    """`del /s` looks for a file's name in every folder below, and empties a folder that it is given."""
    folder, name = posixpath.split(target)
    if not posixpath.splitext(name)[1] and "*" not in name:
        return f"{target.rstrip('/')}/**"
    return f"{folder or '.'}/**/{name}"


def _cmd_start(arguments: list[str]) -> Equivalent:
    """Switches and the window's title, which is quoted and mostly empty, come before the command."""
    while arguments and (not arguments[0] or arguments[0].startswith("/")):
        arguments = arguments[1:]
    return Equivalent(["cmd", "/c", windows_command_line(arguments)])


def _robocopy(arguments: list[str]) -> Equivalent:
    switches = {word.lower() for word in arguments if word.startswith("/")}
    folders = [_as_path(word) for word in arguments[:2]]
    flags = []
    if switches & {"/mir", "/purge"}:
        flags.append("--delete")
    if "/l" in switches:
        flags.append("--dry-run")
    return Equivalent(["rsync", *flags, "--", *folders])
