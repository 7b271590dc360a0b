"""Taking secrets and private sections out of a text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit.secrets.found import MASK as MASK
from kcpgit.secrets.found import Secret, SecretKind
from kcpgit.secrets.scan import secrets_in

PRIVATE = SecretKind.PRIVATE_SECTION
HARMLESS = "kcpgit:harmless"
"""Typed on a line of a file, this says that what looks like a secret there is none."""

_PRIVATE_TAG = re.compile(r'<(/?)private(?: \w{1,30}="[^"<>]{0,200}"){0,5}[ \t]{0,9}>', re.IGNORECASE)


class Finding(NamedTuple):
    kind: SecretKind
    line: int
    text: str


class Redacted(NamedTuple):
    text: str
    kinds: list[SecretKind]
    """What was taken out, each kind once."""


def redact(text: str, *, keep_harmless: bool = False) -> Redacted:
    """Drop private sections and mask secrets.

    `keep_harmless` leaves the lines that are marked as harmless. It is for files that a person wrote, and never for
    text that is being saved or logged, where an agent could add the mark.
    """
    kinds = []
    for _ in range(2):
        secrets = hidden_spans(text, keep_harmless=keep_harmless)
        text = without(text, secrets)
        kinds += [secret.kind for secret in secrets]
        if PRIVATE not in kinds:
            break  # Otherwise, what stood on either side of a section has come together and is scanned again.
    return Redacted(text, list(dict.fromkeys(kinds)))


def find_secrets(text: str) -> list[Finding]:
    """The secrets and private sections that are not marked as harmless, each with its first line."""
    findings = []
    line = 1
    counted_to = 0
    for start, end, kind in hidden_spans(text, keep_harmless=True):
        line += text.count("\n", counted_to, start)
        counted_to = start
        findings.append(Finding(kind, line, text[start:end]))
    return findings


def hidden_spans(text: str, *, keep_harmless: bool = False) -> list[Secret]:
    """What to take out, in order and without overlaps."""
    found = [*_private_sections(text), *secrets_in(text)]
    if keep_harmless and HARMLESS in text:
        found = list(_unmarked(text, found))
    spans: list[Secret] = []
    for secret in sorted(found, key=lambda secret: (secret.start, -secret.end)):
        if spans and secret.start < spans[-1].end:
            spans[-1] = spans[-1]._replace(end=max(secret.end, spans[-1].end))
        else:
            spans.append(secret)
    return spans


def without(text: str, spans: list[Secret]) -> str:
    pieces = []
    position = 0
    for secret in spans:
        pieces += [text[position : secret.start], stand_in(secret)]
        position = secret.end
    return "".join(pieces) + text[position:]


def stand_in(secret: Secret) -> str:
    """What a reader sees in its place."""
    return "" if secret.kind is PRIVATE else MASK


def _unmarked(text: str, secrets: list[Secret]) -> Iterator[Secret]:
    """Those that do not start on a line with the mark."""
    line_end = -1
    is_marked = False
    for secret in sorted(secrets):
        if secret.start > line_end:
            line_start = text.rfind("\n", 0, secret.start) + 1
            line_end = text.find("\n", secret.start)
            if line_end < 0:
                line_end = len(text)
            is_marked = HARMLESS in text[line_start:line_end]
        if not is_marked:
            yield secret


def _private_sections(text: str) -> Iterator[Secret]:
    """Each pair of tags. A tag that is never closed hides the rest of the text, unless it is only mentioned."""
    opened = []
    for tag in _PRIVATE_TAG.finditer(text):
        if text[tag.start() - 1 : tag.start()] == "`" and text[tag.end() : tag.end() + 1] == "`":
            continue
        if not tag[1]:
            opened.append(tag)
        elif opened:
            opening = opened.pop()
            if text[opening.end() : tag.start()][:9].strip() not in ("...", "…"):
                yield Secret(opening.start(), tag.end(), PRIVATE)
    for tag in opened:
        if not _is_mention(tag):
            yield Secret(tag.start(), len(text), PRIVATE)
            return


def _is_mention(tag: re.Match[str]) -> bool:
    """Whether the tag stands in a sentence as a word does: Apple's logs print it in place of a value."""
    before = tag.string[max(0, tag.start() - 20) : tag.start()]
    after = tag.string[tag.end() : tag.end() + 2]
    if after[:1].isalnum():
        return False
    starts_line = not before.rpartition("\n")[2].strip(" \t-*>")
    return not starts_line or bool(re.match(r" [a-z]|[,.:;]", after))
