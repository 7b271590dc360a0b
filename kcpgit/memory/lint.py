"""What `check` finds wrong with a store's files."""

import re
from collections.abc import Callable, Iterable, Iterator

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import commit_checks, dates, frontmatter, layout, pages, parse
from kcpgit.memory.lines import lines_of
from kcpgit.memory.model import DATE_KEYS, Memory
from kcpgit.problems import Problem


def lint(store: Iterable[tuple[str, bytes]], exists_elsewhere: Callable[[str], bool]) -> list[Problem]:
    problems: list[Problem] = []
    memories: dict[str, Memory] = {}
    links: list[tuple[str, Problem]] = []
    for path, data in store:
        found = [
            Problem(path, hazard.line, hazard.kind, _without_line(hazard.reason))
            for hazard in commit_checks.hazards(data)
        ]
        problems += found
        if any(problem.kind == "size" for problem in found):
            continue
        if layout.kind_of(path) or path.endswith((".yaml", ".yml", ".md")):
            for line, name in commit_checks.hidden_characters(data).items():
                problems.append(
                    Problem(path, line, "hidden-character", f"holds the hidden character {name}; take it out")
                )
        try:
            for memory in parse.read_all(path, data) if layout.kind_of(path) else []:
                if (first := memories.setdefault(memory.id, memory)) is not memory:
                    message = f"duplicate id {memory.id}, which {first.path} has too; change one"
                    problems.append(Problem(path, _line_of(data, "id", ""), "duplicate-id", message))
                links += _links(memory, data)
            problems += _page_size(path, data) if layout.kind_of(path) == "page" else _dates(path, data)
        except KcpgitError as error:
            problems.append(Problem(path, 1, "broken", f"cannot be read: {error}"))
    for id, problem in links:
        if id not in memories and not any(known.startswith(id) for known in memories) and not exists_elsewhere(id):
            problems.append(problem)
    return sorted(problems)


def _without_line(reason: str) -> str:
    return re.sub(r"^line \d+ ", "", reason)


def _links(memory: Memory, data: bytes) -> Iterator[tuple[str, Problem]]:
    for key in ("related", "supersedes"):
        for id in getattr(memory, key):
            message = f"dangling link: {key} names {id}, which is no memory; correct it, or take it out"
            yield id, Problem(memory.path, _line_of(data, key, id), "dangling-link", message)


def _page_size(path: str, data: bytes) -> Iterator[Problem]:
    count = len(lines_of(files.decode(data).text))
    if count > pages.MAX_LINES or len(data) > pages.MAX_BYTES:
        limits = f"{pages.MAX_LINES} lines or {pages.MAX_BYTES} bytes"
        message = f"is oversized: {count} lines and {len(data)} bytes, over {limits}; move details into memories"
        yield Problem(path, min(count, pages.MAX_LINES + 1), "size", message)


def _dates(path: str, data: bytes) -> Iterator[Problem]:
    raw = parse.raw_fields(parse.parts_of(data).header) if layout.kind_of(path) else {}
    for key in (key for key in DATE_KEYS if raw.get(key)):
        try:
            dates.parse_date(str(raw[key]))
        except KcpgitError as error:
            yield Problem(path, _line_of(data, key, ""), "broken", str(error).rstrip("."))


def _line_of(data: bytes, key: str, value: str) -> int:
    parts = parse.parts_of(data)
    lines, offset = lines_of(parts.header), len(lines_of(parts.opening))
    for entry in frontmatter.entries(parts.header):
        if frontmatter.normal_key(entry.key) == key:
            return offset + 1 + next((at for at in range(entry.start, entry.end) if value in lines[at]), entry.start)
    return 1
