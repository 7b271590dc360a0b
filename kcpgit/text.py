"""Operations on plain text that several packages share."""

import re
from collections.abc import Sequence

_ESCAPE = (
    r"\x1b(?:\[[0-?]{0,100}[ -/]?[@-~]"  # Colours and cursor movement.
    r"|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # Titles and links.
    r"|[()][A-Z0-9]|[=>78M])"  # Character sets, keypad modes, saving the cursor.
)


def without_escapes(text: str) -> str:
    """`text` without the escape sequences that programs write for a terminal."""
    if "\x1b" not in text:
        return text
    return re.sub(_ESCAPE, "", text)


def both_ends(text: str, length: int) -> str:
    """The first and the last `length` characters of a long text, with a line end between them."""
    if len(text) <= 2 * length:
        return text
    return f"{text[:length]}\n{text[-length:]}"


def truncated(text: str, length: int) -> str:
    """At most `length` characters, of which the last is an ellipsis if any were cut."""
    if len(text) <= length:
        return text
    return text[: length - 1] + "…"


def backticks_around(text: str, at_least: int = 1) -> str:
    """A run of backticks that is longer than any in `text`, and so can fence it as code."""
    longest = max(map(len, re.findall("`+", text)), default=0)
    return "`" * max(at_least, longest + 1)


def normal_trigger(text: str) -> str:
    """The form in which a trigger is looked for in an output: case and spacing do not matter."""
    return " ".join(text.casefold().split())


def shared_ends(old: Sequence[str], new: Sequence[str]) -> tuple[int, int]:
    """How many characters, or lines, two texts have in common at their start, and then at their end."""
    start = _shared_length(old, new)
    return start, _shared_length(old[start:][::-1], new[start:][::-1])


def _shared_length(old: Sequence[str], new: Sequence[str]) -> int:
    for length, (one, other) in enumerate(zip(old, new, strict=False)):
        if one != other:
            return length
    return min(len(old), len(new))
