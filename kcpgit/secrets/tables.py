"""Secrets in a markdown table or in rows of separated values: under a telling heading, or beside a telling name."""

import re
from collections.abc import Iterator

from kcpgit.secrets import values
from kcpgit.secrets.found import Secret
from kcpgit.secrets.judge import ValuePlace, is_secret
from kcpgit.secrets.literals import Value
from kcpgit.secrets.names import Holds, TellingName, names_in

_MARKDOWN_TABLE = r"(?m)(?:^[^\n|]*+\|.*\n?)+"
_TAB_SEPARATED = r"(?m)(?:^[^\n\t]++\t.*\n?){2,}"
_COMMA_SEPARATED = r"(?m)^[\w\" ]{1,40}+(?:,[\w\"][\w\" ]{0,40}+){1,30}+\r?\n(?:[^\n,]*+,.*\n?)+"
_ACCOUNT_HEADING = r"(?i)user|login|account|e-?mail|host|service|role|env|usuario|cuenta|entorno"
_VALUE_HEADING = r"(?i)\b(?:value|valor|default|dev|staging|prod|production)\b"


def secrets_in_tables(text: str) -> Iterator[Secret]:
    for pattern, separator in ((_MARKDOWN_TABLE, "|"), (_COMMA_SEPARATED, ","), (_TAB_SEPARATED, "\t")):
        if separator in text:
            for table in re.finditer(pattern, text):
                yield from _secrets_in_rows(_rows(table, separator))


def _rows(table: re.Match[str], separator: str) -> list[list[Value]]:
    rows = []
    start = table.start()
    for line in table.group().split("\n"):
        cells = []
        for cell in line.split(separator):
            content = cell.strip(' \t\r`*"')
            cells.append(Value(start + cell.find(content), content))
            start += len(cell) + 1
        rows.append(cells)
    return rows


def _secrets_in_rows(rows: list[list[Value]]) -> Iterator[Secret]:
    headings = rows[0]
    column_names = [_name_in(heading) for heading in headings]
    holds_values = [bool(re.search(_VALUE_HEADING, heading.text)) for heading in headings]
    # A table of accounts holds passwords of any kind. Others, such as test cases, often hold words about them.
    is_about_accounts = any(re.search(_ACCOUNT_HEADING, heading.text) for heading in headings)
    place = ValuePlace.FIELD if is_about_accounts else ValuePlace.SENTENCE
    for row in rows:
        row_name = None
        follows_name = False
        for cell, column_name, is_value in zip(row, column_names, holds_values, strict=False):
            if column_name and row is not headings and _is_secret_cell(column_name, cell, place):
                yield cell.as_secret(column_name.kind)
            elif row_name and (follows_name or is_value) and _is_secret_cell(row_name, cell, ValuePlace.SENTENCE):
                yield cell.as_secret(row_name.kind)
            name = _name_in(cell)
            follows_name = name is not None
            row_name = name or row_name


def _name_in(cell: Value) -> TellingName | None:
    """The telling name that is all of a short cell, or its end."""
    if len(cell.text) > 50:
        return None
    label = re.sub(r" ?\(.*\)$", "", cell.text).replace(" ", "_")
    names = list(names_in(label, label.lower()))
    return names[-1] if names and names[-1].end == len(label) else None


def _is_secret_cell(name: TellingName, cell: Value, place: ValuePlace) -> bool:
    if not cell.text or re.search(r"\s", cell.text):
        return False
    if name.holds is Holds.KEY and values.is_hash_or_id(cell.text):
        return False
    if name.holds is not Holds.PASSWORD:
        place = ValuePlace.SENTENCE
    return is_secret(cell.text, name.holds, place)
