"""Folding the reports of compilers, test runners and git. Names, messages and places in the project stay."""

import re
from collections import Counter
from itertools import groupby, pairwise

from kcpgit.filter.lines import Level, Line, folded, level_of, marker, names_a_place, shape_of, without

_DIAGNOSTIC = r"(?P<file>\S+?)(?::\d+(?::\d+)?|\(\d+,\d+\)): (?:fatal )?(?P<kind>warning|error)\b(?P<message>.*)"
_EXCERPT = r" +\d* \|"
_WARNINGS_IN_FULL = 2

_PYTHON_WARNING = r"(?P<margin> *)(?:\S*[/\\])?(?P<place>[^/\\\s]+:\d+): \w*Warning: "
_DEPRECATION = r" *\S+:\d+: \w*(?:Deprecation|Future|RemovedIn\w+)Warning: (?P<message>.{0,100})"

_FAILURE_TITLE = r"_{3,} .+ _{3,}$| *● \S|(?:ERROR|FAIL): \S| FAIL  \S|---- .* ----$| *\d+\) \S|\[ERROR\] .* <<< "
_FAILURES_WITH_MESSAGE = 5
_FAILURES_COMPARED = 20
_FEWEST_SHARED_LINES = 4
_SHARE_IN_COMMON = 0.6

_UNTRACKED_FILE = r"(?:\t|\?\? )[^/\s:]+/"
_CHANGED_FILE = r"(?:\t(?:modified|deleted|new file|renamed): +|[ MADR][ MD] )[^/\s]\S*/"
_FILES_WORTH_FOLDING = 25
_EXAMPLE_FILES = 3


def fold_compiler_warnings(lines: list[Line]) -> list[Line]:
    """A warning that repeats one above loses its source excerpt. Beside errors in other files, it is folded whole."""
    diagnostics = {}
    for position, line in enumerate(lines):
        if line.level is not Level.PLAIN and (diagnostic := re.match(_DIAGNOSTIC, line.text)):
            diagnostics[position] = diagnostic
    failing_files = {diagnostic["file"] for diagnostic in diagnostics.values() if diagnostic["kind"] == "error"}
    seen: Counter[str] = Counter()
    warnings: set[int] = set()
    surroundings: set[int] = set()
    for position, diagnostic in diagnostics.items():
        seen[diagnostic["message"]] += 1
        is_repeat = seen[diagnostic["message"]] > _WARNINGS_IN_FULL
        if is_repeat and diagnostic["file"] not in failing_files and not lines[position].is_protected:
            warnings.add(position)
            surroundings.update(_around_diagnostic(lines, position))
    if not failing_files:
        return without(lines, surroundings - warnings)
    return folded(lines, surroundings, "[… {remaining} lines of the same warnings, in other places]")


def trim_python_warnings(lines: list[Line]) -> list[Line]:
    """Drop the source that Python prints under a warning, and the heading in which pytest repeats its place."""
    warnings = [re.match(_PYTHON_WARNING, line.text) for line in lines]
    unwanted = set()
    for position, (above, below) in enumerate(pairwise(warnings)):
        if above and not below and lines[position + 1].text.startswith(above["margin"] + "  "):
            unwanted.add(position + 1)
        elif below and not above and lines[position].text.endswith(below["place"]):
            unwanted.add(position)
    return without(lines, unwanted)


def fold_deprecations(lines: list[Line], *, failed: bool) -> list[Line]:
    """Beside a failure, two of Python's deprecation warnings stand for all. Otherwise only repeats are folded."""
    seen: Counter[str] = Counter()
    unwanted = set()
    for position, line in enumerate(lines):
        if not line.text and position - 1 in unwanted:
            unwanted.add(position)
        elif not line.is_protected and (warning := re.match(_DEPRECATION, line.text)):
            is_in_summary = line.text.startswith(" ")  # At the margin, it could be a failure under `-W error`.
            kind = "any" if failed and is_in_summary else warning["message"]
            seen[kind] += 1
            if seen[kind] > _WARNINGS_IN_FULL:
                unwanted.add(position)
    return folded(lines, unwanted, "[… {remaining} lines of deprecation warnings]")


def fold_alike_failures(lines: list[Line]) -> list[Line]:
    """Of a test failure that is mostly an earlier one again, keep the name and what is new.

    The first few also keep their message and place.
    """
    starts = [position for position, line in enumerate(lines) if re.match(_FAILURE_TITLE, line.text)]
    if not starts:
        return lines
    kept = lines[: starts[0]]
    examples: dict[str, set[str]] = {}
    repeats: Counter[str] = Counter()
    for start, end in pairwise([*starts, len(lines)]):
        title, *body = lines[start:end]
        kept.append(title)
        name = _earlier_failure(body, examples)
        if name is None:
            examples.setdefault(title.text.strip("_- ●")[:80], {line.text for line in body if line.text})
            kept += body
            continue
        repeats[name] += 1
        known = examples[name]
        if repeats[name] < _FAILURES_WITH_MESSAGE:
            known = known - _message_and_place(body)
        kept += [line for line in body if line.text and line.text not in known]
        if repeated := [line for line in body if line.text in known]:
            kept.append(marker(repeated, f"[… {{remaining}} lines as in {name}]"))
    return kept


def fold_status(lines: list[Line]) -> list[Line]:
    """Where `git status` lists many files of one folder in the same state, a few stand for the rest."""
    unwanted: set[int] = set()
    for listed_in, group in groupby(range(len(lines)), lambda position: _state_and_folder(lines[position])):
        positions = list(group)
        if listed_in and len(positions) >= _FILES_WORTH_FOLDING:
            unwanted.update(positions[_EXAMPLE_FILES:])
    return folded(lines, unwanted, "[… {remaining} more files in this folder]")


def _around_diagnostic(lines: list[Line], position: int) -> range:
    """A diagnostic with its source excerpt, and the lines that lead up to it: `In function`, and the command line."""
    start = position
    for sign in (": In ", " -c "):
        if start and sign in lines[start - 1].text and not lines[start - 1].is_fault:
            start -= 1
    end = position + 1
    while end < len(lines) and re.match(_EXCERPT, lines[end].text):
        end += 1
    return range(start, end)


def _earlier_failure(body: list[Line], examples: dict[str, set[str]]) -> str | None:
    """The name of an example of which `body` has every message, but for the numbers, and most other lines."""
    if any(line.is_protected for line in body):
        return None
    texts = {line.text for line in body}
    shapes = set(map(shape_of, texts))
    for name in list(examples)[-_FAILURES_COMPARED:]:
        example = examples[name]
        if len(texts & example) < max(_FEWEST_SHARED_LINES, _SHARE_IN_COMMON * len(example)):
            continue
        if all(shape_of(text) in shapes for text in example - texts if level_of(text) is Level.FAULT):
            return name
    return None


def _message_and_place(body: list[Line]) -> set[str]:
    faults = [line.text for line in body if line.is_fault]
    places = [line.text for line in body if names_a_place(line.text)]
    return {*faults[-3:], *places[:1], *places[-1:]}


def _state_and_folder(line: Line) -> str:
    """How a line of `git status` starts: up to the file's own folder, or the top one if it is untracked."""
    if line.is_protected or names_a_place(line.text):
        return ""
    found = re.match(_CHANGED_FILE, line.text) or re.match(_UNTRACKED_FILE, line.text)
    return found[0] if found else ""
