"""Quoting the values that YAML refuses, such as `title: Fix: the thing` or `deny: [*prod*]`.

The result has the same lines in the same places, so a line number in it is one in the original text.
"""

import json
import re
from collections.abc import Callable

from kcpgit.memory.lines import indent_of, lines_of

KEY = re.compile(r"""([ \t\xa0]*+)("[^"]*"|'[^']*'|[\w$@][\w .$@/-]{0,80}?)[ \t\xa0]*:(?!//)[ \t\xa0]*""")
"""The start of a `key: value` line. Its groups are the indentation and the key."""
DASH = re.compile(r"[ \t\xa0]*+(?:[-*+•–](?:[ \t\xa0]+|$)|-(?!-))")
"""The start of a list item, also with the bullet that a word processor makes of its dash."""

_KEY_AFTER_DASH = re.compile(r"[\w.-]{1,80}+:(?: +|$)")
_COMMENT = re.compile(r"(?:^|(?<=\S)\s++)#(?:\s.*)?$")
_FLOW_LIST = re.compile(r"\[[^\[\]]*\]")
_FLOW_ITEM = re.compile(r""" *+((?:"[^"]*+"|'[^']*+')(?= *+(?:,|$))|(?:\{[^{}]*+\}|[^,])++)""")
_CONTROL = re.compile("[\x7f-\x9f\ufeff\ufffe\uffff]")
_QUOTED = re.compile(r"""("[^"]*+"|'(?:[^']|\b'\b)*+')(\s+#.*)?""")


def quote_refused_values(text: str, is_valid: Callable[[str], bool]) -> str:
    """`text` with quotes around each value that fails `is_valid`, and with the spacing that YAML insists on."""
    lines = [_without_leading_tabs(line.rstrip()) for line in lines_of(text)]
    _align_outermost_keys(lines)
    levels = _Levels()
    start = 0
    while start < len(lines):
        lines[start] = levels.aligned(lines[start])
        lead, value = _split_lead(lines[start])
        end = _end_of_value(lines, start)
        if lead:
            lines[start:end] = _accepted(lead, value, lines[start + 1 : end], is_valid)
        start = end
    return "\n".join(lines)


def is_blank_or_comment(line: str) -> bool:
    return line.strip()[:1] in ("", "#")


def without_comment(value: str) -> str:
    """`value` up to a `#` that stands alone. The one in `PR #12` or `#docker` is part of it."""
    return _COMMENT.sub("", value.strip())


def _without_leading_tabs(line: str) -> str:
    return indent_of(line).expandtabs(2) + line.lstrip(" \t")


def _align_outermost_keys(lines: list[str]) -> None:
    """A stray space before the first keys would make YAML refuse every key after them."""
    least_indent = None
    for number, line in enumerate(lines):
        key = KEY.match(line)
        if key and (least_indent is None or len(key[1]) <= least_indent):
            least_indent = len(key[1])
            lines[number] = line.lstrip()


class _Levels:
    """The columns of the mappings and lists that are open, as the lines go by."""

    def __init__(self) -> None:
        self._is_list = {0: False}
        self._follows_item = False

    def aligned(self, line: str) -> str:
        """A key or item that lines up with nothing joins the list before it, or the next deeper level."""
        lead, value = _split_lead(line)
        if not lead:
            return line
        is_item = bool(DASH.match(lead))
        column = len(indent_of(line))
        if is_item and self._follows_item and not self._is_list.get(column):
            column = max(self._is_list)
        column = min((level for level in self._is_list if level >= column), default=column)
        self._is_list = {level: is_list for level, is_list in self._is_list.items() if level < column}
        self._is_list[column] = is_item
        self._follows_item = is_item and bool(value)
        return " " * column + line.lstrip()


def _split_lead(line: str) -> tuple[str, str]:
    """The `key: `, `- ` or `- key: ` that starts a line, spaced as YAML wants it, and the rest of the line."""
    if key := KEY.match(line):
        return f"{key[1]}{key[2]}: ", line[key.end() :]
    if dash := DASH.match(line):
        key = _KEY_AFTER_DASH.match(line, dash.end())
        if key:
            return f"{indent_of(line)}- {key.group().rstrip()} ", line[key.end() :]
        return f"{indent_of(line)}- ", line[dash.end() :]
    return "", line


def _end_of_value(lines: list[str], start: int) -> int:
    """The line after the last one of the value that begins on line `start`."""
    lead, value = _split_lead(lines[start])
    if not lead or is_blank_or_comment(value):
        return start + 1
    column = len(indent_of(lead))
    if lead.strip() != "-":
        column = len(lead) - len(lead.lstrip(" -"))  # That of the key, which may follow a dash.
    end = start + 1
    for number in range(start + 1, len(lines)):
        line = lines[number]
        if is_blank_or_comment(line) and len(indent_of(line)) <= column:
            continue
        if len(indent_of(line)) <= column and (KEY.match(line) or DASH.match(line)):
            break
        if DASH.match(lead) and DASH.match(line) and not value.startswith(("|", ">")):
            break
        end = number + 1
    return end


def _accepted(lead: str, value: str, more: list[str], is_valid: Callable[[str], bool]) -> list[str]:
    """The lines of one value: as they are if YAML takes them, and otherwise quoted."""
    as_written = [lead + value, *more]
    continued = [line for line in more if not is_blank_or_comment(line)]
    if is_valid("\n".join(as_written)) or not all(line.startswith((" ", "]")) for line in continued):
        return as_written
    if continued:
        value = " ".join(without_comment(line) for line in [value, *continued])
    return [lead + _quoted_value(value)] + [""] * len(more)


def _quoted_value(value: str) -> str:
    if quoted := _QUOTED.fullmatch(value):
        return _quoted(quoted[1]) + (quoted[2] or "")
    text = without_comment(value)
    comment = value[len(text) :]
    if _FLOW_LIST.fullmatch(text):
        items = [_quoted(item.strip()) for item in _FLOW_ITEM.findall(text[1:-1].strip())]
        return f"[{', '.join(items)}]{comment}"
    return _quoted(text) + comment


def _quoted(text: str) -> str:
    """Quotes that the writer put around the whole text, as in "C:\\Users" and 'it's', are not part of it."""
    quoted = _QUOTED.fullmatch(text)
    if quoted and not quoted[2]:
        text = text[1:-1]
    escaped = json.dumps(text, ensure_ascii=False)
    return _CONTROL.sub(lambda found: f"\\u{ord(found.group()):04x}", escaped)
