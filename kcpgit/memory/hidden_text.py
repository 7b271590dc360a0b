"""Editing a file whose secrets and private sections the editor was never shown."""

from difflib import SequenceMatcher
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory.redact import MASK, PRIVATE, find_secrets, hidden_spans, redact, without
from kcpgit.secrets.found import Secret

_SIMILAR = 0.5


class StoredLine(NamedTuple):
    """What a reader sees as one line. On disk it is several, where a key or a private section runs over them."""

    on_disk: str
    shown: str
    secrets: tuple[str, ...] = ()
    sections: tuple[str, ...] = ()


def keep_hidden(on_disk: bytes, edited: bytes) -> bytes:
    """`edited`, with the masked values and private sections of `on_disk` back in their places.

    A secret goes only if its mask was taken out. A private section always stays, as nobody could have meant to drop it.
    """
    before = files.decode(on_disk).text
    spans = hidden_spans(before)
    if not spans:
        return edited
    after = files.decode(edited)
    before, open_section = _split_off_open_section(before, spans, after.text)
    lines = _restored(_stored_lines(before.removesuffix("\n"), after.text), after.text.removesuffix("\n").split("\n"))
    text = "\n".join(lines)
    if after.text.endswith("\n"):
        text += "\n"
    if open_section:
        text = text.rstrip() + open_section
    _refuse_to_reveal(before + open_section, after.text, text)
    return after.encode(text)


def masked_as_in(file: bytes, quotation: str) -> str:
    """A piece of a file, for a commit message. It may look like a secret only under its heading."""
    for finding in find_secrets(files.decode(file).text):
        quotation = quotation.replace(finding.text, MASK)
    return quotation


def _split_off_open_section(text: str, spans: list[Secret], edited: str) -> tuple[str, str]:
    """A section that is never closed must stay last, or it would hide what the edit adds."""
    last = text[spans[-1].start :]
    if spans[-1].kind is not PRIVATE or "</private" in last.lower() or last.strip() in edited:
        return text, ""
    rest = text[: spans[-1].start].rstrip()
    return rest + "\n", text[len(rest) :]


def _stored_lines(text: str, edited: str) -> list[StoredLine]:
    spans = hidden_spans(text)[::-1]
    lines = []
    start = 0
    while start <= len(text):
        end = _end_of_line(text, start)
        inside = []
        while spans and spans[-1].start <= end:
            span = spans.pop()
            inside.append(span._replace(start=span.start - start, end=span.end - start))
            end = _end_of_line(text, span.end)
        line = text[start:end]
        if inside and f"\n{line}\n" not in f"\n{edited}\n":
            secrets = tuple(line[span.start : span.end] for span in inside if span.kind is not PRIVATE)
            sections = tuple(line[span.start : span.end] for span in inside if span.kind is PRIVATE)
            lines.append(StoredLine(line, without(line, inside), secrets, sections))
        else:
            lines += [StoredLine(part, part) for part in line.split("\n")]
        start = end + 1
    return lines


def _end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return end if end >= 0 else len(text)


def _restored(stored: list[StoredLine], edited: list[str]) -> list[str]:
    matcher = SequenceMatcher(None, [line.shown.strip() for line in stored], [line.strip() for line in edited])
    result = list(edited)
    changed: list[int] = []
    displaced: list[tuple[StoredLine, int]] = []
    for operation, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if operation != "equal":
            changed += range(new_start, new_end)
        old = stored[old_start:old_end]
        for offset, line in enumerate(old):
            if line.on_disk == line.shown:
                continue
            if operation == "equal":
                result[new_start + offset] = line.on_disk
            else:
                displaced.append((_with_its_blank_lines(old, offset), min(new_start + offset, new_end)))
    insertions = []
    for line, place in displaced:
        number = _most_alike(line, edited, changed)
        if number is not None:
            result[number] = _reworded(line, edited[number])
            changed.remove(number)
        elif line.sections:
            insertions.append((place, _private_part(line)))
    for place, section in reversed(insertions):
        result.insert(place, section)
    return result


def _with_its_blank_lines(lost: list[StoredLine], number: int) -> StoredLine:
    """A private paragraph at either end of a text shows as a blank line, which is trimmed with those around it."""
    line = lost[number]
    if not _is_all_private(line):
        return line
    before = [other.on_disk for other in lost[:number][-1:] if not other.on_disk.strip()]
    after = [other.on_disk for other in lost[number + 1 : number + 2] if number == 0 and not other.on_disk.strip()]
    return line._replace(on_disk="\n".join([*before, line.on_disk, *after]))


def _most_alike(line: StoredLine, edited: list[str], candidates: list[int]) -> int | None:
    """Which of the changed lines this one has become, if any."""
    if _is_all_private(line):
        return None
    likeness = {}
    for number in candidates:
        if edited[number].count(MASK) == line.shown.count(MASK):
            likeness[number] = SequenceMatcher(None, line.shown[:500], edited[number][:500]).ratio()
    best = max(likeness, key=lambda number: likeness[number], default=None)
    if best is None or (likeness[best] < _SIMILAR and not line.secrets):
        return None
    return best


def _reworded(line: StoredLine, new: str) -> str:
    if new.strip() == line.shown.strip():
        return line.on_disk
    text = new.rstrip()
    for secret in line.secrets:
        text = text.replace(MASK, secret, 1)
    return " ".join([text, *line.sections]) + new[len(new.rstrip()) :]


def _is_all_private(line: StoredLine) -> bool:
    return not line.shown.strip(" \t\r-*+")


def _private_part(line: StoredLine) -> str:
    return line.on_disk if _is_all_private(line) else " ".join(line.sections)


def _refuse_to_reveal(before: str, edited: str, restored: str) -> None:
    """An edit can take away the words that tell of a secret, or mark its line as harmless. Git would then get it."""
    shown = redact(restored, keep_harmless=True).text
    for finding in find_secrets(before):
        if shown.count(finding.text) > edited.count(finding.text):
            raise KcpgitError(
                f"That edit would expose the {finding.kind} on line {finding.line}; "
                f"leave that line and its label as they are, take its {MASK} out, or edit the file by hand."
            )
