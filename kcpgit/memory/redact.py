"""Keeping secrets and private sections out of everything that kcpgit stores."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit.memory.secret_patterns import secrets_in

MASK = "[REDACTED]"
PRIVATE = "private section"

_PRIVATE_TAG = re.compile(r'<(/?)private(?: \w{1,30}="[^"<>]{0,200}"){0,5}[ \t]{0,9}>', re.IGNORECASE)


class Finding(NamedTuple):
    kind: str
    line: int
    text: str


class Redacted(NamedTuple):
    text: str
    kinds: list[str]
    """What was taken out, each kind once."""


def redact(text: str) -> Redacted:
    """Drop private sections and mask secrets."""
    first = _without_spans(text)
    if PRIVATE not in first.kinds:
        return first
    second = _without_spans(first.text)  # What stood on either side of a section has come together.
    return Redacted(second.text, list(dict.fromkeys(first.kinds + second.kinds)))


def _without_spans(text: str) -> Redacted:
    pieces, kinds, at = [], [], 0
    for start, end, kind in _spans(text):
        pieces += [text[at:start], "" if kind == PRIVATE else MASK]
        kinds.append(kind)
        at = end
    return Redacted("".join(pieces) + text[at:], list(dict.fromkeys(kinds)))


def find_secrets(text: str) -> list[Finding]:
    """What `redact` would take out, and where."""
    findings, line, at = [], 1, 0
    for start, end, kind in _spans(text):
        line, at = line + text.count("\n", at, start), start
        findings.append(Finding(kind, line, text[start:end]))
    return findings


def _spans(text: str) -> list[tuple[int, int, str]]:
    """What to take out, in order and without overlaps."""
    spans: list[tuple[int, int, str]] = []
    for start, end, kind in sorted([*_private_sections(text), *secrets_in(text)], key=lambda s: (s[0], -s[1])):
        if spans and start < spans[-1][1]:
            spans[-1] = (spans[-1][0], max(end, spans[-1][1]), spans[-1][2])
        else:
            spans.append((start, end, kind))
    return spans


def _private_sections(text: str) -> Iterator[tuple[int, int, str]]:
    """A section that is never closed runs to the end. A lone tag in backticks is only a mention."""
    depth = start = 0
    for tag in _PRIVATE_TAG.finditer(text):
        if text[tag.start() - 1 : tag.start()] == text[tag.end() : tag.end() + 1] == "`":
            continue
        if not tag[1]:
            start, depth = start if depth else tag.start(), depth + 1
        elif depth:
            depth -= 1
            if not depth:
                yield start, tag.end(), PRIVATE
    if depth:
        yield start, len(text), PRIVATE
