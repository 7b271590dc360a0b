"""Folding what repeats. Each fold leaves examples, and a marker that counts the rest."""

import re
from collections import Counter, defaultdict

from kcpgit.filter.lines import ALWAYS, FAULT, PLAIN, Line, names_a_place, shape_of, without

_FAMILY = 25
_FAMILY_WITH_FIGURES = 200
_EXAMPLES = 2
_ODD_EXAMPLES = 10
_REPEAT = 4
_LEAST_GAP = 3

_TIME = r"\d\d:\d\d:\d\d[.,\d]*"
_LOG_LINE = r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|TRACE)\b|^\W{0,3}(?:info|debug)\b|level\W{1,3}(?:info|debug)"
_PASSED = (
    r"\s*(?:[✓✔√] |ok \d|\[? *(?:PASS(?:ED)?|OK|ok) *[\]: ])|.{1,200} \[?(?:ok|OK|PASS(?:ED)?)\]?(?: \(.{1,12}\))?$"
)
_TABLE_ROW = r"\S(?:  +|\t)\S(?:.*\S)?(?:  +|\t)\S|\|.*\||,\S+,\S+,"


def fold_alike(lines: list[Line], *, known_tool: bool) -> list[Line]:
    """Fold large families of lines that differ only in their numbers.

    What a known tool prints beyond its noise was mostly asked for, so there it takes more to fold.
    """
    families: defaultdict[str, list[int]] = defaultdict(list)
    for at, line in enumerate(lines if len(lines) >= _FAMILY else []):
        if line.text and not (line.cut or line.wanted):
            families[_family_of(line, known_tool)].append(at)
    large = [members for members in families.values() if len(members) >= _FAMILY]
    unwanted: set[int] = set()
    for members in large:
        example = lines[members[0]]
        columns = list(zip(*(_numbers(lines[at].text) for at in members), strict=False))
        hidden_by_manifest = example.when != ALWAYS and example.level != FAULT
        if hidden_by_manifest or _is_foldable(example, columns, len(members), known_tool):
            unwanted.update(members if hidden_by_manifest else members[_EXAMPLES:-_EXAMPLES])
            unwanted.difference_update(members[row] for column in columns for row in _odd_rows(column))
    leading_up = [at - 1 for at, line in enumerate(lines) if line.level == FAULT and at not in unwanted]
    unwanted.difference_update(at for at in leading_up if lines[at].when == ALWAYS)
    return without(lines, unwanted, "[… {remaining} similar lines]", _LEAST_GAP) if unwanted else lines


def fold_repeats(lines: list[Line]) -> list[Line]:
    """Fold passages that stand word for word above, such as one stack under many failures. Their message stays."""
    texts = [line.shown() for line in lines]
    first_seen: dict[tuple[str, ...], int] = {}
    unwanted: set[int] = set()
    at = 0
    while at <= len(lines) - _REPEAT:
        earlier = first_seen.setdefault(tuple(texts[at : at + _REPEAT]), at)
        end = at + 1
        while earlier < at and end < len(lines) and texts[end] == texts[earlier + end - at]:
            end += 1
        passage = range(at + 1, end)
        faults = list({texts[n]: n for n in reversed(passage) if lines[n].level == FAULT}.values())
        place = next((n for n in passage if names_a_place(texts[n])), None)
        unwanted.update(n for n in passage if n != place and n not in faults[-2:] and not lines[n].wanted)
        at = end
    return without(lines, unwanted, "[… {remaining} lines as above]", _LEAST_GAP)


def limit_length(lines: list[Line], limit: int, message: str, *, failed: bool) -> list[Line]:
    """A manifest's `max_lines`. Faults and the closing counts stay."""
    last = len(lines) - 3
    unwanted = {
        at
        for at, line in enumerate(lines[limit:], limit)
        if line.level != FAULT and not (at >= last and (failed or is_count(line.text)))
    }
    if failed:
        unwanted -= {at for at in unwanted if lines[at].level != PLAIN or lines[at - 1].level == FAULT}
    return without(lines, unwanted, message or "[… {remaining} more lines, from line {line}]")


def is_count(text: str) -> bool:
    """Whether a line sums a run up."""
    counted = r"\d (?:pass|fail|error|warning|problem|test|example|package|issue)"
    return bool(re.search(rf"{counted}|Tests run: |BUILD [A-Z]|^(?:FAILED|OK)\b|^Successfully ", text))


def _family_of(line: Line, known_tool: bool) -> str:
    if line.level == FAULT:
        return re.sub(_TIME, "", line.text)
    if not known_tool and re.match(_PASSED, line.text):
        return "passed"
    shape = shape_of(line.text)
    return shape if len(shape) + 8 > len(line.text) else shape_of(re.sub(r"\b[0-9a-f-]{7,}\b", "", line.text))


def _is_foldable(example: Line, columns: list[tuple[int, ...]], count: int, known_tool: bool) -> bool:
    """Tables, findings and rows of figures are results, however alike their lines are. Counting up is not."""
    if re.search(_LOG_LINE, example.text) or (example.level == FAULT and not known_tool):
        return True
    if example.level == FAULT or names_a_place(example.text):
        return False
    if not known_tool and re.match(_PASSED, example.text):
        return True
    if not re.search(r"[^\W\d]{2}", example.text) or re.search(_TABLE_ROW, example.text):
        return False
    if any(list(column) != sorted(column) for column in columns):
        return not known_tool and count >= _FAMILY_WITH_FIGURES
    return count >= (4 if known_tool else 2) * _FAMILY


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", re.sub(_TIME, "", text))]


def _odd_rows(column: tuple[int, ...]) -> list[int]:
    """Rows that stand out by a number: one `status=500` among the `status=200`, or 9000 ms among the 20 ms."""
    counts = Counter(column)
    if len(counts) <= 8:
        odd = {value for value, count in counts.items() if count <= len(column) / 20}
    else:
        usual = sorted(column)[len(column) * 9 // 10]
        odd = set(sorted(value for value in counts if value > 10 * max(usual, 10))[-8:])
    return [row for value in odd for row in [row for row, other in enumerate(column) if other == value][:_ODD_EXAMPLES]]
