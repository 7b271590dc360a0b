"""Choosing between two versions that a merge kept."""

import contextlib
import hashlib
import re
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import conflicts, frontmatter, items, layout, markers, parse
from kcpgit.memory.blocks import BOTH_KEPT, split_blocks
from kcpgit.memory.lines import lines_of
from kcpgit.memory.model import TEXT_KEYS
from kcpgit.memory.redact import redact
from kcpgit.memory.write import edited
from kcpgit.tidy.concerns import Action, Concern, ConcernKind, Verb

SIGNS = (BOTH_KEPT, "<<<<<<<")
"""A file with a conflict in it holds one of these."""

_QUOTED_LENGTH = 120
_OTHER_VALUE = re.compile(rf"# {BOTH_KEPT}; the other (\S+) was (.*)\. Choose one, and delete this line\.")
_LABELS = {"first": "Keep the first", "second": "Keep the second", "both": "Keep both"}


class Conflict(NamedTuple):
    name: str
    """It stays the same while others in the file are settled."""
    description: str
    outcomes: dict[str, bytes | None]
    """For `first`, `second` or `both`: the file once that is kept. None deletes it."""
    bullets: tuple[str, ...] = ()
    """On a page, the ids of the two versions."""
    disputed: str = ""
    versions: tuple[str, ...] = ()


def concerns(path: str, data: bytes) -> Iterator[Concern]:
    for conflict in conflicts_in(path, data):
        actions = [Action(Verb.RESOLVE, (path, conflict.name, side), _LABELS[side]) for side in conflict.outcomes]
        yield Concern(
            ConcernKind.CONFLICT,
            conflict.description,
            actions,
            ids=list(conflict.bullets),
            path=path,
            disputed=conflict.disputed,
            versions=tuple(redact(version).text for version in conflict.versions),
        )


def conflicts_in(path: str, data: bytes) -> list[Conflict]:
    if conflicts.is_rival_copy(path):
        description = "A merge left this second version of the file beside it. Copy what you need into the first."
        return [Conflict("copy", description, {"first": None})]
    with contextlib.suppress(KcpgitError):
        if markers.has_conflict_markers(data):
            return [Conflict("markers", "It holds git's conflict markers.", {"both": markers.without_markers(data)})]
        return [_noted_conflict(path, data, problem.line) for problem in conflicts.unsettled(path, data)]
    return []


def _noted_conflict(path: str, data: bytes, line: int) -> Conflict:
    source = files.decode(data)
    lines = lines_of(source.text)
    note = lines.pop(line - 1)
    without_note = source.encode("".join(lines))
    if other := _OTHER_VALUE.search(note):
        return _in_header(path, note, without_note, key=other[1], other=other[2])
    return _in_body(path, data, note, without_note)


def _in_header(path: str, note: str, without_note: bytes, key: str, other: str) -> Conflict:
    """A setting is changed with `kcpgit config`, which knows who may loosen what."""
    if key not in TEXT_KEYS or layout.kind_of(path) not in ("memory", "session"):
        description = f"A merge kept one value of {key}. The other was {_quoted(other)}."
        return Conflict(_name(note), description, {"first": without_note})
    present = getattr(parse.parse(path, without_note), key)
    value = str(frontmatter.load(f"value: {other}").get("value", ""))
    description = f"Its {key} has two versions: {_quoted(present)} and {_quoted(value)}."
    outcomes: dict[str, bytes | None] = {"first": without_note, "second": edited(without_note, {key: value})}
    return Conflict(_name(note), description, outcomes, disputed=f"its {key}", versions=(present, value))


def _in_body(path: str, data: bytes, note: str, without_note: bytes) -> Conflict:
    noted = [item for block in split_blocks(note) for item in items.noted_items(block)]
    sides = [block for block in split_blocks(items.parts_of(path, data).body) if items.short_item(block) in noted]
    outcomes: dict[str, bytes | None] = {"both": without_note}
    if len(sides) != 2:
        return Conflict(_name(note), "A merge kept two versions of a passage, below its note.", outcomes)
    first, second = sides
    for side, loser in (("first", second), ("second", first)):
        chosen = items.without(path, data, [items.block_item(loser)])
        if chosen != data:  # A heading or a bullet stays while something stands under it.
            outcomes[side] = chosen
    description = f"A merge kept two versions: {_quoted(first.words)} and {_quoted(second.words)}."
    bullets = [layout.derived_id(path, block.key) for block in sides if layout.kind_of(path) == "page"]
    return Conflict(_name(note), description, outcomes, tuple(bullets), "a passage", (first.words, second.words))


def _name(note: str) -> str:
    return hashlib.sha256(note.strip().encode("utf-8", "replace")).hexdigest()[:8]


def _quoted(text: str) -> str:
    return f'"{parse.shorten(redact(text).text, _QUOTED_LENGTH)}"'
