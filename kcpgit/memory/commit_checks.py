"""What must not be committed or pushed, with the line on which it stands."""

import re
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory.document import conflict_marker_lines
from kcpgit.memory.model import MAX_BYTES
from kcpgit.memory.redact import PRIVATE, find_secrets

# Direction overrides, zero-width and tag characters: text that a model reads and a reviewer does not see.
# The joiners and marks that Persian, Hindi, Hebrew and emoji need are left alone.
_HIDDEN = re.compile(
    "[\x01-\x08\x0e-\x19\x1b-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
    "|(?<=[ -~])[\u200c-\u200f]|(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0000-\U000e007f]"
    "|[\U000e0020-\U000e007f]{9}|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2}"
)


class Hazard(NamedTuple):
    line: int
    kind: str
    """`secret`, `conflict` or `size`."""
    reason: str
    text: str = ""


def hazards(data: bytes) -> list[Hazard]:
    if len(data) > MAX_BYTES:
        return [Hazard(1, "size", "it is over the limit of 1 MiB; shorten it, or split it")]
    text = _text(data)
    found = [
        Hazard(line, "secret", f"line {line} holds a {_name(kind)}; take it out", secret)
        for kind, line, secret in find_secrets(text)
    ]
    for line in conflict_marker_lines(text):
        return [*found, Hazard(line, "conflict", f"line {line} is a conflict marker; settle the conflict")]
    return found


def hidden_characters(data: bytes) -> dict[int, str]:
    """The first hidden character of each line that has one."""
    lines = enumerate(_text(data).split("\n"), 1)
    return {number: f"U+{ord(found.group()[0]):04X}" for number, line in lines if (found := _HIDDEN.search(line))}


def _name(kind: str) -> str:
    return kind if kind == PRIVATE else f"secret ({kind})"


def _text(data: bytes) -> str:
    try:
        return files.decode(data).text
    except KcpgitError:
        return data.replace(b"\0", b"").decode("latin-1")
