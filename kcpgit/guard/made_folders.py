"""Keeping track of the folders that a session makes, since it may delete those again.

A folder counts if a command or a file tool is about to make it, and it is not there yet. It stops counting when
something from elsewhere is moved into it.
"""

import os
import posixpath
import re

from kcpgit.guard.context import GuardContext
from kcpgit.guard.git import GitCall
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.options import GivenOptions

TRIGGERS = ("mkdir ", "clone ", " init ", "venv ", "virtualenv ", " cp ", " mv ", "/mv ", "unzip ", "cargo new ")

_CLONE_VALUED = """
    -b --branch -o --origin -c --config -j --jobs -u --upload-pack --depth --filter --reference --reference-if-able
    --separate-git-dir --template --shallow-since --shallow-exclude --ref-format --revision
"""


def follow(commands: list[Command], context: GuardContext) -> None:
    """Bring `context.made_folders` up to date with a whole line.

    The order of its commands does not matter: `rm -rf new && mkdir new` loses nothing if `new` is not there now.
    """
    local = [command for command in commands if not command.remote]
    for command in local:
        for folder in _folders_made(command):
            _add(folder, context)
    for command in local:
        _follow_move(command, context)


def add_parents(file: str, context: GuardContext) -> None:
    """A file tool makes the folders above the file that it writes."""
    _add(posixpath.dirname(paths.resolve(file, context.cwd)), context)


def _folders_made(command: Command) -> list[str]:
    if command.program == "git":
        call = GitCall(command)
        return [paths.resolve(name, call.cwd) for name in _made_by_git(call)]
    return [paths.resolve(name, command.cwd) for name in _made_by_program(command.program, command.argv[1:])]


def _made_by_program(program: str, arguments: list[str]) -> list[str]:
    if program == "mkdir":
        return GivenOptions(arguments, "-m --mode").operands
    if program in ("venv", "virtualenv"):
        return GivenOptions(arguments, "-p --python --prompt").operands
    if program == "unzip":
        return GivenOptions(arguments, "-d").values("-d")
    if program == "cp":
        options = GivenOptions(arguments)
        copies_a_folder = options.has("-r -R -a --recursive --archive") and len(options.operands) == 2
        return options.operands[1:] if copies_a_folder else []
    if program == "gh" and arguments[:2] == ["repo", "clone"]:
        return _cloned_to(GivenOptions(arguments[2:], stop=True).operands[:2])
    if [program, *arguments[:1]] in (["cargo", "new"], ["uv", "init"], ["uv", "venv"]):
        return GivenOptions(arguments[1:], "-p --python --name --edition --vcs").operands[:1]
    return []


def _made_by_git(call: GitCall) -> list[str]:
    if call.verb == "clone":
        return _cloned_to(GivenOptions(call.arguments, _CLONE_VALUED).operands)
    if call.verb == "init":
        return GivenOptions(call.arguments, "-b --initial-branch --template").operands[:1]
    if call.verb == "worktree" and call.arguments[:1] == ["add"]:
        return GivenOptions(call.arguments[1:], "-b -B --reason").operands[:1]
    return []


def _cloned_to(operands: list[str]) -> list[str]:
    """The folder that follows the address, or else the one that git names after it."""
    if len(operands) > 1 and operands[1] != "--":
        return operands[1:2]
    return [re.split("[/:]", address.rstrip("/"))[-1].removesuffix(".git") for address in operands[:1]]


def _add(folder: str, context: GuardContext) -> None:
    """Add the highest folder on the way to `folder` that is not there yet."""
    if not os.path.isabs(folder) or "*" in folder:
        return
    folder = paths.real(folder)
    highest = ""
    while not os.path.lexists(folder) and folder != highest:
        highest = folder
        folder = os.path.dirname(folder)
    holds_everything = paths.is_within(context.project, highest) or paths.is_within(context.home, highest)
    if highest and not holds_everything and not context.is_made(highest):
        context.made_folders.add(highest)


def _follow_move(command: Command, context: GuardContext) -> None:
    sources, target = _moved(command)
    if not sources or all(context.is_made(source) for source in sources):
        return
    if not target:  # It could be any of them.
        context.made_folders.clear()
    for source in sources:
        arrival = target
        if os.path.isdir(target):
            arrival = f"{target}/{posixpath.basename(source)}"
        for folder in list(context.made_folders):
            if paths.is_within(arrival, folder) or paths.is_within(folder, arrival):
                context.made_folders.discard(folder)


def _moved(command: Command) -> tuple[list[str], str]:
    """What a command moves, and where to. A path that is not known is empty."""
    cwd = command.cwd
    arguments = command.argv[1:]
    if command.program == "git" and GitCall(command).verb == "mv":
        call = GitCall(command)
        cwd, arguments = call.cwd, call.arguments
    elif command.program != "mv" and "--remove-source-files" not in arguments:
        return [], ""
    options = GivenOptions(arguments, "-t --target-directory")
    names = options.operands + options.values("-t --target-directory")
    located = [paths.real(paths.resolve(name, cwd)) for name in names]
    *sources, target = located or [""]
    return sources, target
