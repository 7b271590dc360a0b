"""Entries of `paths`: a file, a folder, a glob, or `file::symbol`."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from kcpgit.memory.lines import indent_of
from kcpgit.places import os_path

_MOST_GLOBS = 64
_BRACKET_OR_END = re.compile(r"[(){}\]]|end\b")
_DEFINERS = "def|class|function|func|fn|fun|struct|enum|trait|interface|type|const|let|var|val|module|public|private"


def split_citation(citation: str) -> tuple[str, str]:
    """The path or glob, and the symbol if there is one. A line number after the path is dropped."""
    path, _, symbol = citation.strip().partition("::")
    path = re.sub(r"(?::\d+(?:[-:]\d+)?|#L\d+(?:-L?\d+)?)$", "", path.replace("\\", "/"))
    return os_path(path.removeprefix("./").strip("/")), symbol.strip()


def covers(citation: str, file: str) -> bool:
    """Whether `citation` is about `file`, a path relative to the repository."""
    path, _ = split_citation(citation)
    if file == path or file.startswith(path + "/"):
        return True
    return is_glob(path) and any(_glob_covers(glob, file) for glob in without_braces(path))


def specificity(citation: str, file: str) -> tuple[bool, int, int]:
    """For a citation that covers `file`: higher if it names the file itself, a deeper folder, or more of a name."""
    path, _ = split_citation(citation)
    plain_names = [name for name in path.split("/") if not is_glob(name)]
    return path == file, len(plain_names), len(path.replace("*", "").replace("/", ""))


def without_braces(glob: str) -> list[str]:
    """`*.{ts,tsx}` as `*.ts` and `*.tsx`."""
    globs = [glob]
    done: list[str] = []
    while globs and len(globs) + len(done) < _MOST_GLOBS:
        first = globs.pop(0)
        if choice := re.search(r"\{([^{}]*,[^{}]*)\}", first):
            before, after = first[: choice.start()], first[choice.end() :]
            globs[:0] = [before + option.strip() + after for option in choice[1].split(",")]
        else:
            done.append(first)
    return done + globs


def definition(source: str, symbol: str) -> str | None:
    """The lines that define `symbol`, found by indentation. None if it is gone."""
    name = re.compile(_as_a_word(symbol))
    lines = source.splitlines()
    mentions = [number for number, line in enumerate(lines) if name.search(line) and not _is_comment(line)]
    if not mentions:
        return None
    start = next((number for number in mentions if defines(lines[number], symbol)), mentions[0])
    return "\n".join(lines[start : _end_of_block(lines, start)])


def defines(line: str, symbol: str) -> bool:
    name = _as_a_word(symbol)
    return bool(re.search(rf"\b(?:{_DEFINERS})\b[^=]{{0,80}}?{name}|^\s*{name}\s*[:=]", line))


def last_name(symbol: str) -> str:
    """Of `Class.method()`, `method`."""
    return re.split(r"::|[.#]", symbol.removesuffix("()"))[-1]


def is_glob(path: str) -> bool:
    return any(sign in path for sign in "*?[{")


def _as_a_word(symbol: str) -> str:
    return rf"(?<!\w){re.escape(last_name(symbol))}(?!\w)"


def _glob_covers(glob: str, file: str) -> bool:
    """As in .gitignore, a glob with no slash holds at any depth."""
    parts = glob.split("/") if "/" in glob else ["**", glob]
    return _matches(tuple(parts), tuple(file.split("/")))


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("# ", "//", "* ", "-- "))


def _end_of_block(lines: list[str], start: int) -> int:
    """The line after those that are indented under line `start`, and after the brackets or `end` that close them."""
    indent = len(indent_of(lines[start]))
    end = start + 1
    for number, line in enumerate(lines[start + 1 :], start + 1):
        if not line.strip():
            continue
        depth = len(indent_of(line))
        if depth < indent or (depth == indent and not _BRACKET_OR_END.match(line.lstrip())):
            break
        end = number + 1
    return end


@lru_cache(maxsize=4096)
def _matches(globs: tuple[str, ...], names: tuple[str, ...]) -> bool:
    if not globs or not names:
        return not globs and not names
    if globs[0] == "**":
        return len(globs) == 1 or _matches(globs[1:], names) or _matches(globs, names[1:])
    is_literal = names[0] == globs[0]  # As in app/[slug]/page.tsx.
    return (is_literal or fnmatchcase(names[0], globs[0])) and _matches(globs[1:], names[1:])
