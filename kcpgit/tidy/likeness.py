"""Whether two texts that look alike say the same thing, opposite things, or simply two things."""

import difflib
import enum
import re
from typing import NamedTuple

from kcpgit.memory import similarity
from kcpgit.tidy.stances import keywords

_LONGEST_STATEMENT = 60
"""In words. One changed word in a longer text is an edit, and no contradiction."""
_SHARED_BY_DUPLICATES = 0.7
_SHARED_WITH_A_PART = 0.5

_TOKEN = re.compile(r"`[^`\n]+`|[\w'’+#-]+(?:[./:][\w+#-]+)*")
_NEGATIONS = frozenset({"no", "not", "never", "don't", "doesn't", "isn't", "aren't", "cannot", "can't", "nunca"})
_EMPHASIS = frozenset({"always", "do", "does", "is", "are", "can", "must", "should", "siempre"})
_OPPOSITES = [
    {"before", "after"},
    {"on", "off"},
    {"true", "false"},
    {"with", "without"},
    {"enable", "disable"},
    {"enabled", "disabled"},
    {"allowed", "forbidden"},
    {"required", "optional"},
    {"safe", "unsafe"},
    {"antes", "después"},
    {"con", "sin"},
]
_BEFORE_A_CHOICE = frozenset({"use", "uses", "prefer", "is", "are", "usa", "usamos", "es"})
_BEFORE_A_SERIAL_NUMBER = re.compile(
    r"bug|issue|pr|ticket|step|phase|wave|round|part|item|note|fact|memory|number|task|case|test|error|code|line|rule"
)


class Relation(enum.Enum):
    SAME = "same"
    OPPOSITE = "opposite"
    OTHER_VALUE = "other value"
    """As in "The port is 5433" and "The port is 6000"."""


class Comparison(NamedTuple):
    relation: Relation
    old_words: str = ""
    new_words: str = ""
    """Where they differ."""


def compare(old: str, new: str) -> Comparison | None:
    """None for two facts that can both stand."""
    if similarity.fingerprint(old) == similarity.fingerprint(new):
        return Comparison(Relation.SAME)
    old_tokens, new_tokens = _tokens(old), _tokens(new)
    if max(len(old_tokens), len(new_tokens)) <= _LONGEST_STATEMENT and (clash := _clash(old_tokens, new_tokens)):
        return clash
    if _say_the_same(old, new):
        return Comparison(Relation.SAME)
    return None


def joined(kept: str, other: str) -> str:
    """`kept`, and after it each paragraph of `other` that says something more."""
    more = [paragraph for paragraph in other.split("\n\n") if not _adds_nothing(kept, paragraph)]
    if "```" in other and more:  # Its blank lines may be inside the code.
        more = [other]
    return "\n\n".join([kept, *more])


def _adds_nothing(kept: str, paragraph: str) -> bool:
    """Some paragraph of `kept` has all its words, in their order."""
    wanted = [token.casefold() for token in _tokens(paragraph)]
    for candidate in kept.split("\n\n"):
        if similarity.fingerprint(candidate) == similarity.fingerprint(paragraph):
            return True
        remaining = (token.casefold() for token in _tokens(candidate))
        if _is_negative(candidate) == _is_negative(paragraph) and all(token in remaining for token in wanted):
            return True
    return False


def _tokens(text: str) -> list[str]:
    return [token.strip("`").replace("’", "'") for token in _TOKEN.findall(text)]


def _clash(old: list[str], new: list[str]) -> Comparison | None:
    """Two statements that differ in one place, in such a way that both cannot hold. One may go on to give a reason."""
    folded_old, folded_new = [word.casefold() for word in old], [word.casefold() for word in new]
    edits = [edit for edit in difflib.SequenceMatcher(None, folded_old, folded_new).get_opcodes() if edit[0] != "equal"]
    if len(edits) == 2 and edits[1][0] != "replace" and edits[1][2] == len(old):
        del edits[1]
    if len(edits) != 1:
        return None
    _, old_start, old_end, new_start, new_end = edits[0]
    was, now = folded_old[old_start:old_end], folded_new[new_start:new_end]
    before = folded_old[old_start - 1] if old_start else ""
    if _are_opposite(set(was), set(now)):
        return Comparison(Relation.OPPOSITE, " ".join(old[old_start:old_end]), " ".join(new[new_start:new_end]))
    if was and now and _is_another_value(before, was, now):
        return Comparison(Relation.OTHER_VALUE, old[old_start], new[new_start])
    return None


def _are_opposite(was: set[str], now: set[str]) -> bool:
    if was | now in _OPPOSITES and was and now:
        return True
    return was | now <= _NEGATIONS | _EMPHASIS and was.isdisjoint(_NEGATIONS) != now.isdisjoint(_NEGATIONS)


def _is_another_value(before: str, was: list[str], now: list[str]) -> bool:
    if min(len(was), len(now)) > 1 or not before:
        return False
    if was[0][0].isdigit() and now[0][0].isdigit():
        return not _BEFORE_A_SERIAL_NUMBER.fullmatch(before)
    return before in _BEFORE_A_CHOICE and len(was) == len(now)


def _say_the_same(old: str, new: str) -> bool:
    """Most words are shared, or one text holds all of the other. A number or a name that differs makes two facts."""
    if _particulars(old) - _particulars(new) and _particulars(new) - _particulars(old):
        return False
    if _is_negative(old) != _is_negative(new):
        return False
    ours, theirs = keywords(old), keywords(new)
    shared = len(ours & theirs)
    if ours <= theirs or theirs <= ours:
        return shared >= 2 and shared >= _SHARED_WITH_A_PART * len(ours | theirs)
    return shared >= _SHARED_BY_DUPLICATES * len(ours | theirs)


def _particulars(text: str) -> set[str]:
    """Numbers, flags, paths, identifiers, and names in the middle of a sentence."""
    tokens = _tokens(re.sub(r"(?:^|[.!?:\n] )[A-Z]", lambda start: start[0].lower(), text))
    return {token for token in tokens if not re.fullmatch(r"[^\W\d_A-Z]+(?:['-][a-z]+)*", token)}


def _is_negative(text: str) -> bool:
    return not _NEGATIONS.isdisjoint(token.casefold() for token in _tokens(text))
