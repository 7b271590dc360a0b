"""What `check` finds wrong with a store's files."""

from collections.abc import Callable, Iterable, Iterator

from kcpgit import files
from kcpgit.errors import UnreadableError
from kcpgit.memory import commit_checks, conflicts, frontmatter, layout, pages, parse, portable_names
from kcpgit.memory.dates import NOT_A_DATE
from kcpgit.memory.lines import lines_of
from kcpgit.memory.model import DATE_KEYS, MAX_BYTES, Memory
from kcpgit.problems import Problem


def lint(store: Iterable[tuple[str, bytes]], exists_elsewhere: Callable[[str], bool]) -> list[Problem]:
    """`store` is each file's path and bytes. `exists_elsewhere` knows the ids of memories outside this checkout."""
    linter = _Linter()
    paths = []
    problems: list[Problem] = []
    for path, data in store:
        paths.append(path)
        problems += linter.problems_in(path, data)
    problems += portable_names.problems(paths)
    problems += linter.dangling_links(exists_elsewhere)
    return sorted(problems)


class _Linter:
    """Checks one file after another, and remembers their ids and links."""

    def __init__(self) -> None:
        self._path_of_id: dict[str, str] = {}
        self._links: list[tuple[str, Problem]] = []

    def problems_in(self, path: str, data: bytes) -> Iterator[Problem]:
        yield from commit_checks.screen(path, data).problems
        if len(data) > MAX_BYTES:
            return
        yield from conflicts.unsettled(path, data)
        if path.lower().endswith((".md", ".markdown", ".yaml", ".yml")):
            yield from _text_problems(path, data)
        if layout.kind_of(path):
            yield from self._memory_problems(path, data)

    def dangling_links(self, exists_elsewhere: Callable[[str], bool]) -> Iterator[Problem]:
        for id, problem in self._links:
            is_here = id in self._path_of_id or any(known.startswith(id) for known in self._path_of_id)
            if not is_here and not exists_elsewhere(id):
                yield problem

    def _memory_problems(self, path: str, data: bytes) -> Iterator[Problem]:
        try:
            memories = parse.read_all(path, data)
        except UnreadableError as error:
            yield Problem(path, error.line or 1, "broken", f"cannot be read: {error.reason}")
            return
        for memory in memories:
            first_path = self._path_of_id.setdefault(memory.id, path)
            if first_path != path:
                message = f"duplicate id {memory.id}, which {first_path} has too; change one"
                yield Problem(path, _line_of(data, "id"), "duplicate-id", message)
            self._links += _links(memory, data)
        if layout.kind_of(path) == "page":
            yield from _page_size(path, data)
        else:
            yield from _unreadable_dates(memories[0], data)


def _text_problems(path: str, data: bytes) -> Iterator[Problem]:
    for line, name in commit_checks.hidden_characters(data).items():
        yield Problem(path, line, "hidden-character", f"holds the hidden character {name}; take it out")
    try:
        encoding = files.decode(data).encoding
    except UnreadableError:
        return  # Whoever reads it says so.
    if encoding != "utf-8":
        yield Problem(path, 1, "encoding", f"is not UTF-8, and is read as {encoding}; save it as UTF-8")


def _links(memory: Memory, data: bytes) -> Iterator[tuple[str, Problem]]:
    """Each id that the memory names, and the problem to report if no memory has it."""
    for key, ids in (("related", memory.related), ("supersedes", memory.supersedes)):
        for id in ids:
            message = f"dangling link: {key} names {id}, which is no memory; correct it, or take it out"
            yield id, Problem(memory.path, _line_of(data, key, id), "dangling-link", message)


def _page_size(path: str, data: bytes) -> Iterator[Problem]:
    if pages.is_oversized(data):
        line = min(len(lines_of(files.decode(data).text)), pages.MAX_LINES + 1)
        yield Problem(
            path, line, "size", f"is oversized: {pages.size_against_limits(data)}; move details into memories"
        )


def _unreadable_dates(memory: Memory, data: bytes) -> Iterator[Problem]:
    written = parse.raw_fields(parse.parts_of(data).header)
    for key in DATE_KEYS:
        if written.get(key) not in (None, *parse.EMPTY_VALUES) and not getattr(memory, key):
            message = f"{str(written[key])[:80]!r} {NOT_A_DATE}"
            yield Problem(memory.path, _line_of(data, key), "broken", message)


def _line_of(data: bytes, key: str, value: str = "") -> int:
    """The line of the frontmatter on which `key` has `value`."""
    header = parse.parts_of(data).numbered_header
    lines = lines_of(header)
    for entry in frontmatter.entries(header):
        if frontmatter.normal_key(entry.key) == key:
            holding = (number for number in range(entry.start, entry.end) if value in lines[number])
            return next(holding, entry.start) + 1
    return 1
