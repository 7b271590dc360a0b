"""The files that a shell command changes, and what they will hold."""

import glob
import os
import posixpath
from itertools import islice
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.guard.deletion import deleted_trees
from kcpgit.guard.git import GitCall
from kcpgit.places import STORE
from kcpgit.shell import paths
from kcpgit.shell.commands import Command
from kcpgit.shell.options import GivenOptions

_MAX_BYTES = 1024 * 1024
_MAX_MATCHES = 2000
_CHANGE_THEIR_OPERANDS = ("rm", "unlink", "truncate", "shred", "sponge", "trash", "ed", "ex", "patch")
_CAN_EDIT_IN_PLACE = ("sed", "gsed", "perl", "ruby", "yq", "awk", "gawk")


class FileEdit(NamedTuple):
    path: str
    text: str | None = None
    """None where the file is deleted, or its new text cannot be told."""
    appends: bool = False


def edits(command: Command) -> list[FileEdit]:
    """Each with an absolute path and the file's whole new text."""
    takes_folders = command.program in ("mv", "git", "trash") or bool(deleted_trees(command))
    found = []
    for edit in _named_edits(command):
        for path in _matches(edit.path, command.cwd):
            if os.path.isdir(path) and not takes_folders:
                continue
            if edit.appends and edit.text is not None:
                found.append(FileEdit(path, text_of(path) + edit.text))
            else:
                found.append(FileEdit(path, edit.text))
    return found


def text_of(path: str) -> str:
    """A file's text; "" if it is missing, over the limit or not text."""
    try:
        if not os.path.isfile(path) or os.path.getsize(path) > _MAX_BYTES:
            return ""
        with open(path, "rb") as file:
            return files.decode(file.read()).text
    except (OSError, KcpgitError):
        return ""


def _named_edits(command: Command) -> list[FileEdit]:
    options = GivenOptions(command.argv[1:])
    found = []
    for name in command.writes:
        if name != "/dev/null":
            found.append(FileEdit(name, command.output, name in command.appends))
    if command.program == "tee":
        return found + [FileEdit(name, command.stdin, options.has("-a --append")) for name in options.operands]
    return found + [FileEdit(name) for name in _changed_names(command, options)]


def _changed_names(command: Command, options: GivenOptions) -> list[str]:
    program = command.program
    if program == "git":
        return _removed_by_git(GitCall(command))
    if program in ("cp", "mv", "ln", "install", "rsync") and options.operands:
        *sources, target = options.operands
        changed = [target]
        if os.path.isdir(paths.resolve(target, command.cwd)):
            changed = [posixpath.join(target, posixpath.basename(name)) for name in sources]
        if program == "mv":
            changed += sources
        return changed
    if program == "dd":
        return [word.removeprefix("of=") for word in options.operands if word.startswith("of=")]
    edits_in_place = program in _CAN_EDIT_IN_PLACE and options.has("-i --in-place --inplace")
    if edits_in_place or program in _CHANGE_THEIR_OPERANDS:
        return options.operands
    return []


def _removed_by_git(call: GitCall) -> list[str]:
    if call.verb not in ("rm", "mv") or call.options.has("--cached -n"):
        return []
    return [paths.join(call.cwd, name) for name in call.options.operands]


def _matches(name: str, cwd: str) -> list[str]:
    """Wildcards are followed in one folder, or in the store. Anything wider could take minutes."""
    path = paths.resolve(name, cwd) if name else ""
    if not path:
        return []
    fixed, star, rest = path.partition("*")
    if not star or ("/" in rest and STORE not in fixed):
        return [path]
    return list(islice(glob.iglob(path, recursive=True), _MAX_MATCHES))
