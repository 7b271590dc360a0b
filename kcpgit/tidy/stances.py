"""What a memory says that the project uses, or has given up: "Use X", and "We moved off X".

Only its title and its opening count. Further down, a long note says such things of many special cases.
"""

import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from kcpgit.memory.model import Memory
from kcpgit.search import analysis, lexicon

_OPENING = 400

_NAME = r"(?:(?:the|our|el|la) )?(?P<name>`[^`]{2,60}`|(?-i:[A-Z][\w+#]*(?: [A-Z][\w+#]+)+)|\w[\w+#./-]*[\w+#])"
_START = r"^(?:[\w ]{1,20}: )?"
_WE = r"(?:we(?:'ve| have)? )?"
_LEFT = [
    rf"\b(?:moved|migrated|switched|moving|migrating|switching)(?: \w+){{0,2}}? (?:off(?: of)?|away from) {_NAME}",
    rf"\b(?:moved|migrated|switched)(?: \w+){{0,2}}? from {_NAME} to\b",
    rf"\b(?:moved|migrated|switched) to \S+ from {_NAME}",
    rf"\b(?:no longer (?:uses?|runs? on|needs?|depends? on)|(?:stopped|quit) using) {_NAME}",
    rf"\b(?:do not|don't|doesn't|does not) use {_NAME} any ?(?:more|longer)",
    rf"{_START}{_WE}(?:replaced|dropped|removed|retired|abandoned) {_NAME}(?: (?:with|by|for|in|from)\b|[.,;:]|$)",
    rf"{_START}\S+ (?:has )?replace[sd] {_NAME}",
    rf"{_START}{_NAME} (?:is|was|are|were|has been) (?:now )?(?:deprecated|retired|replaced|dropped|no longer used)",
    rf"\b(?:(?:dejamos|hemos dejado) de usar|ya no (?:se )?usa(?:mos)?|(?:migramos|hemos migrado) de) {_NAME}",
    rf"\b(?:reemplazamos|sustituimos|abandonamos|hemos (?:reemplazado|sustituido|abandonado)) {_NAME}",
]
_REJECTED = [
    rf"{_START}(?:we )?(?:never|do not|don't|must not|avoid|stop) (?:use|using) {_NAME}",
    rf"{_START}(?:we |always )?(?:use|prefer) \S+?,? (?:instead of|rather than|not|never|over) {_NAME}",
    rf"{_START}(?:no|nunca) (?:usar|uses|usamos|use) {_NAME}",
]
_CHOSEN = [
    rf"{_START}(?:(?:we|always|now|the \w+|this \w+) ){{0,2}}(?:uses?|prefers?|chose|picked|adopted) {_NAME}",
    rf"{_START}{_WE}(?:moved|migrated|switched)(?: back| from \S+)? to {_NAME}",
    rf"{_START}(?:siempre )?(?:usa|usar|usamos|elegimos) {_NAME}",
]
_CUE = re.compile(
    r"(?i)\b(?:us(?:e|ing|a)|mov|migr|switch|longer|replac|drop|remov|retire|abandon|deprec|prefer|chose|pick|adopt"
    r"|reempl|sustit|elegim)"
)
_SCOPE = re.compile(r"(?i) (?:for|in|on|inside|when|as|to|with|without|under|during|para|en) ([^,;:(—]+)")
_NEGATIVE = re.compile(
    r"(?i)\b(?:no|not|never|\w+n't|avoid|without|instead|was|were|had|why|because|old|before|nunca|sin)\b"
)
_PROPER_NAME = re.compile(r"`([^`]{2,60})`|\b([A-Z][\w+#]+(?: [A-Z][\w+#]+)*)")


class Attitude(enum.IntEnum):
    LEFT = 1
    """The project has moved off it."""
    REJECTS = 2
    CHOOSES = 3
    ASSUMES = 4
    """It speaks of it as part of the project."""


class Stance(NamedTuple):
    attitude: int
    subject: str
    """In lower case."""
    scope: tuple[str, ...]
    """The stems of what it holds for, as in "for sessions". Empty if it holds everywhere."""


def stances_of(memory: Memory) -> list[Stance]:
    found: dict[str, Stance] = {}
    sentences = _opening_sentences(memory)
    for sentence in filter(_CUE.search, sentences):
        for stance in _declared_in(sentence):
            found.setdefault(stance.subject, stance)
    for sentence in sentences[:1]:
        if not found and not _NEGATIVE.search(sentence):
            for quoted, capitalised in _PROPER_NAME.findall(sentence):
                subject = (quoted or capitalised).casefold()
                found[subject] = Stance(Attitude.ASSUMES.value, subject, tuple(sorted(keywords(sentence))))
    return [stance for stance in found.values() if not _is_everyday(stance.subject)]


def disagree(against: Stance, favouring: Stance) -> bool:
    """Two stances on one subject. "Never use X for queues" leaves "Use X for sessions" standing."""
    if favouring.attitude == Attitude.ASSUMES and against.attitude != Attitude.LEFT:
        return False
    if not against.scope:
        return True
    if against.attitude == Attitude.LEFT and not favouring.scope:
        return True
    return not set(against.scope).isdisjoint(favouring.scope)


def is_against(stance: Stance) -> bool:
    return stance.attitude in (Attitude.LEFT, Attitude.REJECTS)


def keywords(text: str) -> set[str]:
    """The stems of a text's words, less its stop words."""
    words = analysis.words(text)
    return set(analysis.terms(words, analysis.is_spanish(words)))


def _opening_sentences(memory: Memory) -> list[str]:
    paragraphs = [part for part in memory.content[: 2 * _OPENING].split("\n\n") if not part.startswith("#")]
    opening = " ".join("".join(paragraphs[:1]).replace("**", "").replace("’", "'").split())[:_OPENING]
    sentences = re.split(r"(?<=[.!?;]) ", opening)
    if opening.startswith(memory.title.replace("**", "").removesuffix("…")):
        return sentences
    return [memory.title, *sentences]


def _declared_in(sentence: str) -> Iterator[Stance]:
    for attitude, patterns in ((Attitude.LEFT, _LEFT), (Attitude.REJECTS, _REJECTED), (Attitude.CHOOSES, _CHOSEN)):
        for pattern in patterns:
            if found := re.search(pattern, sentence, re.IGNORECASE):
                scope = _scope(sentence[found.end("name") :], attitude)
                yield Stance(attitude.value, found["name"].strip("`").casefold(), scope)


def _scope(rest: str, attitude: Attitude) -> tuple[str, ...]:
    """`rest` follows the subject. After a move, "to", "with" and "in" tell of the successor or of the date."""
    scope = _SCOPE.match(rest)
    if not scope or (attitude == Attitude.LEFT and not rest.startswith((" for ", " as ", " para "))):
        return ()
    return tuple(sorted(keywords(re.split(r" (?:because|since|so|and|but|porque) ", scope[1])[0])))


def _is_everyday(subject: str) -> bool:
    return subject in lexicon.ENGLISH or subject in lexicon.SPANISH or subject in lexicon.EVERYDAY
