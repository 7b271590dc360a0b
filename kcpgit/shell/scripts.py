"""Commands that hand a script to a shell: `bash -c`, `pwsh -EncodedCommand`, `cmd /c` and their like."""

import binascii
import re
from typing import NamedTuple

from kcpgit.shell.options import GivenOptions
from kcpgit.shell.syntax import Dialect
from kcpgit.shell.wrappers import program_name

_POSIX_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "source", ".")
# Each option of pwsh that takes a value, with the short forms that are no prefix of it.
_POWERSHELL_VALUED = {
    "executionpolicy": ("ep",),
    "workingdirectory": ("wd",),
    "windowstyle": (),
    "outputformat": ("of",),
    "inputformat": ("if",),
    "configurationname": (),
    "settingsfile": (),
    "version": (),
}
_CMD_RUNS = re.compile(r"//?[ck]", re.IGNORECASE)  # Git Bash needs the slash doubled.


class GivenScript(NamedTuple):
    dialect: Dialect
    text: str
    arguments: tuple[str, ...] = ()
    """From `$0` on."""
    folder: str = "."
    """Where it starts."""


def given_script(argv: list[str], stdin: str | None, files: dict[str, str]) -> GivenScript | None:
    """The script that `argv` runs, if its text is known. `files` holds the text of those that the line has written."""
    if not argv:
        return None
    program = program_name(argv[0])
    if program == "trap" and len(argv) > 2:
        return GivenScript(Dialect.POSIX, argv[1])
    if program in ("su", "runuser"):
        commands = GivenOptions(argv[1:], "-c --command").values("-c --command")
        return GivenScript(Dialect.POSIX, commands[0]) if commands else None
    if program in _POSIX_SHELLS:
        return _posix_script(argv[1:], stdin, files)
    if program.lower() in ("pwsh", "pwsh-preview", "powershell"):
        return _powershell_script(program.lower(), argv[1:], stdin, files)
    if program.lower() == "cmd":
        return _cmd_script(argv[1:], stdin)
    if program.lower().endswith(".ps1"):
        return _known(Dialect.POWERSHELL, files.get(file_key(argv[0])))
    return None


def file_key(name: str) -> str:
    """The key of a file in `files`."""
    return name.replace("\\", "/").removeprefix("./")


def windows_command_line(arguments: list[str]) -> str:
    """The one text in which Windows passes these arguments."""
    return " ".join(f'"{argument}"' if " " in argument else argument for argument in arguments)


def _known(dialect: Dialect, text: str | None, arguments: tuple[str, ...] = ()) -> GivenScript | None:
    return GivenScript(dialect, text, arguments) if text else None


def _posix_script(arguments: list[str], stdin: str | None, files: dict[str, str]) -> GivenScript | None:
    options = GivenOptions(arguments, "-o -O --rcfile --init-file", stop=True)
    operands = tuple(options.operands)
    if options.has("-n"):  # It only checks the syntax.
        return None
    if options.has("-c"):
        return GivenScript(Dialect.POSIX, operands[0], operands[1:]) if operands else None
    if options.has("-s") or operands in ((), ("-",), ("/dev/stdin",)):
        return _known(Dialect.POSIX, stdin, operands)
    return _known(Dialect.POSIX, files.get(file_key(operands[0])), operands)


def _powershell_script(
    program: str, arguments: list[str], stdin: str | None, files: dict[str, str]
) -> GivenScript | None:
    folder = "."
    text = stdin
    rest = iter(arguments)
    for word in rest:
        option = word.lstrip("-/").lower()
        if not word.startswith(("-", "/")) or "/" in option:
            # With no option, Windows PowerShell takes a command, and pwsh a file.
            text = " ".join([word, *rest]) if program == "powershell" else files.get(file_key(word))
        elif not option:
            continue
        elif "command".startswith(option):
            text = " ".join(rest)
        elif option in ("cwa", "commandwithargs"):
            text = next(rest, "")
        elif option == "ec" or "encodedcommand".startswith(option):
            text = _decoded(next(rest, ""))
        elif "file".startswith(option):
            name = next(rest, "")
            text = name if name == "-" else files.get(file_key(name))
        else:
            name = _valued_option(option)
            value = next(rest, "") if name else ""
            if name == "workingdirectory":
                folder = value
            continue
        break
    if text == "-":
        text = stdin
    return GivenScript(Dialect.POWERSHELL, text, folder=folder) if text else None


def _valued_option(option: str) -> str:
    for name, short_forms in _POWERSHELL_VALUED.items():
        if option in short_forms or name.startswith(option):
            return name
    return ""


def _decoded(encoded: str) -> str:
    try:
        return binascii.a2b_base64(encoded).decode("utf-16-le", "replace").replace("\0", "")
    except ValueError:
        return ""


def _cmd_script(arguments: list[str], stdin: str | None) -> GivenScript | None:
    for index, word in enumerate(arguments):
        if switch := _CMD_RUNS.match(word):
            command = [argument for argument in (word[switch.end() :], *arguments[index + 1 :]) if argument]
            text = command[0] if len(command) == 1 else windows_command_line(command)
            return _known(Dialect.CMD, text)
    return _known(Dialect.CMD, stdin)
