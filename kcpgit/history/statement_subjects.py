"""What a user's statement is about, and whether a memory says it already."""

import re
from collections.abc import Iterator

from kcpgit.history.digests.small_talk import subject_words
from kcpgit.history.wording import folded
from kcpgit.memory.model import Memory

_SHARE_OF_WORDS_THAT_REPEATS = 0.7
_WORDS_OF_A_NOTE = 200
"""A longer memory is a document, and is about many things."""
_WORDS_OF_A_SENTENCE = 20
_PROHIBITS = re.compile(r"\b(?:never|not|don't|no|stop|avoid|instead|nunca|jamas|deja|evita)\b")
_FRAMING = subject_words(
    "always never ever use using remember forget mind decided agreed going forward future reference told stop instead "
    "siempre nunca usa uses usar usamos recuerda cuenta partir adelante decidido decidimos deja favor"
)


def subject_of(statement: str) -> set[str]:
    """The stems of its words, without those that only make it a rule. "Never do that" has none."""
    return subject_words(statement) - _FRAMING


def is_said_by(memory: Memory, statement: str) -> bool:
    """It has most of the words in one place, unless only the statement forbids something: that is a correction."""
    if memory.kind not in ("memory", "bullet"):
        return False
    words = subject_of(statement)
    for text in _stretches(memory, len(statement.split())):
        has_the_words = len(words & subject_words(text)) >= _SHARE_OF_WORDS_THAT_REPEATS * len(words)
        if has_the_words and (_prohibits(text) or not _prohibits(statement)):
            return True
    return False


def _stretches(memory: Memory, statement_length: int) -> Iterator[str]:
    """A note whole, or a document in overlapping parts. Taken whole, it would have the words of any statement."""
    words = f"{memory.title} {memory.content}".split()
    if len(words) <= _WORDS_OF_A_NOTE:
        yield " ".join(words)
        return
    step = max(_WORDS_OF_A_SENTENCE, statement_length)
    for start in range(0, len(words), step):
        yield " ".join(words[start : start + 2 * step])


def _prohibits(text: str) -> bool:
    return bool(_PROHIBITS.search(folded(text).removeprefix("no,")))
