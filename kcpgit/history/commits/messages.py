"""Reading a commit's message: its prose, its reason, and the commits that it takes back."""

import re

from kcpgit.history import passages

LONGEST_SUBJECT = 300
CITED_LENGTH = 7
"""Git abbreviates a hash to no fewer characters."""

_PULL_REQUEST = re.compile(r" *\((#\d+)\)$")
_REVERT_SUBJECT = re.compile(r"(?:\S+: |\[\S+\] )*(?:revert(?:s|ed|ing)?|reapply|back(?:ed)? out)\b", re.IGNORECASE)
_REVERTED_HASH = re.compile(r"(?:This reverts commit|^Reverts?(?: commit)?|Backed out changeset) ([0-9a-f]{7})", re.M)
_REVERTED_PULL_REQUEST = re.compile(r"^(?:\S+: )*reverts? (?:PR )?[\w./-]*(#\d+)", re.IGNORECASE | re.MULTILINE)
_CITED_HASH = re.compile(r"\b(?=[0-9a-f]*[a-f])(?=[0-9a-f]*\d)[0-9a-f]{7,64}\b")
_FIX = re.compile(r"\b(?:(?:bug|hot)?fix(?:e[sd])?|bug|avoid|prevent|work.?around|regression|corrige|arregla)\b", re.I)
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


def reason(subject: str, body: str) -> str:
    """The passage that says why; "" if the message only says what. Whatever a revert adds in words is its reason."""
    text = prose(body)
    if found := passages.reason_in(text):
        return found
    if is_revert(subject, body):
        return passages.best(text) or passages.reason_in(re.sub('".*"', "", subject))
    return passages.reason_in(subject)


def has_reason(subject: str, body: str) -> bool:
    """As `reason`, without the work of choosing a passage."""
    if is_revert(subject, body):
        return bool(reason(subject, body))
    return passages.gives_a_reason(f"{subject}.\n{prose(body)}")


def is_fix(subject: str) -> bool:
    return bool(_FIX.search(subject))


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
