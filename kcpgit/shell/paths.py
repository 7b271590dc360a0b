"""Paths as a shell line names them, on any system.

They are kept with forward slashes. A Windows path starts with its drive (`C:/Users`) or its server (`//host/share`).
"""

import os
import posixpath
import re

from kcpgit.places import os_path

_WINDOWS_ROOT = re.compile(r"(?:[\\/]{2}\?[\\/])?([A-Za-z]):(?:[\\/]|$)")
# How Git Bash, Cygwin and WSL name a drive.
_MOUNTED_DRIVE = re.compile(r"(?:/cygdrive|/mnt)?/([A-Za-z])(?:/|$)")


def is_known(argument: str) -> bool:
    """Whether nothing is left in an argument that only the running shell could fill in."""
    return "$" not in argument and "`" not in argument


def is_windows(path: str) -> bool:
    if _WINDOWS_ROOT.match(path) or path.startswith("\\\\"):
        return True
    return os.name == "nt" and path.startswith("//")


def portable(path: str) -> str:
    """A Windows path with forward slashes and its drive in upper case. Any other path stays as it is."""
    if root := _WINDOWS_ROOT.match(path):
        path = f"{root[1].upper()}:/{path[root.end() :]}"
    return path.replace("\\", "/") if is_windows(path) else path


def home() -> str:
    return portable(os.path.expanduser("~"))


def temporary_folder() -> str:
    named = os.environ.get("TMPDIR") or os.environ.get("TEMP")
    return portable(named or "/tmp")


def join(cwd: str, path: str) -> str:
    """An absolute path that may still hold `..`; "" if it depends on something unknown."""
    if not is_known(path):
        return ""
    if is_windows(cwd) or os.name == "nt":
        path = _from_git_bash(path.replace("\\", "/"))
    path = portable(os_path(path))
    if path.startswith("/") or is_windows(path):
        return path
    return posixpath.join(portable(cwd), path) if cwd else ""


def resolve(path: str, cwd: str) -> str:
    """An absolute path without `..`; "" if it depends on something unknown."""
    joined = join(cwd, path)
    if not joined:
        return ""
    if _WINDOWS_ROOT.match(joined):
        return joined[:2] + posixpath.normpath("/" + joined[2:].lstrip("/"))
    if is_windows(joined):
        return posixpath.normpath(joined)
    return posixpath.normpath("/" + joined.lstrip("/"))


def real(path: str) -> str:
    """`path`, which is absolute, with the links followed that exist on this machine."""
    if os.path.isabs(path):
        return portable(os.path.realpath(os_path(path)))
    return resolve(path, "")


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it. On Windows, case does not count."""
    if is_windows(folder):
        path, folder = path.lower(), folder.lower()
    return bool(folder) and (path + "/").startswith(folder.rstrip("/") + "/")


def is_same(path: str, other: str) -> bool:
    return is_within(path, other) and is_within(other, path)


def is_root(path: str) -> bool:
    """Whether `path` is `/` or a drive."""
    return path == "/" or bool(_WINDOWS_ROOT.fullmatch(path))


def names_below(path: str, folder: str) -> list[str]:
    """The names that lead from `folder` to `path`, which lies within it."""
    return [name for name in path[len(folder) :].split("/") if name]


def _from_git_bash(path: str) -> str:
    if drive := _MOUNTED_DRIVE.match(path):
        return f"{drive[1]}:/{path[drive.end() :]}"
    if is_within(path, "/tmp"):
        return temporary_folder() + path.removeprefix("/tmp")
    return path
