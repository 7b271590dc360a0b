"""What must not be committed or pushed. `screen` is the gate on every route into git."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kcpgit import files
from kcpgit.errors import KcpgitError
from kcpgit.memory import layout
from kcpgit.memory.markers import conflict_marker_lines
from kcpgit.memory.model import MAX_BYTES, TOO_LARGE
from kcpgit.memory.redact import HARMLESS, PRIVATE, Finding, find_secrets, hidden_spans, without
from kcpgit.problems import Problem

_SECRET_NAME = "its name holds a secret; rename the file"
# Direction overrides, zero-width and tag characters: text that a model reads and a reviewer does not see.
# The joiners and marks that Persian, Hindi, Hebrew and emoji need are left alone.
_HIDDEN = re.compile(
    "[\x01-\x08\x0e-\x19\x1b-\x1f\x7f\u200b\u202a-\u202e\u2060-\u2064\u2066-\u2069\ufeff]"
    "|(?<=[ -~])[\u200c-\u200f]|(?<![\U0001f3f4\U000e0020-\U000e007e])[\U000e0000-\U000e007f]"
    "|[\U000e0020-\U000e007f]{9}|[\ufe00-\ufe0f\U000e0100-\U000e01ef]{2}"
)


class Screened(NamedTuple):
    data: bytes | None
    """What git may have: the file as it is, a page with its secrets masked, or None to hold the file back."""
    problems: list[Problem]


def screen(path: str, data: bytes, known: Iterable[bytes] = ()) -> Screened:
    """Check a file's final bytes and its name.

    `known` are the versions of it that git has already, and is read only if something is found. What is in one of them
    holds nothing back: a teammate's false alarm must not stop the notes that follow it.
    """
    if len(data) > MAX_BYTES:
        return Screened(None, [Problem(path, 1, "size", TOO_LARGE)])
    text = _text(data)
    findings = find_secrets(text)
    if not findings and b"\0" in data:  # One stray NUL can make UTF-8 pass for UTF-16, in which nothing is legible.
        findings = find_secrets(_as_ascii(data))
    is_name_secret = has_secret_name(path)
    earlier = [_text(version) for version in known] if findings or is_name_secret else []
    tolerated = {finding.text for version in earlier for finding in find_secrets(version)}
    secrets = [_secret_problem(path, finding) for finding in findings if finding.text not in tolerated]
    others = _conflict_problems(path, text)
    if is_name_secret and not earlier:
        others.append(Problem(path, 1, "secret", _SECRET_NAME))
    if not secrets and not others:
        return Screened(data, [])
    if others or layout.kind_of(path) != "page" or not find_secrets(text):
        return Screened(None, secrets + others)
    return Screened(_masked_page(data, tolerated), secrets)


def held_because(problem: Problem) -> str:
    """One of `screen`'s problems, as a clause that follows the file's name."""
    if problem.message in (TOO_LARGE, _SECRET_NAME):
        return problem.message
    return f"line {problem.line} {problem.message}"


def _secret_problem(path: str, finding: Finding) -> Problem:
    if finding.kind is PRIVATE:
        return Problem(path, finding.line, "secret", "holds a private section; take it out")
    advice = f"take it out, or if it is harmless, add <!-- {HARMLESS} --> to that line"
    return Problem(path, finding.line, "secret", f"holds a secret ({finding.kind}); {advice}")


def has_secret_name(path: str) -> bool:
    """A name is often a title with dashes for its spaces, and then an id, which looks random and is no secret."""
    title = re.sub(r"(?:-[a-z\d]{8})?\.\w+$", "", path.rpartition("/")[2])
    return bool(find_secrets(path) or find_secrets(re.sub(r"[-_]", " ", title)))


def _conflict_problems(path: str, text: str) -> list[Problem]:
    line = next(conflict_marker_lines(text), None)
    if line is None:
        return []
    return [Problem(path, line, "conflict", "is a conflict marker; settle the conflict")]


def _masked_page(data: bytes, tolerated: set[str]) -> bytes | None:
    """The page without its new secrets, so that one flagged line never keeps the other notes from the team."""
    try:
        page = files.decode(data)
    except KcpgitError:
        return None
    spans = hidden_spans(page.text, keep_harmless=True)
    masked = without(page.text, [span for span in spans if page.text[span.start : span.end] not in tolerated])
    if any(span.kind is PRIVATE for span in spans):
        masked = re.sub(r"(?m)^[-*+] +\r?\n(?![ \t])", "", masked)  # A bullet that was all private.
    if any(finding.text not in tolerated for finding in find_secrets(masked)):
        return None
    return page.encode(masked)


def hidden_characters(data: bytes) -> dict[int, str]:
    """The first hidden character of each line that has one."""
    lines = enumerate(_text(data).split("\n"), 1)
    return {number: f"U+{ord(found.group()[0]):04X}" for number, line in lines if (found := _HIDDEN.search(line))}


def _text(data: bytes) -> str:
    try:
        return files.decode(data).text
    except KcpgitError:
        return _as_ascii(data)


def _as_ascii(data: bytes) -> str:
    return data.replace(b"\0", b"").decode("ascii", "replace")
