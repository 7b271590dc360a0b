"""Telling apart the commits that a forge has squashed into one message.

GitHub lists them oldest first, each under `* SUBJECT`. Beside the change that the title names there are attempts that
were given up, answers to a review, and the commits of any other branch that this one started from.
"""

import re
from typing import NamedTuple

from kcpgit.search import analysis, lexicon

_PULL_REQUEST = re.compile(r"\(#\d+\)")
_PART_START = re.compile(r"(?:\A|\n\n+)\* ")
_END_OF_PARTS = re.compile(r"^-{9}$", re.MULTILINE)
_TYPE = re.compile(r"^(?:\S+: )+")
_TAKES_BACK = re.compile(r"(?:\S+: )*(?:revert|undo|back out)\b", re.IGNORECASE)
_STEM_LENGTH = 5
"""Enough to match "migrate" with "migration". A real stemmer is too slow to load after an edit."""


class Part(NamedTuple):
    subject: str
    body: str


def parts(subject: str, body: str) -> list[Part]:
    """Those that still stand, the one that the title is about first. Empty unless the message is a squash."""
    if not _PULL_REQUEST.search(subject):
        return []
    opening, *texts = _PART_START.split(_END_OF_PARTS.sub("", body))
    if opening.strip() or len(texts) < 2:
        return []
    found = []
    for text in texts:
        its_subject, _, its_body = text.partition("\n\n")
        found.append(Part(" ".join(its_subject.split()), its_body.strip("\n")))
    if not any(part.body for part in found):  # A plain list, or subjects that are best read together.
        return []

    standing = [part for position, part in enumerate(found) if not _is_taken_back(part, found[position + 1 :])]
    title = _words(subject)
    main = max(standing, key=lambda part: (len(title & _words(part.subject)), bool(part.body)))
    return [main, *(part for part in standing if part is not main)]


def _is_taken_back(part: Part, later: list[Part]) -> bool:
    words = _words(part.subject)
    reverts = [other for other in later if _TAKES_BACK.match(other.subject)]
    return any(2 * len(words & _words(f"{revert.subject} {revert.body}")) > len(words) for revert in reverts)


def _words(text: str) -> set[str]:
    words = set(analysis.words(_TYPE.sub("", text))) - lexicon.ENGLISH
    return {word[:_STEM_LENGTH] for word in words if not word.isdigit()}
