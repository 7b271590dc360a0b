"""The files that a shell command changes, and what they will hold."""

import os
from itertools import islice

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.guard.deletion import deleted_trees
from kcpgit.guard.git import GitCall
from kcpgit.places import STORE
from kcpgit.shell.commands import Command
from kcpgit.shell.expansion import resolve
from kcpgit.shell.known_output import printed
from kcpgit.shell.options import Options

MAX_BYTES = 1024 * 1024

_MAX_MATCHES = 2000
_CHANGE_OPERANDS = ("rm", "unlink", "truncate", "shred", "sponge", "trash", "ed", "ex", "patch")
_EDIT_IN_PLACE = ("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk")


def edits(command: Command) -> list[tuple[str, str | None]]:
    """Each absolute path with its new text, or None where it is deleted or the text cannot be told."""
    found = []
    takes_folders = command.program in ("mv", "git", "trash") or deleted_trees(command)
    for name, text, appends in _changes(command):
        for path in _matches(name, command.cwd):
            if takes_folders or not os.path.isdir(path):
                found.append((path, text_of(path) + text if appends and text is not None else text))
    return found


def text_of(path: str) -> str:
    """A file's text; "" if it is missing, over the limit or not text."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > MAX_BYTES:
            return ""
        with open(path, "rb") as file:
            return files.decode(file.read()).text
    except (OSError, KcpgitError):
        return ""


def _changes(command: Command) -> list[tuple[str, str | None, bool]]:
    """Each name, its new text, and whether that is appended."""
    program, options = command.program, Options(command.argv[1:])
    redirected = [(name, printed(command), name in command.appends) for name in command.writes if name != "/dev/null"]
    if program == "tee":
        return redirected + [(name, command.stdin, options.has("-a --append")) for name in options.operands]
    return redirected + [(name, None, False) for name in _changed_names(command, options)]


def _changed_names(command: Command, options: Options) -> list[str]:
    program, operands = command.program, options.operands
    if program == "git":
        call = GitCall(command)
        removes = call.verb in ("rm", "mv") and not call.options.has("--cached -n")
        return [os.path.join(call.cwd, name) for name in call.options.operands] if removes else []
    if program in ("cp", "mv", "ln", "install", "rsync") and operands:
        *sources, target = operands
        into_folder = os.path.isdir(resolve(target, command.cwd))
        targets = [os.path.join(target, os.path.basename(name)) for name in sources] if into_folder else [target]
        return targets + (sources if program == "mv" else [])
    if program == "dd":
        return [word[3:] for word in operands if word.startswith("of=")]
    in_place = program in _EDIT_IN_PLACE and options.has("-i --in-place --inplace")
    return operands if in_place or program in _CHANGE_OPERANDS else []


def _matches(name: str, cwd: str) -> list[str]:
    """Wildcards are followed in one folder, or in the store. Anything wider could take minutes."""
    path = resolve(name, cwd)
    fixed, star, rest = path.partition("*")
    if not star or (os.sep in rest and STORE not in fixed):
        return [path] if path else []
    import glob

    return list(islice(glob.iglob(path), _MAX_MATCHES))
