"""Entries of `paths`: a file, a folder, a glob, or `file::symbol`."""

import re
from functools import lru_cache


def split_citation(citation: str) -> tuple[str, str]:
    """The path or glob, and the symbol if there is one. A line number after the path is dropped."""
    path, _, symbol = citation.strip().partition("::")
    path = re.sub(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$", "", path.replace("\\", "/"))
    return path.removeprefix("./").strip("/"), symbol.strip()


def covers(citation: str, file: str) -> bool:
    """Whether `citation` is about `file`, a path relative to the repository."""
    path, _ = split_citation(citation)
    if file == path or file.startswith(path + "/"):
        return True
    if not is_glob(path):
        return False
    # As in .gitignore, a glob with no slash holds at any depth.
    globs = path.split("/") if "/" in path else ["**", path]
    return _matches(tuple(globs), tuple(file.split("/")))


def is_glob(path: str) -> bool:
    return any(sign in path for sign in "*?[")


@lru_cache(maxsize=4096)
def _matches(globs: tuple[str, ...], names: tuple[str, ...]) -> bool:
    from fnmatch import fnmatchcase

    if not globs or not names:
        return not globs and not names
    if globs[0] == "**":
        return len(globs) == 1 or _matches(globs[1:], names) or _matches(globs, names[1:])
    return (names[0] == globs[0] or fnmatchcase(names[0], globs[0])) and _matches(globs[1:], names[1:])
