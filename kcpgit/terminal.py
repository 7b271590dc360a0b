"""The escape sequences that programs write for a terminal."""

import re

_ESCAPE = (
    r"\x1b(?:\[[0-?]{0,100}[ -/]?[@-~]"  # Colours and cursor movement.
    r"|\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)"  # Titles and links.
    r"|[()][A-Z0-9]|[=>78M])"  # Character sets, keypad modes, saving the cursor.
)


def without_escapes(text: str) -> str:
    if "\x1b" not in text:
        return text
    return re.sub(_ESCAPE, "", text)
