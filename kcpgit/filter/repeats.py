"""Folding what repeats in any output. Each fold leaves examples, and a marker that counts the rest."""

import re
from collections import Counter, defaultdict

from kcpgit import verdicts
from kcpgit.filter.lines import Line, When, folded, names_a_place, shape_of

# A family is the lines that differ only in their numbers. How large one must be to fold depends on its kind.
_FAMILY = 25
_COUNTING_FAMILY = 50
_COUNTING_FAMILY_OF_A_KNOWN_TOOL = 100
_FAMILY_WITH_FIGURES = 200
_EXAMPLES_AT_EACH_END = 2
_MOST_ODD_VALUES = 8
_EXAMPLES_OF_AN_ODD_VALUE = 10
_SHORTEST_PASSAGE = 4
_SHORTEST_FOLD = 3

_TIME = r"\d\d:\d\d:\d\d[.,\d]*"
_HASH = r"\b[0-9a-f-]{7,}\b"
_LOG_LINE = r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|TRACE)\b|^\W{0,3}(?:info|debug)\b|level\W{1,3}(?:info|debug)"
_TABLE_ROW = r"\S(?:  +|\t)\S(?:.*\S)?(?:  +|\t)\S|\|.*\||,\S+,\S+,"
_WORD = r"[^\W\d]{2}"


def fold_similar_lines(lines: list[Line], *, known_tool: bool) -> list[Line]:
    """Fold large families of lines that differ only in their numbers.

    What a known tool prints beyond its noise was mostly asked for, so there it takes more to fold.
    """
    if len(lines) < _FAMILY:
        return lines
    families: defaultdict[str, list[int]] = defaultdict(list)
    for position, line in enumerate(lines):
        if line.text and not line.cut and not line.is_protected:
            families[_family_of(line, known_tool)].append(position)
    unwanted: set[int] = set()
    for members in families.values():
        if len(members) >= _FAMILY:
            rows = _needless_rows([lines[position] for position in members], known_tool)
            unwanted.update(members[row] for row in rows)
    shown_faults = [position for position, line in enumerate(lines) if line.is_fault and position not in unwanted]
    for position in shown_faults:
        if lines[position - 1].when is When.ALWAYS:  # It may say what was being done.
            unwanted.discard(position - 1)
    return folded(lines, unwanted, "[… {remaining} similar lines]", _SHORTEST_FOLD)


def fold_repeated_passages(lines: list[Line]) -> list[Line]:
    """Fold passages that stand word for word above, such as one stack under many failures."""
    texts = [line.shown() for line in lines]
    first_seen: dict[tuple[str, ...], int] = {}
    unwanted: set[int] = set()
    start = 0
    while start <= len(lines) - _SHORTEST_PASSAGE:
        opening = tuple(texts[start : start + _SHORTEST_PASSAGE])
        distance = start - first_seen.setdefault(opening, start)
        end = start + 1
        if distance:
            while end < len(lines) and texts[end] == texts[end - distance]:
                end += 1
            unwanted.update(_all_but_the_gist(lines, range(start + 1, end)))
        start = end
    return folded(lines, unwanted, "[… {remaining} lines as above]", _SHORTEST_FOLD)


def _all_but_the_gist(lines: list[Line], passage: range) -> set[int]:
    """The gist of a passage is its first two different faults, and the first place that it names."""
    faults: dict[str, int] = {}
    for position in passage:
        if lines[position].is_fault:
            faults.setdefault(lines[position].text, position)
    places = [position for position in passage if names_a_place(lines[position].text)]
    gist = list(faults.values())[:2] + places[:1]
    return {position for position in passage if position not in gist and not lines[position].is_protected}


def _family_of(line: Line, known_tool: bool) -> str:
    if line.is_fault:  # Its numbers matter.
        return re.sub(_TIME, "", line.text)
    if not known_tool and verdicts.is_pass(line.text):
        return "passed"
    shape = shape_of(line.text)
    digits = len(line.text) - len(shape)
    if digits < 8:
        return shape
    return shape_of(re.sub(_HASH, "", line.text))


def _needless_rows(family: list[Line], known_tool: bool) -> set[int]:
    example = family[0]
    columns = list(zip(*(_numbers(line.text) for line in family), strict=False))
    if example.when is not When.ALWAYS and not example.is_fault:  # A manifest hid them, so they need no examples.
        rows = set(range(len(family)))
    elif _is_foldable(example, columns, len(family), known_tool):
        rows = set(range(_EXAMPLES_AT_EACH_END, len(family) - _EXAMPLES_AT_EACH_END))
    else:
        return set()
    for column in columns:
        rows.difference_update(_odd_rows(column))
    return rows


def _is_foldable(example: Line, columns: list[tuple[int, ...]], count: int, known_tool: bool) -> bool:
    """Tables, findings and rows of figures are results, however alike their lines are. Counting up is not."""
    if re.search(_LOG_LINE, example.text):
        return True
    if example.is_fault:
        return not known_tool
    if names_a_place(example.text):
        return False
    if not known_tool and verdicts.is_pass(example.text):
        return True
    if re.search(_TABLE_ROW, example.text) or not re.search(_WORD, example.text):
        return False
    if any(list(column) != sorted(column) for column in columns):
        return not known_tool and count >= _FAMILY_WITH_FIGURES
    if known_tool:
        return count >= _COUNTING_FAMILY_OF_A_KNOWN_TOOL
    return count >= _COUNTING_FAMILY


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", re.sub(_TIME, "", text))]


def _odd_rows(column: tuple[int, ...]) -> list[int]:
    """Rows that stand out by a number: one `status=500` among the `status=200`, or 9000 ms among the 20 ms."""
    counts = Counter(column)
    if len(counts) <= _MOST_ODD_VALUES:
        odd_values = [value for value, count in counts.items() if count <= len(column) / 20]
    else:
        ninth_decile = sorted(column)[len(column) * 9 // 10]
        huge = sorted(value for value in counts if value > 10 * max(ninth_decile, 10))
        odd_values = huge[-_MOST_ODD_VALUES:]
    rows = []
    for odd_value in odd_values:
        rows += [row for row, value in enumerate(column) if value == odd_value][:_EXAMPLES_OF_AN_ODD_VALUE]
    return rows
