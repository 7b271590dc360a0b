"""Recursive deletion of anything that cannot be made again."""

import os

from kcpgit.guard import paths
from kcpgit.guard.decision import Decision, Scene, quoted
from kcpgit.shell.commands import Command
from kcpgit.shell.known_output import found_paths
from kcpgit.shell.options import Options

TRIGGERS = (" rm ", "/rm ", " grm ", "rimraf", "unlink ", "shred ", "delete", "rsync ", "chmod ", "chown ", "chgrp ")

_INSTEAD = (
    "Name the files to remove, use `git rm -r` for tracked ones, or ask the user to run it. "
    "Build output in the project and folders under /tmp may be deleted."
)


def check(command: Command, scene: Scene) -> Decision | None:
    for target in deleted_trees(command):
        if why := paths.loss(target, command.cwd, scene, remote=command.remote):
            return Decision("deny", f"This recursively deletes {quoted(target)}, which {why}. {_INSTEAD}", "delete")
    for target in _overwritten_trees(command):
        if _is_vital(paths.real(target.rstrip("*") or ".", command.cwd), scene, command.program):
            reason = f"{quoted(command.program)} would change everything under {quoted(target)}, beyond undoing."
            return Decision("deny", f"{reason} Name a narrower folder, or ask the user to run it.", "delete")
    return None


def deleted_trees(command: Command) -> list[str]:
    """The paths that a command deletes along with all below them."""
    arguments = command.argv[1:]
    if command.program == "find" and "-delete" in arguments:
        only_empty = "-empty" in arguments and not {"-o", "-or", "!", "-not"} & {*arguments}
        return [path.replace("**", "**/*.tmp") if only_empty else path for path in found_paths(arguments)]
    if command.program not in ("rm", "grm", "rimraf", "unlink", "shred"):
        return []
    options = Options(arguments)
    recursive = command.program == "rimraf" or options.has("-r -R --recursive")
    return [target for target in options.operands if target and (recursive or "/**" in target)]


def _overwritten_trees(command: Command) -> list[str]:
    options = Options(command.argv[1:], "-e --exclude --include --filter" if command.program == "rsync" else "")
    if command.program in ("chmod", "chown", "chgrp") and options.has("-R --recursive"):
        return options.operands[1:]
    if command.program == "rsync" and not options.has("-n --dry-run"):
        return options.operands[-1:] if any(name.startswith("--del") for name, _ in options.given) else []
    return []


def _is_vital(path: str, scene: Scene, program: str) -> bool:
    """The root, a folder right below it, or the home; for `rsync --delete`, the project too."""
    if not path or path in scene.temporary:
        return False
    if path == scene.project:
        return program == "rsync"
    return os.path.dirname(path) == os.sep or paths.is_within(scene.home, path)
