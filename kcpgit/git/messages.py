"""Commit messages: subjects that a reviewer can read, and the trailers that merging relies on."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kcpgit.git.repo import SUBJECT_PREFIX
from kcpgit.memory.parse import shorten
from kcpgit.memory.redact import redact

_SIGNATURE = "Saved-by: kcpgit"
_MARK = re.compile(r"^ *Kcpgit-(Restores|Deletes): ([0-9a-f]{12})/(\d{1,6})\s*$", re.MULTILINE)
_AGENT = re.compile(r"^Kcpgit-Agent: (.+)$", re.MULTILINE)
_CITES = re.compile(r"^Kcpgit-Cites: (.+)$", re.MULTILINE)
_REVERT = re.compile(r'\A(?:Revert|Reapply) "|^\s*This reverts commit [0-9a-f]{7}|^Reverts \S*#\d', re.MULTILINE)
LISTED = 20


class Message(NamedTuple):
    summary: str
    details: Sequence[str] = ()
    agent: str = ""
    cites: Sequence[str] = ()
    """The versions of the cited files as the writer saw them, which may not be committed yet."""

    def text(self, marks: Mapping[str, int]) -> str:
        """`marks` holds each item's age: see `history`."""
        details = [f"- {_inert(line, 100)}" for line in self.details[:LISTED]]
        if len(self.details) > LISTED:
            details.append(f"- and {len(self.details) - LISTED} more")
        trailers = [_SIGNATURE, *([f"Kcpgit-Agent: {_inert(self.agent, 64)}"] if self.agent else [])]
        if self.cites:
            trailers.append(f"Kcpgit-Cites: {' '.join(version[:12] for version in self.cites)}")
        for key, age in sorted(marks.items()):
            trailers.append(f"Kcpgit-{'Restores' if age % 2 else 'Deletes'}: {key}/{(age - 1) // 2}")
        paragraphs = [SUBJECT_PREFIX + _inert(self.summary, 100), "\n".join(details), "\n".join(trailers)]
        return "\n\n".join(filter(None, paragraphs)) + "\n"


def about(verb: str, title: str) -> str:
    return f'{verb} "{shorten(title, 52)}"'


def is_ours(message: str) -> bool:
    return message.startswith(SUBJECT_PREFIX) and f"\n{_SIGNATURE}" in message


def is_revert(message: str) -> bool:
    return bool(_REVERT.search(message))


def agent_in(message: str) -> str:
    found = _AGENT.search(message)
    return found[1] if found else ""


def cites_in(message: str) -> list[str]:
    return [version for line in _CITES.findall(message) for version in line.split()]


def marks_in(message: str) -> dict[str, int]:
    """Marks anywhere in a message, since a squash quotes the messages that it joins."""
    ages = sorted(
        (2 * int(count) + (1 if verb == "Restores" else 2), key) for verb, key, count in _MARK.findall(message)
    )
    return {key: age for age, key in ages}


def _inert(text: str, length: int) -> str:
    """One line that neither skips CI, nor closes an issue, nor calls on anyone."""
    text = shorten(re.sub(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]", " ", redact(text).text), length)
    text = re.sub(r"(?i)\[((?:skip|no)[ -]\w+|\w+[ -]skip)\]|\*\*\*(NO_CI)\*\*\*", r"(\1\2)", text)
    text = re.sub(r"(?i)\b((?:clos|fix|resolv|implement)\w*):? (?=\S*#\d|GH-\d|https?:)", r"\1 issue ", text)
    return re.sub(r"(?<![\w`])@([\w-]+)(?![\w/-])", r"`@\1`", text)
