"""Lines of text. Only CR and LF end a line here, where `str.splitlines` also splits at form feeds and the like."""

import re

_LINE = re.compile(r"[^\r\n]*(?:\r\n|\n|\r)|[^\r\n]+")
_LINE_END = re.compile(r"\r\n|\n|\r")


def lines_of(text: str) -> list[str]:
    """The lines of `text`, each with its line end."""
    return _LINE.findall(text)


def line_end(text: str) -> str:
    """The line end that `text` uses first, or LF."""
    found = _LINE_END.search(text)
    return found.group() if found else "\n"


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n")


def ended(text: str, newline: str = "\n") -> str:
    """`text` with a line end after its last line, so that more lines can follow."""
    if not text or text.endswith(("\n", "\r")):
        return text
    return text + newline


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\xa0"))]
