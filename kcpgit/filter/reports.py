"""Folding the reports of compilers and test runners. Names, messages and places in the project stay."""

import re
from collections import Counter
from itertools import groupby

from kcpgit.filter.lines import FAULT, Line, level_of, marker, names_a_place, shape_of, without

_SAME_WARNINGS = 2
_FAILURES_IN_FULL = 5
_SHARED_LINES = 4
_LEAST_GAP = 4

_DIAGNOSTIC = r"(\S+?)(?::\d+(?::\d+)?|\(\d+,\d+\)): (?:fatal )?(warning|error)\b(.*)"
_FAILURE_TITLE = r"_{3,} .+ _{3,}$| *● \S|(?:ERROR|FAIL): \S| FAIL  \S|---- .* ----$| *\d+\) \S|\[ERROR\] .* <<< "
_SNIPPET = r" +\d* \|"


def fold_warnings(lines: list[Line]) -> list[Line]:
    """A warning that repeats one above loses its source excerpt; beside errors in other files, it is folded whole."""
    suspects = {at for at, line in enumerate(lines) if "warning" in line.text or "error" in line.text}
    found = {at: diagnostic for at in sorted(suspects) if (diagnostic := re.match(_DIAGNOSTIC, lines[at].text))}
    failing = {diagnostic[1] for diagnostic in found.values() if diagnostic[2] == "error"}
    seen: Counter[str] = Counter()
    unwanted: set[int] = set()
    for at, diagnostic in found.items():
        seen[diagnostic[3]] += 1
        if seen[diagnostic[3]] > _SAME_WARNINGS and diagnostic[1] not in failing and not lines[at].wanted:
            end = at + 1
            while end < len(lines) and re.match(_SNIPPET, lines[end].text):
                end += 1
            unwanted.update(n for n in range(_introduction(lines, at), end) if failing or n != at)
    if not failing:
        return [line for at, line in enumerate(lines) if at not in unwanted]
    return without(lines, unwanted, "[… {remaining} lines of the same warnings, in other places]")


def fold_tracebacks(lines: list[Line]) -> list[Line]:
    """Fold a Python traceback's way through libraries, and source that pytest prints far above the failing line."""
    unwanted: set[int] = set()
    at = 0
    for is_source, group in groupby(lines, lambda line: line.text.startswith("    ") or not line.text):
        start, at = at, at + len(list(group))
        if is_source and at < len(lines) and lines[at].text.startswith(">   "):
            unwanted.update(range(start + 3, at - 8))
    frames = [at for at, line in enumerate(lines) if line.text.startswith('  File "')]
    for before, frame, after in zip(frames, frames[1:], frames[2:], strict=False):
        is_between = frame - before <= 3 and after - frame <= 3
        if is_between and all("/lib/python" in lines[at].text for at in (before, frame, after)):
            unwanted.update(range(frame, after))
    return without(
        lines, {at for at in unwanted if not lines[at].wanted}, "[… {remaining} lines of source]", _LEAST_GAP
    )


def fold_failures(lines: list[Line]) -> list[Line]:
    """Of a test failure that is mostly an earlier one again, keep the name and what is new.

    The first few also keep their message and place.
    """
    starts = [at for at, line in enumerate(lines) if re.match(_FAILURE_TITLE, line.text)]
    if not starts:
        return lines
    kept = lines[: starts[0]]
    examples: dict[str, set[str]] = {}
    uses: Counter[str] = Counter()
    for start, end in zip(starts, [*starts[1:], len(lines)], strict=True):
        title, *body = lines[start:end]
        texts = {line.text for line in body if line.text}
        name = next((name for name in list(examples)[-20:] if _is_failure_again(body, texts, examples[name])), None)
        if name is None:
            examples.setdefault(title.text.strip("_- ●")[:80], texts)
            kept += [title, *body]
            continue
        uses[name] += 1
        known = examples[name] - (_message_and_place(body) if uses[name] < _FAILURES_IN_FULL else set())
        kept += [title, *(line for line in body if line.text and line.text not in known)]
        if gap := [line for line in body if line.text in known]:
            kept.append(marker(gap, f"[… {{remaining}} lines as in {name}]"))
    return kept


def _is_failure_again(body: list[Line], texts: set[str], example: set[str]) -> bool:
    """It has each message of the example, but for the numbers, and most of its other lines."""
    if len(texts & example) < max(_SHARED_LINES, 0.6 * len(example)) or any(line.wanted for line in body):
        return False
    shapes = set(map(shape_of, texts))
    return all(shape_of(text) in shapes for text in example - texts if level_of(text) == FAULT)


def _message_and_place(body: list[Line]) -> set[str]:
    faults = [line.text for line in body if line.level == FAULT]
    places = [line.text for line in body if names_a_place(line.text)]
    return {*faults[-3:], *places[:1], *places[-1:]}


def _introduction(lines: list[Line], at: int) -> int:
    """Where the lines start that lead up to a diagnostic: the compiler's command line, and `In function`."""
    for sign in (": In ", " -c "):
        if at and sign in lines[at - 1].text and lines[at - 1].level != FAULT:
            at -= 1
    return at
