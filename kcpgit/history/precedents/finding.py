"""Choosing the best precedent, and the latest word on the same matter."""

import contextlib
import os

from kcpgit.errors import KcpgitError
from kcpgit.history import prompts
from kcpgit.history.index import database
from kcpgit.history.precedents import from_commits, from_conversations
from kcpgit.history.precedents.judge import Candidate, Precedent, distinct_words
from kcpgit.places import Checkout
from kcpgit.search import analysis

_LONGEST_PROMPT = 20_000
_WORTH_OF_A_MATTER = 1.6
"""That of two words that only these two texts have. In a long history, many share less by chance."""


def find(checkout: Checkout, text: str, session: str, *, with_commits: bool) -> list[Precedent]:
    """The best one. Before it comes the latest on the same matter, if that is another. `session` is left out."""
    typed = prompts.typed(text[:_LONGEST_PROMPT])
    words = distinct_words(typed)
    candidates: list[Candidate] = []
    if words and with_commits:
        with contextlib.suppress(KcpgitError, OSError):  # Busy, damaged or too slow.
            candidates += from_commits.candidates(checkout, words)
    if words and os.path.exists(database.path_of(checkout)):
        with contextlib.suppress(KcpgitError, OSError):
            said = from_conversations.candidates(checkout, words, session)
            candidates += [candidate for candidate in said if not _is_echo(candidate.precedent, typed)]

    convincing = [candidate for candidate in candidates if candidate.evidence >= candidate.bar]
    if not convincing:
        return []
    best = max(convincing, key=lambda candidate: (candidate.evidence, candidate.order))
    later = [candidate for candidate in candidates if _is_later_word(candidate, best)]
    if not later:
        return [best.precedent]
    return [max(later, key=lambda candidate: candidate.order).precedent, best.precedent]


def _is_echo(precedent: Precedent, prompt: str) -> bool:
    """It says nothing beyond the prompt, as when that is tried again in a new session."""
    return set(analysis.words(precedent.passage)) <= set(analysis.words(prompt))


def _is_later_word(candidate: Candidate, best: Candidate) -> bool:
    """It is newer, and has all of the prompt's words that the best one has, or many of them."""
    ours, theirs = candidate.precedent, best.precedent
    if candidate.order <= best.order or ours.passage == theirs.passage:
        return False
    if theirs.revert and ours.id == theirs.revert.id:  # It is shown with the commit that it took back.
        return False
    if candidate.worths.keys() >= best.worths.keys() and candidate.evidence >= candidate.bar:
        return True
    return sum(worth for word, worth in best.worths.items() if word in candidate.worths) >= _WORTH_OF_A_MATTER
