"""Entries of `paths`: a file, a folder, a glob, or `file::symbol`."""

import re
from functools import lru_cache

_DEFINERS = "def|class|function|func|fn|fun|struct|enum|trait|interface|type|const|let|var|val|module|public|private"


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


def definition(source: str, symbol: str) -> str | None:
    """The lines that define `symbol` (of `Class.method`, the last name), found by indentation. None if it is gone."""
    name = re.escape(re.split(r"::|[.#]", symbol.removesuffix("()"))[-1])
    lines = source.splitlines()
    naming = [at for at, line in enumerate(lines) if re.search(rf"(?<!\w){name}(?!\w)", line)]
    naming = [at for at in naming if not lines[at].lstrip().startswith(("# ", "//", "* ", "-- "))]
    if not naming:
        return None
    defines = re.compile(rf"\b(?:{_DEFINERS})\b[^=]{{0,80}}?(?<!\w){name}(?!\w)|^\s*{name}\s*[:=]")
    start = end = next((at for at in naming if defines.search(lines[at])), naming[0])
    indent = len(lines[start]) - len(lines[start].lstrip())
    for at, line in enumerate(lines[start + 1 :], start + 1):
        depth = len(line) - len(line.lstrip())
        if line.strip() and (depth < indent or (depth == indent and not re.match(r"[(){}\]]|end\b", line.lstrip()))):
            break
        end = at if line.strip() else end
    return "\n".join(lines[start : end + 1])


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
