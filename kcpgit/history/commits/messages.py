"""Reading a commit's message: its prose, its reason, and the commits that it takes back."""

import re
from collections.abc import Collection

from kcpgit.history import passages
from kcpgit.history.commits import squashes

LONGEST_SUBJECT = 300
CITED_LENGTH = 7
"""Git abbreviates a hash to no fewer characters."""

_PULL_REQUEST = re.compile(r" *\((#\d+)\)$")
_REVERT_SUBJECT = re.compile(
    r"(?:\S+: |\[\S+\] )*(?:revert(?:s|ed|ing|ir|ido)?|revierte|reapply|back(?:ed)? out)\b", re.IGNORECASE
)
_CONVENTIONAL_REVERT = re.compile(r"revert(?:\(.*?\))?!?: (.+)")
_REFS_FOOTER = re.compile(r"^Refs: .*", re.MULTILINE)
_REVERTED_HASH = re.compile(r"(?:This reverts commit|^Reverts?(?: commit)?|Backed out changeset) ([0-9a-f]{7})", re.M)
_REVERTED_PULL_REQUEST = re.compile(r"^(?:\S+: )*reverts? (?:PR )?[\w./-]*(#\d+)", re.IGNORECASE | re.MULTILINE)
_CITED_HASH = re.compile(r"\b(?=[0-9a-f]*[a-f])(?=[0-9a-f]*\d)[0-9a-f]{7,64}\b")
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|avoid|prevent|work.?around|regression|corrige|arregla)\b", re.I)
_ADDS = re.compile(
    r"(?:feat|docs?|tests?)(?:\(.*?\))?!?: |(?:\S+: )*"
    r"(?:(?:add|implement)(?:s|ed)?|(?:create|introduce|complete)[sd]?|agrega|añade)\b",
    re.IGNORECASE,
)
_LIST_ITEM = re.compile(r"^ *[-*+•] ", re.MULTILINE)
_ITEMS_OF_A_CHANGELOG = 4
# What git and forges write in a revert, and lines that only refer to something else.
_BOILERPLATE = re.compile(
    r"""
    This\ (?:\w+\ )?reverts\ (?:(?:\w+\ ){1,3}of\s)?commit\s[0-9a-f]+(?:\s+\(".*?"\))?
      (?:,\ reversing\s+changes\ made\ to\ [0-9a-f]+)?[.,]?
    | \(cherry\ picked\ from\ commit\ \w+\)
    | ^[ *]*(?:\S+:\ )?(?:Revert|Reapply)\ ".*
    | ^[\w -]{0,20}:?\ *(?:[\w./-]*\#+\d+[,.\ ]*)+$
    | ^(?:Follow-up(?:\ to)?|Fixes|Refs?|Bug|See):?\ [0-9a-f]{7,}.*
    | ^\W*Generated\ with\ .*
    """,
    re.MULTILINE | re.VERBOSE,
)


def prose(body: str) -> str:
    """What the author wrote in their own words."""
    return _BOILERPLATE.sub("", body).strip()


def explanation(subject: str, body: str) -> str:
    """The prose that is about the subject. A squashed branch has more, about other things."""
    if parts := squashes.parts(subject, body):
        return prose(parts[0].body)
    return prose(body)


def passage(subject: str, body: str, words: Collection[str] = ()) -> str:
    """The sentences to show for a commit: from its explanation, unless another squashed one has more `words`."""
    explained = explanation(subject, body)
    others = [f"{part.subject}\n\n{prose(part.body)}" for part in squashes.parts(subject, body)[1:]]
    best_other = max(others, key=lambda text: passages.count_matches(text, words), default="")
    if passages.count_matches(best_other, words) > passages.count_matches(f"{subject} {explained}", words):
        return passages.best(best_other, words)
    return passages.best(explained, words)


def reason(subject: str, body: str) -> str:
    """The passage that says why; "" if the message only says what. Whatever a revert adds in words is its reason."""
    text = explanation(subject, body)
    if found := passages.reason_in(text):
        return found
    if is_revert(subject, body):
        return passages.best(text) or passages.reason_in(re.sub('".*"', "", subject))
    return passages.reason_in(subject)


def has_reason(subject: str, body: str) -> bool:
    """As `reason`, without the work of choosing a passage."""
    if is_revert(subject, body):
        return bool(reason(subject, body))
    return passages.gives_a_reason(f"{subject}.\n{explanation(subject, body)}")


def is_fix(subject: str) -> bool:
    return bool(_FIX.search(subject))


def lists_new_work(subject: str, explanation: str) -> bool:
    """Whether it announces a feature, docs or tests, or is a changelog. That mostly says what the code says."""
    if is_fix(subject) or _REVERT_SUBJECT.match(subject):
        return False
    return bool(_ADDS.match(subject)) or len(_LIST_ITEM.findall(explanation)) >= _ITEMS_OF_A_CHANGELOG


def is_revert(subject: str, body: str) -> bool:
    """A squashed branch may quote a revert of its own work, so in the body only the opening counts."""
    return bool(_REVERT_SUBJECT.match(subject)) or "This reverts commit" in body.partition("* ")[0]


def revert_targets(subject: str, body: str) -> set[str]:
    """How a revert names what it takes back: by the start of a hash, a subject, or a pull request's number."""
    if not is_revert(subject, body):
        return set()
    targets = set(_REVERTED_HASH.findall(f"{subject}\n{body}"))
    targets.update(cited_hashes(subject))
    targets.update(_REVERTED_PULL_REQUEST.findall(f"{subject}\n{body}"))
    if quoted := re.search('"(.+)"', subject):
        targets.add(without_pull_request(quoted[1]))
    elif conventional := _CONVENTIONAL_REVERT.match(subject):
        targets.add(without_pull_request(conventional[1]))
        targets.update(hash[:CITED_LENGTH] for hash in re.findall("[0-9a-f]{7,}", " ".join(_REFS_FOOTER.findall(body))))
    return targets or {""}


def names_of(commit: str, subject: str) -> list[str]:
    """The ways in which `revert_targets` could name this commit."""
    names = [commit[:CITED_LENGTH], without_pull_request(subject), *_PULL_REQUEST.findall(subject)]
    return [name for name in names if name]


def may_be_hash(name: str) -> bool:
    return bool(re.fullmatch("[0-9a-f]{7,64}", name))


def cited_hashes(text: str) -> set[str]:
    return {cited[:CITED_LENGTH] for cited in _CITED_HASH.findall(text)}


def without_pull_request(subject: str) -> str:
    return _PULL_REQUEST.sub("", subject) if subject.endswith(")") else subject
