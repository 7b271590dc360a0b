"""What a user's statement is about, and whether a memory says it already."""

import re

from kcpgit.history.digests.small_talk import subject_words
from kcpgit.history.wording import folded
from kcpgit.memory.model import Memory

_SHARE_OF_WORDS_THAT_REPEATS = 0.7
_PROHIBITS = re.compile(r"\b(?:never|not|don't|no|stop|avoid|instead|nunca|jamas|deja|evita)\b")
_FRAMING = subject_words(
    "always never ever use using remember forget mind decided agreed going forward future reference told stop instead "
    "siempre nunca usa uses usar usamos recuerda cuenta partir adelante decidido decidimos deja favor"
)


def subject_of(statement: str) -> set[str]:
    """The stems of its words, without those that only make it a rule. "Never do that" has none."""
    return subject_words(statement) - _FRAMING


def is_said_by(memory: Memory, statement: str) -> bool:
    """It has most of the words, unless only the statement forbids something: then that is a correction."""
    words = subject_of(statement)
    text = f"{memory.title}\n{memory.content}"
    has_the_words = len(words & subject_words(text)) >= _SHARE_OF_WORDS_THAT_REPEATS * len(words)
    return memory.kind in ("memory", "bullet") and has_the_words and (_prohibits(text) or not _prohibits(statement))


def _prohibits(text: str) -> bool:
    return bool(_PROHIBITS.search(folded(text).removeprefix("no,")))
