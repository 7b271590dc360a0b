"""Telling a line's dialect from its own words, where no host says which shell will run it."""

import re

from kcpgit.shell import cmdlets
from kcpgit.shell.commands import simple_commands
from kcpgit.shell.syntax import Dialect

_CMD_PROGRAMS = ("rd", "rmdir", "del", "erase")
_WINDOWS_PROGRAMS = ("ri", "rd", "del", "erase", "gci", "iex", "robocopy")
_CMDLET = re.compile(r"(?i)(get|set|new|remove|clear|format|invoke|start|write|out|move|copy|rename|add)-[a-z]+$")
_POWERSHELL_WORD = re.compile(r"(?i)(-rec(urse?)?|-force|-fo|-literalpath)$|\$env:|\[[\w.]+\]::")


def guess_dialect(line: str) -> Dialect:
    """POSIX, unless a command of the line itself makes sense only in cmd or PowerShell."""
    for command in simple_commands(line):
        if command.dialect != Dialect.POSIX:
            continue
        program = command.program.lower()
        has_switch = any(re.fullmatch(r"(?i)(/[sqf])+", word) for word in command.argv)
        if has_switch and program in _CMD_PROGRAMS:
            return Dialect.CMD
        is_cmdlet = _CMDLET.match(program) and (cmdlets.is_translated(program) or command.program != program)
        if is_cmdlet or program in _WINDOWS_PROGRAMS or _POWERSHELL_WORD.match(command.argv[0]):
            return Dialect.POWERSHELL
        if program in ("rm", "rmdir") and any(map(_POWERSHELL_WORD.match, command.argv)):
            return Dialect.POWERSHELL
    return Dialect.POSIX
