"""Merging a table's rows cell by cell, so that a value stays in its column when the other side changes the columns."""

from kcpgit.memory.merge.sequences import both_changed, changed_side, merge_order
from kcpgit.memory.tree import Node, cells_of

_Column = int | str
"""A column's place in the base, or the title of one that a side added."""


class Columns:
    """The columns of one table, from its header in the base and on each side."""

    def __init__(self, base: Node, ours: Node, theirs: Node) -> None:
        titles = _cells(base)
        self._versions = [_columns(titles, _cells(header)) for header in (base, ours, theirs)]
        before, first, second = self._versions
        deleted = set(before) - (set(first) & set(second))
        self._merged = [column for column in merge_order(before, first, second) if column not in deleted]

    def merge_row(self, base: Node | None, ours: Node | None, theirs: Node | None) -> str | None:
        """The row's text; None if both sides changed one cell."""
        before, first, second = (
            _by_column(columns, row) for columns, row in zip(self._versions, (base, ours, theirs), strict=True)
        )
        cells = []
        for column in dict.fromkeys([*self._merged, *first, *second]):
            old = before.get(column, "")
            values = old, first.get(column, old), second.get(column, old)
            if both_changed(*values):
                return None
            if column in self._merged or changed_side(*values) != old or _is_surplus(column):
                cells.append(changed_side(*values))  # New text outlives its column, at the end of the row.
        return _spelled(cells, [row for row in (ours, theirs) if row], base)


def _cells(row: Node) -> list[str]:
    return cells_of(row.blocks[0].text)


def _columns(base_titles: list[str], titles: list[str]) -> list[_Column]:
    columns: list[_Column] = []
    for place, title in enumerate(titles):
        is_renamed = len(titles) == len(base_titles) and title not in base_titles and base_titles[place] not in titles
        column: _Column = title
        if is_renamed or base_titles[place : place + 1] == [title]:
            column = place
        elif title in base_titles:
            column = base_titles.index(title)
        columns.append(f"{title} {place}" if column in columns else column)
    return columns


def _by_column(columns: list[_Column], row: Node | None) -> dict[_Column, str]:
    """Cells beyond the last column, as a stray `|` makes them, get negative numbers."""
    cells = _cells(row) if row else []
    surplus = range(-1, len(columns) - len(cells) - 1, -1)
    return dict(zip([*columns, *surplus], cells, strict=False))


def _is_surplus(column: _Column) -> bool:
    return isinstance(column, int) and column < 0


def _spelled(cells: list[str], sides: list[Node], base: Node | None) -> str:
    """As a side wrote it, if one has these cells, and by preference one that changed the line."""
    for row in sorted(sides, key=lambda row: base is not None and row.text == base.text):
        written = _cells(row)
        if written == cells[: len(written)] and not any(cells[len(written) :]):
            return row.text
    text = f"| {' | '.join(cells)} |\n"
    if len(sides[0].blocks) > 1:
        text += "|" + "---|" * len(cells) + "\n"
    return text
