"""Architecture decision records, in Nygard's form and in MADR's."""

import contextlib
import re

from kcpgit.errors import KcpgitError
from kcpgit.importers.notes import FILE_LINK, MarkdownNote
from kcpgit.memory import dates, parse

KIND = "decision records"
FOLDER_NAMES = ("adr", "adrs", "decisions", "decision-records", "architecture-decisions")

_NUMBER = re.compile(r"(?i)(?:adr[-_ ]?)?0*(\d{1,4})[-_ .]")
_NOT_IN_FORCE = ("proposed", "draft", "rejected", "deprecated", "superseded", "withdrawn")
_NOT_IN_FORCE_IN_SPANISH = ("propuesta", "borrador", "rechazada", "obsoleta", "reemplazada", "sustituida")
_HEAD_LENGTH = 2000


def is_decision(note: MarkdownNote) -> bool:
    file = note.origin.file
    return file.parent.name.lower() in FOLDER_NAMES and bool(_NUMBER.match(file.name))


def is_template(note: MarkdownNote) -> bool:
    file = note.origin.file
    is_so_named = re.fullmatch(r"(?i)(?:adr)?[\d_-]*(?:adr[-_])?template", file.stem)
    return file.parent.name.lower() in FOLDER_NAMES and bool(is_so_named)


def adapt(decisions: list[MarkdownNote]) -> None:
    """A decision that was replaced must not be served as if it held, so its successor supersedes it."""
    for note in decisions:
        note.keys["category"] = note.keys.get("category") or "decision"
        with contextlib.suppress(KcpgitError):
            note.keys["created"] = note.keys.get("created") or dates.parse_date(
                _field(note, "date") or _field(note, "fecha")
            )
        status = _field(note, "status") or _field(note, "estado")
        state = status.lower().partition(" ")[0].strip(".,:;")
        if state in (*_NOT_IN_FORCE, *_NOT_IN_FORCE_IN_SPANISH):
            note.keys["tags"] = [*parse.as_list("tags", note.keys.get("tags")), state]
        if successor := _successor(note, status, decisions):
            earlier = parse.as_list("supersedes", successor.keys.get("supersedes"))
            successor.keys["supersedes"] = [*earlier, note.stem]


def _field(note: MarkdownNote, name: str) -> str:
    """From the frontmatter, a line such as `**Status:** accepted`, or the first line under such a heading."""
    if isinstance(note.keys.get(name), str):
        return str(note.keys[name])
    line = re.search(rf"(?im)^[-*#| ]*{name}(?:[*:| ]*[:|][* ]*|\s*\n[\s*]*)(\S.*)", note.body[:_HEAD_LENGTH])
    return line[1].replace("**", "").strip(" |") if line else ""


def _successor(note: MarkdownNote, status: str, decisions: list[MarkdownNote]) -> MarkdownNote | None:
    """Only "superseded by" counts. One that is superseded in part still holds."""
    named = re.match(r"(?i)(?:supersed?ed by|(?:reemplazad|sustituid)[oa] por)\D*(\d+)?", status)
    if named is None or re.search(r"(?i)\bpar[tc]", status):
        return None
    link = FILE_LINK.search(status)
    for other in decisions:
        if link:
            is_meant = other.stem == note.linked_note(link)
        else:
            is_meant = bool(named[1]) and _identity(other) == (note.origin.file.parent, int(named[1]))
        if is_meant and other is not note:
            return other
    return None


def _identity(note: MarkdownNote) -> tuple[object, int]:
    number = _NUMBER.match(note.origin.file.name)
    return note.origin.file.parent, int(number[1]) if number else 0
