"""Putting a memory's text before a model, so that it cannot pass for kcpgit's own words."""

import re
import shlex

from kcpgit.memory.blocks import split_fences
from kcpgit.memory.model import DEFAULT_CATEGORY, Memory

_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\U000e0000-\U000e007f]")
_LONGEST_ID = 200
_LONGEST_BRANCH = 80
_LONGEST_MARKS = 400
_GAP = " […] "


def bullet(memory: Memory, text: str) -> str:
    """A list item: the memory's id, a `text` made by this module, and the memory's marks before any second line."""
    labels = marks(memory)
    if memory.kind == "memory" and memory.category != DEFAULT_CATEGORY:
        labels.insert(0, memory.category)
    first_line, line_end, rest = text.partition("\n")
    marked = flattened(", ".join(labels), _LONGEST_MARKS)
    if memory.stale == "stale":
        marked += f"; {how_to_settle(memory.id)}"
    return f"- {reference(memory)} {first_line} ({marked}){line_end}{rest}"


def how_to_settle(id: str) -> str:
    """For an agent that is given a stale memory."""
    update = f"kcpgit update {shlex.quote(flattened(id, _LONGEST_ID))}"
    return f"if it still holds, run `{update} --confirm`, or else correct it with `--content`"


def reference(memory: Memory) -> str:
    return f"[{flattened(memory.id, _LONGEST_ID)}]"


def marks(memory: Memory) -> list[str]:
    """Where a memory comes from, and every reason to doubt it."""
    found = []
    if memory.kind == "session":
        found.append("observed in a session")
    found.append(memory.trust)
    if memory.store_label:
        found.append(memory.store_label)
    if memory.link and memory.project:
        found.append(f"for {memory.project}")
    if memory.unmerged:
        found.append(f"unmerged, on {memory.unmerged}")
    if memory.stale:
        found.append(_staleness(memory))
    if memory.correction_on:
        found.append(pending_correction(memory.correction_on))
    if memory.superseded_by:
        found.append(f"superseded by {', '.join(memory.superseded_by)}")
    if memory.status == "done":
        found.append("done")
    return found


def pending_correction(branch: str) -> str:
    return f"a correction is pending on {flattened(branch, _LONGEST_BRANCH)}"


def _staleness(memory: Memory) -> str:
    mark = "stale" if memory.stale == "stale" else "changed since"
    return f"{mark}: {memory.stale_reason}".removesuffix(": ")


def titled(memory: Memory, text: str) -> str:
    """`text` after the memory's title, unless it holds the title already."""
    title = " ".join(memory.title.split()).rstrip(".…")
    if title in " ".join(text[:400].split()):
        return re.sub(r"\A#{1,6} +(.*?)[.:]?\n", r"\1: ", text)
    if not text:
        return memory.title
    return f"{memory.title}:\n{text}"


def item_text(text: str) -> str:
    """`text` for one list item. Prose is put on one line, and fenced code keeps its lines, indented."""
    lines: list[str] = []
    for run, is_code in split_fences(printable(text)):
        if is_code:
            lines += [line.rstrip() for line in run]
        elif words := "".join(run).split():
            lines.append(" ".join(words))
        elif not lines:
            lines.append("Code:")
    return "\n    ".join(lines)


def without_middle(text: str, length: int) -> str:
    """`text` in at most `length` characters. Its end stays, since that is where a note gives its fix or its advice."""
    if len(text) <= length:
        return text
    kept = length - len(_GAP)
    opening = text[: kept * 2 // 3].rsplit(maxsplit=1)[0]
    ending = text[-(kept // 3) :].split(maxsplit=1)[-1]
    return opening + _GAP + ending


def redacted_line(text: str, length: int) -> str:
    """As `flattened`, for text that does not come from the index, and so may still hold a secret."""
    from kcpgit.memory.redact import redact  # The secret patterns are slow to load, and most hooks do without.

    return flattened(redact(text).text, length)


def flattened(text: str, length: int) -> str:
    """`text` on one line of at most `length` characters."""
    text = " ".join(printable(text).split())
    if len(text) <= length:
        return text
    return text[: length - 1].rstrip() + "…"


def printable(text: str) -> str:
    """`text` with a space for each character that controls a terminal, reorders text or hides it."""
    return _UNPRINTABLE.sub(" ", text)
