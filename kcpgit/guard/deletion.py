"""Recursive deletion of anything that cannot be made again."""

import posixpath

from kcpgit.guard import disposable
from kcpgit.guard.context import GuardContext
from kcpgit.guard.decision import Decision, deny, quoted
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.known_output import found_paths
from kcpgit.shell.options import GivenOptions

TRIGGERS = (" rm ", "/rm ", " grm ", "rimraf", "unlink ", "shred ", "delete", "rsync ", "chmod ", "chown ", "chgrp ")

_INSTEAD = (
    "Name the files to remove, use `git rm -r` for tracked ones, or ask the user to run it. "
    "You may delete build output in the project, temporary folders, and folders that you made in this session."
)


def check(command: Command, context: GuardContext) -> Decision | None:
    for target in deleted_trees(command):
        if loss := disposable.loss(target, command.cwd, context, remote=command.remote):
            return deny("delete", f"This recursively deletes {quoted(target)}, which {loss.value}. {_INSTEAD}")
    for target in _overwritten_trees(command):
        folder = disposable.acted_on(target.rstrip("*") or ".", command.cwd)
        if _is_vital(folder, context, command.program):
            reason = f"This would change everything under {quoted(target)}, beyond undoing."
            return deny("delete", f"{reason} Name a narrower folder, or ask the user to run it.")
    return None


def deleted_trees(command: Command) -> list[str]:
    """The paths that a command deletes along with all below them."""
    arguments = command.argv[1:]
    if command.program == "find":
        return _deleted_by_find(arguments)
    if command.program not in ("rm", "grm", "rimraf", "unlink", "shred"):
        return []
    options = GivenOptions(arguments)
    if command.program == "rimraf" or options.has("-r -R --recursive"):
        return [target for target in options.operands if target]
    return [target for target in options.operands if "/**" in target]


def _deleted_by_find(arguments: list[str]) -> list[str]:
    if "-delete" not in arguments:
        return []
    found = found_paths(arguments)
    has_alternatives = any(word in arguments for word in ("-o", "-or", "!", "-not"))
    if "-empty" in arguments and not has_alternatives:  # What is empty is as little a loss as a temporary file.
        return [path.replace("**", "**/*.tmp") for path in found]
    return found


def _overwritten_trees(command: Command) -> list[str]:
    if command.program in ("chmod", "chown", "chgrp"):
        options = GivenOptions(command.argv[1:])
        if options.has("-R --recursive"):
            return options.operands[1:]
    if command.program == "rsync":
        options = GivenOptions(command.argv[1:], "-e --exclude --include --filter")
        deletes = any(name.startswith("--del") for name, _ in options.given)
        if deletes and not options.has("-n --dry-run"):
            return options.operands[-1:]
    return []


def _is_vital(folder: str, context: GuardContext, program: str) -> bool:
    """The root, a folder right below it, or the home. For `rsync --delete`, the project too."""
    if not folder or folder in context.temporary_folders:
        return False
    if paths.is_same(folder, context.project):
        return program == "rsync"
    return paths.is_root(posixpath.dirname(folder)) or paths.is_within(context.home, folder)
